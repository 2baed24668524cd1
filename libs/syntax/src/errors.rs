//! The lines at which a file stops making sense.

use std::collections::BTreeSet;

use crate::Language;

/// Counted from 1, in order. A kind of file that is not known has none.
pub fn broken_lines(path: &str, text: &str) -> Vec<usize> {
    let text = text.trim_start_matches('\u{feff}');
    if path.ends_with(".json") {
        let error = serde_json::from_str::<serde_json::Value>(text).err();
        return Vec::from_iter(error.map(|error| error.line().max(1)));
    }
    if path.ends_with(".toml") {
        let error = text.parse::<toml::Table>().err();
        let before = error.and_then(|error| text.get(..error.span()?.start));
        return Vec::from_iter(before.map(|before| before.matches('\n').count() + 1));
    }
    Language::of(path).map_or_else(Vec::new, |language| language.broken_lines(text))
}

impl Language {
    pub(crate) fn broken_lines(self, text: &str) -> Vec<usize> {
        let tree = self.parse(text);
        let (mut rows, mut nodes) = (BTreeSet::new(), vec![tree.root_node()]);
        while let Some(node) = nodes.pop() {
            if node.is_error() || node.is_missing() {
                rows.insert(node.start_position().row);
                continue;
            }
            rows.extend((self.dialect().overlooked_error)(node));
            nodes.extend(node.children(&mut node.walk()));
        }
        rows.into_iter().map(|row| row + 1).collect()
    }
}
