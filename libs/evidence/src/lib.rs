//! Turns a run's history into tables and reports.
//!
//! Everything here is a pure function of what the board recorded, but for the functions that load it.

mod advice;
mod amounts;
mod culprit;
mod explanation;
mod grade;
mod history;
mod markdown;
mod outside;
mod phases;
mod recording;
mod report;
mod steps;
mod summary;

pub use advice::name as trouble_name;
pub use amounts::{amounts, exposure, timestamp};
pub use explanation::Explanation;
pub use history::{History, check_of};
pub use phases::{PhaseSummary, gate};
pub use report::{pull_request_body, report};
pub use steps::StepLine;
pub use summary::RunSummary;
