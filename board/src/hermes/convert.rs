//! From Hermes's rows to cards that the board will take, with a word on all that is lost.

use std::collections::HashMap;

use proto::{CardSpec, Comment, ForeignBoard, ForeignCard, ForeignComment, Origin};
use text::{abridge, one_line};

use super::{
    order,
    rows::{Remark, Rows, Task},
};
use crate::rules::limits::{CARD_BYTES_MAX, COMMENT_BYTES_MAX, TITLE_CHARS_MAX};

const TOOL: &str = "hermes";
/// In Hermes, either lets a card's children start.
const FINISHED: [&str; 2] = ["done", "archived"];
const NAME_CHARS_MAX: usize = 100;
/// These leave room for a card's checks, and for labels.
const BODY_BYTES: usize = CARD_BYTES_MAX * 3 / 4;
const COMMENT_BYTES: usize = COMMENT_BYTES_MAX * 3 / 4;
const TITLE_CHARS: usize = TITLE_CHARS_MAX * 3 / 4;

pub(super) fn board(mut rows: Rows) -> ForeignBoard {
    let mut left = Vec::new();
    for nameless in rows.tasks.extract_if(.., |task| task.id.is_empty()) {
        let title = one_line(&nameless.title, NAME_CHARS_MAX);
        left.push(format!("the card \"{title}\", which has no id"));
    }
    let tasks = &rows.tasks;
    let places: HashMap<&str, usize> = tasks.iter().map(|task| &*task.id).zip(0..).collect();
    let mut cards: Vec<ForeignCard> = tasks.iter().map(|task| card(task, &mut left)).collect();

    for remark in &rows.comments {
        match places.get(&*remark.task_id) {
            Some(&place) => cards[place].comments.push(comment(remark, "", &mut left)),
            None => left.push(format!("a comment on {}, which is gone", remark.task_id)),
        }
    }
    let summaries = rows.summaries.iter().filter(|run| !run.text.is_empty());
    let last: HashMap<&str, &Remark> = summaries.map(|run| (&*run.task_id, run)).collect();
    for (task, card) in tasks.iter().zip(&mut cards) {
        let summary = last.get(&*task.id);
        let summary = summary.map(|run| comment(run, "Last run: ", &mut left));
        let result = result(task).map(|result| comment(&result, "Result: ", &mut left));
        card.comments.extend(summary.into_iter().chain(result));
    }

    let mut parents = vec![Vec::new(); tasks.len()];
    for (parent, child) in &rows.links {
        match (places.get(&**parent), places.get(&**child)) {
            (Some(&parent), Some(&child)) => parents[child].push(parent),
            _ => left.push(format!("the link from {parent} to {child}: one is gone")),
        }
    }
    let (order, circular) = order::parents_first(&mut parents);
    left.extend(circular.into_iter().map(|(parent, child)| {
        let (parent, child) = (&tasks[parent].id, &tasks[child].id);
        format!("the link from {parent} to {child}, which closes a circle")
    }));
    let in_order = order.into_iter().map(|place| ForeignCard {
        parents: parents[place]
            .iter()
            .map(|&it| tasks[it].id.clone())
            .collect(),
        ..std::mem::take(&mut cards[place])
    });

    let not_brought = rows.not_brought.iter().filter(|(_, count)| *count > 0);
    left.extend(not_brought.map(|(name, count)| format!("{count} {name}")));
    ForeignBoard {
        cards: in_order.collect(),
        left,
    }
}

fn card(task: &Task, left: &mut Vec<String>) -> ForeignCard {
    let mut title = one_line(&task.title, TITLE_CHARS);
    let mut body = task.body.clone();
    if title.is_empty() {
        title = format!("Hermes card {}", one_line(&task.id, NAME_CHARS_MAX));
    } else if task.title.chars().count() > TITLE_CHARS {
        body = format!("{}\n\n{body}", task.title);
    }
    let labels = [("assignee", &task.assignee), ("tenant", &task.tenant)];
    let labels = labels.into_iter().filter(|(_, name)| !name.is_empty());
    let labels = labels.map(|(key, name)| format!("{key}:{}", one_line(name, NAME_CHARS_MAX)));
    let status = one_line(&task.status, NAME_CHARS_MAX).to_lowercase();
    ForeignCard {
        spec: Some(CardSpec {
            title,
            body: within(&body, BODY_BYTES, &format!("{}'s body", task.id), left),
            priority: task.priority.clamp(i32::MIN.into(), i32::MAX.into()) as i32,
            tags: [TOOL.to_owned()].into_iter().chain(labels).collect(),
            ..CardSpec::default()
        }),
        origin: Some(Origin {
            tool: TOOL.to_owned(),
            id: task.id.clone(),
            finished: FINISHED.contains(&&*status),
            status,
            created_at: task.created_at.saturating_mul(1000),
        }),
        ..ForeignCard::default()
    }
}

fn result(task: &Task) -> Option<Remark> {
    (!task.result.trim().is_empty()).then(|| Remark {
        id: 0,
        task_id: task.id.clone(),
        author: task.assignee.clone(),
        text: task.result.clone(),
        at: task.completed_at,
    })
}

fn comment(remark: &Remark, label: &str, left: &mut Vec<String>) -> ForeignComment {
    let what = format!("a comment on {}", remark.task_id);
    // The prefix keeps Hermes's `owner` or `critic` from passing for ours.
    let author = match one_line(&remark.author, NAME_CHARS_MAX) {
        name if name.is_empty() => TOOL.to_owned(),
        name => format!("{TOOL}/{name}"),
    };
    ForeignComment {
        id: format!("{label}{}", remark.id),
        comment: Some(Comment {
            author,
            text: label.to_owned() + &within(&remark.text, COMMENT_BYTES, &what, left),
            at: remark.at.saturating_mul(1000),
        }),
    }
}

fn within(text: &str, bytes: usize, what: &str, left: &mut Vec<String>) -> String {
    if text.len() > bytes {
        let lost = text.len() - bytes;
        left.push(format!("{lost} bytes from the middle of {what}"));
    }
    abridge(text, bytes)
}
