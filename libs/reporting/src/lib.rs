//! What the reporter and the command line share: metrics, the digest, and the outbox.
//!
//! [`Facts`] is one reading of the board. Metrics and texts are pure functions of it.

mod clock;
mod courier;
mod critic;
mod digest;
mod facts;
mod line;
mod metrics;
mod outbox;
mod page;
mod records;
mod targets;
#[cfg(test)]
mod tests;

pub use clock::{DAY, HOUR, Schedule, local, now, span, zone};
pub use courier::{Delivery, deliver_next};
pub use digest::{digest, launch_brief, status_text};
pub use facts::Facts;
pub use line::{Line, TOKEN_SECRET, bot, save_ids};
pub use metrics::{Metric, metrics, metrics_json, prometheus};
pub use outbox::{Letter, Outbox, Topic};
pub use page::{Announcement, PageAddress, page_token};
pub use records::Record;
