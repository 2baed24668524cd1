//! The one function that decides every card move.

use proto::{Role, Status};

use super::{Refusal, proof::Proof};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Move {
    /// Its time has come and its parents are done.
    Promote,
    /// It needs no builder: a job, or work submitted in the run that this one continues.
    SkipToReview,
    Claim,
    Submit,
    /// The claim ends, and the card waits for the same role again.
    HandBack,
    Bounce,
    Land(Proof),
    Block,
    /// It awaits a decision: an override, an import, or a card whose rewrites have failed too.
    SetAside,
    /// An imported card has been given checks.
    Admit,
    Unblock,
    Archive,
}

impl Move {
    fn action(self) -> &'static str {
        match self {
            Move::Promote => "promote a card",
            Move::SkipToReview => "skip the building of a card",
            Move::Claim => "claim a card",
            Move::Submit => "submit a card",
            Move::HandBack => "hand back a card",
            Move::Bounce => "bounce a card",
            Move::Land(_) => "land a card",
            Move::Block => "block a card",
            Move::SetAside => "set a card aside",
            Move::Admit => "admit a card",
            Move::Unblock => "unblock a card",
            Move::Archive => "archive a card",
        }
    }
}

/// Where every card starts.
pub(crate) const FIRST: Status = Status::Todo;

pub(crate) fn next(status: Status, step: Move, role: Role) -> Result<Status, Refusal> {
    use {Role::*, Status::*};
    let action = step.action();
    let (to, roles): (Status, &[Role]) = match (status, step) {
        (Todo, Move::Promote) => (Ready, &[Board]),
        (Todo, Move::SkipToReview) => (Review, &[Board]),
        (Ready, Move::Claim) => (Running, &[Builder, Driver]),
        (Running, Move::Submit) => (Review, &[Builder]),
        (Running, Move::HandBack) => (Ready, &[Builder, Driver, Board]),
        (Running, Move::Block) => (Blocked, &[Builder, Driver, Board]),
        (Review, Move::Claim) => (Review, &[Critic]),
        (Review, Move::HandBack) => (Review, &[Critic, Board]),
        (Review, Move::Bounce) => (Ready, &[Critic]),
        (Review, Move::Land(_)) => (Done, &[Critic]),
        (Review, Move::Block) => (Blocked, &[Critic, Board]),
        (Todo | Blocked, Move::SetAside) => (Triage, &[Board]),
        (Triage, Move::Admit) => (Todo, &[Owner, Driver]),
        (Triage | Blocked, Move::Unblock) => (Todo, &[Owner]),
        (Triage | Todo | Ready | Blocked, Move::Archive) => (Archived, &[Owner, Driver, Board]),
        (Running | Review | Done, Move::Archive) => (Archived, &[Owner, Board]),
        _ => return Err(Refusal::WrongColumn { status, action }),
    };
    if roles.contains(&role) {
        Ok(to)
    } else {
        Err(Refusal::NotYours { role, action })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MOVES: [Move; 12] = [
        Move::Promote,
        Move::SkipToReview,
        Move::Claim,
        Move::Submit,
        Move::HandBack,
        Move::Bounce,
        Move::Land(Proof::ASSUMED),
        Move::Block,
        Move::SetAside,
        Move::Admit,
        Move::Unblock,
        Move::Archive,
    ];

    /// All that each role can do. Every triple that is not listed must be refused.
    const POWERS: &str = "
        owner: triage Admit todo, triage Unblock todo, triage Archive archived,
            todo Archive archived,
            ready Archive archived, running Archive archived, review Archive archived,
            blocked Unblock todo, blocked Archive archived, done Archive archived;
        driver: triage Admit todo, triage Archive archived,
            todo Archive archived, ready Claim running,
            ready Archive archived, running HandBack ready, running Block blocked,
            blocked Archive archived;
        builder: ready Claim running, running Submit review, running HandBack ready,
            running Block blocked;
        critic: review Claim review, review HandBack review, review Bounce ready,
            review Land(Proof) done, review Block blocked;
        reporter: ;
        board: triage Archive archived, todo Promote ready, todo SkipToReview review,
            todo SetAside triage, todo Archive archived, ready Archive archived,
            running HandBack ready, running Block blocked, running Archive archived,
            review HandBack review, review Block blocked, review Archive archived,
            blocked SetAside triage, blocked Archive archived, done Archive archived;
        observer: ;
        relay: ;";

    #[test]
    fn every_state_move_and_role_is_decided_as_listed() {
        let powers = Role::ALL.iter().map(|&role| {
            let triples = Status::COLUMNS
                .into_iter()
                .flat_map(|from| MOVES.map(|step| (from, step)));
            let allowed: Vec<String> = triples
                .filter_map(|(from, step)| {
                    Some(format!("{from} {step:?} {}", next(from, step, role).ok()?))
                })
                .collect();
            format!("{role}: {};", allowed.join(", "))
        });
        let listed: Vec<&str> = POWERS.split_whitespace().collect();
        assert_eq!(powers.collect::<Vec<_>>().join(" "), listed.join(" "));
    }

    #[test]
    fn a_refusal_says_whether_the_column_or_the_role_is_wrong() {
        let land = Move::Land(Proof::ASSUMED);
        let refusal = |status, role| next(status, land, role).unwrap_err().to_string();
        assert_eq!(
            refusal(Status::Review, Role::Builder),
            "the builder may not land a card"
        );
        assert_eq!(
            refusal(Status::Running, Role::Critic),
            "cannot land a card that is in `running`"
        );
    }
}
