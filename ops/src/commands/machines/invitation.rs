//! An invitation as one word that survives being pasted.

use anyhow::{Context, Result};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use prost::Message;
use proto::Invitation;

const PREFIX: &str = "pushloop1.";
const CHECK_DIGITS: usize = 8;

fn check(body: &str) -> String {
    proto::blob_hash(body.as_bytes())[..CHECK_DIGITS].to_owned()
}

pub(super) fn write(invitation: &Invitation) -> String {
    let body = BASE64_URL_SAFE_NO_PAD.encode(invitation.encode_to_vec());
    format!("{PREFIX}{body}.{}", check(&body))
}

/// Line breaks inside it, and whatever was copied along with it, do no harm.
pub(super) fn read(text: &str) -> Result<Invitation> {
    let text: String = text.split_whitespace().collect();
    let found = || {
        let (body, rest) = text.split_once(PREFIX)?.1.split_once('.')?;
        rest.starts_with(&check(body)).then_some(())?;
        Invitation::decode(BASE64_URL_SAFE_NO_PAD.decode(body).ok()?.as_slice()).ok()
    };
    found().context(
        "that is not a whole invitation; copy all that `pushloop machine invite` printed on the first host",
    )
}
