//! What a guided model is asked. The files come first, so that the server's cache keeps them.

use agent::Question;
use model::Shape;
use proto::{Excerpt, Opening};

const FAILURE_BYTES: usize = 600;
const TEST_TOKENS: u32 = 250;
/// On top of what it takes to write out all that was shown.
const NEW_CODE_TOKENS: u32 = 250;

pub(super) fn show<'a>(excerpts: impl IntoIterator<Item = &'a Excerpt>) -> String {
    let show = |Excerpt {
                    path,
                    text,
                    is_whole,
                    ..
                }: &Excerpt| {
        let part = if *is_whole { "" } else { " (part)" };
        format!("### {path}{part}\n{}\n", proto::fenced(text))
    };
    excerpts.into_iter().map(show).collect()
}

pub(super) fn sources(opening: &Opening) -> impl Iterator<Item = &Excerpt> {
    opening.excerpts.iter().filter(|it| !it.is_test)
}

pub(super) fn test_file(opening: &Opening) -> Option<&Excerpt> {
    opening.excerpts.iter().find(|it| it.is_test)
}

/// The first answer is the model's best guess, and later ones must differ from it.
fn temperature(earlier: usize) -> f32 {
    if earlier == 0 { 0.2 } else { 0.8 }
}

fn failing(output: &str) -> String {
    proto::fenced(&checks::excerpt(output, FAILURE_BYTES))
}

/// `failure` is what the tests print before any change, if they fail.
pub(super) fn code(opening: &Opening, failure: Option<&str>, earlier: usize) -> Question {
    let mut text = show(sources(opening));
    if let Some(output) = failure {
        text += &format!("\nThe tests fail:\n{}\n", failing(output));
    }
    let wish = match earlier % 2 {
        0 => "Write the code that must change or be added, under its file's name.",
        _ => "Say in one sentence what must change. Then write that code, under its file's name.",
    };
    text += &format!(
        "\n# Task\n\n{}\n\n{wish} Write each function whole. Write no tests and no examples.",
        opening.task
    );
    let shown = model::estimate_text_tokens(&show(sources(opening)));
    Question {
        subject: "code".to_owned(),
        text,
        shape: Shape::Code {
            blocks: sources(opening).count(),
        },
        temperature: temperature(earlier),
        max_tokens: NEW_CODE_TOKENS + shown as u32,
    }
}

pub(super) fn repair(opening: &Opening, answer: &str, failure: &str) -> Question {
    let text = format!(
        "{}\n# Task\n\n{}\n\n# A wrong answer\n\n{answer}\n\nWith that, the tests fail:\n{}\n\n\
         Write the corrected code, under its file's name. Write each function whole.",
        show(sources(opening)),
        opening.task,
        failing(failure)
    );
    Question {
        subject: "a repair".to_owned(),
        text,
        temperature: 0.4,
        ..code(opening, None, 0)
    }
}

/// A model that sees the code tends to test what it does now, so every other time it does not.
pub(super) fn test(
    opening: &Opening,
    file: &Excerpt,
    may_change: bool,
    earlier: usize,
) -> Question {
    let is_shown = |source: &&Excerpt| earlier.is_multiple_of(2) && source.path != file.path;
    let wish = match may_change {
        true => {
            "Rewrite the test that expects the old behaviour, keeping its name. If none does, write one new test"
        }
        false => "Write one new, short test",
    };
    let text = format!(
        "{}\n# Task\n\n{}\n\nSuppose that the task has been done. {wish} for {} that checks all of \
         the new, correct behaviour. Reply with only that test, in one code block.",
        show(sources(opening).filter(is_shown).chain([file])),
        opening.task,
        file.path
    );
    Question {
        subject: "a test".to_owned(),
        text,
        shape: Shape::Code { blocks: 1 },
        temperature: temperature(earlier),
        max_tokens: TEST_TOKENS,
    }
}
