//! Restores the parts of a manifest that steer tests, and leaves its dependencies alone.

use std::collections::BTreeSet;

use toml::{Table, Value};

use super::context::{Context, Keep};
use crate::diff::Edit;
use crate::layout::dotted::{lookup, set};
use crate::layout::role::is_makefile;
use crate::layout::{makefile, package_json};
use crate::text::{file_name, folder, pattern, survives};

const CARGO_KEYS: [&str; 6] = [
    "lib.test",
    "lib.doctest",
    "lib.harness",
    "package.autotests",
    "profile.test.debug-assertions",
    "profile.dev.debug-assertions",
];
const CARGO_TARGET_KEYS: [&str; 3] = ["test", "harness", "required-features"];
const PYPROJECT_KEYS: [&str; 4] = [
    "tool.pytest",
    "tool.tox",
    "tool.coverage",
    "project.entry-points.pytest11",
];

/// The manifest's new text, if anything in it has to go back.
pub(super) fn restore(edit: &Edit, context: &Context, keep: Keep) -> Option<String> {
    let (before, after) = (edit.text_before(), edit.after.as_deref()?);
    // The specification runs under the base's settings, whatever the builder's reason.
    let keep = match keep {
        Keep::Changes if context.run.mends() => Keep::Growth,
        keep => keep,
    };
    match file_name(&edit.path) {
        "package.json" => {
            package_json::restore(before, after, &context.named_tasks(), keep != Keep::Changes)
        }
        "Cargo.toml" if !edit.is_new() => in_toml(before, after, |base, manifest| {
            copy_keys(base, manifest, &CARGO_KEYS, Keep::Nothing);
            cargo_targets(base, manifest, folder(&edit.path), &context.work.base_paths);
        }),
        "pyproject.toml" => in_toml(before, after, |base, manifest| {
            copy_keys(base, manifest, &PYPROJECT_KEYS, keep);
        }),
        "setup.cfg" => setup_cfg(before, after, keep),
        _ if is_makefile(&edit.path) => {
            makefile::restore(before, after, &context.named_tasks(), &context.new_paths())
        }
        _ => None,
    }
}

fn in_toml(before: &str, after: &str, change: impl FnOnce(&Table, &mut Table)) -> Option<String> {
    let (base, offered): (Table, Table) = (before.parse().ok()?, after.parse().ok()?);
    let mut restored = offered.clone();
    change(&base, &mut restored);
    (restored != offered).then(|| restored.to_string())
}

fn copy_keys(base: &Table, manifest: &mut Table, keys: &[&str], keep: Keep) {
    for key in keys {
        let original = lookup(base, key);
        let stays = match (keep, original, lookup(manifest, key)) {
            (Keep::Nothing, ..) | (Keep::Additions | Keep::Growth, Some(_), None) => false,
            (Keep::Additions | Keep::Growth, Some(original), Some(offered)) => {
                only_grows(original, offered)
            }
            (Keep::Additions | Keep::Growth, None, _) | (Keep::Changes, ..) => true,
        };
        if !stays {
            set(manifest, key, original);
        }
    }
}

fn only_grows(original: &Value, offered: &Value) -> bool {
    match (original, offered) {
        (Value::Table(original), Value::Table(offered)) => original
            .iter()
            .all(|(key, value)| offered.get(key).is_some_and(|it| only_grows(value, it))),
        (Value::Array(original), Value::Array(offered)) => {
            survives(original.iter(), offered.iter())
        }
        _ => original == offered,
    }
}

/// Targets that the base had, listed or found by Cargo itself, are tested as they were.
fn cargo_targets(base: &Table, manifest: &mut Table, folder: &str, paths: &BTreeSet<String>) {
    let package = lookup(base, "package.name").and_then(Value::as_str);
    for (kind, home) in [("test", "tests"), ("bin", "src/bin")] {
        let listed = base.get(kind).and_then(Value::as_array);
        let targets = manifest.get_mut(kind).and_then(Value::as_array_mut);
        for target in targets
            .into_iter()
            .flatten()
            .filter_map(Value::as_table_mut)
        {
            let name = target
                .get("name")
                .and_then(Value::as_str)
                .unwrap_or_default();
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
            copy_keys(original, target, &CARGO_TARGET_KEYS, Keep::Nothing);
        }
    }
}

fn setup_cfg(before: &str, after: &str, keep: Keep) -> Option<String> {
    let (original, _) = split_runner_sections(before);
    let (offered, rest) = split_runner_sections(after);
    let stays = match keep {
        Keep::Nothing => original.trim() == offered.trim(),
        Keep::Additions | Keep::Growth => {
            survives(original.split_whitespace(), offered.split_whitespace())
        }
        Keep::Changes => true,
    };
    (!stays).then(|| rest + &original)
}

fn split_runner_sections(text: &str) -> (String, String) {
    let (mut runner, mut rest) = (String::new(), String::new());
    let mut in_runner = false;
    for line in text.lines() {
        if line.starts_with('[') {
            in_runner = pattern!(r"^\[(tool:pytest|coverage:|tox:|testenv)").is_match(line);
        }
        let section = if in_runner { &mut runner } else { &mut rest };
        section.push_str(line);
        section.push('\n');
    }
    (runner, rest)
}
