use serde_json::{Value, json};

use super::read;
use crate::fake_server::request;

const JSON: &str = r#"{"name": "run", "arguments": {"command": "ls"}}"#;
const XML: &str = "<function=run>\n<parameter=command>\nls\n</parameter>\n</function>";

fn expand(template: &str) -> String {
    let tagged = template.replace("TAGGED", "<tool_call>\nJSON\n</tool_call>");
    tagged.replace("JSON", JSON).replace("XML", XML)
}

/// A broken call's arguments appear as null.
#[track_caller]
fn check(template: &str, want_prose: &str, want_arguments: Value) {
    let content = read(&expand(template), &request().tools);
    let attempts = content.attempts.into_iter();
    let arguments = Value::from_iter(attempts.map(|it| it.arguments));
    let want = (expand(want_prose), want_arguments);
    assert_eq!((content.prose, arguments), want, "{template}");
}

/// The arguments of this many calls as `JSON` and `XML` write them.
fn listings(count: usize) -> Value {
    json!(vec![json!({ "command": "ls" }); count])
}

#[test]
fn calls_written_as_text_become_calls() {
    let encoded_twice = r#"{"name": "run", "parameters": "{\"command\": \"ls\"}"}"#;
    for (template, prose) in [
        ("JSON", ""),
        ("[JSON]", ""),
        (r#"{"type": "function", "function": JSON}"#, ""),
        (encoded_twice, ""),
        ("I will look.\nJSON\n", "I will look."),
        ("JSON\nThat lists files.", "That lists files."),
        ("```json\nJSON\n```", ""),
        ("TAGGED", ""),
        ("Running `ls`. TAGGED", "Running `ls`."),
        ("A stray ` mark.\nTAGGED", "A stray ` mark."),
        ("```\ncode\n```\nTAGGED", "```\ncode\n```"),
        ("<tool_call>JSON", ""),
        ("XML", ""),
        ("XML\n</tool_call>", ""),
        ("Now.\n<tool_call>\nXML\n</tool_call>", "Now."),
        (r#"<function=run>{"command": "ls"}</function>"#, ""),
    ] {
        check(template, prose, listings(1));
    }
    check("TAGGED\nXML\nJSON", "", listings(3));
}

#[test]
fn quoted_examples_stay_prose() {
    for template in [
        "Write this:\n```\nTAGGED\n```",
        "```json\nJSON\n```\nis the format.",
        "Format:\n~~~\nXML\n~~~",
        "Use `<tool_call>JSON</tool_call>` to call.",
        "The page said \"<tool_call>JSON</tool_call>\" there.",
        "> <tool_call>JSON</tool_call>",
        "For example:\nTAGGED",
        "Example:\nJSON",
        "One writes\nJSON\nand waits.",
        "JSON is a call.",
        "I would send JSON",
        "The <tool_call> tag marks a call.",
        r#"{"name": "Ada", "arguments": {}}"#,
        r#"{"name": "run", "description": "Runs", "parameters": {}}"#,
        "[]",
    ] {
        check(template, template, json!([]));
    }
}

#[test]
fn nothing_is_a_call_when_no_tools_are_offered() {
    assert!(read(&expand("TAGGED"), &[]).attempts.is_empty());
}

#[test]
fn calls_inside_thinking_do_not_run() {
    for (template, prose) in [
        ("<think>TAGGED</think>No.", "No."),
        ("<thinking>\nTAGGED\n</thinking>", ""),
        ("TAGGED\n</think>\nNo.", "No."),
        ("<think>TAGGED", ""),
    ] {
        check(template, prose, json!([]));
        let content = read(&expand(template), &request().tools);
        assert_eq!(content.reasoning, expand("TAGGED"));
    }
    check("Hm.<think>a</think>\nJSON", "Hm.", listings(1));
}

#[test]
fn markup_inside_arguments_is_data() {
    let command = "echo '</think> <think> ``` </tool_call>'";
    for template in ["TAGGED", "JSON", "XML"] {
        let text = expand(template).replace("ls", command);
        check(&text, "", json!([{ "command": command }]));
    }
}

#[test]
fn a_call_cut_anywhere_leaves_neither_call_nor_remains() {
    let name_last = r#"{"arguments": {"command": "ls"}, "name": "run"}"#;
    for (call, shortest) in [
        (format!("<tool_call>\n{JSON}"), 5),
        (format!("<tool_call>{XML}"), 20),
        (JSON.to_owned(), 14),
        (name_last.to_owned(), 13),
    ] {
        for end in shortest..call.len() {
            check(&format!("Now.\n{}", &call[..end]), "Now.", json!([null]));
        }
    }
    let garbled = "<tool_call>{oops}</tool_call> Sorry.";
    check(garbled, "Sorry.", json!([null]));
}

#[test]
fn xml_values_follow_the_schema() {
    let verdict = "<function=verdict><parameter=accept>False</parameter>\
                   <parameter=findings>[\"a\"]</parameter></function>";
    check(verdict, "", json!([{ "accept": false, "findings": ["a"] }]));
    let run = "<function=run><parameter=command>\n  42\n\n</parameter>\
               <parameter=seconds>\n42\n</parameter></function>";
    check(run, "", json!([{ "command": "  42\n", "seconds": 42 }]));
}
