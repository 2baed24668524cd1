//! The reporter's page, and the digest.

use std::time::Instant;

use anyhow::{Result, anyhow, ensure};
use digest::Facts;
use project::{PageAddress, Service, Wants};

use super::{
    board,
    figures::Figures,
    load,
    rig::{self, Rig},
};

/// Enough to fill every list on the page.
const RECENT_CARDS: u32 = 40;

pub(super) async fn bench(rig: &Rig) -> Result<Figures> {
    board::fill(rig, RECENT_CARDS).await?;
    let title = load::card(RECENT_CARDS - 1).title;
    // This fails only if a provider is installed already, which serves as well.
    #[allow(deprecated, reason = "nothing here speaks TLS")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let http = reqwest::Client::builder().no_proxy().build()?;
    let wants = Wants::only(&[Service::Reporter]).with_backlog();
    rig.with(wants, async |owner| {
        let url = page_url(rig).await?;
        let mut clients = vec![(); rig.size.clients.into()];
        let pages = load::share(&mut clients, rig.size.cards, async |(), _| {
            let asked = Instant::now();
            let page = http.get(&url).send().await?.text().await?;
            ensure!(page.contains(&title), "the page lacks the newest card");
            Ok(asked.elapsed())
        });
        let (pages, mut figures) = rig.measure(&[Service::Reporter], pages).await?;
        let digests = load::share(&mut clients, rig.size.cards, async |(), _| {
            let asked = Instant::now();
            let digest = digest::digest(&Facts::gather(owner, &rig.project).await?);
            ensure!(digest.contains("Shipped"), "the digest lacks the work");
            Ok(asked.elapsed())
        });
        figures.add_times("", "Page", pages);
        figures.add_times("digest_", "Digest", digests.await?);
        Ok(figures)
    })
    .await
}

async fn page_url(rig: &Rig) -> Result<String> {
    let address = || Ok(PageAddress::read(rig.project.state()));
    match rig::until("the page", address).await? {
        PageAddress::Url(url) => Ok(url),
        PageAddress::Trouble(trouble) => Err(anyhow!(trouble)),
    }
}
