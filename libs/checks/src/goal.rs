//! The little that a goal's words can settle without a model. Each rule errs towards letting
//! the work go on.

use std::collections::BTreeSet;

use regex::regex;

use crate::text::{identifiers, stem};

/// Words that agree this far, or to the end of the shorter, are taken for one word.
const STEM_CHARS: usize = 4;
const WORD_CHARS_MIN: usize = 3;

/// Words that say nothing of what is to be built, or that any test's code has.
const FILLER: &str = "the and for that with from this when which into its new also should it to of \
    add return function method feature support missing thing code change implement work file \
    line call def self assert equal test true false none";

/// The words listed are English, so a goal in another script gets the benefit of the doubt.
pub(crate) fn may_be_about_tests<'a>(goal: &str, mut paths: impl Iterator<Item = &'a str>) -> bool {
    let about_tests = regex!(
        r"(?ix) \b((py|doc|unit)?test|specs?\b|cover|assert|fixture|mock|flak|snapshot|regression
        | suite|ci\b|verif|prove|exercis|edge\ case|prueba)"
    );
    about_tests.is_match(goal)
        || goal.chars().any(|it| it.is_alphabetic() && !it.is_ascii())
        || paths.any(|path| identifiers(goal).contains(stem(path)) && goal.contains('.'))
}

/// Whether the goal asks for something new, for no repair, and shares no word with the failures.
pub(crate) fn is_unrelated(goal: &str, failures: &str) -> bool {
    let code = regex!(r"`([^`]+)`|(\w+)\(|\b([a-z]+_\w+)|--([\w-]+)");
    let repair = regex!(r"(?i)\b(test|fix|mend|repair|bug|fail|pass|green|red\b|broke|suite)");
    let named = code.captures_iter(goal).map(|it| it.extract::<1>().1[0]);
    let mut wanted = Vec::from_iter(named.flat_map(words));
    let asks_for_more = !wanted.is_empty() || regex!(r"(?i)^add\b").is_match(goal);
    let is_telling = |word: &String| {
        let mut filler = FILLER.split_whitespace();
        word.len() >= WORD_CHARS_MIN
            && !filler.any(|it| it == word.trim_end_matches('s') || it == word)
    };
    wanted.extend(words(goal).filter(is_telling));
    let said = BTreeSet::from_iter(words(failures));
    let is_akin = |word: &str, other: &str| {
        let letters = word.chars().zip(other.chars());
        let shared = letters.take_while(|(a, b)| a == b).count();
        let shorter = word.len().min(other.len().max(WORD_CHARS_MIN));
        shared >= STEM_CHARS.min(shorter)
    };
    let is_said = |word: &String| said.iter().any(|other| is_akin(word, other));
    asks_for_more && !wanted.is_empty() && !repair.is_match(goal) && !wanted.iter().any(is_said)
}

fn words(text: &str) -> impl Iterator<Item = String> {
    let words = regex!(r"\p{Lu}?\p{Ll}+|\p{Lu}+").find_iter(text);
    words.map(|word| word.as_str().to_lowercase())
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
            ("Add a triple function", true),
            ("Add subtraction", false),
            ("Add the missing feature", false),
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
