//! An agent's tool call in our own terms, so that the deny-list and the modes can judge it.

use std::path::Path;

use acp::{Action, Kind};
use files::Tree;
use policy::{Denial, Risk};
use serde_json::{Value, json};
use tools::CommonTool::{self, EditFile, FetchUrl, ReadFile, Run, SearchFiles, WriteFile};

/// Our nearest tool's name and risk, and its arguments.
pub(super) fn translate(action: &Action) -> (&'static str, Risk, Value) {
    let (title, path) = (&action.title, action.paths.join(", "));
    let ours = |tool: CommonTool, arguments| (tool.name(), tool.definition().risk, arguments);
    if let Some(command) = &action.command {
        return ours(Run, json!({"command": command}));
    }
    let raw = || json!({"title": title, "input": action.input.to_string()});
    match (action.kind, &action.edit) {
        (Kind::Edit, Some(edit)) => match &edit.old {
            Some(old) => ours(EditFile, json!({"path": path, "old": old, "new": edit.new})),
            None => ours(WriteFile, json!({"path": path, "content": edit.new})),
        },
        (Kind::Edit, None) if !path.is_empty() => ours(EditFile, json!({"path": path})),
        (Kind::Delete, _) => ("delete_file", Risk::Other, json!({"path": path})),
        (Kind::Move, _) => ("move_file", Risk::Other, json!({"path": path})),
        (Kind::Read, _) => ours(ReadFile, json!({"path": path, "title": title})),
        (Kind::Search, _) => ours(SearchFiles, json!({"title": title})),
        (Kind::Think, _) => ("think", Risk::Other, json!({"title": title})),
        (Kind::Fetch, _) => {
            let url = action.input["url"].as_str().unwrap_or(title);
            ours(FetchUrl, json!({"url": url}))
        }
        (Kind::Execute, _) => ours(Run, raw()),
        _ => ("other", Risk::Other, raw()),
    }
}

/// What the call was about, in a few words.
pub(super) fn subject(action: &Action, root: &Path) -> String {
    let short = |path: &String| match Path::new(path).strip_prefix(root) {
        Ok(inside) => inside.display().to_string(),
        Err(_) => path.clone(),
    };
    match &action.command {
        Some(command) => command.clone(),
        None if action.paths.is_empty() || action.kind == Kind::Search => action.title.clone(),
        None => action
            .paths
            .iter()
            .map(short)
            .collect::<Vec<_>>()
            .join(", "),
    }
}

pub(super) fn changes_files(action: &Action) -> bool {
    matches!(action.kind, Kind::Edit | Kind::Delete | Kind::Move) || action.edit.is_some()
}

/// Whether it only looks, and so claims no effect that could be verified.
pub(super) fn only_looks(action: &Action) -> bool {
    let looks = matches!(
        action.kind,
        Kind::Read | Kind::Search | Kind::Think | Kind::Fetch
    );
    looks && action.command.is_none() && action.edit.is_none()
}

/// Why the deny-list forbids the call, if it does.
pub(super) fn denial(action: &Action, tree: &Tree, root: &Path) -> Option<String> {
    let of_command = match &action.command {
        Some(command) => policy::check_command(command, root).err(),
        // Some agents give the command only as the title, and others put prose there.
        None if action.kind == Kind::Execute => policy::check_command(&action.title, root)
            .err()
            .filter(|denial| !matches!(denial, Denial::Unreadable { .. })),
        None => None,
    };
    let of_path = |path: &String| match tree.resolve(path).map(|path| policy::check_write(&path)) {
        Err(outside) => Some(outside.to_string()),
        // Removing one is how a refused commit is put right.
        Ok(Err(Denial::SecretFile { .. })) if action.kind == Kind::Delete => None,
        Ok(checked) => checked.err().map(|denial| denial.to_string()),
    };
    let mut written = action.paths.iter().filter(|_| changes_files(action));
    of_command
        .map(|denial| denial.to_string())
        .or_else(|| written.find_map(of_path))
}
