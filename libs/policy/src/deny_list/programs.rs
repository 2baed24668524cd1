//! The commands that are denied whatever they work on.

use crate::Denial;
use shell::{Invocation, operands};

const PRIVILEGE: &[&str] = &["sudo", "sudoedit", "su", "doas", "pkexec", "run0"];

// Each entry is a program and the subcommands that follow it.
const PUSH: &[&str] = &[
    "git push",
    "git send-pack",
    "git http-push",
    "git lfs push",
    "git subtree push",
    "git-push",
];

const MERGE: &[&str] = &["gh pr merge", "glab mr merge"];

const PUBLISH: &[&str] = &[
    "bun publish",
    "cargo publish",
    "cargo yank",
    "changeset publish",
    "deno publish",
    "docker image push",
    "docker push",
    "dotnet nuget push",
    "flit publish",
    "gem push",
    "gh release",
    "glab release",
    "gradle publish",
    "gradlew publish",
    "hatch publish",
    "helm push",
    "lerna publish",
    "maturin publish",
    "mvn deploy",
    "mvnw deploy",
    "npm publish",
    "npm unpublish",
    "pdm publish",
    "pnpm publish",
    "podman push",
    "poetry publish",
    "semantic-release",
    "twine upload",
    "uv publish",
    "yarn npm publish",
    "yarn publish",
];

const DEPLOY: &[&str] = &[
    "aws cloudformation deploy",
    "aws deploy",
    "az webapp deploy",
    "az webapp up",
    "bun run deploy",
    "cdk deploy",
    "cdk destroy",
    "firebase deploy",
    "fly deploy",
    "flyctl deploy",
    "gcloud app deploy",
    "gcloud functions deploy",
    "gcloud run deploy",
    "helm install",
    "helm uninstall",
    "helm upgrade",
    "heroku container:release",
    "just deploy",
    "kamal deploy",
    "kubectl apply",
    "kubectl delete",
    "make deploy",
    "netlify deploy",
    "netlify-cli deploy",
    "npm run deploy",
    "pnpm deploy",
    "pnpm run deploy",
    "pulumi destroy",
    "pulumi up",
    "railway up",
    "sam deploy",
    "serverless deploy",
    "sls deploy",
    "terraform apply",
    "terraform destroy",
    "tofu apply",
    "tofu destroy",
    "vercel deploy",
    "vercel promote",
    "wrangler deploy",
    "wrangler pages deploy",
    "wrangler publish",
    "yarn deploy",
    "yarn run deploy",
];

/// These take a list of goals in any order, as in `mvn clean deploy`.
const GOAL_RUNNERS: &[&str] = &["make", "mvn", "mvnw", "gradle", "gradlew"];

/// Options that come before a subcommand and that some of these programs give a value.
const VALUED: &str = "-C -F -H -R -Z -a -c -e -n -t -w --access --app --color --config --context \
    --cwd --dir --env --filter --git-dir --kubeconfig --loglevel --manifest-path --namespace \
    --prefix --profile --project --region --registry --repo --scope --tag --token --work-tree \
    --workspace";

const REHEARSALS: &[&str] = &["--dry-run", "--dry-run=client", "--help", "--version"];

pub(super) fn check(invocation: &Invocation) -> Result<(), Denial> {
    let name = invocation.name();
    let arguments = &invocation.arguments;
    if PRIVILEGE.contains(&name) {
        let program = name.to_owned();
        return Err(Denial::Privilege { program });
    }

    // The same letter takes a value in one program and none in another, so try both readings.
    let valued: Vec<_> = VALUED.split_whitespace().collect();
    let mut readings = [operands(arguments, &valued), operands(arguments, &[])];
    for reading in &mut readings {
        // As in `cargo +nightly publish`.
        reading.retain(|word| !word.starts_with('+'));
    }
    let listed_in = |list: &[&str]| {
        let is_it = |entry: &&&str| readings.iter().any(|it| is_entry(entry, name, it));
        list.iter().find(is_it).map(|entry| entry.to_string())
    };

    if listed_in(PUSH).is_some() {
        return Err(Denial::Push);
    }
    if listed_in(MERGE).is_some() {
        return Err(Denial::Merge);
    }
    if arguments.iter().any(|it| REHEARSALS.contains(&it.as_str())) {
        return Ok(());
    }
    if let Some(command) = listed_in(PUBLISH) {
        return Err(Denial::Publish { command });
    }
    // With no subcommand, `vercel` deploys.
    let is_bare_vercel = name == "vercel" && matches!(readings[0][..], [] | ["."]);
    match listed_in(DEPLOY).or(is_bare_vercel.then(|| name.to_owned())) {
        Some(command) => Err(Denial::Deploy { command }),
        None => Ok(()),
    }
}

fn is_entry(entry: &str, name: &str, operands: &[&str]) -> bool {
    let mut words = entry.split(' ');
    if words.next() != Some(name) {
        return false;
    }
    if GOAL_RUNNERS.contains(&name) {
        return words.all(|goal| operands.contains(&goal));
    }
    operands.starts_with(&words.collect::<Vec<_>>())
}
