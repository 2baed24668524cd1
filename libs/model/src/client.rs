//! One call: send the request, read the stream, judge the reply.

use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use reqwest::header::HeaderValue;
use reqwest::{RequestBuilder, Response};
use tokio::time::{Instant, timeout};

use crate::body::Body;
use crate::decoder::Decoder;
use crate::discovery::{self, Dialect, Profile};
use crate::draft::{Draft, Ending};
use crate::optional::{self, Refused};
use crate::server::Server;
use crate::{Error, Reply, Request, Settings, Shape, reply, shape, truncation};

/// The sizes around the one that was measured to write fair code and poor tool calls.
const SMALL_PARAMETERS: Range<u64> = 1_000_000_000..5_000_000_000;
/// A fair figure for prose, which is what thinking is.
const BYTES_PER_TOKEN: usize = 4;

#[derive(Clone, Debug)]
pub struct Client {
    server: Server,
    profile: Profile,
    settings: Settings,
    refused: Arc<Mutex<Refused>>,
}

impl Client {
    /// Discovers the server's dialect, the model and its limits. It generates no tokens.
    pub async fn connect(settings: Settings) -> Result<Self, Error> {
        let server = Server::new(&settings)?;
        let profile = discovery::discover(&server, &settings).await;
        let profile = profile.map_err(|error| error.tidied(settings.api_key.as_deref()))?;
        Ok(Self {
            server,
            profile,
            settings,
            refused: Arc::default(),
        })
    }

    pub fn name(&self) -> &str {
        &self.profile.name
    }

    /// The window that prompt and reply share.
    pub fn context_tokens(&self) -> u32 {
        self.profile.context_tokens
    }

    pub fn max_output_tokens(&self) -> u32 {
        self.profile.max_output_tokens
    }

    pub fn can_see(&self) -> bool {
        self.profile.can_see
    }

    /// Neither the server nor the settings gave the context size.
    pub fn is_context_assumed(&self) -> bool {
        self.profile.is_context_assumed
    }

    /// By the server's count of its parameters. Without one, it is taken to be large.
    pub fn is_small(&self) -> bool {
        let parameters = self.profile.parameters;
        parameters.is_some_and(|count| SMALL_PARAMETERS.contains(&count))
    }

    /// Makes one call. Dropping the future closes the connection, which is how
    /// a server is told to stop generating.
    pub async fn ask(&self, request: &Request) -> Result<Reply, Error> {
        if self.profile.drops_tools && !request.tools.is_empty() {
            return Err(Error::Setup(format!(
                "the chat template of {} leaves tools out; start llama-server with a model or a \
                 --chat-template-file that has them",
                self.name()
            )));
        }
        let draft = self.exchange(request).await;
        let mut draft = draft.map_err(|error| error.tidied(self.settings.api_key.as_deref()))?;
        if let Some(counted_tokens) = draft.counts.prompt_tokens {
            truncation::check(request, counted_tokens, self.context_tokens())?;
        }
        draft.text = self.with_start(request, &draft.text);
        Ok(reply::finish(draft, request))
    }

    async fn exchange(&self, request: &Request) -> Result<Draft, Error> {
        let opening = timeout(self.settings.silence_timeout, self.open(request));
        let mut response = opening.await.map_err(|_| self.silence())??;
        let mut decoder = Decoder::default();
        let read = self.read(request, &mut response, &mut decoder).await;
        let had_begun = decoder.draft.bytes > 0;
        let draft = match read {
            // The reply is whole; only the usage that follows it was lost.
            Err(Error::Outage(_) | Error::Silent(_)) if decoder.draft.ending.is_some() => {
                Ok(decoder.draft)
            }
            Err(error) => Err(error),
            Ok(()) => decoder.finish(),
        };
        draft.map_err(|error| match error {
            Error::Outage(why) | Error::Silent(why) if had_begun => Error::BrokeOff(why),
            other => other,
        })
    }

    /// Leaves out, from now on, each optional field that the server refuses.
    async fn open(&self, request: &Request) -> Result<Response, Error> {
        loop {
            let body = self.encode(request);
            let response = self.server.send(self.prepare(request, &body)).await?;
            if response.status().is_success() {
                return Ok(response);
            }
            let answer = self.server.read(response).await?;
            let refusal = answer.refusal();
            let is_about_form =
                matches!(answer.status, 400 | 422) && matches!(refusal, Error::Failed(_));
            match optional::blamed(&String::from_utf8_lossy(&answer.body), &body) {
                Some(field) if is_about_form && self.refused().insert(field) => {
                    tracing::info!(field, "the server refuses this field, so it is left out");
                }
                _ => return Err(refusal),
            }
        }
    }

    fn refused(&self) -> MutexGuard<'_, Refused> {
        self.refused.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn encode(&self, request: &Request) -> String {
        let body = Body {
            profile: &self.profile,
            settings: &self.settings,
            refused: &self.refused(),
            request,
        };
        body.encode()
    }

    fn prepare(&self, request: &Request, body: &str) -> RequestBuilder {
        let url = match self.profile.dialect {
            Dialect::Ollama => self.server.native("api/chat"),
            Dialect::Llama | Dialect::Compatible | Dialect::OpenAi => {
                self.server.compatible("chat/completions")
            }
        };
        let mut builder = self.server.post(url, body.to_owned());
        for (header, label) in [
            ("X-Pushloop-Role", &request.labels.role),
            ("X-Pushloop-Card", &request.labels.card),
            ("X-Pushloop-Phase", &request.labels.phase),
        ] {
            if let Ok(value) = HeaderValue::from_str(label)
                && !value.is_empty()
            {
                builder = builder.header(header, value);
            }
        }
        builder
    }

    /// Only a growing reply counts as life, or keep-alives could hold a call for ever.
    async fn read(
        &self,
        request: &Request,
        response: &mut Response,
        decoder: &mut Decoder,
    ) -> Result<(), Error> {
        let limit = self.settings.silence_timeout;
        let mut last_growth = Instant::now();
        while !decoder.draft.closed {
            let patience = limit.checked_sub(last_growth.elapsed());
            let patience = patience.ok_or_else(|| self.silence())?;
            let chunk = timeout(patience, response.chunk())
                .await
                .map_err(|_| self.silence())?
                .map_err(|error| self.server.outage(error))?;
            let Some(chunk) = chunk else { break };
            let bytes_before = decoder.draft.bytes;
            decoder.feed(&chunk)?;
            if decoder.draft.bytes > bytes_before {
                last_growth = Instant::now();
            }
            let draft = &mut decoder.draft;
            if draft.ending.is_none() && draft.thinking_bytes() > self.thinking_bytes_max() {
                draft.close(Ending::Overthought);
            } else if draft.ending.is_none() && self.has_enough(request, &draft.text) {
                draft.close(Ending::Whole);
            }
        }
        Ok(())
    }

    fn with_start(&self, request: &Request, text: &str) -> String {
        shape::continued(self.profile.start_of(request), text)
    }

    fn has_enough(&self, request: &Request, text: &str) -> bool {
        let shape = &request.shape;
        matches!(shape, Shape::Code { .. }) && shape.is_met_by(&self.with_start(request, text))
    }

    /// No two servers take a limit in the same way, so it is kept by hanging up. That helps
    /// unasked only where the retry can turn thinking off.
    fn thinking_bytes_max(&self) -> usize {
        let default = match self.profile.dialect {
            Dialect::Ollama | Dialect::Llama => self.max_output_tokens() / 2,
            Dialect::Compatible | Dialect::OpenAi => u32::MAX,
        };
        self.settings.max_thinking_tokens.unwrap_or(default) as usize * BYTES_PER_TOKEN
    }

    fn silence(&self) -> Error {
        Error::Silent(format!(
            "{} wrote nothing for {:?}; raise `model.timeout` if it is only slow",
            self.server.origin(),
            self.settings.silence_timeout
        ))
    }
}

#[cfg(test)]
mod ask_tests;
#[cfg(test)]
mod connect_tests;
#[cfg(test)]
mod provider_tests;
