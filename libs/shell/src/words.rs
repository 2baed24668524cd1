//! Expands words as far as that can be done without running anything.

use brush_parser::word::{Parameter, ParameterExpr, TildeExpr, WordPiece, WordPieceWithSource};

use crate::effect::{COMMAND_BYTES_MAX, Unreadable, unreadable};
use crate::parse;
use crate::path::{HOME, UNKNOWN};
use crate::walk::Walker;

impl Walker {
    /// Also walks the commands that the word substitutes.
    pub(crate) fn word(&mut self, source: &str) -> Result<String, Unreadable> {
        let word = match source.contains(['$', '`', '\'', '"', '\\', '~']) {
            true => self.pieces(source, &parse::word(source)?)?,
            false => source.to_owned(),
        };
        self.said.push(word.clone());
        Ok(word)
    }

    /// Text in which quotes mean nothing, such as a here-document.
    pub(crate) fn text(&mut self, source: &str) -> Result<String, Unreadable> {
        if !source.contains(['$', '`']) {
            return Ok(source.to_owned());
        }
        let pieces = parse::text(source)?;
        self.pieces(source, &pieces)
    }

    fn pieces(
        &mut self,
        source: &str,
        pieces: &[WordPieceWithSource],
    ) -> Result<String, Unreadable> {
        let mut expanded = String::new();
        for piece in pieces {
            expanded += &self.piece(source, piece)?;
            // `a=$a$a`, repeated, doubles each time.
            if expanded.len() > COMMAND_BYTES_MAX {
                return Err(unreadable("it expands to more than 64 KiB"));
            }
        }
        Ok(expanded)
    }

    fn piece(&mut self, source: &str, piece: &WordPieceWithSource) -> Result<String, Unreadable> {
        let known = match &piece.piece {
            WordPiece::Text(text)
            | WordPiece::SingleQuotedText(text)
            | WordPiece::AnsiCQuotedText(text) => Some(text.clone()),
            WordPiece::EscapeSequence(text) => text.strip_prefix('\\').map(str::to_owned),
            WordPiece::DoubleQuotedSequence(pieces)
            | WordPiece::GettextDoubleQuotedSequence(pieces) => Some(self.pieces(source, pieces)?),
            WordPiece::TildeExpansion(TildeExpr::Home) => Some(HOME.to_owned()),
            WordPiece::TildeExpansion(TildeExpr::UserHome(user)) => Some(format!("/home/{user}")),
            WordPiece::TildeExpansion(_) => None,
            WordPiece::ParameterExpansion(ParameterExpr::Parameter {
                parameter: Parameter::Named(name),
                indirect: false,
            }) => self.scope.variable(name),
            // `${name:-$(command)}` and its kin.
            WordPiece::ParameterExpansion(_) => {
                let whole = source.get(piece.start_index..piece.end_index);
                if let Some(inside) = whole.and_then(|it| it.strip_prefix("${")) {
                    let inside = self.text(inside)?;
                    self.said.push(inside);
                }
                None
            }
            WordPiece::CommandSubstitution(script)
            | WordPiece::BackquotedCommandSubstitution(script) => {
                self.in_subshell(|walker| walker.script(script))?;
                (script.trim() == "pwd").then(|| self.scope.folder.clone())
            }
            WordPiece::ArithmeticExpression(expression) => {
                self.text(&expression.value)?;
                None
            }
        };
        Ok(known.unwrap_or_else(|| UNKNOWN.to_owned()))
    }
}
