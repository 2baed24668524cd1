//! Calls brush-parser, and keeps from it the input on which it would not finish.

use brush_parser::word::{self, WordPieceWithSource};
use brush_parser::{ParserOptions, Token, ast, parse_tokens, uncached_tokenize_str};

use crate::effect::{Unreadable, unreadable};

/// The parser backtracks, so its time multiplies with each level.
const DEPTH_MAX: usize = 8;

pub(crate) fn program(source: &str) -> Result<ast::Program, Unreadable> {
    let options = ParserOptions::default();
    // The tokenizer loops if input ends on the line of a `<<''`. A backslash may take one break.
    let source = format!("{source}\n\n");
    let tokens =
        uncached_tokenize_str(&source, &options.tokenizer_options()).map_err(unreadable)?;
    check_tokens(&tokens, "(", ")")?;
    check_tokens(&tokens, "case", "esac")?;
    parse_tokens(&tokens, &options).map_err(unreadable)
}

pub(crate) fn word(source: &str) -> Result<Vec<WordPieceWithSource>, Unreadable> {
    check_expansions(source)?;
    word::parse(source, &ParserOptions::default()).map_err(unreadable)
}

pub(crate) fn text(source: &str) -> Result<Vec<WordPieceWithSource>, Unreadable> {
    check_expansions(source)?;
    word::parse_heredoc(source, &ParserOptions::default()).map_err(unreadable)
}

fn check_tokens(tokens: &[Token], open: &str, close: &str) -> Result<(), Unreadable> {
    let mut depth = 0;
    for token in tokens.iter().map(Token::to_str) {
        if token == open {
            depth = deeper(depth)?;
        } else if token == close {
            depth = depth.saturating_sub(1);
        }
    }
    Ok(())
}

/// Brackets count only inside an expansion, so quoted JSON may nest freely.
fn check_expansions(source: &str) -> Result<(), Unreadable> {
    let (mut depth, mut previous) = (0, ' ');
    for character in source.chars() {
        match character {
            '(' | '{' | '[' if depth > 0 || previous == '$' => depth = deeper(depth)?,
            ')' | '}' | ']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        previous = character;
    }
    Ok(())
}

fn deeper(depth: usize) -> Result<usize, Unreadable> {
    if depth == DEPTH_MAX {
        return Err(unreadable("it is nested too deeply"));
    }
    Ok(depth + 1)
}
