//! Builders and a critic with a backlog and one slow model: how well its time is used.

use std::time::Duration;

use anyhow::{Context, Result};
use digest::Facts;
use model::{Client, Settings};
use project::{Service, Wants};
use proto::Role;

use super::{
    figures::Figures,
    load,
    rig::Rig,
    stand_in::{Pace, StandIn, Visit},
};

const CALL_TIME: Duration = Duration::from_secs(1);

pub(super) async fn bench(rig: &Rig, pace: Pace, concurrency: u32) -> Result<Figures> {
    let slots = rig.size.clients;
    let keys = format!("model.concurrency = {concurrency}\nbuilder.slots = {slots}");
    let model = StandIn::start(rig, pace, &keys).await?;
    let roles = [Service::Builder, Service::Critic];
    let wants = Wants::only(&roles).with_backlog();
    rig.with(wants, async |owner| {
        let ((), mut figures) = rig.measure(&roles, load::work_backlog(rig, owner)).await?;
        add_model_figures(&model.visits().await, &mut figures)?;
        let facts = Facts::gather(owner, &rig.project).await?;
        let metrics = digest::metrics(&facts).into_iter();
        for metric in metrics.filter(|metric| metric.key == Some("prefix_reuse")) {
            let label = "Prefix reuse, as the page shows it";
            figures.add("page_reuse_percent", label, 100.0 * metric.value, "%");
        }
        Ok(figures)
    })
    .await
}

pub(super) async fn pace(server: Option<String>, name: Option<String>) -> Result<Pace> {
    let Some(url) = server else {
        return Ok(Pace::Fixed(CALL_TIME));
    };
    let client = Client::connect(Settings {
        url,
        name,
        max_output_tokens: Some(1),
        ..Settings::default()
    });
    Ok(Pace::Real(Box::new(client.await?)))
}

fn add_model_figures(visits: &[Visit], figures: &mut Figures) -> Result<()> {
    let time = |visits: &[Visit]| -> f64 {
        let times = visits.iter().map(|visit| visit.answered - visit.started);
        times.sum::<Duration>().as_secs_f64()
    };
    // There is a backlog until the last card is built.
    let last = visits.iter().rposition(|visit| visit.role == Role::Builder);
    let last = last.context("the model was never called")?;
    let backlog = &visits[..=last];
    let gaps = backlog
        .windows(2)
        .map(|two| two[1].started - two[0].answered);
    figures.add_times("", "Model idle between calls", gaps.collect());
    let span = (visits[last].answered - visits[0].started).as_secs_f64();
    figures.add(
        "busy_percent",
        "Model busy",
        100.0 * time(backlog) / span,
        "%",
    );
    figures.add("model_s", "Model time", time(visits), "s");
    let bytes: usize = visits.iter().map(|visit| visit.bytes).sum();
    let repeated: usize = visits.iter().map(|visit| visit.repeated).sum();
    let reuse = 100.0 * repeated as f64 / bytes as f64;
    figures.add(
        "reuse_percent",
        "Prefix reuse, as the server saw it",
        reuse,
        "%",
    );
    Ok(())
}
