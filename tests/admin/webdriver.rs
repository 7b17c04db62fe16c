//! Just enough WebDriver to use a page in headless Chromium. `chromedriver` must be on the PATH.

use std::fs::File;
use std::path::Path;
use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::server::agent;
use crate::support::{Home, Running, eventually};

const ELEMENT: &str = "element-6066-11e4-a52e-4f735466cecf";

pub struct Browser {
    session: String,
    _driver: Running,
    _home: Home,
}

impl Browser {
    pub fn start() -> Self {
        let home = Home::new();
        let log = home.path("driver.log");
        let mut command = Command::new("chromedriver");
        command.arg("--port=0").stdout(File::create(&log).unwrap());
        let driver = Running { child: command.spawn().expect("chromedriver is on the PATH"), log };
        let line = driver.wait_for("started successfully on port");
        let port = line.rsplit(' ').next().unwrap().trim_end_matches('.');

        let profile = format!("--user-data-dir={}", home.path("profile").display());
        let mut args = vec![
            "--headless",
            "--window-size=1280,1400",
            "--disable-gpu",
            "--disable-dev-shm-usage",
            "--disable-quic",
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            &profile,
        ];
        args.extend(is_root(&home).then_some("--no-sandbox"));
        let wanted = json!({ "capabilities": { "alwaysMatch": { "goog:chromeOptions": { "args": args } } } });
        let url = format!("http://127.0.0.1:{port}/session");
        let id = post(&url, wanted).unwrap()["sessionId"].take();
        Self { session: format!("{url}/{}", id.as_str().unwrap()), _driver: driver, _home: home }
    }

    pub fn command(&self, path: &str, body: Value) -> Result<Value, Value> {
        post(&format!("{}/{path}", self.session), body)
    }

    pub fn open(&self, url: &str) {
        self.command("url", json!({ "url": url })).unwrap();
    }

    /// 360 pixels wide, with touch.
    pub fn become_phone(&self) {
        self.become_phone_of(360);
    }

    pub fn become_phone_of(&self, width: u32) {
        self.resize(width, 1400, true);
    }

    pub fn resize(&self, width: u32, height: u32, is_phone: bool) {
        let screen =
            json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": is_phone });
        for (cmd, params) in [
            ("Emulation.setDeviceMetricsOverride", screen),
            ("Emulation.setTouchEmulationEnabled", json!({ "enabled": is_phone })),
        ] {
            self.command("goog/cdp/execute", json!({ "cmd": cmd, "params": params })).unwrap();
        }
    }

    /// Checks that nothing sticks out sideways, at a desk and on a phone both ways up. `top` is
    /// scrolled to for the screenshots.
    pub fn look_at(&self, name: &str, top: &str) {
        for (screen, width, height) in
            [("upright", 360, 780), ("sideways", 780, 360), ("desk", 1280, 900)]
        {
            self.resize(width, height, screen != "desk");
            self.eval(&format!("document.querySelector({}).scrollIntoView()", json!(top)));
            self.screenshot(&format!("{name}-{screen}"));
            let widest = self.eval("document.documentElement.scrollWidth").as_u64().unwrap();
            assert!(widest <= width.into(), "{name} is {widest} wide, {screen}");
        }
    }

    /// Returns the handle of the tab that was in use.
    pub fn open_tab(&self, url: &str) -> Value {
        let mut reply = agent().get(format!("{}/window", self.session)).call().unwrap();
        let former = reply.body_mut().read_json::<Value>().unwrap()["value"].take();
        self.switch_to(&self.command("window/new", json!({ "type": "tab" })).unwrap()["handle"]);
        self.open(url);
        former
    }

    pub fn switch_to(&self, tab: &Value) {
        self.command("window", json!({ "handle": tab })).unwrap();
    }

    /// Saves a PNG file in the folder that `SCREENSHOTS` names, if it is set.
    pub fn screenshot(&self, name: &str) {
        let Some(folder) = std::env::var_os("SCREENSHOTS") else { return };
        let mut reply = agent().get(format!("{}/screenshot", self.session)).call().unwrap();
        let encoded = reply.body_mut().read_json::<Value>().unwrap()["value"].take();
        let picture = BASE64_STANDARD.decode(encoded.as_str().unwrap()).unwrap();
        std::fs::write(Path::new(&folder).join(format!("{name}.png")), picture).unwrap();
    }

    pub fn eval(&self, expression: &str) -> Value {
        let script = format!("return {expression}");
        self.command("execute/sync", json!({ "script": script, "args": [] })).unwrap()
    }

    pub fn until(&self, expression: &str) {
        eventually(expression, || (self.eval(expression) == true).then_some(()));
    }

    /// Waits until a visible element that matches holds `words`, and returns all its text.
    pub fn sees(&self, selector: &str, words: &str) -> String {
        let expression = format!(
            "[...document.querySelectorAll({})].filter(it => it.checkVisibility())
                .map(it => it.textContent).find(text => text.includes({}))",
            json!(selector),
            json!(words),
        );
        eventually(&format!("{words:?} in {selector}"), || {
            self.eval(&expression).as_str().map(Into::into)
        })
    }

    /// Waits for a toast with just this text. The page must come from `page::open`.
    pub fn said(&self, text: &str) {
        self.until(&format!("toasts.includes({})", json!(text)));
    }

    pub fn click(&self, selector: &str) {
        self.act(selector, "click", &json!({}));
    }

    pub fn type_in(&self, selector: &str, text: &str) {
        self.act(selector, "value", &json!({ "text": text }));
    }

    /// Holds a key down, in whatever has the focus.
    pub fn key_down(&self, key: char) {
        self.keys(&["keyDown"], key);
    }

    pub fn key_up(&self, key: char) {
        self.keys(&["keyUp"], key);
    }

    pub fn press(&self, key: char) {
        self.keys(&["keyDown", "keyUp"], key);
    }

    fn keys(&self, kinds: &[&str], key: char) {
        let actions: Vec<_> =
            kinds.iter().map(|kind| json!({ "type": kind, "value": key })).collect();
        let keyboard = json!({ "type": "key", "id": "keyboard", "actions": actions });
        self.command("actions", json!({ "actions": [keyboard] })).unwrap();
    }

    /// Tries again until the element is there and can be used.
    fn act(&self, selector: &str, action: &str, body: &Value) {
        eventually(selector, || {
            let query = json!({ "using": "css selector", "value": selector });
            let found = self.command("element", query).ok()?;
            self.command(&format!("element/{}/{action}", found[ELEMENT].as_str()?), body.clone())
                .ok()
        });
    }
}

impl Drop for Browser {
    /// Killing the driver alone would leave Chromium running.
    fn drop(&mut self) {
        let _ = agent().delete(&self.session).call();
    }
}

fn post(url: &str, body: Value) -> Result<Value, Value> {
    let mut response = agent().post(url).send_json(body).unwrap();
    let value = response.body_mut().read_json::<Value>().unwrap()["value"].take();
    if response.status().is_success() { Ok(value) } else { Err(value) }
}

/// Chromium's sandbox refuses to start as root. A new folder belongs to whoever made it.
#[cfg(unix)]
fn is_root(home: &Home) -> bool {
    std::os::unix::fs::MetadataExt::uid(&home.path("").metadata().unwrap()) == 0
}

#[cfg(not(unix))]
fn is_root(_: &Home) -> bool {
    false
}
