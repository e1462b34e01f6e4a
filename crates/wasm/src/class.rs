//! Marking a class. `web/class/calls.ts` has the types of these calls.

use js_sys::{Array, Uint8Array};
use serde::Deserialize;
use smallscope_class::{Collector, Entry, Row, Submission};
use smallscope_exercise::marking::{Answer, Scheme};
use smallscope_jobs::{File, Host, Report};
use wasm_bindgen::prelude::*;

use crate::{from_js, runnable, to_js};

#[wasm_bindgen]
extern "C" {
    /// What the teacher has dropped: a scheme, and a list of [`Dropped`] files.
    pub type Collected;
    #[wasm_bindgen(method, getter)]
    fn scheme(this: &Collected) -> JsValue;
    #[wasm_bindgen(method, getter)]
    fn files(this: &Collected) -> Array;

    /// A `File`, whose name is its path.
    type Dropped;
    #[wasm_bindgen(method, getter)]
    fn name(this: &Dropped) -> String;
    #[wasm_bindgen(method, getter)]
    fn size(this: &Dropped) -> f64;

    type FileReaderSync;
    #[wasm_bindgen(constructor)]
    fn new() -> FileReaderSync;
    #[wasm_bindgen(method, catch, js_name = readAsArrayBuffer)]
    fn read(this: &FileReaderSync, file: &Dropped) -> Result<JsValue, JsValue>;
}

/// These calls answer once, at their end.
struct Silent;

impl Host for Silent {
    fn report(&self, _: Report) {}
}

fn refusal(report: Box<Report>) -> JsError {
    JsError::new(&report.message)
}

/// Of the exercise in a job's files.
#[wasm_bindgen]
pub fn scheme(job: JsValue) -> Result<JsValue, JsError> {
    let job = runnable(job)?;
    Ok(to_js(&Scheme::new(job.files, job.limits, &Silent).map_err(refusal)?))
}

#[wasm_bindgen]
pub fn shortcuts(scheme: JsValue) -> Result<JsValue, JsError> {
    Ok(to_js(&from_js::<Scheme>(scheme)?.shortcuts(&Silent)))
}

#[wasm_bindgen]
pub fn collect(collected: &Collected) -> Result<JsValue, JsError> {
    let entry = |dropped: JsValue| {
        let dropped: Dropped = dropped.unchecked_into();
        let path = dropped.name();
        Entry::file(&path, &path, move |limit| {
            if dropped.size() > limit as f64 {
                return Err(Entry::too_large(limit));
            }
            let buffer = FileReaderSync::new().read(&dropped).map_err(|_| "cannot read the file")?;
            Ok(Uint8Array::new(&buffer).to_vec())
        })
    };
    let given = Entry::nested(collected.files().iter().map(entry).collect());
    Ok(to_js(&Collector { scheme: &from_js(collected.scheme())? }.collect(&given)))
}

#[wasm_bindgen]
pub fn mark(request: JsValue) -> Result<JsValue, JsError> {
    #[derive(Deserialize)]
    struct Request {
        scheme: Scheme,
        submission: Submission,
    }
    let Request { scheme, submission } = from_js(request)?;
    let report = match &submission.fault {
        Some(cause) => Report::unreadable("", cause),
        None => smallscope_exercise::reports(&scheme.judging(&submission.files)).swap_remove(0),
    };
    Ok(to_js(&Row::new(&scheme.goals, &submission, &report)))
}

#[wasm_bindgen]
pub fn mistakes(request: JsValue) -> Result<JsValue, JsError> {
    #[derive(Deserialize)]
    struct Request {
        scheme: Scheme,
        answers: Vec<Answer>,
    }
    let Request { scheme, answers } = from_js(request)?;
    Ok(to_js(&scheme.mistakes(&answers, &Silent)))
}

#[derive(Deserialize)]
struct Miss {
    scheme: Scheme,
    files: Vec<File>,
    goal: String,
}

#[wasm_bindgen]
pub fn explain(miss: JsValue) -> Result<JsValue, JsError> {
    let Miss { scheme, files, goal } = from_js(miss)?;
    Ok(to_js(&scheme.explain(&files, &goal, &Silent).map_err(refusal)?))
}

#[wasm_bindgen]
pub fn repair(miss: JsValue) -> Result<Option<String>, JsError> {
    let Miss { scheme, files, goal } = from_js(miss)?;
    Ok(scheme.repair(&files, &goal, &Silent))
}

#[wasm_bindgen]
pub fn table(request: JsValue) -> Result<String, JsError> {
    #[derive(Deserialize)]
    struct Request {
        goals: Vec<String>,
        rows: Vec<Row>,
    }
    let Request { goals, rows } = from_js(request)?;
    Ok(smallscope_class::csv(&goals, &rows))
}
