//! What a command left in the worktree, so that a replay can name the one that left something else.

use std::collections::HashMap;

use crate::kit::Kit;

/// Past these, a replay names the review in place of the command.
const FILES_MAX: usize = 200;
const FILE_BYTES_MAX: usize = 1024 * 1024;
const DIGEST_DIGITS: usize = 12;

impl Kit<'_> {
    /// A short digest of each file that differs from the last commit. It is only a clue, so a
    /// worktree that cannot be listed is no error.
    pub(crate) async fn changed_files(&self) -> HashMap<String, String> {
        let pending = self.workspace.worktree.pending(&self.workspace.keep).await;
        let paths = pending.map(|pending| pending.paths).unwrap_or_default();
        let masker = self.claim.masker.clone();
        let digests = self.workspace.with_files(move |tree| {
            let digest = |path: String| {
                let digest = match tree.read_bytes(&path, FILE_BYTES_MAX) {
                    Ok(content) => proto::blob_hash(&content)[..DIGEST_DIGITS].to_owned(),
                    Err(_) => "unread".to_owned(),
                };
                (masker.mask(&path), digest)
            };
            paths.into_iter().take(FILES_MAX).map(digest).collect()
        });
        digests.await.unwrap_or_default()
    }
}
