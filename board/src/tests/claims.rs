use super::*;

const MILLISECOND: Duration = Duration::from_millis(1);

#[test]
fn a_claim_is_reclaimed_at_four_hours_of_silence_and_not_before() {
    let mut bench = Bench::new();
    let id = bench.add(spec("card"));
    let token = bench.token(Role::Builder);
    bench.wait(3 * HOUR);
    bench.ok(Role::Builder, |txn| txn.heartbeat(Token { token }));
    bench.wait(4 * HOUR - MILLISECOND);
    assert_eq!(bench.status(id), Status::Running);

    bench.wait(MILLISECOND);

    assert_eq!(
        (bench.status(id), bench.card(id).failures),
        (Status::Ready, 1)
    );
}

#[test]
fn a_silent_review_is_reclaimed_too() {
    let mut bench = Bench::new();
    bench.add(spec("card"));
    bench.bring_to_review();
    assert!(bench.claim(Role::Critic, "2").is_none());
    bench.wait(4 * HOUR);
    assert!(bench.claim(Role::Critic, "2").is_some());
}

#[test]
fn a_jump_of_the_wall_clock_is_not_silence() {
    let mut bench = Bench::new();
    let id = bench.add(spec("card"));
    bench.token(Role::Builder);
    bench.now += 8 * 3_600_000;
    bench.wait(MILLISECOND);
    assert_eq!(bench.status(id), Status::Running);
}

#[test]
fn a_stale_token_changes_nothing() {
    let mut bench = Bench::new();
    let id = bench.add(spec("card"));
    let token = bench.token(Role::Builder);
    bench.wait(4 * HOUR);
    let successor = bench.claim(Role::Builder, "2").unwrap().token;
    let before = bench.card(id);

    let refusals = [
        refusal(bench.submit(token)),
        refusal(bench.release(Role::Builder, token, Cause::Blocked)),
        refusal(bench.call(Role::Builder, |txn| txn.heartbeat(Token { token }))),
        refusal(bench.call(Role::Builder, |txn| {
            txn.append(AppendRequest { token, entry: None })
        })),
    ];

    assert_eq!(refusals, [const { Refusal::StaleToken }; 4]);
    assert_eq!(bench.card(id), before);
    bench.submit(successor).unwrap();
}

#[test]
fn a_builder_cannot_use_a_critics_token() {
    let mut bench = Bench::new();
    bench.add(spec("card"));
    let token = bench.bring_to_review();
    let verdict = RecordVerdictRequest {
        token,
        verdict: Some(acceptance()),
    };
    let forged = bench.call(Role::Builder, |txn| txn.record_verdict(verdict));
    assert_refused!(forged, NotYours);
    let beat = bench.call(Role::Builder, |txn| txn.heartbeat(Token { token }));
    assert_refused!(beat, NotYours);
}

#[test]
fn a_restarted_slot_resumes_and_three_restarts_without_a_step_are_one_failure() {
    let mut bench = Bench::new();
    let id = bench.add(spec("card"));
    let restart = |bench: &mut Bench| {
        let claim = bench.claim(Role::Builder, "1").unwrap();
        (claim.attempt.unwrap().id, claim.token)
    };
    let (first, _) = restart(&mut bench);
    restart(&mut bench);
    let (_, token) = restart(&mut bench);
    bench.append(token, entry::Kind::Step(Step::default()));
    assert_eq!([restart(&mut bench).0, restart(&mut bench).0], [first; 2]);
    assert_eq!(bench.card(id).failures, 0);

    assert_ne!(restart(&mut bench).0, first);

    assert_eq!(bench.card(id).failures, 1);
}

#[test]
fn two_failures_block_and_waiting_costs_nothing() {
    let mut bench = Bench::new();
    let id = bench.add(spec("card"));
    for cause in [
        Cause::Failed,
        Cause::Shutdown,
        Cause::Stopped,
        Cause::NoModel,
        Cause::Stalled,
    ] {
        let token = bench.token(Role::Builder);
        bench.release(Role::Builder, token, cause).unwrap();
        bench.wait(HOUR);
        assert_eq!(
            (bench.status(id), bench.card(id).failures),
            (Status::Ready, 1),
            "{cause:?}"
        );
    }
    let token = bench.token(Role::Builder);
    bench.release(Role::Builder, token, Cause::Failed).unwrap();
    assert_eq!(bench.status(id), Status::Blocked);
}

#[test]
fn a_branch_has_one_review_at_a_time_and_a_half_done_landing_goes_first() {
    let mut bench = Bench::new();
    let accepted = bench.add(spec("accepted"));
    let token = bench.bring_to_review();
    bench.add(CardSpec {
        priority: 9,
        ..spec("urgent")
    });
    let building = bench.token(Role::Builder);
    bench.submit(building).unwrap();
    bench.judge(token, acceptance()).unwrap();
    assert!(bench.claim(Role::Critic, "2").is_none());
    let archive = bench.call(Role::Owner, |txn| txn.archive(CardId { id: accepted }));
    assert_eq!(refusal(archive), Refusal::Landing);

    bench.wait(4 * HOUR);

    let claim = bench.claim(Role::Critic, "2").unwrap();
    assert_eq!(claim.card.unwrap().id, accepted);
    bench.land(claim.token, "candidate").unwrap();
}

#[test]
fn a_builder_goes_on_with_its_half_done_card_once_the_day_allows_it() {
    let mut config = Config::default();
    config.budget.day.steps = 1;
    let mut bench = Bench::with(&config);
    bench.add(spec("half done"));
    let begun = bench.claim(Role::Builder, "1").unwrap();
    let attempt = begun.attempt.unwrap().id;
    bench.add(CardSpec {
        priority: 9,
        ..spec("urgent")
    });
    bench.reserve(begun.token, 1);
    assert_ne!(bench.reserve(begun.token, 1).refusal, "");
    let claim_again = |txn: &mut Txn| {
        txn.claim(ClaimRequest {
            slot: "1".into(),
            backlog: true,
            holds_attempt: attempt,
        })
    };
    assert_eq!(bench.ok(Role::Builder, claim_again).claim, None);

    let resumed = bench.call(Role::Builder, |txn| {
        txn.settings.per_day.steps = 5;
        claim_again(txn)
    });

    assert_eq!(resumed.unwrap().claim.unwrap().attempt.unwrap().id, attempt);
}

#[test]
fn a_landing_is_never_blocked_however_often_it_is_put_off() {
    let mut bench = Bench::new();
    let id = bench.add(spec("card"));
    let mut token = bench.bring_to_review();
    bench.judge(token, acceptance()).unwrap();
    for _ in 0..10 {
        bench.release(Role::Critic, token, Cause::Stalled).unwrap();
        bench.wait(Duration::from_secs(32));
        token = bench.token(Role::Critic);
    }
    bench.land(token, "candidate").unwrap();
    assert_eq!(bench.status(id), Status::Done);
}

#[test]
fn counting_goes_on_after_a_clock_that_ran_ahead_is_put_right() {
    let mut bench = Bench::new();
    let now = bench.now;
    for at in [now + 365 * 24 * 3_600_000, now] {
        bench.now = at;
        bench.add(spec("card"));
        bench.finish_next();
    }

    let done = crate::tables::Counter::Done;
    let today = bench.call(Role::Owner, |txn| txn.tables.counted(done, now - 1, now));

    assert_eq!(today.unwrap(), 2);
}

#[test]
fn work_that_missed_its_branch_is_reviewed_again_at_no_cost() {
    let mut bench = Bench::new();
    bench.add(spec("card"));
    let token = bench.bring_to_review();
    bench.judge(token, acceptance()).unwrap();
    let resumed = bench.claim(Role::Critic, "1").unwrap();
    assert!(resumed.landing);
    bench
        .release(Role::Critic, resumed.token, Cause::BranchMoved)
        .unwrap();
    let again = bench.claim(Role::Critic, "1").unwrap();
    assert!(!again.landing && bench.land(again.token, "candidate").is_err());
    assert_eq!((bench.card(1).bounces, bench.card(1).failures), (0, 0));
}

#[test]
fn a_raised_spend_cap_calls_back_the_card_that_it_put_off() {
    let mut bench = Bench::new();
    let adopt = |bench: &mut Bench, spend_cap_usd| {
        let terms = Terms {
            spend_cap_usd,
            ..Terms::default()
        };
        bench.ok(Role::Driver, |txn| txn.adopt_terms(terms));
    };
    adopt(&mut bench, 0.0);
    bench.add(spec("card"));
    let token = bench.token(Role::Builder);
    let worst_case = Some(Spend {
        usd: Some(0.5),
        ..Spend::default()
    });
    bench.ok(Role::Builder, |txn| {
        txn.reserve(ReserveRequest { token, worst_case })
    });
    assert!(bench.claim(Role::Builder, "1").is_none());
    adopt(&mut bench, 1.0);
    assert!(bench.claim(Role::Builder, "1").is_some());
}
