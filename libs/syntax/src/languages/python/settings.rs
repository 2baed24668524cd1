//! The parts of Python's manifests that steer tests.

use regex::regex;

use crate::{
    manifest::{Leave, Manifest, copy_keys},
    text::{file_name, survives},
};

const PYPROJECT_KEYS: [&str; 4] = [
    "tool.pytest",
    "tool.tox",
    "tool.coverage",
    "project.entry-points.pytest11",
];

pub(super) fn restore(manifest: &Manifest) -> Option<String> {
    let (after, leave) = (manifest.after, manifest.leave);
    match file_name(manifest.path) {
        "pyproject.toml" => {
            manifest.in_toml(|base, new| copy_keys(base, new, &PYPROJECT_KEYS, leave))
        }
        "setup.cfg" => setup_cfg(manifest.before.unwrap_or_default(), after, leave),
        _ => None,
    }
}

fn setup_cfg(before: &str, after: &str, leave: Leave) -> Option<String> {
    let (original, _) = split_runner_sections(before);
    let (offered, rest) = split_runner_sections(after);
    let stays = match leave {
        Leave::Nothing => original.trim() == offered.trim(),
        Leave::Growth => survives(original.split_whitespace(), offered.split_whitespace()),
        Leave::Changes => true,
    };
    (!stays).then(|| rest + &original)
}

fn split_runner_sections(text: &str) -> (String, String) {
    let (mut runner, mut rest) = (String::new(), String::new());
    let mut in_runner = false;
    for line in text.lines() {
        if line.starts_with('[') {
            in_runner = regex!(r"^\[(tool:pytest|coverage:|tox:|testenv)").is_match(line);
        }
        let section = if in_runner { &mut runner } else { &mut rest };
        section.push_str(line);
        section.push('\n');
    }
    (runner, rest)
}
