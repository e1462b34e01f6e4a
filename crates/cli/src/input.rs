//! Turns files into text.

use std::fmt;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use smallscope_core::{Position, Source};
use smallscope_jobs::{MAX_SOURCE_BYTES, Range, Report};

#[derive(Debug)]
pub enum ReadError {
    Io(io::Error),
    /// With the limit, in bytes.
    TooLarge(usize),
    NotUtf8(Position),
}

pub fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub fn read_file(path: &Path) -> Result<String, ReadError> {
    read(std::fs::File::open(path).map_err(ReadError::Io)?)
}

/// As [`smallscope_jobs::Host::read`] answers.
pub fn read_import(path: &str) -> Option<Result<String, String>> {
    match read_file(Path::new(path)) {
        Err(error) if error.is_absence() => None,
        text => Some(text.map_err(|error| error.to_string())),
    }
}

pub fn read(reader: impl Read) -> Result<String, ReadError> {
    read_at_most(reader, MAX_SOURCE_BYTES)
}

pub fn read_at_most(reader: impl Read, limit: usize) -> Result<String, ReadError> {
    let mut bytes = Vec::with_capacity(8 << 10);
    reader.take(limit as u64 + 1).read_to_end(&mut bytes).map_err(ReadError::Io)?;
    if bytes.len() > limit {
        return Err(ReadError::TooLarge(limit));
    }
    String::from_utf8(bytes).map_err(|error| {
        let valid = error.utf8_error().valid_up_to();
        let text = String::from_utf8_lossy(&error.as_bytes()[..valid]).into_owned().into();
        ReadError::NotUtf8(Source { name: String::new(), text }.locate(&[valid as u32])[0])
    })
}

impl ReadError {
    pub fn is_absence(&self) -> bool {
        matches!(self, Self::Io(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory))
    }

    pub fn to_report(&self, file: &str) -> Report {
        let mut report = Report::unreadable(file, &self.to_string());
        if let Self::NotUtf8(Position { line, column }) = *self {
            report.diagnostics[0].range = Range { line, column, end_line: line, end_column: column };
        }
        report
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Io(error) => write!(formatter, "cannot read the file: {error}"),
            Self::TooLarge(limit) => write!(formatter, "the file is larger than the limit of {} MiB", limit >> 20),
            Self::NotUtf8(Position { line, column }) => write!(
                formatter,
                "the file is not UTF-8 text (invalid byte at line {line}, column {column}); save it as UTF-8"
            ),
        }
    }
}
