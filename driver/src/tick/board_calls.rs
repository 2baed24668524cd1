//! What a tick reads from the board, and the move that it makes there.

use std::collections::BTreeMap;

use anyhow::Result;
use charter::Charter;
use proto::{Card, CardSpec, ListCardsRequest, MakeMoveRequest, Status};
use worker::ActiveClaim;

use crate::rules::Facts;

/// A tick looks back over this many done cards, and as many archived ones: some weeks' work.
const HISTORY: u32 = 200;

pub(super) async fn read_facts(claim: &ActiveClaim, charter: &Charter) -> Result<Facts> {
    let mut cards = claim.board.open_cards().await?;
    for status in [Status::Done, Status::Archived] {
        let request = ListCardsRequest {
            statuses: vec![status.into()],
            newest: HISTORY,
            ..ListCardsRequest::default()
        };
        cards.extend(claim.board.list_cards(request).await?.cards);
    }
    cards.retain(|card| card.run_id.is_empty());
    // A card that ended between two reads is in both, and the later reading is the true one.
    let cards: BTreeMap<u64, Card> = cards.into_iter().map(|card| (card.id, card)).collect();
    let state = claim.board.get_charter_state().await;
    Ok(Facts {
        charter: charter.clone(),
        state: state?,
        cards: cards.into_values().collect(),
        tick: claim.card.id,
        now: jiff::Timestamp::now().as_millisecond(),
    })
}

pub(super) async fn make_move(
    claim: &ActiveClaim,
    overrides: Vec<u64>,
    cards: Vec<CardSpec>,
    replaces: u64,
) -> Result<Vec<Card>, client::Refused> {
    let request = MakeMoveRequest {
        token: claim.token,
        cards,
        replaces,
        overrides,
    };
    Ok(claim.board.make_move(request).await?.cards)
}
