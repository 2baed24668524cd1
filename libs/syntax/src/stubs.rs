//! Makes a function return at once. Its body stays, so no import or variable falls out of use.

use tree_sitter::Node;

use crate::{
    Language, Mutant,
    functions::Function,
    language::field,
    text::indent_at,
    tokens::{is_remark, walk},
};

impl Language {
    /// One for each value worth returning, since a test may expect just the first.
    pub(crate) fn stubs(self, function: &Function, text: &str) -> Vec<Mutant> {
        let node = function.node;
        let returns_value = walk(function.body, |_| true)
            .iter()
            .any(|it| it.kind() == "return_statement" && it.named_child_count() > 0);
        let is_expression = !function.body.kind().ends_with("block");
        let yields = walk(function.body, |_| true)
            .iter()
            .any(|it| it.kind() == "yield");
        let count = 1 + usize::from(returns_value || is_expression);
        let first = |values: [&str; 2]| values[..count].iter().map(|it| it.to_string()).collect();
        let values: Vec<String> = match self {
            // An asynchronous generator may return no value.
            Language::Python if yields => vec![String::new()],
            Language::Python => first(["None", "1"]),
            Language::JavaScript => first(["undefined", "1"]),
            Language::TypeScript | Language::Tsx => first(["undefined as any", "1 as any"]),
            Language::Rust => rust_values(field(node, "return_type", text)),
            Language::Go => go_values(node.child_by_field_name("result"), text),
        };
        let stub = |value: &String| {
            let statement = format!("return {value}");
            let what = format!("`{}` made to `{}`", function.name, statement.trim());
            match is_expression {
                true => Some(Mutant::new(text, function.body.byte_range(), value, what)),
                false => self.starting_with(&statement, function, text, what),
            }
        };
        values.iter().filter_map(stub).collect()
    }

    /// For a Rust function of a type that has no value to hand.
    pub(crate) fn panicking(self, function: &Function, text: &str) -> Option<Mutant> {
        let what = format!("`{}` made to panic", function.name);
        self.starting_with("panic!()", function, text, what)
            .filter(|_| self == Language::Rust)
    }

    fn starting_with(
        self,
        statement: &str,
        function: &Function,
        text: &str,
        what: String,
    ) -> Option<Mutant> {
        let body = function.body;
        let inside = body.start_byte() + 1;
        let (at, code) = match self {
            Language::Python => {
                let mut cursor = body.walk();
                let first = body
                    .named_children(&mut cursor)
                    .find(|it| !is_remark(*it))?;
                let at = first.start_byte();
                match first.start_position().column == indent_at(text, at).len() {
                    true => (at, format!("{statement}\n{}", indent_at(text, at))),
                    false => (at, format!("{statement}; ")),
                }
            }
            Language::JavaScript | Language::TypeScript | Language::Tsx => {
                (inside, format!(" if (Date) {statement};"))
            }
            Language::Rust => (inside, format!(" if true {{ {statement}; }}")),
            Language::Go => (inside, format!(" if true {{ {statement} }};")),
        };
        let mut mutant = Mutant::new(text, at..at, &code, what);
        mutant.line = function.node.start_position().row + 1;
        Some(mutant)
    }
}

fn rust_values(returned: Option<&str>) -> Vec<String> {
    let kind = returned.map(|it| it.split('<').next().unwrap_or(it));
    let values: &[&str] = match kind.map(|it| it.rsplit("::").next().unwrap_or(it)) {
        None => &[""],
        Some("bool") => &["false", "true"],
        Some("Ordering") => &["::core::cmp::Ordering::Equal"],
        Some(kind) if kind.ends_with("Result") => &["Ok(Default::default())"],
        Some(kind) if kind.len() <= 5 && kind.starts_with(['i', 'u']) => &["0", "1"],
        Some(_) => &["Default::default()"],
    };
    values.iter().map(|it| it.to_string()).collect()
}

fn go_values(result: Option<Node>, text: &str) -> Vec<String> {
    let Some(result) = result else {
        return vec![String::new()];
    };
    let mut types = vec![&text[result.byte_range()]];
    if result.kind() == "parameter_list" {
        let parts = Vec::from_iter(result.named_children(&mut result.walk()));
        if parts.iter().any(|it| field(*it, "name", text).is_some()) {
            return vec![String::new()];
        }
        types = Vec::from_iter(parts.iter().filter_map(|it| field(*it, "type", text)));
    }
    match types[..] {
        ["bool"] => vec!["false".into(), "true".into()],
        ["int"] => vec!["0".into(), "1".into()],
        _ => vec![Vec::from_iter(types.iter().map(|it| format!("*new({it})"))).join(", ")],
    }
}
