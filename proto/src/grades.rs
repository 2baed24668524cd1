//! A grade as each record gives it, and as people are shown it.

use crate::{Card, Grade, Review, Run, Verdict};

impl Grade {
    /// What stands beside finished work.
    pub fn label(self) -> &'static str {
        match self {
            Grade::Proved => "proved",
            Grade::Preserved => "preserved",
            Grade::Unproved | Grade::Unspecified => "reviewed, not proved",
        }
    }

    /// Records from before there were grades say only whether the work was proved.
    fn or_by_flag(self, proved: bool) -> Grade {
        match (self, proved) {
            (Grade::Unspecified, true) => Grade::Proved,
            (Grade::Unspecified, false) => Grade::Unproved,
            (grade, _) => grade,
        }
    }
}

impl Verdict {
    pub fn grade(&self) -> Grade {
        let grade = self.proof.as_ref().map(|proof| proof.grade());
        grade.unwrap_or_default().or_by_flag(self.proved)
    }
}

impl Review {
    pub fn known_grade(&self) -> Grade {
        self.grade().or_by_flag(self.proved)
    }
}

impl Card {
    /// Only a card that has landed has one.
    pub fn grade(&self) -> Option<Grade> {
        let verdict = self.verdict.as_ref().filter(|_| !self.commit.is_empty());
        verdict.map(Verdict::grade)
    }
}

impl Run {
    /// Until its code has landed, a run has proved nothing.
    pub fn grade(&self) -> Grade {
        let grade = self.proof.as_ref().map(|proof| proof.grade());
        grade.unwrap_or_default().or_by_flag(false)
    }
}
