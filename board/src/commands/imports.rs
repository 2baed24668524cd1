//! Cards from another tool's board. None has checks, so none reaches a builder until it is
//! admitted, and none that was finished there is ever `done` here.

use proto::{AdmitRequest, Card, CardSpec, ForeignCard, Imported, Origin, Role, Status};

use crate::{
    error::{Result, invalid},
    rules::{
        Refusal,
        guard::Move,
        limits::{COMMENT_BYTES_MAX, at_most},
        specs,
    },
    txn::Txn,
};

impl Txn<'_> {
    pub(crate) fn import_card(&mut self, foreign: ForeignCard) -> Result<Imported> {
        self.only(&[Role::Owner], "import a card")?;
        let origin = foreign.origin.filter(|origin| !origin.id.is_empty());
        let origin = origin.ok_or(Refusal::Invalid("an import needs an origin".into()))?;
        let spec = CardSpec {
            parents: self.imported_ids(&origin.tool, &foreign.parents)?,
            checks: Vec::new(),
            ..foreign.spec.unwrap_or_default()
        };
        let mut imported = match self.tables.imported_card(&origin.tool, &origin.id)? {
            Some(card) => self.import_again(card, &spec, origin)?,
            None => self.import_new(spec, origin)?,
        };
        let card_id = imported.card_id;
        for foreign in foreign.comments {
            let comment = foreign.comment.unwrap_or_default();
            let size = comment.text.len();
            at_most("the comment, in bytes,", size, COMMENT_BYTES_MAX)?;
            if self.tables.note_imported_comment(card_id, &foreign.id)? {
                self.tables.insert_comment(card_id, &comment)?;
                imported.new_comments += 1;
            }
        }
        Ok(imported)
    }

    fn imported_ids(&self, tool: &str, foreign_ids: &[String]) -> Result<Vec<u64>> {
        let id_of = |foreign_id: &String| {
            let missing = || Refusal::NoSuch(format!("imported card {foreign_id}"));
            let card = self.tables.imported_card(tool, foreign_id)?;
            Ok(card.ok_or_else(missing)?.id)
        };
        foreign_ids.iter().map(id_of).collect()
    }

    fn import_new(&mut self, spec: CardSpec, origin: Origin) -> Result<Imported> {
        specs::check_wording(&spec)?;
        let rest = Card {
            branch: self.settings.branch.clone(),
            ..Card::default()
        };
        let mut card = self.store_card(spec, rest)?;
        self.tables.insert_origin(card.id, &origin)?;
        self.file_by_origin(&mut card, origin)?;
        Ok(Imported {
            card_id: card.id,
            is_new: true,
            ..Imported::default()
        })
    }

    fn import_again(
        &mut self,
        mut card: Card,
        spec: &CardSpec,
        origin: Origin,
    ) -> Result<Imported> {
        let ended_there = origin.finished && !card.is_history();
        let finished_since = ended_there && card.awaits_checks();
        if finished_since {
            self.file_by_origin(&mut card, origin.clone())?;
        }
        let ours = card.spec();
        let differs = match card.status() {
            Status::Triage if card.awaits_checks() => {
                let asked = |spec: &CardSpec| CardSpec {
                    kind: String::new(),
                    tags: Vec::new(),
                    ..spec.clone()
                };
                asked(ours) != asked(spec)
            }
            Status::Archived => card.is_history() && !origin.finished,
            Status::Done => false,
            _ => ended_there,
        };
        Ok(Imported {
            card_id: card.id,
            finished_since,
            differs,
            ..Imported::default()
        })
    }

    fn file_by_origin(&mut self, card: &mut Card, origin: Origin) -> Result<()> {
        let (step, consequence) = match origin.finished {
            true => (Move::Archive, "history, which pushloop has not proved"),
            false => (Move::SetAside, "it needs a check"),
        };
        let reason = format!("was {} in {}; {consequence}", origin.status, origin.tool);
        let detail = format!("{} ({reason})", card.spec().title);
        card.reason = reason;
        card.origin = Some(origin);
        self.move_card(card, step, Role::Board, &detail)
    }

    /// Gives an imported card its checks, and so lets it go on to a builder.
    pub(crate) fn admit(&mut self, request: AdmitRequest) -> Result<Card> {
        let mut card = self.tables.card(request.id)?;
        if self.caller == Role::Driver {
            card.tick = self.own_claim(request.token)?.1.id;
        }
        if !card.awaits_checks() {
            return invalid(format!(
                "card {} is not an imported card that waits for checks; \
                 `pushloop card list --status triage` shows those",
                card.id
            ));
        }
        let spec = CardSpec {
            parents: self.live_parents(&card)?,
            ..request.spec.unwrap_or_default()
        };
        specs::check_card(&spec)?;
        let title = spec.title.clone();
        card.spec = Some(spec);
        card.reason.clear();
        self.move_card(&mut card, Move::Admit, self.caller, &title)?;
        self.tables.save_kind_and_priority(&card)?;
        self.tables.save_links(&card)?;
        self.promote_if_due(&mut card)?;
        Ok(card)
    }

    /// Whoever admits a card wants it done, so a parent that was thrown out before holds it no more.
    fn live_parents(&self, card: &Card) -> Result<Vec<u64>> {
        let mut live = Vec::new();
        for &id in &card.spec().parents {
            if !self.tables.card(id)?.is_abandoned() {
                live.push(id);
            }
        }
        Ok(live)
    }
}
