//! All six processes under a charter, after they have done some work.

use std::time::Duration;

use anyhow::Result;
use project::State;
use proto::Role;
use tokio::time::sleep;

use super::{
    Figures, Rig, Size, load, meter,
    stand_in::{Pace, StandIn},
};

/// For the tick and the measurement that follow the last card.
const SETTLE: Duration = Duration::from_secs(5);
const WATCH: Duration = Duration::from_secs(30);

pub(super) async fn bench(rig: &Rig, size: Size, figures: &mut Figures) -> Result<()> {
    let model = StandIn::start(Pace::Instant).await?;
    rig.configure(&model.config)?;
    rig.write_charter()?;
    let roles = [Role::Driver, Role::Builder, Role::Critic, Role::Reporter];
    rig.with(&roles, true, async |owner| {
        load::work_backlog(rig, owner, size.cards).await?;
        sleep(SETTLE).await;
        let rest = async {
            sleep(WATCH).await;
            Ok(())
        };
        let ((), usage) = meter::during(&rig.pids(&State::SERVICES).await?, rest).await?;
        figures.add_usage(&usage);
        Ok(())
    })
    .await
}
