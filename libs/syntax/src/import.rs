//! One import statement.

use crate::text::words;

/// Where it lists names, `list` is what stands before and after them.
#[derive(Clone, Debug)]
pub(crate) struct Import {
    pub(crate) text: String,
    pub(crate) list: Option<(String, String)>,
    /// Each entry of the list or, with no list, the one name that it binds.
    pub(crate) entries: Vec<String>,
}

/// `a as b` binds `b`.
pub(crate) fn bound_by(entry: &str) -> &str {
    words(entry).last().unwrap_or_default()
}

/// Nested lists, comments and `*` are left as they are written.
pub(crate) fn is_plain(statement: &str) -> bool {
    !statement.contains(['*', '#']) && statement.matches('{').count() < 2
}

/// The part of a statement without a list that ends in the name it binds.
pub(crate) fn binding(statement: &str) -> &str {
    let binding = statement.split(['=', '"', '\'']).next().unwrap_or_default();
    binding.trim_end().trim_end_matches(" from")
}

impl Import {
    pub(crate) fn single(statement: &str, binding: &str) -> Import {
        Import {
            text: statement.to_owned(),
            list: None,
            entries: vec![bound_by(binding).to_owned()],
        }
    }

    pub(crate) fn listing(statement: &str, head: &str, list: &str, tail: &str) -> Import {
        let entries = list.split(',').map(str::trim).filter(|it| !it.is_empty());
        Import {
            text: statement.to_owned(),
            list: Some((head.to_owned(), tail.to_owned())),
            entries: entries.map(str::to_owned).collect(),
        }
    }

    /// A statement whose list, if it has one, is in braces.
    pub(crate) fn braced(statement: &str) -> Import {
        if let Some((head, rest)) = statement.split_once('{')
            && let Some((list, tail)) = rest.split_once('}')
            && is_plain(statement)
        {
            return Import::listing(statement, head, list, tail);
        }
        Import::single(statement, binding(statement))
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().map(|entry| bound_by(entry))
    }

    pub(crate) fn has_source_of(&self, other: &Import) -> bool {
        let source = |import: &Import| {
            let (head, tail) = import.list.as_ref()?;
            Some(words(&format!("{head} {tail}")).collect::<String>())
        };
        source(self).is_some() && source(self) == source(other)
    }
}
