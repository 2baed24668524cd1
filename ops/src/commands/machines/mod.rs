//! Builders on other machines, and a bus that pushloop does not run itself.

mod invitation;
mod invite;
mod join;
mod roster;

use std::path::Path;

use anyhow::Result;
use clap::Subcommand;
use project::Project;
use serde_json::json;

use crate::{output, supervisor::users};

#[derive(Subcommand)]
pub(crate) enum MachineCommand {
    /// Print an invitation for one builder on another machine
    Invite {
        /// What to call it, such as gpu-box
        name: String,
        /// Where the machine reaches this host, if that is not `bus.listen`
        #[arg(long, value_name = "HOST[:PORT]")]
        address: Option<String>,
    },
    /// List the invited machines, and what each is doing
    List,
    /// Cut a machine off for good, and hand back its card
    Revoke { name: String },
    /// On the other machine, in an empty folder: work as a builder until interrupted
    Join {
        /// The invitation, or - to read it from standard input; needed only the first time
        invitation: Option<String>,
    },
}

#[derive(Subcommand)]
pub(crate) enum BusCommand {
    /// Print the account, users and permissions that the server in `bus.url` needs
    Users,
}

pub(crate) async fn dispatch(folder: &Path, command: MachineCommand, json: bool) -> Result<()> {
    let project = async || Project::open(folder).await;
    match command {
        MachineCommand::Invite { name, address } => {
            invite::invite(&project().await?, &name, address.as_deref(), json)
        }
        MachineCommand::List => roster::list(&project().await?, json).await,
        MachineCommand::Revoke { name } => roster::revoke(&project().await?, &name, json).await,
        MachineCommand::Join { invitation } => join::join(folder, invitation).await,
    }
}

/// An account of its own keeps the project's subjects apart from all else on the server.
pub(crate) fn users(project: &Project, json: bool) -> Result<()> {
    let state = project.state();
    let mut all = users::of_roles(state, |role| state.outside_user(role))?;
    all.extend(users::of_machines(state)?);
    let accounts = json!({state.account(): {"users": all}});
    if json {
        return output::json(&json!({"accounts": accounts}));
    }
    say!("# For nats-server. It holds passwords, so keep it private.");
    say!("accounts: {}", serde_json::to_string_pretty(&accounts)?);
    Ok(())
}
