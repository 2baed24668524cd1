//! What a project's files, scripts and commands are to a test run. Nothing here does I/O.

pub(crate) mod commands;
pub(crate) mod makefile;
pub(crate) mod role;
pub(crate) mod scripts;
