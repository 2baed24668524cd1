//! What must hold once the chaos is over.

use super::*;

/// Checks that claims on a card never overlap, and returns how often each kind of event came.
pub(super) fn check_the_log(board: &Board) -> BTreeMap<String, u64> {
    let newest = block_on(board.read_events(ReadEventsRequest::default())).unwrap();
    let mut events = block_on(Events::follow(board, Some(0))).unwrap();
    let (mut claimed, mut counts) = (HashSet::new(), BTreeMap::new());
    for seq in 1..=newest.last_seq {
        let event = block_on(events.next()).unwrap();
        assert_eq!(event.seq, seq);
        match event.what.as_str() {
            "claimed" => assert!(claimed.insert(event.card_id), "claimed twice: {event:?}"),
            "submitted" | "released" | "bounced" | "done" | "blocked" | "archived" => {
                claimed.remove(&event.card_id);
            }
            _ => {}
        }
        *counts.entry(event.what).or_default() += 1;
    }
    assert!(claimed.is_empty(), "still claimed: {claimed:?}");
    counts
}

/// Returns how many are done.
pub(super) fn check_the_cards(world: &World, board: &Board, added: &[u64]) -> usize {
    let mut cards = all_cards(board);
    let asked = world.model.asked();
    for card in cards.iter().filter(|card| card.status() == Status::Done) {
        let verdict = card.verdict.as_ref().unwrap();
        let passed = |result: &CheckResult| result.outcome() == Outcome::Passed;
        assert!(verdict.accept && !verdict.results.is_empty(), "{card:?}");
        assert!(verdict.results.iter().all(passed), "{card:?}");
        assert_eq!(verdict.candidate, card.commit);
    }
    cards.retain(|card| card.run_id.is_empty());
    assert_eq!(cards.iter().map(|card| card.id).collect::<Vec<_>>(), added);
    for card in &cards {
        assert_eq!(block_on(board.card(card.id)).unwrap().comments.len(), 1);
        assert!(card.spent.unwrap_or_default().steps <= STEPS_PER_CARD);
        let calls = asked
            .iter()
            .filter(|asked| asked.card == card.id.to_string())
            .count();
        assert!(
            card.spec().title != ENDLESS || calls as u64 <= STEPS_PER_CARD,
            "{calls} calls"
        );
    }
    cards.retain(|card| card.status() == Status::Done);
    let mut done: Vec<&str> = cards.iter().map(|card| card.commit.as_str()).collect();
    let range = format!("{}..pushloop/work", world.git(&["rev-parse", "main"]));
    let landed = world.store_git(&["rev-list", &range]);
    let mut landed: Vec<&str> = landed.lines().collect();
    done.sort_unstable();
    landed.sort_unstable();
    assert_eq!(landed, done);
    done.len()
}

pub(super) fn check_the_runs(world: &World, board: &Board, done: &[Value]) {
    let heads = column(&world.github.pull_requests(), "headRefName");
    assert_eq!(heads, column(done, "branch"));
    let remote = world.remote.to_str().unwrap();
    for run in done {
        let range = format!("main..{}", run["branch"].as_str().unwrap());
        let pushed = world.git(&["--git-dir", remote, "rev-list", &range]);
        assert_eq!(pushed, run["commit"]);
    }
    let runs = block_on(board.all_runs()).unwrap();
    for phase in runs.iter().flat_map(|run| &run.phases) {
        let (spent, budget) = (phase.spent.unwrap_or_default(), phase.budget.unwrap());
        assert!(spent.steps <= budget.steps && spent.tokens <= budget.tokens);
    }
}
