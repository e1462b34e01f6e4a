//! The documents in a file that is no source: a case file, a class list, or a note with a link in it.

use serde::Deserialize;
use smallscope_jobs::{File, Job, Warning};

use crate::entry::{Text, ending};
use crate::{Entry, links, list};

const SOURCE_ENDINGS: [&str; 8] = ["als", "hsf", "hif", "htf", "c", "go", "apl", "h"];
const CASE_ENDING: &str = "smallscope";
const CASE_FORMAT: &str = "smallscope-workspace";
const CASE_VERSION: u32 = 1;
const TABLE_ENDINGS: [&str; 2] = ["csv", "tsv"];

/// A link, a row without one, or one job of a case file.
pub struct Document {
    /// What stands beside a link in its row.
    pub label: String,
    pub files: Result<Vec<File>, String>,
    pub warning: Option<Warning>,
}

pub fn is_source(name: &str) -> bool {
    SOURCE_ENDINGS.contains(&&*ending(name))
}

pub fn is_table(name: &str) -> bool {
    TABLE_ENDINGS.contains(&&*ending(name))
}

pub fn has_link(text: &str) -> bool {
    !links::find(text).is_empty()
}

/// The files of the one document in a case file, or in a text with a link.
pub fn exercise_in(file: &Entry) -> Result<Vec<File>, String> {
    match <[Document; 1]>::try_from(documents(&file.name, &file.text()?, false)?) {
        Ok([only]) => only.files,
        Err(none) if none.is_empty() => Err(format!("{} holds no source and no link", file.name)),
        Err(several) => Err(format!("{} holds {} documents, not one", file.name, several.len())),
    }
}

/// `may_be_class` unless the file is one student's.
pub fn documents(name: &str, Text { text, warning }: &Text, may_be_class: bool) -> Result<Vec<Document>, String> {
    let mut found = if ending(name) == CASE_ENDING && text.trim_start().starts_with('{') {
        let jobs = jobs_in(text)?.into_iter();
        jobs.map(|job| Document { label: String::new(), files: Ok(job.files), warning: None }).collect()
    } else {
        links_in(text, |list| may_be_class && (is_table(name) || !text.contains('\0') && list.is_table))
    };
    for document in found.iter_mut().filter(|document| document.label.contains(char::REPLACEMENT_CHARACTER)) {
        document.warning.clone_from(warning);
    }
    Ok(found)
}

fn jobs_in(case_file: &str) -> Result<Vec<Job>, String> {
    #[derive(Deserialize)]
    struct Header {
        format: String,
        version: u32,
    }
    #[derive(Deserialize)]
    struct Body {
        jobs: Vec<Job>,
    }
    let unreadable = |error: serde_json::Error| format!("This case file cannot be read: {error}.");
    match serde_json::from_str(case_file).map_err(unreadable)? {
        Header { format, .. } if format != CASE_FORMAT => Err("This is not a case file.".to_owned()),
        Header { version, .. } if version > CASE_VERSION => {
            Err("This case file was made by a newer version of smallscope.".to_owned())
        }
        _ => serde_json::from_str(case_file).map(|body: Body| body.jobs).map_err(unreadable),
    }
}

/// A row without a link gives one too, if the text is a list of the class.
fn links_in(text: &str, is_class: impl Fn(&list::List) -> bool) -> Vec<Document> {
    let list = list::read(text);
    let mut documents = Vec::new();
    let is_class = is_class(&list);
    for list::Row { number, label, links } in list.rows {
        let label = if label.is_empty() && is_class { format!("row {number}") } else { label };
        if links.is_empty() && is_class {
            documents.push(Document { label, files: Err("this row has no link".to_owned()), warning: None });
            continue;
        }
        let count = links.len();
        documents.extend((1..).zip(links).map(|(place, job)| Document {
            label: if count > 1 {
                format!("{label} (link {place} of {count})").trim().to_owned()
            } else {
                label.clone()
            },
            files: job.map(|job| job.files).map_err(|error| error.to_string()),
            warning: None,
        }));
    }
    documents
}
