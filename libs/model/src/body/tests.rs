use super::*;
use crate::fake_server::{assistant, request};
use crate::{Call, Message};

fn profile(dialect: Dialect) -> Profile {
    Profile {
        dialect,
        name: "smol".to_owned(),
        context_tokens: 4096,
        max_output_tokens: 1024,
        can_see: true,
        drops_tools: false,
        is_context_assumed: false,
        parameters: None,
    }
}

fn encode(profile: &Profile, request: &Request) -> String {
    let settings = Settings {
        temperature: Some(0.2),
        ..Settings::default()
    };
    encode_with(profile, &settings, request)
}

fn encode_with(profile: &Profile, settings: &Settings, request: &Request) -> String {
    let refused = &Refused::new();
    let body = Body {
        profile,
        settings,
        refused,
        request,
    };
    body.encode()
}

fn conversation() -> Request {
    let (id, name) = ("c1".to_owned(), "run".to_owned());
    let call = Call {
        id: id.clone(),
        name: name.clone(),
        arguments: json!({ "command": "ls" }),
    };
    let mut request = request();
    request.messages.extend([
        assistant("", "Look.", vec![call]),
        Message::Tool {
            call_id: id,
            name,
            text: "a.png".to_owned(),
        },
        Message::User {
            text: "See.".to_owned(),
            images: vec![b"png".to_vec()],
        },
    ]);
    request
}

fn body(profile: &Profile) -> Value {
    serde_json::from_str(&encode(profile, &conversation())).unwrap()
}

#[test]
fn each_request_starts_with_the_one_before() {
    for dialect in [Dialect::Ollama, Dialect::Compatible] {
        let mut request = conversation();
        let earlier = encode(&profile(dialect), &request);
        request.messages.push(Message::user("More."));
        let later = encode(&profile(dialect), &request);
        assert!(later.starts_with(earlier.strip_suffix("]}").unwrap()));
    }
}

#[test]
fn ollama_is_told_the_context_size_and_not_to_truncate() {
    let body = body(&profile(Dialect::Ollama));
    let options = json!({ "num_ctx": 4096, "num_predict": 1024, "temperature": 0.2 });
    assert_eq!(body["options"], options);
    assert!(body["truncate"] == false && body["shift"] == false);
    let messages = &body["messages"];
    let arguments = &messages[1]["tool_calls"][0]["function"]["arguments"];
    assert_eq!(arguments["command"], "ls");
    assert_eq!(messages[1]["thinking"], "Look.");
    assert_eq!(messages[2]["tool_name"], "run");
    assert_eq!(messages[3]["images"], json!(["cG5n"]));
}

#[test]
fn a_compatible_server_is_asked_for_usage() {
    let openai = body(&profile(Dialect::OpenAi));
    assert_eq!(openai["max_completion_tokens"], 1024);
    let body = body(&profile(Dialect::Compatible));
    assert_eq!(body["stream_options"]["include_usage"], true);
    assert_eq!(body["max_tokens"], 1024);
    assert_eq!(body["tools"][0]["function"]["name"], "run");
    let messages = &body["messages"];
    let arguments = &messages[1]["tool_calls"][0]["function"]["arguments"];
    assert_eq!(arguments, r#"{"command":"ls"}"#);
    assert_eq!(messages[1]["reasoning_content"], "Look.");
    assert_eq!(messages[2]["tool_call_id"], "c1");
    let image = &messages[3]["content"][1]["image_url"];
    assert_eq!(image["url"], "data:image/png;base64,cG5n");
}

#[test]
fn a_model_that_cannot_see_gets_no_images() {
    let blind = Profile {
        can_see: false,
        ..profile(Dialect::Compatible)
    };
    assert_eq!(body(&blind)["messages"][3]["content"], "See.");
}

fn shaped(dialect: Dialect, shape: Shape) -> Value {
    let request = Request { shape, ..request() };
    serde_json::from_str(&encode(&profile(dialect), &request)).unwrap()
}

#[test]
fn each_server_is_held_to_a_call_in_the_way_that_it_obeys() {
    let forced = |dialect| shaped(dialect, Shape::Call { only: None });
    let llama = forced(Dialect::Llama);
    let choices = &llama["response_format"]["json_schema"]["schema"]["anyOf"];
    let keys = choices[0]["properties"].as_object().unwrap().keys();
    assert_eq!(Vec::from_iter(keys), ["name", "arguments"]);
    assert!(llama["tools"].is_array());
    assert_eq!(llama["chat_template_kwargs"]["enable_thinking"], false);

    let ollama = forced(Dialect::Ollama);
    assert!(ollama["format"]["anyOf"] == *choices && ollama["tools"].is_null());
    let told = ollama["messages"][0]["content"].as_str().unwrap();
    assert!(told.contains("run(command, seconds)"), "{told}");

    assert_eq!(forced(Dialect::Compatible)["tool_choice"], "required");
}

#[test]
fn only_a_server_that_can_go_on_from_a_start_is_given_one() {
    let last = |dialect| {
        let start = "###".to_owned();
        let body = shaped(dialect, Shape::Code { blocks: 1, start });
        body["messages"].as_array().unwrap().last().unwrap()["content"].clone()
    };
    let dialects = [Dialect::Llama, Dialect::Ollama, Dialect::Compatible];
    assert_eq!(dialects.map(last), ["###", "###", "Go."]);
}

#[test]
fn ollama_gets_effort_as_think_and_keeps_the_model_loaded() {
    for (effort, think) in [
        (None, json!(null)),
        (Some("none"), json!(false)),
        (Some("low"), json!("low")),
    ] {
        let settings = Settings {
            reasoning_effort: effort.map(String::from),
            extra: serde_json::from_value(json!({ "options": { "top_k": 5 } })).unwrap(),
            ..Settings::default()
        };
        let body = encode_with(&profile(Dialect::Ollama), &settings, &request());
        let body: Value = serde_json::from_str(&body).unwrap();
        assert_eq!(body["think"], think);
        assert_eq!(body["keep_alive"], "30m");
        assert!(body["options"]["top_k"] == 5 && body["options"]["num_ctx"] == 4096);
    }
}
