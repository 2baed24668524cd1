//! Asks a server what it is, which model to use and what that model can do.

use serde_json::{Value, json};

use crate::draft::items;
use crate::server::Server;
use crate::{Error, Request, Settings, Shape};

const CONTEXT_TOKENS_DEFAULT: u32 = 32_768;
const OUTPUT_TOKENS_DEFAULT_MAX: u32 = 8_192;
/// Where llama-server, vLLM and hosted routers put the context size in their model lists.
const CONTEXT_FIELDS: &[&str] = &[
    "/meta/n_ctx",
    "/max_model_len",
    "/context_length",
    "/context_window",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    /// `/api/chat`: the only Ollama route that can set the context size and refuse to truncate.
    Ollama,
    /// llama-server, which holds any reply to a schema.
    Llama,
    Compatible,
    /// OpenAI itself, whose newer models refuse `max_tokens`.
    OpenAi,
}

/// The owner's settings combined with what the server said.
#[derive(Clone, Debug)]
pub(crate) struct Profile {
    pub(crate) dialect: Dialect,
    pub(crate) name: String,
    pub(crate) context_tokens: u32,
    pub(crate) max_output_tokens: u32,
    pub(crate) can_see: bool,
    pub(crate) drops_tools: bool,
    /// Neither the server nor the owner gave the context size.
    pub(crate) is_context_assumed: bool,
    pub(crate) parameters: Option<u64>,
}

impl Profile {
    /// What the model is to go on from. These two servers continue a last message of its own.
    pub(crate) fn start_of<'a>(&self, request: &'a Request) -> &'a str {
        match (&request.shape, self.dialect) {
            (Shape::Code { start, .. }, Dialect::Llama | Dialect::Ollama) => start,
            _ => "",
        }
    }
}

/// What the server said.
struct Offer {
    dialect: Dialect,
    context_tokens: Option<u32>,
    can_see: bool,
    drops_tools: bool,
    parameters: Option<u64>,
}

pub(crate) async fn discover(server: &Server, settings: &Settings) -> Result<Profile, Error> {
    let models = list_models(server, settings).await?;
    let name = choose_name(settings.name.as_deref(), &models)?;
    let offer = match ollama_offer(server, &name, &models).await? {
        Some(offer) => offer,
        None => compatible_offer(server, settings, &name, &models).await?,
    };
    Ok(combine(settings, name, offer))
}

/// Empty when the server has no list.
async fn list_models(server: &Server, settings: &Settings) -> Result<Vec<Value>, Error> {
    let answer = server.get(server.compatible("models")).await?;
    if let Some(models) = answer.json()["data"].as_array() {
        return Ok(models.clone());
    }
    // A key that may chat can be refused the list: Anthropic's is, and so is a restricted one.
    let key_refused = matches!(answer.status, 401 | 403) && settings.name.is_none();
    let refusal = answer.refusal();
    if key_refused || matches!(refusal, Error::Outage(_)) {
        return Err(refusal);
    }
    Ok(Vec::new())
}

fn choose_name(configured: Option<&str>, models: &[Value]) -> Result<String, Error> {
    match (configured, names(models).as_slice()) {
        (Some(name), _) | (None, &[name]) => Ok(name.to_owned()),
        (None, _) => Err(Error::Setup(format!(
            "no model is chosen; set `model.name` in pushloop.toml ({})",
            listing(models)
        ))),
    }
}

fn names(models: &[Value]) -> Vec<&str> {
    models.iter().filter_map(|it| it["id"].as_str()).collect()
}

fn listing(models: &[Value]) -> String {
    match names(models).as_slice() {
        [] => "the server at `model.url` lists no models".to_owned(),
        names => format!("the server has {}", names.join(", ")),
    }
}

/// `None` when the server is not Ollama.
async fn ollama_offer(
    server: &Server,
    name: &str,
    models: &[Value],
) -> Result<Option<Offer>, Error> {
    let version = server.get(server.native("api/version")).await?;
    if !version.json()["version"].is_string() {
        return Ok(None);
    }
    let question = json!({ "model": name }).to_string();
    let request = server.post(server.native("api/show"), question);
    let answer = server.look_up(request).await?;
    match answer.status {
        200 => {}
        // Other servers have a version route too, but Ollama can show whatever it lists.
        404 | 405 if names(models).contains(&name) => return Ok(None),
        400 | 404 => {
            return Err(Error::Setup(format!(
                "Ollama has no model named {name}; run `ollama pull {name}` or change \
                 `model.name` in pushloop.toml ({})",
                listing(models)
            )));
        }
        _ => return Err(answer.refusal()),
    }
    let shown = answer.json();
    let info = &shown["model_info"];
    let architecture = info["general.architecture"].as_str().unwrap_or_default();
    Ok(Some(Offer {
        dialect: Dialect::Ollama,
        context_tokens: token_count(&info[format!("{architecture}.context_length")]),
        can_see: lists(&shown["capabilities"], "vision"),
        drops_tools: false,
        parameters: info["general.parameter_count"].as_u64(),
    }))
}

async fn compatible_offer(
    server: &Server,
    settings: &Settings,
    name: &str,
    models: &[Value],
) -> Result<Offer, Error> {
    // An unlisted name is no error: it may be an alias, and llama-server ignores names.
    let model = match (models.iter().find(|model| model["id"] == name), models) {
        (Some(model), _) => model,
        (None, [only]) => {
            tracing::warn!(name, listed = %only["id"], "the server lists another model");
            only
        }
        (None, _) => &Value::Null,
    };
    let is_llama = model["owned_by"] == "llamacpp";
    let props = match is_llama {
        true => server.get(server.native("props")).await?.json(),
        false => Value::Null,
    };
    let listed_context = CONTEXT_FIELDS
        .iter()
        .find_map(|field| token_count(model.pointer(field)?));
    let slot_context = token_count(&props["default_generation_settings"]["n_ctx"]);
    let (loaded_context, loaded_can_see) = match listed_context {
        None if !is_llama && !settings.is_hosted() => lm_studio(server, name).await?,
        _ => (None, false),
    };
    Ok(Offer {
        dialect: match server.origin().as_str() {
            "https://api.openai.com" => Dialect::OpenAi,
            _ if is_llama => Dialect::Llama,
            _ => Dialect::Compatible,
        },
        context_tokens: slot_context.or(listed_context).or(loaded_context),
        can_see: props["modalities"]["vision"] == true
            || lists(&model["architecture"]["input_modalities"], "image")
            || loaded_can_see,
        drops_tools: props["chat_template_caps"]["supports_tools"] == false,
        parameters: model["meta"]["n_params"].as_u64(),
    })
}

/// The context size that LM Studio loaded the model with, and whether it can see. The trained
/// length is no guide: a model is loaded with far less.
async fn lm_studio(server: &Server, name: &str) -> Result<(Option<u32>, bool), Error> {
    let listed = server.get(server.native("api/v1/models")).await?.json();
    for model in items(&listed["models"]) {
        let mut instances = items(&model["loaded_instances"]);
        let instance = instances.find(|it| it["id"] == name || model["key"] == name);
        if let Some(instance) = instance {
            let can_see = model["capabilities"]["vision"] == true;
            return Ok((token_count(&instance["config"]["context_length"]), can_see));
        }
    }
    // Before 0.4.
    let listed = server.get(server.native("api/v0/models")).await?.json();
    let model = items(&listed["data"]).find(|model| model["id"] == name);
    let model = model.unwrap_or(&Value::Null);
    let context = token_count(&model["loaded_context_length"]);
    Ok((context, model["type"] == "vlm"))
}

fn combine(settings: &Settings, name: String, offer: Offer) -> Profile {
    let wanted = match offer.dialect {
        // Ollama allocates what it is asked for, and a model's trained length may not fit in memory.
        Dialect::Ollama => settings.context_tokens,
        Dialect::Llama | Dialect::Compatible | Dialect::OpenAi => {
            settings.context_tokens.or(offer.context_tokens)
        }
    };
    let is_context_assumed = wanted.is_none() && offer.dialect != Dialect::Ollama;
    let wanted = wanted.unwrap_or(CONTEXT_TOKENS_DEFAULT);
    let context_tokens = wanted.min(offer.context_tokens.unwrap_or(wanted));
    let max_output_tokens = match settings.max_output_tokens {
        // The prompt needs room too.
        Some(tokens) => tokens.min(context_tokens / 2),
        None => OUTPUT_TOKENS_DEFAULT_MAX.min(context_tokens / 4),
    };
    Profile {
        dialect: offer.dialect,
        name,
        context_tokens,
        // Ollama reads 0 as no limit.
        max_output_tokens: max_output_tokens.max(1),
        can_see: settings.vision.unwrap_or(offer.can_see),
        drops_tools: offer.drops_tools,
        is_context_assumed,
        parameters: offer.parameters,
    }
}

fn token_count(value: &Value) -> Option<u32> {
    let count = u32::try_from(value.as_u64()?).ok()?;
    (count > 0).then_some(count)
}

fn lists(list: &Value, wanted: &str) -> bool {
    items(list).any(|item| item == wanted)
}
