//! The rows of Hermes's tables. It has gained columns and tables over time, so one that is
//! missing reads as empty.

use anyhow::{Result, anyhow, ensure};
use rusqlite::{Connection, Row, types::ValueRef};

use crate::database;

/// Tables with no counterpart here, and what to call their rows.
const NOT_BROUGHT: [(&str, &str); 4] = [
    ("task_events", "events"),
    ("task_runs", "run records, but for each card's last summary"),
    ("task_attachments", "attachments"),
    ("kanban_notify_subs", "notification subscriptions"),
];

#[derive(Default)]
pub(super) struct Rows {
    pub(super) tasks: Vec<Task>,
    /// Parent and child.
    pub(super) links: Vec<(String, String)>,
    pub(super) comments: Vec<Remark>,
    /// What each run said of itself at its end, oldest first.
    pub(super) summaries: Vec<Remark>,
    pub(super) not_brought: Vec<(&'static str, u64)>,
}

impl Rows {
    pub(super) fn free_texts(&mut self) -> impl Iterator<Item = &mut String> {
        let of_tasks = self.tasks.iter_mut().flat_map(|task| {
            [
                &mut task.title,
                &mut task.body,
                &mut task.status,
                &mut task.assignee,
                &mut task.tenant,
                &mut task.result,
            ]
        });
        let remarks = self.comments.iter_mut().chain(&mut self.summaries);
        of_tasks.chain(remarks.flat_map(|remark| [&mut remark.author, &mut remark.text]))
    }
}

#[derive(Default)]
pub(super) struct Task {
    pub(super) id: String,
    pub(super) title: String,
    pub(super) body: String,
    pub(super) status: String,
    pub(super) priority: i64,
    pub(super) assignee: String,
    pub(super) tenant: String,
    pub(super) result: String,
    /// In seconds, like every time in Hermes.
    pub(super) created_at: i64,
    pub(super) completed_at: i64,
}

#[derive(Default)]
pub(super) struct Remark {
    pub(super) id: i64,
    pub(super) task_id: String,
    pub(super) author: String,
    pub(super) text: String,
    pub(super) at: i64,
}

pub(super) fn read(db: &Connection) -> Result<Rows> {
    read_tables(db).map_err(|error| match error.downcast_ref() {
        Some(cause) if database::is_damage(cause) => {
            anyhow!("it is damaged, or no SQLite database ({cause}); name Hermes's kanban.db")
        }
        _ => error,
    })
}

fn read_tables(db: &Connection) -> Result<Rows> {
    for column in ["id", "title", "status"] {
        ensure!(
            db.column_exists(None, "tasks", column)?,
            "it holds no Hermes board (there is no `tasks.{column}`); name Hermes's kanban.db"
        );
    }
    let mut rows = Rows {
        tasks: all(db, "tasks", task)?,
        links: all(db, "task_links", |row| {
            (text(row, "parent_id"), text(row, "child_id"))
        })?,
        comments: all(db, "task_comments", |row| {
            remark(row, "author", "body", "created_at")
        })?,
        summaries: all(db, "task_runs", |row| {
            remark(row, "profile", "summary", "ended_at")
        })?,
        not_brought: Vec::new(),
    };
    for (table, name) in NOT_BROUGHT {
        if db.table_exists(None, table)? {
            let count = format!("SELECT count(*) FROM {table}");
            rows.not_brought
                .push((name, db.query_row(&count, [], |row| row.get(0))?));
        }
    }
    Ok(rows)
}

fn all<T>(db: &Connection, table: &'static str, read: fn(&Row) -> T) -> Result<Vec<T>> {
    if !db.table_exists(None, table)? {
        return Ok(Vec::new());
    }
    let mut statement = db.prepare(&format!("SELECT * FROM {table} ORDER BY rowid"))?;
    let rows = statement.query_map([], |row| Ok(read(row)))?;
    Ok(rows.collect::<rusqlite::Result<_>>()?)
}

fn task(row: &Row) -> Task {
    Task {
        id: text(row, "id"),
        title: text(row, "title"),
        body: text(row, "body"),
        status: text(row, "status"),
        priority: number(row, "priority"),
        assignee: text(row, "assignee"),
        tenant: text(row, "tenant"),
        result: text(row, "result"),
        created_at: number(row, "created_at"),
        completed_at: number(row, "completed_at"),
    }
}

fn remark(row: &Row, author: &str, body: &str, at: &str) -> Remark {
    Remark {
        id: number(row, "id"),
        task_id: text(row, "task_id"),
        author: text(row, author),
        text: text(row, body),
        at: number(row, at),
    }
}

fn text(row: &Row, column: &str) -> String {
    match row.get_ref(column) {
        Ok(ValueRef::Text(bytes) | ValueRef::Blob(bytes)) => String::from_utf8_lossy(bytes).into(),
        _ => String::new(),
    }
}

fn number(row: &Row, column: &str) -> i64 {
    row.get::<_, f64>(column).map_or(0, |number| number as i64)
}
