//! Where the bus is, and whether other machines may reach it.

use std::{
    net::{IpAddr, SocketAddr},
    path::PathBuf,
};

use serde::{Deserialize, Deserializer, de::Error};
use url::Url;

use super::table::table;

/// For a `bus.listen` that names no port.
pub const MACHINES_PORT: u16 = 4223;

table!(BusConfig {
    /// `None` is the default port or, if that is taken, a free one. 0 is any free one.
    port: Option<u16> = None,
    /// Where builders on other machines connect.
    #[serde(deserialize_with = "address")]
    listen: Option<SocketAddr> = None,
    /// Servers to use in place of a private one.
    #[serde(deserialize_with = "servers")]
    url: Vec<String> = Vec::new(),
    /// The certificates that those servers are checked against, in place of the system's.
    ca: Option<PathBuf> = None,
});

impl BusConfig {
    pub(super) fn check(&self) -> Result<(), String> {
        if self.listen.is_some() && !self.url.is_empty() {
            return Err("with bus.url, other machines join that server; remove bus.listen".into());
        }
        if self.ca.is_some() && self.url.is_empty() {
            return Err("bus.ca is for the server in bus.url; set that, or remove it".into());
        }
        Ok(())
    }
}

fn address<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<SocketAddr>, D::Error> {
    let text = String::deserialize(deserializer).unwrap_or_default();
    let bare = text.trim().parse::<IpAddr>();
    let address = bare.map(|ip| SocketAddr::new(ip, MACHINES_PORT));
    match address.or_else(|_| text.trim().parse()) {
        Ok(address) if address.port() != 0 => Ok(Some(address)),
        _ => Err(D::Error::custom(
            "bus.listen is an IP address of this host with a fixed port; write it like \"192.168.1.10:4223\"",
        )),
    }
}

/// A list, or one text with commas as NATS's own tools take it.
fn servers<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a URL or a list of URLs")]
    enum Servers {
        One(String),
        Many(Vec<String>),
    }
    let listed = match Servers::deserialize(deserializer)? {
        Servers::One(text) => text,
        Servers::Many(list) => list.join(","),
    };
    let urls = listed.split(',').map(str::trim);
    urls.filter(|url| !url.is_empty())
        .map(|url| server(url).map_err(D::Error::custom))
        .collect()
}

fn server(text: &str) -> Result<String, &'static str> {
    let url = Url::parse(text)
        .ok()
        .filter(|url| matches!(url.scheme(), "nats" | "tls") && url.has_host())
        .ok_or("bus.url is not a NATS address; write it like \"tls://nats.example.com:4222\"")?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err("bus.url takes no login; `pushloop bus users` prints the users to add");
    }
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    let is_loopback = host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
    if url.scheme() != "tls" && !is_loopback {
        return Err("a bus.url off loopback needs TLS; write it with tls://");
    }
    Ok(url.into())
}
