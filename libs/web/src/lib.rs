//! Fetches, searches and photographs web pages.
//!
//! [`Fetcher`] reads a page under an address policy, [`Search`] finds pages and ranks them by
//! [`credibility`], and [`screenshot_command`] writes a command for the caller's sandbox. This
//! crate starts no process and stores nothing.

mod credibility;
mod error;
mod fetch;
mod html;
mod policy;
mod screenshot;
mod search;
mod transport;

#[cfg(test)]
mod test_server;

pub use credibility::{Credibility, credibility};
pub use error::Error;
pub use fetch::{Fetcher, Page};
pub use screenshot::{find_browser, screenshot_command};
pub use search::{BRAVE_URL, Search, Source};
