//! `smallscope lsp`, through a plain client of our own and through Neovim.

mod features;
mod mishaps;
mod neovim;

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use super::Scratch;

/// Only so that a test fails, where it would otherwise hang.
const PATIENCE: Duration = Duration::from_secs(300);

/// It takes a SAT solver hours without symmetry breaking, which the session's settings turn off.
const PIGEONS: &str = "sig Hole {} sig Pigeon { hole: disj one Hole }\nrun {} for exactly 40 Pigeon, exactly 39 Hole\n";

struct Session {
    scratch: Scratch,
    server: Child,
    arriving: Receiver<Value>,
    /// Those that have come, and that nobody has waited for yet.
    unread: VecDeque<Value>,
    last_id: u32,
}

impl Session {
    fn uninitialized(files: &[(&str, &str)]) -> Self {
        let scratch = Scratch::with(files);
        let mut server = scratch.process("lsp --stdio").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        let (sender, arriving) = mpsc::channel();
        thread::spawn(move || {
            let mut header = String::new();
            while output.read_line(&mut header).unwrap() > 0 && output.read_line(&mut header).unwrap() > 0 {
                let mut body = vec![0; header.strip_prefix("Content-Length: ").unwrap().trim().parse().unwrap()];
                output.read_exact(&mut body).unwrap();
                let _ = sender.send(serde_json::from_slice(&body).unwrap());
                header.clear();
            }
        });
        Self { scratch, server, arriving, unread: VecDeque::new(), last_id: 0 }
    }

    /// With these files on disk.
    fn with(files: &[(&str, &str)]) -> Self {
        let mut session = Self::uninitialized(files);
        let options = json!({ "run": { "symmetry": 0 }, "repairTimeout": PATIENCE.as_secs() });
        let params = json!({ "rootUri": session.uri(""), "capabilities": {}, "initializationOptions": options });
        session.ask("initialize", params);
        session.notify("initialized", json!({}));
        session
    }

    fn uri(&self, name: &str) -> String {
        format!("file://{}", self.scratch.path(name).display()).replace(' ', "%20").replace('é', "%C3%A9")
    }

    fn write(&mut self, bytes: &[u8]) {
        self.server.stdin.as_mut().unwrap().write_all(bytes).unwrap();
    }

    fn send(&mut self, body: impl AsRef<[u8]>) {
        self.write(&[format!("Content-Length: {}\r\n\r\n", body.as_ref().len()).as_bytes(), body.as_ref()].concat());
    }

    fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string());
    }

    fn request(&mut self, method: &str, params: Value) -> u32 {
        self.last_id += 1;
        self.send(json!({ "jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params }).to_string());
        self.last_id
    }

    fn wait_for(&mut self, is_it: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(index) = self.unread.iter().position(&is_it) {
                return self.unread.remove(index).unwrap();
            }
            self.unread.push_back(self.arriving.recv_timeout(PATIENCE).expect("the server is still there"));
        }
    }

    fn response(&mut self, id: u32) -> Value {
        self.wait_for(|message| message["id"] == id && message.get("method").is_none())
    }

    #[track_caller]
    fn ask(&mut self, method: &str, params: Value) -> Value {
        let id = self.request(method, params);
        let response = self.response(id);
        response.get("result").unwrap_or_else(|| panic!("{response}")).clone()
    }

    /// The code of the error that a request gets.
    fn refusal(&mut self, method: &str, params: Value) -> Value {
        let id = self.request(method, params);
        self.response(id)["error"]["code"].clone()
    }

    /// Returns the diagnostics, as do the next two.
    fn open(&mut self, name: &str, text: &str) -> Vec<String> {
        let document = json!({ "uri": self.uri(name), "languageId": "", "version": 0, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
        self.diagnostics(name)
    }

    fn change(&mut self, name: &str, text: &str) -> Vec<String> {
        self.last_id += 1;
        let document = json!({ "uri": self.uri(name), "version": self.last_id });
        self.notify(
            "textDocument/didChange",
            json!({ "textDocument": document, "contentChanges": [{ "text": text }] }),
        );
        self.diagnostics(name)
    }

    /// The next that are published, each as its severity, its range and its message.
    fn diagnostics(&mut self, name: &str) -> Vec<String> {
        let uri = self.uri(name);
        let published =
            self.wait_for(|it| it["method"] == "textDocument/publishDiagnostics" && it["params"]["uri"] == uri);
        let all = published["params"]["diagnostics"].as_array().unwrap().iter();
        all.map(|it| format!("{} {} {}", it["severity"], spelt(&it["range"]), it["message"].as_str().unwrap()))
            .collect()
    }

    fn at(&self, name: &str, line: u32, character: u32) -> Value {
        let position = json!({ "line": line, "character": character });
        let range = json!({ "start": position, "end": position });
        json!({ "textDocument": { "uri": self.uri(name) }, "position": position, "range": range })
    }

    fn running(&self, name: &str, index: Value) -> Value {
        json!({ "command": "smallscope.run", "arguments": [self.uri(name), index] })
    }

    fn lenses(&mut self, name: &str) -> Vec<String> {
        texts(&self.ask("textDocument/codeLens", self.at(name, 0, 0)), "/command/title")
    }

    /// Returns the exit status.
    fn exit(mut self) -> i32 {
        self.notify("exit", Value::Null);
        self.server.wait().unwrap().code().unwrap()
    }
}

fn spelt(range: &Value) -> String {
    let [start, end] = ["start", "end"].map(|end| format!("{}:{}", range[end]["line"], range[end]["character"]));
    format!("{start}-{end}")
}

fn texts(list: &Value, pointer: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|item| item.pointer(pointer).unwrap().as_str().unwrap().to_owned()).collect()
}
