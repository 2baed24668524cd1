//! What the first host refuses from a machine that has a good credential and a bad builder.

use std::time::Duration;

use client::Board;
use futures_util::{FutureExt, StreamExt};
use prost::Message;
use proto::{relay_client::RelayClient, *};

use super::*;
use crate::calc;

const SECRET: &str = "made-up-first-host-token";

fn login(world: &World, name: &str) -> Login {
    let mut files = files_in(&world.state().join("machines"));
    files.retain(|path, _| path.ends_with("credential.json"));
    let parse = |text: &Vec<u8>| serde_json::from_slice(text).unwrap();
    let credential = find_by(&Vec::from_iter(files.values().map(parse)), "name", name);
    let text = |key: &str| credential[key].as_str().unwrap().to_owned();
    let config = contents(world.root.join("pushloop.toml"));
    Login {
        urls: vec![format!("tls://{}", config.split('\'').nth(1).unwrap())],
        caller: Caller::Machine(text("id")),
        user: text("id"),
        password: text("password"),
        certificate: Some(world.state().join("bus/gate.crt")),
        server_name: Some("pushloop.invalid".into()),
    }
}

pub(super) fn connect(world: &World, name: &str) -> async_nats::Client {
    until("the entrance", || {
        block_on(proto::connect(&login(world, name))).ok()
    })
}

/// Invites a machine, and takes the next card with its credential.
fn claim_as(world: &World, name: &str) -> (Board, Claim) {
    invite(world, name);
    let patience = Some(Duration::from_secs(60));
    let board = Board::new(connect(world, name), login(world, name).caller, patience);
    let claim = claim(&board);
    (board, claim)
}

fn claim(board: &Board) -> Claim {
    block_on(claim_next(board, "builder-1")).unwrap()
}

#[track_caller]
fn refusal<T: std::fmt::Debug>(call: impl Future<Output = Result<T, client::Refused>>) -> String {
    block_on(call).unwrap_err().to_string()
}

#[test]
fn a_credential_acts_only_as_its_own_builder() {
    let world = calc::notes();
    open_entrance(&world, "");
    let _up = world.up(&["--only", "board"]);
    let [_, id, _] = ["one", "two", "three"].map(|title| world.add_card(title, "false"));
    let local = claim(&world.board(Role::Builder));
    let (_, other) = claim_as(&world, "other");
    let (board, own) = claim_as(&world, "gpu");
    let taken = own.card.unwrap().id;
    assert_eq!(taken, 3, "asking as builder-1 does not take its claim");
    let blocking = |token| ReleaseRequest {
        token,
        cause: Cause::Blocked.into(),
        ..ReleaseRequest::default()
    };

    for claim in [local, other.clone()] {
        let token = claim.token;
        let (attempt_id, card_id) = (claim.attempt.unwrap().id, claim.card.unwrap().id);
        let notice = NotifyRequest {
            card_id,
            text: "forged".into(),
        };
        for said in [
            refusal(board.heartbeat(Token { token })),
            refusal(board.release(blocking(token))),
            refusal(board.append(AppendRequest { token, entry: None })),
            refusal(board.read_transcript(ReadTranscriptRequest {
                attempt_id,
                from: 0,
            })),
            refusal(board.notify(notice)),
        ] {
            assert_has!(said, "not this machine's");
        }
    }
    for said in [
        refusal(board.get_card(CardId { id: 1 })),
        refusal(board.add_card(CardSpec::default())),
        refusal(board.read_events(ReadEventsRequest::default())),
        refusal(board.find_claim(Slot::of_machine("other"))),
        refusal(board.backup(BackupRequest::default())),
    ] {
        assert_has!(said, "another machine may not call");
    }

    let (bus, others) = (connect(&world, "gpu"), login(&world, "other").caller);
    let mut overheard = block_on(bus.subscribe(format!("{}.>", others.inbox()))).unwrap();
    let forged = blocking(other.token).encode_to_vec().into();
    let inbox = format!("{}.x", others.inbox());
    block_on(bus.publish_with_reply(others.rpc("Release"), inbox, forged)).unwrap();
    // One connection keeps its order, so by this answer the forgery has been dealt with.
    let same = Board::new(bus, login(&world, "gpu").caller, None);
    block_on(same.heartbeat(Token { token: own.token })).unwrap();
    assert_eq!(world.card(&id)["status"], "running");
    assert!(overheard.next().now_or_never().flatten().is_none());
}

#[test]
fn its_word_is_not_taken_for_a_citation_or_a_cost() {
    let world = calc::notes();
    open_entrance(&world, "");
    let _up = world.up(&["--only", "board"]);
    world.add_card("one", "false");
    let (board, Claim { token, .. }) = claim_as(&world, "gpu");
    let append = |kind| AppendRequest {
        token,
        entry: Some(Entry { kind: Some(kind) }),
    };
    let urls = vec![world.site.url("/guide"), world.site.url("/invented")];

    let step = Step {
        fetched: urls.clone(),
        ..Step::default()
    };
    block_on(board.append(append(entry::Kind::Step(step)))).unwrap();
    let refund = Reply {
        cost_usd: Some(-100.0),
        ..Reply::default()
    };
    let said = refusal(board.append(append(entry::Kind::Reply(refund))));

    assert_has!(said, "between 0 and 100 USD");
    let known = block_on(world.board(Role::Critic).find_fetched(Urls { urls }));
    assert_eq!(known.unwrap().urls, [world.site.url("/guide")]);
}

/// Runs a script in a fresh clone. It leaves a bundle in `../out`, and prints the commit.
fn bundle(world: &World, script: &str) -> (Vec<u8>, String) {
    let folder = tempfile::tempdir().unwrap();
    let script = format!(
        r#"git clone -q "$0" clone; cd clone
        git config user.name other; git config user.email other@localhost
        send() {{ git update-ref refs/heads/pushloop/work "$1"; git tag v1 "$1"
                 git bundle create -q ../out pushloop/work v1 ^origin/main; git rev-parse "$1"; }}
        commit() {{ git add -Af; git commit -qm work; send HEAD; }}
        {script}"#
    );
    let mut shell = Command::new("sh");
    shell
        .args(["-ec", &script])
        .arg(&world.root)
        .current_dir(&folder);
    let commit = output_of(shell.env("GIT_CONFIG_GLOBAL", "/dev/null"));
    let bundle = fs::read(folder.path().join("out")).unwrap();
    (bundle, commit.trim().to_owned())
}

/// Ten levels of ten folders each, in a few hundred bytes.
const TEN_BILLION_FILES: &str = r#"entry="100644 blob $(git rev-parse HEAD:README.md)"
    for level in $(seq 10); do
        tree=$(seq 10 | sed "s/^/$entry$(printf '\t')/" | git mktree); entry="040000 tree $tree"
    done
    send "$(git commit-tree -p HEAD -m work "$tree")""#;

const DOT_DOT: &str = r#"tree=$(printf '040000 tree %s\t..\n' "$(git rev-parse 'HEAD^{tree}')" | git mktree)
    send "$(git commit-tree -p HEAD -m work "$tree")""#;

#[test]
fn what_comes_back_meets_the_commit_guard_on_the_first_host() {
    let world = calc::notes();
    open_entrance(&world, "");
    world.json(&["secret", "set", "TOKEN", SECRET]);
    let _up = world.up(&["--only", "board"]);
    let id = world.add_card("one", "false");
    let (board, Claim { token, .. }) = claim_as(&world, "gpu");
    let mut relay = RelayClient::new(board.transport());
    let has = vec!["--all".into(), "f".repeat(40)];
    let start = block_on(relay.fetch_start(FetchStartRequest { token, has }));
    let start = start.unwrap().into_inner();
    let mut deliver = |(bundle, commit): (Vec<u8>, String)| {
        let bundle = block_on(board.put_blob(&bundle)).unwrap();
        block_on(relay.deliver(DeliverRequest {
            token,
            bundle,
            commit,
        }))
        .unwrap()
        .into_inner()
    };
    let objects = || world.store_git(&["cat-file", "--batch-all-objects", "--batch-check"]);
    let objects_before = objects();
    let (good, good_commit) = bundle(&world, "echo a > a.txt; commit");
    let submodule = "git update-index --add --cacheinfo \"160000,$(git rev-parse HEAD),lib\"";

    let mut refused = |sent, why: &str| {
        let receipt = deliver(sent);
        assert_has!(receipt.refusals.join("\n"), why);
        assert_eq!(receipt.commit, "");
    };
    let leak = format!("echo {SECRET} > a; commit");
    let nested = format!("{submodule}; git commit -qm work; send HEAD");
    let built = "mkdir target; echo x > target/app; commit";
    let one_large = "head -c 11000000 /dev/zero > big; commit";
    let many_large = "head -c 9999999 /dev/zero | tee a b c d e f > g; commit";
    for (script, why) in [
        (leak.as_str(), "a holds the secret TOKEN"),
        ("echo x > CHARTER.md; commit", "CHARTER.md"),
        ("echo x > .env; commit", ".env"),
        (built, "target/app is build output"),
        (one_large, "big is over 10 MiB"),
        (many_large, "over 64 MiB"),
        ("seq 5001 | xargs touch; commit", "5001 files changed"),
        (&nested, "lib is a nested"),
        (DOT_DOT, "hasDotdot"),
        (TEN_BILLION_FILES, "too many files"),
    ] {
        refused(bundle(&world, script), why);
    }
    let cut_short = good[..good.len() - 30].to_vec();
    refused((cut_short, good_commit.clone()), "cannot take the work");
    refused((b"noise".to_vec(), good_commit), "not a git bundle");
    refused((good, "--help".into()), "names no commit");
    assert_eq!(objects(), objects_before);

    let history =
        format!("echo {SECRET} > a; git add a; git commit -qm old; echo clean > a; commit");
    let (sent, their_commit) = bundle(&world, &history);
    let admitted = deliver((sent, their_commit.clone())).commit;

    assert_eq!(
        world.store_git(&["show", &format!("{admitted}:a")]),
        "clean"
    );
    assert_eq!(
        objects().lines().count(),
        objects_before.lines().count() + 3
    );
    assert_eq!(world.store_git(&["rev-parse", "pushloop/work"]), start.tip);
    assert_eq!(world.store_git(&["tag"]), "");
    let submit = |commit: String| submission(token, &commit);
    for unguarded in [their_commit, start.commit] {
        assert_has!(refusal(board.submit(submit(unguarded))), "commit guard");
    }
    block_on(board.submit(submit(admitted))).unwrap();
    assert_eq!(world.card(&id)["status"], "review");

    // Sent back, it now conflicts with the owner's work, and is delivered with the markers in.
    let critic = world.board(Role::Critic);
    block_on(critic.record_verdict(rejection(claim(&critic).token, "no"))).unwrap();
    world.commit(&[("a", "the owner's")]);
    let (token, has) = (claim(&board).token, Vec::new());
    let start = block_on(relay.fetch_start(FetchStartRequest { token, has }));
    let start = start.unwrap().into_inner();
    let untouched = DeliverRequest {
        token,
        bundle: start.bundle[0].clone(),
        commit: start.commit,
    };
    let receipt = block_on(relay.deliver(untouched)).unwrap().into_inner();
    assert_eq!(
        receipt.refusals,
        ["a still has conflict markers; resolve them"]
    );
}
