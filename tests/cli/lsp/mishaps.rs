//! A malformed or cancelled request never ends the server.

use serde_json::{Value, json};

use super::{PIGEONS, Session, texts};

const MODEL: &str = "sig A { f: A }\nrun { some A.f }\n";
const CANCELLED: i32 = -32800;

impl Session {
    #[track_caller]
    fn assert_alive(&mut self) {
        assert!(self.open("alive.als", MODEL).is_empty());
        assert_eq!(self.lenses("alive.als"), ["Run"]);
    }
}

#[test]
fn malformed_messages_are_answered_and_passed_over() {
    let mut session = Session::with(&[]);
    let nested = "[".repeat(100_000);
    for (body, id, code) in [
        (&b"{ not JSON"[..], json!(null), -32700),
        (b"", json!(null), -32700),
        (b"\xff\xfe", json!(null), -32700),
        (nested.as_bytes(), json!(null), -32700),
        (b"[1, \"shutdown\"]", json!(null), -32600),
        (br#"{"id": "x"}"#, json!("x"), -32600),
        (br#"{"id": "y", "method": 5}"#, json!("y"), -32600),
        (br#"{"id": {}, "method": "exit"}"#, json!(null), -32600),
        (br#"{"id": "z", "method": "textDocument/hover"}"#, json!("z"), -32602),
        (br#"{"id": "w", "method": "no/such"}"#, json!("w"), -32601),
    ] {
        session.send(body);
        let response = session.wait_for(|message| message.get("error").is_some());
        assert_eq!((&response["id"], &response["error"]["code"]), (&id, &json!(code)));
    }
    for bytes in [
        "stray words\r\n\r\n",
        "Content-Length: many\r\n\r\n{}",
        "Content-Length: 99999999999999\r\n\r\n",
        "Content-Length: 2\r\n\r\n{\"cut\": \"short\"}",
        "Content-Type: text/plain\r\n\r\n{}",
    ] {
        session.write(bytes.as_bytes());
        session.assert_alive();
    }
    session.ask("shutdown", Value::Null);
    assert_eq!(session.exit(), 0);
}

#[test]
fn the_order_of_a_session_is_kept() {
    let mut session = Session::uninitialized(&[]);
    assert_eq!(session.refusal("textDocument/hover", session.at("m.als", 0, 0)), -32002);
    session.ask("initialize", json!({ "initializationOptions": { "timeout": "soon" } }));
    assert_eq!(session.wait_for(|message| message["method"] == "window/showMessage")["params"]["type"], 1);
    assert_eq!(session.refusal("initialize", json!({})), -32600);
    assert_eq!(session.ask("textDocument/hover", session.at("never-opened.als", 0, 0)), Value::Null);
    session.assert_alive();
    assert_eq!(session.exit(), 1);
}

#[test]
fn a_search_can_be_cancelled_or_stopped_and_holds_nothing_up() {
    let mut session = Session::with(&[]);
    session.open("m.als", PIGEONS);
    let cancelled = session.request("workspace/executeCommand", session.running("m.als", json!(0)));
    assert_eq!(session.lenses("m.als"), ["Stop"]);
    session.assert_alive();
    for id in [json!(cancelled), json!(cancelled), json!("unknown"), json!(null)] {
        session.notify("$/cancelRequest", json!({ "id": id }));
    }
    assert_eq!(session.response(cancelled)["error"]["code"], CANCELLED);
    while session.lenses("m.als") != ["Run"] {}

    let stopped = session.request("workspace/executeCommand", session.running("m.als", json!(0)));
    session
        .ask("workspace/executeCommand", json!({ "command": "smallscope.stop", "arguments": [session.uri("m.als")] }));
    assert_eq!(texts(&session.response(stopped)["result"], "/verdict"), ["cancelled"]);
    assert!(session.unread.iter().all(|message| message["id"] != cancelled), "a request was answered twice");

    session.request("workspace/executeCommand", session.running("m.als", json!(0)));
    drop(session.server.stdin.take());
    assert_eq!(session.server.wait().unwrap().code(), Some(1));
}

#[test]
fn any_value_in_any_parameter_gets_an_answer_that_is_no_defect() {
    let mut session = Session::with(&[]);
    let uri = session.uri("m.als");
    let mut sound = session.at("m.als", 1, 13);
    for (field, value) in [
        ("newName", json!("g")),
        ("context", json!({ "only": ["quickfix"] })),
        ("command", json!("smallscope.run")),
        ("arguments", json!([uri, 0, 2])),
        ("contentChanges", json!([{ "range": sound["range"], "text": "😀" }])),
    ] {
        sound[field] = value;
    }
    let pointers = "/textDocument /textDocument/uri /position /position/line /position/character /range/start/line \
                    /range/end/character /newName /context /command /arguments /arguments/0 /arguments/1 \
                    /contentChanges/0/range/start/character /contentChanges/0/range/end/line /contentChanges/0";
    let values =
        [json!(null), json!(-1), json!(0), json!(u32::MAX), json!(1e99), json!(""), json!("file:%é"), json!([])];
    let methods = "hover completion definition documentHighlight documentSymbol prepareRename codeLens references rename codeAction";
    let methods = methods.split(' ').map(|method| format!("textDocument/{method}"));
    let methods: Vec<String> = methods.chain(["workspace/executeCommand".to_owned()]).collect();
    let mut answered = 0;
    for pointer in pointers.split(' ') {
        for value in &values {
            let mut params = sound.clone();
            *params.pointer_mut(pointer).unwrap() = value.clone();
            session.notify("textDocument/didOpen", json!({ "textDocument": { "uri": uri, "text": MODEL } }));
            for method in &methods {
                let id = session.request(method, params.clone());
                let response = session.response(id);
                assert_ne!(response["error"]["code"], -32603, "{method} {params}");
                answered += usize::from(response.get("result").is_some());
            }
            session.notify("textDocument/didChange", params);
        }
    }
    session.assert_alive();
    assert!(session.unread.iter().all(|message| !message.to_string().contains("internal error")));
    assert!(answered > 500, "{answered}");
}
