//! Tells when a check fails without the candidate's new tests for an honest reason.

use std::collections::BTreeSet;

use syntax::package_scripts;

use super::context::Context;
use crate::diff::Edit;
use crate::layout::role::{Role, is_makefile};
use crate::layout::{commands::Commands, makefile};
use crate::results::Tally;
use crate::text::{extension, file_name, stem};

/// Whether a check that failed with only the base's tests may try again with the additions.
pub(super) fn needs_additions(
    context: &Context,
    base: Option<Tally>,
    strict: Option<Tally>,
) -> bool {
    // The tests passed or there were none, and a later stage such as a coverage floor failed.
    let tests_were_fine = strict.is_some_and(|tally| {
        tally.errors == 0 && tally.passed >= base.map_or(0, |base| base.ran())
    });
    let commands = Commands::read(context.run.command.line);
    let tasks = context.named_tasks();
    let asked_for = |edit: &Edit| {
        names_new_file(context, edit)
            || names_new_test(context, edit)
            || names_new_task(context, &tasks, edit)
            || looks_at(&commands, edit)
            || (edit.declared && edit.role == Role::Test)
            || starts_a_suite(context, edit)
    };
    tests_were_fine || context.edits().any(asked_for)
}

fn names_new_file(context: &Context, edit: &Edit) -> bool {
    let is_program = edit.language().is_some() || extension(&edit.path) == "sh";
    let is_runnable = is_program || edit.text_after().starts_with("#!");
    let names = |word: &String| {
        let word = word.split("::").next().unwrap_or_default();
        let path = word.trim_start_matches("./").trim_end_matches('/');
        let folder = format!("{path}/");
        let is_inside = |path: &String| path.starts_with(&folder);
        let is_new_folder = is_inside(&edit.path) && !context.work.base_paths.iter().any(is_inside);
        let is_module = word.split('.').any(|part| part == stem(&edit.path));
        (path == edit.path && word.contains(['.', '/']))
            || (is_new_folder && edit.role == Role::Test)
            || (is_module && stem(&edit.path).starts_with("test_"))
    };
    edit.is_new() && is_runnable && context.run.reach.words.iter().any(names)
}

fn names_new_test(context: &Context, edit: &Edit) -> bool {
    let words = context.run.reach.words.iter();
    let parts = words.flat_map(|it| it.split([':', '.', '[']));
    let mut test_names = parts.filter(|part| part.starts_with("test_"));
    test_names.any(|name| edit.has(name) && !edit.had(name))
}

fn names_new_task(context: &Context, tasks: &BTreeSet<String>, edit: &Edit) -> bool {
    let defines = |text: &str, task: &str| {
        if is_makefile(&edit.path) {
            return makefile::targets(text).contains(task);
        }
        file_name(&edit.path) == "package.json" && package_scripts(text).contains_key(task)
    };
    let is_new =
        |task: &str| defines(edit.text_after(), task) && !defines(edit.text_before(), task);
    tasks.iter().any(|task| is_new(task)) && !runs_base_tests(context)
}

fn looks_at(commands: &Commands, edit: &Edit) -> bool {
    let is_guarded = matches!(edit.role, Role::Test | Role::Settings);
    let covers = |word: &String| edit.path.starts_with(word.trim_start_matches("./"));
    is_guarded && commands.looked_at().filter(|it| *it != "test").any(covers)
}

fn starts_a_suite(context: &Context, edit: &Edit) -> bool {
    let is_tested = context.tested.iter().any(|it| it.is_akin_to(&edit.path));
    let is_first = edit.language().is_some() && !is_tested;
    edit.is_new() && edit.role == Role::Test && is_first && !runs_base_tests(context)
}

fn runs_base_tests(context: &Context) -> bool {
    let mut judges = context.run.reach.judges.iter();
    judges.any(|path| Role::of(path) == Role::Test)
}
