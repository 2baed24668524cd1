//! Makes lists that came from the work fit for the board: masked, and of bounded size.

use worker::ActiveClaim;

pub(crate) fn tidy(
    claim: &ActiveClaim,
    texts: &mut Vec<String>,
    count_max: usize,
    bytes_max: usize,
) {
    if texts.len() > count_max {
        let more = texts.drain(count_max..).count();
        texts.push(format!("… and {more} more."));
    }
    for text in texts {
        *text = text::abridge(&claim.masker.mask(text), bytes_max);
    }
}
