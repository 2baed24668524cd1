//! The texts that go to the owner's phone. They are plain, so nothing in them is markup.

use chat::units;
use proto::{CardBrief, Grade, Group, Status};
use text::one_line;

use crate::{Facts, Metric, local, metrics, metrics::critic_is_soft};

/// Left free under the channel's limit, for a note on a repeat.
const SPARE_UNITS: usize = 196;
const LINE_CHARS_MAX: usize = 140;
const LINES_MAX: usize = 12;

const SOFT_CRITIC: &str = "Under 20% of the work has bounced for two days. \
    Try a critic model of another family: `critic.model.name` in pushloop.toml.";

struct Section {
    title: String,
    lines: Vec<String>,
    /// How many lines there would be with room for all.
    count: usize,
}

impl Section {
    fn new(title: &str, lines: impl IntoIterator<Item = String>) -> Section {
        let mut lines: Vec<String> = lines
            .into_iter()
            .map(|line| one_line(&line, LINE_CHARS_MAX))
            .collect();
        let count = lines.len();
        lines.truncate(LINES_MAX);
        Section {
            title: title.to_owned(),
            lines,
            count,
        }
    }

    /// Cards of which there are `count` in all.
    fn cards(title: &str, cards: &[CardBrief], count: u64) -> Section {
        Section::new(&format!("{title} ({count})"), cards.iter().map(card_line)).out_of(count)
    }

    fn out_of(mut self, count: u64) -> Section {
        self.count = count as usize;
        self
    }

    fn text(&self) -> String {
        let mut text = self.title.clone();
        for line in &self.lines {
            text += &format!("\n• {line}");
        }
        if self.count > self.lines.len() {
            text += &format!("\n… and {} more", self.count - self.lines.len());
        }
        text
    }
}

/// The day's news, in one message.
pub fn digest(facts: &Facts) -> String {
    let mut opening = vec![heading(facts)];
    let mut sections = Vec::new();
    let held_at = facts.charter.gate_held_at;
    if held_at > facts.outbox.told_until.unwrap_or(0) {
        opening.push("🚀 The launch gate holds. Launching is up to you; the whole launch brief is in status/launch-brief.md.".to_owned());
        sections.push(Section::new("Launch brief", gate_lines(facts)));
    }
    let overview = &facts.overview;
    if overview.shipped_count == 0 {
        opening.push("Nothing shipped.".to_owned());
    }
    let (review, blocked) = (facts.column(Status::Review), facts.column(Status::Blocked));
    let mut parked = facts.column(Status::Triage).cards;
    parked.retain(|card| card.parked);
    let decisions = facts.decisions.iter().filter(|note| note.at > facts.since);
    sections.extend([
        Section::cards("✅ Shipped", &overview.shipped, overview.shipped_count),
        Section::cards("🔍 In review", &review.cards, review.count),
        Section::new("➡️ Next", next_three(facts).iter().map(card_line)),
        Section::new(
            "⚖️ Decisions",
            decisions.rev().map(|note| note.text.clone()),
        ),
        Section::new("📈 Metrics", metric_lines(facts)),
        Section::new("Bounces by kind, this week (last week)", kind_lines(facts)),
        Section::new(
            "⏸ Parked until `pushloop card unblock ID`",
            parked.iter().map(stuck_line),
        ),
        Section::new("⛔ Blocked", blocked.cards.iter().map(stuck_line)).out_of(blocked.count),
    ]);
    if critic_is_soft(facts) {
        opening.push(SOFT_CRITIC.to_owned());
    }
    compose(facts, &opening.join("\n\n"), sections)
}

/// Such as `2 ready, 1 done`.
pub fn card_counts(columns: impl IntoIterator<Item = (Status, u64)>) -> String {
    let filled = columns.into_iter().filter(|(_, count)| *count > 0);
    let counts = filled.map(|(status, count)| format!("{count} {status}"));
    let listed = counts.reduce(|all, next| format!("{all}, {next}"));
    listed.unwrap_or_else(|| "none".to_owned())
}

/// The answer to `/status`.
pub fn status_text(facts: &Facts) -> String {
    let columns = facts.overview.columns.iter();
    let counts = card_counts(columns.map(|column| (column.status(), column.count)));
    let (running, review) = (facts.column(Status::Running), facts.column(Status::Review));
    let sections = vec![
        Section::cards("🔨 Running", &running.cards, running.count),
        Section::cards("🔍 In review", &review.cards, review.count),
        Section::new("📈 Metrics", metric_lines(facts)),
    ];
    let opening = format!("{}\n\nCards: {counts}", heading(facts));
    compose(facts, &opening, sections)
}

/// What holds and how that was seen, once the launch gate holds.
pub fn launch_brief(facts: &Facts) -> Option<String> {
    let held_at = Some(facts.charter.gate_held_at).filter(|at| *at != 0)?;
    let commit = &facts.charter.measurement.as_ref()?.commit;
    let list =
        |lines: Vec<String>| -> String { lines.iter().map(|line| format!("- {line}\n")).collect() };
    Some(format!(
        "# Launch brief\n\n{}\n\nThe launch gate has held since {}, and was last measured on commit {commit}. \
         Launching is up to you.\n\n## The gate\n\n{}\n## Metrics\n\n{}",
        facts.goal().unwrap_or(&facts.name),
        local(held_at, &facts.zone, "%Y-%m-%d %H:%M"),
        list(gate_lines(facts)),
        list(metric_lines(facts)),
    ))
}

/// An event's summary, less its headline.
pub fn detail(summary: &str) -> &str {
    summary.split_once(": ").map_or("", |(_, detail)| detail)
}

fn heading(facts: &Facts) -> String {
    let date = local(facts.now(), &facts.zone, "%a %-d %b");
    let day = facts.day().map(|day| format!(" · day {day}"));
    let stopped = facts
        .stopped
        .then_some("\nStopped. Nothing works until /resume or `pushloop resume`.");
    format!(
        "{} · {date}{}{}",
        facts.name,
        day.unwrap_or_default(),
        stopped.unwrap_or_default()
    )
}

fn next_three(facts: &Facts) -> Vec<CardBrief> {
    let queue = [Status::Ready, Status::Todo].map(|status| facts.column(status).cards);
    queue.into_iter().flatten().take(3).collect()
}

fn card_line(card: &CardBrief) -> String {
    let caveat = match card.grade() {
        Grade::Unspecified => String::new(),
        grade => format!(" ({})", grade.label()),
    };
    format!("#{} {}{caveat}", card.id, one_line(&card.title, 100))
}

fn stuck_line(card: &CardBrief) -> String {
    format!(
        "#{} {}: {}",
        card.id,
        one_line(&card.title, 60),
        card.reason
    )
}

fn gate_lines(facts: &Facts) -> Vec<String> {
    let lines = facts.standings(Group::Gate).map(|standing| {
        let seen = standing.result.as_ref().map_or("", |result| &result.detail);
        one_line(&format!("{}: {seen}", standing.name), 400)
    });
    lines.collect()
}

fn metric_lines(facts: &Facts) -> Vec<String> {
    let gate = facts
        .gate()
        .map(|(holding, all)| format!("Launch gate: {holding} of {all} checks hold"));
    gate.into_iter()
        .chain(metrics(facts).iter().map(metric_line))
        .collect()
}

fn metric_line(metric: &Metric) -> String {
    let flag = if metric.healthy == Some(false) {
        " ⚠️"
    } else {
        ""
    };
    let aim = metric.aim.as_ref().map(|aim| format!(" ({aim})"));
    let note = metric.note.as_ref().map(|note| format!(" · {note}"));
    format!(
        "{}: {}{flag}{}{}",
        metric.label,
        metric.shown,
        aim.unwrap_or_default(),
        note.unwrap_or_default()
    )
}

fn kind_lines(facts: &Facts) -> Vec<String> {
    let count =
        |week: Option<u64>| week.map_or("no verdicts".to_owned(), |count| count.to_string());
    let kinds = facts.overview.kinds.iter();
    let bounced = kinds.filter(|tally| tally.this_week.max(tally.last_week) > Some(0));
    bounced
        .map(|tally| {
            format!(
                "{}: {} ({})",
                tally.kind,
                count(tally.this_week),
                count(tally.last_week)
            )
        })
        .collect()
}

/// Shortens the longest section until all fit, so that none is lost from the end.
fn compose(facts: &Facts, opening: &str, mut sections: Vec<Section>) -> String {
    let units_max = facts.channel.unwrap_or_default().units_max() - SPARE_UNITS;
    sections.retain(|section| section.count > 0);
    loop {
        let parts: Vec<String> = sections.iter().map(Section::text).collect();
        let text = format!("{opening}\n\n{}", parts.join("\n\n"));
        let shortenable = sections
            .iter_mut()
            .filter(|section| !section.lines.is_empty());
        match shortenable.max_by_key(|section| units(&section.text())) {
            Some(longest) if units(&text) > units_max => longest.lines.pop(),
            _ => return text.trim_end().to_owned(),
        };
    }
}
