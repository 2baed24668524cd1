use std::{
    fs,
    net::{IpAddr, SocketAddr},
};

use anyhow::{Context, Result, bail, ensure};
use project::{Config, MACHINES_PORT, PINNED_NAME, Project};
use proto::Invitation;
use serde_json::json;
use url::Url;

use super::invitation;
use crate::{output, supervisor::entrance};

pub(crate) fn invite(
    project: &Project,
    name: &str,
    address: Option<&str>,
    json: bool,
) -> Result<()> {
    let config = project.check_config()?;
    let way_in = way_in(project, &config, address)?;
    let machine = project.state().add_machine(name)?;
    let urls = way_in.urls.clone();
    let text = invitation::write(&Invitation {
        name: machine.name,
        id: machine.id,
        password: machine.password,
        ..way_in
    });
    if json {
        return output::json(&json!({"name": name, "urls": urls, "invitation": text}));
    }
    say!("Invited {name}. On that machine, in an empty folder, run:\n");
    say!("pushloop machine join {text}\n");
    say!("Whoever has this can read the project's code, until `pushloop machine revoke {name}`.");
    if !config.bus.url.is_empty() {
        say!("First give the server the new user: `pushloop bus users` prints them all.");
    }
    Ok(())
}

/// The part of an invitation that says where to connect, and whom to trust there.
fn way_in(project: &Project, config: &Config, address: Option<&str>) -> Result<Invitation> {
    if let Some(listen) = config.bus.listen {
        entrance::check_address(project.state(), listen)?;
        return Ok(Invitation {
            urls: vec![entrance_url(listen, address)?],
            certificate: entrance::certificate(project.state())?,
            server_name: PINNED_NAME.to_owned(),
            ..Invitation::default()
        });
    }
    ensure!(
        !config.bus.url.is_empty(),
        "the bus is on loopback only; to let other machines in, with TLS, set `bus.listen` in \
         pushloop.toml to an address of this host, such as \"192.168.1.10:{MACHINES_PORT}\""
    );
    ensure!(
        address.is_none(),
        "machines join the server in bus.url; leave out --address"
    );
    let read = |path| {
        let path = project.root().join(path);
        fs::read_to_string(&path).with_context(|| format!("cannot read bus.ca, {}", path.display()))
    };
    let certificate = config
        .bus
        .ca
        .as_ref()
        .map(read)
        .transpose()?
        .unwrap_or_default();
    ensure!(
        !certificate.contains("PRIVATE KEY"),
        "bus.ca holds a private key, which an invitation must not carry; name a file with certificates only"
    );
    Ok(Invitation {
        urls: config.bus.url.clone(),
        certificate,
        ..Invitation::default()
    })
}

fn entrance_url(listen: SocketAddr, address: Option<&str>) -> Result<String> {
    let Some(address) = address else {
        ensure!(
            !listen.ip().is_unspecified(),
            "bus.listen is every address of this host; name the one to connect to with --address HOST"
        );
        return Ok(format!("tls://{listen}"));
    };
    if let Ok(ip) = address.parse::<IpAddr>() {
        return Ok(format!("tls://{}", SocketAddr::new(ip, listen.port())));
    }
    let url = Url::parse(&format!("tls://{address}")).ok();
    let url = url.filter(|url| url.path().is_empty() && url.username().is_empty());
    let Some((host, port)) = url
        .as_ref()
        .and_then(|url| Some((url.host_str()?, url.port())))
    else {
        bail!(
            "--address is a host with or without a port; write it like first.local:{MACHINES_PORT}"
        );
    };
    Ok(format!("tls://{host}:{}", port.unwrap_or(listen.port())))
}
