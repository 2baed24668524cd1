//! Which addresses may be fetched. Nothing here does I/O.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use url::{Host, Url};

use crate::Error;

const RESERVED_V4: &[(Ipv4Addr, u32)] = &[
    (Ipv4Addr::new(0, 0, 0, 0), 8),       // this host
    (Ipv4Addr::new(10, 0, 0, 0), 8),      // private
    (Ipv4Addr::new(100, 64, 0, 0), 10),   // carrier-grade NAT, which VPNs also use
    (Ipv4Addr::new(127, 0, 0, 0), 8),     // loopback
    (Ipv4Addr::new(169, 254, 0, 0), 16),  // link-local
    (Ipv4Addr::new(172, 16, 0, 0), 12),   // private
    (Ipv4Addr::new(192, 0, 0, 0), 24),    // protocol assignments
    (Ipv4Addr::new(192, 0, 2, 0), 24),    // documentation
    (Ipv4Addr::new(192, 88, 99, 0), 24),  // 6to4 relays
    (Ipv4Addr::new(192, 168, 0, 0), 16),  // private
    (Ipv4Addr::new(198, 18, 0, 0), 15),   // benchmarking
    (Ipv4Addr::new(198, 51, 100, 0), 24), // documentation
    (Ipv4Addr::new(203, 0, 113, 0), 24),  // documentation
    (Ipv4Addr::new(224, 0, 0, 0), 3),     // multicast, reserved and broadcast
];

#[derive(Clone, Debug)]
pub(crate) struct Policy {
    allowed: Vec<AllowedHost>,
}

#[derive(Clone, Debug)]
struct AllowedHost {
    host: Host,
    /// `None` allows every port.
    port: Option<u16>,
}

/// Where a connection for a URL may lead.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reach {
    Anywhere,
    PublicOnly,
}

impl Policy {
    pub(crate) fn new(allow_hosts: &[String]) -> Result<Self, Error> {
        let parse = |entry: &String| {
            AllowedHost::parse(entry).ok_or_else(|| {
                Error::Setup(format!(
                    "`web.allow_hosts` has {entry:?}; write a host or host:port, like 127.0.0.1:8090"
                ))
            })
        };
        let allowed = allow_hosts.iter().map(parse).collect::<Result<_, _>>()?;
        Ok(Self { allowed })
    }

    /// Judges what the URL alone shows. A name is judged by [`is_public`] when it is resolved.
    pub(crate) fn reach(&self, url: &Url) -> Result<Reach, Error> {
        let ("http" | "https", Some(host)) = (url.scheme(), url.host()) else {
            return Err(Error::BadUrl(url.to_string()));
        };
        let port = url.port_or_known_default();
        let matches = |entry: &AllowedHost| entry.host == host && entry.port.or(port) == port;
        if self.allowed.iter().any(matches) {
            return Ok(Reach::Anywhere);
        }
        match host {
            Host::Ipv4(address) if !is_public_v4(address) => Err(refused(url)),
            Host::Ipv6(address) if !is_public_v6(address) => Err(refused(url)),
            _ => Ok(Reach::PublicOnly),
        }
    }
}

impl AllowedHost {
    fn parse(entry: &str) -> Option<Self> {
        if let Ok(address) = entry.parse() {
            let host = Host::Ipv6(address);
            return Some(Self { host, port: None });
        }
        let (host, port) = match entry.rsplit_once(':') {
            Some((host, port)) if !entry.ends_with(']') => (host, Some(port.parse().ok()?)),
            _ => (entry, None),
        };
        // A wildcard would parse as a name and then match nothing.
        if host.contains('*') {
            return None;
        }
        let host = Host::parse(host).ok()?;
        Some(Self { host, port })
    }
}

pub(crate) fn refused(url: &Url) -> Error {
    Error::Refused {
        host: host_and_port(url),
    }
}

/// The URL's server, written as an `allow_hosts` entry.
pub(crate) fn host_and_port(url: &Url) -> String {
    let host = url.host_str().unwrap_or_default();
    format!("{host}:{}", url.port_or_known_default().unwrap_or_default())
}

pub(crate) fn is_public(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => is_public_v4(address),
        IpAddr::V6(address) => is_public_v6(address),
    }
}

fn is_public_v4(address: Ipv4Addr) -> bool {
    !RESERVED_V4.iter().any(|&(network, prefix_bits)| {
        let host_bits = 32 - prefix_bits;
        address.to_bits() >> host_bits == network.to_bits() >> host_bits
    })
}

fn is_public_v6(address: Ipv6Addr) -> bool {
    let embedded =
        |high: u16, low: u16| Ipv4Addr::from_bits(u32::from(high) << 16 | u32::from(low));
    match address.segments() {
        // Mapped, NAT64 and 6to4 addresses lead to the IPv4 address inside them.
        [0, 0, 0, 0, 0, 0xffff, high, low]
        | [0x64, 0xff9b, 0, 0, 0, 0, high, low]
        | [0x2002, high, low, ..] => is_public_v4(embedded(high, low)),
        // Protocol assignments, Teredo among them, and documentation.
        [0x2001, 0..0x200 | 0xdb8, ..] | [0x3fff, 0..0x1000, ..] => false,
        // Only 2000::/3 is global unicast.
        [first, ..] => (0x2000..0x4000).contains(&first),
    }
}

#[cfg(test)]
mod tests;
