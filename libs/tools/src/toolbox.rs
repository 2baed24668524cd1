//! Takes each call through the deny-list and the mode to its tool.

use std::time::{Duration, Instant};

use agent::{Occasion, Tools};
use anyhow::Result;
use checks::SuiteRun;
use files::Tree;
use model::{Call, ToolSpec};
use policy::{Mode, Risk, Tally};
use proto::{Ruling, Step};
use serde_json::Value;
use strum::IntoEnumIterator;
use worker::ActiveClaim;
use workspace::Workspace;

use crate::{Access, Arguments, CommonTool, Definition, Failure, Outcome, kit::Kit, search_engine};

const SUBJECT_CHARS: usize = 160;

/// The tools that only one role has, such as the one that ends its attempt.
pub trait RoleTools {
    /// Each is called by its name in snake case.
    type Tool: Copy + IntoEnumIterator + Into<&'static str>;

    /// `None` if this attempt is not offered the tool.
    fn define(&self, tool: Self::Tool) -> Option<Definition>;
    async fn call(&mut self, tool: Self::Tool, arguments: Arguments<'_>) -> Outcome;

    /// As in [`Tools`].
    fn expected(&self) -> Option<&'static str> {
        None
    }

    /// The call that hands in a stuck model's work, if it is worth seeing whether `command` holds.
    async fn last_resort(&self) -> Result<Option<LastResort>> {
        Ok(None)
    }
}

pub struct LastResort {
    pub command: String,
    pub call: (&'static str, Value),
}

#[derive(Clone, Copy)]
enum Tool<Own> {
    Common(CommonTool),
    Own(Own),
}

pub struct Toolbox<'a, R> {
    kit: Kit<'a>,
    role_tools: R,
}

impl<'a, R: RoleTools> Toolbox<'a, R> {
    pub fn new(
        claim: &'a ActiveClaim,
        workspace: &'a Workspace,
        commit: &str,
        access: Access,
        role_tools: R,
    ) -> Result<Self> {
        let kit = Kit {
            claim,
            workspace,
            access,
            search: search_engine(&claim.project, &claim.config)?,
            browser: web::find_browser(),
            unprepared: Some(commit.to_owned()),
            watch: None,
        };
        Ok(Self { kit, role_tools })
    }

    /// Has a quick suite run after each edit. `last` is its result on the files as they are.
    pub fn watch_tests(&mut self, command: &str, usual: Duration, last: Option<SuiteRun>) {
        self.kit.watch_tests(command, usual, last);
    }

    fn offered(&self) -> impl Iterator<Item = (&'static str, Tool<R::Tool>, Definition)> {
        let common = CommonTool::iter().filter(|tool| tool.is_offered(&self.kit));
        let common = common.map(|tool| (tool.name(), Tool::Common(tool), tool.definition()));
        let own = |tool| {
            Some((
                Into::into(tool),
                Tool::Own(tool),
                self.role_tools.define(tool)?,
            ))
        };
        common.chain(R::Tool::iter().filter_map(own))
    }

    fn find(&self, called: &str) -> Result<(Tool<R::Tool>, Risk), Failure> {
        if let Some((_, tool, definition)) = self.offered().find(|(name, ..)| *name == called) {
            return Ok((tool, definition.risk));
        }
        let offered = Vec::from_iter(self.offered().map(|(name, ..)| name)).join(", ");
        Err(Failure::Malformed(format!(
            "there is no tool `{called}`. Use one of: {offered}."
        )))
    }

    /// What is refused whatever the mode, and without asking anyone.
    fn screen(&self, risk: Risk, arguments: Arguments) -> Result<(), Failure> {
        let root = self.kit.workspace.worktree.path();
        match risk {
            Risk::Runs => policy::check_command(arguments.text("command")?, root)?,
            Risk::Writes | Risk::Edits => {
                policy::check_write(&Tree::open(root)?.resolve(arguments.text("path")?)?)?
            }
            Risk::Reads | Risk::Requests(_) | Risk::Ends | Risk::Other => {}
        }
        Ok(())
    }

    async fn supervise(&mut self, call: &Call, occasion: Occasion) -> Outcome {
        let (claim, arguments) = (self.kit.claim, Arguments(&call.arguments));
        let (tool, risk) = self.find(&call.name)?;
        self.screen(risk, arguments)?;
        // With nothing but reads there is nothing to supervise, and a charter never waits.
        let mode = match self.kit.access {
            Access::Read => Mode::Auto,
            Access::Inspect | Access::Build => claim.mode(),
        };
        let tally = Tally {
            steps: occasion.steps,
            surfaced_by_judge: occasion.surfaced_steps,
        };
        let decision = policy::decide(mode, &call.name, risk, &call.arguments, tally);
        let (ruling, surfaced) = claim.rule_on(&call.name, &call.arguments, decision).await?;
        // Time spent waiting for the owner is not the card's.
        let started = Instant::now();
        let outcome = match tool {
            _ if ruling == Ruling::Refused => Err(Failure::Mistake(
                "the owner denied this step, so it was not run. Find another way.".to_owned(),
            )),
            Tool::Common(tool) => tool.call(&mut self.kit, arguments, occasion).await,
            Tool::Own(tool) => self.role_tools.call(tool, arguments).await,
        };
        let step = outcome.or_else(Failure::into_step)?;
        let millis = started.elapsed().as_millis() as u64;
        Ok(Step {
            ruling: ruling.into(),
            surfaced,
            millis,
            ..step
        })
    }
}

impl<R: RoleTools> Tools for Toolbox<'_, R> {
    fn specs(&self) -> Vec<ToolSpec> {
        self.offered().map(|(name, _, it)| it.spec(name)).collect()
    }

    fn is_local(&self, tool: &str) -> bool {
        self.find(tool).is_ok_and(|(_, risk)| match risk {
            Risk::Reads | Risk::Writes | Risk::Edits | Risk::Runs | Risk::Ends => true,
            Risk::Requests(_) | Risk::Other => false,
        })
    }

    fn expected(&self) -> Option<&'static str> {
        self.role_tools.expected()
    }

    async fn last_resort(&mut self) -> Result<Option<(&'static str, Value)>> {
        let resort = self.role_tools.last_resort().await?;
        let Some(resort) = resort.filter(|_| self.kit.claim.mode() == Mode::Auto) else {
            return Ok(None);
        };
        if self.kit.prepare().await.is_err() {
            return Ok(None);
        }
        let output = self
            .kit
            .workspace
            .run_without_trace(&resort.command, Duration::MAX);
        Ok((output.await?.exit_code == Some(0)).then_some(resort.call))
    }

    async fn call(&mut self, call: &Call, occasion: Occasion) -> Result<Step> {
        let mut step = self
            .supervise(call, occasion)
            .await
            .or_else(Failure::into_step)?;
        // Masked before it is cut, or the cut could leave half a secret that no longer matches.
        let subject = self
            .kit
            .claim
            .masker
            .mask(&Arguments(&call.arguments).subject());
        step.subject = text::one_line(&subject, SUBJECT_CHARS);
        step.room_bytes = occasion.output_bytes as u32;
        let is_command = matches!(self.find(&call.name), Ok((_, Risk::Runs)));
        if is_command && self.kit.access == Access::Build && self.kit.claim.run.is_some() {
            step.changed_files = self.kit.changed_files().await;
        }
        if step.ruling() == Ruling::Unspecified {
            step.set_ruling(Ruling::Allowed);
        }
        Ok(step)
    }
}
