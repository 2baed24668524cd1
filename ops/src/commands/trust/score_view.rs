//! A calibration's score, as a table and as JSON.

use calibration::{Rate, Score};
use proto::{Calibration, CaseReview, Judgement};
use serde_json::{Value, json};

const FOOTNOTE: &str = "Brackets hold 95% Wilson intervals. A review with no valid verdict counts as \
    neither caught nor bounced.\nThe cases are model-labelled.";

/// The candidate, or else each model that answered, since a ladder may have several.
fn model(result: &Calibration) -> Option<String> {
    let mut names: Vec<&str> = result
        .cases
        .iter()
        .map(|case| case.model.as_str())
        .collect();
    names.push(&result.candidate);
    names.retain(|name| !name.is_empty());
    names.sort_unstable();
    names.dedup();
    (!names.is_empty()).then(|| names.join(", "))
}

fn by_fault(result: &Calibration) -> impl Iterator<Item = (&str, Score)> {
    let groups = result.cases.chunk_by(|a, b| a.fault == b.fault);
    groups.map(|cases| (cases[0].fault.as_str(), Score::of(cases)))
}

fn label(case: &CaseReview) -> &'static str {
    if case.faulty { "faulty" } else { "good" }
}

pub(super) fn progress(case: &CaseReview) -> String {
    let outcome = match (case.judgement(), case.faulty) {
        (Judgement::Rejected, true) => "caught",
        (Judgement::Rejected, false) => "WRONGLY BOUNCED",
        (Judgement::Accepted, true) => "MISSED",
        (Judgement::Accepted, false) => "accepted",
        (Judgement::NoVerdict, _) => "NO VALID VERDICT",
        (Judgement::NotRun | Judgement::Unspecified, _) => "NOT RUN",
    };
    let line = format!("{} ({}): {outcome}", case.pair, label(case));
    match case.detail.as_str() {
        "" => line,
        detail => format!("{line}: {}", text::one_line(detail, 100)),
    }
}

pub(super) fn text(results: &[Calibration]) -> String {
    let tables: String = results.iter().map(table).collect();
    format!("{tables}{FOOTNOTE}")
}

fn table(result: &Calibration) -> String {
    let row = |cells: [&str; 4]| {
        let [name, caught, bounced, silent] = cells;
        format!("{name:<19}{caught:<27}{bounced:<27}{silent}\n")
    };
    let model = model(result).unwrap_or_else(|| "no model answered".to_owned());
    let mut table = format!("Critic: {}\n\n", text::one_line(&model, 200));
    table += &row(["Fault", "Caught", "Wrongly bounced", "No valid verdict"]);
    let total = Score::of(&result.cases);
    for (name, score) in by_fault(result).chain([("all", total)]) {
        let Rate { count, of } = score.no_verdict;
        let (caught, bounced) = (score.caught.to_string(), score.wrongly_bounced.to_string());
        table += &row([name, &caught, &bounced, &format!("{count} of {of}")]);
    }
    if total.not_run > 0 {
        table += &format!(
            "Not run: {} of {} cases\n",
            total.not_run,
            result.cases.len()
        );
    }
    table + "\n"
}

pub(super) fn to_json(results: &[Calibration]) -> Value {
    let results = results.iter().map(|result| {
        let mut json = score_json(Score::of(&result.cases));
        json["model"] = model(result).into();
        let faults = by_fault(result).map(|(fault, score)| (fault.to_owned(), score_json(score)));
        json["by_fault"] = Value::Object(faults.collect());
        json["cases"] = result.cases.iter().map(case_json).collect();
        json
    });
    json!({"results": results.collect::<Vec<_>>()})
}

fn score_json(score: Score) -> Value {
    let rate = |rate: Rate| json!({"count": rate.count, "of": rate.of, "rate": rate.share(), "interval": rate.interval()});
    json!({
        "caught": rate(score.caught),
        "wrongly_bounced": rate(score.wrongly_bounced),
        "no_verdict": rate(score.no_verdict),
        "not_run": score.not_run,
    })
}

fn case_json(case: &CaseReview) -> Value {
    let judgement = match case.judgement() {
        Judgement::Unspecified => Judgement::NotRun,
        judgement => judgement,
    };
    json!({
        "name": case.pair,
        "fault": case.fault,
        "label": label(case),
        "judgement": judgement.to_string(),
        "detail": Some(&case.detail).filter(|detail| !detail.is_empty()),
    })
}
