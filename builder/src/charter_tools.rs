//! What a charter, and never a run, lets the builder do: ask for money, and use its grants.

use anyhow::{Error, Result};
use charter::{Grant, When};
use client::Answer;
use model::ToolSpec;
use proto::{RequestSpendRequest, Step};
use tools::{
    Arguments, Failure, Outcome,
    Parameter::{Number, Text},
    tool,
};
use worker::{Lease, Workspace};

const OUTPUT_BYTES_MAX: usize = 3_000;

pub(crate) struct CharterTools<'a> {
    lease: &'a Lease,
    workspace: &'a Workspace,
    grants: Vec<Grant>,
}

impl<'a> CharterTools<'a> {
    pub(crate) fn of(lease: &'a Lease, workspace: &'a Workspace) -> Result<Option<Self>> {
        Ok(lease.charter()?.map(|charter| {
            let grants = charter
                .grants
                .into_iter()
                .filter(|grant| grant.when == When::Builder);
            Self {
                lease,
                workspace,
                grants: grants.collect(),
            }
        }))
    }

    pub(crate) fn specs(&self) -> Vec<ToolSpec> {
        let purpose = "Ask before you spend money. It is booked against the owner's cap.";
        let mut specs = vec![tool(
            "request_spend",
            purpose,
            &[Number("usd"), Text("purpose")],
        )];
        if !self.grants.is_empty() {
            let listed = self
                .grants
                .iter()
                .map(|grant| format!("{} (`{}`)", grant.name, grant.command));
            let listed = listed.collect::<Vec<_>>().join(", ");
            let purpose =
                format!("Run a command that the owner allows, with its own secrets: {listed}.");
            specs.push(tool("use_grant", &purpose, &[Text("name")]));
        }
        specs
    }

    pub(crate) async fn request_spend(&self, arguments: Arguments<'_>) -> Outcome {
        let request = RequestSpendRequest {
            token: self.lease.token,
            usd: arguments.amount("usd")?,
            purpose: self.lease.masker.mask(arguments.text("purpose")?),
        };
        let note = match self.lease.board.rpc().request_spend(request).await.answer() {
            Ok(note) => note,
            Err(refused) if refused.is_stale() => return Err(Error::from(refused).into()),
            Err(refused) => return Err(Failure::Mistake(refused.to_string())),
        };
        if note.usd.is_none() {
            return Err(Failure::Mistake(format!("{} Find a free way.", note.text)));
        }
        let evidence = vec![self.lease.keep("spend.txt", &note.text).await?];
        Ok(Step {
            output: note.text,
            evidence,
            verified: true,
            ..Step::default()
        })
    }

    pub(crate) async fn use_grant(&self, arguments: Arguments<'_>) -> Outcome {
        let name = arguments.text("name")?;
        let Some(grant) = self
            .grants
            .iter()
            .find(|grant| charter::same_name(&grant.name, name))
        else {
            return Err(Failure::Mistake(format!(
                "you have no grant `{name}`; use one that is listed."
            )));
        };
        let output = match self.workspace.run_grant(&self.lease.project, grant).await? {
            Ok(output) => output,
            Err(missing) => {
                return Err(Failure::Mistake(format!(
                    "the owner has not set {missing}. If the card needs it, give_up with that as `credential`."
                )));
            }
        };
        tools::command_step(self.lease, &grant.command, &output, OUTPUT_BYTES_MAX).await
    }
}
