//! Reads what the playground's Share gives: a link, or a case file.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;
use smallscope_jobs::{Job, link};

use crate::input::{Decoded, is_standard_stream};

const FORMAT: &str = "smallscope-workspace";
const VERSION: u32 = 1;
/// As in the playground, whose Export all holds every document.
const MAX_BYTES: usize = 256 << 20;

#[derive(Deserialize)]
struct Workspace {
    format: String,
    version: u32,
    /// Read only once the version is known to be ours.
    #[serde(default)]
    jobs: Value,
}

/// The jobs of a link, or of the file that holds a link or is a case file. `-` is standard input.
pub fn jobs_of(argument: &str) -> Result<Vec<Job>, String> {
    let path = Path::new(argument);
    if (argument.contains('#') || argument.contains("://")) && !path.is_file() {
        return jobs_in(argument);
    }
    let decoded = if is_standard_stream(path) {
        Decoded::from_standard_input(MAX_BYTES)
    } else {
        Decoded::from_file(path, MAX_BYTES)
    };
    let text = decoded.map(Decoded::announced);
    text.map_err(|error| error.to_string())
        .and_then(|text| jobs_in(&text))
        .map_err(|cause| format!("{argument}: {cause}"))
}

/// The jobs in the text of a link or of a case file.
pub fn jobs_in(text: &str) -> Result<Vec<Job>, String> {
    let text = text.trim_start_matches('\u{feff}').trim();
    if !text.starts_with('{') {
        return link::decode(text).map(|job| vec![job]).map_err(|error| error.to_string());
    }
    let unreadable = |error: serde_json::Error| format!("This case file cannot be read: {error}.");
    let workspace: Workspace = serde_json::from_str(text).map_err(unreadable)?;
    if workspace.format != FORMAT {
        return Err("This is not a case file.".to_owned());
    }
    if workspace.version > VERSION {
        return Err("This case file was made by a newer version of smallscope.".to_owned());
    }
    serde_json::from_value(workspace.jobs).map_err(unreadable)
}
