//! The charter's terms and books, the owner's overrides, and money.

use proto::{
    Book, Card, CardEvent, CardSpec, CharterEvent, CharterState, Empty, EventKind, Job,
    ListNotesRequest, ListReviewsRequest, MetricPoints, Note, Notes, OVERRIDE_TAG,
    ReadMetricRequest, RequestSpendRequest, Reviews, Role, TellRequest, Terms,
};

use crate::{
    error::{Result, invalid},
    rules::{
        guard::Move,
        limits::{COMMENT_BYTES_MAX, REASON_CHARS_MAX, at_most},
    },
    txn::Txn,
};

impl Txn<'_> {
    pub(crate) fn adopt_terms(&mut self, terms: Terms) -> Result<Empty> {
        self.only(&[Role::Driver], "adopt a charter")?;
        if self.tables.charter()?.terms.as_ref() != Some(&terms) {
            self.charter_event(CharterEvent::Adopted, &terms.goal)?;
            self.tables
                .change_charter(|state| state.terms = Some(terms))?;
            self.call_back_waiting_cards()?;
        }
        Ok(Empty {})
    }

    pub(crate) fn get_charter_state(&mut self, _: Empty) -> Result<CharterState> {
        Ok(CharterState {
            ticking: !self.tables.open_jobs(Job::Tick)?.is_empty(),
            measuring: !self.tables.open_jobs(Job::Measure)?.is_empty(),
            ..self.tables.charter()?
        })
    }

    pub(crate) fn list_notes(&mut self, request: ListNotesRequest) -> Result<Notes> {
        Ok(Notes {
            notes: self.tables.notes(&request)?,
        })
    }

    pub(crate) fn read_metric(&mut self, request: ReadMetricRequest) -> Result<MetricPoints> {
        Ok(MetricPoints {
            points: self.tables.points(&request.name, request.since)?,
        })
    }

    pub(crate) fn list_reviews(&mut self, request: ListReviewsRequest) -> Result<Reviews> {
        Ok(Reviews {
            reviews: self.tables.reviews(&request)?,
        })
    }

    pub(super) fn write_note(&mut self, note: Note) -> Result<Note> {
        let mut note = Note {
            at: self.now,
            text: text::one_line(&note.text, REASON_CHARS_MAX),
            ..note
        };
        self.tables.insert_note(&mut note)?;
        self.emit(EventKind::Note(note.book()), 0, "", &note.text)?;
        Ok(note)
    }

    pub(crate) fn tell(&mut self, request: TellRequest) -> Result<Card> {
        self.only(&[Role::Owner, Role::Reporter], "speak for the owner")?;
        let text = request.text.trim();
        if text.is_empty() {
            return invalid("the message is empty; say what should change");
        }
        at_most("the message, in bytes,", text.len(), COMMENT_BYTES_MAX)?;
        let spec = CardSpec {
            title: text::one_line(text, 200),
            body: text.to_owned(),
            kind: "override".to_owned(),
            priority: i32::MAX,
            tags: vec![OVERRIDE_TAG.to_owned()],
            ..CardSpec::default()
        };
        let mut card = self.store_card(
            spec,
            Card {
                branch: self.settings.branch.clone(),
                ..Card::default()
            },
        )?;
        self.move_card(&mut card, Move::SetAside, Role::Board, text)?;
        self.tables
            .change_charter(|state| state.owner_spoke = true)?;
        Ok(card)
    }

    /// Why `usd` more may not be spent, if it would cross the charter's cap.
    pub(super) fn over_cap(&self, usd: f64) -> Result<Option<String>> {
        let CharterState {
            terms,
            spent_usd: spent,
            ..
        } = self.tables.charter()?;
        let cap = terms
            .map(|terms| terms.spend_cap_usd)
            .filter(|cap| usd > 0.0 && spent + usd > *cap);
        Ok(cap.map(|cap| format!("${usd:.2} more would cross the spend cap of ${cap:.2}, of which ${spent:.2} is spent")))
    }

    pub(crate) fn request_spend(&mut self, request: RequestSpendRequest) -> Result<Note> {
        let (_, card) = self.own_claim(request.token)?;
        let RequestSpendRequest { usd, purpose, .. } = request;
        if !card.run_id.is_empty() || self.tables.charter()?.terms.is_none() {
            return invalid("only work under a charter can ask for money");
        }
        if !(usd.is_finite() && usd > 0.0) {
            return invalid("`usd` must be an amount above 0");
        }
        let note = Note {
            book: Book::Spend.into(),
            card_id: card.id,
            ..Note::default()
        };
        if let Some(why) = self.over_cap(usd)? {
            let text = format!("Refused: {why}. It was for: {purpose}");
            self.card_event(&card, CardEvent::Overspend, &text)?;
            return self.write_note(Note { text, ..note });
        }
        self.tables.change_charter(|state| state.spent_usd += usd)?;
        self.write_note(Note {
            text: format!("Granted ${usd:.2} for: {purpose}"),
            usd: Some(usd),
            ..note
        })
    }
}
