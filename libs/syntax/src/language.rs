//! The languages that can be parsed, and what each one's nodes define.

use tree_sitter::{Node, Parser, Tree};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Language {
    Python,
    JavaScript,
    TypeScript,
    Tsx,
    Rust,
    Go,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// A function, a class, a type or an `impl` block.
    Definition,
    Test,
    Variable,
    Import,
    /// A statement that defines nothing.
    Other,
}

/// What a node is, what it is called, and the node that holds its members.
pub(crate) struct Reading<'a> {
    pub(crate) kind: Kind,
    pub(crate) name: String,
    pub(crate) body: Option<Node<'a>>,
}

impl Language {
    pub fn of(path: &str) -> Option<Language> {
        Some(match path.rsplit_once('.')?.1 {
            "py" => Language::Python,
            "js" | "cjs" | "mjs" | "jsx" => Language::JavaScript,
            "ts" | "cts" | "mts" => Language::TypeScript,
            "tsx" => Language::Tsx,
            "rs" => Language::Rust,
            "go" => Language::Go,
            _ => return None,
        })
    }

    pub(crate) fn parse(self, text: &str) -> Tree {
        let grammar = match self {
            Language::Python => tree_sitter_python::LANGUAGE,
            Language::JavaScript => tree_sitter_javascript::LANGUAGE,
            Language::TypeScript => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
            Language::Tsx => tree_sitter_typescript::LANGUAGE_TSX,
            Language::Rust => tree_sitter_rust::LANGUAGE,
            Language::Go => tree_sitter_go::LANGUAGE,
        };
        let mut parser = Parser::new();
        parser
            .set_language(&grammar.into())
            .expect("a test loads every grammar");
        parser
            .parse(text, None)
            .expect("a parser that has a grammar gives a tree")
    }

    /// The first words of a code block that holds a test like those in `file`, of `name` if any.
    pub fn start_of_test(self, file: &str, name: Option<&str>) -> String {
        match (self, name) {
            (Language::Python, Some(name)) if file.contains("(self") => {
                format!("```python\ndef test_{name}(self):\n")
            }
            (Language::Python, Some(name)) => format!("```python\ndef test_{name}():\n    assert"),
            (Language::Python, None) => "```python\ndef test".to_owned(),
            (Language::Rust, _) => "```rust\n#[test]\nfn".to_owned(),
            (Language::Go, _) => "```go\nfunc Test".to_owned(),
            _ if file.contains("test(") && !file.contains(" it(") => "```js\ntest".to_owned(),
            (Language::JavaScript | Language::TypeScript | Language::Tsx, _) => {
                "```js\nit".to_owned()
            }
        }
    }

    /// Whether a test in this language can test that file.
    pub fn is_akin_to(self, path: &str) -> bool {
        Language::of(path).is_some_and(|it| it == self || (it.is_script() && self.is_script()))
    }

    pub fn is_script(self) -> bool {
        matches!(
            self,
            Language::JavaScript | Language::TypeScript | Language::Tsx
        )
    }

    /// `preamble` is the comments and attributes directly above the node.
    pub(crate) fn read<'a>(self, node: Node<'a>, text: &str, preamble: &str) -> Reading<'a> {
        let reading = match self {
            Language::Python => python(node, text),
            Language::JavaScript | Language::TypeScript | Language::Tsx => script(node, text),
            Language::Rust => rust(node, text, preamble),
            Language::Go => go(node, text),
        };
        reading.unwrap_or_else(|| plain(Kind::Other, ""))
    }
}

fn plain<'a>(kind: Kind, name: &str) -> Reading<'a> {
    Reading {
        kind,
        name: name.to_owned(),
        body: None,
    }
}

fn with_members<'a>(kind: Kind, name: &str, node: Node<'a>) -> Reading<'a> {
    Reading {
        body: node.child_by_field_name("body"),
        ..plain(kind, name)
    }
}

pub(crate) fn field<'t>(node: Node, name: &str, text: &'t str) -> Option<&'t str> {
    Some(&text[node.child_by_field_name(name)?.byte_range()])
}

fn test_if(is_test: bool) -> Kind {
    if is_test {
        Kind::Test
    } else {
        Kind::Definition
    }
}

fn python<'a>(node: Node<'a>, text: &str) -> Option<Reading<'a>> {
    let name = field(node, "name", text).unwrap_or_default();
    Some(match node.kind() {
        "function_definition" => plain(test_if(name.starts_with("test")), name),
        "class_definition" => {
            let is_test = text[node.byte_range()].contains("def test");
            with_members(test_if(is_test), name, node)
        }
        "decorated_definition" => python(node.child_by_field_name("definition")?, text)?,
        "expression_statement" => python(node.named_child(0)?, text)?,
        "assignment" => plain(Kind::Variable, field(node, "left", text)?),
        "import_statement" | "import_from_statement" | "future_import_statement" => {
            plain(Kind::Import, "")
        }
        _ => return None,
    })
}

fn script<'a>(node: Node<'a>, text: &str) -> Option<Reading<'a>> {
    Some(match node.kind() {
        "import_statement" => plain(Kind::Import, ""),
        "export_statement" => match node.child_by_field_name("declaration") {
            Some(declaration) => script(declaration, text)?,
            None if node.child_by_field_name("value").is_some() => plain(Kind::Variable, "default"),
            None => return None,
        },
        "class_declaration" | "abstract_class_declaration" => {
            with_members(Kind::Definition, field(node, "name", text)?, node)
        }
        "expression_statement" | "lexical_declaration" | "variable_declaration" => {
            script(node.named_child(0)?, text)?
        }
        "variable_declarator" => bound(node, "name", "value", text)?,
        "assignment_expression" => bound(node, "left", "right", text)?,
        "field_definition" => plain(Kind::Definition, field(node, "property", text)?),
        "call_expression" => script_test(node, text)?,
        _ => plain(Kind::Definition, field(node, "name", text)?),
    })
}

fn bound<'a>(node: Node<'a>, name: &str, value: &str, text: &str) -> Option<Reading<'a>> {
    let name = field(node, name, text)?;
    let value = node.child_by_field_name(value);
    let is_required = value.is_some_and(|it| text[it.byte_range()].starts_with("require("));
    Some(match value.map(|value| value.kind()) {
        _ if is_required && node.kind() == "variable_declarator" => plain(Kind::Import, ""),
        Some("arrow_function" | "function_expression") => plain(Kind::Definition, name),
        _ => plain(Kind::Variable, name),
    })
}

/// A test is known by its title, and a `describe` has members.
fn script_test<'a>(call: Node<'a>, text: &str) -> Option<Reading<'a>> {
    let arguments = call.child_by_field_name("arguments")?;
    let title = text[arguments.named_child(0)?.byte_range()].trim_matches(['"', '\'', '`']);
    match field(call, "function", text)? {
        "test" | "it" => Some(plain(Kind::Test, title)),
        "describe" => Some(with_members(Kind::Test, title, arguments.named_child(1)?)),
        _ => None,
    }
}

fn rust<'a>(node: Node<'a>, text: &str, preamble: &str) -> Option<Reading<'a>> {
    let is_marked = |mark| preamble.lines().any(|line| line.trim().ends_with(mark));
    Some(match node.kind() {
        "use_declaration" => plain(Kind::Import, ""),
        "const_item" | "static_item" => plain(Kind::Variable, field(node, "name", text)?),
        "mod_item" | "trait_item" => with_members(
            test_if(is_marked("(test)]")),
            field(node, "name", text)?,
            node,
        ),
        "impl_item" => {
            let target = field(node, "type", text)?.split('<').next()?;
            let name = match field(node, "trait", text) {
                Some(implemented) => format!("impl {implemented} for {target}"),
                None => format!("impl {target}"),
            };
            with_members(Kind::Definition, &name, node)
        }
        _ => plain(test_if(is_marked("test]")), field(node, "name", text)?),
    })
}

fn go<'a>(node: Node<'a>, text: &str) -> Option<Reading<'a>> {
    let first_name = || field(node.named_child(0)?, "name", text);
    Some(match node.kind() {
        "import_declaration" => plain(Kind::Import, ""),
        "type_declaration" => plain(Kind::Definition, first_name()?),
        "const_declaration" | "var_declaration" => plain(Kind::Variable, first_name()?),
        "method_declaration" => {
            let receiver = node.child_by_field_name("receiver")?.named_child(0)?;
            let receiver = field(receiver, "type", text)?.trim_start_matches('*');
            let name = format!("{receiver}.{}", field(node, "name", text)?);
            plain(Kind::Definition, &name)
        }
        "function_declaration" => {
            let name = field(node, "name", text)?;
            plain(test_if(name.starts_with("Test")), name)
        }
        _ => return None,
    })
}
