//! Finds a file's tests.

use std::ops::Range;

use crate::{Case, InlineTests, Language, cases::Marks, tokens::walk};

impl Language {
    pub fn cases(self, text: &str) -> Vec<Case> {
        let tree = self.parse(text);
        let (mut cases, mut marks): (Vec<Case>, _) = (Vec::new(), Marks::new());
        for node in walk(tree.root_node(), |_| true) {
            let is_inside = |last: &Case| last.range.contains(&node.start_byte());
            if !cases.last().is_some_and(is_inside) {
                cases.extend((self.dialect().tests.find)(node, text, &mut marks));
            }
        }
        cases
    }

    pub fn inline_tests(self) -> Option<&'static InlineTests> {
        self.dialect().tests.inline.as_ref()
    }

    /// The items at the top of a source file that only its tests see.
    pub fn test_sections(self, text: &str) -> Vec<Range<usize>> {
        let sections = |inline: &InlineTests| (inline.sections)(self.parse(text).root_node(), text);
        self.inline_tests().map_or_else(Vec::new, sections)
    }

    /// The first words of a code block that holds a test like those in `file`, of `name` if any.
    pub fn start_of_test(self, file: &str, name: Option<&str>) -> String {
        (self.dialect().merging.start_of_test)(file, name)
    }
}
