//! The tools that roles share: each one's name, schema, risk and handler.

use agent::Occasion;
use policy::Risk;
use strum::{EnumIter, IntoStaticStr};

use crate::{
    Arguments, Definition, Outcome,
    Parameter::{OptionalNumber, OptionalText, Text},
    kit::{Access, Kit},
};

/// In the order in which the model is shown them.
#[derive(Clone, Copy, Debug, PartialEq, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum CommonTool {
    ReadFile,
    ListFiles,
    SearchFiles,
    WriteFile,
    EditFile,
    Run,
    FetchUrl,
    WebSearch,
    Screenshot,
}

impl CommonTool {
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn definition(self) -> Definition {
        match self {
            Self::ReadFile => Definition::new(
                Risk::Reads,
                "Read a text file, or some of its lines.",
                &[
                    Text("path"),
                    OptionalNumber("start_line"),
                    OptionalNumber("end_line"),
                ],
            ),
            Self::ListFiles => Definition::new(
                Risk::Reads,
                "List the files in the repository or a folder.",
                &[OptionalText("path")],
            ),
            Self::SearchFiles => Definition::new(
                Risk::Reads,
                "Find lines that match a regex, in the repository or under a path.",
                &[Text("pattern"), OptionalText("path")],
            ),
            Self::WriteFile => Definition::new(
                Risk::Writes,
                "Create a file, or replace one of under 200 lines.",
                &[Text("path"), Text("content")],
            ),
            Self::EditFile => Definition::new(
                Risk::Edits,
                "Replace the text `old`, which must occur exactly once in the file, with `new`.",
                &[Text("path"), Text("old"), Text("new")],
            ),
            Self::Run => Definition::new(
                Risk::Runs,
                "Run a shell command in the repository's root. End it with & to leave a server running.",
                &[Text("command"), OptionalNumber("timeout_seconds")],
            ),
            Self::FetchUrl => Definition::new(
                Risk::Requests("url"),
                "Read a web page as text. Only a page read this way may be cited.",
                &[Text("url"), OptionalNumber("offset")],
            ),
            Self::WebSearch => Definition::new(
                Risk::Requests("query"),
                "Find up to 5 sources, each with its credibility out of 9.",
                &[Text("query")],
            ),
            Self::Screenshot => Definition::new(
                Risk::Requests("url"),
                "Photograph a URL, or an HTML file in the repository, as evidence for the reviewer.",
                &[Text("url")],
            ),
        }
    }

    pub(crate) fn is_offered(self, kit: &Kit) -> bool {
        match self {
            Self::ReadFile | Self::ListFiles | Self::SearchFiles | Self::FetchUrl => true,
            Self::WriteFile | Self::EditFile => kit.access == Access::Build,
            Self::Run => kit.access != Access::Read,
            Self::WebSearch => kit.access != Access::Inspect && kit.search.is_some(),
            Self::Screenshot => kit.access != Access::Read && kit.browser.is_some(),
        }
    }

    pub(crate) async fn call(
        self,
        kit: &mut Kit<'_>,
        arguments: Arguments<'_>,
        occasion: Occasion,
    ) -> Outcome {
        let bytes = occasion.output_bytes;
        match self {
            Self::ReadFile => kit.read_file(arguments, bytes).await,
            Self::ListFiles => kit.list_files(arguments, bytes).await,
            Self::SearchFiles => kit.search_files(arguments, bytes).await,
            Self::WriteFile => kit.write_file(arguments, occasion).await,
            Self::EditFile => kit.edit_file(arguments, occasion).await,
            Self::Run => kit.run(arguments, bytes).await,
            Self::FetchUrl => kit.fetch_url(arguments, bytes).await,
            Self::WebSearch => kit.web_search(arguments).await,
            Self::Screenshot => kit.screenshot(arguments).await,
        }
    }
}
