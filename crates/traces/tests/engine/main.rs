//! The engine, through its public functions.

mod classes;
mod data;
mod diagrams;
mod generation;
mod pictures;
mod properties;
mod readers;
mod reference;

use smallscope_core::{Budget, Diagnostic, FileId, Sources};
use smallscope_traces::{
    Analyser, Config, Judgement, Method, Model, MultiTrace, read_config, read_model, read_multitrace,
};

const SIGNATURE: &str = "@lifeline{a;b;c} @message{m;n;k;ok} @gate{g}";

fn sources(text: &str) -> (Sources, FileId) {
    let mut sources = Sources::default();
    let file = sources.add("test", text.to_owned());
    (sources, file)
}

fn try_model(signature: &str, interaction: &str) -> Result<Model, Diagnostic> {
    let (mut sources, signature) = sources(signature);
    let interaction = sources.add("model", interaction.to_owned());
    read_model(&sources, signature, Some(interaction))
}

#[track_caller]
fn model(interaction: &str) -> Model {
    try_model(SIGNATURE, interaction).unwrap()
}

fn try_trace(model: &Model, text: &str) -> Result<MultiTrace, Diagnostic> {
    let (sources, file) = sources(text);
    Ok(read_multitrace(&sources, file, model.signature())?.trace)
}

#[track_caller]
fn trace(model: &Model, text: &str) -> MultiTrace {
    try_trace(model, text).unwrap()
}

fn try_config(model: &Model, text: &str) -> Result<Config, Diagnostic> {
    let (sources, file) = sources(text);
    read_config(&sources, file, model.signature())
}

#[track_caller]
fn explain(model: &Model, text: &str, method: Method) -> Judgement {
    Analyser::new(model).explain(&trace(model, text), method, &Budget::unlimited()).unwrap()
}

/// On one line.
fn text_of(model: &Model, trace: &MultiTrace) -> String {
    trace.to_text(model.signature()).split_whitespace().collect::<Vec<_>>().join(" ")
}
