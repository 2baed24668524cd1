//! Counts, and how far they can be trusted.

use std::fmt;

use proto::{Calibration, CaseReview, Judgement};

/// The normal quantile for a confidence of 95%.
const Z: f64 = 1.959_964;

/// So many out of so many.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rate {
    pub count: u32,
    pub of: u32,
}

impl Rate {
    /// `None` where nothing was counted.
    pub fn share(self) -> Option<f64> {
        (self.of > 0).then(|| f64::from(self.count) / f64::from(self.of))
    }

    /// Wilson's 95% score interval, which stays honest for few cases and at 0 or 100%.
    pub fn interval(self) -> Option<(f64, f64)> {
        let (share, trials) = (self.share()?, f64::from(self.of));
        let pull = Z * Z / trials;
        let centre = share + pull / 2.0;
        let reach = Z * ((share * (1.0 - share) + pull / 4.0) / trials).sqrt();
        let bound = |bound: f64| (bound / (1.0 + pull)).clamp(0.0, 1.0);
        let low = if self.count == 0 {
            0.0
        } else {
            bound(centre - reach)
        };
        let high = if self.count == self.of {
            1.0
        } else {
            bound(centre + reach)
        };
        Some((low, high))
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some((share, (low, high))) = self.share().zip(self.interval()) else {
            return formatter.pad("not measured");
        };
        let [share, low, high] = [share, low, high].map(|part| part * 100.0);
        let Rate { count, of } = self;
        formatter.pad(&format!(
            "{count} of {of}, {share:.0}% ({low:.0}–{high:.0}%)"
        ))
    }
}

/// A review with no verdict neither catches nor bounces, and still counts as a case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Score {
    /// Of the faulty cases.
    pub caught: Rate,
    /// Of the good ones.
    pub wrongly_bounced: Rate,
    /// Of both.
    pub no_verdict: Rate,
    /// Cases that say nothing about the model, and are in no rate.
    pub not_run: u32,
}

/// Why a calibration's score is not of all its cases.
pub enum Gap<'a> {
    Abandoned(&'a str),
    NotRun(&'a CaseReview),
}

/// `None` if the calibration is whole.
pub fn gap(calibration: &Calibration) -> Option<Gap<'_>> {
    match calibration.abandoned.as_str() {
        "" => calibration
            .cases
            .iter()
            .find(|it| !was_run(it))
            .map(Gap::NotRun),
        why => Some(Gap::Abandoned(why)),
    }
}

fn was_run(case: &CaseReview) -> bool {
    !matches!(case.judgement(), Judgement::NotRun | Judgement::Unspecified)
}

impl Score {
    pub fn of<'a>(cases: impl IntoIterator<Item = &'a CaseReview>) -> Score {
        let mut score = Score::default();
        for case in cases {
            let judgement = case.judgement();
            if !was_run(case) {
                score.not_run += 1;
                continue;
            }
            let rejections = match case.faulty {
                true => &mut score.caught,
                false => &mut score.wrongly_bounced,
            };
            rejections.of += 1;
            rejections.count += u32::from(judgement == Judgement::Rejected);
            score.no_verdict.of += 1;
            score.no_verdict.count += u32::from(judgement == Judgement::NoVerdict);
        }
        score
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The examples in Newcombe, "Two-sided confidence intervals for the single proportion" (1998).
    #[test]
    fn intervals_match_published_ones() {
        let published = [
            (81, 263, "0.2553 0.3662"),
            (15, 148, "0.0624 0.1605"),
            (0, 20, "0.0000 0.1611"),
            (1, 29, "0.0061 0.1718"),
        ];
        for (count, of, want) in published {
            let (low, high) = Rate { count, of }.interval().unwrap();
            assert_eq!(format!("{low:.4} {high:.4}"), want);
        }
        assert_eq!(Rate::default().interval(), None);
    }

    #[test]
    fn only_a_rejection_catches_and_a_case_that_did_not_run_is_in_no_rate() {
        use Judgement::*;
        let cases = [Rejected, NoVerdict, Accepted, NotRun].map(|judgement| CaseReview {
            faulty: true,
            judgement: judgement.into(),
            ..CaseReview::default()
        });
        let one_of_three = Rate { count: 1, of: 3 };
        let want = Score {
            caught: one_of_three,
            wrongly_bounced: Rate::default(),
            no_verdict: one_of_three,
            not_run: 1,
        };
        assert_eq!(Score::of(&cases), want);
    }
}
