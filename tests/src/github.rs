//! As much of GitHub's API as the real `gh pr create` needs, on a Unix socket.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
    time::Duration,
};

use axum::{
    Json, Router,
    extract::State,
    http::StatusCode,
    routing::{get, post},
};
use serde_json::{Value, json};

use crate::{Server, column, put_file};

pub const PR_URL: &str = "http://github.localhost/acme/app/pull/1";

#[derive(Default)]
struct Repository {
    pull_requests: Vec<Value>,
    broken: bool,
    has_no_drafts: bool,
    withholds_answers: bool,
}

type Shared = Arc<Mutex<Repository>>;

pub struct FakeGitHub {
    repository: Shared,
    config_dir: PathBuf,
    _server: Server,
}

impl FakeGitHub {
    pub(crate) fn start(config_dir: &Path) -> FakeGitHub {
        let socket = config_dir.join("s");
        let config = format!("http_unix_socket: {}\n", socket.display());
        put_file(&config_dir.join("config.yml"), config);
        let repository = Shared::default();
        let routes = Router::new()
            .route("/graphql", post(graphql))
            .route("/", get(([("x-oauth-scopes", "repo, read:org")], "{}")))
            .with_state(repository.clone());
        FakeGitHub {
            repository,
            config_dir: config_dir.to_owned(),
            _server: Server::start_on_socket(&socket, routes),
        }
    }

    pub(crate) fn environment(&self) -> [(&str, &str); 4] {
        [
            ("GH_CONFIG_DIR", self.config_dir.to_str().unwrap()),
            ("GH_HOST", "github.localhost"),
            ("GH_REPO", "acme/app"),
            ("GH_TOKEN", "made-up-github-token"),
        ]
    }

    /// Each with `title`, `body`, `draft`, `baseRefName` and `headRefName`.
    pub fn pull_requests(&self) -> Vec<Value> {
        self.repository.lock().unwrap().pull_requests.clone()
    }

    /// A pull request is still created, and its caller is left waiting.
    pub fn withhold_answers(&self, withhold: bool) {
        self.repository.lock().unwrap().withholds_answers = withhold;
    }

    /// As in a private repository on a plan without them.
    pub fn refuse_drafts(&self) {
        self.repository.lock().unwrap().has_no_drafts = true;
    }

    pub fn set_broken(&self, broken: bool) {
        self.repository.lock().unwrap().broken = broken;
    }
}

async fn graphql(State(shared): State<Shared>, body: String) -> Result<Json<Value>, StatusCode> {
    let answer = answer(&shared, &body);
    while body.contains("PullRequestCreate") && shared.lock().unwrap().withholds_answers {
        tokio::time::sleep(Duration::from_millis(25)).await;
    }
    answer
}

fn answer(shared: &Shared, body: &str) -> Result<Json<Value>, StatusCode> {
    let request: Value = serde_json::from_str(body).unwrap();
    let (query, variables) = (request["query"].as_str().unwrap(), &request["variables"]);
    let mut repository = shared.lock().unwrap();
    let data = if repository.broken {
        return Err(StatusCode::BAD_GATEWAY);
    } else if query.contains("PullRequestCreate") {
        let head = &variables["input"]["headRefName"];
        if column(&repository.pull_requests, "headRefName").contains(head) {
            let message = format!("A pull request already exists for {head}.");
            return Ok(Json(json!({"errors": [{"message": message}]})));
        }
        if repository.has_no_drafts && variables["input"]["draft"] == true {
            let message = "Draft pull requests are not supported in this repository.";
            return Ok(Json(json!({"errors": [{"message": message}]})));
        }
        repository.pull_requests.push(variables["input"].clone());
        json!({"createPullRequest": {"pullRequest": {"id": "PR_1", "url": PR_URL}}})
    } else if query.contains("PullRequestForBranch") {
        let open = repository
            .pull_requests
            .iter()
            .filter(|made| made["headRefName"] == variables["headRefName"]);
        let nodes = open.map(|made| {
            json!({"url": PR_URL, "state": "OPEN", "baseRefName": made["baseRefName"], "headRefName": made["headRefName"]})
        });
        json!({"repository": {"pullRequests": {"nodes": nodes.collect::<Vec<_>>()}}})
    } else if query.contains("viewer{") || query.contains("viewer {") {
        json!({"viewer": {"login": "acme"}})
    } else {
        json!({"repository": {
            "id": "R_1", "name": "app", "owner": {"login": "acme"},
            "viewerPermission": "WRITE", "defaultBranchRef": {"name": "main"},
        }})
    };
    Ok(Json(json!({"data": data})))
}
