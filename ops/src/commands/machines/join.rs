//! Makes this machine a builder for a project on another.

use std::{
    env, fs, io, os::unix::process::CommandExt, path::Path, process::Command, time::Duration,
};

use anyhow::{Context, Result, bail, ensure};
use async_nats::ConnectErrorKind;
use project::{CONFIG_FILE, Project, STOP_REASON, Service};
use proto::{Invitation, Role};

use super::invitation;
use crate::{preflight, supervisor};

const STARTER_CONFIG: &str = include_str!("../../../templates/machine.toml");
const TRY_EVERY: Duration = Duration::from_millis(500);
/// A server needs a moment to learn of an invitation that was made just now.
const REFUSALS_MAX: u32 = 4;

pub(crate) async fn join(folder: &Path, text: Option<String>) -> Result<()> {
    let text = match text.as_deref() {
        Some("-") => Some(io::read_to_string(io::stdin()).context("cannot read the invitation")?),
        _ => text,
    };
    let offered = text.as_deref().map(invitation::read).transpose()?;
    let (project, invitation) = settle_in(folder, offered)?;
    let config = project.check_config()?;
    preflight::machine(&config).await?;
    if config.builder.has_agent() {
        preflight::agent(&project, &config).await?;
    }
    let mut models = preflight::distinct_models(&config).into_iter();
    if let Some((_, model)) = models.find(|(roles, _)| roles.contains(&Role::Builder)) {
        let reached = preflight::model(&project, &model).await;
        reached.context(
            "this machine needs a model; mend that and run `pushloop machine join` again",
        )?;
    }
    reach_first_host(&project).await?;
    if project.is_stopped() {
        warn!("{STOP_REASON}");
    }
    let urls = invitation.urls.join(", ");
    say!("Joined {urls} as {}. Ctrl-C ends it.", invitation.name);
    // In our place, which also takes the invitation out of the process list.
    let mut builder = Command::new(supervisor::program(Service::Builder)?);
    builder.arg("-C").arg(project.root()).args(["--slot", "1"]);
    Err(builder.exec()).context("cannot start the builder")
}

/// Sets the folder up, so that the invitation is needed only once.
fn settle_in(folder: &Path, offered: Option<Invitation>) -> Result<(Project, Invitation)> {
    let lacking = "this folder has joined no project; run `pushloop machine invite NAME` on the \
        first host, and then the command that it prints";
    let project = match Project::joined(folder)? {
        Some(project) => project,
        None if offered.is_none() => bail!(lacking),
        None => {
            check_folder(folder)?;
            Project::join(folder)?
        }
    };
    let state = project.state();
    let _idle = state.try_lock("builder-1")?.context(
        "a builder is already running in this folder; a second needs its own folder and invitation",
    )?;
    let kept = state.invitation().ok().flatten();
    let invitation = offered.or(kept.clone()).context(lacking)?;
    if kept.as_ref() != Some(&invitation) {
        // It may be for another project, which is to see nothing of this one.
        repo::remove_tree(&state.workspace("builder-1"))?;
        repo::remove_tree(&state.store())?;
        state.keep_invitation(&invitation)?;
    }
    let config = project.root().join(CONFIG_FILE);
    if !config.exists() {
        fs::write(config, STARTER_CONFIG)?;
    }
    Ok((project, invitation))
}

fn check_folder(folder: &Path) -> Result<()> {
    let remedy = "join in an empty folder, or name a new one with -C";
    ensure!(
        !folder.join(".git").exists(),
        "this is a git repository, and a builder needs no clone; {remedy}"
    );
    // The sandbox hides the folder from commands, and would hide every toolchain with it.
    let home = env::home_dir().and_then(|home| home.canonicalize().ok());
    let holds_home = home.zip(folder.canonicalize().ok());
    ensure!(
        !holds_home.is_some_and(|(home, folder)| home.starts_with(folder)),
        "this folder is, or holds, your home; {remedy}"
    );
    Ok(())
}

/// Waits for a host that is away, and fails for one that refuses us or is not the one invited to.
async fn reach_first_host(project: &Project) -> Result<()> {
    let login = project.state().login(Role::Builder)?;
    let urls = login.urls.join(", ");
    let (mut refusals, mut has_warned) = (0, false);
    while let Err(error) = proto::connect(&login).await {
        if error.kind() == ConnectErrorKind::AuthorizationViolation {
            refusals += 1;
            ensure!(
                refusals < REFUSALS_MAX,
                "{urls} does not know this invitation; it is revoked, or the server in bus.url \
                 still lacks what `pushloop bus users` prints on the first host"
            );
        } else if error.kind() == ConnectErrorKind::Tls || error.to_string().contains("certificate")
        {
            bail!(
                "{urls} is not the server that the invitation pins ({error}); ask for a new invitation"
            );
        } else if !std::mem::replace(&mut has_warned, true) {
            warn!(
                "waiting for {urls} ({error}); the first host answers while `pushloop up` runs there"
            );
        }
        tokio::time::sleep(TRY_EVERY).await;
    }
    Ok(())
}
