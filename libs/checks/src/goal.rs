//! The little that a goal's words can settle without a model. Each rule errs towards letting
//! the work go on.

use std::collections::BTreeSet;

use crate::text::{identifiers, pattern, stem};

/// Words that agree this far are taken for one word.
const STEM_CHARS: usize = 4;

/// The words listed are English, so a goal in another script gets the benefit of the doubt.
pub(crate) fn may_be_about_tests<'a>(goal: &str, mut paths: impl Iterator<Item = &'a str>) -> bool {
    let about_tests = pattern!(
        r"(?ix) test | \b(specs?|cover|assert|fixture|mock|flak|snapshot|regression|suite|ci\b
        | verif|prove|exercis|edge\ case|prueba)"
    );
    about_tests.is_match(goal)
        || goal.chars().any(|it| it.is_alphabetic() && !it.is_ascii())
        || paths.any(|path| identifiers(goal).contains(stem(path)) && goal.contains('.'))
}

/// Whether the goal names some code, asks for no repair, and shares no word with the failures.
pub(crate) fn is_unrelated(goal: &str, failures: &str) -> bool {
    let code = pattern!(r"`([^`]+)`|(\w+)\(|\b([a-z]+_\w+)|--([\w-]+)");
    let repair = pattern!(r"(?i)test|\b(fix|mend|repair|bug|fail|pass|green|red\b|broke|suite)");
    let named = code.captures_iter(goal).map(|it| it.extract::<1>().1[0]);
    let mut wanted = BTreeSet::from_iter(named.flat_map(stems));
    if wanted.is_empty() || repair.is_match(goal) {
        return false;
    }
    let filler = [
        "that", "with", "from", "retu", "func", "file", "line", "call", "when", "this",
    ];
    let is_telling = |it: &String| it.len() >= STEM_CHARS && !filler.contains(&it.as_str());
    wanted.extend(stems(goal).into_iter().filter(is_telling));
    wanted.is_disjoint(&stems(failures))
}

fn stems(text: &str) -> BTreeSet<String> {
    let words = pattern!(r"\p{Lu}?\p{Ll}+|\p{Lu}+").find_iter(text);
    let stem = |word: &str| word.to_lowercase().chars().take(STEM_CHARS).collect();
    words.map(|word| stem(word.as_str())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_goal_that_plainly_asks_for_something_else_is_unrelated() {
        let failures = "FAIL: test_rounding (test_prices.Prices)\n  return self.sub(1)";
        for (goal, want) in [
            ("Add triple(n)", true),
            ("Add a `greet` function that returns a name", true),
            ("Add sub(a, b)", false),
            ("Add to_cents, for prices", false),
            ("Add triple(n) and fix the rest", false),
            ("Make it work", false),
            ("挨拶を日本語にする", false),
        ] {
            assert_eq!(is_unrelated(goal, failures), want, "{goal}");
        }
    }
}
