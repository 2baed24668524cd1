//! A run's progress: a live rail under its steps on a terminal, and plain lines in a pipe.

use console::{Term, style, truncate_str};
use proto::{Event, Phase, Run};

use crate::output;

pub(crate) struct Rail {
    terminal: Term,
    has_lines: bool,
    drawn: bool,
}

impl Rail {
    /// With `--json`, standard output is kept for the result.
    pub(super) fn new(json: bool) -> Rail {
        Rail {
            terminal: if json { Term::stderr() } else { Term::stdout() },
            has_lines: true,
            drawn: false,
        }
    }

    /// Only the live rail, for one run among many.
    pub(crate) fn alone() -> Rail {
        Rail {
            has_lines: false,
            ..Rail::new(true)
        }
    }

    pub(super) fn line(&mut self, text: &str) {
        if !self.has_lines {
            return;
        }
        if std::mem::take(&mut self.drawn) {
            let _ = self.terminal.clear_line();
        }
        let _ = self.terminal.write_line(&text::printable(text));
    }

    pub(super) fn show(&mut self, run: &Run, event: &Event) {
        if let Some(news) = news(event) {
            let line = format!("{} {news}", output::clock(event.at));
            match event.what.as_str() {
                "step" if self.terminal.is_term() => self.line(&self.fit(&line)),
                "step" => self.line(&format!("{line} [{}]", progress(run))),
                _ => self.line(&line),
            }
        }
        if !self.terminal.is_term() {
            return;
        }
        let _ = self.terminal.clear_line();
        let rail = self.fit(&format!("{}   {}", phases(run), style(progress(run)).dim()));
        // The last rail stays on the screen.
        self.drawn = event.what != "reported";
        let _ = self
            .terminal
            .write_str(&if self.drawn { rail } else { rail + "\n" });
    }

    /// A line that wrapped could not be cleared.
    fn fit(&self, line: &str) -> String {
        truncate_str(
            line,
            usize::from(self.terminal.size().1).saturating_sub(1),
            "…",
        )
        .into_owned()
    }
}

/// What the event means to someone who follows a run and does not care for card numbers.
fn news(event: &Event) -> Option<String> {
    let detail = event
        .summary
        .split_once(": ")
        .map_or("", |(_, detail)| detail);
    Some(match (event.entity.as_str(), event.what.as_str()) {
        ("run", "trying") => format!("trying `{detail}` before any model call"),
        ("run", "tried") => format!("  it {detail}"),
        ("run", "started" | "reported") => return None,
        ("run", phase) if Phase::from_name(phase).is_some_and(Phase::is_final) => return None,
        ("card", "claimed") => format!("{} starts", event.actor),
        ("card", "step") => format!(
            "  {}",
            detail.split_once(' ').map_or(detail, |(_, step)| step)
        ),
        ("run", phase) => format!("phase {phase}"),
        ("card", "bounced") => format!("sent back: {detail}"),
        ("card", "done") => "the gate holds".to_owned(),
        ("card", "notice" | "released") => detail.to_owned(),
        ("card", what @ ("approved" | "denied" | "resumed")) => format!("{what} {detail}"),
        _ => return None,
    })
}

fn current(run: &Run) -> Phase {
    if run.phase().is_final() {
        run.ended_in()
    } else {
        run.phase()
    }
}

fn phases(run: &Run) -> String {
    let stops = Phase::WORKING.map(|phase| match run.phase() {
        _ if phase < run.spec().from() => style(format!("- {phase}")).dim(),
        Phase::Done => style(format!("✓ {phase}")).green(),
        _ if phase < current(run) => style(format!("✓ {phase}")).green(),
        _ if phase > current(run) => style(format!("○ {phase}")).dim(),
        Phase::Stopped | Phase::Blocked => style(format!("✗ {phase}")).red(),
        _ => style(format!("● {phase}")).cyan().bold(),
    });
    stops.map(|stop| stop.to_string()).join(" ")
}

fn progress(run: &Run) -> String {
    let record = run.record(current(run)).copied().unwrap_or_default();
    let (spent, share) = (
        record.spent.unwrap_or_default(),
        record.budget.unwrap_or_default(),
    );
    format!(
        "step {}/{}, {:.0}% of share",
        spent.steps,
        share.steps,
        spent.part_of(&share) * 100.0
    )
}
