use clap::{Args, Subcommand};
use proto::Status;

use crate::values::glob;

#[derive(Clone, Subcommand)]
pub(crate) enum CardCommand {
    /// Add a card; it needs at least one check
    Add(Box<AddArgs>),
    /// List cards
    List {
        /// Only these columns
        #[arg(long, value_delimiter = ',', value_parser = status)]
        status: Vec<Status>,
        /// Leave out the cards that are done or archived
        #[arg(long, conflicts_with = "status")]
        open: bool,
    },
    /// Show a card with its checks, attempts and findings
    Show { id: u64 },
    /// Add a comment, which the next attempt reads
    Comment { id: u64, text: String },
    /// Give an imported card its checks, so that a builder may take it
    Admit(AdmitArgs),
    /// Give a blocked card a fresh start
    Unblock { id: u64 },
    /// Take a card off the board, ending any work on it
    Archive { id: u64 },
    /// Undo a card that has landed, with one commit
    Revert { id: u64 },
}

#[derive(Args, Clone)]
pub(crate) struct AddArgs {
    pub(crate) title: String,
    #[arg(
        long,
        value_name = "TEXT",
        default_value = "",
        hide_default_value = true,
        allow_hyphen_values = true
    )]
    pub(crate) body: String,
    #[arg(long, default_value = "code")]
    pub(crate) kind: String,
    /// A shell command that must exit 0, or a table such as '{ file = "README.md" }'
    #[arg(long = "check", value_name = "CMD")]
    pub(crate) checks: Vec<String>,
    /// A card that must be done first
    #[arg(long = "parent", value_name = "ID")]
    pub(crate) parents: Vec<u64>,
    /// Higher goes first
    #[arg(
        long,
        value_name = "N",
        default_value_t = 0,
        allow_negative_numbers = true
    )]
    pub(crate) priority: i32,
    /// The charter's pillar that it serves
    #[arg(long, default_value = "", hide_default_value = true)]
    pub(crate) pillar: String,
    /// Hold it back for this long, such as 3d
    #[arg(long, value_name = "TIME")]
    pub(crate) wait: Option<jiff::Span>,
    #[arg(long = "tag", value_name = "TAG")]
    pub(crate) tags: Vec<String>,
    /// Existing tests that the work may change
    #[arg(long, value_name = "GLOB", value_parser = glob)]
    pub(crate) may_change_tests: Vec<String>,
}

#[derive(Args, Clone)]
pub(crate) struct AdmitArgs {
    pub(crate) id: u64,
    /// A shell command that must exit 0, or a table such as '{ file = "README.md" }'
    #[arg(long = "check", value_name = "CMD")]
    pub(crate) checks: Vec<String>,
    /// Instead of `code`
    #[arg(long)]
    pub(crate) kind: Option<String>,
    /// The charter's pillar that it serves
    #[arg(long, default_value = "", hide_default_value = true)]
    pub(crate) pillar: String,
    /// Existing tests that the work may change
    #[arg(long, value_name = "GLOB", value_parser = glob)]
    pub(crate) may_change_tests: Vec<String>,
}

fn status(name: &str) -> Result<Status, String> {
    let columns = Status::COLUMNS.map(|column| column.to_string());
    Status::from_name(name).ok_or_else(|| format!("choose from {}", columns.join(", ")))
}
