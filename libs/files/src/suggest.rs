//! Names that a mistyped path may have meant.

use std::collections::BTreeSet;

use strsim::normalized_damerau_levenshtein as likeness;

use crate::open::file_name;
use crate::{Error, Tree};

const SUGGESTIONS_MAX: usize = 3;
const NAME_LIKENESS_MIN: f64 = 0.7;

impl Tree {
    /// Adds suggestions to a missing-file error. Costs a walk, so only for errors a model reads.
    pub(crate) fn with_near_names(&self, error: Error) -> Error {
        let Error::NotFound { path, .. } = error else {
            return error;
        };
        let near = near_names(&path, &self.paths());
        Error::NotFound { path, near }
    }
}

fn near_names(missing: &str, paths: &[String]) -> Vec<String> {
    let mut candidates = BTreeSet::new();
    for path in paths {
        candidates.insert(path.as_str());
        candidates.extend(path.match_indices('/').map(|(slash, _)| &path[..slash]));
    }
    let wanted = file_name(missing).to_lowercase();
    let mut scored = Vec::new();
    for candidate in candidates {
        let name = file_name(candidate).to_lowercase();
        let name_likeness = likeness(&wanted, &name);
        if name_likeness >= NAME_LIKENESS_MIN || stem(&name) == stem(&wanted) {
            scored.push((name_likeness + likeness(missing, candidate), candidate));
        }
    }
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.truncate(SUGGESTIONS_MAX);
    scored.iter().map(|(_, path)| path.to_string()).collect()
}

fn stem(name: &str) -> Option<&std::ffi::OsStr> {
    std::path::Path::new(name).file_stem()
}
