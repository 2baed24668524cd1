use agent::Turn;
use files::Change;
use model::ToolSpec;
use proto::Step;

use crate::{
    Arguments, Outcome,
    Parameter::{OptionalNumber, OptionalText, Text},
    Toolbox,
    outcome::seen,
    tool, watch,
};

pub(crate) fn reading() -> [ToolSpec; 3] {
    [
        tool(
            "read_file",
            "Read a text file, or some of its lines.",
            &[
                Text("path"),
                OptionalNumber("start_line"),
                OptionalNumber("end_line"),
            ],
        ),
        tool(
            "list_files",
            "List the files in the repository or a folder.",
            &[OptionalText("path")],
        ),
        tool(
            "search_files",
            "Find lines that match a regex, in the repository or under a path.",
            &[Text("pattern"), OptionalText("path")],
        ),
    ]
}

pub(crate) fn writing() -> [ToolSpec; 2] {
    [
        tool(
            "write_file",
            "Create a file, or replace one of under 200 lines.",
            &[Text("path"), Text("content")],
        ),
        tool(
            "edit_file",
            "Replace the text `old`, which must occur exactly once in the file, with `new`.",
            &[Text("path"), Text("old"), Text("new")],
        ),
    ]
}

impl<R> Toolbox<'_, R> {
    pub(crate) fn read_file(&self, arguments: Arguments, bytes: usize) -> Outcome {
        let from = arguments.optional_number("start_line");
        let to = arguments.optional_number("end_line");
        Ok(seen(self.tree.read(
            arguments.text("path")?,
            from,
            to,
            bytes,
        )?))
    }

    pub(crate) fn list_files(&self, arguments: Arguments, bytes: usize) -> Outcome {
        Ok(seen(
            self.tree.list(arguments.optional_text("path"), bytes)?,
        ))
    }

    pub(crate) fn search_files(&self, arguments: Arguments, bytes: usize) -> Outcome {
        let under = arguments.optional_text("path");
        Ok(seen(self.tree.search(
            arguments.text("pattern")?,
            under,
            bytes,
        )?))
    }

    pub(crate) async fn write_file(&mut self, arguments: Arguments<'_>, turn: Turn) -> Outcome {
        let (path, content) = (arguments.text("path")?, arguments.text("content")?);
        self.changed(self.tree.write(path, content)?, turn).await
    }

    pub(crate) async fn edit_file(&mut self, arguments: Arguments<'_>, turn: Turn) -> Outcome {
        let (old, new) = (arguments.text("old")?, arguments.text("new")?);
        self.changed(self.tree.edit(arguments.text("path")?, old, new)?, turn)
            .await
    }

    /// A write's evidence is its diff. One that changed nothing has none.
    async fn changed(&mut self, change: Change, turn: Turn) -> Outcome {
        let mut step = Step {
            output: change.summary,
            ..Step::default()
        };
        if change.diff.is_empty() {
            return Ok(step);
        }
        step.evidence
            .push(self.lease.keep("change.diff", &change.diff).await?);
        step.verified = true;
        let news = match watch::syntax_news(&change.path, &change.before, &change.after) {
            None if turn.is_last && !change.path.ends_with(".md") => self.test_news().await?,
            news => news,
        };
        step.output
            .extend(news.map(|news| format!("\n[harness] {news}")));
        Ok(step)
    }
}
