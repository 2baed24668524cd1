//! All that must be known of a test runner. Nothing here has a default.

use super::model::Results;
use super::tally::Tally;

/// In a pattern, white space means nothing.
pub(crate) struct Habits {
    /// The programs that may start it, for each of which the shim stands in.
    pub programs: &'static str,
    /// A pattern for a line of a script that starts it.
    pub commands: &'static str,
    /// A pattern for the names of the files that only configure it.
    pub settings: &'static str,
    /// What `shim.sh` finds it to be called, as the pattern of a `case`.
    pub names: &'static str,
    /// That case's commands: they call `begin`, and have a result for each test put in `$report`.
    pub ask: &'static str,
    /// Reads that report.
    pub read: fn(&str, &mut Results),
    /// Adds up its summaries in a command's output. `None` if there is none.
    pub count: fn(&str) -> Option<Tally>,
}
