//! Restores the parts of a manifest that steer tests, and leaves its dependencies alone.

use syntax::{Language, Leave, Manifest};

use super::context::{Context, Keep};
use crate::diff::Edit;
use crate::layout::commands::{is_judging_name, runs_tests};
use crate::layout::makefile;
use crate::layout::role::is_makefile;

/// The manifest's new text, if anything in it has to go back.
pub(super) fn restore(edit: &Edit, context: &Context, keep: Keep) -> Option<String> {
    let (after, named) = (edit.after.as_deref()?, context.named_tasks());
    if is_makefile(&edit.path) {
        return makefile::restore(edit.text_before(), after, &named, &context.new_paths());
    }
    let manifest = Manifest {
        path: &edit.path,
        before: edit.before.as_deref(),
        after,
        leave: match keep {
            Keep::Nothing => Leave::Nothing,
            Keep::Additions | Keep::Growth => Leave::Growth,
            // The specification runs under the base's settings, whatever the builder's reason.
            Keep::Changes if context.run.mends() => Leave::Growth,
            Keep::Changes => Leave::Changes,
        },
        base_paths: &context.work.base_paths,
        is_judge: &|name, line| named.contains(name) || is_judging_name(name) || runs_tests(line),
    };
    Language::families().find_map(|it| (it.tools.restore)(&manifest))
}
