//! How a call can come out.

use proto::{Finish, Ruling, Step, finish::Kind};

/// The step so far. The toolbox adds the ruling and the time.
pub type Outcome = Result<Step, Failure>;

pub enum Failure {
    /// The model is told, and may try again.
    Mistake(String),
    /// A mistake in the form of the call.
    Malformed(String),
    Denied(policy::Denial),
    /// The harness broke, which is not the model's to mend.
    Broken(anyhow::Error),
}

impl Failure {
    /// A step that failed claims no effect, so there is nothing in it to verify.
    pub(crate) fn into_step(self) -> anyhow::Result<Step> {
        let failed = Step {
            failed: true,
            verified: true,
            ..Step::default()
        };
        match self {
            Failure::Mistake(why) => Ok(Step {
                output: format!("Error: {why}"),
                ..failed
            }),
            Failure::Malformed(why) => Ok(Step {
                output: format!("Error: {why}"),
                malformed: true,
                ..failed
            }),
            Failure::Denied(why) => Ok(Step {
                output: format!("Denied: {why}"),
                ruling: Ruling::Denied.into(),
                ..failed
            }),
            Failure::Broken(error) => Err(error),
        }
    }
}

impl From<anyhow::Error> for Failure {
    fn from(error: anyhow::Error) -> Self {
        Failure::Broken(error)
    }
}

impl From<policy::Denial> for Failure {
    fn from(denial: policy::Denial) -> Self {
        Failure::Denied(denial)
    }
}

impl From<files::Error> for Failure {
    fn from(error: files::Error) -> Self {
        Failure::Mistake(error.to_string())
    }
}

impl From<web::Error> for Failure {
    fn from(error: web::Error) -> Self {
        Failure::Mistake(error.to_string())
    }
}

/// The step of a call that ends the attempt.
pub fn ending(output: &str, kind: Kind) -> Step {
    Step {
        finish: Some(Finish::from(kind)),
        ..seen(output.to_owned())
    }
}

/// The step of a call that claims no effect on the work.
pub fn seen(output: String) -> Step {
    Step {
        output,
        verified: true,
        ..Step::default()
    }
}
