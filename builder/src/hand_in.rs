//! The builder's own tools: `submit`, `give_up`, and those of a charter.

use std::fmt::Display;

use anyhow::Result;
use files::Tree;
use model::ToolSpec;
use proto::{Finish, GiveUp, Step, Submission, finish::Kind};
use repo::Pending;
use tools::{
    Arguments, Failure, LastResort, Outcome,
    Parameter::{OptionalText, Text},
    RoleTools, tool,
};
use worker::{Lease, Workspace};

use crate::{away, build::Start, charter_tools::CharterTools, commit_guard, testing};

const SUMMARY_BYTES_MAX: usize = 4_000;
const SALVAGED: &str =
    "The model got stuck. Its work passes the checks, so the harness submitted it.";

pub(crate) struct HandIn<'a> {
    pub(crate) lease: &'a Lease,
    pub(crate) workspace: &'a Workspace,
    pub(crate) start: &'a Start,
    pub(crate) charter: Option<CharterTools<'a>>,
}

impl RoleTools for HandIn<'_> {
    fn specs(&self) -> Vec<ToolSpec> {
        let mut specs = vec![
            tool(
                "submit",
                "Commit your work and send it for review. Ends your turn. If you changed or removed existing tests, say why in `test_changes`.",
                &[Text("summary"), OptionalText("test_changes")],
            ),
            tool(
                "give_up",
                "Block the card, saying what is missing. If that is a key or login, name it in `credential`.",
                &[Text("reason"), OptionalText("credential")],
            ),
        ];
        specs.extend(self.charter.iter().flat_map(CharterTools::specs));
        specs
    }

    async fn call(&mut self, tool: &str, arguments: Arguments<'_>) -> Outcome {
        match (tool, &self.charter) {
            ("submit", _) => self.submit(arguments).await,
            ("request_spend", Some(charter)) => charter.request_spend(arguments).await,
            ("use_grant", Some(charter)) => charter.use_grant(arguments).await,
            _ => self.give_up(arguments),
        }
    }

    /// Checks that may have passed before say nothing of half-done work, unless it brought tests.
    async fn last_resort(&self) -> Result<Option<LastResort>> {
        let Workspace { worktree, keep, .. } = self.workspace;
        let paths = worktree.pending(keep).await?.paths;
        let tests = paths.iter().filter(|it| checks::is_test_file(it)).count();
        let were_red = testing::failing_at_start(self.lease).is_some();
        let is_worth_it = paths.len() > tests && (tests > 0 || were_red);
        let command = testing::command(&self.lease.card).filter(|_| is_worth_it);
        Ok(command.map(|command| LastResort {
            command,
            call: ("submit", serde_json::json!({ "summary": SALVAGED })),
        }))
    }
}

impl HandIn<'_> {
    fn brief(&self, text: &str) -> String {
        proto::abridge(&self.lease.masker.mask(text), SUMMARY_BYTES_MAX)
    }

    fn give_up(&self, arguments: Arguments) -> Outcome {
        let why = GiveUp {
            reason: self.brief(arguments.text("reason")?),
            missing_credential: self
                .brief(arguments.optional_text("credential").unwrap_or_default()),
        };
        let finish = Finish {
            kind: Some(Kind::GaveUp(why)),
        };
        Ok(Step {
            output: "Given up.".into(),
            verified: true,
            finish: Some(finish),
            ..Step::default()
        })
    }

    async fn submit(&self, arguments: Arguments<'_>) -> Outcome {
        let submission = Submission {
            summary: self.brief(arguments.text("summary")?),
            test_changes: self.brief(&arguments.texts("test_changes").join("\n")),
            ..Submission::default()
        };
        let workspace = self.workspace;
        // Nothing may write between the guard's look and the commit.
        workspace.sandbox.end_background().await;
        let pending = workspace.worktree.pending(&workspace.keep).await?;
        if let Some(why) = refusal(self.lease, workspace, self.start, &pending)? {
            return Err(Failure::Mistake(why));
        }
        self.commit(&pending.paths, submission).await
    }

    async fn commit(&self, paths: &[String], submission: Submission) -> Outcome {
        let Workspace {
            store, worktree, ..
        } = self.workspace;
        let mut commit = worktree.commit(paths, &submission.summary).await?;
        let changed = store.diff_stat(&self.start.tip, &commit).await?;
        if self.lease.is_on_another_machine() {
            let delivered = away::deliver(self.lease, store, self.start, &commit).await?;
            commit = delivered.map_err(|refusals| Failure::Mistake(refused(&refusals)))?;
        } else {
            store
                .pin(&format!("attempt/{}", self.lease.attempt.id), &commit)
                .await?;
        }
        let mut step = Step {
            output: format!("Submitted {}.", &commit[..12]),
            ..Step::default()
        };
        // With no diff, the summary claims work that left no trace.
        if !changed.is_empty() {
            step.evidence
                .push(self.lease.keep("diff-stat.txt", &changed).await?);
            step.verified = true;
        }
        let submission = Submission {
            commit,
            ..submission
        };
        Ok(Step {
            finish: Some(Finish {
                kind: Some(Kind::Submission(submission)),
            }),
            ..step
        })
    }
}

/// Why the commit guard will not have these changes committed, if it will not.
pub(crate) fn refusal(
    lease: &Lease,
    workspace: &Workspace,
    start: &Start,
    pending: &Pending,
) -> Result<Option<String>, files::Error> {
    let root = workspace.worktree.path();
    let conflicts = &start.work.conflicts;
    let refusals =
        commit_guard::inspect(&Tree::open(root)?, root, pending, conflicts, &lease.masker);
    Ok((!refusals.is_empty()).then(|| refused(&refusals)))
}

fn refused(refusals: &[impl Display]) -> String {
    let first = refusals.iter().take(commit_guard::REFUSALS_SHOWN);
    let lines: String = first.map(|why| format!("\n- {why}")).collect();
    format!("nothing was committed. Mend this and submit again:{lines}")
}
