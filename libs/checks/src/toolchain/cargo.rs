//! Cargo projects.

use toml::Table;

use super::Toolchain;
use crate::text::quote;
use crate::text::{file_name, folder};

pub(super) fn test_command(project: &Toolchain) -> Option<String> {
    if !project.has("Cargo.toml") {
        return None;
    }
    let manifest: Table = project.text("Cargo.toml").parse().unwrap_or_default();
    let scope = if manifest.contains_key("workspace") {
        " --workspace"
    } else {
        ""
    };
    Some(format!("cargo test{scope}"))
}

/// Cargo trusts file times, which a test can set, and a test can replace its own binary. Without
/// their fingerprints the project's own crates are always rebuilt, while dependencies stay warm.
pub(super) fn forget_own_builds(project: &Toolchain) -> Vec<String> {
    let (mut targets, mut fingerprints) = (Vec::new(), Vec::new());
    for path in project
        .paths
        .iter()
        .filter(|it| file_name(it) == "Cargo.toml")
    {
        targets.push(quote(&format!("./{}target", folder(path))));
        let manifest: Table = project.text(path).parse().unwrap_or_default();
        let name = manifest
            .get("package")
            .and_then(|it| it.get("name")?.as_str());
        if let Some(name) = name {
            let any_hash = "?".repeat(16);
            let folders = quote(&format!("*/.fingerprint/{name}-{any_hash}"));
            fingerprints.push(format!("-path {folders}"));
        }
    }
    if fingerprints.is_empty() {
        return Vec::new();
    }
    let (targets, fingerprints) = (targets.join(" "), fingerprints.join(" -o "));
    let binaries = "-path '*/target/debug/*' -o -path '*/target/release/*'";
    vec![
        format!("find {targets} -maxdepth 4 \\( {fingerprints} \\) -prune -exec rm -rf {{}} +"),
        format!("find {targets} -maxdepth 2 ! -type d \\( {binaries} \\) -delete"),
    ]
}
