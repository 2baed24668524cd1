//! `pushloop explain`: why a run or a card came out as it did.

use anyhow::Result;
use evidence::{Explanation, History};
use project::Project;

use crate::{output, session};

pub(crate) async fn explain(project: &Project, id: &str, json: bool) -> Result<()> {
    // The digest writes a card as `#12`.
    let id = id.trim().trim_start_matches('#');
    let explanation = session::with_board(project, async |board| match id.parse() {
        Ok(card) => Explanation::of_card(board, card).await,
        Err(_) => Ok(History::load(board, id).await?.explain()),
    });
    let explanation = explanation.await?;
    output::result(json, &explanation, &explanation)
}
