use std::time::Duration;

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::Update;

const CONNECT_LIMIT: Duration = Duration::from_secs(10);
const ANSWER_LIMIT: Duration = Duration::from_secs(20);

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot reach Telegram ({0}); check the network and `telegram.api_url`")]
    Unreachable(String),
    /// The request went out, so it may have had its effect.
    #[error("Telegram gave no clear answer ({0})")]
    Unanswered(String),
    #[error("Telegram asks for a pause of {} s", .0.as_secs())]
    TooFast(Duration),
    #[error("the group has moved; set `telegram.chat_id = {0}` in pushloop.toml")]
    Moved(i64),
    #[error(
        "Telegram does not know this bot; copy the token from @BotFather to `pushloop secret set TELEGRAM_BOT_TOKEN`"
    )]
    UnknownToken,
    #[error(
        "another program or a webhook reads this bot's messages; give each project a bot of its own"
    )]
    Contested,
    #[error("Telegram answered {code}: {description}")]
    Refused { code: u16, description: String },
}

/// It has no `Debug`, which keeps the token out of logs.
pub struct Bot {
    http: reqwest::Client,
    api_url: String,
    token: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Envelope {
    result: Value,
    description: String,
    parameters: Parameters,
}

#[derive(Default, Deserialize)]
struct Parameters {
    retry_after: Option<u32>,
    migrate_to_chat_id: Option<i64>,
}

impl Bot {
    pub fn new(api_url: &str, token: &str) -> Result<Bot, Error> {
        // This fails only if a provider is installed already, which serves as well.
        #[allow(deprecated, reason = "ring lacks only post-quantum key exchange")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let http = reqwest::Client::builder()
            .connect_timeout(CONNECT_LIMIT)
            .redirect(reqwest::redirect::Policy::none());
        Ok(Bot {
            http: http.build().map_err(failure)?,
            api_url: api_url.trim_end_matches('/').to_owned(),
            token: token.trim().to_owned(),
        })
    }

    pub async fn username(&self) -> Result<String, Error> {
        #[derive(Deserialize)]
        struct Me {
            username: String,
        }
        let me: Me = self.call("getMe", json!({}), Duration::ZERO).await?;
        Ok(me.username)
    }

    /// Returns the message's id.
    pub async fn send(&self, chat_id: i64, text: &str) -> Result<i64, Error> {
        #[derive(Deserialize)]
        struct Sent {
            message_id: i64,
        }
        // A preview would have Telegram fetch any address that a model put in a title.
        let body = json!({"chat_id": chat_id, "text": text, "link_preview_options": {"is_disabled": true}});
        let sent: Sent = self.call("sendMessage", body, Duration::ZERO).await?;
        Ok(sent.message_id)
    }

    /// Marks a message as read, without sending one.
    pub async fn nod(&self, chat_id: i64, message_id: i64) -> Result<bool, Error> {
        let reaction = json!([{"type": "emoji", "emoji": "👍"}]);
        let body = json!({"chat_id": chat_id, "message_id": message_id, "reaction": reaction});
        self.call("setMessageReaction", body, Duration::ZERO).await
    }

    /// Waits up to `wait` for news. Telegram forgets every update before `offset`.
    pub async fn updates(&self, offset: Option<i64>, wait: Duration) -> Result<Vec<Update>, Error> {
        let mut body = json!({"timeout": wait.as_secs(), "allowed_updates": ["message"]});
        if let Some(offset) = offset {
            body["offset"] = offset.into();
        }
        self.call("getUpdates", body, wait).await
    }

    async fn call<T: DeserializeOwned>(
        &self,
        method: &str,
        body: Value,
        wait: Duration,
    ) -> Result<T, Error> {
        let url = format!("{}/bot{}/{method}", self.api_url, self.token);
        let request = self.http.post(url).json(&body).timeout(wait + ANSWER_LIMIT);
        let response = request.send().await.map_err(failure)?;
        let code = response.status().as_u16();
        let bytes = response.bytes().await.map_err(failure)?;
        // A gateway's error page is not JSON, and its status says enough.
        let envelope: Envelope = serde_json::from_slice(&bytes).unwrap_or_default();
        if let Some(chat_id) = envelope.parameters.migrate_to_chat_id {
            return Err(Error::Moved(chat_id));
        }
        match code {
            200 => serde_json::from_value(envelope.result)
                .map_err(|_| Error::Unanswered(format!("{method} returned no result"))),
            401 | 404 => Err(Error::UnknownToken),
            409 => Err(Error::Contested),
            429 => {
                let seconds = envelope.parameters.retry_after.unwrap_or(5);
                Err(Error::TooFast(Duration::from_secs(seconds.into())))
            }
            _ => Err(Error::Refused {
                code,
                description: text::one_line(&envelope.description.replace(&self.token, "…"), 200),
            }),
        }
    }
}

fn failure(error: reqwest::Error) -> Error {
    let error = error.without_url();
    let mut cause: &dyn std::error::Error = &error;
    while let Some(deeper) = cause.source() {
        cause = deeper;
    }
    if error.is_connect() || error.is_builder() {
        Error::Unreachable(cause.to_string())
    } else {
        Error::Unanswered(cause.to_string())
    }
}
