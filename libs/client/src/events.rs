//! The bus delivers at most once, so a message is only a hint. The log is the truth.

use std::{collections::VecDeque, time::Duration};

use anyhow::Result;
use async_nats::Subscriber;
use futures_util::{FutureExt, StreamExt};
use prost::Message;
use proto::{Event, ReadEventsRequest, subject};
use tokio::time::{Instant, timeout, timeout_at};

use crate::Board;

/// Covers an event that was lost.
const SLOW_POLL: Duration = Duration::from_secs(2);

/// Every event, in order and exactly once.
pub struct Events {
    board: Board,
    hints: Subscriber,
    last_seq: u64,
    unread: VecDeque<Event>,
    behind: bool,
}

impl Events {
    /// Starts after the given event, or after the newest one.
    pub async fn follow(board: &Board, after_seq: Option<u64>) -> Result<Events> {
        let hints = board.bus.subscribe(subject::ALL_EVENTS).await?;
        let newest = board.read_events(ReadEventsRequest::default()).await?;
        let last_seq = after_seq.unwrap_or(newest.last_seq);
        let behind = last_seq < newest.last_seq;
        Ok(Events {
            board: board.clone(),
            hints,
            last_seq,
            unread: VecDeque::new(),
            behind,
        })
    }

    /// The event that the next one follows.
    pub fn last_seq(&self) -> u64 {
        self.last_seq
    }

    /// Safe to cancel: no event is lost by dropping the future.
    pub async fn next(&mut self) -> Result<Event> {
        loop {
            if let Some(event) = self.unread.pop_front() {
                self.last_seq = event.seq;
                return Ok(event);
            }
            if self.behind {
                let request = ReadEventsRequest {
                    after_seq: Some(self.last_seq),
                };
                let page = self.board.read_events(request).await?;
                // A board that was restored from a backup has a shorter log.
                self.last_seq = self.last_seq.min(page.last_seq);
                self.behind = page
                    .events
                    .last()
                    .is_some_and(|last| last.seq < page.last_seq);
                self.unread = page.events.into();
                continue;
            }
            let hint = timeout(SLOW_POLL, self.hints.next()).await.ok().flatten();
            match hint.and_then(|hint| Event::decode(hint.payload).ok()) {
                Some(event) if event.seq <= self.last_seq => {}
                Some(event) if event.seq == self.last_seq + 1 => self.unread.push_back(event),
                _ => self.behind = true,
            }
        }
    }
}

/// For a role that reads the board afresh each time, and needs only to know when to look.
pub struct Wakeups {
    hints: Subscriber,
}

impl Wakeups {
    pub async fn subscribe(board: &Board) -> Result<Wakeups> {
        Ok(Wakeups {
            hints: board.bus.subscribe(board.hints).await?,
        })
    }

    /// Returns when something may have changed since the last call.
    pub async fn wait(&mut self) {
        let deadline = Instant::now() + SLOW_POLL;
        // Steps are the commonest events, and give nobody work.
        while let Ok(Some(hint)) = timeout_at(deadline, self.hints.next()).await {
            if !hint.subject.ends_with(".step") {
                break;
            }
        }
        while let Some(Some(_)) = self.hints.next().now_or_never() {}
    }
}
