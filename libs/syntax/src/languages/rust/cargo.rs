//! Cargo projects.

use std::collections::BTreeSet;

use toml::{Table, Value};

use crate::{
    manifest::{Leave, Manifest, copy_keys, lookup},
    project::Project,
    text::{file_name, folder, quote},
};

const CARGO_KEYS: [&str; 6] = [
    "lib.test",
    "lib.doctest",
    "lib.harness",
    "package.autotests",
    "profile.test.debug-assertions",
    "profile.dev.debug-assertions",
];

const CARGO_TARGET_KEYS: [&str; 3] = ["test", "harness", "required-features"];

pub(super) fn test_command(project: &Project) -> Option<String> {
    if !project.has("Cargo.toml") {
        return None;
    }
    let manifest: Table = project.text("Cargo.toml").parse().unwrap_or_default();
    match manifest.contains_key("workspace") {
        true => Some("cargo test --workspace".to_owned()),
        false => Some("cargo test".to_owned()),
    }
}

/// Cargo trusts file times, which a test can set, and a test can replace its own binary. Without
/// their fingerprints the project's own crates are always rebuilt, while dependencies stay warm.
pub(super) fn forget_own_builds(project: &Project) -> Option<String> {
    let (mut targets, mut fingerprints) = (Vec::new(), Vec::new());
    for path in project.paths_named("Cargo.toml") {
        targets.push(quote(&format!("./{}target", folder(path))));
        let manifest: Table = project.text(path).parse().unwrap_or_default();
        if let Some(name) = lookup(&manifest, "package.name").and_then(Value::as_str) {
            let any_hash = "?".repeat(16);
            let folders = quote(&format!("*/.fingerprint/{name}-{any_hash}"));
            fingerprints.push(format!("-path {folders}"));
        }
    }
    if fingerprints.is_empty() {
        return None;
    }
    let (targets, fingerprints) = (targets.join(" "), fingerprints.join(" -o "));
    let binaries = "-path '*/target/debug/*' -o -path '*/target/release/*'";
    Some(format!(
        r#"for target in {targets}; do
    [ -d "$target" ] || continue
    find "$target" -maxdepth 4 \( {fingerprints} \) -prune -exec rm -rf {{}} + || exit
    find "$target" -maxdepth 2 ! -type d \( {binaries} \) -delete || exit
done"#
    ))
}

pub(super) fn restore(manifest: &Manifest) -> Option<String> {
    if file_name(manifest.path) != "Cargo.toml" || manifest.before.is_none() {
        return None;
    }
    manifest.in_toml(|base, new| {
        copy_keys(base, new, &CARGO_KEYS, Leave::Nothing);
        cargo_targets(base, new, folder(manifest.path), manifest.base_paths);
    })
}

/// Targets that the base had, listed or found by Cargo itself, are tested as they were.
fn cargo_targets(base: &Table, manifest: &mut Table, folder: &str, paths: &BTreeSet<String>) {
    let package = lookup(base, "package.name").and_then(Value::as_str);
    for (kind, home) in [("test", "tests"), ("bin", "src/bin")] {
        let listed = base.get(kind).and_then(Value::as_array);
        let targets = manifest.get_mut(kind).and_then(Value::as_array_mut);
        let targets = targets.into_iter().flatten();
        for target in targets.filter_map(Value::as_table_mut) {
            let name = target.get("name").and_then(Value::as_str).unwrap_or("");
            let mut originals = listed.into_iter().flatten().filter_map(Value::as_table);
            let original = originals.find(|it| it.get("name") == target.get("name"));
            let was_found = paths.contains(&format!("{folder}{home}/{name}.rs"))
                || paths.contains(&format!("{folder}{home}/{name}/main.rs"))
                || (package == Some(name) && paths.contains(&format!("{folder}src/main.rs")));
            if original.is_none() && !was_found {
                continue;
            }
            let unlisted = Table::new();
            let original = original.unwrap_or(&unlisted);
            copy_keys(original, target, &CARGO_TARGET_KEYS, Leave::Nothing);
        }
    }
}
