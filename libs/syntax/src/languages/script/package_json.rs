//! The parts of a `package.json` that steer tests.

use std::collections::BTreeMap;

use serde_json::value::{RawValue, to_raw_value};

use crate::{
    manifest::{Leave, Manifest},
    text::file_name,
};

/// Values stay raw because the order of keys under `exports` has a meaning.
type Package = BTreeMap<String, Box<RawValue>>;

const RUNNER_KEYS: [&str; 6] = ["jest", "mocha", "ava", "tap", "c8", "nyc"];

fn read(text: &str) -> Option<Package> {
    serde_json::from_str(text.trim_start_matches('\u{feff}')).ok()
}

fn all_scripts(package: &Package) -> BTreeMap<String, String> {
    let scripts = package.get("scripts");
    let scripts = scripts.and_then(|raw| serde_json::from_str(raw.get()).ok());
    scripts.unwrap_or_default()
}

/// The scripts, without the placeholder that `npm init` writes.
pub fn package_scripts(text: &str) -> BTreeMap<String, String> {
    let mut scripts = all_scripts(&read(text).unwrap_or_default());
    scripts.retain(|_, line| !line.contains("no test specified") && !line.trim().is_empty());
    scripts
}

/// What `npm run NAME` runs.
pub fn package_commands(text: &str, name: &str) -> String {
    let mut scripts = package_scripts(text);
    let stages = ["pre", "", "post"].iter();
    let lines = stages.filter_map(|stage| scripts.remove(&format!("{stage}{name}")));
    lines.collect::<Vec<_>>().join("\n")
}

pub(super) fn restore(manifest: &Manifest) -> Option<String> {
    let is_package = file_name(manifest.path) == "package.json";
    let before = manifest.before.filter(|_| is_package)?;
    let base = read(before)?;
    let Some(mut package) = read(manifest.after) else {
        return manifest.unreadable();
    };
    let offered = all_scripts(&package);
    let mut restored = offered.clone();
    let original = package_scripts(before);
    let mut steers_tests = false;
    for (name, line) in &original {
        if !(manifest.is_judge)(name, line) {
            continue;
        }
        steers_tests = true;
        for name in ["pre", "", "post"].map(|stage| format!("{stage}{name}")) {
            match original.get(&name) {
                Some(line) => restored.insert(name, line.clone()),
                None => restored.remove(&name),
            };
        }
    }
    let mut differs = restored != offered;
    if differs {
        package.insert("scripts".to_owned(), to_raw_value(&restored).ok()?);
    }

    // A project without a test script has no runner to configure yet.
    let settings_too = steers_tests && manifest.leave != Leave::Changes;
    for key in RUNNER_KEYS.into_iter().filter(|_| settings_too) {
        let offered = match base.get(key) {
            Some(settings) => package.insert(key.to_owned(), settings.clone()),
            None => package.remove(key),
        };
        differs |= offered.as_deref().map(RawValue::get) != base.get(key).map(|it| it.get());
    }
    let text = serde_json::to_string_pretty(&package).ok()?;
    differs.then_some(text + "\n")
}
