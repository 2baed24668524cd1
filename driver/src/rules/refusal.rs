//! Why a move is not made. The model reads these, so each says what to do instead.

use charter::Topic;
use proto::Status;

use super::limits::{CARDS_PER_TICK, Move, READY_MAX, WAITING_MAX};

#[derive(Debug, PartialEq, thiserror::Error)]
pub(crate) enum Refusal {
    #[error("a tick makes one kind of move, and this one has {0}. Call finish_tick.")]
    MoveMade(Move),
    #[error("a tick adds at most {CARDS_PER_TICK} cards. Call finish_tick.")]
    TooManyCards,
    #[error("{READY_MAX} cards are ready, so no new one is added. Call finish_tick.")]
    EnoughReady,
    #[error("{WAITING_MAX} cards are waiting already. Add one that can start now.")]
    EnoughWaiting,
    #[error("the charter says \"{rule}\", so the next card must have the {topic} and start now.")]
    CadenceWants { rule: String, topic: Topic },
    #[error("the charter says \"{rule}\", so this waits until a card with the {topic} is done.")]
    CadenceOverdue { rule: String, topic: Topic },
    #[error(
        "card {0} is open and has the same title or the same checks. \
         Other work needs its own title, and a check that only it makes pass."
    )]
    SameAsOpen(u64),
    #[error("that repeats card {0}, which is blocked. Give it a new approach with rewrite_card.")]
    SameAsBlocked(u64),
    #[error("card {0} failed three ways and is parked. Leave that work, and plan around it.")]
    Parked(u64),
    #[error("there is no card {0}. Use an id from the board.")]
    NoSuchCard(u64),
    #[error("card {0} is in `{1}`, and only a blocked card gets a new approach.")]
    NotBlocked(u64, Status),
    #[error("card {0} will never be done, so a card that waits for it would never start.")]
    DeadParent(u64),
    #[error("that repeats card {0}, which was imported. Give it a check with admit_card.")]
    SameAsImported(u64),
    #[error("it waits for card {0}, which has no check yet. Call admit_card on that one first.")]
    ParentAwaitsChecks(u64),
    #[error("card {0} is not an imported card that waits for a check.")]
    NotImported(u64),
    #[error("a split needs `parts`: 2 or 3 objects, each with a title, a body and a check.")]
    BadSplit,
    #[error("only the owner's word drops a card.")]
    NotAskedToDrop,
    #[error("card {0} is in `{1}`, and only a card that waits can be dropped.")]
    NotWaiting(u64, Status),
    #[error("`{key}` must be one of: {}. Call the tool again with it.", names.join("; "))]
    NotOneOf {
        key: &'static str,
        names: Vec<String>,
    },
    #[error("`{0}` must be {1}. Call the tool again with it.")]
    Argument(&'static str, &'static str),
    #[error("{0}.")]
    BadCheck(String),
}
