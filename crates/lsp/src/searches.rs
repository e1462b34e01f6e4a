//! Runs commands and repairs in the background, and offers the lenses that start and stop them.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;

use lsp_server::{ErrorCode, RequestId};
use serde::Deserialize;
use serde_json::{Value, json};
use smallscope_jobs::alloy::AlloyTask;
use smallscope_jobs::{Details, File, Host, Job, Limits, Report, Status, Task, Verdict, Workers};
use smallscope_native::work::run_job;
use smallscope_native::workers::run_lanes;

use crate::client::Severity;
use crate::diagnostics::vacuity;
use crate::files::{Files, Language, name_of};
use crate::protocol::{Answer, InDocument, Lines, parameters, refusal};
use crate::server::{Call, Event, Server};

pub const RUN: &str = "smallscope.run";
pub const STOP: &str = "smallscope.stop";

pub struct Search {
    file: String,
    /// The number of the file's study when it began.
    study: u32,
    goal: Goal,
    cancel: Arc<AtomicBool>,
    /// Whether the editor has been told that it has begun.
    is_shown: bool,
}

enum Goal {
    /// Without a command's label, every command.
    Run { request: RequestId, label: Option<String> },
    /// With the requests for quick fixes that wait for it.
    Repair(Vec<(RequestId, Value)>),
}

impl Search {
    fn runs(&self, file: &str, command: &str) -> bool {
        let is_it = |label: &Option<String>| label.as_ref().is_none_or(|label| label == command);
        self.file == file && matches!(&self.goal, Goal::Run { label, .. } if is_it(label))
    }

    fn stop(&self) {
        self.cancel.store(true, Ordering::Relaxed);
    }
}

#[derive(Deserialize)]
struct Execution {
    command: String,
    arguments: Arguments,
}

/// The file's URI, the index of a command or `null` for all, and how many instances to find.
#[derive(Deserialize)]
struct Arguments(String, #[serde(default)] Option<u32>, #[serde(default)] Option<u32>);

/// The verdict, and all that qualifies it.
pub fn sentences(report: &Report) -> Vec<&str> {
    let warning = vacuity(report).map(|warning| &warning.message);
    [&report.message].into_iter().chain(&report.notes).chain(warning).map(String::as_str).collect()
}

impl Server {
    pub fn lenses(&self, params: Value) -> Answer {
        let InDocument { text_document } = parameters(params)?;
        let Some((document, study)) = self.studied(&text_document.uri) else { return Ok(Value::Null) };
        let name = name_of(&document.uri);
        let lines = Lines::new(&document.text);
        let lenses = study.commands().map(|(index, item)| {
            let (title, command) = match study.results.get(&index) {
                Some(report) => (format!("{} Run again", report.message), RUN),
                None if self.searches.values().any(|search| search.runs(&name, &item.name)) => {
                    ("Stop".to_owned(), STOP)
                }
                None => ("Run".to_owned(), RUN),
            };
            let command = json!({ "title": title, "command": command, "arguments": [document.uri, index] });
            json!({ "range": lines.range(item.heading), "command": command })
        });
        Ok(lenses.collect())
    }

    pub fn execute(&mut self, call: Call, params: Value) -> Answer<()> {
        let Execution { command, arguments: Arguments(uri, index, instances) } = parameters(params)?;
        let invalid = |message: String| refusal(ErrorCode::InvalidParams, message);
        // A module may have changed on disk, of which not every editor tells.
        self.refresh();
        let name = name_of(&uri);
        let studied = self.studied(&uri).filter(|(document, _)| document.language == Language::Alloy);
        let (_, study) = studied.ok_or_else(|| invalid(format!("{uri} is not an open Alloy file.")))?;
        if let Some(error) = study.inspection.errors.first().filter(|_| command == RUN) {
            return Err(refusal(ErrorCode::RequestFailed, format!("The model has an error: {}.", error.message)));
        }
        let label = index.map(|index| {
            let (_, item) =
                study.commands().nth(index as usize).ok_or_else(|| invalid(format!("There is no command {index}.")))?;
            Ok(item.name.clone())
        });
        let label = label.transpose()?;
        match command.as_str() {
            RUN => {
                let (options, limits) = self.settings.for_run(index, instances);
                let study = self.studies.get_mut(&name).expect("it has just been seen");
                study.results.retain(|&known, _| index.is_some_and(|index| index != known));
                self.start(&name, Goal::Run { request: call.id, label }, AlloyTask::Run(options), limits, call.cancel)?;
                self.client.refresh_lenses();
            }
            STOP => {
                let is_meant =
                    |search: &&Search| label.as_ref().map_or(search.file == name, |it| search.runs(&name, it));
                self.searches.values().filter(is_meant).for_each(Search::stop);
                self.client.answer(call.id, Ok(Value::Null));
            }
            _ => return Err(invalid(format!("There is no command `{command}`."))),
        }
        Ok(())
    }

    /// Puts off a request for quick fixes until the file's repair has been searched for.
    ///
    /// Cancelling the request does not end the search: an editor does that whenever the cursor moves, and then asks again.
    pub fn await_repair(&mut self, name: &str, request: RequestId, params: Value) -> Answer<()> {
        let study = self.studies[name].number;
        for search in self.searches.values_mut().filter(|search| search.study == study) {
            if let Goal::Repair(waiting) = &mut search.goal {
                waiting.push((request, params));
                return Ok(());
            }
        }
        let (options, limits) = self.settings.for_repair();
        self.start(name, Goal::Repair(vec![(request, params)]), AlloyTask::Repair(options), limits, Arc::default())
    }

    /// A repair is of no use once the text has changed. A verdict may be.
    pub fn stop_repairing(&self, name: &str) {
        let repairs = self.searches.values().filter(|search| matches!(search.goal, Goal::Repair(_)));
        repairs.filter(|search| search.file == name).for_each(Search::stop);
    }

    /// Those of one file, or else all.
    pub fn stop_searches(&self, name: Option<&str>) {
        self.searches.values().filter(|search| name.is_none_or(|name| search.file == name)).for_each(Search::stop);
    }

    pub fn stop_search(&self, number: u32) {
        self.searches.get(&number).into_iter().for_each(Search::stop);
    }

    fn start(
        &mut self,
        name: &str,
        goal: Goal,
        task: AlloyTask,
        limits: Limits,
        cancel: Arc<AtomicBool>,
    ) -> Answer<()> {
        let number = self.next_number();
        let mut job = Job::new(Task::Alloy(task), vec![File::new(name, &*self.files.text(name))]);
        job.limits = limits;
        let files = self.files.clone();
        let events = self.events.clone();
        let flag = Arc::clone(&cancel);
        self.in_background(move || {
            let reports = Mutex::default();
            run_lanes(1, thread::available_parallelism().map_or(1, usize::from), |workers| {
                run_job(
                    &job,
                    &Lender { number, files: &files, events: &events, cancel: &flag, workers, reports: &reports },
                );
            });
            let reports = reports.into_inner().expect("pushing does not panic");
            Box::new(move |server| server.finish(number, reports))
        })?;
        let study = self.studies[name].number;
        self.searches.insert(number, Search { file: name.to_owned(), study, goal, cancel, is_shown: false });
        if self.client.can.progress {
            self.client.ask("window/workDoneProgress/create", json!({ "token": number }), Some(number));
        }
        Ok(())
    }

    /// Once the editor has made room for it.
    pub fn show_search(&mut self, number: u32) {
        let Some(search) = self.searches.get_mut(&number) else { return };
        search.is_shown = true;
        let title = match &search.goal {
            Goal::Run { label, .. } => format!("Running {}", label.as_deref().unwrap_or("every command")),
            Goal::Repair(_) => "Searching for a repair".to_owned(),
        };
        let value = json!({ "kind": "begin", "title": title, "cancellable": true });
        self.client.notify("$/progress", json!({ "token": number, "value": value }));
    }

    /// Takes in a command's result. It is kept only while it is about the present text.
    fn note(&mut self, number: u32, report: Report) {
        let Some(Search { file, study, goal: Goal::Run { label, .. }, .. }) = self.searches.get(&number) else {
            return;
        };
        let study = self.studies.get_mut(file).filter(|present| present.number == *study);
        let command = match &report.details {
            Details::AlloyRun(run) => Some(&run.command),
            _ => None,
        };
        if !self.client.can.shows_results && report.verdict != Verdict::Cancelled {
            let label = command.map(|command| &command.label).or(label.as_ref());
            let subject = label.map(|label| format!("{label}: ")).unwrap_or_default();
            let caveat = if study.is_none() { " The model has changed since this began." } else { "" };
            let severity = match report.status {
                Status::Success if vacuity(&report).is_none() => Severity::Information,
                Status::Invalid => Severity::Error,
                _ => Severity::Warning,
            };
            self.client.show(severity, &format!("{subject}{}{caveat}", sentences(&report).join(" ")));
        }
        if let (Some(study), Some(command)) = (study, command)
            && report.verdict != Verdict::Cancelled
        {
            study.results.insert(command.index, report);
            self.publish(file);
            self.client.refresh_lenses();
        }
    }

    fn finish(&mut self, number: u32, mut reports: Vec<Report>) {
        let Some(search) = self.searches.remove(&number) else { return };
        if search.is_shown {
            self.client.notify("$/progress", json!({ "token": number, "value": { "kind": "end" } }));
        }
        let waiting = match search.goal {
            Goal::Run { request, .. } => {
                self.client.answer(request, Ok(json!(reports)));
                return self.client.refresh_lenses();
            }
            Goal::Repair(waiting) => waiting,
        };
        let study = self.studies.get_mut(&search.file).filter(|study| study.number == search.study);
        let is_current = study.is_some();
        if let (Some(study), Some(report)) = (study, reports.pop().filter(|it| it.verdict != Verdict::Cancelled)) {
            if report.verdict != Verdict::Repaired {
                self.client.show(Severity::Information, &sentences(&report).join(" "));
            }
            study.repair = Some(report);
        }
        for (request, params) in waiting {
            self.client.answer(request, if is_current { self.known_actions(params) } else { Ok(json!([])) });
        }
    }
}

/// What the server lends to one search.
struct Lender<'a> {
    number: u32,
    files: &'a Files,
    events: &'a mpsc::Sender<Event>,
    cancel: &'a Arc<AtomicBool>,
    workers: &'a dyn Workers,
    reports: &'a Mutex<Vec<Report>>,
}

impl Host for Lender<'_> {
    fn report(&self, report: Report) {
        self.reports.lock().expect("pushing does not panic").push(report.clone());
        let number = self.number;
        let _ = self.events.send(Event::Done(Box::new(move |server| server.note(number, report))));
    }

    fn read(&self, path: &str) -> Option<Result<String, String>> {
        self.files.read(path)
    }

    fn cancel_flag(&self) -> Arc<AtomicBool> {
        Arc::clone(self.cancel)
    }

    fn workers(&self) -> &dyn Workers {
        self.workers
    }
}
