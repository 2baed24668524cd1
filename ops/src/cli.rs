//! The command line.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use policy::Mode;
use proto::{Phase, Status};

use crate::commands::{bench, eval, machines, reporting, trust, upkeep};

pub(crate) const ROLES: [&str; 4] = ["driver", "builder", "critic", "reporter"];

/// One sentence in, a proved pull request out, on a local model
#[derive(Parser)]
#[command(name = "pushloop", version)]
#[command(
    after_help = "Exit codes: 0 success, 1 error or refusal, 2 usage, 3 run blocked, 4 run stopped"
)]
pub(crate) struct Cli {
    /// Work on the project in this folder
    #[arg(short = 'C', value_name = "DIR", default_value = ".", global = true)]
    pub(crate) folder: PathBuf,
    /// Print data as JSON
    #[arg(long, global = true)]
    pub(crate) json: bool,
    #[command(subcommand)]
    pub(crate) command: Command,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Write pushloop.toml, CHARTER.md and RUBRIC.md, never over an existing one
    Init {
        /// blank or micro-saas
        #[arg(long, value_name = "NAME", default_value = "blank")]
        template: String,
    },
    /// Check everything that a run needs, and name the remedy for what is missing
    Doctor,
    /// Measure your model on tasks with hidden tests
    Eval(eval::Arguments),
    /// Take a goal through research, PRD, implement, test and ship
    Run(RunArgs),
    /// Work the board's cards until interrupted
    Up {
        /// Start only these roles, besides the bus and the board
        #[arg(long, value_name = "ROLE,…", value_delimiter = ',', value_parser = ["bus", "board", "driver", "builder", "critic", "reporter"])]
        only: Vec<String>,
    },
    /// Add, read and steer cards
    #[command(subcommand)]
    Card(CardCommand),
    /// Bring in the cards of another tool's board
    #[command(subcommand)]
    Import(crate::commands::import::Source),
    /// Show the services, the board and anything that waits for you
    Status,
    /// Print events as they happen
    Watch(WatchArgs),
    /// Have the driver decide now what is next, and print its ledger line
    Tick,
    /// Tell the driver something; it comes before all else
    Tell {
        #[arg(allow_hyphen_values = true)]
        text: String,
    },
    /// Switch the kill switch on: end all commands and model calls now
    Stop,
    /// Switch the kill switch off
    Resume,
    /// Allow a step that waits for you
    Approve {
        /// The question's number; not needed when only one is open
        id: Option<u64>,
    },
    /// Refuse a step that waits for you
    Deny {
        /// The question's number; not needed when only one is open
        id: Option<u64>,
    },
    /// Keep API keys and tokens out of the repository
    #[command(subcommand)]
    Secret(SecretCommand),
    #[command(flatten)]
    Reporting(reporting::Command),
    #[command(flatten)]
    Trust(trust::Command),
    #[command(flatten)]
    Upkeep(upkeep::Command),
    #[command(flatten)]
    Machines(machines::Command),
    /// Load one real role on a throwaway project, and print how it copes
    Bench(bench::Args),
    #[command(hide = true)]
    Supervise,
}

#[derive(Args, Default)]
pub(crate) struct RunArgs {
    /// What to build, in a sentence or a few
    #[arg(required_unless_present = "continues", conflicts_with = "continues")]
    pub(crate) goal: Option<String>,
    /// Start at research, prd or implement; with --continue, also test or ship
    #[arg(long, value_name = "PHASE", value_parser = phase)]
    pub(crate) from: Option<Phase>,
    /// The command that must exit 0; otherwise from the config, or detected
    #[arg(long, value_name = "CMD")]
    pub(crate) test_command: Option<String>,
    /// Tests that the work may change, even those that fail today
    #[arg(long, value_name = "GLOB", value_parser = glob)]
    pub(crate) may_change_tests: Vec<String>,
    /// End blocked, not with a draft, if the work is neither proved nor preserved
    #[arg(long)]
    pub(crate) require_proof: bool,
    /// Let tests that fail today go on failing, if the work is proved
    #[arg(long)]
    pub(crate) tolerate_failing: bool,
    /// auto, review-risky or approve-every-step
    #[arg(long)]
    pub(crate) mode: Option<Mode>,
    /// Print the plan and the worst-case exposure, and do nothing
    #[arg(long)]
    pub(crate) dry_run: bool,
    /// Start from the branch and phase where this run ended
    #[arg(long = "continue", value_name = "RUN")]
    pub(crate) continues: Option<String>,
}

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

#[derive(Args, Default)]
pub(crate) struct WatchArgs {
    /// Only this card's events
    #[arg(long, value_name = "ID")]
    pub(crate) card: Option<u64>,
    /// Only this run's events
    #[arg(long, value_name = "RUN")]
    pub(crate) run: Option<String>,
    /// Start after this event; 0 replays the whole log
    #[arg(long, value_name = "SEQ")]
    pub(crate) after: Option<u64>,
}

#[derive(Subcommand)]
pub(crate) enum SecretCommand {
    /// Store a secret, typed at a prompt or read from standard input
    Set {
        name: String,
        /// The value itself, which other users and your shell's history can then see
        value: Option<String>,
    },
    /// List the names of the stored secrets
    List,
    /// Remove a secret
    Rm { name: String },
}

fn phase(name: &str) -> Result<Phase, String> {
    let phase = Phase::from_name(name).filter(|phase| !phase.is_final());
    phase.ok_or_else(|| "choose research, prd, implement, test or ship".to_owned())
}

fn status(name: &str) -> Result<Status, String> {
    let columns = Status::COLUMNS.map(|column| column.to_string());
    Status::from_name(name).ok_or_else(|| format!("choose from {}", columns.join(", ")))
}

fn glob(pattern: &str) -> Result<String, globset::Error> {
    globset::Glob::new(pattern).map(|_| pattern.to_owned())
}
