//! The charter's state, its books and metrics, and the record of reviews.

use prost::Message;
use proto::{
    Card, CharterState, Job, ListNotesRequest, ListReviewsRequest, MetricPoint, Note, Review,
    Status,
};
use rusqlite::params;

use super::{PAGE_BYTES, Tables, key};
use crate::error::Result;

impl Tables<'_> {
    pub(crate) fn charter(self) -> Result<CharterState> {
        Ok(self
            .message("SELECT data FROM charter", [])?
            .unwrap_or_default())
    }

    pub(crate) fn change_charter(self, change: impl FnOnce(&mut CharterState)) -> Result<()> {
        let mut state = self.charter()?;
        change(&mut state);
        self.execute(
            "REPLACE INTO charter VALUES (1, ?)",
            [state.encode_to_vec()],
        )
    }

    pub(crate) fn insert_note(self, note: &mut Note) -> Result<()> {
        note.id = self.next_id("notes")?;
        self.execute(
            "INSERT INTO notes VALUES (?, ?, ?)",
            params![note.id, note.book, note.encode_to_vec()],
        )
    }

    pub(crate) fn notes(self, request: &ListNotesRequest) -> Result<Vec<Note>> {
        if request.newest == 0 {
            let sql = "SELECT data FROM notes WHERE book = ? AND id > ? ORDER BY id";
            return self.page(
                sql,
                params![request.book, key(request.after_id)],
                PAGE_BYTES,
            );
        }
        let sql = "SELECT data FROM notes WHERE book = ? ORDER BY id DESC LIMIT ?";
        self.newest(sql, params![request.book, request.newest], PAGE_BYTES)
    }

    pub(crate) fn insert_point(self, name: &str, point: MetricPoint) -> Result<()> {
        self.execute(
            "REPLACE INTO metric_points VALUES (?, ?, ?)",
            params![name, point.at, point.encode_to_vec()],
        )
    }

    pub(crate) fn points(self, name: &str, since: i64) -> Result<Vec<MetricPoint>> {
        let sql = "SELECT data FROM metric_points WHERE name = ? AND at >= ? ORDER BY at DESC";
        self.newest(sql, params![name, since], PAGE_BYTES)
    }

    pub(crate) fn insert_review(self, review: &Review, attempt: u32) -> Result<()> {
        self.count_review(review, attempt)?;
        self.execute(
            "INSERT INTO reviews (kind, data) VALUES (?, ?)",
            params![review.kind, review.encode_to_vec()],
        )
    }

    pub(crate) fn reviews(self, request: &ListReviewsRequest) -> Result<Vec<Review>> {
        let sql = match request.kind.is_empty() {
            true => "SELECT data FROM reviews WHERE ? = '' ORDER BY id DESC LIMIT ?",
            false => "SELECT data FROM reviews WHERE kind = ? ORDER BY id DESC LIMIT ?",
        };
        self.newest(sql, params![request.kind, request.newest], PAGE_BYTES)
    }

    pub(crate) fn has_override(self) -> Result<bool> {
        let sql = "SELECT data FROM cards WHERE status = ?";
        let waiting: Vec<Card> = self.page(sql, [Status::Triage as i32], usize::MAX)?;
        Ok(waiting.iter().any(Card::is_override))
    }

    /// Jobs of this kind that are waiting or under way.
    pub(crate) fn open_jobs(self, job: Job) -> Result<Vec<Card>> {
        let sql = "SELECT data FROM cards WHERE status IN (?, ?, ?) AND is_job";
        let open = [Status::Ready, Status::Running, Status::Review].map(i32::from);
        let mut jobs: Vec<Card> = self.page(sql, open, usize::MAX)?;
        jobs.retain(|card| card.job() == job);
        Ok(jobs)
    }
}
