//! The reporter's page, and the digest.

use std::time::Instant;

use anyhow::{Result, anyhow, ensure};
use proto::Role;
use reporting::{Facts, PageAddress};

use super::{Figures, Rig, Size, board, load, meter, rig};

/// Enough to fill every list on the page.
const RECENT_CARDS: u32 = 40;

pub(super) async fn bench(rig: &Rig, size: Size, figures: &mut Figures) -> Result<()> {
    board::fill(rig, RECENT_CARDS).await?;
    let title = load::card(RECENT_CARDS - 1).title;
    // This fails only if a provider is installed already, which serves as well.
    #[allow(deprecated, reason = "nothing here speaks TLS")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let http = reqwest::Client::builder().no_proxy().build()?;
    rig.with(&[Role::Reporter], true, async |owner| {
        let url = page_url(rig).await?;
        let mut clients = vec![(); size.clients.into()];
        let pages = load::share(&mut clients, size.cards, async |(), _| {
            let asked = Instant::now();
            let page = http.get(&url).send().await?.text().await?;
            ensure!(page.contains(&title), "the page lacks the newest card");
            Ok(asked.elapsed())
        });
        let (pages, usage) = meter::during(&rig.pids(&["reporter"]).await?, pages).await?;
        let digests = load::share(&mut clients, size.cards, async |(), _| {
            let asked = Instant::now();
            let digest = reporting::digest(&Facts::gather(owner, &rig.project).await?);
            ensure!(digest.contains("Shipped"), "the digest lacks the work");
            Ok(asked.elapsed())
        });
        figures.add_load(&usage);
        figures.add_times("", "Page", pages);
        figures.add_times("digest_", "Digest", digests.await?);
        Ok(())
    })
    .await
}

async fn page_url(rig: &Rig) -> Result<String> {
    match rig::until("the page", || PageAddress::read(rig.project.state())).await? {
        PageAddress::Url(url) => Ok(url),
        PageAddress::Trouble(trouble) => Err(anyhow!(trouble)),
    }
}
