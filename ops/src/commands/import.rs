//! Brings the cards of another tool's board onto ours.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Subcommand;
use client::Board;
use project::Project;
use prost::Message;
use proto::{ForeignBoard, ForeignCard, Imported};
use serde::Serialize;

use crate::{output, session, supervisor};

/// With a card, this many of the largest comments fit in a message.
const COMMENTS_PER_REQUEST: usize = 20;
const LEFT_SHOWN: usize = 30;

#[derive(Subcommand)]
pub(crate) enum Source {
    /// Read a Hermes Agent kanban board, without changing it
    Hermes {
        /// Such as ~/.hermes/kanban.db
        #[arg(value_name = "DB")]
        database: PathBuf,
    },
}

/// What this import did. Counts are of what is new on the board.
#[derive(Default, Serialize)]
struct Report {
    open: usize,
    finished: usize,
    links: usize,
    comments: u32,
    already_here: usize,
    /// Of those already here, the ones that were archived now.
    finished_since: usize,
    cards: Vec<Brought>,
    left: Vec<String>,
}

#[derive(Serialize)]
struct Brought {
    id: u64,
    origin: String,
    new: bool,
}

pub(crate) async fn import(project: &Project, source: Source, json: bool) -> Result<()> {
    let Source::Hermes { database } = source;
    let read = supervisor::run_board("--read-hermes", &[&database, project.root()]).await?;
    let foreign = ForeignBoard::decode(read.as_slice())?;
    let report = session::with_board(project, async |board| {
        let mut report = Report {
            left: foreign.left.clone(),
            ..Report::default()
        };
        for card in &foreign.cards {
            let imported = send(board, card).await;
            report.add(
                card,
                imported.context("the import stopped; it is safe to repeat")?,
            );
        }
        Ok(report)
    });
    let report = report.await?;
    if json {
        return output::json(&report);
    }
    report.print();
    Ok(())
}

async fn send(board: &Board, card: &ForeignCard) -> Result<Imported> {
    let mut parts = card.comments.chunks(COMMENTS_PER_REQUEST);
    let send_with = async |comments: &[_]| {
        let part = ForeignCard {
            origin: card.origin.clone(),
            spec: card.spec.clone(),
            parents: card.parents.clone(),
            comments: comments.to_vec(),
        };
        board.import_card(part).await
    };
    let mut imported = send_with(parts.next().unwrap_or_default()).await?;
    for comments in parts {
        imported.new_comments += send_with(comments).await?.new_comments;
    }
    Ok(imported)
}

impl Report {
    fn add(&mut self, card: &ForeignCard, imported: Imported) {
        let origin = card.origin.clone().unwrap_or_default();
        match (imported.is_new, origin.finished) {
            (true, true) => self.finished += 1,
            (true, false) => self.open += 1,
            (false, _) => self.already_here += 1,
        }
        if imported.is_new {
            self.links += card.parents.len();
        }
        self.comments += imported.new_comments;
        self.finished_since += usize::from(imported.finished_since);
        if imported.differs {
            self.left.push(format!(
                "later changes to {} (now {}); card {} stays as it is",
                origin.id, origin.status, imported.card_id
            ));
        }
        self.cards.push(Brought {
            id: imported.card_id,
            origin: origin.id,
            new: imported.is_new,
        });
    }

    fn print(&self) {
        say!("Brought");
        say!("  {:>5}  open cards, now in triage", self.open);
        say!(
            "  {:>5}  finished cards, as archived history",
            self.finished
        );
        say!("  {:>5}  links", self.links);
        say!("  {:>5}  comments", self.comments);
        if self.already_here > 0 {
            say!("Here from an earlier import");
            say!("  {:>5}  cards", self.already_here);
        }
        if self.finished_since > 0 {
            let count = self.finished_since;
            say!("  {count:>5}  of them finished in Hermes since, and now archived");
        }
        if !self.left.is_empty() {
            say!("Left");
        }
        for line in self.left.iter().take(LEFT_SHOWN) {
            say!("  - {}", text::one_line(line, 300));
        }
        if self.left.len() > LEFT_SHOWN {
            let more = self.left.len() - LEFT_SHOWN;
            say!("  … and {more} more, which --json lists");
        }
        if self.open > 0 {
            say!(
                "\nNo builder takes a card without a check. Give one with `pushloop card admit ID \
                 --check CMD`;\nunder a charter, the driver does so as it ticks."
            );
        }
    }
}
