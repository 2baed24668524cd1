//! How far to trust a source, judged by its host name alone.

use url::Url;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Credibility {
    /// From 9, peer-reviewed, down to 3, a forum.
    pub score: u8,
    pub tier: &'static str,
}

struct Tier {
    score: u8,
    name: &'static str,
    /// Each matches itself and its subdomains.
    domains: &'static str,
    /// Each matches a host's first label, as `docs` does in `docs.example.org`.
    first_labels: &'static str,
}

/// The first match wins, so a journal's forum is a forum. Anyone can name a host `docs`, so only
/// the middle and lower tiers go by label.
const TIERS: &[Tier] = &[
    Tier {
        score: 3,
        name: "forum",
        domains: "reddit.com stackoverflow.com stackexchange.com superuser.com serverfault.com \
                  quora.com news.ycombinator.com lobste.rs x.com twitter.com facebook.com \
                  linkedin.com youtube.com tiktok.com groups.google.com users.rust-lang.org",
        first_labels: "forum forums community discuss discourse",
    },
    Tier {
        score: 4,
        name: "blog",
        domains: "medium.com substack.com dev.to hashnode.dev blogspot.com wordpress.com \
                  github.io docs.google.com",
        first_labels: "blog blogs",
    },
    Tier {
        score: 9,
        name: "peer-reviewed",
        domains: "nature.com science.org sciencedirect.com link.springer.com dl.acm.org \
                  onlinelibrary.wiley.com ieeexplore.ieee.org aclanthology.org usenix.org pnas.org \
                  pubmed.ncbi.nlm.nih.gov pmc.ncbi.nlm.nih.gov journals.plos.org nejm.org bmj.com \
                  thelancet.com jamanetwork.com jmlr.org proceedings.mlr.press",
        first_labels: "",
    },
    Tier {
        score: 8,
        name: "official",
        domains: "gov mil int edu gov.uk ac.uk nhs.uk gov.au edu.au gc.ca go.jp ac.jp gouv.fr \
                  europa.eu un.org oecd.org worldbank.org w3.org whatwg.org ietf.org \
                  rfc-editor.org iso.org",
        first_labels: "",
    },
    Tier {
        score: 7,
        name: "preprint",
        domains: "arxiv.org biorxiv.org medrxiv.org ssrn.com openreview.net doi.org",
        first_labels: "",
    },
    Tier {
        score: 7,
        name: "documentation",
        domains: "readthedocs.io learn.microsoft.com pkg.go.dev",
        first_labels: "doc docs developer developers",
    },
    Tier {
        score: 6,
        name: "news or reference",
        domains: "reuters.com apnews.com bbc.com bbc.co.uk ft.com economist.com nytimes.com \
                  wsj.com theguardian.com bloomberg.com arstechnica.com lwn.net wikipedia.org \
                  britannica.com",
        first_labels: "",
    },
];

const UNKNOWN: Credibility = Credibility {
    score: 5,
    tier: "unknown",
};

pub fn credibility(url: &str) -> Credibility {
    let parsed = Url::parse(url).ok();
    let Some(host) = parsed.as_ref().and_then(Url::domain) else {
        return UNKNOWN;
    };
    let tier = TIERS.iter().find(|it| it.has(host.trim_end_matches('.')));
    tier.map_or(UNKNOWN, |tier| Credibility {
        score: tier.score,
        tier: tier.name,
    })
}

impl Tier {
    fn has(&self, host: &str) -> bool {
        let is_under = |domain| host == domain || host.ends_with(&format!(".{domain}"));
        let starts_with = |label| host.starts_with(&format!("{label}."));
        self.domains.split_whitespace().any(is_under)
            || self.first_labels.split_whitespace().any(starts_with)
    }
}

#[cfg(test)]
mod tests {
    use super::credibility;

    #[test]
    fn the_host_decides_and_lookalikes_gain_nothing() {
        for (url, score) in [
            ("https://www.Nature.com/articles/1", 9),
            ("https://pubmed.ncbi.nlm.nih.gov/1", 9),
            ("https://www.census.gov/", 8),
            ("https://arxiv.org/abs/1", 7),
            ("https://docs.python.org/3/", 7),
            ("https://en.wikipedia.org/wiki/A", 6),
            ("https://blogs.nature.com/a", 4),
            ("https://docs.google.com/document/1", 4),
            ("https://old.reddit.com/r/a", 3),
            ("https://notnature.com/", 5),
            ("https://nature.com.example.org/nature.com", 5),
            ("https://nature.com@example.org/", 5),
            ("nonsense", 5),
        ] {
            assert_eq!(credibility(url).score, score, "{url}");
        }
    }
}
