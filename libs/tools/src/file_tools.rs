use agent::Occasion;
use files::{Change, Error, Tree};
use proto::{Artifact, Step};

use crate::{Arguments, Outcome, kit::Kit, outcome::seen, watch};

impl Kit<'_> {
    async fn look(
        &self,
        at: impl FnOnce(&Tree) -> Result<String, Error> + Send + 'static,
    ) -> Outcome {
        Ok(seen(self.workspace.with_files(at).await??))
    }

    pub(crate) async fn read_file(&self, arguments: Arguments<'_>, bytes: usize) -> Outcome {
        let path = arguments.text("path")?.to_owned();
        let from = arguments.optional_number("start_line");
        let to = arguments.optional_number("end_line");
        self.look(move |tree| tree.read(&path, from, to, bytes))
            .await
    }

    pub(crate) async fn list_files(&self, arguments: Arguments<'_>, bytes: usize) -> Outcome {
        let path = arguments.optional_text("path").map(str::to_owned);
        self.look(move |tree| tree.list(path.as_deref(), bytes))
            .await
    }

    pub(crate) async fn search_files(&self, arguments: Arguments<'_>, bytes: usize) -> Outcome {
        let pattern = arguments.text("pattern")?.to_owned();
        let under = arguments.optional_text("path").map(str::to_owned);
        self.look(move |tree| tree.search(&pattern, under.as_deref(), bytes))
            .await
    }

    pub(crate) async fn write_file(
        &mut self,
        arguments: Arguments<'_>,
        occasion: Occasion,
    ) -> Outcome {
        let [path, content] =
            [arguments.text("path")?, arguments.text("content")?].map(str::to_owned);
        self.change(move |tree| tree.write(&path, &content), occasion)
            .await
    }

    pub(crate) async fn edit_file(
        &mut self,
        arguments: Arguments<'_>,
        occasion: Occasion,
    ) -> Outcome {
        let [old, new] = [arguments.text("old")?, arguments.text("new")?].map(str::to_owned);
        let path = arguments.text("path")?.to_owned();
        self.change(move |tree| tree.edit(&path, &old, &new), occasion)
            .await
    }

    /// A write's evidence is its diff. One that changed nothing has none.
    async fn change(
        &mut self,
        make: impl FnOnce(&Tree) -> Result<Change, Error> + Send + 'static,
        occasion: Occasion,
    ) -> Outcome {
        let with_news = |it: Change| (watch::syntax_news(&it.path, &it.before, &it.after), it);
        let made = self
            .workspace
            .with_files(move |tree| make(tree).map(with_news));
        let (syntax_news, change) = made.await??;
        let mut step = Step {
            output: change.summary,
            ..Step::default()
        };
        if change.diff.is_empty() {
            return Ok(step);
        }
        step.evidence
            .push(self.claim.keep(Artifact::DIFF, &change.diff).await?);
        step.verified = true;
        let news = match syntax_news {
            None if occasion.is_last && !change.path.ends_with(".md") => self.test_news().await?,
            news => news,
        };
        step.output
            .extend(news.map(|news| format!("\n[harness] {news}")));
        Ok(step)
    }
}
