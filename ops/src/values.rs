//! Parsers for the values that several commands take.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use project::Service;

pub(crate) fn service_name() -> impl TypedValueParser<Value = Service> {
    let names = Service::INSTALLED.map(|service| service.to_string());
    PossibleValuesParser::new(names).try_map(|name| serde_json::from_value(name.into()))
}

pub(crate) fn glob(pattern: &str) -> Result<String, globset::Error> {
    globset::Glob::new(pattern).map(|_| pattern.to_owned())
}
