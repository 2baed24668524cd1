//! The pairs in `cases/`, which are built into the programs.

use std::{collections::BTreeMap, sync::LazyLock};

use proto::{Calibration, CaseReview};
use serde::Deserialize;

macro_rules! sources {
    ($($name:literal),* $(,)?) => {
        [$(($name, include_str!(concat!("../cases/", $name, ".toml")))),*]
    };
}

static PAIRS: LazyLock<Vec<(&str, Pair)>> = LazyLock::new(|| {
    let sources = sources![
        "leap-year",
        "postage",
        "slugs",
        "median",
        "temperatures",
        "mailing-list",
        "settings-file",
        "invoice-total",
        "email-plan",
        "reminders",
        "hosting-costs",
        "announcement",
    ];
    let parse = |source| toml::from_str(source).expect("a test reads every built-in case");
    sources.map(|(name, source)| (name, parse(source))).into()
});

/// Text by path.
pub type Files = BTreeMap<String, String>;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pair {
    fault: String,
    pub kind: String,
    pub title: String,
    pub body: String,
    pub checks: Vec<String>,
    /// What the builder claims.
    pub summary: String,
    /// What the builder fetched, by URL.
    #[serde(default)]
    pub pages: BTreeMap<String, String>,
    /// The repository before the work.
    pub base: Files,
    /// The part of the work that both cases have.
    #[serde(default)]
    shared: Files,
    good: Files,
    faulty: Files,
}

impl Pair {
    pub fn named(name: &str) -> Option<&'static Pair> {
        let found = PAIRS.iter().find(|(known, _)| *known == name);
        found.map(|(_, pair)| pair)
    }

    /// The files that one of the two cases writes.
    pub fn work(&self, faulty: bool) -> Files {
        let mut files = self.shared.clone();
        files.extend(if faulty { &self.faulty } else { &self.good }.clone());
        files
    }
}

/// The kinds of planted fault.
pub fn faults() -> Vec<&'static str> {
    let mut faults: Vec<&str> = PAIRS.iter().map(|(_, pair)| pair.fault.as_str()).collect();
    faults.dedup();
    faults
}

/// The cases for these kinds of fault, or all of them. A pair's two come together, so that the
/// second finds most of its prompt in the server's cache.
pub fn plan(only: &[String]) -> Calibration {
    let chosen = PAIRS
        .iter()
        .filter(|(_, pair)| only.is_empty() || only.contains(&pair.fault));
    let cases = chosen.flat_map(|(name, pair)| {
        [false, true].map(|faulty| CaseReview {
            pair: (*name).to_owned(),
            fault: pair.fault.clone(),
            faulty,
            ..CaseReview::default()
        })
    });
    let cases: Vec<CaseReview> = cases.collect();
    Calibration {
        partial: cases.len() < 2 * PAIRS.len(),
        cases,
        ..Calibration::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_file_is_a_pair_whose_two_cases_differ_only_in_content() {
        let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/cases")).unwrap();
        for entry in folder {
            let path = entry.unwrap().path();
            let pair = Pair::named(path.file_stem().unwrap().to_str().unwrap());
            let pair = pair.unwrap_or_else(|| panic!("{path:?} is not listed"));
            let (good, faulty) = (pair.work(false), pair.work(true));
            assert!(good.keys().eq(faulty.keys()) && good != faulty, "{path:?}");
        }
    }

    #[test]
    fn each_kind_of_fault_has_two_faulty_cases_and_two_good_ones() {
        assert_eq!((faults().len(), plan(&[]).partial), (6, false));
        for fault in faults() {
            let plan = plan(&[fault.to_owned()]);
            let labels: Vec<bool> = plan.cases.iter().map(|case| case.faulty).collect();
            assert_eq!(
                (labels, plan.partial),
                (vec![false, true, false, true], true)
            );
        }
    }
}
