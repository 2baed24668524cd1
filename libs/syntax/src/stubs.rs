//! Makes a function return at once. Its body stays, so no import or variable falls out of use.

use crate::{Language, Mutant, functions::Function};

impl Language {
    /// One for each value worth returning, since a test may expect just the first.
    pub(crate) fn stubs(self, function: &Function, text: &str) -> Vec<Mutant> {
        let values = (self.dialect().faults.stub_values)(function, text);
        let stub = |value: &String| {
            let statement = format!("return {value}");
            let what = format!("`{}` made to `{}`", function.name, statement.trim());
            match function.is_expression() {
                true => Some(Mutant::new(text, function.body.byte_range(), value, what)),
                false => self.starting_with(&statement, function, text, what),
            }
        };
        values.iter().filter_map(stub).collect()
    }

    /// For a function of a type that has no value to hand.
    pub(crate) fn panicking(self, function: &Function, text: &str) -> Option<Mutant> {
        let what = format!("`{}` made to panic", function.name);
        self.starting_with(self.dialect().faults.panic?, function, text, what)
    }

    fn starting_with(
        self,
        statement: &str,
        function: &Function,
        text: &str,
        what: String,
    ) -> Option<Mutant> {
        let (at, code) = (self.dialect().faults.start_with)(statement, function.body, text)?;
        let mut mutant = Mutant::new(text, at..at, &code, what);
        mutant.line = function.node.start_position().row + 1;
        Some(mutant)
    }
}
