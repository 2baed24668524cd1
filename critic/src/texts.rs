//! Makes lists that came from the work fit for the board: masked, and of bounded size.

use worker::Lease;

pub(crate) fn tidy(lease: &Lease, texts: &mut Vec<String>, count_max: usize, bytes_max: usize) {
    if texts.len() > count_max {
        let more = texts.drain(count_max..).count();
        texts.push(format!("… and {more} more."));
    }
    for text in texts {
        *text = proto::abridge(&lease.masker.mask(text), bytes_max);
    }
}
