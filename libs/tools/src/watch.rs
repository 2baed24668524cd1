//! What a model would otherwise have to ask for after an edit: whether the file still parses, and
//! what the tests say now.

use std::time::Duration;

use anyhow::Result;
use checks::SuiteRun;
use policy::Mode;

use crate::kit::{Kit, Watch};

/// A slower suite costs more than the model call that it saves.
const QUICK_SUITE: Duration = Duration::from_secs(20);
const PLACES_SHOWN: usize = 2;
const LINE_CHARS_MAX: usize = 160;

/// How long to give a suite that took this long, since an edit can make it hang.
pub fn patience(usual: Duration) -> Duration {
    Duration::from_secs(15) + usual * 5
}

impl Kit<'_> {
    pub(crate) fn watch_tests(&mut self, command: &str, usual: Duration, last: Option<SuiteRun>) {
        // In a supervised mode, nothing that the model wrote runs unasked.
        let is_wanted = usual <= QUICK_SUITE && self.claim.mode() == Mode::Auto;
        self.watch = is_wanted.then(|| Watch {
            command: command.to_owned(),
            limit: patience(usual),
            last,
        });
    }

    pub(crate) async fn test_news(&mut self) -> Result<Option<String>> {
        let Some(Watch { command, limit, .. }) = &self.watch else {
            return Ok(None);
        };
        let (command, limit) = (command.clone(), *limit);
        if let Err(why) = self.prepare().await {
            self.watch = None;
            return Ok(Some(text::abridge(&why, 600)));
        }
        let Some(run) = self.workspace.run_suite(&command, limit).await? else {
            let seconds = limit.as_secs();
            return Ok(Some(format!(
                "The tests did not end in {seconds} s. Look for an endless loop."
            )));
        };
        Ok(self.watch.as_mut().map(|watch| {
            let news = run.news(watch.last.as_ref());
            watch.last = Some(run);
            text::printable(&news)
        }))
    }
}

/// A file that a grammar could not read before is none of the edit's doing, unless it got worse.
pub(crate) fn syntax_news(path: &str, before: &str, after: &str) -> Option<String> {
    let broken = syntax::broken_lines(path, after);
    let known = match before.is_empty() {
        true => 0,
        false => syntax::broken_lines(path, before).len(),
    };
    if broken.len() <= known {
        return None;
    }
    let lines = Vec::from_iter(after.lines());
    let mut news = format!("{path} now has a syntax error. Mend it with edit_file.");
    for line in broken.into_iter().take(PLACES_SHOWN) {
        let around = lines.iter().skip(line.saturating_sub(2)).take(4);
        let around = around.map(|text| &text[..text.floor_char_boundary(LINE_CHARS_MAX)]);
        let around = text::fenced(&Vec::from_iter(around).join("\n"));
        news += &format!("\nAt line {line}:\n{around}");
    }
    Some(news)
}
