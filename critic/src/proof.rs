//! What a grade means for a review, and how the critic's model is told of it.

use proto::{Grade, Phase, Proof, TestChange};
use worker::ActiveClaim;

const NAMES_MAX: usize = 30;
const CHANGES_MAX: usize = 60;
const TEST_BYTES_MAX: usize = 1_200;

pub(crate) fn tolerates_failing(claim: &ActiveClaim) -> bool {
    let of_run = claim.run.as_ref().map(|run| run.spec().tolerate_failing);
    of_run.unwrap_or(claim.config.run.tolerate_failing)
}

/// Why work with this proof does not go on to the model, if it does not.
pub(crate) fn objection(claim: &ActiveClaim, proof: &Proof) -> Option<String> {
    let is_required = match &claim.run {
        Some(run) => run.spec().require_proof && claim.card.run_phase() == Some(Phase::Implement),
        None => claim.config.run.require_proof && !proof.is_checked_document,
    };
    let reason = &proof.reason;
    let lines: String = proof
        .survivors
        .iter()
        .map(|it| format!("\n- {it}"))
        .collect();
    match proof.grade() {
        Grade::Proved | Grade::Preserved => None,
        _ if proof.wants_tests && !claim.card.asked_for_proof => Some(format!(
            "Nothing noticed when this code was broken on purpose:{lines}\n{reason} Add a test \
             that calls this code and checks its result, then submit again. If no test can, \
             submit again as it is."
        )),
        _ => {
            is_required.then(|| format!("Proof is required, and this is unproved. {reason}{lines}"))
        }
    }
}

/// Masks and cuts all that came from the work, so that the verdict fits its limit.
pub(crate) fn tidy(claim: &ActiveClaim, proof: &mut Proof) {
    let tidy = |text: &mut String, bytes| *text = text::abridge(&claim.masker.mask(text), bytes);
    for names in [
        &mut proof.witnesses,
        &mut proof.survivors,
        &mut proof.flaky,
        &mut proof.tolerated,
        &mut proof.limits,
    ] {
        crate::texts::tidy(claim, names, NAMES_MAX, 400);
    }
    tidy(&mut proof.reason, 600);
    let more = proof.test_changes.len().saturating_sub(CHANGES_MAX);
    proof.test_changes.truncate(CHANGES_MAX);
    proof.test_changes.extend((more > 0).then(|| TestChange {
        name: format!("{more} more"),
        how: "changed or removed".to_owned(),
        ..TestChange::default()
    }));
    for change in &mut proof.test_changes {
        tidy(&mut change.path, 300);
        tidy(&mut change.name, 300);
        tidy(&mut change.before, TEST_BYTES_MAX);
        tidy(&mut change.after, TEST_BYTES_MAX);
    }
}

pub(crate) fn describe(proof: &Proof) -> String {
    let mut text = format!("\nThe grade is {}. {}\n", proof.grade(), proof.reason);
    for survivor in &proof.survivors {
        text += &format!("- No relevant test noticed {survivor}\n");
    }
    if proof.grade() == Grade::Unproved {
        text += "The checks pass, but they prove nothing. Your review is all there is.";
    }
    text
}

/// Each change, before and after, in about `bytes`.
pub(crate) fn describe_test_changes(proof: &Proof, bytes: usize) -> String {
    if proof.test_changes.is_empty() {
        return String::new();
    }
    let each = (bytes / proof.test_changes.len() / 2).max(160);
    let reason = match proof.test_changes_reason.as_str() {
        "" => "The card allows these changes.".to_owned(),
        reason => format!("The builder's reason:\n{}", text::fenced(reason)),
    };
    let mut text = format!("{reason}\n");
    for change in &proof.test_changes {
        text += &format!("\n- {} {}: {}\n", change.path, change.name, change.how);
        for (when, code) in [("Before", &change.before), ("After", &change.after)] {
            if !code.is_empty() && text.len() < bytes {
                text += &format!("{when}:\n{}\n", text::fenced(&text::abridge(code, each)));
            }
        }
    }
    text
}
