//! Files in the owner's checkout. Each can be written again, so `git clean` loses nothing.

mod books;
mod runs;
mod shelf;

use anyhow::Result;
use client::{Board, Wakeups};
use project::Project;

use books::Books;
use shelf::Shelf;

pub(crate) async fn keep_current(board: &Board, project: &Project) -> Result<()> {
    let mut wakeups = Wakeups::subscribe(board).await?;
    let (mut shelf, mut books) = (Shelf::new(project), Books::default());
    if let Err(error) = runs::restore_missing(board, project).await {
        tracing::error!("{error:#}");
    }
    loop {
        let results = [
            runs::export_ended(board, project).await,
            books.export(board, &mut shelf).await,
        ];
        for error in results.into_iter().filter_map(Result::err) {
            tracing::error!("{error:#}");
        }
        wakeups.wait().await;
    }
}
