//! Takes each call through the deny-list and the mode to its tool.

use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

use agent::{Tools, Turn};
use anyhow::Result;
use files::Tree;
use model::{Call, ToolSpec};
use policy::{Decision, Mode, Tally};
use proto::{Ruling, Step};
use serde_json::Value;
use web::Search;
use worker::{Lease, Workspace};

use crate::{
    Arguments, Failure, Outcome, command, file_tools, screenshot, search_engine, watch::Watch,
    web_tools,
};

const SUBJECT_CHARS: usize = 160;

/// The tools that only one role has, such as the one that ends its attempt.
pub trait RoleTools {
    fn specs(&self) -> Vec<ToolSpec>;
    async fn call(&mut self, tool: &str, arguments: Arguments<'_>) -> Outcome;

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

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    /// Every tool.
    Build,
    /// No tool that writes a file, and no search.
    Inspect,
    /// Files and the web can be read. There is no terminal.
    Read,
}

pub struct Toolbox<'a, R> {
    pub(crate) lease: &'a Lease,
    pub(crate) workspace: &'a Workspace,
    pub(crate) tree: Tree,
    pub(crate) search: Option<Search>,
    pub(crate) browser: Option<PathBuf>,
    /// The commit whose dependencies are installed before the first command, and no sooner.
    pub(crate) unprepared: Option<String>,
    pub(crate) watch: Option<Watch>,
    access: Access,
    role_tools: R,
}

impl<'a, R: RoleTools> Toolbox<'a, R> {
    pub fn new(
        lease: &'a Lease,
        workspace: &'a Workspace,
        commit: &str,
        access: Access,
        role_tools: R,
    ) -> Result<Self> {
        let search = search_engine(&lease.project, &lease.config)?;
        Ok(Self {
            lease,
            workspace,
            tree: Tree::open(workspace.worktree.path())?,
            search: search.filter(|_| access != Access::Inspect),
            browser: web::find_browser().filter(|_| access != Access::Read),
            unprepared: Some(commit.to_owned()),
            watch: None,
            access,
            role_tools,
        })
    }

    /// What is refused whatever the mode, and without asking anyone.
    fn screen(&self, tool: &str, arguments: Arguments) -> Result<(), Failure> {
        let offered: Vec<String> = self.specs().into_iter().map(|spec| spec.name).collect();
        if !offered.iter().any(|name| name == tool) {
            let offered = offered.join(", ");
            return Err(Failure::Malformed(format!(
                "there is no tool `{tool}`. Use one of: {offered}."
            )));
        }
        match tool {
            "run" => {
                policy::check_command(arguments.text("command")?, self.workspace.worktree.path())?
            }
            "write_file" | "edit_file" => {
                policy::check_write(&self.tree.resolve(arguments.text("path")?)?)?
            }
            _ => {}
        }
        Ok(())
    }

    async fn supervise(&mut self, call: &Call, turn: Turn) -> Outcome {
        let arguments = Arguments(&call.arguments);
        self.screen(&call.name, arguments)?;
        // With nothing but reads there is nothing to supervise, and a charter never waits.
        let mode = if self.access == Access::Read {
            Mode::Auto
        } else {
            self.lease.mode()
        };
        let tally = Tally {
            steps: turn.steps,
            surfaced_by_judge: turn.surfaced_steps,
        };
        let (ruling, surfaced) = match policy::decide(mode, &call.name, &call.arguments, tally) {
            Decision::Allow => (Ruling::Allowed, false),
            Decision::Ask { why, by_judge } => {
                let shown = call.arguments.to_string();
                let approved = self.lease.owner_approves(&call.name, &shown, &why).await?;
                (
                    if approved {
                        Ruling::Approved
                    } else {
                        Ruling::Refused
                    },
                    by_judge,
                )
            }
        };
        // Time spent waiting for the owner is not the card's.
        let started = Instant::now();
        let outcome = match ruling {
            Ruling::Refused => Err(Failure::Mistake(
                "the owner denied this step, so it was not run. Find another way.".to_owned(),
            )),
            _ => self.dispatch(&call.name, arguments, turn).await,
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

    async fn dispatch(&mut self, tool: &str, arguments: Arguments<'_>, turn: Turn) -> Outcome {
        let bytes = turn.output_bytes;
        match tool {
            "read_file" => self.read_file(arguments, bytes),
            "list_files" => self.list_files(arguments, bytes),
            "search_files" => self.search_files(arguments, bytes),
            "write_file" => self.write_file(arguments, turn).await,
            "edit_file" => self.edit_file(arguments, turn).await,
            "run" => self.run(arguments, bytes).await,
            "fetch_url" => self.fetch_url(arguments, bytes).await,
            "web_search" => self.web_search(arguments).await,
            "screenshot" => self.screenshot(arguments).await,
            _ => self.role_tools.call(tool, arguments).await,
        }
    }
}

impl<R: RoleTools> Tools for Toolbox<'_, R> {
    fn specs(&self) -> Vec<ToolSpec> {
        let mut specs = Vec::from(file_tools::reading());
        if self.access == Access::Build {
            specs.extend(file_tools::writing());
        }
        specs.extend((self.access != Access::Read).then(command::spec));
        specs.push(web_tools::fetch_spec());
        specs.extend(self.search.as_ref().map(|_| web_tools::search_spec()));
        specs.extend(self.browser.as_ref().map(|_| screenshot::spec()));
        specs.extend(self.role_tools.specs());
        specs
    }

    fn expected(&self) -> Option<&'static str> {
        self.role_tools.expected()
    }

    async fn last_resort(&mut self) -> Result<Option<(&'static str, Value)>> {
        let resort = self.role_tools.last_resort().await?;
        let Some(resort) = resort.filter(|_| self.lease.mode() == Mode::Auto) else {
            return Ok(None);
        };
        if self.prepare().await.is_err() {
            return Ok(None);
        }
        let output = self
            .workspace
            .run_without_trace(&resort.command, Duration::MAX);
        Ok((output.await?.exit_code == Some(0)).then_some(resort.call))
    }

    async fn call(&mut self, call: &Call, turn: Turn) -> Result<Step> {
        let mut step = self
            .supervise(call, turn)
            .await
            .or_else(Failure::into_step)?;
        // Masked before it is cut, or the cut could leave half a secret that no longer matches.
        let subject = self
            .lease
            .masker
            .mask(&Arguments(&call.arguments).subject());
        step.subject = proto::one_line(&subject, SUBJECT_CHARS);
        step.room_bytes = turn.output_bytes as u32;
        if call.name == "run" && self.access == Access::Build && self.lease.run.is_some() {
            step.changed_files = self.changed_files().await;
        }
        if step.ruling() == Ruling::Unspecified {
            step.set_ruling(Ruling::Allowed);
        }
        Ok(step)
    }
}
