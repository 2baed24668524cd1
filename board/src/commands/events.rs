use proto::{CardEvent, Empty, EventPage, NotifyRequest, ReadEventsRequest};

use crate::{error::Result, txn::Txn};

impl Txn<'_> {
    pub(crate) fn notify(&mut self, request: NotifyRequest) -> Result<Empty> {
        let card = self.tables.card(request.card_id)?;
        self.card_event(&card, CardEvent::Notice, &request.text)?;
        Ok(Empty {})
    }

    pub(crate) fn read_events(&mut self, request: ReadEventsRequest) -> Result<EventPage> {
        let events = request
            .after_seq
            .map(|seq| self.tables.events_after(seq))
            .transpose()?;
        Ok(EventPage {
            events: events.unwrap_or_default(),
            last_seq: self.tables.last_seq()?,
        })
    }
}
