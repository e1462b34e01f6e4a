//! Turns files into text. A byte-order mark says UTF-8 or UTF-16; without one a file is UTF-8. Nothing is guessed.

use std::io::{self, ErrorKind, Read};
use std::path::Path;
use std::{fmt, fs};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use smallscope_core::Source;
use smallscope_jobs::{MAX_SOURCE_BYTES, Report, Warning};

use crate::terminal::diagnostic;

const MARK: char = '\u{feff}';

#[derive(Debug)]
pub enum ReadError {
    Io(io::Error),
    /// With the limit, in bytes.
    TooLarge(usize),
}

#[derive(Clone)]
pub struct Decoded {
    /// UTF-8's byte-order mark stays in it, so that a repair keeps that wherever it is sent.
    pub text: String,
    pub form: Form,
    /// Present if bytes were replaced. The text then does not have all that the file does.
    pub warning: Option<Warning>,
}

/// How a file holds its text.
#[derive(Clone, Copy)]
pub struct Form {
    encoding: &'static Encoding,
    has_mark: bool,
}

impl Form {
    pub fn encode(self, text: &str) -> Vec<u8> {
        let text = if self.has_mark && !text.starts_with(MARK) { &format!("{MARK}{text}") } else { text };
        // `encoding_rs` decodes UTF-16, but does not encode it.
        match self.encoding {
            encoding if encoding == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            encoding if encoding == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            _ => text.into(),
        }
    }
}

impl Decoded {
    pub fn of(name: &str, bytes: &[u8]) -> Self {
        let (text, encoding, has_replaced) = UTF_8.decode(bytes);
        let has_mark = Encoding::for_bom(bytes).is_some();
        let text = if has_mark && encoding == UTF_8 { format!("{MARK}{text}") } else { text.into_owned() };
        let warning = has_replaced.then(|| replacement_warning(name, &text, encoding));
        Self { text, form: Form { encoding, has_mark }, warning }
    }

    pub fn from_file(path: &Path, limit: usize) -> Result<Self, ReadError> {
        Ok(Self::of(&path.to_string_lossy(), &bytes_of_file(path, limit)?))
    }

    pub fn from_standard_input(limit: usize) -> Result<Self, ReadError> {
        Ok(Self::of("-", &bytes_of(io::stdin(), limit)?))
    }

    /// For a text that no report will be about: its warning goes to standard error at once.
    pub fn announced(self) -> String {
        if let Some(warning) = &self.warning {
            anstream::eprint!("{}", diagnostic::warning(warning));
        }
        self.text
    }
}

fn replacement_warning(name: &str, text: &str, encoding: &'static Encoding) -> Warning {
    let before = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
    let place = Source { name: String::new(), text: before.to_owned().into() }.locate(&[before.len() as u32])[0];
    let message = format!(
        "bytes that are not {} were replaced by \u{fffd}, the first of them here; save the file as UTF-8",
        encoding.name()
    );
    Warning::new("replaced-bytes", message, name, place.line, place.column)
}

pub fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Says on standard error if bytes were replaced.
pub fn read_file(path: &Path) -> Result<String, ReadError> {
    Decoded::from_file(path, MAX_SOURCE_BYTES).map(Decoded::announced)
}

/// Reads standard input, and says on standard error if bytes were replaced.
pub fn read(stdin: io::Stdin) -> Result<String, ReadError> {
    Ok(Decoded::of("-", &bytes_of(stdin, MAX_SOURCE_BYTES)?).announced())
}

/// As [`smallscope_jobs::Host::read`] answers.
pub fn read_import(path: &str) -> Option<Result<String, String>> {
    as_import(read_file(Path::new(path)))
}

/// A file that is not there is no fault, since the job may look elsewhere.
pub fn as_import(text: Result<String, ReadError>) -> Option<Result<String, String>> {
    match text {
        Err(error) if error.is_absence() => None,
        text => Some(text.map_err(|error| error.to_string())),
    }
}

pub fn bytes_of_file(path: &Path, limit: usize) -> Result<Vec<u8>, ReadError> {
    bytes_of(fs::File::open(path).map_err(ReadError::Io)?, limit)
}

fn bytes_of(reader: impl Read, limit: usize) -> Result<Vec<u8>, ReadError> {
    let mut bytes = Vec::with_capacity(8 << 10);
    reader.take(limit as u64 + 1).read_to_end(&mut bytes).map_err(ReadError::Io)?;
    if bytes.len() > limit { Err(ReadError::TooLarge(limit)) } else { Ok(bytes) }
}

impl ReadError {
    pub fn is_absence(&self) -> bool {
        matches!(self, Self::Io(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory))
    }

    pub fn to_report(&self, file: &str) -> Report {
        Report::unreadable(file, &self.to_string())
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Io(error) => write!(formatter, "cannot read the file: {error}"),
            Self::TooLarge(limit) => write!(formatter, "the file is larger than the limit of {} MiB", limit >> 20),
        }
    }
}
