//! The parts of a source file that exist only for its tests.

use std::{collections::BTreeMap, ops::Range};

#[derive(Default)]
pub struct TestCode {
    pub items: Vec<TestItem>,
    /// Where another item can go in the file itself, and in each inline module.
    pub scope_ends: BTreeMap<String, usize>,
    /// The imports among the tests. They are never restored, so they can follow moved code.
    pub imports: Vec<String>,
}

/// A test, or a function, constant, macro or module declaration that only tests see.
pub struct TestItem {
    /// The inline modules and `impl` around it, each followed by `::`.
    pub scope: String,
    pub name: String,
    pub range: Range<usize>,
    pub is_test: bool,
    pub is_module: bool,
}
