//! Requests to the board, for tests that take a service's part.

use client::Board;
use proto::{
    CardSpec, Check, Claim, ClaimRequest, RecordVerdictRequest, Submission, SubmitRequest, Verdict,
    check::Kind,
};

pub fn card_spec(title: &str, command: &str) -> CardSpec {
    let kind = Some(Kind::Command(command.into()));
    CardSpec {
        title: title.into(),
        checks: vec![Check { kind }],
        ..CardSpec::default()
    }
}

/// Takes a role's next card, as its service would.
pub async fn claim_next(board: &Board, slot: &str) -> Option<Claim> {
    let request = ClaimRequest {
        slot: slot.into(),
        backlog: true,
        ..ClaimRequest::default()
    };
    board.claim(request).await.unwrap().claim
}

pub fn submission(token: u64, commit: &str) -> SubmitRequest {
    let submission = Some(Submission {
        commit: commit.into(),
        ..Submission::default()
    });
    SubmitRequest { token, submission }
}

pub fn rejection(token: u64, finding: &str) -> RecordVerdictRequest {
    let verdict = Some(Verdict {
        findings: vec![finding.into()],
        ..Verdict::default()
    });
    RecordVerdictRequest { token, verdict }
}
