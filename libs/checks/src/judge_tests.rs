use super::*;
use crate::urls::cited;

fn has_non_goals(text: &str) -> bool {
    let check = FileCheck {
        path: "a.md".into(),
        headings: vec!["Non-goals".into()],
    };
    headings(&check, &Document::read(text)).is_ok()
}

#[test]
fn a_heading_counts_however_it_is_typed() {
    for text in [
        "## Non-goals",
        "\u{feff}# NON GOALS\r\ntext\r\n",
        "Non goals\r\n---\r\n",
        "intro\n\n**Non‑goals:**\ntext",
        "4. **Non-goals**\n   - none",
        "### 4.1. Nongoals ###",
        "## IV. Non-Goals (v1)",
        "## 🚫 4) *Non-goals*",
        "##Non-goals",
    ] {
        assert!(has_non_goals(text), "{text:?}");
    }
}

#[test]
fn a_mention_is_not_a_heading() {
    for text in [
        "Non-goals",
        "## Goals",
        "## Not the non-goals",
        "The **non-goals** follow.",
        "```\n## Non-goals\n```",
        "<!--\n## Non-goals\n-->",
    ] {
        assert!(!has_non_goals(text), "{text:?}");
    }
}

#[test]
fn a_table_counts_its_different_filled_rows() {
    let check = TableCheck {
        path: "a.md".into(),
        columns: vec!["Name".into(), "Price".into()],
        min: 2,
    };
    for (text, holds) in [
        ("| Name | Price |\n|-|-|\n| a | 1 |\n| b | 0 |", true),
        ("x\r\nPRICE ($) | **name**\r\n--|--\r\n1 | a\r\n2 | b", true),
        ("| Name | Price |\n|-|-|\n| a | 1 |\n| b | TBD |", false),
        ("| Name | Price |\n|-|-|\n| a | 1 |\n| b |", false),
        ("| Name | Price |\n|-|-|\n| a | 1 |\n| a | 1 |", false),
        ("| Name | Cost |\n|-|-|\n| a | 1 |\n| b | 2 |", false),
    ] {
        let judgement = table(&check, &Document::read(text));
        assert_eq!(judgement.is_ok(), holds, "{text:?}: {judgement:?}");
    }
}

#[test]
fn a_url_is_found_wherever_it_stands() {
    for text in [
        "See https://a.test/b_(c).",
        "(https://a.test/b_(c)), twice: https://a.test/b_(c)#top",
        "[https://other.test](https://a.test/b_(c) \"title\")",
        "<https://a.test/b_(c)>",
        "**https://a.test/b_(c)**",
        "`https://a.test/b_(c)`",
        "出典：https://a.test/b_(c)。次",
        "[1]: https://a.test/b_(c)\r\n",
        "a|b\n-|-\nhttps://a.test/b_(c)|x\n\n```\nhttps://example.test\n```",
    ] {
        let found = cited(&Document::read(text));
        let found: Vec<_> = found.iter().map(|it| it.normalized.as_str()).collect();
        assert_eq!(found, ["https://a.test/b_(c)"], "{text:?}");
    }
}

#[test]
fn a_number_is_read_only_where_it_is_unambiguous() {
    for (output, want) in [
        ("  42\n", Some(42.0)),
        ("-1.5\nwarning: 2 old files\n", Some(-1.5)),
        ("signups: 1,204\n\n", Some(1204.0)),
        (".5", Some(0.5)),
        ("87.5%", Some(87.5)),
        ("3 of 4", None),
        ("NaN", None),
        ("", None),
    ] {
        assert_eq!(printed_number(output), want, "{output:?}");
    }
}
