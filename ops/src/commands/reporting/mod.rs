use std::path::Path;

use anyhow::Result;
use clap::Subcommand;

#[derive(Subcommand)]
pub(crate) enum Command {}

pub(super) async fn dispatch(_: &Path, command: Command, _: bool) -> Result<()> {
    match command {}
}
