//! The fields that help where a server takes them, and that a request can do without.

use std::collections::BTreeSet;

/// Longer names first, since a complaint about one has the shorter in it.
const FIELDS: [&str; 8] = [
    "reasoning_content",
    "reasoning_details",
    "extra_content",
    "chat_template_kwargs",
    "stream_options",
    "reasoning",
    "think",
    "seed",
];
const CONSTRAINTS: [&str; 3] = ["tool_choice", "response_format", "format"];

/// Those that this server has refused.
pub(crate) type Refused = BTreeSet<&'static str>;

/// The field to leave out after this complaint about this request, if that would help.
pub(crate) fn blamed(complaint: &str, request: &str) -> Option<&'static str> {
    let complaint = complaint.to_lowercase();
    if complaint.contains("must be passed back") || complaint.contains("missing") {
        return None;
    }
    // The owner asked for an effort, and should hear if it is refused.
    let complaint = complaint.replace("reasoning_effort", "");
    // A quote within a message's text is escaped, so this finds only keys.
    let was_sent = |field: &&str| request.contains(&format!("\"{field}\":"));
    let mut named = FIELDS.into_iter().filter(|field| complaint.contains(field));
    // Servers word their refusal of a constraint in too many ways to look for it.
    named
        .find(was_sent)
        .or(CONSTRAINTS.into_iter().find(was_sent))
}
