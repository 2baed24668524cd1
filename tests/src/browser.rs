//! A real headless Chromium, driven over its debugging pipe.

use std::{
    io::{BufRead, BufReader, Write},
    process::{Child, ChildStdout, Command, Stdio},
};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::until_true;

/// The pipe is descriptors 3 and 4.
const LAUNCH: &str = r#"exec "$0" --headless --no-sandbox --disable-gpu --disable-dev-shm-usage \
    --disable-background-networking --disable-component-update --no-first-run --use-mock-keychain \
    --remote-debugging-pipe --user-data-dir="$1" about:blank 3<&0 4>&1 </dev/null >/dev/null 2>&1"#;

pub struct Browser {
    child: Child,
    replies: BufReader<ChildStdout>,
    session: Option<String>,
    last_id: u64,
    _profile: TempDir,
}

impl Browser {
    pub fn open(url: &str) -> Browser {
        let program = web::find_browser().expect("Chromium is not installed");
        let profile = tempfile::tempdir().unwrap();
        let mut command = Command::new("sh");
        command
            .args(["-c", LAUNCH])
            .arg(program)
            .arg(profile.path());
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let replies = BufReader::new(child.stdout.take().unwrap());
        let mut browser = Browser {
            child,
            replies,
            session: None,
            last_id: 0,
            _profile: profile,
        };
        let target = browser.call("Target.createTarget", json!({"url": url}));
        let attach = json!({"targetId": target["targetId"], "flatten": true});
        let attached = browser.call("Target.attachToTarget", attach);
        browser.session = attached["sessionId"].as_str().map(str::to_owned);
        browser
    }

    /// A method of the DevTools protocol. Its result is null if it failed.
    pub fn call(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        let mut request = json!({"id": self.last_id, "method": method, "params": params});
        if let Some(session) = &self.session {
            request["sessionId"] = session.as_str().into();
        }
        let pipe = self.child.stdin.as_mut().unwrap();
        pipe.write_all(format!("{request}\0").as_bytes()).unwrap();
        loop {
            let mut bytes = Vec::new();
            self.replies.read_until(0, &mut bytes).unwrap();
            assert_eq!(bytes.pop(), Some(0), "Chromium ended");
            let mut reply: Value = serde_json::from_slice(&bytes).unwrap();
            if reply["id"] == self.last_id {
                return reply["result"].take();
            }
        }
    }

    pub fn eval(&mut self, expression: &str) -> Value {
        let params = json!({"expression": expression, "returnByValue": true});
        self.call("Runtime.evaluate", params)["result"]["value"].take()
    }

    /// Waits for an element that matches and shows this text.
    #[track_caller]
    pub fn see(&mut self, selector: &str, text: &str) {
        let look = format!(
            "[...document.querySelectorAll({selector:?})].some((it) => it.innerText.includes({text:?}))"
        );
        until_true(&look, || self.eval(&look) == true);
    }

    #[track_caller]
    pub fn click(&mut self, selector: &str) {
        let click = format!("document.querySelector({selector:?}).click(), true");
        until_true(&click, || self.eval(&click) == true);
    }

    /// Types into a field, and presses Enter.
    pub fn enter(&mut self, selector: &str, text: &str) {
        self.eval(&format!("document.querySelector({selector:?}).select(); document.querySelector({selector:?}).focus()"));
        self.call("Input.insertText", json!({"text": text}));
        let key =
            json!({"type": "keyDown", "key": "Enter", "text": "\r", "windowsVirtualKeyCode": 13});
        self.call("Input.dispatchKeyEvent", key);
    }

    pub fn resize(&mut self, width: u32, height: u32) {
        let size =
            json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", size);
    }
}

impl Drop for Browser {
    /// Waiting closes the pipe, which ends Chromium.
    fn drop(&mut self) {
        let _ = self.child.wait();
    }
}
