//! All six processes under a charter, after they have done some work.

use std::time::Duration;

use anyhow::Result;
use project::{Service, Wants};
use tokio::time::sleep;

use super::{figures::Figures, load, meter, rig::Rig, stand_in::StandIn};

/// For the tick and the measurement that follow the last card.
const SETTLE: Duration = Duration::from_secs(5);
const WATCH: Duration = Duration::from_secs(30);

pub(super) async fn bench(rig: &Rig) -> Result<Figures> {
    StandIn::instant(rig).await?;
    rig.write_charter()?;
    rig.with(Wants::only(&Service::ROLES).with_backlog(), async |owner| {
        load::work_backlog(rig, owner).await?;
        sleep(SETTLE).await;
        let rest = async {
            sleep(WATCH).await;
            Ok(())
        };
        let ((), usage) = meter::during(&rig.pids(&Service::INSTALLED).await?, rest).await?;
        let mut figures = Figures::default();
        figures.add_usage(&usage);
        Ok(figures)
    })
    .await
}
