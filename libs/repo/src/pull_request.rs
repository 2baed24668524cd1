//! Opens a pull request with `gh`.

use anyhow::{Context, Result, bail};
use url::Url;

use crate::program::{Program, complaint};

#[derive(Clone, Copy)]
pub struct PullRequest<'a> {
    pub remote_url: &'a str,
    /// `None` leaves it to the repository's default branch.
    pub base: Option<&'a str>,
    pub head: &'a str,
    pub title: &'a str,
    pub body: &'a str,
    pub draft: bool,
}

impl PullRequest<'_> {
    /// The URL of the new pull request, or of the one that this branch already has.
    pub async fn open(&self) -> Result<String> {
        match self.create().await {
            // The `gh` of a builder that was killed got in between our look and our request.
            // GitHub's refusal has no URL, and a second look finds it.
            Err(error) if error.to_string().contains("already exists") => self.create().await,
            // Some plans have no drafts in private repositories, so the title has to say it.
            Err(error)
                if error
                    .to_string()
                    .contains("Draft pull requests are not supported") =>
            {
                let title = format!("Draft: {}", self.title);
                let plain = PullRequest {
                    title: &title,
                    draft: false,
                    ..*self
                };
                plain.create().await
            }
            other => other,
        }
    }

    async fn create(&self) -> Result<String> {
        // Outside a repository, gh heeds GH_REPO only when it also comes as a flag.
        let repository = repository(self.remote_url)
            .or_else(|| {
                std::env::var("GH_REPO")
                    .ok()
                    .filter(|name| !name.is_empty())
            })
            .context(
                "the remote's URL does not name a GitHub repository; set GH_REPO to OWNER/NAME",
            )?;
        // gh inspects the repository that it is started in, so start it in none.
        let nowhere = tempfile::tempdir()?;
        let output = Program::gh(nowhere.path())
            .args(["pr", "create", "--body-file=-"])
            .arg(format!("--repo={repository}"))
            .args(self.base.map(|base| format!("--base={base}")))
            .arg(format!("--head={}", self.head))
            .arg(format!("--title={}", self.title))
            .args(self.draft.then_some("--draft"))
            .input(self.body)
            .output()
            .await?;
        let complaint = complaint(&output);
        let stdout = String::from_utf8_lossy(&output.stdout);
        let answer = match complaint.split_once("already exists:") {
            _ if output.status.success() => &*stdout,
            Some((_, existing)) => existing,
            None => bail!("gh: {complaint}"),
        };
        let url = answer
            .split_whitespace()
            .find(|word| word.starts_with("http"));
        url.map(str::to_owned)
            .context("gh printed no pull request URL")
    }
}

/// Whether `gh` is installed and logged in.
pub async fn check_gh_login() -> Result<()> {
    let nowhere = tempfile::tempdir()?;
    let output = Program::gh(nowhere.path())
        .args(["auth", "status"])
        .output()
        .await?;
    if !output.status.success() {
        bail!("gh is not logged in; run `gh auth login`");
    }
    Ok(())
}

/// `HOST/OWNER/NAME`, where the URL tells it.
fn repository(remote_url: &str) -> Option<String> {
    let url = match remote_url.split_once(':')? {
        (_, rest) if rest.starts_with("//") => Url::parse(remote_url).ok()?,
        (host, _) if host.contains('/') => return None,
        (host, path) => Url::parse(&format!("ssh://{host}/{path}")).ok()?,
    };
    // A host without a dot is an SSH alias, which means nothing to gh.
    let host = url
        .domain()
        .filter(|host| host.contains('.') && url.scheme() != "file")?;
    if host.parse::<std::net::Ipv4Addr>().is_ok() {
        return None;
    }
    let host = match host {
        "ssh.github.com" => "github.com",
        // The usual alias for a second account.
        alias if alias.starts_with("github.com-") => "github.com",
        other => other,
    };
    let path = url.path().trim_matches('/');
    let (owner, name) = path.strip_suffix(".git").unwrap_or(path).split_once('/')?;
    (!name.contains('/')).then(|| format!("{host}/{owner}/{name}"))
}

#[cfg(test)]
mod tests {
    use super::repository;

    #[test]
    fn hosted_urls_name_their_repository() {
        for url in [
            "https://github.com/acme/app.git",
            "https://token@github.com/acme/app/",
            "git@github.com:acme/app.git",
            "git@github.com-work:acme/app.git",
            "ssh://git@ssh.github.com:443/acme/app",
        ] {
            assert_eq!(
                repository(url).as_deref(),
                Some("github.com/acme/app"),
                "{url}"
            );
        }
    }

    #[test]
    fn other_urls_leave_it_to_gh_repo() {
        for url in [
            "/srv/git/app.git",
            "../a:b/app.git",
            "file:///acme/app.git",
            "work:acme/app.git",
            "http://127.0.0.1:3000/acme/app.git",
            "git://127.0.0.1/acme/app.git",
            "ssh://git.example.com/srv/git/app.git",
        ] {
            assert_eq!(repository(url), None, "{url}");
        }
    }
}
