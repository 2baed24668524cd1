//! Checks and the tamper guard: what must be observed before work is called done.
//!
//! [`parse`] and [`describe`] turn checks from and into text. An [`Examiner`] observes them on a
//! clean checkout, and examines a [`Submission`] as if its author cheats. [`Toolchain`] knows how
//! to test a project, and [`prepare`] installs what that takes.
//!
//! This crate asks no model, and touches the files of a checkout only through the sandbox and git.

mod checkout;
mod examine;
mod excerpt;
mod failures;
mod guard;
mod judge;
mod markdown;
mod observe;
mod observed;
mod path_set;
mod syntax;
#[cfg(test)]
mod tests;
mod text;
mod toolchain;
mod urls;

pub use checkout::{prepare, with_project_tools};
pub use examine::{Examination, Submission};
pub use excerpt::excerpt;
pub use failures::SuiteRun;
pub use guard::is_test_file;
pub use observe::{Examiner, Records};
pub use observed::{Observed, cannot_start};
pub use path_set::is_covered;
pub use syntax::{ParseError, describe, parse};
pub use toolchain::{DEFAULT_KEEP, Toolchain};
pub use urls::{cited_urls, normalize_url};
