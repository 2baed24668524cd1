//! Signals to a service's process.

use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};

pub(crate) fn signal(pid: u32, signal: Signal) -> nix::Result<()> {
    kill(Pid::from_raw(pid.cast_signed()), signal)
}

/// Wakes it too, in case it is frozen.
pub(crate) fn ask_to_end(pid: u32) {
    let _ = signal(pid, Signal::SIGTERM);
    let _ = signal(pid, Signal::SIGCONT);
}
