//! The critic's verdicts, for the page and for its exported copy.

use anyhow::Result;
use client::{Answer, Board};
use proto::{ListReviewsRequest, Review};

/// Oldest first.
pub(crate) async fn newest(board: &Board, newest: u32) -> Result<Vec<Review>> {
    let kind = String::new();
    let request = ListReviewsRequest { kind, newest };
    Ok(board.rpc().list_reviews(request).await.answer()?.reviews)
}
