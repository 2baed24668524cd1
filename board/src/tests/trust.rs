//! Setbacks and calibrations.

use super::*;

fn cases(count: usize) -> Calibration {
    Calibration {
        cases: vec![CaseReview::default(); count],
        ..Calibration::default()
    }
}

impl Bench {
    fn calibrate(&mut self, role: Role, plan: Calibration) -> Result<u64> {
        Ok(self.call(role, |txn| txn.start_calibration(plan))?.id)
    }

    fn reject_case(&mut self, token: u64) -> Result<Empty> {
        let report = Some(CaseReport {
            judgement: Judgement::Rejected.into(),
            detail: "it is wrong".into(),
        });
        self.call(Role::Critic, |txn| {
            txn.finish_case(FinishCaseRequest { token, report })
        })
    }

    fn week_of(&mut self, trouble: Trouble) -> (u64, u64) {
        let request = CountSetbacksRequest {
            trouble: trouble.into(),
        };
        let count = self.ok(Role::Owner, |txn| txn.count_setbacks(request));
        (count.times, count.cards)
    }

    fn last_calibration(&mut self) -> Option<Calibration> {
        let state = self.call(Role::Owner, |txn| txn.get_charter_state(Empty {}));
        state.unwrap().calibration
    }
}

#[test]
fn a_setback_counts_for_seven_days_under_its_own_class() {
    let mut bench = Bench::new();
    bench.add(spec("a"));
    let review = bench.bring_to_review();
    bench.judge(review, rejection()).unwrap();
    bench.wait(3 * DAY);
    let review = bench.bring_to_review();
    bench.judge(review, rejection()).unwrap();
    bench.token(Role::Builder);
    bench.wait(4 * DAY - HOUR);

    assert_eq!(bench.week_of(Trouble::FailingCheck), (2, 1));
    assert_eq!(bench.week_of(Trouble::Crash), (1, 1));
    bench.wait(HOUR);
    assert_eq!(bench.week_of(Trouble::FailingCheck), (1, 1));
}

#[test]
fn a_scheduled_calibration_waits_while_any_card_is_ready_running_or_in_review() {
    let mut bench = Bench::new();
    let job = bench.calibrate(Role::Driver, cases(1)).unwrap();
    assert_eq!(bench.calibrate(Role::Driver, cases(1)).unwrap(), job);
    bench.add(spec("a"));
    assert_eq!(bench.claim(Role::Critic, "2"), None);
    let building = bench.token(Role::Builder);
    assert_eq!(bench.claim(Role::Critic, "2"), None);
    bench.submit(building).unwrap();
    let review = bench.token(Role::Critic);
    assert_eq!(bench.claim(Role::Critic, "2"), None);
    assert_refused!(bench.reject_case(review), Invalid);
    bench.judge(review, acceptance()).unwrap();
    bench.land(review, "candidate").unwrap();

    let case = bench.token(Role::Critic);
    bench.reject_case(case).unwrap();

    assert!(bench.last_calibration().is_some());
    assert!(bench.calibrate(Role::Driver, cases(1)).is_err());
}

#[test]
fn a_case_that_goes_wrong_costs_only_that_case_and_is_no_setback() {
    let mut bench = Bench::new();
    let job = bench.calibrate(Role::Owner, cases(5)).unwrap();
    for cause in [Cause::Failed, Cause::Failed, Cause::Blocked, Cause::Stalled] {
        let token = bench.token(Role::Critic);
        bench.release(Role::Critic, token, cause).unwrap();
    }
    bench.token(Role::Critic);
    bench.wait(DAY);

    let card = bench.call(Role::Owner, |txn| txn.tables.card(job));
    let cases = card.unwrap().calibration.unwrap().cases;
    let judgements: Vec<Judgement> = cases.iter().map(CaseReview::judgement).collect();
    use Judgement::{NoVerdict, NotRun};
    assert_eq!(judgements, [NoVerdict, NoVerdict, NotRun, NotRun, NotRun]);
    assert_eq!(bench.status(job), Status::Archived);
    for trouble in [Trouble::Crash, Trouble::Outage, Trouble::GaveUp] {
        assert_eq!(bench.week_of(trouble), (0, 0));
    }
}

#[test]
fn only_a_whole_calibration_of_the_configured_critic_becomes_the_metric() {
    let mut bench = Bench::new();
    let candidate = Calibration {
        candidate: "other".into(),
        ..cases(1)
    };
    for plan in [
        candidate,
        Calibration {
            partial: true,
            ..cases(1)
        },
    ] {
        bench.calibrate(Role::Owner, plan).unwrap();
        let token = bench.token(Role::Critic);
        bench.reject_case(token).unwrap();
    }
    let stopped = bench.calibrate(Role::Owner, cases(1)).unwrap();
    let token = bench.token(Role::Critic);
    bench.release(Role::Critic, token, Cause::Stopped).unwrap();

    assert_eq!(bench.status(stopped), Status::Archived);
    assert_eq!(bench.last_calibration(), None);
}

#[test]
fn a_calibration_with_an_unrun_case_leaves_the_last_score_and_is_not_started_again() {
    let mut bench = Bench::new();
    bench.calibrate(Role::Owner, cases(1)).unwrap();
    let token = bench.token(Role::Critic);
    bench.reject_case(token).unwrap();
    let score = bench.last_calibration().unwrap();
    bench.wait(7 * DAY);
    let weekly = Calibration {
        follows: score.ended_at,
        ..cases(1)
    };

    bench.calibrate(Role::Driver, weekly.clone()).unwrap();
    let token = bench.token(Role::Critic);
    bench.release(Role::Critic, token, Cause::Stalled).unwrap();

    assert_eq!(bench.last_calibration(), Some(score));
    assert!(bench.calibrate(Role::Driver, weekly).is_err());
}
