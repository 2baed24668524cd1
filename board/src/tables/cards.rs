use std::collections::HashMap;

use prost::Message;
use proto::{Card, Comment, Job, ListCardsRequest, Role, Status};
use rusqlite::params;

use super::{PAGE_BYTES, Tables, key};
use crate::{
    error::Result,
    rules::{Refusal, guard::State, proof},
};

const COMMENTS_BYTES: usize = 64 * 1024;

impl Tables<'_> {
    pub(crate) fn card(self, id: u64) -> Result<Card> {
        let card = self.message("SELECT data FROM cards WHERE id = ?", [key(id)])?;
        let missing =
            || Refusal::NoSuch(format!("card {id}; `pushloop card list` shows the cards"));
        Ok(card.ok_or_else(missing)?)
    }

    pub(crate) fn insert_card(self, card: &mut Card) -> Result<()> {
        card.id = self.next_id("cards")?;
        self.save_card(card)?;
        self.save_links(card)
    }

    pub(crate) fn children(self, parent: u64) -> Result<Vec<Card>> {
        let sql = "SELECT data FROM links JOIN cards ON id = child WHERE parent = ?";
        self.page(sql, [parent], usize::MAX)
    }

    pub(crate) fn cards_after(self, id: u64) -> Result<Vec<Card>> {
        self.page(
            "SELECT data FROM cards WHERE id > ? ORDER BY id",
            [id],
            usize::MAX,
        )
    }

    pub(crate) fn save_links(self, card: &Card) -> Result<()> {
        self.execute("DELETE FROM links WHERE child = ?", [card.id])?;
        for parent in &card.spec().parents {
            self.execute(
                "INSERT OR IGNORE INTO links VALUES (?, ?)",
                [card.id, *parent],
            )?;
        }
        Ok(())
    }

    pub(crate) fn save_card(self, card: &Card) -> Result<()> {
        let spec = card.spec();
        let landed = !card.commit.is_empty();
        self.execute(
            "INSERT INTO cards VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13)
             ON CONFLICT (id) DO UPDATE
             SET status = ?2, due_at = ?9, finished = ?10, proved = ?11, landing = ?12, data = ?13",
            params![
                card.id,
                card.status,
                card.job() != Job::Unspecified,
                !card.run_id.is_empty(),
                card.run_id,
                card.branch,
                spec.kind,
                spec.priority,
                if card.status() == Status::Todo {
                    spec.not_before
                } else {
                    card.retry_at
                },
                card.releases_children(),
                landed
                    && card.reverted_by.is_empty()
                    && card.verdict.as_ref().is_some_and(proof::counts),
                State::of(card) == State::Landing,
                card.encode_to_vec(),
            ],
        )
    }

    pub(crate) fn cards(self, request: &ListCardsRequest) -> Result<Vec<Card>> {
        let statuses: Vec<String> = request.statuses.iter().map(i32::to_string).collect();
        let columns = match statuses.is_empty() {
            true => String::new(),
            false => format!("AND status IN ({})", statuses.join(", ")),
        };
        let run = if request.run_id.is_empty() {
            "?2 = ''"
        } else {
            "in_run AND run_id = ?2"
        };
        let sql = format!(
            "SELECT data FROM cards WHERE id > ?1 AND {run} {columns} AND NOT is_job ORDER BY id"
        );
        let (after, run_id) = (key(request.after_id), &request.run_id);
        match request.newest {
            0 => self.page(&sql, params![after, run_id], PAGE_BYTES),
            count => self.newest(
                &format!("{sql} DESC LIMIT ?3"),
                params![after, run_id, count],
                PAGE_BYTES,
            ),
        }
    }

    /// A run's cards, its jobs too.
    pub(crate) fn cards_of_run(self, run_id: &str) -> Result<Vec<Card>> {
        let sql = "SELECT data FROM cards WHERE in_run AND run_id = ? ORDER BY id";
        self.page(sql, [run_id], usize::MAX)
    }

    pub(crate) fn count_by_status(self, kind: &str) -> Result<HashMap<String, u64>> {
        let mut statement = self.db.prepare_cached(match kind {
            "" => "SELECT status, size FROM column_sizes WHERE ? = '' AND size > 0",
            _ => "SELECT status, count(*) FROM cards WHERE NOT is_job AND kind = ? GROUP BY 1",
        })?;
        let rows = statement.query_map([kind], |row| {
            let status = Status::try_from(row.get::<_, i32>(0)?).unwrap_or_default();
            Ok((status.to_string(), row.get(1)?))
        })?;
        Ok(rows.collect::<rusqlite::Result<_>>()?)
    }

    pub(crate) fn count_proved(self, kind: &str) -> Result<u64> {
        let sql = "SELECT count(*) FROM cards WHERE proved AND ?1 IN ('', kind)";
        Ok(self.value(sql, [kind])?.unwrap_or(0))
    }

    /// Cards in `todo` whose time has come and whose parents are all finished.
    pub(crate) fn promotable(self, now: i64) -> Result<Vec<u64>> {
        self.values(
            "SELECT id FROM cards AS card WHERE status = ? AND due_at <= ? AND NOT EXISTS (
                 SELECT 1 FROM links JOIN cards AS parent ON parent.id = links.parent
                 WHERE links.child = card.id AND NOT parent.finished
             )",
            params![Status::Todo as i32, now],
        )
    }

    /// The first card in a role's queue that `suits`. Landings that were left half done lead it.
    pub(crate) fn first_in_queue(
        self,
        role: Role,
        suits: impl Fn(&Card) -> bool,
    ) -> Result<Option<Card>> {
        let mut statement = self.db.prepare_cached(
            "SELECT data FROM cards WHERE status = ? AND (is_job OR NOT ?)
             ORDER BY landing DESC, in_run DESC, priority DESC, id",
        )?;
        let column = if role == Role::Critic {
            Status::Review
        } else {
            Status::Ready
        };
        let queue = params![column as i32, role == Role::Driver];
        for data in statement.query_map(queue, |row| row.get::<_, Vec<u8>>(0))? {
            let card = Card::decode(data?.as_slice())?;
            if suits(&card) {
                return Ok(Some(card));
            }
        }
        Ok(None)
    }

    pub(crate) fn branches_under_review(self) -> Result<Vec<String>> {
        let sql = "SELECT branch FROM claims CROSS JOIN cards ON id = card_id WHERE role = ?";
        self.values(sql, [Role::Critic.name()])
    }

    pub(crate) fn put_off_cards(self, now: i64) -> Result<Vec<Card>> {
        let sql = "SELECT data FROM cards WHERE status IN (?, ?) AND due_at > ?";
        self.page(
            sql,
            params![Status::Ready as i32, Status::Review as i32, now],
            usize::MAX,
        )
    }

    /// Whether another card or job in one of these columns is claimed, or could be.
    pub(crate) fn has_due_besides(self, columns: [Status; 3], id: u64, now: i64) -> Result<bool> {
        let [first, second, third] = columns.map(i32::from);
        let sql = "SELECT 1 FROM cards WHERE status IN (?, ?, ?) AND id != ? AND due_at <= ?";
        let found = self.value::<u8>(sql, params![first, second, third, id, now])?;
        Ok(found.is_some())
    }

    pub(crate) fn insert_comment(self, card_id: u64, comment: &Comment) -> Result<()> {
        let sql = "INSERT INTO comments (card_id, data) VALUES (?, ?)";
        self.execute(sql, params![card_id, comment.encode_to_vec()])
    }

    /// The newest that fit, oldest first.
    pub(crate) fn comments(self, card_id: u64) -> Result<Vec<Comment>> {
        let sql = "SELECT data FROM comments WHERE card_id = ? ORDER BY id DESC";
        self.newest(sql, [card_id], COMMENTS_BYTES)
    }
}
