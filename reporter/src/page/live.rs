//! Server-sent events. Each says only that something changed, and the page then reads afresh.

use std::{convert::Infallible, time::Duration};

use axum::{
    extract::State,
    http::StatusCode,
    response::{
        Sse,
        sse::{Event, KeepAlive},
    },
};
use client::Events;
use futures_util::{Stream, StreamExt, stream};

use super::state::Page;

pub(super) async fn events(
    State(page): State<Page>,
) -> Result<Sse<impl Stream<Item = Result<Event, Infallible>>>, StatusCode> {
    let events = Events::follow(&page.board, None).await;
    let events = events.map_err(|_| StatusCode::SERVICE_UNAVAILABLE)?;
    let stopped = page.project.is_stopped();
    let changes = stream::unfold(
        (page.project, events, stopped),
        async |(project, mut events, stopped)| {
            let switched = async {
                match stopped {
                    true => project.until_resumed().await,
                    false => project.until_stopped().await,
                }
            };
            let stopped = tokio::select! {
                event = events.next() => event.ok().map(|_| stopped)?,
                () = switched => !stopped,
            };
            Some(((), (project, events, stopped)))
        },
    );
    // The first covers whatever changed between the page's reading and this connection.
    let changes = stream::iter([()]).chain(changes);
    let changed = changes.map(|()| Ok(Event::default().data("changed")));
    Ok(Sse::new(changed).keep_alive(KeepAlive::new().interval(Duration::from_secs(15))))
}
