//! What every handler is given.

use client::Board;
use project::Project;

#[derive(Clone)]
pub(super) struct Page {
    pub(super) project: Project,
    pub(super) board: Board,
}
