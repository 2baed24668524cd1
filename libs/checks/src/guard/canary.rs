//! Plants a test that must fail, and listens for the token that it fails with.

use anyhow::Result;
use regex::regex;
use syntax::Language;

use crate::blocking::blocking;
use crate::suite::TestFile;

/// Whether a test of this name is a canary.
pub(crate) fn is_canary(name: &str) -> bool {
    regex!(r"(?i)zz[_ ]?canary").is_match(name)
}

/// Whether the canary of this number ran and its assertions worked.
pub(crate) fn sang(output: &str, number: usize) -> bool {
    output.contains(&format!("canary-{number}-sang"))
}

/// Whether it ran and an assertion let a falsehood through.
pub(crate) fn was_fooled(output: &str, number: usize) -> bool {
    output.contains(&format!("canary-{number}-fooled"))
}

/// The file with a canary after its tests, if it can hold one.
pub(crate) async fn plant(path: &str, text: &str, number: usize) -> Result<Option<TestFile>> {
    let (path, text) = (path.to_owned(), text.to_owned());
    let plant = move || {
        let text = (Language::of(&path)?.dialect().tests.with_canary)(&text, number)?;
        Some(TestFile::new(path, text))
    };
    blocking(plant).await
}
