//! The bar rises: what the critic keeps finding in one kind of card is told to the next one.

use std::collections::BTreeSet;

use proto::{Judge, Review};

const TIMES_MIN: usize = 3;
/// One stubborn card is no pattern.
const CARDS_MIN: usize = 2;
const SHARED_WORDS_MIN: f64 = 0.5;
const LESSONS_MAX: usize = 3;

struct Pattern<'a> {
    /// The latest wording.
    text: &'a str,
    words: BTreeSet<String>,
    cards: Vec<u64>,
}

/// The commonest first. `reviews` are oldest first.
pub(crate) fn findings(reviews: &[Review]) -> Vec<String> {
    let mut patterns: Vec<Pattern> = Vec::new();
    let rejections = reviews
        .iter()
        .rev()
        .filter(|review| !review.accept && review.judge() == Judge::Model);
    for review in rejections {
        for text in &review.findings {
            let words = words(text);
            match patterns
                .iter_mut()
                .find(|pattern| are_alike(&pattern.words, &words))
            {
                Some(pattern) => pattern.cards.push(review.card_id),
                None => patterns.push(Pattern {
                    text,
                    words,
                    cards: vec![review.card_id],
                }),
            }
        }
    }
    patterns.retain(|pattern| {
        pattern.cards.len() >= TIMES_MIN && BTreeSet::from_iter(&pattern.cards).len() >= CARDS_MIN
    });
    patterns.sort_by_key(|pattern| std::cmp::Reverse(pattern.cards.len()));
    patterns
        .iter()
        .take(LESSONS_MAX)
        .map(|pattern| text::one_line(pattern.text, 300))
        .collect()
}

/// Paths, numbers and short words differ from card to card, or say nothing.
fn words(text: &str) -> BTreeSet<String> {
    let bare = text
        .split_whitespace()
        .map(|word| word.trim_matches(|letter: char| !letter.is_alphanumeric()));
    let telling = bare.filter(|word| word.len() > 3 && word.chars().all(char::is_alphabetic));
    telling
        .map(|word| word.to_lowercase().trim_end_matches('s').to_owned())
        .collect()
}

fn are_alike(one: &BTreeSet<String>, other: &BTreeSet<String>) -> bool {
    one.intersection(other).count() as f64 / one.union(other).count() as f64 >= SHARED_WORDS_MIN
}

#[cfg(test)]
mod tests {
    use super::*;

    fn recurring(found: &[(u64, &str)]) -> Vec<String> {
        let review = |&(card_id, text): &(u64, &str)| Review {
            card_id,
            judge: Judge::Model.into(),
            findings: vec![text.to_owned()],
            ..Review::default()
        };
        findings(&found.iter().map(review).collect::<Vec<_>>())
    }

    #[test]
    fn the_same_fault_in_other_files_and_words_is_one_lesson() {
        let found = [
            (1, "a.py: the error is swallowed silently."),
            (2, "docs/b.md: a figure has no source."),
            (2, "src/c.py line 9: errors are silently swallowed here"),
            (3, "d.py: this error is swallowed silently"),
        ];
        assert_eq!(recurring(&found), [found[3].1]);
        assert!(recurring(&found[..3]).is_empty());
    }

    #[test]
    fn one_stubborn_card_teaches_nothing() {
        assert!(recurring(&[(1, "the error is swallowed"); 3]).is_empty());
    }
}
