//! What each request does: it reads the tables, asks the rules, and writes the outcome.

mod blobs;
mod cards;
mod claims;
mod events;
mod moves;
mod questions;
mod releases;
mod runs;
mod spending;
mod transcripts;
mod verdicts;
