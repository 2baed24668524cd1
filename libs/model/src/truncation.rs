//! Notices a server that answered without reading the whole prompt.

use crate::tokens::fewest_text_tokens;
use crate::{Error, Message, Request, estimate_tokens};

/// The smallest window that servers default to. A shorter prompt had no reason to be cut.
const SMALLEST_WINDOW_TOKENS: u64 = 2_048;

pub(crate) fn check(
    request: &Request,
    counted_tokens: u64,
    context_tokens: u32,
) -> Result<(), Error> {
    let sent_tokens = estimate_tokens(&request.messages, &request.tools);
    let window = u64::from(context_tokens);
    let fewest_tokens: u64 = request.messages.iter().map(fewest_tokens).sum();

    let cut_to_fit = counted_tokens == window && sent_tokens > window;
    let far_too_few =
        sent_tokens > SMALLEST_WINDOW_TOKENS.min(window) && counted_tokens < fewest_tokens * 2 / 3;
    if cut_to_fit || far_too_few {
        return Err(Error::Truncated {
            sent_tokens,
            counted_tokens,
            context_tokens,
        });
    }
    Ok(())
}

/// Leaves out reasoning and images, which an honest server may drop.
fn fewest_tokens(message: &Message) -> u64 {
    message.texts().map(|text| fewest_text_tokens(&text)).sum()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fake_server::assistant;

    fn verdict(message: Message, counted_tokens: u64) -> Result<(), Error> {
        let request = Request {
            messages: vec![message],
            ..Request::default()
        };
        check(&request, counted_tokens, 32_768)
    }

    #[test]
    fn a_far_lower_count_is_truncation_and_names_the_context_size() {
        let prompt = Message::System("keep functions small and tested. ".repeat(2_000));
        let message = verdict(prompt, 4_096).unwrap_err().to_string();
        assert!(message.contains("only 4096"), "{message}");
        assert!(message.contains("32768"), "{message}");
    }

    #[test]
    fn efficient_tokenisers_are_believed() {
        let rule = "================================================================\n";
        for (unit, tokens_per_unit) in [
            ("internationalization ", 1),
            ("123456789", 3),
            (rule, 1),
            ("                                x\n", 2),
            ("中华人民共和国", 1),
            ("a b ", 1),
        ] {
            let prompt = Message::System(unit.repeat(3_000));
            assert_eq!(verdict(prompt, tokens_per_unit * 3_000), Ok(()), "{unit}");
        }
    }

    #[test]
    fn a_small_prompt_is_never_called_truncated() {
        assert_eq!(verdict(Message::System("word ".repeat(1_000)), 1), Ok(()));
    }

    #[test]
    fn a_template_may_drop_reasoning() {
        let message = assistant("Done.", &"let me think ".repeat(5_000), Vec::new());
        assert_eq!(verdict(message, 9), Ok(()));
    }
}
