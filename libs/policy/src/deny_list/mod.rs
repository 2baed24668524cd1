//! The deny-list. It is frozen: no setting, charter or card changes it.

mod files;
mod programs;
mod targets;
#[cfg(test)]
mod tests;

use std::path::Path;

pub use files::check_write;

use crate::Denial;
use files::Change;
use shell::Effect;

/// Checks a shell command that starts in `worktree`, an absolute path.
///
/// It sees only what the command line says. What a script or a build does is the sandbox's affair.
pub fn check_command(command: &str, worktree: &Path) -> Result<(), Denial> {
    let folder = shell::resolve("/", &worktree.to_string_lossy());
    let worktree = Path::new(&folder);
    for effect in shell::effects(command, &folder)? {
        match effect {
            Effect::Run(invocation) => {
                programs::check(&invocation)?;
                for (target, change) in targets::of(&invocation) {
                    let path = shell::resolve(&invocation.folder, &target);
                    files::check_change(&path, change, worktree)?;
                }
            }
            Effect::Write(path) => files::check_change(&path, Change::Write, worktree)?,
            Effect::Assign | Effect::Words { .. } => {}
        }
    }
    Ok(())
}
