//! Reads a shell command, without running it, as a list of the things that it would do.

mod arguments;
mod effect;
mod parse;
mod path;
mod scope;
mod walk;
mod words;
mod wrappers;

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

pub use arguments::{has_flag, operands, option_value};
pub use effect::{Effect, Invocation, Unreadable};
pub use path::{HOME, UNKNOWN, file_name, resolve};

use effect::{COMMAND_BYTES_MAX, unreadable};

const PARSE_TIME_MAX: Duration = Duration::from_secs(10);

/// The parser recurses, at worst once for each byte. Stack that it does not touch costs nothing.
const STACK_BYTES_BASE: usize = 2 * 1024 * 1024;
const STACK_BYTES_PER_BYTE: usize = 16 * 1024;

/// Takes every branch as if it ran, starting in `folder`.
pub fn effects(command: &str, folder: &str) -> Result<Vec<Effect>, Unreadable> {
    if command.len() > COMMAND_BYTES_MAX {
        return Err(unreadable("it is longer than 64 KiB"));
    }
    let (command, folder) = (command.to_owned(), folder.to_owned());
    let (sender, receiver) = mpsc::channel();
    // Its own thread gives the parser enough stack, and keeps a panic or a stall from the caller.
    thread::Builder::new()
        .stack_size(STACK_BYTES_BASE + command.len() * STACK_BYTES_PER_BYTE)
        .spawn(move || sender.send(walk::effects(&command, &folder)))
        .map_err(unreadable)?;
    let answer = receiver.recv_timeout(PARSE_TIME_MAX);
    answer.map_err(|_| unreadable("the shell parser gave no answer"))?
}
