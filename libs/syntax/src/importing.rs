//! Keeps a file's imports and exports in step with its definitions.

use std::collections::BTreeSet;

use crate::{
    Language,
    import::{Import, bound_by},
    item::Item,
    reading::Kind,
    text::{indent_at, line_end, spliced, words},
};

pub(crate) const EXPORTS: &str = "module.exports";

/// The statement with other entries in its list.
fn with(language: Language, import: &Import, entries: &[String]) -> String {
    let list = (language.dialect().merging.list_imports)(entries);
    match &import.list {
        Some((head, tail)) => format!("{head}{list}{tail}"),
        None => import.text.clone(),
    }
}

fn imports(language: Language, text: &str) -> Vec<(Item, Import)> {
    let items = language.items(text).into_iter();
    let statements = items.filter(|item| item.kind == Kind::Import);
    let read = |item: Item| {
        let imports = (language.dialect().merging.read_import)(&text[item.span.clone()]);
        imports.into_iter().map(move |it| (item.clone(), it))
    };
    statements.flat_map(read).collect()
}

/// The file, importing what `wanted` does. A name from the same place that was used `before` and
/// is not now goes: it was renamed.
pub(crate) fn add(language: Language, before: &str, file: &str, wanted: &Import) -> String {
    let (present, defined) = (imports(language, file), language.names(file));
    let is_new = |entry: &&String| {
        let mut imported = present.iter().flat_map(|(_, import)| import.names());
        !defined.contains(bound_by(entry)) && !imported.any(|name| name == bound_by(entry))
    };
    let new = Vec::from_iter(wanted.entries.iter().filter(is_new).cloned());
    if new.is_empty() || file.contains(&wanted.text) {
        return file.to_owned();
    }
    if let Some((item, same)) = present.iter().find(|(_, it)| it.has_source_of(wanted)) {
        let is_used =
            |text: &str, entry: &str| words(text).filter(|it| *it == bound_by(entry)).count() > 1;
        let stays = |entry: &&String| is_used(file, entry) || !is_used(before, entry);
        let kept = same.entries.iter().filter(stays).cloned();
        let entries = Vec::from_iter(kept.chain(new));
        return spliced(file, item.span.clone(), &with(language, same, &entries));
    }
    let statement = with(language, wanted, &new);
    if let Some((last, _)) = present.last() {
        let end = line_end(file, last.span.end);
        return spliced(file, end..end, &format!("\n{statement}"));
    }
    // After what must come first: a docstring, a directive or a package clause.
    let items = language.items(file);
    let first = items.iter().find(|item| item.kind != Kind::Other);
    let start = first.map_or(file.len(), |item| item.start);
    spliced(file, start..start, &format!("{statement}\n\n"))
}

impl Language {
    /// Has a test file import those of a module's `names` that it has come to use since `before`,
    /// from where it imports another of them. In some languages the module's `path` will do.
    pub fn import_used(
        self,
        before: &str,
        file: &str,
        path: &str,
        names: &BTreeSet<String>,
    ) -> String {
        let is_theirs = |import: &Import| {
            import.list.is_some() && import.names().any(|name| names.contains(name))
        };
        let merging = &self.dialect().merging;
        let by_path = || (merging.read_import)(&(merging.import_from)(path)?).pop();
        let mut present = imports(self, file).into_iter().map(|(_, import)| import);
        let Some(model) = present.find(is_theirs).or_else(by_path) else {
            return file.to_owned();
        };
        let is_new = |name: &&String| {
            bare_uses(file, name) > bare_uses(before, name) && !model.names().any(|it| it == *name)
        };
        let used = names.iter().filter(is_new);
        let entries = Vec::from_iter(model.entries.iter().chain(used).cloned());
        let wanted = Import {
            text: with(self, &model, &entries),
            entries,
            ..model
        };
        add(self, file, file, &wanted)
    }
}

/// As `name(`, `name.` or `name::`, and not as a member of something else.
fn bare_uses(text: &str, name: &str) -> usize {
    let is_bare = |&(at, _): &(usize, &str)| {
        let is_part = |letter: char| letter.is_alphanumeric() || "_.:".contains(letter);
        !text[..at].ends_with(is_part) && text[at + name.len()..].starts_with(['(', '.', ':'])
    };
    text.match_indices(name).filter(is_bare).count()
}

/// The names in `module.exports = { a, b }`, if it is that plain.
pub(crate) fn exported(statement: &str) -> Option<Vec<&str>> {
    let list = statement.split_once('{')?.1.split_once('}')?.0;
    let names = list.split(',').map(str::trim).filter(|it| !it.is_empty());
    let is_name = |name: &str| words(name).eq([name]);
    names.map(|it| is_name(it).then_some(it)).collect()
}

/// The file, exporting those of `more` that it has gained since `before`, and none that it lost.
pub(crate) fn export(language: Language, before: &str, file: &str, more: &[&str]) -> String {
    let items = language.items(file);
    let statement = items.iter().find(|item| item.name == EXPORTS);
    let Some((span, listed)) =
        statement.and_then(|item| Some((item.span.clone(), exported(&file[item.span.clone()])?)))
    else {
        return file.to_owned();
    };
    let (had, has) = (language.names(before), language.names(file));
    let mut names = listed.clone();
    names.retain(|name| has.contains(*name) || !had.contains(*name));
    let is_gained = |name: &&&str| has.contains(**name) && !had.contains(**name);
    let gained = more.iter().filter(is_gained);
    names.extend(gained.filter(|it| !listed.contains(it)));
    if names == listed {
        return file.to_owned();
    }
    let old = &file[span.clone()];
    let list = match old.find('\n') {
        Some(end) => {
            let indent = indent_at(old, end + 1);
            let lines = names.iter().map(|name| format!("{indent}{name},\n"));
            format!("\n{}", lines.collect::<String>())
        }
        None => format!(" {} ", names.join(", ")),
    };
    let end = if old.ends_with(';') { ";" } else { "" };
    spliced(file, span, &format!("{EXPORTS} = {{{list}}}{end}"))
}
