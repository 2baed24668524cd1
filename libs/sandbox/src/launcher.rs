//! The command line that starts a sandbox.

use std::{ffi::OsString, path::Path};

use crate::{Backend, Error, bubblewrap, layout::Layout, owner::Owner, seatbelt};

impl Backend {
    /// The program and arguments that confine whatever command line follows them.
    pub(crate) fn launcher(
        self,
        owner: &Owner,
        layout: &Layout,
        network: bool,
        pipes: &Path,
    ) -> Result<Vec<OsString>, Error> {
        let (program, arguments) = match self {
            Self::Bubblewrap => {
                let program = which::which_in("bwrap", owner.variable("PATH"), "/")
                    .map_err(|_| Error::BubblewrapMissing)?;
                (program.into(), bubblewrap::arguments(layout, network))
            }
            Self::Seatbelt => {
                let arguments = seatbelt::arguments(layout, network, pipes);
                (seatbelt::PROGRAM.into(), arguments)
            }
            Self::None => return Ok(Vec::new()),
        };
        Ok([vec![program], arguments].concat())
    }
}
