//! systemd user units.

use std::path::PathBuf;

use anyhow::{Context, Result};
use project::Service;

use super::{
    job::{Jobs, STOP_GRACE_SECONDS},
    manager::{Definition, manage},
};

pub(super) fn define(jobs: &Jobs, role: Service) -> Result<Definition> {
    use Service::*;
    let unit = |role| format!("pushloop-{}-{role}.service", jobs.id());
    // They start in any order. This is for stopping, so that roles can hand their cards back.
    let after = match role {
        Bus => String::new(),
        Board => format!("After={}\n", unit(Bus)),
        Driver | Builder | Critic | Reporter | Entrance | Relay => {
            format!("After={}\n", unit(Board))
        }
    };
    let [program, arguments @ ..] = jobs.arguments(role).map(|it| quoted(&it));
    // systemd expands variables in arguments, and nowhere else.
    let arguments = arguments.join(" ").replace('$', "$$");
    let environment: String = jobs
        .environment
        .iter()
        .map(|(name, value)| format!("Environment={}\n", quoted(&format!("{name}={value}"))))
        .collect();
    let root = quoted(&jobs.root);
    let content = format!(
        "[Unit]
Description=pushloop {role} for {root}
{after}StartLimitIntervalSec=0

[Service]
ExecStart={program} {arguments}
{environment}Restart=always
RestartSec=2
KillMode=mixed
OOMPolicy=continue
TimeoutStopSec={STOP_GRACE_SECONDS}

[Install]
WantedBy=default.target
"
    );
    let config = jobs
        .environment
        .get("XDG_CONFIG_HOME")
        .filter(|folder| !folder.is_empty());
    let config = config.map_or_else(|| jobs.home.join(".config"), PathBuf::from);
    Ok(Definition {
        role,
        name: unit(role),
        path: config.join("systemd/user").join(unit(role)),
        content,
    })
}

fn quoted(text: &str) -> String {
    let escaped = text.replace('\\', "\\\\").replace('"', "\\\"");
    format!("\"{}\"", escaped.replace('%', "%%"))
}

pub(super) async fn reload() -> Result<()> {
    let reloaded = manage("systemctl", &["--user", "daemon-reload"]).await;
    reloaded.context("systemd is not running for you; log in directly, or use `pushloop up`")
}

pub(super) async fn load(files: &[Definition]) -> Result<()> {
    reload().await?;
    for verb in ["enable", "restart"] {
        let mut arguments = vec!["--user", verb];
        arguments.extend(files.iter().map(|file| file.name.as_str()));
        manage("systemctl", &arguments).await?;
    }
    Ok(())
}

pub(super) async fn unload(file: &Definition) -> Result<()> {
    manage("systemctl", &["--user", "disable", "--now", &file.name]).await
}
