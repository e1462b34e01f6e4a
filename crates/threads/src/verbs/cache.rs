//! Results kept by program digest. An entry holds its whole question, so a clash of digests is only a miss, and so is
//! an entry that is damaged or from another release.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde::{Deserialize, Serialize};
use smallscope_core::Diagnostic;
use smallscope_verb::File;

use super::case::Answer;
use super::{Runner, ThreadsDetails};
use crate::Program;

#[derive(PartialEq, Serialize, Deserialize)]
struct Question {
    release: String,
    task: String,
    text: String,
    headers: Vec<File>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    question: Question,
    answer: Answer,
}

pub(super) fn through(
    folder: &str,
    task: String,
    program: &Program,
    runner: &Runner<'_>,
    search: impl FnOnce(&Program) -> Result<Answer, Diagnostic>,
) -> Result<Answer, Diagnostic> {
    let headers = program.sources().iter().skip(1).map(|header| File::new(&header.name, &*header.text)).collect();
    let release = env!("CARGO_PKG_VERSION").to_owned();
    let question = Question { release, task, text: program.text().to_owned(), headers };
    let mut digest = DefaultHasher::new();
    serde_json::to_string(&question).expect("a question is plain data").hash(&mut digest);
    let name = format!("{}/{:016x}.json", if folder.is_empty() { "." } else { folder }, digest.finish());

    let stored = runner.read(&name).and_then(|text| serde_json::from_str::<Entry>(&text.ok()?).ok());
    if let Some(Entry { mut answer, .. }) = stored.filter(|entry| entry.question == question) {
        answer.notes.push("This result is from the cache.".to_owned());
        return Ok(answer);
    }
    let entry = Entry { question, answer: search(program)? };
    let text = serde_json::to_string(&entry).ok().filter(|_| !entry.answer.was_stopped);
    let mut answer = entry.answer;
    match &mut answer.details {
        ThreadsDetails::Outline(_) => {}
        ThreadsDetails::Verify(verification) => verification.cache_entry = text.map(|text| File { name, text }),
        ThreadsDetails::Repair(repair) => repair.cache_entry = text.map(|text| File { name, text }),
    }
    Ok(answer)
}
