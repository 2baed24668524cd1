use super::*;

/// A planned run whose every phase may spend 1,000 tokens.
pub(super) fn bench_with_run() -> Bench {
    let mut bench = Bench::new();
    let budget = Some(Spend {
        steps: 10,
        tokens: 1_000,
        millis: 60_000,
        usd: None,
    });
    let run = RunSpec {
        id: "r1".into(),
        goal: "goal".into(),
        from: Phase::Research.into(),
        branch: "pushloop/goal-r1".into(),
        test_command: "make test".into(),
        shares: Phase::WORKING
            .map(|phase| Share {
                phase: phase.into(),
                budget,
            })
            .into(),
        ..RunSpec::default()
    };
    bench.ok(Role::Owner, |txn| txn.start_run(run));
    let token = bench.token(Role::Critic);
    let result = Some(finish_job_request::Result::Trial(Trial::default()));
    bench.ok(Role::Critic, |txn| {
        txn.finish_job(FinishJobRequest { token, result })
    });
    let phases = ["research", "prd", "implement", "ship"];
    let cards = phases
        .map(|phase| CardSpec {
            phase: phase.into(),
            ..spec(phase)
        })
        .into();
    let plan = PlanRunRequest {
        run_id: "r1".into(),
        cards,
    };
    bench.ok(Role::Driver, |txn| txn.plan_run(plan));
    bench
}

fn run(bench: &mut Bench) -> Run {
    bench.ok(Role::Owner, |txn| txn.tables.run("r1"))
}

#[test]
fn a_run_follows_its_cards_and_goes_ahead_of_the_backlog() {
    let mut bench = bench_with_run();
    bench.add(CardSpec {
        priority: 99,
        ..spec("backlog")
    });
    let mut phases = Vec::new();
    for _ in 0..4 {
        bench.finish_next();
        phases.push(run(&mut bench).phase());
    }
    assert_eq!(
        phases,
        [Phase::Prd, Phase::Implement, Phase::Ship, Phase::Done]
    );
}

#[test]
fn a_reply_settles_its_reservation_and_a_lost_call_stays_booked() {
    let mut bench = bench_with_run();
    let token = bench.token(Role::Builder);
    bench.reserve(token, 900);
    let reply = Reply {
        prompt_tokens: 70,
        completion_tokens: 30,
        ..Reply::default()
    };
    bench.append(token, entry::Kind::Reply(reply));
    bench.reserve(token, 500);
    bench.ok(Role::Builder, |txn| txn.refund(Token { token }));
    bench.reserve(token, 200);

    let token = bench.token(Role::Builder);
    bench.ok(Role::Builder, |txn| txn.refund(Token { token }));

    let spent = run(&mut bench).phases[0].spent.unwrap();
    assert_eq!((spent.steps, spent.tokens), (2, 300));
}

#[test]
fn a_phase_never_borrows_what_another_left() {
    let mut bench = bench_with_run();
    bench.finish_next();
    let token = bench.token(Role::Builder);

    let refusal = bench.reserve(token, 1_001).refusal;

    assert!(
        refusal.starts_with("the prd phase reached its ceiling of 1000 tokens"),
        "{refusal}"
    );
    let run = run(&mut bench);
    assert_eq!(
        (run.phase(), run.ended_in(), run.reason),
        (Phase::Stopped, Phase::Prd, refusal)
    );
    assert!(bench.claim(Role::Builder, "1").is_none());
}

#[test]
fn nobody_can_declare_a_run_done() {
    let request = EndRunRequest {
        run_id: "r1".into(),
        phase: Phase::Done.into(),
        reason: "".into(),
    };
    let ended = bench_with_run().call(Role::Owner, |txn| txn.end_run(request));
    assert_refused!(ended, Unproved);
}

#[test]
fn a_run_that_is_stopped_during_a_landing_ends_when_that_is_settled() {
    for (lands, ended_in) in [(true, Phase::Prd), (false, Phase::Research)] {
        let mut bench = bench_with_run();
        let token = bench.bring_to_review();
        bench.judge(token, acceptance()).unwrap();
        let request = EndRunRequest {
            run_id: "r1".into(),
            phase: Phase::Stopped.into(),
            reason: "interrupted".into(),
        };
        let stopping = bench.ok(Role::Owner, |txn| txn.end_run(request));
        assert_eq!(stopping.phase(), Phase::Research);
        match lands {
            true => bench.land(token, "candidate").unwrap(),
            false => bench
                .release(Role::Critic, token, Cause::BranchMoved)
                .unwrap(),
        };
        let run = run(&mut bench);
        assert_eq!((run.phase(), run.ended_in()), (Phase::Stopped, ended_in));
        assert_eq!(run.reason, "interrupted");
        assert_eq!(bench.status(2) == Status::Done, lands);
    }
}
