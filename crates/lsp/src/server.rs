//! The server's state, its loop, and the way from a message to its handler. No message but `exit` ends the loop.

use std::collections::{BTreeMap, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender};
use std::{io, thread};

use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response, ResponseError};
use serde::Deserialize;
use serde_json::{Value, json};
use smallscope_jobs::{STACK_BYTES, Status};

use crate::Surroundings;
use crate::client::{Abilities, Client, Severity};
use crate::diagnostics::Study;
use crate::files::{Document, Files, Language, name_of};
use crate::protocol::{Answer, Identifier, InDocument, Lines, Range, parameters, refusal};
use crate::searches::{RUN, STOP, Search};
use crate::settings::Settings;
use crate::transport::Malformed;

/// What another thread has for the server to do.
pub type Sequel = Box<dyn FnOnce(&mut Server) + Send>;

pub enum Event {
    Message(Message),
    Malformed(Malformed),
    Done(Sequel),
    /// Of the input.
    End,
}

/// What waits for its turn.
enum Pending {
    Request(Call, String, Value),
    Notification(Notification),
    Response(Response),
    Done(Sequel),
    Exit,
}

/// A request that has not been answered.
pub struct Call {
    pub id: RequestId,
    pub cancel: Arc<AtomicBool>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Uninitialized,
    Serving,
    ShutDown,
}

pub struct Server {
    pub surroundings: Surroundings,
    pub client: Client,
    pub settings: Settings,
    pub files: Files,
    /// By the names of the open files.
    pub studies: BTreeMap<String, Study>,
    pub searches: BTreeMap<u32, Search>,
    pub events: Sender<Event>,
    phase: Phase,
    /// Whether a file may have changed since the studies were made.
    is_stale: bool,
    /// How often the editor has changed a text.
    changes: u64,
    last_number: u32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Opened {
    uri: String,
    #[serde(default)]
    language_id: String,
    #[serde(default)]
    version: i64,
    text: String,
}

#[derive(Deserialize)]
struct Change {
    range: Option<Range>,
    text: String,
}

impl Server {
    pub fn new(surroundings: Surroundings, events: Sender<Event>) -> Self {
        Self {
            surroundings,
            client: Client::default(),
            settings: Settings::default(),
            files: Files::default(),
            studies: BTreeMap::new(),
            searches: BTreeMap::new(),
            events,
            phase: Phase::Uninitialized,
            is_stale: false,
            changes: 0,
            last_number: 0,
        }
    }

    /// All that has come is taken in before each step, so that a cancellation overtakes its request, and a run of
    /// keystrokes is studied once.
    pub fn run(mut self, events: &Receiver<Event>) -> Status {
        let mut queue = VecDeque::new();
        loop {
            queue.extend(events.try_iter().filter_map(|event| self.admit(event)));
            if !matches!(queue.front(), Some(Pending::Notification(_))) && std::mem::take(&mut self.is_stale) {
                self.refresh();
            }
            match queue.pop_front() {
                None => queue.extend(self.admit(events.recv().expect("the server has a sender"))),
                Some(Pending::Request(call, ..)) if call.cancel.load(Ordering::Relaxed) => {}
                Some(Pending::Request(call, method, params)) => self.guarded(Some(call.id.clone()), |server| {
                    let id = call.id.clone();
                    if let Err(error) = server.on_request(call, &method, params) {
                        server.client.answer(id, Err(error));
                    }
                }),
                Some(Pending::Notification(Notification { method, params })) => self.guarded(None, |server| {
                    if let Err(error) = server.on_notification(&method, params) {
                        server.client.log(&format!("{method} was ignored: {}", error.message));
                    }
                }),
                Some(Pending::Response(response)) => {
                    self.client.take_answer(response).into_iter().for_each(|search| self.show_search(search));
                }
                Some(Pending::Done(sequel)) => self.guarded(None, sequel),
                Some(Pending::Exit) => break,
            }
        }
        if self.phase == Phase::ShutDown { Status::Success } else { Status::Finding }
    }

    /// `None` for what is dealt with at once.
    fn admit(&mut self, event: Event) -> Option<Pending> {
        match event {
            Event::Message(Message::Request(Request { id, method, params })) => {
                Some(Pending::Request(Call { cancel: self.client.owe(id.clone()), id }, method, params))
            }
            Event::Message(Message::Notification(notification)) => match notification.method.as_str() {
                "$/cancelRequest" => {
                    self.client.cancel(parameters(notification.params["id"].clone()).ok()?);
                    None
                }
                "exit" => Some(Pending::Exit),
                _ => Some(Pending::Notification(notification)),
            },
            Event::Message(Message::Response(response)) => Some(Pending::Response(response)),
            Event::Malformed(malformed) => {
                let _ = malformed.answer(&mut io::stdout().lock());
                None
            }
            Event::Done(sequel) => Some(Pending::Done(sequel)),
            Event::End => Some(Pending::Exit),
        }
    }

    /// A panic costs one request at most.
    pub fn guarded(&mut self, request: Option<RequestId>, work: impl FnOnce(&mut Self)) {
        if catch_unwind(AssertUnwindSafe(|| work(self))).is_err() {
            match request {
                Some(id) => self.client.answer(id, Err(defect())),
                None => self.client.log(&defect().message),
            }
        }
    }

    fn on_request(&mut self, call: Call, method: &str, params: Value) -> Answer<()> {
        let answer = match (self.phase, method) {
            (Phase::Uninitialized, "initialize") => Ok(self.initialize(&params)),
            (Phase::Uninitialized, _) => Err(refusal(ErrorCode::ServerNotInitialized, "`initialize` comes first.")),
            (Phase::ShutDown, _) => Err(refusal(ErrorCode::InvalidRequest, "The server has been shut down.")),
            (_, "initialize") => Err(refusal(ErrorCode::InvalidRequest, "The server has been initialized.")),
            (_, "shutdown") => {
                self.phase = Phase::ShutDown;
                self.stop_searches(None);
                Ok(Value::Null)
            }
            (_, "textDocument/hover") => self.hover(params),
            (_, "textDocument/completion") => self.completion(params),
            (_, "textDocument/definition") => self.definition(params),
            (_, "textDocument/documentHighlight") => self.highlights(params),
            (_, "textDocument/documentSymbol") => self.symbols(params),
            (_, "textDocument/prepareRename") => self.prepare_rename(params),
            (_, "textDocument/codeLens") => self.lenses(params),
            // These answer for themselves, once they know.
            (_, "textDocument/references") => return self.references(call, params),
            (_, "textDocument/rename") => return self.rename(call, params),
            (_, "textDocument/codeAction") => return self.actions(call, params),
            (_, "workspace/executeCommand") => return self.execute(call, params),
            _ => Err(refusal(ErrorCode::MethodNotFound, format!("There is no method `{method}`."))),
        };
        self.client.answer(call.id, answer);
        Ok(())
    }

    fn initialize(&mut self, params: &Value) -> Value {
        self.phase = Phase::Serving;
        self.client.can = Abilities::of(params);
        self.configure(&params["initializationOptions"]);
        self.files.folders = folders_in(&params["workspaceFolders"]);
        if self.files.folders.is_empty() {
            self.files.folders.extend(params["rootUri"].as_str().map(name_of));
        }
        let capabilities = json!({
            // Each change brings the whole text, so that no lost message leaves the server with another one.
            "textDocumentSync": { "openClose": true, "change": 1, "save": true },
            "hoverProvider": true,
            "completionProvider": { "triggerCharacters": [".", "/"] },
            "definitionProvider": true,
            "referencesProvider": true,
            "documentHighlightProvider": true,
            "documentSymbolProvider": true,
            "renameProvider": { "prepareProvider": true },
            "codeLensProvider": { "resolveProvider": false },
            "codeActionProvider": { "codeActionKinds": ["quickfix"] },
            "executeCommandProvider": { "commands": [RUN, STOP] },
            "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
        });
        let server = json!({ "name": "smallscope", "version": env!("CARGO_PKG_VERSION") });
        json!({ "capabilities": capabilities, "serverInfo": server })
    }

    fn configure(&mut self, settings: &Value) {
        if settings.is_null() {
            return;
        }
        match Settings::deserialize(settings) {
            Ok(settings) => self.settings = settings,
            Err(error) => self.client.show(Severity::Error, &format!("smallscope's settings were ignored: {error}")),
        }
        // What was found under other options may not hold under these.
        self.studies.clear();
    }

    fn on_notification(&mut self, method: &str, mut params: Value) -> Answer<()> {
        if self.phase != Phase::Serving {
            return Ok(());
        }
        let mut take = |field: &str| params.get_mut(field).map(Value::take).unwrap_or_default();
        match method {
            "textDocument/didOpen" => {
                let Opened { uri, language_id, version, text } = parameters(take("textDocument"))?;
                let name = name_of(&uri);
                let language = Language::of(&name, &language_id);
                self.studies.remove(&name);
                self.files.open.insert(name, Document { uri, language, version, text: text.into() });
            }
            "textDocument/didChange" => self.change(take("textDocument"), parameters(take("contentChanges"))?)?,
            "textDocument/didClose" => {
                let InDocument { text_document: Identifier { uri } } = parameters(params)?;
                let name = name_of(&uri);
                self.stop_searches(Some(&name));
                self.files.open.remove(&name);
                self.studies.remove(&name);
                self.client.notify("textDocument/publishDiagnostics", json!({ "uri": uri, "diagnostics": [] }));
            }
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => {}
            "workspace/didChangeConfiguration" => self.configure(&take("settings")["smallscope"]),
            "workspace/didChangeWorkspaceFolders" => {
                let event = take("event");
                let removed = folders_in(&event["removed"]);
                self.files.folders.retain(|folder| !removed.contains(folder));
                self.files.folders.extend(folders_in(&event["added"]));
            }
            "window/workDoneProgress/cancel" => self.stop_search(parameters(take("token"))?),
            _ => return Ok(()),
        }
        self.is_stale = true;
        Ok(())
    }

    fn change(&mut self, document: Value, changes: Vec<Change>) -> Answer<()> {
        let version = document["version"].as_i64();
        let Identifier { uri } = parameters(document)?;
        let document = self.files.open.get_mut(&name_of(&uri));
        let document = document.ok_or_else(|| refusal(ErrorCode::InvalidParams, format!("{uri} is not open")))?;
        for Change { range, text } in changes {
            let old = &document.text;
            let span = range.map_or(0..old.len(), |range| Lines::new(old).span(range));
            document.text = [&old[..span.start], &text, &old[span.end..]].concat().into();
        }
        document.version = version.unwrap_or(document.version);
        self.changes += 1;
        Ok(())
    }

    pub fn studied(&self, uri: &str) -> Option<(&Document, &Study)> {
        let name = name_of(uri);
        self.files.open.get(&name).zip(self.studies.get(&name))
    }

    /// One that no study or search has had.
    pub fn next_number(&mut self) -> u32 {
        self.last_number += 1;
        self.last_number
    }

    pub fn in_background(&self, work: impl FnOnce() -> Sequel + Send + 'static) -> Answer<()> {
        let events = self.events.clone();
        let started =
            thread::Builder::new().stack_size(STACK_BYTES).spawn(move || events.send(Event::Done(work())).is_ok());
        started
            .map(drop)
            .map_err(|error| refusal(ErrorCode::RequestFailed, format!("No thread could be started: {error}.")))
    }

    /// Works out an answer on another thread. It is withheld if a text changes meanwhile, since its places would be wrong.
    pub fn answer_later(
        &self,
        Call { id, cancel }: Call,
        work: impl FnOnce(&Files, &AtomicBool) -> Answer + Send + 'static,
    ) -> Answer<()> {
        let files = self.files.clone();
        let changes = self.changes;
        self.in_background(move || {
            let answer = catch_unwind(AssertUnwindSafe(|| work(&files, &cancel))).unwrap_or_else(|_| Err(defect()));
            Box::new(move |server| {
                let outdated = refusal(ErrorCode::ContentModified, "The text has changed.");
                server.client.answer(id, if server.changes == changes { answer } else { Err(outdated) });
            })
        })
    }
}

fn defect() -> ResponseError {
    refusal(ErrorCode::InternalError, "internal error: this is a bug in smallscope, not in the file")
}

fn folders_in(list: &Value) -> Vec<String> {
    list.as_array().into_iter().flatten().filter_map(|folder| folder["uri"].as_str()).map(name_of).collect()
}
