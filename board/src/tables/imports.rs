use proto::{Card, Origin, Status};
use rusqlite::params;

use super::Tables;
use crate::error::Result;

impl Tables<'_> {
    pub(crate) fn imported_card(self, tool: &str, foreign_id: &str) -> Result<Option<Card>> {
        self.message(
            "SELECT data FROM imported_cards CROSS JOIN cards ON id = card_id
             WHERE tool = ? AND foreign_id = ?",
            [tool, foreign_id],
        )
    }

    pub(crate) fn insert_origin(self, card_id: u64, origin: &Origin) -> Result<()> {
        self.execute(
            "INSERT INTO imported_cards VALUES (?, ?, ?)",
            params![origin.tool, origin.id, card_id],
        )
    }

    /// False if the card has had this comment before.
    pub(crate) fn note_imported_comment(self, card_id: u64, foreign_id: &str) -> Result<bool> {
        let before = self.changes();
        self.execute(
            "INSERT OR IGNORE INTO imported_comments VALUES (?, ?)",
            params![card_id, foreign_id],
        )?;
        Ok(self.changes() != before)
    }

    /// Admission is the one time that these change, so `save_card` leaves them alone.
    pub(crate) fn save_kind_and_priority(self, card: &Card) -> Result<()> {
        self.execute(
            "UPDATE cards SET kind = ?, priority = ? WHERE id = ?",
            params![card.spec().kind, card.spec().priority, card.id],
        )
    }

    /// Imported cards that have been given checks, and are not archived.
    pub(crate) fn admitted_cards(self) -> Result<Vec<Card>> {
        self.page(
            "SELECT data FROM imported_cards CROSS JOIN cards ON id = card_id
             WHERE status NOT IN (?, ?) ORDER BY id",
            [Status::Triage as i32, Status::Archived as i32],
            usize::MAX,
        )
    }
}
