//! `pushloop service`: the six services under launchd or systemd.

mod job;
mod launchd;
mod logs;
mod manager;
mod restart;
mod systemd;

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use clap::{Args, Subcommand, ValueEnum};
use project::{Config, Project, Service};
use serde_json::json;

use crate::{output, preflight, supervisor, values::service_name};
use job::Jobs;
use manager::Definition;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Start the bus, the board and the four roles, now and at every login or boot
    Install {
        #[command(flatten)]
        target: Target,
        /// Show the files, and change nothing
        #[arg(long)]
        print: bool,
    },
    /// Stop the services and remove their files; the board is kept
    Uninstall(Target),
    /// Restart one service, installed or under `pushloop up`
    Restart {
        #[arg(value_parser = service_name())]
        role: Service,
    },
    /// Show the end of a service's log
    Logs(logs::Arguments),
}

#[derive(Args)]
pub(crate) struct Target {
    /// LaunchDaemons that run as this account, instead of your own LaunchAgents; needs sudo
    #[arg(long, value_name = "NAME")]
    user: Option<String>,
    /// Otherwise launchd on macOS and with --user, and systemd elsewhere
    #[arg(long)]
    platform: Option<Platform>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Platform {
    #[value(alias = "macos")]
    Launchd,
    #[value(alias = "linux")]
    Systemd,
}

impl Target {
    fn platform(&self) -> Result<Platform> {
        let usual = match cfg!(target_os = "macos") || self.user.is_some() {
            true => Platform::Launchd,
            false => Platform::Systemd,
        };
        let platform = self.platform.unwrap_or(usual);
        ensure!(
            self.user.is_none() || platform == Platform::Launchd,
            "--user is for launchd; with systemd, log in as that account and install without it"
        );
        Ok(platform)
    }
}

impl Platform {
    fn definitions(self, jobs: &Jobs) -> Result<Vec<Definition>> {
        let define = match self {
            Platform::Launchd => launchd::define,
            Platform::Systemd => systemd::define,
        };
        let files = Service::INSTALLED.map(|role| define(jobs, role));
        files.into_iter().collect()
    }

    fn check_present(self) -> Result<()> {
        let manager = match self {
            Platform::Launchd => "launchctl",
            Platform::Systemd => "systemctl",
        };
        ensure!(
            which::which(manager).is_ok(),
            "this machine has no `{manager}`; --print shows the files, and `pushloop up` runs \
             the services without it"
        );
        Ok(())
    }
}

pub(crate) async fn dispatch(folder: &Path, command: Command, json: bool) -> Result<()> {
    let project = async || Project::open(folder).await;
    match command {
        Command::Install { target, print } if print => show(folder, &target, json).await,
        Command::Install { target, .. } => install(folder, &target, json).await,
        Command::Uninstall(target) => uninstall(folder, &target, json).await,
        Command::Restart { role } => restart::restart(&project().await?, role, json).await,
        Command::Logs(given) => logs::show(project().await?.state(), given, json).await,
    }
}

/// With `--user` we are root, and must create nothing in the account's project or state folder.
async fn jobs(folder: &Path, target: &Target) -> Result<Jobs> {
    match &target.user {
        Some(user) => Jobs::of_account(folder, user),
        None => Jobs::own(Project::open(folder).await?.root()),
    }
}

async fn show(folder: &Path, target: &Target, json: bool) -> Result<()> {
    let files = target
        .platform()?
        .definitions(&jobs(folder, target).await?)?;
    if json {
        return output::json(&files);
    }
    for file in files {
        say!("# {}\n{}", file.path.display(), file.content);
    }
    Ok(())
}

/// A job that cannot work would be restarted for ever, so all that can be checked is, first.
async fn check(folder: &Path, target: &Target) -> Result<()> {
    target.platform()?.check_present()?;
    supervisor::check_programs(&Config::default(), Service::ROLES)?;
    if let Some(user) = &target.user {
        return job::check_account(folder, user);
    }
    let project = Project::open(folder).await?;
    project.repo().head().await?;
    preflight::machine(&project.check_config()?).await
}

async fn install(folder: &Path, target: &Target, json: bool) -> Result<()> {
    check(folder, target).await?;
    let (platform, jobs) = (target.platform()?, jobs(folder, target).await?);
    let files = platform.definitions(&jobs)?;
    for file in &files {
        project::write_export(&file.path, file.content.as_bytes())?;
        // launchd refuses a file that others can write.
        fs::set_permissions(
            &file.path,
            std::os::unix::fs::PermissionsExt::from_mode(0o644),
        )?;
    }
    match platform {
        Platform::Launchd => launchd::load(&jobs, &files).await?,
        Platform::Systemd => systemd::load(&files).await?,
    }
    report("installed", &files, json)?;
    if !json && platform == Platform::Systemd {
        say!("`loginctl enable-linger` keeps them running while you are logged out.");
    }
    Ok(())
}

async fn uninstall(folder: &Path, target: &Target, json: bool) -> Result<()> {
    let platform = target.platform()?;
    // The services of a project that has been moved or deleted are named by its old path.
    let jobs = match folder.exists() || target.user.is_some() {
        true => jobs(folder, target).await?,
        false => Jobs::own(&std::path::absolute(folder)?)?,
    };
    let mut files = platform.definitions(&jobs)?;
    files.retain(|file| file.path.exists());
    ensure!(
        !files.is_empty(),
        "no services are installed for this project; if they run as another account, add --user NAME"
    );
    // Roles go first, since they hand their cards back to the board over the bus.
    files.reverse();
    for file in &files {
        match platform {
            Platform::Launchd => launchd::unload(&jobs, file).await?,
            Platform::Systemd => systemd::unload(file).await?,
        }
        fs::remove_file(&file.path)
            .with_context(|| format!("cannot remove {}", file.path.display()))?;
    }
    if platform == Platform::Systemd {
        systemd::reload().await?;
    }
    report("removed", &files, json)
}

fn report(what: &str, files: &[Definition], json: bool) -> Result<()> {
    let paths: Vec<&PathBuf> = files.iter().map(|file| &file.path).collect();
    let lines = Vec::from_iter(paths.iter().map(|it| format!("{what} {}", it.display())));
    output::result(json, json!({what: paths}), lines.join("\n"))
}
