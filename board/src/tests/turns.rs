use super::*;

impl Bench {
    fn has_turn(&mut self, token: u64) -> bool {
        let request = TurnRequest {
            token,
            ..TurnRequest::default()
        };
        let answer = self.call(Role::Builder, |txn| txn.take_turn(request));
        answer.unwrap().granted
    }
}

/// The tokens of one builder that has the turn and one that waits for it.
fn rivals(bench: &mut Bench) -> [u64; 2] {
    let tokens = ["1", "2"].map(|slot| {
        bench.add(spec(slot));
        bench.claim(Role::Builder, slot).unwrap().token
    });
    assert_eq!(tokens.map(|token| bench.has_turn(token)), [true, false]);
    tokens
}

#[test]
fn a_turn_ends_with_its_claim_or_its_process() {
    let endings: [fn(&mut Bench, u64); 2] = [
        |bench, token| drop(bench.submit(token)),
        |bench, _| drop(bench.claim(Role::Builder, "1")),
    ];
    for end in endings {
        let mut bench = Bench::new();
        let [first, second] = rivals(&mut bench);

        end(&mut bench, first);

        assert!(bench.has_turn(second));
    }
}

#[test]
fn a_frozen_worker_loses_its_turn_long_before_its_claim() {
    let mut bench = Bench::new();
    let [frozen, waiting] = rivals(&mut bench);
    bench.wait(Duration::from_secs(9));
    assert!(!bench.has_turn(waiting));

    bench.wait(Duration::from_secs(1));

    assert!(bench.has_turn(waiting));
    bench.submit(frozen).unwrap();
}
