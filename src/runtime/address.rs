//! Turns what was typed into an address to listen on or to call.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs};

use anyhow::{Context, Result};
use socket2::{Domain, Socket, Type};

use crate::base::{Endpoint, HostName};
use crate::settings::config::DEFAULT_PORT;

/// What is left out is this machine, or the game's usual port. A name's IPv4 address comes first.
pub fn resolve(endpoint: &Endpoint) -> Result<SocketAddr> {
    let port = endpoint.port.unwrap_or(DEFAULT_PORT);
    match &endpoint.host {
        None => Ok((Ipv4Addr::LOCALHOST, port).into()),
        Some(HostName::Ip(ip)) => Ok((*ip, port).into()),
        Some(HostName::Name(name)) => {
            let found = (name.as_str(), port).to_socket_addrs().into_iter().flatten();
            found.min_by_key(SocketAddr::is_ipv6).with_context(|| {
                format!("no machine is named {name:?}; an address looks like 127.0.0.1:{port}")
            })
        }
    }
}

/// A server's address as a person has typed it.
pub fn find_server(typed: &str) -> Result<SocketAddr> {
    resolve(&typed.parse()?).map(from_here)
}

/// A wildcard can be listened on, but not called.
pub(super) fn from_here(address: SocketAddr) -> SocketAddr {
    match address.ip() {
        IpAddr::V4(ip) if ip.is_unspecified() => (Ipv4Addr::LOCALHOST, address.port()).into(),
        IpAddr::V6(ip) if ip.is_unspecified() => (Ipv6Addr::LOCALHOST, address.port()).into(),
        _ => address,
    }
}

/// Where others reach a socket: by what `public` gives, and else by the socket's own address.
pub(super) fn for_others(bound: SocketAddr, public: Option<&Endpoint>) -> Endpoint {
    let own = || {
        let on_the_network = bound.ip().is_unspecified().then(address_on_the_network).flatten();
        HostName::Ip(on_the_network.map_or(from_here(bound).ip(), IpAddr::V4))
    };
    let can_be_called = |host: &HostName| !matches!(host, HostName::Ip(ip) if ip.is_unspecified());
    Endpoint {
        host: public.and_then(|it| it.host.clone()).filter(can_be_called).or_else(|| Some(own())),
        port: public.and_then(|it| it.port).filter(|&it| it != 0).or(Some(bound.port())),
    }
}

/// A home network's address before any other, as virtual adapters and VPNs add theirs.
fn address_on_the_network() -> Option<Ipv4Addr> {
    let own =
        if_addrs::get_if_addrs().ok()?.into_iter().filter_map(|interface| match interface.ip() {
            IpAddr::V4(ip) if !ip.is_loopback() && !ip.is_link_local() => Some(ip),
            _ => None,
        });
    own.min_by_key(|ip| ip.octets()[..2] != [192, 168])
}

/// Not yet bound. `[::]` takes IPv4 too, which Windows does only if it is told to. A socket that
/// has been told so cannot be bound to any other IPv6 address there.
pub(super) fn socket_for(address: SocketAddr, kind: Type) -> io::Result<Socket> {
    let socket = Socket::new(Domain::for_address(address), kind, None)?;
    if address.ip() == Ipv6Addr::UNSPECIFIED {
        socket.set_only_v6(false)?;
    }
    Ok(socket)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn urls_ports_and_wildcards_become_addresses_to_call() {
        for (typed, meant) in [
            ("http://localhost:80/?token=abc", "127.0.0.1:80"),
            ("0.0.0.0", "127.0.0.1:7777"),
            ("80", "127.0.0.1:80"),
            ("[::]:80", "[::1]:80"),
        ] {
            assert_eq!(find_server(typed).unwrap().to_string(), meant);
        }
    }

    #[test]
    fn an_ipv6_socket_takes_ipv4_too() {
        for kind in [Type::DGRAM, Type::STREAM] {
            assert!(
                !socket_for((Ipv6Addr::UNSPECIFIED, 0).into(), kind).unwrap().only_v6().unwrap()
            );
        }
    }
}
