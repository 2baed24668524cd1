use super::*;

fn rendered(html: &str) -> Rendered {
    render(html, &"https://a.example/docs/page".parse().unwrap()).unwrap()
}

#[track_caller]
fn check(html: &str, want: &str) {
    assert_eq!(rendered(html).text, want);
}

#[test]
fn links_are_whole_and_in_place() {
    check(
        "See <a href='../x?a=1&amp;b'>this</a>.",
        "See [this](https://a.example/x?a=1&b).",
    );
    check(
        "<a href='#top'>Top</a> <a href='javascript:go()'>Go</a>",
        "Top Go",
    );
}

#[test]
fn structure_stays_and_code_goes() {
    check(
        "<h2>Plans</h2><ul><li>Free<li><b>Paid</b></ul>",
        "## Plans\n- Free\n- Paid",
    );
    check(
        "a<script>x()</script><style>p{}</style><noscript><p>No</p></noscript>",
        "a",
    );
    check("<table><tr><td>Pro<td>$5</table>", "Pro\n$5");
}

#[test]
fn the_title_is_decoded_and_not_taken_from_a_drawing() {
    let page = rendered("<title>\n Q &amp; A </title>Hi");
    assert_eq!(page.title.as_deref(), Some("Q & A"));
    assert_eq!(page.text, "Hi");
    assert_eq!(rendered("<svg><title>Icon</title></svg>").title, None);
}

#[test]
fn endless_nesting_is_cut() {
    for tag in ["<span>", "<blockquote>", "<ul><li>", "<table><tr><td>"] {
        let page = rendered(&format!("Start{}deep", tag.repeat(1_000)));
        assert!(page.cut && page.text.starts_with("Start"), "{tag}");
    }
}

#[test]
fn parsing_stops_at_its_deadline() {
    let mut input = TimedInput {
        unread: b"<p>",
        deadline: Instant::now(),
    };
    assert_eq!(input.read(&mut [0; 8]).unwrap(), 0);
}
