//! The charter's state, its books and metrics, and the record of reviews.

use prost::Message;
use proto::{
    Card, CharterState, Job, Judge, ListNotesRequest, ListReviewsRequest, MetricPoint, Note,
    Review, Status,
};
use rusqlite::params;

use super::{PAGE_BYTES, Tables, key};
use crate::txn::Result;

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
        self.execute(
            "INSERT INTO reviews (at, kind, accept, judge, attempt, data) VALUES (?, ?, ?, ?, ?, ?)",
            params![review.at, review.kind, review.accept, review.judge, attempt, review.encode_to_vec()],
        )
    }

    pub(crate) fn reviews(self, request: &ListReviewsRequest) -> Result<Vec<Review>> {
        let sql = "SELECT data FROM reviews WHERE ?1 IN ('', kind) ORDER BY id DESC LIMIT ?2";
        self.newest(sql, params![request.kind, request.newest], PAGE_BYTES)
    }

    /// Such as `code 2`.
    pub(crate) fn bounces_by_kind(self, since: i64) -> Result<Vec<String>> {
        self.values(
            "SELECT kind || ' ' || count(*) FROM reviews WHERE at >= ? AND NOT accept AND judge != ?
             GROUP BY kind",
            params![since, Judge::Conflict as i32],
        )
    }

    pub(crate) fn second_attempts(self, since: i64) -> Result<u64> {
        let sql = "SELECT count(*) FROM reviews WHERE at >= ? AND attempt = 2";
        Ok(self.value(sql, [since])?.unwrap_or(0))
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
