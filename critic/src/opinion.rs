//! Asks the critic's model about work that has passed its checks.

use std::collections::BTreeSet;

use anyhow::Result;
use checks::Observed;
use model::ToolSpec;
use proto::{Finish, Opening, Opinion, Step, Verdict, finish::Kind};
use tools::{Access, Arguments, Failure, Outcome, Parameter, RoleTools, Toolbox, tool};
use worker::{Brief, Lease, Workspace, numbered};

use crate::{guided::Guidance, proof, records::Background, showing::TEST_BYTES_MAX};

const INSTRUCTIONS: &str = include_str!("../prompts/critic.md");

const PICTURES_MAX: usize = 2;
const PAGES_BYTES_MAX: usize = 12_000;
const PAGE_BYTES_MIN: usize = 600;
const OUTPUT_BYTES_MAX: usize = 900;

/// `None` means that no verdict came, and the claim has been ended.
pub(crate) async fn ask(
    lease: &Lease,
    verdict: &Verdict,
    observed: &[Observed],
    background: &impl Background,
) -> Result<Option<Opinion>> {
    // A checkout of its own, so that nothing the model runs can touch the one that checks use.
    let name = lease.model_workspace();
    let mut scratch = Workspace::open(&lease.project, &lease.config, &name).await?;
    background.equip(&mut scratch);
    scratch.start(lease.attempt.id, &verdict.candidate).await?;
    let tools = Toolbox::new(
        lease,
        &scratch,
        &verdict.candidate,
        Access::Inspect,
        VerdictTool,
    )?;
    let open = async |room| {
        let steps = background.builders_steps(lease).await?;
        opening(lease, &scratch, verdict, observed, steps, room).await
    };
    let guide = Guidance {
        lease,
        store: &scratch.store,
        verdict,
    };
    match lease
        .run_agent(tools, open, guide)
        .await?
        .and_then(|finish| finish.kind)
    {
        Some(Kind::Opinion(opinion)) => Ok(Some(opinion)),
        _ => Ok(None),
    }
}

async fn opening(
    lease: &Lease,
    scratch: &Workspace,
    verdict: &Verdict,
    observed: &[Observed],
    steps: Vec<Step>,
    room: usize,
) -> Result<Opening> {
    let rubric = proto::abridge(
        &charter::rubric_for(&lease.project.rubric()?, &lease.card.spec().kind),
        room / 4,
    );
    let task = task(lease, verdict, observed, room).await?.text();
    let left = (room * 4 / 5).saturating_sub(rubric.len() + task.len());
    let mut context = Brief::default();
    let diff = scratch.store.diff(&verdict.tip, &verdict.candidate).await?;
    let for_document = left.saturating_sub(diff.len()).max(left / 4);
    context
        .add_run_document(lease, &scratch.store, &verdict.tip, for_document)
        .await?;
    let for_diff = left.saturating_sub(context.text().len());
    let mut shown = proto::fenced(&proto::abridge(&diff, for_diff));
    if diff.len() > for_diff {
        shown +=
            "\n\nIt is cut for room. Read the rest with `git show --stat` and `git show -- PATH`.";
    }
    context.add("The diff", &shown);
    let pages = pages(
        lease,
        &steps,
        left.saturating_sub(context.text().len())
            .min(PAGES_BYTES_MAX),
    )
    .await?;
    context.add("Pages that the builder fetched", &pages);
    let pictures = steps
        .into_iter()
        .rev()
        .map(|step| step.picture)
        .filter(|blob| !blob.is_empty());
    Ok(Opening {
        instructions: format!("{INSTRUCTIONS}\n{rubric}"),
        task,
        context: context.text(),
        pictures: pictures.take(PICTURES_MAX).collect(),
        ..Opening::default()
    })
}

async fn task(
    lease: &Lease,
    verdict: &Verdict,
    observed: &[Observed],
    room: usize,
) -> Result<Brief> {
    let card = &lease.card;
    let mut task = Brief::of_card(lease, room).await?;
    let bytes = (room / 10 / observed.len().max(1)).min(OUTPUT_BYTES_MAX);
    let mut seen: String = observed
        .iter()
        .map(|observed| describe(observed, bytes))
        .collect();
    let proof = verdict.proof.clone().unwrap_or_default();
    seen.extend(verdict.proof.as_ref().map(proof::describe));
    task.add("What the harness observed", &seen);
    task.add(
        "Tests that were changed or removed: does the card need that?",
        &proof::describe_test_changes(&proof, room / 6),
    );
    let notices: String = verdict
        .notices
        .iter()
        .map(|notice| format!("- {notice}\n"))
        .collect();
    task.add(
        "Edits to existing tests and manifests: look closely",
        &proto::abridge(&notices, room / 10),
    );
    let declared = verdict.declared_test_changes.join("\n");
    task.add(
        "Tests that this plan would free to be changed: is that needed?",
        &declared,
    );
    task.add(
        "Findings on the last submission",
        &numbered(card.findings(), room / 10),
    );
    let summary = card
        .submission
        .as_ref()
        .map_or("", |submission| &submission.summary);
    task.add(
        "The builder's summary",
        &proto::fenced(&proto::abridge(summary, room / 10)),
    );
    Ok(task)
}

fn describe(observed: &Observed, bytes: usize) -> String {
    let result = &observed.result;
    let check = result
        .check
        .as_ref()
        .map(checks::describe)
        .unwrap_or_default();
    let mut text = format!("- {check}: {}, {}\n", result.outcome(), result.detail);
    if !observed.output.trim().is_empty() {
        text += &format!(
            "{}\n",
            proto::fenced(&checks::excerpt(&observed.output, bytes))
        );
    }
    text
}

/// What the sources said, so that a citation can be judged without a model call to fetch it.
async fn pages(lease: &Lease, steps: &[Step], bytes: usize) -> Result<String> {
    let fetches = steps.iter().filter(|step| !step.fetched.is_empty());
    let blobs: BTreeSet<&str> = fetches
        .flat_map(|step| &step.evidence)
        .map(|page| page.blob.as_str())
        .collect();
    let shown = blobs.len().min(bytes / PAGE_BYTES_MIN);
    let mut pages = String::new();
    for blob in blobs.into_iter().take(shown) {
        let text = String::from_utf8_lossy(&lease.board.blob(blob).await?).into_owned();
        pages += &format!(
            "{}\n\n",
            proto::fenced(&proto::abridge(&text, bytes / shown))
        );
    }
    Ok(pages)
}

struct VerdictTool;

impl RoleTools for VerdictTool {
    fn specs(&self) -> Vec<ToolSpec> {
        let parameters = [
            Parameter::Flag("accept"),
            Parameter::Texts("findings"),
            Parameter::OptionalText("test_path"),
            Parameter::OptionalText("test"),
        ];
        vec![tool(
            "verdict",
            "Accept or reject the work. Ends your turn.",
            &parameters,
        )]
    }

    fn expected(&self) -> Option<&'static str> {
        Some("verdict")
    }

    async fn call(&mut self, _: &str, arguments: Arguments<'_>) -> Outcome {
        let opinion = Opinion {
            accept: arguments.flag("accept")?,
            findings: arguments.texts("findings"),
            test_path: arguments
                .optional_text("test_path")
                .unwrap_or_default()
                .to_owned(),
            test: arguments
                .optional_text("test")
                .unwrap_or_default()
                .trim_end()
                .to_owned(),
        };
        if opinion.test.len() > TEST_BYTES_MAX {
            return Err(Failure::Malformed(format!(
                "`test` may have {TEST_BYTES_MAX} bytes at most. Give one short test."
            )));
        }
        if !opinion.accept && opinion.findings.is_empty() {
            return Err(Failure::Malformed(
                "a rejection needs findings that say what to mend.".into(),
            ));
        }
        let finish = Finish {
            kind: Some(Kind::Opinion(opinion)),
        };
        Ok(Step {
            output: "Recorded.".into(),
            verified: true,
            finish: Some(finish),
            ..Step::default()
        })
    }
}
