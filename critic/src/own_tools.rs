//! The tools that only the critic's model has.

use policy::Risk;
use proto::{Opinion, finish::Kind};
use strum::{EnumIter, IntoStaticStr};
use tools::{
    Arguments, Definition, Failure, Outcome,
    Parameter::{Flag, OptionalText, Texts},
    RoleTools,
};

use crate::showing::TEST_BYTES_MAX;

#[derive(Clone, Copy, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum CriticTool {
    Verdict,
}

pub(crate) struct CriticTools;

impl RoleTools for CriticTools {
    type Tool = CriticTool;

    fn define(&self, tool: CriticTool) -> Option<Definition> {
        Some(match tool {
            CriticTool::Verdict => Definition::new(
                Risk::Ends,
                "Accept or reject the work. Ends your turn.",
                &[
                    Flag("accept"),
                    Texts("findings"),
                    OptionalText("test_path"),
                    OptionalText("test"),
                ],
            ),
        })
    }

    fn expected(&self) -> Option<&'static str> {
        Some(CriticTool::Verdict.into())
    }

    async fn call(&mut self, tool: CriticTool, arguments: Arguments<'_>) -> Outcome {
        match tool {
            CriticTool::Verdict => verdict(arguments),
        }
    }
}

fn verdict(arguments: Arguments) -> Outcome {
    let text = |key| arguments.optional_text(key).unwrap_or_default();
    let opinion = Opinion {
        accept: arguments.flag("accept")?,
        findings: arguments.texts("findings"),
        test_path: text("test_path").to_owned(),
        test: text("test").trim_end().to_owned(),
    };
    if opinion.test.len() > TEST_BYTES_MAX {
        return Err(Failure::Malformed(format!(
            "`test` may have {TEST_BYTES_MAX} bytes at most. Give one short test."
        )));
    }
    if !opinion.accept && opinion.findings.is_empty() {
        return Err(Failure::Malformed(
            "a rejection needs findings that say what to mend.".into(),
        ));
    }
    Ok(tools::ending("Recorded.", Kind::Opinion(opinion)))
}
