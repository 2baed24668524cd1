//! What the simulated clients can ask of the board.

use crate::tests::*;

#[derive(Clone, Copy, Debug)]
pub(super) enum Ask {
    Add { parent: u64 },
    Archive(u64),
    Unblock(u64),
    Claim,
    Reserve,
    Submit,
    Release(Cause),
    Accept,
    Reject,
    Land,
}

#[derive(Clone, Debug)]
pub(super) struct Request {
    pub(super) key: u64,
    pub(super) client: usize,
    pub(super) token: u64,
    pub(super) ask: Ask,
}

/// Every answer is reduced to a number: a card's id, a token, or whether a call may be made.
pub(super) fn perform(txn: &mut Txn, request: &Request) -> Result<u64> {
    let token = request.token;
    let verdict = |verdict| RecordVerdictRequest {
        token,
        verdict: Some(verdict),
    };
    match request.ask {
        Ask::Add { parent } => {
            let parents = Vec::from_iter((parent > 0).then_some(parent));
            txn.add_card(CardSpec {
                parents,
                ..spec("card")
            })
            .map(|card| card.id)
        }
        Ask::Archive(id) => txn.archive(CardId { id }).map(|_| 0),
        Ask::Unblock(id) => txn.unblock(CardId { id }).map(|_| 0),
        Ask::Claim => {
            let slot = request.client.to_string();
            let given = txn.claim(ClaimRequest {
                slot,
                backlog: true,
                ..ClaimRequest::default()
            })?;
            Ok(given.claim.map_or(0, |claim| claim.token))
        }
        Ask::Reserve => {
            let worst_case = Some(Spend {
                tokens: 300,
                ..Spend::default()
            });
            let reserved = txn.reserve(ReserveRequest { token, worst_case })?;
            Ok(reserved.refusal.is_empty().into())
        }
        Ask::Submit => {
            let submission = Some(Submission {
                commit: "work".into(),
                ..Submission::default()
            });
            txn.submit(SubmitRequest { token, submission }).map(|_| 0)
        }
        Ask::Release(cause) => {
            let release = ReleaseRequest {
                token,
                cause: cause.into(),
                ..ReleaseRequest::default()
            };
            txn.release(release).map(|_| 0)
        }
        Ask::Accept => txn.record_verdict(verdict(acceptance())).map(|_| 0),
        Ask::Reject => txn.record_verdict(verdict(rejection())).map(|_| 0),
        Ask::Land => txn
            .land(LandRequest {
                token,
                commit: "candidate".into(),
            })
            .map(|_| 0),
    }
}
