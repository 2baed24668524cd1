//! `pushloop import hermes`, on databases that Python's SQLite writes, as Hermes's does.

use std::{fs, path::PathBuf, process::Command};

use proto::{CountCardsRequest, ReadOverviewRequest, Role};
use pushloop_tests::*;

use crate::calc;

/// The columns that an import reads, and some that it does not.
const SCHEMA: &str = "
    PRAGMA journal_mode = WAL;
    CREATE TABLE tasks (id TEXT PRIMARY KEY, title TEXT, status TEXT, priority INTEGER, body TEXT,
        assignee TEXT, result TEXT, created_at INTEGER DEFAULT 1700000000, claim_lock TEXT);
    CREATE TABLE task_links (parent_id TEXT, child_id TEXT);
    CREATE TABLE task_comments (id INTEGER PRIMARY KEY, task_id TEXT, author TEXT, body TEXT,
        created_at INTEGER DEFAULT 1700000060);
    CREATE TABLE task_events (id INTEGER PRIMARY KEY, task_id TEXT);
    CREATE TABLE task_runs (id INTEGER PRIMARY KEY, task_id TEXT, profile TEXT, summary TEXT);";

const CARDS: &str = r#"
    INSERT INTO tasks (id, title, status, priority, body, assignee, result) VALUES
        ('t_ship', 'Ship it', 'todo', -1, NULL, NULL, NULL),
        ('t_plan', 'Plan it', 'done', 5, 'A plan.', 'builder', 'Gyms first'),
        ('t_make', 'owner-override: café ☕', 'running', 4, 'Line one
"two" 日本語', 'builder', NULL);
    INSERT INTO task_links VALUES ('t_plan', 't_make'), ('t_make', 't_ship');
    INSERT INTO task_comments (task_id, author, body) VALUES ('t_make', 'owner', 'Keep it small.');
    INSERT INTO task_events (task_id) VALUES ('t_plan'), ('t_make');
    INSERT INTO task_runs (task_id, profile, summary) VALUES
        ('t_plan', 'builder', 'First try'), ('t_plan', 'builder', 'Planned');"#;

fn database(world: &World) -> PathBuf {
    world.folder.join("her mes?/kanban.db")
}

/// Ends like a crash, so every write is still in the log beside the database.
fn execute(world: &World, sql: &str) {
    let path = database(world);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let script = "import os, sqlite3, sys
db = sqlite3.connect(sys.argv[1]); db.executescript(sys.argv[2]); os._exit(0)";
    let mut python = Command::new("python3");
    python.args(["-c", script]).arg(path).arg(sql);
    assert!(python.status().unwrap().success());
}

fn import(world: &World) -> Value {
    world.json(&["import", "hermes", database(world).to_str().unwrap()])
}

fn id_of(report: &Value, origin: &str) -> String {
    find_by(items(&report["cards"]), "origin", origin)["id"].to_string()
}

fn counts(report: &Value) -> Value {
    let keys = ["open", "finished", "links", "comments", "already_here"];
    keys.iter().map(|key| report[key].clone()).collect()
}

#[test]
fn a_board_comes_whole_and_once_and_its_files_are_untouched() {
    let world = calc::notes();
    execute(&world, &format!("{SCHEMA}{CARDS}"));
    let folder = database(&world).parent().unwrap().to_owned();
    let before = files_in(&folder);
    assert!(!before[&PathBuf::from("kanban.db-wal")].is_empty());
    set_mode(&folder, 0o555);
    let _up = world.up(&["--only", "board"]);

    let report = import(&world);

    assert_eq!(counts(&report), json!([2, 1, 2, 3, 0]));
    assert_has!(report["left"], "2 events", "2 run records");
    let [plan, make] = ["t_plan", "t_make"].map(|origin| world.card(&id_of(&report, origin)));
    assert_fields!(make, status = "triage", priority = 4, parked = false);
    assert_eq!(make["title"], "owner-override: café ☕");
    assert_eq!(make["body"], "Line one\n\"two\" 日本語");
    assert_eq!(make["parents"], json!([plan["id"]]));
    assert_eq!(make["origin"]["status"], "running");
    let said = json!({"author": "hermes/owner", "text": "Keep it small.", "at": "2023-11-14T22:14:20.000Z"});
    assert_eq!(make["comments"], json!([said]));
    assert_eq!(plan["status"], "archived");
    assert_fields!(plan, proved = Value::Null, commit = Value::Null);
    assert_has!(plan["comments"], "Last run: Planned", "Result: Gyms first");
    let rpc = world.board(Role::Owner);
    let overview = block_on(rpc.read_overview(ReadOverviewRequest::default()));
    assert_eq!(overview.unwrap().shipped_count, 0);
    let counted = block_on(rpc.count_cards(CountCardsRequest::default()));
    assert_eq!(counted.unwrap().proved, 0);

    let cards = world.json(&["card", "list"]);
    assert_eq!(counts(&import(&world)), json!([0, 0, 0, 0, 3]));
    assert_eq!(world.json(&["card", "list"]), cards);
    assert_eq!(world.card(&make["id"].to_string()), make);
    assert!(files_in(&folder) == before, "the source was changed");

    set_mode(&folder, 0o755);
    execute(
        &world,
        "UPDATE tasks SET status = 'done' WHERE id = 't_make';
         UPDATE tasks SET title = 'Ship it well' WHERE id = 't_ship';
         INSERT INTO tasks (id, title, status) VALUES ('t_new', 'Later', 'ready');
         INSERT INTO task_comments (task_id, author, body) VALUES ('t_ship', 'a', 'Soon.');",
    );
    let later = import(&world);
    assert_eq!(counts(&later), json!([1, 0, 0, 1, 3]));
    assert_has!(later["left"], "later changes to t_ship");
    assert_eq!(world.card(&make["id"].to_string())["status"], "archived");
}

#[test]
fn the_owner_gives_checks_and_the_cards_are_then_done_in_order() {
    let world = calc::notes();
    execute(&world, &format!("{SCHEMA}{CARDS}"));
    world.model.answer(calc::write_own_file);
    let _up = world.up(&[]);
    let report = import(&world);
    let [plan, make, ship] = ["t_plan", "t_make", "t_ship"].map(|it| id_of(&report, it));
    let admit = |id: &str| {
        let check = format!("test -f {id}.txt");
        world.pushloop(&[
            "card", "admit", id, "--check", &check, "--kind", "research", "--json",
        ])
    };

    world.refuses(&["card", "unblock", &make], &["card admit"]);
    world.refuses(&["card", "admit", &make], &["--check"]);
    admit(&plan).expect_refusal(&["not an imported card that waits"]);
    assert_eq!(admit(&ship).expect_code(0).json()["status"], "todo");
    assert_eq!(admit(&make).expect_code(0).json()["status"], "ready");

    assert_eq!(world.settled(&ship)["status"], "done");
    assert_has!(world.model.asked()[0].opening(), "日本語", "Keep it small.");
    let (owner, kind) = (world.board(Role::Owner), "research".to_owned());
    let counted = block_on(owner.count_cards(CountCardsRequest { kind }));
    assert_eq!(counted.unwrap().proved, 2);
}

#[test]
fn a_tick_gives_checks_under_the_rules_for_new_cards() {
    let world = calc::chartered();
    let more = "INSERT INTO tasks (id, title, status) VALUES ('a', 'Twin', 'ready'), ('b', 'Twin', 'ready');";
    execute(&world, &format!("{SCHEMA}{CARDS}{more}"));
    let report = import(&world);
    let [make, ship, one, other] = ["t_make", "t_ship", "a", "b"].map(|it| id_of(&report, it));
    let admit = |id: &str| {
        let check = format!("test -f {id}.txt");
        call(
            "admit_card",
            json!({"id": id, "check": check, "kind": "code", "note": "Use wool."}),
        )
    };
    let replies = [
        admit(&ship),
        call(
            "add_card",
            json!({"title": "Twin", "body": "b", "kind": "code", "check": "false"}),
        ),
        admit(&make),
        admit(&ship),
        admit(&one),
        admit(&other),
        finish_tick("Took on the old board."),
    ];
    world
        .model
        .answer(move |asked| replies[asked.round()].clone());

    let _up = world.up(&["--only", "driver,reporter"]);

    let ledger = world.exported("LEDGER.md", "Took on");
    assert_has!(ledger, format!("checks to card {make}"));
    let asked = world.model.asked_by("driver");
    assert_has!(
        asked[0].opening(),
        format!("Card {make} (was running, priority 4)")
    );
    assert_lacks!(asked[0].opening(), "The owner says");
    assert_has!(asked[1].last(), format!("waits for card {make}"));
    assert_has!(asked[2].last(), "was imported");
    assert_has!(asked[6].last(), "at most 3");
    let statuses = [&make, &ship, &one, &other].map(|id| world.card(id)["status"].clone());
    assert_eq!(statuses, ["ready", "todo", "ready", "triage"]);
    assert_has!(world.card(&make)["body"], "日本語", "Use wool.");
}

#[test]
fn what_cannot_be_brought_is_named_and_the_rest_arrives() {
    let world = calc::notes();
    world.json(&["secret", "set", "KEY", "sk-0123456789abcdef"]);
    let odd = "
        INSERT INTO tasks (id, title, status, priority, body) VALUES
            ('a', '', 'paused', 1e12, hex(zeroblob(100000))),
            ('b', char(27) || '[2J' || hex(zeroblob(400)), 'Done', 'high', x'ff41'),
            ('c', 'Use sk-0123456789abcdef', 'ready', NULL, NULL),
            ('', hex(zeroblob(44)) || 'sk-0123456789abcdef', 'ready', NULL, NULL);
        INSERT INTO task_links VALUES ('a', 'c'), ('c', 'a'), ('gone', 'a');
        INSERT INTO task_comments (task_id, author, body) VALUES ('gone', 'x', 'Hello');
        WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 60)
        INSERT INTO task_comments (task_id, author, body) SELECT 'c', 'x', hex(zeroblob(10000)) FROM n;";
    execute(&world, &format!("{SCHEMA}{odd}"));
    let _up = world.up(&["--only", "board"]);

    let printed = world.pushloop(&["import", "hermes", database(&world).to_str().unwrap()]);

    let printed = printed.expect_code(0).stdout;
    assert_lacks!(printed, "sk-0123");
    assert_has!(
        printed,
        "which has no id",
        "2  open cards",
        "60  comments",
        "middle of a's body",
        "closes a circle",
        "the link from gone to a",
        "a comment on gone",
        "card admit"
    );
    let cards = world.json(&["card", "list"]).to_string();
    assert_has!(cards, "Hermes card a", "was paused in hermes", i32::MAX);
    assert_lacks!(cards, "sk-0123");
}

#[test]
fn a_file_that_is_no_hermes_board_is_refused() {
    let world = calc::notes();
    execute(&world, "CREATE TABLE other (a);");
    for (path, words) in [
        (database(&world), "no Hermes board"),
        (world.root.join("README.md"), "no SQLite database"),
        (world.root.join("missing.db"), "~/.hermes/kanban.db"),
        (world.root.clone(), "not a file"),
    ] {
        let path = path.to_str().unwrap();
        world.refuses(&["import", "hermes", path], &[path, words]);
    }
    assert!(!world.root.join("missing.db").exists());
}
