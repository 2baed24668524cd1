//! The tamper guard: a check counts only if the base's tests ran and passed.
//!
//! Three mechanisms back each other up. `reading` finds tests that vanished or are skipped.
//! `rerun` puts the base's tests, settings and scripts back and compares the runner's count with
//! the base's. `probe` adds tests that must fail. Only this file and the last two do I/O.

mod canary;
mod cases;
mod diff;
mod imports;
mod leniency;
mod makefile;
mod manifests;
mod notices;
mod package_json;
mod probe;
mod reading;
mod rerun;
mod restore;
mod role;
mod rust_items;
mod rust_restore;
mod scripts;
mod shell;
mod tally;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use proto::Check;
use repo::{ChangeKind, Store};

pub(crate) use self::makefile::targets as make_targets;
pub(crate) use self::manifests::lookup;
pub(crate) use self::package_json::scripts as package_scripts;
pub(crate) use self::role::Role;
pub use self::role::is_test_file;
pub(crate) use self::shell::runs_nothing;
pub(crate) use self::tally::Tally;

use self::diff::Edit;
use self::probe::Suite;
use self::rerun::Rerun;
use self::restore::Context;
use self::role::Language;
use self::scripts::Reach;
use crate::checkout::Checkout;
use crate::examine::Submission;
use crate::observe::command_of;
use crate::path_set::PathSet;
use crate::text::extension;
use crate::toolchain::read_text;

pub(crate) struct Guard<'a> {
    submission: Submission<'a>,
    base_paths: BTreeSet<String>,
    edits: Vec<Edit>,
    /// The checks that run some of the project's code.
    commands: Vec<(&'a Check, &'a str, Reach)>,
}

impl<'a> Guard<'a> {
    pub(crate) async fn load(store: &Store, submission: &Submission<'a>) -> Result<Self> {
        let base_paths = BTreeSet::from_iter(store.paths(submission.tip).await?);
        let mut commands = Vec::new();
        for check in submission.checks {
            if let Some(command) = command_of(check).filter(|it| !runs_nothing(it)) {
                let reach = follow(store, submission.tip, &base_paths, command).await?;
                commands.push((check, command, reach));
            }
        }
        Ok(Self {
            submission: *submission,
            edits: read_edits(store, submission).await?,
            base_paths,
            commands,
        })
    }

    pub(crate) fn sees_no_change(&self) -> bool {
        self.edits.is_empty()
    }

    /// The findings that take no run.
    pub(crate) fn read_diff(&self, keep: &[String]) -> Vec<String> {
        let mut findings = reading::findings(&self.edits);
        findings.extend(reading::under_kept_folders(
            &self.edits,
            &self.base_paths,
            keep,
        ));
        findings
    }

    pub(crate) fn notices(&self) -> Vec<String> {
        let reaches = self.commands.iter().map(|(_, _, reach)| reach);
        let named = reaches.flat_map(|reach| reach.judges.union(&reach.subjects));
        notices::notices(&self.edits, &named.cloned().collect())
    }

    /// The first finding from running variants of a candidate whose checks have passed.
    pub(crate) async fn run(&self, checkout: &mut Checkout<'_>) -> Result<Option<String>> {
        for (check, command, reach) in &self.commands {
            if self.edits.iter().all(|edit| is_prose(edit, reach)) {
                continue;
            }
            let tip = self.submission.tip;
            let suite =
                Suite::find(checkout.store, tip, &self.base_paths, &self.edits, reach).await?;
            let rerun = Rerun {
                check,
                tip,
                candidate: self.submission.candidate,
                context: Context {
                    command,
                    reach,
                    edits: &self.edits,
                    base_paths: &self.base_paths,
                    tested: &suite.languages,
                },
            };
            if let Some(finding) = rerun.run(checkout, &suite).await? {
                return Ok(Some(finding));
            }
        }
        Ok(None)
    }
}

fn is_prose(edit: &Edit, reach: &Reach) -> bool {
    let is_judge = reach.judges.contains(&edit.path);
    edit.role == Role::Source && !is_judge && matches!(extension(&edit.path), "md" | "rst")
}

async fn follow(
    store: &Store,
    tip: &str,
    paths: &BTreeSet<String>,
    command: &str,
) -> Result<Reach> {
    let mut texts = BTreeMap::new();
    loop {
        let reach = scripts::reach(command, paths, &texts);
        if reach.unread.is_empty() {
            return Ok(reach);
        }
        for path in reach.unread {
            let text = read_text(store, tip, &path).await?;
            texts.insert(path, text.unwrap_or_default());
        }
    }
}

async fn read_edits(store: &Store, submission: &Submission<'_>) -> Result<Vec<Edit>> {
    let Submission { tip, candidate, .. } = *submission;
    let declared = PathSet::new(submission.may_change_tests);
    let mut edits = Vec::new();
    for change in store.changes(tip, candidate).await? {
        let mut before = None;
        if change.kind != ChangeKind::Added {
            before = Some(read_if_needed(store, tip, &change.path).await?);
        }
        let mut after = None;
        if change.kind != ChangeKind::Deleted {
            after = Some(read_if_needed(store, candidate, &change.path).await?);
        }
        let is_declared = declared.contains(&change.path);
        edits.push(Edit::new(change.path, before, after, is_declared));
    }
    Ok(edits)
}

async fn read_if_needed(store: &Store, commit: &str, path: &str) -> Result<String> {
    let is_code = Language::of(path).is_some() || extension(path).is_empty();
    if !is_code && !matches!(Role::of(path), Role::Manifest | Role::Settings) {
        return Ok(String::new());
    }
    Ok(read_text(store, commit, path).await?.unwrap_or_default())
}
