//! The config's `lobby`. `docs/lobby.md` explains each key.

use std::net::IpAddr;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::base::{AddressRange, Endpoint, Seconds, is_this_machine};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LobbyConfig {
    /// Without one there is no lobby.
    pub bind: Option<Endpoint>,
    pub url: Option<SiteUrl>,
    pub proxy: Option<AddressRange>,
    /// Two PEM files. Without them, a lobby that needs a certificate makes its own.
    pub certificate: Option<PathBuf>,
    pub private_key: Option<PathBuf>,
    pub plain_http: bool,
    pub open_registration: bool,

    pub bots: bool,
    pub bot_seconds: Seconds,
    pub start_seconds: Seconds,
    pub leaver_seconds: Seconds,
    pub rematches: bool,

    pub max_members: u32,
    pub browser_players: usize,
    pub connections: usize,
    pub connections_per_address: usize,
    pub requests_a_second: u32,
    pub sign_ups_an_hour: u32,
}

impl Default for LobbyConfig {
    fn default() -> Self {
        Self {
            bind: None,
            url: None,
            proxy: None,
            certificate: None,
            private_key: None,
            plain_http: false,
            open_registration: false,
            bots: true,
            bot_seconds: Seconds::new(30),
            start_seconds: Seconds::new(240),
            leaver_seconds: Seconds::new(60),
            rematches: false,
            max_members: 20_000,
            browser_players: 16,
            connections: 512,
            connections_per_address: 64,
            requests_a_second: 100,
            sign_ups_an_hour: 20,
        }
    }
}

/// A scheme, a host and perhaps a port, written as a browser writes an origin.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct SiteUrl(String);

impl SiteUrl {
    pub fn text(&self) -> &str {
        &self.0
    }

    /// The same host and the same port, over HTTPS.
    pub fn secured(&self) -> Self {
        let Some(site) = self.0.strip_prefix("http://") else { return self.clone() };
        let has_port = site.rsplit(']').next().is_some_and(|end| end.contains(':'));
        let site = if has_port { site.into() } else { format!("{site}:80") };
        Self(format!("https://{}", site.strip_suffix(":443").unwrap_or(&site)))
    }

    /// An IPv6 address loses its brackets.
    pub fn host_name(&self) -> &str {
        let site = self.0.rsplit('/').next().unwrap_or_default();
        let end = if site.starts_with('[') { ']' } else { ':' };
        site.trim_start_matches('[').split(end).next().unwrap_or_default()
    }
}

impl LobbyConfig {
    /// Whether the lobby's own port speaks TLS, if it listens on this address.
    pub fn needs_tls(&self, address: IpAddr) -> bool {
        let is_exposed = !is_this_machine(address) && self.proxy.is_none();
        self.certificate.is_some() || (is_exposed && !self.plain_http)
    }
}

impl TryFrom<String> for SiteUrl {
    type Error = String;

    fn try_from(typed: String) -> Result<Self, String> {
        let text = typed.trim().trim_end_matches('/').to_ascii_lowercase();
        let plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-._:[]".contains(&byte);
        match text.split_once("://") {
            Some((scheme @ ("http" | "https"), site))
                if !site.is_empty() && site.bytes().all(plain) =>
            {
                let usual_port = if scheme == "http" { ":80" } else { ":443" };
                Ok(Self(format!("{scheme}://{}", site.strip_suffix(usual_port).unwrap_or(site))))
            }
            _ => Err(format!(
                "{typed:?} is not an address such as \"https://fury.example.org\", with no path"
            )),
        }
    }
}

impl From<SiteUrl> for String {
    fn from(url: SiteUrl) -> Self {
        url.0
    }
}
