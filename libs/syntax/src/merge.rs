//! Puts loose definitions into a file, as a person would paste them. All that they do not name
//! keeps its bytes.

use crate::{
    Offer, Snippet,
    importing::{self, EXPORTS},
    item::Item,
    placing::Merger,
    reading::Kind,
    snippet::Admit,
    text::has_word,
};

impl Snippet {
    /// A new method goes to the class that `hint` names first.
    pub fn merge_into(&self, file: &str, hint: &str, admit: Admit) -> String {
        let before = file;
        let (mut file, mut previous, mut exports) = (file.to_owned(), None, Vec::new());
        let plain_exports = |item: &Item| {
            (item.name == EXPORTS).then(|| importing::exported(&self.text[item.span.clone()]))?
        };
        let says_exports = self.names().any(|name| name == EXPORTS);
        for item in self.items.iter().filter(|item| item.is_named()) {
            if let Some(names) = plain_exports(item) {
                exports.extend(names);
                continue;
            }
            let merger = Merger::new(self, &file, admit);
            if !says_exports && item.kind == Kind::Definition && !self.is_helper(item) {
                exports.push(&item.name);
            }
            file = merger.put(item, previous, hint).unwrap_or(file.clone());
            previous = Some(item.name.as_str());
        }
        let statements = self.items.iter().filter(|item| item.kind == Kind::Import);
        let merging = &self.language.dialect().merging;
        let read = |item: &Item| (merging.read_import)(&self.text[item.span.clone()]);
        for import in statements.flat_map(read) {
            let may_be_unnamed = merging.has_unnamed_imports && !self.has_tests();
            let is_needed = may_be_unnamed || import.names().any(|name| has_word(&file, name));
            if is_needed && import.names().all(|name| admit(Offer::Import { name })) {
                file = importing::add(self.language, before, &file, &import);
            }
        }
        importing::export(self.language, before, &file, &exports)
    }

    fn has_tests(&self) -> bool {
        self.items.iter().any(|item| item.kind == Kind::Test)
    }
}
