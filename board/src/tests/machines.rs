//! The claims of builders on other machines.

use super::*;

const SECOND: Duration = Duration::from_secs(1);

#[test]
fn a_silent_machine_loses_its_card_after_a_minute_and_at_no_cost() {
    let mut bench = Bench::new();
    let (near, far) = (bench.add(spec("near")), bench.add(spec("far")));
    bench.token(Role::Builder);
    let token = bench.claim(Role::Builder, "builder@gpu").unwrap().token;

    bench.wait(59 * SECOND);
    assert_eq!(bench.status(far), Status::Running);
    bench.wait(SECOND);

    let card = bench.card(far);
    assert_eq!(
        (card.status(), card.attempts, card.failures),
        (Status::Ready, 0, 0)
    );
    assert_eq!(refusal(bench.submit(token)), Refusal::StaleToken);
    assert_eq!(bench.status(near), Status::Running);
}

#[test]
fn a_machine_passes_over_the_cards_that_stay_on_the_first_host() {
    let mut bench = Bench::new();
    let tags = vec![FIRST_HOST_TAG.into()];
    let kept = bench.add(CardSpec {
        tags,
        ..spec("kept")
    });
    let free = bench.add(spec("free"));
    let mut next = |slot| {
        bench
            .claim(Role::Builder, slot)
            .and_then(|claim| claim.card)
    };

    assert_eq!(next("builder@one").unwrap().id, free);
    assert_eq!(next("builder@two"), None);
    assert_eq!(next("builder-1").unwrap().id, kept);
}
