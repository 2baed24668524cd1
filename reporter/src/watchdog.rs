//! Speaks when nothing gets done, or when a part is down.

use std::{collections::BTreeSet, time::Duration};

use anyhow::Result;
use chat::{Outbox, Record, Topic, now};
use client::Board;
use digest::{Facts, span};
use futures_util::future::join_all;
use project::{Project, Service};
use proto::Role;
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, sleep};

use crate::chores::{SECOND, repeat};

/// Time for a service that has just died to be started again.
const SECOND_LOOK_AFTER: Duration = Duration::from_secs(5);

/// What must be remembered for a look at which the board is down.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Memory {
    gate_holds: bool,
    stopped: bool,
    /// When work could first have been done: the first look, or the last resume.
    working_since: Option<i64>,
}

impl Record for Memory {
    const FILE: &str = "watchdog.json";
}

pub(crate) async fn watch(board: &Board, project: &Project) {
    let mut last_look = Instant::now();
    let pass = async || {
        Memory::change(project.state(), |memory| {
            memory.see_switch(project.is_stopped(), now())
        })?;
        if last_look.elapsed() < project.config().digest.watchdog.every {
            return Ok(());
        }
        last_look = Instant::now();
        look(board, project).await
    };
    repeat(SECOND, pass).await;
}

async fn look(board: &Board, project: &Project) -> Result<()> {
    let state = project.state();
    let mut down = silent_parts(project).await;
    if !down.is_empty() {
        sleep(SECOND_LOOK_AFTER).await;
        down = &down & &silent_parts(project).await;
    }
    let mut facts = Facts::gather(board, project).await.ok();
    if facts.is_none() && down.is_empty() {
        sleep(SECOND_LOOK_AFTER).await;
        facts = Facts::gather(board, project).await.ok();
    }
    let memory = Memory::change(state, |memory| {
        memory.see_switch(project.is_stopped(), now());
        if let Some(facts) = &facts {
            memory.gate_holds = facts.charter.gate_held_at != 0;
        }
        memory.clone()
    })?;
    let last_done_at = facts.map(|facts| facts.overview.last_done_at);
    let idle_after = project.config().digest.watchdog.idle_after;
    let Some(news) = memory.news(&down, last_done_at, idle_after, now()) else {
        tracing::debug!("the watchdog has nothing to say");
        return Ok(());
    };
    tracing::warn!("watchdog: {news}");
    let text = format!("🐕 {news} `pushloop status` shows the services and where their logs are.");
    Outbox::change(state, |outbox| {
        outbox.interrupt(Topic::Watchdog, text, now(), now())
    })
}

/// The parts that should be running and do not answer. A frozen one counts.
async fn silent_parts(project: &Project) -> BTreeSet<Service> {
    let connect = async {
        proto::connect(&project.state().login(Role::Observer).ok()?)
            .await
            .ok()
    };
    let Some(bus) = connect.await else {
        return [Service::Bus].into();
    };
    let mut parts = project.state().wanted().unwrap_or_default().roles;
    parts.retain(|role| *role != Service::Reporter);
    parts.insert(Service::Board);
    let pings = parts.into_iter().map(async |part| {
        let ping = async_nats::Request::new().timeout(Some(2 * SECOND));
        let answer = bus
            .send_request(format!("$SRV.PING.pushloop-{part}"), ping)
            .await;
        answer.is_err().then_some(part)
    });
    join_all(pings).await.into_iter().flatten().collect()
}

impl Memory {
    fn see_switch(&mut self, stopped: bool, now: i64) {
        if self.stopped != stopped || self.working_since.is_none() {
            (self.stopped, self.working_since) = (stopped, Some(now));
        }
    }

    /// `last_done_at` is absent when the board could not be asked.
    fn news(
        &self,
        down: &BTreeSet<Service>,
        last_done_at: Option<i64>,
        idle_after: Duration,
        now: i64,
    ) -> Option<String> {
        if self.stopped || self.gate_holds {
            return None;
        }
        let idle = last_done_at.map(|at| now - at.max(self.working_since.unwrap_or(now)));
        let idle = idle.filter(|idle| *idle > idle_after.as_millis() as i64);
        let idle = idle.map(|idle| format!("Nothing has been done for {}.", span(idle)));
        let mut down = down.clone();
        // Idleness cannot be seen on a board that cannot be read, and that must not pass for health.
        if last_done_at.is_none() && !down.contains(&Service::Bus) {
            down.insert(Service::Board);
        }
        let down = down.iter().map(|part| format!("The {part} is down."));
        let news: Vec<String> = down.chain(idle).collect();
        (!news.is_empty()).then(|| news.join(" "))
    }
}

#[cfg(test)]
mod tests {
    use chat::HOUR;
    use project::Service::{Board, Bus, Critic};

    use super::*;

    #[track_caller]
    fn check(
        memory: &Memory,
        down: &[Service],
        last_done: Option<i64>,
        hour: i64,
        want: Option<&str>,
    ) {
        let down = down.iter().copied().collect();
        let last_done_at = last_done.map(|hour| hour * HOUR);
        let news = memory.news(&down, last_done_at, Duration::from_hours(6), hour * HOUR);
        assert_eq!(news.as_deref(), want);
    }

    #[test]
    fn it_speaks_of_six_idle_hours_or_a_part_that_is_down_unless_stopped_or_launchable() {
        let mut memory = Memory::default();
        memory.see_switch(false, 10 * HOUR);
        check(&memory, &[], Some(0), 16, None);
        check(
            &memory,
            &[],
            Some(0),
            17,
            Some("Nothing has been done for 7.0 h."),
        );
        check(&memory, &[], Some(12), 17, None);
        check(&memory, &[Board], None, 17, Some("The board is down."));

        memory.see_switch(true, 17 * HOUR);
        check(&memory, &[Critic], Some(0), 30, None);
        memory.see_switch(false, 30 * HOUR);
        check(&memory, &[], Some(0), 35, None);

        memory.gate_holds = true;
        check(&memory, &[Board], None, 99, None);
    }

    #[test]
    fn a_board_that_answers_a_ping_and_cannot_be_read_is_down() {
        let memory = Memory::default();
        check(&memory, &[], None, 1, Some("The board is down."));
        check(&memory, &[Bus], None, 1, Some("The bus is down."));
    }
}
