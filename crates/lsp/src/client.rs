//! The editor at the other end: what it can do, and what is owed to it. Each request is answered once.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use lsp_server::{ErrorCode, Message, Notification, ReqQueue, RequestId, Response};
use serde_json::{Value, json};

use crate::protocol::{Answer, refusal};

/// The protocol's numbers for diagnostics and for messages alike.
#[derive(Clone, Copy)]
pub enum Severity {
    Error = 1,
    Warning = 2,
    Information = 3,
}

#[derive(Clone, Copy, Default)]
pub struct Abilities {
    pub markdown: bool,
    pub nested_symbols: bool,
    pub versioned_edits: bool,
    pub lens_refresh: bool,
    pub progress: bool,
    /// It shows the answer to `smallscope.run` itself.
    pub shows_results: bool,
}

impl Abilities {
    /// From the parameters of `initialize`.
    pub fn of(parameters: &Value) -> Self {
        let has = |pointer: &str| parameters.pointer(pointer) == Some(&Value::Bool(true));
        let formats = parameters.pointer("/capabilities/textDocument/hover/contentFormat").and_then(Value::as_array);
        Self {
            markdown: formats.is_some_and(|formats| formats.contains(&json!("markdown"))),
            nested_symbols: has("/capabilities/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport"),
            versioned_edits: has("/capabilities/workspace/workspaceEdit/documentChanges"),
            lens_refresh: has("/capabilities/workspace/codeLens/refreshSupport"),
            progress: has("/capabilities/window/workDoneProgress"),
            shows_results: has("/initializationOptions/showsResults"),
        }
    }
}

#[derive(Default)]
pub struct Client {
    pub can: Abilities,
    /// The client's requests have a flag that cancels them. Ours may have the number of a search that waits for the answer.
    requests: ReqQueue<Arc<AtomicBool>, Option<u32>>,
}

impl Client {
    /// If this fails the client has gone, and the end of the input will say so.
    fn send(&self, message: impl Into<Message>) {
        let _ = message.into().write(&mut io::stdout().lock());
    }

    pub fn notify(&self, method: &str, params: Value) {
        self.send(Notification { method: method.to_owned(), params });
    }

    pub fn show(&self, severity: Severity, message: &str) {
        self.notify("window/showMessage", json!({ "type": severity as u8, "message": message }));
    }

    pub fn log(&self, message: &str) {
        self.notify("window/logMessage", json!({ "type": Severity::Error as u8, "message": message }));
    }

    pub fn ask(&mut self, method: &str, params: Value, search: Option<u32>) {
        let request = self.requests.outgoing.register(method.to_owned(), params, search);
        self.send(request);
    }

    /// The search that waited for this, unless the client has refused.
    pub fn take_answer(&mut self, response: Response) -> Option<u32> {
        self.requests.outgoing.complete(response.id)?.filter(|_| response.response_result.is_ok())
    }

    pub fn refresh_lenses(&mut self) {
        if self.can.lens_refresh {
            self.ask("workspace/codeLens/refresh", Value::Null, None);
        }
    }

    /// Notes that a request has come. The flag is set when it is cancelled.
    pub fn owe(&mut self, id: RequestId) -> Arc<AtomicBool> {
        let cancel = Arc::default();
        self.requests.incoming.register(id, Arc::clone(&cancel));
        cancel
    }

    /// Does nothing if the request has been answered, as a cancelled one has.
    pub fn answer(&mut self, id: RequestId, answer: Answer) {
        if self.requests.incoming.complete(&id).is_some() {
            self.send(Response { id, response_result: answer });
        }
    }

    pub fn cancel(&mut self, id: RequestId) {
        if let Some(cancel) = self.requests.incoming.complete(&id) {
            cancel.store(true, Ordering::Relaxed);
            self.send(Response { id, response_result: Err(refusal(ErrorCode::RequestCanceled, "Cancelled.")) });
        }
    }
}
