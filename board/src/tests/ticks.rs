use super::*;

/// Blocks the ready card and has a tick put cards with these commands in its place.
fn replace_next(bench: &mut Bench, commands: &[&str]) -> Vec<Card> {
    let claim = bench.claim(Role::Builder, "1").unwrap();
    let blocked = bench.release(Role::Builder, claim.token, Cause::Blocked);
    blocked.unwrap();
    let opened = bench.call(Role::Driver, |txn| txn.open_tick(Empty {}));
    opened.unwrap();
    let part = |command: &&str| CardSpec {
        checks: vec![Check::from(Kind::Command(command.to_string()))],
        ..spec(command)
    };
    let request = MakeMoveRequest {
        token: bench.token(Role::Driver),
        cards: commands.iter().map(part).collect(),
        replaces: claim.card.unwrap().id,
        overrides: Vec::new(),
    };
    let heirs = bench.call(Role::Driver, |txn| txn.make_move(request));
    heirs.unwrap().cards
}

#[test]
fn the_owners_check_outlives_a_rewrite_and_a_split() {
    let mut bench = Bench::new();
    bench.add(spec("the owner's"));
    let owners = spec("").checks.remove(0);

    let rewritten = replace_next(&mut bench, &["true"]);
    assert!(rewritten[0].spec().checks.contains(&owners));

    let parts = replace_next(&mut bench, &["test -f a", "test -f b"]);
    let kept = |part: &Card| part.spec().checks.contains(&owners);
    assert_eq!((kept(&parts[0]), kept(&parts[1])), (false, true));
    assert_eq!(parts[1].spec().parents, [parts[0].id]);
}
