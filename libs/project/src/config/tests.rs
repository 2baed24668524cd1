use proto::Role;

use super::*;
use crate::STARTER_FILES;

#[track_caller]
fn refused(text: &str, want: &str) {
    assert_eq!(Config::parse(text).unwrap_err().to_string(), want);
}

#[test]
fn a_mistake_names_its_line_and_the_remedy() {
    refused(
        "\n[modle]",
        "pushloop.toml line 2: unknown key `modle`; did you mean `model`?",
    );
    refused(
        "[run]\n\ntest-command = 'x'",
        "pushloop.toml line 3: unknown key `test-command`; did you mean `test_command`?",
    );
    refused(
        "budget.shares.ship = 25",
        "pushloop.toml: budget.shares add up to 105; make them add up to 100",
    );
    let error = Config::parse("board.stale_after = 4")
        .unwrap_err()
        .to_string();
    assert!(
        error.contains("line 1") && error.contains("\"4h\""),
        "{error}"
    );
}

#[test]
fn a_file_saved_on_windows_reads_the_same() {
    let config = Config::parse("\u{feff}[budget]\r\nsteps = 7\r\nusd = 3\r\n").unwrap();
    assert_eq!((config.budget.steps, config.budget.usd), (7, 3.0));
}

#[test]
fn the_starter_file_is_valid_as_it_is_and_with_every_key_switched_on() {
    let text = STARTER_FILES[0].1;
    assert_eq!(
        Config::parse(text).unwrap().budget.per_run(),
        Config::default().budget.per_run()
    );
    let switched_on = text.lines().map(|line| match line.strip_prefix("# ") {
        Some(key) if key.contains(" = ") => key,
        _ => line,
    });
    let config = Config::parse(&switched_on.collect::<Vec<_>>().join("\n")).unwrap();
    assert!(config.run.test_command.is_some());
}

#[test]
fn shares_round_down_and_leave_the_buffer() {
    let shares = Config::parse("budget.steps = 19").unwrap().budget.shares();
    let steps: Vec<u64> = shares
        .iter()
        .map(|share| share.budget.unwrap().steps)
        .collect();
    assert_eq!(steps, [1, 1, 6, 2, 3]);
}

#[test]
fn a_key_is_inherited_on_the_same_server_only() {
    let config = Config::parse(
        r#"
        model = { url = "https://a.example/v1", name = "small", api_key_secret = "A_KEY" }
        builder.model.ladder = [{ name = "large" }]
        critic.model = { url = "https://b.example/v1" }
        "#,
    )
    .unwrap();
    let summary = |role| -> Vec<_> {
        let rungs = config.ladder(role).into_iter();
        rungs
            .map(|rung| (rung.name, rung.api_key_secret.is_some()))
            .collect()
    };
    assert_eq!(
        summary(Role::Builder),
        [(Some("small".into()), true), (Some("large".into()), true)]
    );
    assert_eq!(summary(Role::Critic), [(None, false)]);
}

#[test]
fn the_bus_leaves_loopback_only_with_tls() {
    let bus = |text| Config::parse(text).map(|config| config.bus);
    let urls = bus("bus.url = ' nats://localhost:1 , tls://b.example'")
        .unwrap()
        .url;
    assert_eq!(urls, ["nats://localhost:1", "tls://b.example"]);
    let listen = bus("bus.listen = '10.0.0.1'").unwrap().listen.unwrap();
    assert_eq!(listen.to_string(), "10.0.0.1:4223");
    for (text, remedy) in [
        ("bus.url = ['nats://[::1]', 'nats://10.0.0.1']", "needs TLS"),
        ("bus.url = 'tls://me:secret@b.example'", "takes no login"),
        ("bus.url = 'b.example:4222'", "write it like"),
        ("bus.listen = 4223", "write it like"),
        (
            "bus = { url = 'tls://b.example', listen = '10.0.0.1' }",
            "remove bus.listen",
        ),
    ] {
        let error = bus(text).unwrap_err().to_string();
        assert!(error.contains(remedy), "{error}");
    }
}
