#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("{0:?} is not a web address; give a full http:// or https:// URL")]
    BadUrl(String),

    /// The address policy forbids the URL or one of its redirects.
    #[error("{host} is not a public address; the owner can add it to `web.allow_hosts`")]
    Refused { host: String },

    /// No connection, a broken one, a timeout or endless redirects. A later try may work.
    #[error("cannot reach {host}: {cause}; try again later or use another source")]
    Unreachable { host: String, cause: String },

    /// The server answered 2xx with something else than text.
    #[error("{url} is {content_type}, not text; look for an HTML or plain-text version")]
    NotText { url: String, content_type: String },

    /// A setting is wrong; the text names the remedy.
    #[error("{0}")]
    Setup(String),
}
