//! A host and a port as people type them, in a flag or in a file.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

const MAX_NAME_BYTES: usize = 253;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HostName {
    Ip(IpAddr),
    Name(String),
}

/// `host:port`, either part alone, or a URL, of which only those two count.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Endpoint {
    pub host: Option<HostName>,
    pub port: Option<u16>,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum EndpointError {
    #[error("{0:?} is no port; one is a number up to 65535, as in 127.0.0.1:7777")]
    Port(String),
    #[error("{0:?} is no IP address; one has four numbers up to 255, with no zeros in front")]
    Ip(String),
    #[error("{0:?} is no address; one looks like 127.0.0.1:7777 or fury.example.org")]
    Name(String),
}

impl FromStr for Endpoint {
    type Err = EndpointError;

    fn from_str(typed: &str) -> Result<Self, EndpointError> {
        let text = typed.trim();
        let text = text.split_once("://").map_or(text.trim_end_matches('/'), |(scheme, rest)| {
            let site = rest.split(['/', '?', '#']).next().unwrap_or(rest);
            // furyd itself has no TLS, so that port is a web server's.
            site.strip_suffix(":443").filter(|_| scheme == "https").unwrap_or(site)
        });
        let is_ipv6 = |host: &str| host.contains(':') && !host.starts_with('[');
        let (host, port) = match text.rsplit_once(':') {
            Some((host, port)) if !is_ipv6(host) && !port.ends_with(']') => (host, Some(port)),
            None if text != "0" && is_digits(text) => ("", Some(text)),
            _ => (text, None),
        };
        let port = port.map(|it| it.parse().map_err(|_| EndpointError::Port(it.into())));
        Ok(Self {
            host: (!host.is_empty()).then(|| host.parse()).transpose()?,
            port: port.transpose()?,
        })
    }
}

impl FromStr for HostName {
    type Err = EndpointError;

    fn from_str(typed: &str) -> Result<Self, EndpointError> {
        let text = typed.strip_prefix('[').and_then(|it| it.strip_suffix(']')).unwrap_or(typed);
        let is_plain = |letter: char| letter.is_alphanumeric() || "-._".contains(letter);
        let is_word = |it: &str| it.len() <= MAX_NAME_BYTES && it.chars().all(is_plain);
        let has_zone = text
            .split_once('%')
            .is_some_and(|(ip, zone)| ip.parse::<Ipv6Addr>().is_ok() && is_word(zone));
        match text {
            _ if let Ok(ip) = text.parse::<IpAddr>() => Ok(Self::Ip(ip.to_canonical())),
            // Of the short forms that the system's resolver takes, only these are typed on purpose.
            "0" => Ok(Self::Ip(Ipv4Addr::UNSPECIFIED.into())),
            "127.1" => Ok(Self::Ip(Ipv4Addr::LOCALHOST.into())),
            _ if text.rsplit_terminator('.').next().is_some_and(is_digits) => {
                Err(EndpointError::Ip(typed.into()))
            }
            _ if has_zone || (is_word(text) && !text.is_empty()) => Ok(Self::Name(text.into())),
            _ => Err(EndpointError::Name(typed.into())),
        }
    }
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

impl fmt::Display for HostName {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ip(ip) => ip.fmt(out),
            Self::Name(name) => name.fmt(out),
        }
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let host = self.host.as_ref().map(HostName::to_string).unwrap_or_default();
        match self.port {
            Some(port) if host.contains(':') => write!(out, "[{host}]:{port}"),
            Some(port) => write!(out, "{host}:{port}"),
            None => host.fmt(out),
        }
    }
}

impl From<SocketAddr> for Endpoint {
    fn from(address: SocketAddr) -> Self {
        Self { host: Some(HostName::Ip(address.ip())), port: Some(address.port()) }
    }
}

impl Endpoint {
    pub fn loopback(port: u16) -> Self {
        SocketAddr::from((Ipv4Addr::LOCALHOST, port)).into()
    }
}

impl TryFrom<String> for Endpoint {
    type Error = EndpointError;

    fn try_from(text: String) -> Result<Self, EndpointError> {
        text.parse()
    }
}

impl From<Endpoint> for String {
    fn from(endpoint: Endpoint) -> Self {
        endpoint.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_has_one_reading() {
        for (typed, meant) in [
            ("7777", ":7777"),
            (":7777", ":7777"),
            (" localhost:7777 ", "localhost:7777"),
            ("0:7777", "0.0.0.0:7777"),
            ("127.1", "127.0.0.1"),
            ("::", "::"),
            ("[::1]", "::1"),
            ("2001:DB8::1", "2001:db8::1"),
            ("[::ffff:192.0.2.1]:5", "192.0.2.1:5"),
            ("[fe80::1%3]:5", "[fe80::1%3]:5"),
            ("https://fury.example.org/", "fury.example.org"),
            ("https://fury.example.org:443/", "fury.example.org"),
            ("fury.example.org/", "fury.example.org"),
            ("http://127.0.0.1:80/?token=a:b", "127.0.0.1:80"),
            ("", ""),
        ] {
            let endpoint: Endpoint = typed.parse().unwrap();
            assert_eq!(endpoint.to_string(), meant);
            assert_eq!(meant.parse(), Ok(endpoint));
        }
    }

    #[test]
    fn a_slip_is_named() {
        for (typed, words) in [
            ("77777", "no port"),
            ("localhost:", "no port"),
            ("192.168.1", "four numbers"),
            ("192.168.001.010:7777", "no zeros"),
            ("192.168.1.256", "up to 255"),
            ("0.0.0.0.7777", "four numbers"),
            ("0.0.0.0 7777", "no address"),
            ("fury.example.org?Name=a", "no address"),
            ("a & calc.exe", "no address"),
        ] {
            let error = typed.parse::<Endpoint>().unwrap_err().to_string();
            assert!(error.contains(words), "{typed}: {error}");
        }
    }
}
