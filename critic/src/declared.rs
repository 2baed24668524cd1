//! Reads from a PRD which existing tests the work may change.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

const HEADINGS: [&str; 2] = ["teststhatmaychange", "maychangetests"];
const PATHS_MAX: usize = 50;

/// The paths listed under the heading "Tests that may change".
pub(crate) fn test_changes(prd: &str) -> Vec<String> {
    let (mut paths, mut heading, mut inside) = (Vec::new(), None::<String>, false);
    // Only what opens a list item is a path. The rest of the item is its reason.
    let mut opens_item = false;
    for event in Parser::new(prd) {
        match (event, &mut heading) {
            (Event::Start(Tag::Heading { .. }), _) => heading = Some(String::new()),
            (Event::End(TagEnd::Heading(_)), _) => {
                let text = heading.take().unwrap_or_default().to_lowercase();
                let letters: String = text.chars().filter(char::is_ascii_alphabetic).collect();
                inside = HEADINGS.contains(&letters.as_str());
            }
            (Event::Text(text) | Event::Code(text), Some(heading)) => heading.push_str(&text),
            (Event::Start(Tag::Item | Tag::Paragraph), None) => opens_item = inside,
            (Event::Text(text) | Event::Code(text), None) if std::mem::take(&mut opens_item) => {
                paths.extend(path_in(&text));
            }
            _ => {}
        }
    }
    paths.truncate(PATHS_MAX);
    paths
}

fn path_in(text: &str) -> Option<String> {
    let word = text
        .split_whitespace()
        .next()?
        .trim_end_matches([':', ',', '.']);
    let path = word.split("::").next()?;
    (path.contains(['.', '/']) && !path.eq_ignore_ascii_case("n/a")).then(|| path.to_owned())
}

#[cfg(test)]
mod tests {
    use super::test_changes;

    #[test]
    fn paths_that_open_an_item_under_the_heading_are_declared() {
        let prd = "## Scope\r\n- `tests/other.py`\r\n\r\n### 6. Tests That May Change\r\n\r\n\
            - `tests/test_tax.py::test_rate`: asserts the rate in `tax.py`\r\n\
            - tests/test_total.py, for the same reason\r\n\r\n## Metrics\r\n- `a.py`\r\n";
        assert_eq!(
            test_changes(prd),
            ["tests/test_tax.py", "tests/test_total.py"]
        );
    }

    #[test]
    fn saying_none_declares_none() {
        for text in ["None.", "N/A", "None; `tests/test_tax.py` stays as it is."] {
            assert!(
                test_changes(&format!("# Tests that may change\n\n{text}")).is_empty(),
                "{text}"
            );
        }
    }
}
