//! Reads messages, and finds the next one after any that is malformed. `lsp-server`'s own reader ends at the first.

use std::io::{self, BufRead, Read, Write};

use lsp_server::{ErrorCode, Message, RequestId};
use serde_json::{Value, json};

/// Room for the longest source that the engines accept, with every character escaped.
const MOST_BYTES: u64 = 8 * smallscope_jobs::MAX_SOURCE_BYTES as u64;
const LENGTH_HEADER: &str = "content-length:";

pub struct Malformed {
    /// Absent if it could not be made out.
    id: Option<RequestId>,
    code: ErrorCode,
    cause: String,
}

impl Malformed {
    fn unparsed(cause: String) -> Self {
        Self { id: None, code: ErrorCode::ParseError, cause }
    }

    /// `lsp-server` has no response without an id.
    pub fn answer(self, output: &mut impl Write) -> io::Result<()> {
        let error = json!({ "code": self.code as i32, "message": self.cause });
        let text = json!({ "jsonrpc": "2.0", "id": self.id, "error": error }).to_string();
        write!(output, "Content-Length: {}\r\n\r\n{text}", text.len())?;
        output.flush()
    }
}

/// `None` at the end of the input.
pub fn read(input: &mut impl BufRead) -> Option<Result<Message, Malformed>> {
    let written = read_headers(input)?;
    let Some(length) = written.parse().ok().filter(|&length| length <= MOST_BYTES) else {
        return Some(Err(Malformed::unparsed(format!("Content-Length must be a number, and at most {MOST_BYTES}"))));
    };
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body).ok().filter(|&read| read as u64 == length)?;
    // Some editors pass on the bytes of a file that is not UTF-8.
    Some(parse(&String::from_utf8_lossy(&body)))
}

/// Reads to the end of the next headers that have a length, and returns that as it is written.
fn read_headers(input: &mut impl BufRead) -> Option<String> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        input.take(MOST_BYTES).read_until(b'\n', &mut line).ok().filter(|&read| read > 0)?;
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        // What is left of a message with a wrong length stands before the next one's header, on the same line.
        match line.rsplit_once(LENGTH_HEADER) {
            Some((_, value)) => length = Some(value.trim().to_owned()),
            None if line.trim().is_empty() && length.is_some() => return length,
            None => {}
        }
    }
}

fn parse(text: &str) -> Result<Message, Malformed> {
    let json: Value = serde_json::from_str(text).map_err(|error| Malformed::unparsed(format!("not JSON: {error}")))?;
    let has_id = json.get("id").is_some();
    let id = serde_json::from_value(json["id"].clone()).ok();
    match Some(json).filter(Value::is_object).map(serde_json::from_value) {
        // A request whose id is of the wrong type would pass for one.
        Some(Ok(message)) if !(has_id && matches!(message, Message::Notification(_))) => Ok(message),
        _ => {
            let cause = "not a request, a notification or a response".to_owned();
            Err(Malformed { id, code: ErrorCode::InvalidRequest, cause })
        }
    }
}
