use super::*;
use crate::upkeep::{blobs, history};

impl Bench {
    fn put(&mut self, content: &str) -> String {
        let hash = blob_hash(content.as_bytes());
        let chunk = BlobChunk {
            hash: hash.clone(),
            size: content.len() as u64,
            offset: 0,
            data: content.into(),
        };
        self.ok(Role::Builder, |txn| txn.put_blob(chunk));
        hash
    }

    fn has(&mut self, hash: &str) -> bool {
        let chunk = self.call(Role::Board, |txn| txn.tables.chunk(hash, 0));
        chunk.unwrap().is_some()
    }

    /// Finishes the next card, with a step whose evidence is this blob.
    fn finish_with(&mut self, blob: &str) {
        let token = self.token(Role::Builder);
        let step = Step {
            evidence: vec![Artifact {
                name: "output".into(),
                blob: blob.into(),
            }],
            ..Step::default()
        };
        self.append(token, entry::Kind::Step(step));
        self.submit(token).unwrap();
        let token = self.token(Role::Critic);
        self.judge(token, acceptance()).unwrap();
        self.land(token, "candidate").unwrap();
    }

    fn collect(&mut self) -> CollectReport {
        let request = CollectRequest {
            history_millis: (30 * DAY).as_millis() as u64,
            pinned_attempts: (1..20).collect(),
            ..CollectRequest::default()
        };
        let now = self.now;
        let collected = self.keeper.maintain(|db| {
            let report = history::forget(db, now, &request)?;
            let settled = blobs::settled_before(db, now)?;
            let blobs = blobs::remove(db, &blobs::unnamed(db, settled)?, settled, now)?;
            Ok(CollectReport { blobs, ..report })
        });
        collected.unwrap()
    }

    fn sql(&mut self, sql: &str) {
        self.keeper
            .maintain(|db| Ok(db.execute_batch(sql)?))
            .unwrap();
    }
}

#[test]
fn an_old_cards_transcript_goes_with_its_blobs_and_a_runs_stays() {
    let mut bench = runs::bench_with_run();
    let [of_run, of_card] = ["run", "card"].map(|text| bench.put(text));
    (0..4).for_each(|_| bench.finish_with(&of_run));
    let id = bench.add(spec("card"));
    bench.finish_with(&of_card);
    bench.wait(29 * DAY);
    assert_eq!(bench.collect(), CollectReport::default());
    let last_seq = bench.ok(Role::Board, |txn| txn.tables.last_seq());

    bench.wait(2 * DAY);
    let report = bench.collect();

    assert_eq!(
        (report.transcript_entries, report.events),
        (1, last_seq - 1)
    );
    assert_eq!(report.expired_attempts.len(), 2);
    assert_eq!([bench.has(&of_run), bench.has(&of_card)], [true, false]);
    assert!(bench.card(id).verdict.is_some());
    bench.add(spec("next"));
    assert!(bench.ok(Role::Board, |txn| txn.tables.last_seq()) > last_seq);
}

#[test]
fn a_blob_stays_if_any_table_names_it_even_among_other_digits() {
    let mut bench = Bench::new();
    let [named, unnamed] = ["named", "unnamed"].map(|text| bench.put(text));
    bench.sql(&format!(
        "CREATE TABLE later (x); INSERT INTO later VALUES ('ab{named}12')"
    ));
    bench.wait(DAY);

    assert_eq!(bench.collect().blobs, 1);
    assert_eq!([bench.has(&named), bench.has(&unnamed)], [true, false]);
}

#[test]
fn a_blob_stays_while_a_worker_may_be_about_to_name_it() {
    let mut bench = Bench::new();
    let stored_again = bench.put("old");
    bench.wait(DAY);
    bench.add(spec("card"));
    bench.token(Role::Builder);
    bench.put("old");
    let fresh = bench.put("fresh");

    bench.now += (3 * DAY).as_millis() as i64;
    let report = bench.collect();

    assert_eq!(report.slots_in_use, ["1"]);
    assert!(bench.has(&stored_again) && bench.has(&fresh));
}

#[test]
fn an_upload_that_was_given_up_goes_at_a_later_collection() {
    let mut bench = Bench::new();
    bench.sql("INSERT INTO chunks VALUES ('half', 0, x'00')");
    bench.collect();
    assert!(bench.has("half"));

    bench.wait(DAY);
    bench.collect();

    assert!(!bench.has("half"));
}

#[tokio::test]
async fn a_full_disk_is_named_and_the_board_goes_on_once_there_is_room() {
    let folder = tempfile::tempdir().unwrap();
    let db = database::open(&folder.path().join("board.db")).unwrap();
    let (events, mut published) = tokio::sync::mpsc::unbounded_channel();
    let writer =
        crate::writer::Writer::start(db, Settings::from(&Config::default()), events).unwrap();
    let allow = |pages: u32| {
        writer.maintain(move |db, _| Ok(db.pragma_update(None, "max_page_count", pages)?))
    };
    let add = || {
        let large = CardSpec {
            body: "x".repeat(50_000),
            ..spec("card")
        };
        writer.call(Role::Owner, |txn| txn.add_card(large))
    };
    allow(1).await.unwrap();

    let error = add().await.unwrap_err().to_string();

    assert!(
        error.contains("disk is full; free some disk space"),
        "{error}"
    );
    allow(1_000_000).await.unwrap();
    assert_eq!(add().await.unwrap().id, 1);
    assert_eq!(published.recv().await.unwrap().seq, 1);
}
