//! What differs between two honest runs of one command.

use regex::regex;

/// The text's lines, with a mark for whatever varies.
pub(crate) fn steady(text: &str) -> Vec<String> {
    // What a build tool prints only when its cache is cold.
    let progress = regex!(
        r"^\s*(Compiling|Checking|Downloading|Downloaded|Updating|Locking|Blocking|Collecting|Using cached|go: downloading) "
    );
    let varying = regex!(
        r#"(?x)
        # A workspace, whose path may have spaces, or something in a temp folder.
          /[^\n"':]*?/slots/(builder|critic)-\d+(-scratch)?(/temp/[\w.-]+)?
        | /[^\n"':]*?/repo\.git(/worktrees/[\w-]+)?
        | (/private)?/(tmp|var/folders)/[^\s"':]+
        # Dates and times.
        | \b\d{4}-\d\d-\d\d(T|\b)
        | \b((Mon|Tue|Wed|Thu|Fri|Sat|Sun),?\ +)?(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)\ +\d{1,2}\b
        | \d{1,2}:\d\d(:\d\d)?([.,]\d+)?(Z|\ ?[+-]\d\d:?\d\d|\ [A-Z]{3,4})?
        # Durations.
        | \b(\d+m\ ?)?\d+(\.\d+)?\ ?(ns|us|µs|ms|s|secs?|seconds?)\b
        | duration_ms:?\ [\d.]+ | \(cached\)
        # Addresses, ports that the system picked, and commits.
        | \b0x[0-9a-f]{6,}\b | (127\.0\.0\.1|localhost):\d{5}\b
        | \b[0-9a-f]{7}([0-9a-f]{5}|[0-9a-f]{9}|[0-9a-f]{33})?\b
        "#
    );
    let lines = text.lines().filter(|line| !progress.is_match(line));
    let marked = lines.map(|line| varying.replace_all(line, "…"));
    let squeezed = marked.map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
    squeezed.filter(|line| !line.is_empty()).collect()
}

/// Tests that run in parallel report in any order.
pub(crate) fn is_alike(then: &str, now: &str) -> bool {
    let sorted = |text| {
        let mut lines = steady(text);
        lines.sort_unstable();
        lines
    };
    then == now || sorted(then) == sorted(now)
}

#[cfg(test)]
mod tests {
    use super::is_alike;

    #[test]
    fn timings_paths_commits_and_order_are_no_difference() {
        for (then, now) in [
            ("Ran 2 tests in 0.003s", "Ran 2 tests in 12.5s"),
            ("real\t0m0.004s", "real\t1m2.000s"),
            ("# duration_ms 41.2", "# duration_ms 7"),
            ("ok  \tcalc\t0.002s", "ok  \tcalc\t(cached)"),
            (
                "File \"/a b/c/slots/builder-1/tree/x.py\"",
                "File \"/d/slots/builder-2/tree/x.py\"",
            ),
            (
                "/s/slots/builder-1/temp/tmp1x_/a",
                "/t/slots/builder-1/temp/tmpzz9/a",
            ),
            ("at 2026-01-02T03:04:05Z", "at 2027-11-12T13:14:15.5+01:00"),
            (
                "-rw-r--r-- 1 5 Jan  2 03:04 a",
                "-rw-r--r-- 1 5 Nov 12 13:14 a",
            ),
            ("Submitted 0123456789ab.", "Submitted ba9876543210."),
            (
                "   Compiling a v1\ntest a ok\ntest b ok",
                "test b ok\ntest a ok",
            ),
        ] {
            assert!(is_alike(then, now), "{then}");
        }
    }

    #[test]
    fn counts_values_and_files_are() {
        for (then, now) in [
            ("Ran 2 tests in 0.003s", "Ran 3 tests in 0.003s"),
            ("total 12.50", "total 12.75"),
            (
                "/a/slots/builder-1/tree/x.py",
                "/a/slots/builder-1/tree/y.py",
            ),
            ("a\na", "a"),
        ] {
            assert!(!is_alike(then, now), "{then}");
        }
    }
}
