//! Finds the parts of a Rust file that exist only for its tests.

use std::ops::Range;

use proc_macro2::Span;
use syn::spanned::Spanned;
use syn::{Attribute, ImplItem, Item};

use crate::layout::role::Role;
use crate::text::pattern;

#[derive(Default)]
pub(crate) struct TestCode {
    pub items: Vec<TestItem>,
    pub scopes: Vec<Scope>,
    /// The `use` lines among the tests. They are never restored, so they can follow moved code.
    pub imports: Vec<String>,
}

/// A test, or a function, constant, macro or module declaration that only tests see.
pub(crate) struct TestItem {
    /// The inline modules and `impl` around it, each followed by `::`.
    pub scope: String,
    pub name: String,
    pub range: Range<usize>,
    pub is_test: bool,
    pub is_module: bool,
}

/// The file itself, or an inline module.
pub(crate) struct Scope {
    pub name: String,
    /// Where another item can go.
    pub end: usize,
    /// The `cfg` attributes on it and around it.
    pub conditions: Vec<String>,
}

/// `None` if the file does not parse.
pub(crate) fn read(path: &str, text: &str) -> Option<TestCode> {
    let mut reader = Reader {
        text,
        offset: 0,
        code: TestCode::default(),
    };
    let parsed = syn::parse_file(text).ok().map(|file| {
        let mark = text.len() - text.strip_prefix('\u{feff}').unwrap_or(text).len();
        reader.offset = mark + file.shebang.as_ref().map_or(0, String::len);
        let scope = Scope {
            name: String::new(),
            end: text.len(),
            conditions: reader.conditions(&file.attrs),
        };
        reader.scope(scope, &file.items, Role::of(path) == Role::Test);
    });
    // The parser keeps every text that this thread has parsed until it is told to let go.
    proc_macro2::extra::invalidate_current_thread_spans();
    parsed.map(|()| reader.code)
}

struct Reader<'a> {
    text: &'a str,
    /// The length of the byte order mark and shebang, which spans leave out.
    offset: usize,
    code: TestCode,
}

impl Reader<'_> {
    fn scope(&mut self, scope: Scope, items: &[Item], in_tests: bool) {
        let in_tests = in_tests || needs_test(&scope.conditions);
        for item in items {
            self.item(item, &scope, in_tests);
        }
        self.code.scopes.push(scope);
    }

    fn item(&mut self, item: &Item, scope: &Scope, in_tests: bool) {
        let (name, attributes) = match item {
            Item::Fn(item) => (item.sig.ident.to_string(), &item.attrs),
            Item::Const(item) => (item.ident.to_string(), &item.attrs),
            Item::Static(item) => (item.ident.to_string(), &item.attrs),
            Item::Macro(item) => (self.macro_name(item), &item.attrs),
            Item::Use(import) if in_tests => {
                let line = &self.text[self.range(import.span())];
                return self.code.imports.push(line.to_owned());
            }
            Item::Impl(block) => return self.methods(block, scope, in_tests),
            Item::Mod(module) => match &module.content {
                None => (module.ident.to_string(), &module.attrs),
                Some((braces, items)) => {
                    let inner = Scope {
                        name: format!("{}{}::", scope.name, module.ident),
                        end: self.range(braces.span.close()).start,
                        conditions: [scope.conditions.clone(), self.conditions(&module.attrs)]
                            .concat(),
                    };
                    return self.scope(inner, items, in_tests);
                }
            },
            _ => return,
        };
        let is_test = matches!(item, Item::Fn(_)) && attributes.iter().any(marks_test);
        if is_test || in_tests || needs_test(&self.conditions(attributes)) {
            self.code.items.push(TestItem {
                scope: scope.name.clone(),
                name,
                range: self.range(item.span()),
                is_test,
                is_module: matches!(item, Item::Mod(_)),
            });
        }
    }

    /// Methods count one by one, so that a mock can follow a trait that grows.
    fn methods(&mut self, block: &syn::ItemImpl, scope: &Scope, in_tests: bool) {
        if !in_tests && !needs_test(&self.conditions(&block.attrs)) {
            return;
        }
        let start = self.range(block.impl_token.span).start;
        let header = &self.text[start..self.range(block.self_ty.span()).end];
        for item in &block.items {
            if let ImplItem::Fn(method) = item {
                self.code.items.push(TestItem {
                    scope: format!("{}{header}::", scope.name),
                    name: format!(".{}", method.sig.ident),
                    range: self.range(method.span()),
                    is_test: false,
                    is_module: false,
                });
            }
        }
    }

    /// A definition goes by its name, and a call by the macro and its first word.
    fn macro_name(&self, item: &syn::ItemMacro) -> String {
        if let Some(name) = &item.ident {
            return name.to_string();
        }
        let called = &self.text[self.range(item.mac.path.span())];
        let arguments = item.mac.tokens.to_string();
        let first = pattern!(r"\w+").find(&arguments);
        format!("{called}!{}", first.map_or("", |word| word.as_str()))
    }

    fn conditions(&self, attributes: &[Attribute]) -> Vec<String> {
        let conditions = attributes.iter().filter(|it| it.path().is_ident("cfg"));
        conditions
            .map(|it| self.text[self.range(it.meta.span())].replace(char::is_whitespace, ""))
            .collect()
    }

    fn range(&self, span: Span) -> Range<usize> {
        let range = span.byte_range();
        range.start + self.offset..range.end + self.offset
    }
}

/// `any(test, …)` and `not(test)` mark code that the product uses too.
fn needs_test(conditions: &[String]) -> bool {
    let only_in_tests = pattern!(r"^cfg\((test\)|all\((.*,)?test[,)])");
    conditions.iter().any(|it| only_in_tests.is_match(it))
}

fn marks_test(attribute: &Attribute) -> bool {
    let last = attribute.path().segments.last();
    let name = last.map(|it| it.ident.to_string()).unwrap_or_default();
    name.ends_with("test") || name == "test_case" || name == "quickcheck"
}

impl TestCode {
    pub(crate) fn scope(&self, name: &str) -> Option<&Scope> {
        self.scopes.iter().find(|scope| scope.name == name)
    }
}
