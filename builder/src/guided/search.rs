//! Draws code and tests apart from each other, and lets the checks choose among them.
//!
//! Either is often wrong, and they are seldom wrong in the same way. So work is submitted only
//! when a test that fails without it passes with it, where neither was written with the other in view.

use agent::{Ending, Halt, Session};
use anyhow::Context;
use proto::{Card, Opening};
use serde_json::json;
use tools::CommonTool;

use super::{
    bench::{self, Bench},
    drafts::{Block, Drafter, Files},
    questions,
};
use crate::{start::Start, testing};

const DRAFTS_MAX: usize = 24;

struct Search<'a, S> {
    opening: &'a Opening,
    session: &'a mut S,
    drafter: Drafter<'a>,
    bench: Bench,
    base: Files,
    /// What the checks print before any change, if they fail. They are then the only test needed.
    failure: Option<String>,
    may_change_test: bool,
    /// Code that breaks nothing, and tests that fail without any.
    codes: Vec<Files>,
    tests: Vec<Vec<Block>>,
    codes_asked: usize,
    tests_asked: usize,
    repeats: usize,
}

pub(super) async fn search(
    card: &Card,
    start: &Start,
    base: Files,
    opening: &Opening,
    session: &mut impl Session,
) -> Result<Ending, Halt> {
    if start.work.commit != start.tip {
        let undo = r#""$TMPDIR/undo.diff""#;
        let base = &opening.base;
        let command =
            format!("git diff --binary HEAD {base} > {undo} && git apply --allow-empty {undo}");
        bench::insist(session, CommonTool::Run, json!({ "command": command })).await?;
    }
    let command = testing::command(card).context("a guided card has a command check")?;
    let mut bench = Bench::new(command, base.clone());
    let may_change = &card.spec().may_change_tests;
    let mut search = Search {
        failure: bench.failure(session, &base).await?,
        may_change_test: questions::test_file(opening)
            .is_some_and(|file| checks::is_covered(&file.path, may_change)),
        drafter: Drafter::new(opening).context("a guided card has a source file")?,
        opening,
        session,
        bench,
        base,
        codes: Vec::new(),
        tests: Vec::new(),
        codes_asked: 0,
        tests_asked: 0,
        repeats: 0,
    };
    for _ in 0..DRAFTS_MAX {
        let work = match search.wants_test() {
            true => search.draft_test().await?,
            false => search.draft_code().await?,
        };
        if let Some(work) = work {
            search.bench.put(search.session, &work).await?;
            let summary = search.summary(&work);
            return bench::submit(search.session, &summary).await;
        }
    }
    Ok(Ending::Exhausted(search.shortfall()))
}

impl<S: Session> Search<'_, S> {
    /// They alternate, but a model that keeps writing the same code is sure of it.
    fn wants_test(&self) -> bool {
        let is_due = self.tests_asked < self.codes_asked + self.repeats * 2;
        let is_lacking = self.tests.is_empty() && self.tests_asked < self.codes_asked * 3;
        !self.codes.is_empty() && (is_due || is_lacking)
    }

    async fn fails(&mut self, files: &Files) -> Result<Option<String>, Halt> {
        self.bench.failure(self.session, files).await
    }

    /// Returns the finished work, if this draft makes it.
    async fn draft_code(&mut self) -> Result<Option<Files>, Halt> {
        let question = questions::code(self.opening, self.failure.as_deref(), self.codes_asked);
        self.codes_asked += 1;
        let answer = self.session.ask(question).await?;
        let mut code = self.with_code(&self.base, &answer);
        if code == self.base {
            return Ok(None);
        }
        // Right code fails a test that is about to be changed.
        let may_fail = self.may_change_test && self.failure.is_none();
        if !may_fail && let Some(failure) = self.fails(&code).await? {
            // A fresh draft is right more often than a repair, which tends to copy the mistake.
            if self.codes_asked % 3 != 1 {
                return Ok(None);
            }
            let question = questions::repair(self.opening, &answer, &failure);
            let answer = self.session.ask(question).await?;
            code = self.with_code(&code, &answer);
            if code == self.base || self.fails(&code).await?.is_some() {
                return Ok(None);
            }
        }
        if self.failure.is_some() {
            return Ok(Some(code));
        }
        if self.codes.contains(&code) {
            self.repeats += 1;
            return Ok(None);
        }
        self.codes.push(code.clone());
        self.first_to_agree(&[code], &self.tests.clone()).await
    }

    fn with_code(&self, files: &Files, answer: &str) -> Files {
        self.drafter.with_code(files, &self.drafter.blocks(answer))
    }

    async fn draft_test(&mut self) -> Result<Option<Files>, Halt> {
        let file = questions::test_file(self.opening);
        let file = file.context("the checks pass already, and there is no test file to add to")?;
        let code = self.codes.last().unwrap_or(&self.base);
        let signatures = self.drafter.new_signatures(&self.base, code);
        let brief = questions::TestBrief {
            file,
            may_change: self.may_change_test,
            start: self.drafter.start_of_test(file, &self.base, &signatures),
            signatures,
        };
        let question = questions::test(self.opening, &brief, self.tests_asked);
        self.tests_asked += 1;
        let test = self.drafter.blocks(&self.session.ask(question).await?);
        if self
            .fails(&self.with_test(&self.base, &test))
            .await?
            .is_none()
        {
            return Ok(None);
        }
        self.tests.push(test.clone());
        self.first_to_agree(&self.codes.clone(), &[test]).await
    }

    fn with_test(&self, files: &Files, test: &[Block]) -> Files {
        self.drafter.with_test(files, test, self.may_change_test)
    }

    async fn first_to_agree(
        &mut self,
        codes: &[Files],
        tests: &[Vec<Block>],
    ) -> Result<Option<Files>, Halt> {
        for code in codes {
            for test in tests {
                let work = self.with_test(code, test);
                if work != *code && self.fails(&work).await?.is_none() {
                    return Ok(Some(work));
                }
            }
        }
        Ok(None)
    }

    fn summary(&self, work: &Files) -> String {
        let changed = work.keys().filter(|it| work.get(*it) != self.base.get(*it));
        let changed = Vec::from_iter(changed.map(String::as_str)).join(", ");
        let proof = match self.failure {
            Some(_) => "The checks failed before, and pass now.",
            None => {
                "A test that was written apart from the code fails without it, and passes with it."
            }
        };
        format!("Changed {changed}. {proof}")
    }

    fn shortfall(&self) -> String {
        let (codes, tests) = (self.codes_asked, self.tests_asked);
        match (self.codes.is_empty(), self.tests.is_empty()) {
            (true, _) => format!("none of {codes} drafts of the code passed the checks"),
            (_, true) => format!("none of {tests} drafts of a test failed without the change"),
            _ => format!("no draft of the code passed a new test, in {codes} and {tests} tries"),
        }
    }
}
