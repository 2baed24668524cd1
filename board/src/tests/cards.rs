use super::*;

#[test]
fn a_card_without_a_check_is_refused() {
    let bare = CardSpec {
        checks: Vec::new(),
        ..spec("no proof")
    };
    let refusal = refusal(Bench::new().call(Role::Owner, |txn| txn.add_card(bare)));
    assert!(refusal.to_string().contains("--check"), "{refusal}");
}

#[test]
fn a_child_waits_for_its_time_and_for_every_parent() {
    let mut bench = Bench::new();
    let parents = vec![bench.add(spec("one")), bench.add(spec("two"))];
    let child = bench.add(CardSpec {
        parents,
        not_before: bench.now + 3_600_000,
        ..spec("child")
    });
    bench.finish_next();
    bench.ok(Role::Owner, |txn| txn.archive(CardId { id: 1 }));
    bench.finish_next();
    assert_eq!(bench.status(child), Status::Todo);

    bench.wait(HOUR);

    assert_eq!(bench.status(child), Status::Ready);
}

#[test]
fn archiving_an_unfinished_parent_does_not_release_its_child() {
    let mut bench = Bench::new();
    let id = bench.add(spec("parent"));
    let child = bench.add(CardSpec {
        parents: vec![id],
        ..spec("child")
    });
    bench.ok(Role::Owner, |txn| txn.archive(CardId { id }));
    bench.wait(HOUR);
    assert_eq!(bench.status(child), Status::Todo);
}

#[test]
fn done_needs_passing_checks_on_the_exact_commit() {
    let mut bench = Bench::new();
    let id = bench.add(spec("card"));
    let token = bench.bring_to_review();
    assert_refused!(bench.land(token, "candidate"), Unproved);
    let flaws: [fn(&mut Verdict); 5] = [
        |verdict| verdict.results.clear(),
        |verdict| verdict.results[0].set_outcome(Outcome::Failed),
        |verdict| verdict.results[0].set_outcome(Outcome::CouldNotRun),
        |verdict| verdict.results[0].check = Some(Check::from(Kind::Command("true".into()))),
        |verdict| verdict.submission = "older work".into(),
    ];
    for flaw in flaws {
        let mut verdict = acceptance();
        flaw(&mut verdict);
        assert_refused!(bench.judge(token, verdict), Unproved);
    }
    bench.judge(token, acceptance()).unwrap();
    assert_refused!(bench.land(token, "another"), Unproved);

    bench.land(token, "candidate").unwrap();

    assert_eq!(bench.status(id), Status::Done);
}

#[test]
fn the_third_bounce_blocks_and_a_conflict_is_no_bounce() {
    let mut bench = Bench::new();
    let id = bench.add(spec("card"));
    let mut statuses = Vec::new();
    for judge in [Judge::Checks, Judge::Conflict, Judge::Model, Judge::Model] {
        let token = bench.bring_to_review();
        bench
            .judge(
                token,
                Verdict {
                    judge: judge.into(),
                    ..rejection()
                },
            )
            .unwrap();
        statuses.push(bench.status(id));
    }
    assert_eq!(
        statuses,
        [Status::Ready, Status::Ready, Status::Ready, Status::Blocked]
    );

    let unblock = |txn: &mut Txn| txn.unblock(CardId { id });
    assert_refused!(bench.call(Role::Driver, unblock), NotYours);
    let card = bench.ok(Role::Owner, unblock);
    assert_eq!((card.status(), card.bounces), (Status::Ready, 0));
}

#[test]
fn a_repeated_key_writes_once_and_events_have_no_gaps() {
    let mut bench = Bench::new();
    let mut add = |key: &str, spec| {
        bench
            .call(Role::Owner, |txn| txn.once(key, |txn| txn.add_card(spec)))
            .map(|card| card.id)
    };
    assert_eq!(add("a", spec("first")).unwrap(), 1);
    assert!(
        add(
            "b",
            CardSpec {
                parents: vec![9],
                ..spec("refused")
            }
        )
        .is_err()
    );
    assert_eq!(add("a", spec("first")).unwrap(), 1);
    assert_eq!(add("c", spec("second")).unwrap(), 2);

    let events = bench.ok(Role::Owner, |txn| txn.tables.events_after(0));
    let log: Vec<_> = events
        .iter()
        .map(|event| (event.seq, event.summary.as_str()))
        .collect();
    let want = [
        (1, "card 1 added: first"),
        (2, "card 1 ready: first"),
        (3, "card 2 added: second"),
        (4, "card 2 ready: second"),
    ];
    assert_eq!(log, want);
}

#[test]
fn a_blob_exists_only_whole_and_under_its_own_hash() {
    let mut bench = Bench::new();
    let content = vec![7; BLOB_CHUNK_BYTES + 1];
    let (hash, size) = (blob_hash(&content), content.len() as u64);
    let put = |bench: &mut Bench, offset: usize, data: &[u8]| {
        let chunk = BlobChunk {
            hash: hash.clone(),
            size,
            offset: offset as u64,
            data: data.into(),
        };
        bench.call(Role::Builder, |txn| txn.put_blob(chunk))
    };
    let get = |txn: &mut Txn| {
        txn.get_blob(GetBlobRequest {
            hash: hash.clone(),
            offset: 0,
        })
    };
    put(&mut bench, 0, &content[..BLOB_CHUNK_BYTES]).unwrap();
    assert_refused!(put(&mut bench, BLOB_CHUNK_BYTES, &[8]), Invalid);
    assert_refused!(bench.call(Role::Reporter, get), NoSuch);

    put(&mut bench, BLOB_CHUNK_BYTES, &[7]).unwrap();

    assert_eq!(bench.ok(Role::Reporter, get).size, size);
}

#[test]
fn a_cards_ceiling_blocks_it_and_the_days_ceiling_only_delays() {
    let mut config = Config::default();
    (config.budget.card.steps, config.budget.day.steps) = (2, 3);
    let mut bench = Bench::with(&config);
    let (greedy, patient) = (bench.add(spec("greedy")), bench.add(spec("patient")));
    for granted in [2, 1] {
        let token = bench.token(Role::Builder);
        (0..granted).for_each(|_| assert_eq!(bench.reserve(token, 1).refusal, ""));
        assert_ne!(bench.reserve(token, 1).refusal, "");
    }
    assert_eq!(
        (bench.status(greedy), bench.status(patient)),
        (Status::Blocked, Status::Ready)
    );
    assert!(bench.claim(Role::Builder, "1").is_none());

    bench.wait(24 * HOUR);

    let token = bench.token(Role::Builder);
    assert_eq!(bench.reserve(token, 1).refusal, "");
}

#[test]
fn a_card_may_name_a_branch_of_ours_and_none_of_the_owners() {
    let mut bench = Bench::new();
    let mut add = |branch: &str| {
        let spec = CardSpec {
            branch: branch.into(),
            ..spec("Aside")
        };
        bench.call(Role::Owner, |txn| txn.add_card(spec))
    };
    assert_eq!(add("pushloop/aside").unwrap().branch, "pushloop/aside");
    for branch in ["main", "pushloop/", "pushloop/../main"] {
        assert_refused!(add(branch), Invalid);
    }
}
