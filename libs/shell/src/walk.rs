//! Walks the syntax tree in the order of execution.

use brush_parser::ast::{
    self, Command, CommandPrefixOrSuffixItem as Item, CompoundCommand, ExtendedTestExpr,
    IoFileRedirectKind, IoFileRedirectTarget, IoRedirect,
};

use crate::effect::{Effect, Invocation, Unreadable, unreadable};
use crate::parse;
use crate::path::{UNKNOWN, resolve};
use crate::scope::Scope;
use crate::wrappers::{self, Inner};

/// How many commands may be wrapped in one another, as by `sh -c`, `eval` or `env`.
const LAYERS_MAX: usize = 16;

type Walked = Result<(), Unreadable>;

pub(crate) fn effects(command: &str, folder: &str) -> Result<Vec<Effect>, Unreadable> {
    let mut walker = Walker {
        scope: Scope::new(folder),
        effects: Vec::new(),
        said: Vec::new(),
        layers: 0,
    };
    walker.script(command)?;
    Ok(walker.effects)
}

pub(crate) struct Walker {
    pub(crate) scope: Scope,
    effects: Vec<Effect>,
    /// The words of the command at hand, so far.
    pub(crate) said: Vec<String>,
    layers: usize,
}

impl Walker {
    pub(crate) fn script(&mut self, source: &str) -> Walked {
        self.lists(&parse::program(source)?.complete_commands)
    }

    pub(crate) fn in_subshell(&mut self, walk: impl FnOnce(&mut Self) -> Walked) -> Walked {
        let outer = self.scope.clone();
        walk(self)?;
        self.scope = outer;
        Ok(())
    }

    fn lists<'a>(&mut self, lists: impl IntoIterator<Item = &'a ast::CompoundList>) -> Walked {
        for ast::CompoundListItem(chain, separator) in lists.into_iter().flat_map(|it| &it.0) {
            match separator {
                ast::SeparatorOperator::Async => self.in_subshell(|it| it.chain(chain))?,
                ast::SeparatorOperator::Sequence => self.chain(chain)?,
            }
        }
        Ok(())
    }

    fn chain(&mut self, chain: &ast::AndOrList) -> Walked {
        for (_, pipeline) in chain {
            if let [only] = pipeline.seq.as_slice() {
                self.command(only)?;
                continue;
            }
            for command in &pipeline.seq {
                self.in_subshell(|it| it.command(command))?;
            }
        }
        Ok(())
    }

    fn command(&mut self, command: &Command) -> Walked {
        let outer = std::mem::take(&mut self.said);
        let mut program = None;
        match command {
            Command::Simple(simple) => program = self.simple(simple)?,
            Command::Compound(compound, redirects) => {
                self.redirects(redirects)?;
                self.compound(compound)?;
            }
            Command::Function(function) => {
                self.redirects(&function.body.1)?;
                self.in_subshell(|it| it.compound(&function.body.0))?;
            }
            Command::ExtendedTest(test, redirects) => {
                program = Some("[[".to_owned());
                self.redirects(redirects)?;
                self.test(&test.expr)?;
            }
        }
        let words = std::mem::replace(&mut self.said, outer);
        if !words.is_empty() {
            self.effects.push(Effect::Words { program, words });
        }
        Ok(())
    }

    fn compound(&mut self, compound: &CompoundCommand) -> Walked {
        match compound {
            CompoundCommand::Arithmetic(command) => self.text(&command.expr.value).map(drop),
            CompoundCommand::ArithmeticForClause(clause) => {
                let parts = [&clause.initializer, &clause.condition, &clause.updater];
                for part in parts.into_iter().flatten() {
                    self.text(&part.value)?;
                }
                self.lists([&clause.body.list])
            }
            CompoundCommand::BraceGroup(group) => self.lists([&group.list]),
            CompoundCommand::Subshell(subshell) => self.subshell(subshell),
            CompoundCommand::ForClause(clause) => {
                self.words(clause.values.iter().flatten())?;
                self.scope.set(&clause.variable_name, UNKNOWN);
                self.lists([&clause.body.list])
            }
            CompoundCommand::CaseClause(clause) => {
                self.word(&clause.value.value)?;
                self.words(clause.cases.iter().flat_map(|case| &case.patterns))?;
                self.lists(clause.cases.iter().flat_map(|case| &case.cmd))
            }
            CompoundCommand::IfClause(clause) => {
                self.lists([&clause.condition, &clause.then])?;
                let elses = clause.elses.iter().flatten();
                self.lists(elses.flat_map(|it| it.condition.iter().chain([&it.body])))
            }
            CompoundCommand::WhileClause(clause) | CompoundCommand::UntilClause(clause) => {
                self.lists([&clause.0, &clause.1.list])
            }
            CompoundCommand::Coprocess(process) => self.in_subshell(|it| it.command(&process.body)),
        }
    }

    fn subshell(&mut self, subshell: &ast::SubshellCommand) -> Walked {
        self.in_subshell(|it| it.lists([&subshell.list]))
    }

    fn test(&mut self, test: &ExtendedTestExpr) -> Walked {
        match test {
            ExtendedTestExpr::And(left, right) | ExtendedTestExpr::Or(left, right) => {
                self.test(left)?;
                self.test(right)
            }
            ExtendedTestExpr::Not(inner) | ExtendedTestExpr::Parenthesized(inner) => {
                self.test(inner)
            }
            ExtendedTestExpr::UnaryTest(_, word) => self.words([word]),
            ExtendedTestExpr::BinaryTest(_, left, right) => self.words([left, right]),
        }
    }

    fn words<'a>(&mut self, words: impl IntoIterator<Item = &'a ast::Word>) -> Walked {
        for word in words {
            self.word(&word.value)?;
        }
        Ok(())
    }

    /// Returns the program, unless a variable is set for it, which could make it any other.
    fn simple(&mut self, simple: &ast::SimpleCommand) -> Result<Option<String>, Unreadable> {
        let prefix = simple.prefix.iter().flat_map(|it| &it.0);
        let suffix = simple.suffix.iter().flat_map(|it| &it.0);
        let (mut assignments, mut arguments, mut input) = (Vec::new(), Vec::new(), None);
        for item in prefix {
            assignments.extend(self.item(item, &mut input)?);
        }
        let name = simple.word_or_name.as_ref();
        let program = name.map(|word| self.word(&word.value)).transpose()?;
        for item in suffix {
            arguments.extend(self.item(item, &mut input)?);
        }
        if !assignments.is_empty() {
            self.effects.push(Effect::Assign);
        }
        let Some(program) = program else {
            self.scope.follow("declare", &assignments);
            return Ok(None);
        };
        let invocation = Invocation {
            program: program.clone(),
            arguments,
            folder: self.scope.folder.clone(),
        };
        self.invoke(invocation, input.as_deref())?;
        Ok(assignments.is_empty().then_some(program))
    }

    /// Returns the item's word, if it is one.
    fn item(
        &mut self,
        item: &Item,
        input: &mut Option<String>,
    ) -> Result<Option<String>, Unreadable> {
        match item {
            Item::Word(word) | Item::AssignmentWord(_, word) => self.word(&word.value).map(Some),
            Item::ProcessSubstitution(_, subshell) => {
                self.subshell(subshell)?;
                Ok(Some(UNKNOWN.to_owned()))
            }
            Item::IoRedirect(redirect) => {
                *input = self.redirect(redirect)?.or(input.take());
                Ok(None)
            }
        }
    }

    fn invoke(&mut self, invocation: Invocation, input: Option<&str>) -> Walked {
        self.layers += 1;
        if self.layers > LAYERS_MAX {
            return Err(unreadable("it is nested too deeply"));
        }
        self.scope
            .follow(&invocation.program, &invocation.arguments);
        if invocation.program == "eval" {
            self.script(&invocation.arguments.join(" "))?;
        }
        for inner in wrappers::inner(&invocation) {
            let source = match inner {
                Inner::Command(command) => {
                    self.invoke(command, input)?;
                    continue;
                }
                Inner::Script(source) => source,
                Inner::ScriptOnInput => input.unwrap_or_default().to_owned(),
            };
            self.in_subshell(|walker| {
                walker.scope.folder.clone_from(&invocation.folder);
                walker.script(&source)
            })?;
        }
        self.effects.push(Effect::Run(invocation));
        self.layers -= 1;
        Ok(())
    }

    fn redirects(&mut self, redirects: &Option<ast::RedirectList>) -> Walked {
        for redirect in redirects.iter().flat_map(|it| &it.0) {
            self.redirect(redirect)?;
        }
        Ok(())
    }

    /// Returns the text that the redirection supplies as input, if any.
    fn redirect(&mut self, redirect: &IoRedirect) -> Result<Option<String>, Unreadable> {
        use IoFileRedirectKind::{DuplicateInput, Read};
        use IoFileRedirectTarget::{Duplicate, Fd, Filename, ProcessSubstitution};
        match redirect {
            IoRedirect::HereDocument(_, here) => {
                let text = match here.requires_expansion {
                    true => self.text(&here.doc.value)?,
                    false => here.doc.value.clone(),
                };
                self.said.push(text.clone());
                return Ok(Some(text));
            }
            IoRedirect::HereString(_, word) => return self.word(&word.value).map(Some),
            IoRedirect::File(_, _, ProcessSubstitution(_, subshell)) => self.subshell(subshell)?,
            IoRedirect::File(_, _, Fd(_)) => {}
            IoRedirect::File(_, _, Duplicate(word)) if is_descriptor(&word.value) => {}
            IoRedirect::File(_, Read | DuplicateInput, Filename(word) | Duplicate(word)) => {
                self.words([word])?;
            }
            IoRedirect::File(_, _, Filename(word) | Duplicate(word))
            | IoRedirect::OutputAndError(word, _) => {
                let path = self.word(&word.value)?;
                let path = resolve(&self.scope.folder, &path);
                self.effects.push(Effect::Write(path));
            }
        }
        Ok(None)
    }
}

fn is_descriptor(word: &str) -> bool {
    word.chars().all(|c| c.is_ascii_digit() || c == '-')
}
