//! The deliberate faults for a diff, in the order in which they are worth trying.

use std::collections::BTreeSet;

use syntax::{ChangedFunction, Mutant};

use crate::diff::{Edit, is_breakable};
use crate::layout::role::{Role, is_lock, is_program};
use crate::text::{extension, identifiers, pattern};

const FUNCTIONS_MAX: usize = 12;
const SLIPS_MAX: usize = 8;
const OTHER_FILES_MAX: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    /// A function returns at once, or the new lines of a script or of data are scrambled.
    Stub,
    /// For a function whose stubs do not compile.
    Panic,
    Slip,
    /// For a function whose tests ask only that it does not fail as it did.
    Undo,
}

pub(super) struct Fault<'a> {
    pub edit: &'a Edit,
    pub function: Option<&'a ChangedFunction>,
    pub kind: Kind,
    pub mutant: Mutant,
    /// It is in a new function that a new or changed test names.
    pub is_named_and_new: bool,
}

impl Fault<'_> {
    pub(super) fn is_in_the_function_of(&self, other: &Fault) -> bool {
        let start = |fault: &Fault| fault.function.map(|it| it.lines.clone());
        self.edit.path == other.edit.path && start(self) == start(other)
    }

    pub(super) fn describe(&self) -> String {
        let lines = match self.function.filter(|_| self.kind != Kind::Slip) {
            Some(it) if it.lines.start() < it.lines.end() => {
                format!("{}-{}", it.lines.start(), it.lines.end())
            }
            _ => self.mutant.line.to_string(),
        };
        format!("{}:{lines}: {}", self.edit.path, self.mutant.what)
    }
}

pub(super) fn list<'a>(edits: &'a [Edit]) -> Vec<Fault<'a>> {
    let fresh = edits.iter().flat_map(Edit::fresh_tests);
    let said = BTreeSet::from_iter(fresh.flat_map(|case| identifiers(&case.text)));
    let fault = |edit, function: Option<&'a ChangedFunction>, kind, mutant: &Mutant| Fault {
        is_named_and_new: function.is_some_and(|it| {
            it.is_new
                && said.contains(it.name.as_str())
                && (it.owner.is_empty() || said.contains(it.owner.as_str()))
        }),
        edit,
        function,
        kind,
        mutant: mutant.clone(),
    };
    let is_aside = pattern!(r"(^|/)(examples?|bench(es|marks?)?|docs?|fuzz)/|\.d\.[cm]?ts$");
    let mut sources = Vec::from_iter(
        edits
            .iter()
            .filter(|it| it.role == Role::Source && it.changes_product()),
    );
    sources.retain(|edit| edit.after.is_some() && !edit.text_after().contains('\u{fffd}'));
    sources.retain(|edit| is_breakable(edit.text_after()));
    // No test is expected to run an example, unless that is all there is.
    if sources.iter().any(|edit| !is_aside.is_match(&edit.path)) {
        sources.retain(|edit| !is_aside.is_match(&edit.path));
    }
    let (mut functions, mut slips) = (Vec::new(), Vec::new());
    for (edit, code) in sources
        .iter()
        .filter_map(|edit| Some((*edit, edit.code.as_ref()?)))
    {
        functions.extend(code.functions.iter().map(|function| (edit, function)));
        for (round, slip) in code.slips.iter().enumerate() {
            let function = code
                .functions
                .iter()
                .rfind(|it| it.lines.contains(&slip.line));
            slips.push((round, fault(edit, function, Kind::Slip, slip)));
        }
    }
    functions.sort_by_key(|(_, it)| (!said.contains(it.name.as_str()), !it.is_new));
    functions.truncate(FUNCTIONS_MAX);
    slips.sort_by_key(|(round, _)| *round);

    let mut faults = Vec::new();
    for &(edit, function) in &functions {
        faults.extend(
            function
                .stubs
                .iter()
                .map(|it| fault(edit, Some(function), Kind::Stub, it)),
        );
        faults.extend(
            function
                .panic
                .iter()
                .map(|it| fault(edit, Some(function), Kind::Panic, it)),
        );
    }
    faults.extend(slips.into_iter().take(SLIPS_MAX).map(|(_, slip)| slip));
    for &(edit, function) in &functions {
        faults.extend(
            function
                .undo
                .iter()
                .map(|it| fault(edit, Some(function), Kind::Undo, it)),
        );
    }
    // Settings and data beside code that can be parsed are seldom what a change is about.
    let is_alone = faults.is_empty();
    sources.retain(|it| {
        it.language().is_none() && (is_program(&it.path) || (is_alone && !is_incidental(&it.path)))
    });
    for edit in sources.into_iter().take(OTHER_FILES_MAX) {
        faults.extend(
            of_unparsed(edit)
                .iter()
                .map(|(kind, it)| fault(edit, None, *kind, it)),
        );
    }
    faults
}

fn is_incidental(path: &str) -> bool {
    path.starts_with('.') || is_lock(path)
}

/// A compiler objects to scrambled code whatever the tests say, so that gets only slips.
fn of_unparsed(edit: &Edit) -> Vec<(Kind, Mutant)> {
    let (text, known) = (
        edit.text_after(),
        BTreeSet::from_iter(edit.text_before().lines()),
    );
    let slip = pattern!(r" (==|!=|[-+*]|&&|\|\|) |\b(true|false|\d{1,9})\b");
    let is_remark = pattern!(r"^\s*(#|//|/?\*|--|$)");
    let (mut at, mut scrambled, mut first, mut mutants) = (0, String::new(), None, Vec::new());
    for line in text.split_inclusive('\n') {
        let is_new =
            !known.contains(line.trim_end_matches(['\r', '\n'])) && !is_remark.is_match(line);
        if is_new {
            first.get_or_insert(at);
            scrambled += &pattern!(r"[0-9A-Za-z]").replace_all(line, "x");
        } else if first.is_some() {
            scrambled += line;
        }
        let found = slip
            .captures(line)
            .filter(|_| is_new && is_program(&edit.path));
        if let Some(found) = found.and_then(|it| it.get(1).or(it.get(2))) {
            let span = at + found.start()..at + found.end();
            mutants.push((
                Kind::Slip,
                Mutant::swap(text, span, &opposite(found.as_str())),
            ));
        }
        at += line.len();
    }
    mutants.truncate(SLIPS_MAX / 2);
    let is_compiled = is_program(&edit.path) && !matches!(extension(&edit.path), "sh" | "bash");
    if let Some(first) = first.filter(|it| !is_compiled && text[*it..] != scrambled) {
        let what = "the new lines scrambled".to_owned();
        mutants.insert(
            0,
            (
                Kind::Stub,
                Mutant::new(text, first..text.len(), &scrambled, what),
            ),
        );
    }
    mutants
}

fn opposite(token: &str) -> String {
    let pairs = [
        ("==", "!="),
        ("+", "-"),
        ("*", "+"),
        ("&&", "||"),
        ("true", "false"),
    ];
    let mut both_ways = pairs.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]);
    match both_ways.find(|(it, _)| *it == token) {
        Some((_, other)) => other.to_owned(),
        None => token
            .parse::<u64>()
            .map_or(0, |number| number + 1)
            .to_string(),
    }
}
