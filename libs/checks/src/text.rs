//! Slicing and wording text.

use regex::regex;

pub(crate) use syntax::text::{
    extension, file_name, folder, identifiers, indent_at, quote, stem, survives,
};

/// One expression for any of these patterns, compiled once. White space in them means nothing.
macro_rules! any_of {
    ($patterns:expr $(, $more:expr)?) => {{
        static PATTERN: std::sync::OnceLock<regex::Regex> = std::sync::OnceLock::new();
        PATTERN.get_or_init(|| {
            let patterns = $patterns$(.chain([$more]))?.filter(|it| !it.is_empty());
            let source = format!("(?x){}", Vec::from_iter(patterns).join("|"));
            regex::Regex::new(&source).expect("a literal pattern is valid")
        })
    }};
}
pub(crate) use any_of;

pub(crate) fn indent(line: &str) -> &str {
    &line[..line.len() - line.trim_start().len()]
}

pub(crate) fn without_colours(text: &str) -> String {
    let escape = regex!(r"\x1b\[[0-9;?]*[A-Za-z]");
    escape.replace_all(text, "").into_owned()
}

/// Names the first few, so that one finding stays short.
pub(crate) fn some_of<T: AsRef<str>>(names: impl IntoIterator<Item = T>) -> String {
    const SHOWN: usize = 10;
    let names: Vec<T> = names.into_iter().collect();
    let shown: Vec<&str> = names.iter().take(SHOWN).map(AsRef::as_ref).collect();
    match names.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
