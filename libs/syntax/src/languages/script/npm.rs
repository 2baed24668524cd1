//! Sets up and tests a project that has a `package.json`.

use serde_json::Value;

use super::package_json::package_scripts;
use crate::project::{Project, Step};

const INSTALL: &str = "npm install --no-package-lock --prefer-offline --no-audit --no-fund";

pub(super) fn test_command(project: &Project) -> Option<String> {
    if package_scripts(project.text("package.json")).contains_key("test") {
        let is_yarn = project.has(".yarnrc.yml");
        return Some(if is_yarn { "yarn test" } else { "npm test" }.to_owned());
    }
    if project.has("pnpm-workspace.yaml") {
        return Some("pnpm --recursive test".to_owned());
    }
    lists(project, "workspaces").then(|| "npm test --workspaces --if-present".to_owned())
}

pub(super) fn setup(project: &Project) -> Option<Step> {
    let is_workspace = lists(project, "workspaces") || project.has("pnpm-workspace.yaml");
    let kinds = [
        "dependencies",
        "devDependencies",
        "optionalDependencies",
        "peerDependencies",
    ];
    if !is_workspace && !kinds.iter().any(|kind| lists(project, kind)) {
        return None;
    }
    let with = |tool: &str| {
        format!("if command -v {tool}; then {tool} install --frozen-lockfile; else {INSTALL}; fi")
    };
    let command = if project.has("package-lock.json") || project.has("npm-shrinkwrap.json") {
        "npm ci --prefer-offline --no-audit --no-fund".to_owned()
    } else if project.has("pnpm-lock.yaml") {
        with("pnpm")
    } else if project.has("yarn.lock") {
        with("yarn")
    } else {
        INSTALL.to_owned()
    };
    // Install hooks, a workspace's too, and Yarn's loader write outside `node_modules`.
    let scripts = package_scripts(project.text("package.json"));
    let hooks = [
        "preinstall",
        "install",
        "postinstall",
        "prepare",
        "prepublish",
    ];
    let has_hooks = hooks.iter().any(|hook| scripts.contains_key(*hook));
    let lasts = !is_workspace && !has_hooks && !project.has(".yarnrc.yml");
    Some(Step { command, lasts })
}

fn lists(project: &Project, key: &str) -> bool {
    let package: Value = serde_json::from_str(project.text("package.json")).unwrap_or_default();
    match &package[key] {
        Value::Object(entries) => !entries.is_empty(),
        Value::Array(entries) => !entries.is_empty(),
        _ => false,
    }
}
