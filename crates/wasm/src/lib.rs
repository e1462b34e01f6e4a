//! The jobs behind wasm-bindgen. This crate converts values and holds no analysis.

#[cfg(feature = "class")]
mod class;

use serde::Serialize;
use serde::de::DeserializeOwned;
use smallscope_jobs::{Host, Job, Progress, Report, link};
use wasm_bindgen::prelude::*;
use web_sys::DedicatedWorkerGlobalScope;

/// A browser ends a tab that takes much more, and a search must give up with a report before that.
const MAX_MEMORY_MB: u32 = 1024;

#[wasm_bindgen(typescript_custom_section)]
const IMPORTS: &str = r#"import type { Job, Report } from "./types.js";"#;

#[wasm_bindgen(start)]
fn start() {
    console_error_panic_hook::set_once();
}

/// Runs a job to its end and returns its reports.
#[wasm_bindgen(unchecked_return_type = "Report[]")]
pub fn run(#[wasm_bindgen(unchecked_param_type = "Job")] job: JsValue) -> Result<JsValue, JsError> {
    Ok(to_js(&smallscope_exercise::reports(&runnable(job)?)))
}

/// Runs a job in a Web Worker, posting `{ progress }` and `{ report }` to the page as they come.
#[wasm_bindgen]
pub fn stream(#[wasm_bindgen(unchecked_param_type = "Job")] job: JsValue) -> Result<(), JsError> {
    smallscope_exercise::run(&runnable(job)?, &Page);
    Ok(())
}

/// The URL fragment that reproduces a job.
#[wasm_bindgen(js_name = encodeLink)]
pub fn encode_link(#[wasm_bindgen(unchecked_param_type = "Job")] job: JsValue) -> Result<String, JsError> {
    Ok(link::encode(&from_js(job)?)?)
}

/// The job in a link for the engine of this build.
#[wasm_bindgen(js_name = decodeLink, unchecked_return_type = "Job")]
pub fn decode_link(link: &str) -> Result<JsValue, JsError> {
    Ok(to_js(&link::decode(link)?))
}

/// The name of the engine whose build can decode a link.
#[wasm_bindgen(js_name = linkEngine)]
pub fn link_engine(link: &str) -> Result<String, JsError> {
    Ok(link::engine(link)?)
}

/// The command line that runs a job on files of the same names, if there is one.
#[wasm_bindgen(js_name = commandLine)]
pub fn command_line(#[wasm_bindgen(unchecked_param_type = "Job")] job: JsValue) -> Result<Option<String>, JsError> {
    Ok(smallscope_exercise::command_line(&from_js(job)?))
}

fn runnable(job: JsValue) -> Result<Job, JsError> {
    let mut job: Job = from_js(job)?;
    job.limits.memory_mb = job.limits.memory_mb.min(MAX_MEMORY_MB);
    Ok(job)
}

/// Goes through JSON text, for which links need a reader anyway. `JSON.stringify` would keep halves of surrogate pairs.
fn from_js<T: DeserializeOwned>(value: JsValue) -> Result<T, JsError> {
    let plain: serde_json::Value = serde_wasm_bindgen::from_value(value)?;
    Ok(serde_json::from_slice(&serde_json::to_vec(&plain)?)?)
}

fn to_js(value: &impl Serialize) -> JsValue {
    let json = serde_json::to_string(value).ok().and_then(|json| js_sys::JSON::parse(&json).ok());
    json.expect("jobs and reports are plain data")
}

/// The page that started this worker.
struct Page;

impl Page {
    fn post(&self, key: &str, value: &impl Serialize) {
        let message = js_sys::Object::new();
        let worker: DedicatedWorkerGlobalScope = js_sys::global().unchecked_into();
        js_sys::Reflect::set(&message, &key.into(), &to_js(value))
            .and_then(|_| worker.post_message(&message))
            .expect("a worker can post plain data");
    }
}

impl Host for Page {
    fn report(&self, report: Report) {
        self.post("report", &report);
    }

    fn progress(&self, progress: Progress) {
        self.post("progress", &progress);
    }
}
