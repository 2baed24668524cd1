//! What a project's files, scripts and commands are to a test run. Nothing here does I/O.

pub(crate) mod dotted;
pub(crate) mod makefile;
pub(crate) mod package_json;
pub(crate) mod role;
pub(crate) mod scripts;
pub(crate) mod shell;
