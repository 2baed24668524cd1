//! From `builder.agent` and the keys beside it to a process in the sandbox.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use project::{Config, Project};
use sandbox::{Process, Streams};
use workspace::{Workspace, expand};

pub(crate) async fn launch(
    project: &Project,
    config: &Config,
    workspace: &Workspace,
) -> Result<(Process, Streams)> {
    let builder = &config.builder;
    let mut env: Vec<(String, String)> = builder.agent_env.clone().into_iter().collect();
    for name in &builder.agent_secrets {
        let value = project.state().vault().get(name)?;
        let unset = || format!("the agent's secret is not set; run `pushloop secret set {name}`");
        env.push((name.clone(), value.with_context(unset)?));
    }
    let mut files = Vec::new();
    for (place, source) in &builder.agent_files {
        let source = expand(source, project.root());
        // The sandbox shows the file, and not the folders that a `..` would pass through.
        let unreadable = || format!("correct `builder.agent_files`: {}", source.display());
        let source = source.canonicalize().with_context(unreadable)?;
        files.push((place.strip_prefix("~").unwrap_or(place), source));
    }
    let mut words = builder.agent.clone();
    for word in words.iter_mut().filter(|word| word.starts_with("~/")) {
        *word = expand(Path::new(word), project.root())
            .display()
            .to_string();
    }
    let script = script(&files, &words)?;
    let sandbox = workspace.sandbox_with(env, files.into_iter().map(|(_, source)| source))?;
    Ok(sandbox.start(&script).await?)
}

/// The files are copied inside the sandbox, since an earlier agent may have left links in its home.
fn script(files: &[(&Path, PathBuf)], words: &[String]) -> Result<String> {
    const COPY: &str =
        r#"mkdir -p "${2%/*}" && rm -rf "$2" && cp -RL "$1" "$2" && chmod -R u+w "$2" || exit"#;
    // Found first, so that the project's own tools, which its commands need, cannot stand in for it.
    const FIND: &str = r#"program=$(command -v "$1") || exit 127; shift"#;
    let quote = |path: &Path| anyhow::Ok(shlex::try_quote(&path.to_string_lossy())?.into_owned());
    let mut script = String::new();
    for (place, source) in files {
        let (source, place) = (
            quote(source)?,
            quote(&place.components().collect::<PathBuf>())?,
        );
        script += &format!("set -- {source} \"$HOME\"/{place}; {COPY}\n");
    }
    let words = shlex::try_join(words.iter().map(String::as_str))?;
    let start = checks::with_project_tools(r#"exec "$program" "$@""#);
    Ok(format!("{script}set -- {words}; {FIND}\n{start}"))
}
