//! HTTP plumbing for fetching and searching.

use std::error::Error as StdError;
use std::iter;
use std::net::SocketAddr;
use std::time::Duration;

use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::{Client, Response, redirect};
use url::Url;

use crate::Error;
use crate::policy::{self, Reach};

pub(crate) const TIME_LIMIT: Duration = Duration::from_secs(30);
pub(crate) const BODY_BYTES_MAX: usize = 2 << 20;

/// A client that follows no redirect and uses no proxy: either would connect behind the policy's
/// back.
pub(crate) fn client(reach: Reach) -> Result<Client, Error> {
    // This fails only if a provider is installed already, which serves as well.
    #[allow(deprecated, reason = "ring lacks only post-quantum key exchange")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let mut builder = Client::builder()
        .user_agent(concat!("pushloop/", env!("CARGO_PKG_VERSION")))
        .redirect(redirect::Policy::none())
        .no_proxy();
    if reach == Reach::PublicOnly {
        builder = builder.dns_resolver(PublicResolver);
    }
    builder.build().map_err(|error| {
        let cause = root_cause(&error);
        Error::Setup(format!(
            "cannot set up HTTPS ({cause}); install CA certificates"
        ))
    })
}

/// Judges the very addresses that are then connected to, so DNS has no second answer to give.
struct PublicResolver;

#[derive(Debug, thiserror::Error)]
#[error("the name leads to an address that is not public")]
struct NotPublic;

impl Resolve for PublicResolver {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move {
            let found = tokio::net::lookup_host((name.as_str(), 0)).await?;
            let addresses: Vec<SocketAddr> = found.collect();
            if !addresses.iter().all(|it| policy::is_public(it.ip())) {
                return Err(NotPublic.into());
            }
            Ok(Box::new(addresses.into_iter()) as Addrs)
        })
    }
}

/// The start of a body, and whether there was more.
pub(crate) async fn read_bounded(mut response: Response) -> reqwest::Result<(Vec<u8>, bool)> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        body.extend_from_slice(&chunk);
        if body.len() > BODY_BYTES_MAX {
            body.truncate(BODY_BYTES_MAX);
            return Ok((body, true));
        }
    }
    Ok((body, false))
}

pub(crate) fn failure(url: &Url, error: reqwest::Error) -> Error {
    let error = error.without_url();
    match root_cause(&error) {
        cause if cause.is::<NotPublic>() => policy::refused(url),
        cause => unreachable(url, cause),
    }
}

pub(crate) fn unreachable(url: &Url, cause: impl ToString) -> Error {
    Error::Unreachable {
        host: policy::host_and_port(url),
        cause: cause.to_string(),
    }
}

fn root_cause<'a>(error: &'a (dyn StdError + 'static)) -> &'a (dyn StdError + 'static) {
    let chain = iter::successors(Some(error), |&error| error.source());
    chain.last().unwrap_or(error)
}
