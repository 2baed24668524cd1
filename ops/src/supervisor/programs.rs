//! Where the programs are that the services run.

use std::{
    env, io,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use anyhow::{Context, Result, ensure};
use project::{Config, Service};
use tokio::process::Command;

/// Looked up once, because Linux names a program "… (deleted)" after an upgrade replaces it.
static OWN_PATH: LazyLock<io::Result<PathBuf>> =
    LazyLock::new(|| env::current_exe()?.canonicalize());

pub(crate) fn own_path() -> Result<PathBuf> {
    let found = OWN_PATH.as_ref().context("cannot find this program's path");
    found.cloned()
}

/// The services come from our own folder, so that all six are of one version.
pub(crate) fn program(service: Service) -> Result<PathBuf> {
    use Service::*;
    let name = match service {
        Bus | Entrance => return nats_server(),
        Relay => Builder,
        Board | Driver | Builder | Critic | Reporter => service,
    };
    let path = own_path()?.with_file_name(format!("pushloop-{name}"));
    ensure!(
        path.is_file(),
        "{} is missing; `make install` installs all six programs",
        path.display()
    );
    Ok(path)
}

fn nats_server() -> Result<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    // Debian installs it in /usr/sbin, which is not on an ordinary user's PATH.
    let beside = env::split_paths(&path).filter(|folder| folder.ends_with("bin"));
    let beside = beside.map(|folder| folder.with_file_name("sbin"));
    let folders = env::join_paths(env::split_paths(&path).chain(beside))?;
    which::which_in("nats-server", Some(folders), "/").ok().context(
        "nats-server is not installed; run `apt-get install nats-server` or `brew install nats-server`",
    )
}

/// Fails, with the remedy, if a program is not installed that the bus, the board or a role needs.
pub(crate) fn check_programs(
    config: &Config,
    roles: impl IntoIterator<Item = Service>,
) -> Result<()> {
    let private_bus = config.bus.url.is_empty().then_some(Service::Bus);
    let mut services = private_bus.into_iter().chain([Service::Board]).chain(roles);
    services.try_for_each(|service| program(service).map(drop))
}

/// Has the board's program, which alone opens SQLite, do one job. Returns what it prints.
pub(crate) async fn run_board(flag: &str, paths: &[&Path]) -> Result<Vec<u8>> {
    let mut board = Command::new(program(Service::Board)?);
    let output = board.arg(flag).args(paths).output().await?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    let complaint = complaint.trim_start_matches("error: ").trim();
    ensure!(output.status.success(), "{complaint}");
    Ok(output.stdout)
}
