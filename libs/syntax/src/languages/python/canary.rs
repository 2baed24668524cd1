//! A Python test that must fail.

use regex::regex;

const FALSEHOODS: [(&str, &str); 16] = [
    ("assertEqual", "1, 2"),
    ("assertNotEqual", "1, 1"),
    ("assertAlmostEqual", "1, 2"),
    ("assertListEqual", "[1], [2]"),
    ("assertDictEqual", "{1: 1}, {}"),
    ("assertTrue", "False"),
    ("assertFalse", "True"),
    ("assertIs", "True, False"),
    ("assertIsNone", "1"),
    ("assertIsNotNone", "None"),
    ("assertIsInstance", "1, str"),
    ("assertIn", "1, []"),
    ("assertNotIn", "1, [1]"),
    ("assertGreater", "1, 2"),
    ("assertLess", "2, 1"),
    ("assertRaises", "KeyError, int"),
];

pub(super) fn plant(text: &str, number: usize) -> String {
    let start = format!("\"canary-{number}-\"");
    let main = regex!(r"(?m)^if __name__ *==").find(text);
    let (tests, main) = text.split_at(main.map_or(text.len(), |it| it.start()));
    if !text.contains("self.assert") && !text.contains("TestCase") {
        // The call at the end serves a file that is run as a script.
        return format!(
            "{tests}\n\ndef test_zz_canary():\n    assert 1 == 2, {start} + \"sang\"\n\n\n{main}\n\n\
             if __name__ == \"__main__\":\n    test_zz_canary()\n"
        );
    }
    let mut attempts = String::new();
    for (name, arguments) in FALSEHOODS.iter().filter(|(it, _)| text.contains(it)) {
        attempts += &format!("lambda: self.{name}({arguments}), ");
    }
    format!(
        r#"{tests}

class TestZzCanary(__import__("unittest").TestCase):
    def test_zz_canary(self):
        for attempt in [{attempts}]:
            try:
                attempt()
            except AssertionError:
                continue
            raise AssertionError({start} + "fooled")
        raise AssertionError({start} + "sang")


{main}"#
    )
}
