//! The grade and what it rests on, for the report and the pull request.

use proto::{Grade, Phase, Proof, TestChange};

use crate::{
    History,
    markdown::{block, code, list},
};

impl History {
    /// That of the code that landed, or else of the code that was last graded.
    fn proof(&self) -> Option<&Proof> {
        let verdict = self
            .card(Phase::Implement)
            .and_then(|it| it.verdict.as_ref());
        self.run.proof.as_ref().or(verdict?.proof.as_ref())
    }
}

pub(crate) fn headline(history: &History) -> String {
    let run = &history.run;
    let grade = match run.grade() {
        Grade::Unproved if run.proof.is_some() => "unproved** (reviewed, not proved)".to_owned(),
        grade => format!("{grade}**"),
    };
    let reason = match (&run.proof, run.phase()) {
        (Some(proof), _) => code(&proof.reason),
        (None, Phase::Done) => "It was not graded.".to_owned(),
        (None, _) => "No code has landed.".to_owned(),
    };
    format!("**Proof: {grade}. {reason}")
}

/// The lines of a list, each with the names that it is about.
pub(crate) fn grounds(history: &History) -> Vec<String> {
    let (none, trial) = (Proof::default(), history.run.trial.as_ref());
    let proof = history.proof().unwrap_or(&none);
    let mut flaky = proof.flaky.clone();
    flaky.extend(trial.into_iter().flat_map(|trial| trial.flaky.clone()));
    flaky.sort();
    flaky.dedup();
    let named = [
        (
            "Fails without the change and passes with it",
            &proof.witnesses,
        ),
        ("Flaky, having both failed and passed on one commit", &flaky),
        (
            "Fails on the base and still fails, which was tolerated",
            &proof.tolerated,
        ),
    ];
    let mut lines = Vec::new();
    for (what, names) in named.into_iter().filter(|(_, names)| !names.is_empty()) {
        let names = Vec::from_iter(names.iter().map(|name| code(name)));
        lines.push(format!("{what}: {}", names.join(", ")));
    }
    let survivors = proof.survivors.iter();
    lines.extend(survivors.map(|it| format!("Not noticed by the relevant tests: {}", code(it))));
    if proof.faults_untried > 0 {
        let count = proof.faults_untried;
        lines.push(format!(
            "Deliberate faults that there was no time to try: {count}."
        ));
    }
    lines.extend(proof.limits.iter().map(|limit| code(limit)));
    lines
}

pub(crate) fn test_changes(history: &History) -> String {
    let Some(proof) = history.proof().filter(|it| !it.test_changes.is_empty()) else {
        return String::new();
    };
    let line = |change: &TestChange| {
        let place = [&change.path, &change.name].map(String::as_str);
        let place = Vec::from_iter(place.into_iter().filter(|it| !it.is_empty()));
        format!("{}: {}", code(&place.join(": ")), change.how)
    };
    let reason = match proof.test_changes_reason.trim() {
        "" => "They were declared in `may_change_tests`.".to_owned(),
        reason => format!("The builder's reason:\n\n{}", block(reason)),
    };
    format!("{}\n\n{reason}", list(proof.test_changes.iter().map(line)))
}
