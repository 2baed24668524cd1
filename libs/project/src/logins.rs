//! How each role, and a machine that has joined, gets on the bus.

use std::{
    fs::{self, File},
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use proto::{Login, Role};
use serde::{Deserialize, Serialize};

use crate::{State, write_atomically};

/// The name in the certificate that we make. It is pinned, so it need not be the host's.
pub const PINNED_NAME: &str = "pushloop.invalid";

/// The server that `bus.url` named when the services started.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OutsideBus {
    pub urls: Vec<String>,
    pub ca: Option<PathBuf>,
}

impl State {
    fn bus_file(&self, name: &str) -> PathBuf {
        self.path().join("bus").join(name)
    }

    /// The port that the private bus last listened on.
    pub fn bus_port(&self) -> Option<u16> {
        fs::read_to_string(self.bus_file("port")).ok()?.parse().ok()
    }

    pub fn set_bus_port(&self, port: u16) -> Result<()> {
        write_atomically(&self.bus_file("port"), port.to_string().as_bytes())
    }

    pub fn outside_bus(&self) -> Option<OutsideBus> {
        serde_json::from_slice(&fs::read(self.bus_file("outside.json")).ok()?).ok()?
    }

    pub fn set_outside_bus(&self, bus: Option<&OutsideBus>) -> Result<()> {
        if self.outside_bus().as_ref() == bus {
            return Ok(());
        }
        write_atomically(&self.bus_file("outside.json"), &serde_json::to_vec(&bus)?)
    }

    /// The role's bus password, made on first use.
    pub fn password(&self, role: Role) -> Result<String> {
        let path = self.bus_file(&format!("{role}.password"));
        self.make_once(&path, || {
            write_atomically(&path, proto::random_hex(24).as_bytes())
        })?;
        Ok(fs::read_to_string(path)?)
    }

    /// Two who find the file missing at once must agree on one.
    pub fn make_once(&self, path: &Path, make: impl FnOnce() -> Result<()>) -> Result<()> {
        if path.exists() {
            return Ok(());
        }
        let lock = File::create(self.lock("credentials"))?;
        lock.lock()?;
        if path.exists() { Ok(()) } else { make() }
    }

    /// The project's account on an outside server, which other projects may share.
    pub fn account(&self) -> String {
        let id = self.path().file_name().unwrap_or_default();
        format!("pushloop-{}", id.display())
    }

    /// User names are unique across a server's accounts.
    pub fn outside_user(&self, role: Role) -> String {
        format!("{}-{role}", self.account())
    }

    pub fn login(&self, role: Role) -> Result<Login> {
        if let Some(login) = self.joined_login()? {
            return Ok(login);
        }
        let password = self.password(role)?;
        let Some(OutsideBus { urls, ca }) = self.outside_bus() else {
            let port = self
                .bus_port()
                .context("the bus has not started; run `pushloop up`")?;
            return Ok(Login::on_loopback(port, role, password));
        };
        Ok(Login {
            urls,
            caller: role.into(),
            user: self.outside_user(role),
            password,
            certificate: ca,
            server_name: None,
        })
    }

    /// The config of the server that listens on `bus.listen`.
    pub fn entrance_config(&self) -> PathBuf {
        self.bus_file("gate.conf")
    }

    pub fn entrance_certificate(&self) -> PathBuf {
        self.bus_file("gate.crt")
    }

    pub fn entrance_key(&self) -> PathBuf {
        self.bus_file("gate.key")
    }

    /// The relay's login on that server.
    pub fn entrance_login(&self, mut address: SocketAddr) -> Result<Login> {
        if address.ip().is_unspecified() {
            address.set_ip(match address {
                SocketAddr::V4(_) => Ipv4Addr::LOCALHOST.into(),
                SocketAddr::V6(_) => Ipv6Addr::LOCALHOST.into(),
            });
        }
        Ok(Login {
            urls: vec![format!("tls://{address}")],
            caller: Role::Relay.into(),
            user: Role::Relay.to_string(),
            password: self.password(Role::Relay)?,
            certificate: Some(self.entrance_certificate()),
            server_name: Some(PINNED_NAME.to_owned()),
        })
    }
}
