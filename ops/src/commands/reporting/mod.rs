mod digest;
mod telegram;

pub(crate) use digest::digest;
pub(crate) use telegram::connect;
