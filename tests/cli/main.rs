//! The `smallscope` binary, end to end.

mod alloy_beafix;
mod alloy_modules;
mod alloy_repair;
mod alloy_run;
mod alloy_saved;
mod alloy_scopes;
mod alloy_traces;
mod alpha;
mod batch;
mod exports;
mod go;
mod grade;
mod grade_class;
mod input;
#[cfg(unix)]
mod limits;
mod link;
#[cfg(unix)]
mod lsp;
#[cfg(unix)]
mod manual;
#[cfg(unix)]
mod mishaps;
mod parts;
mod process;
mod report;
mod reruns;
mod saving;
mod threads;
mod traces;
mod traces_files;
mod traces_logs;
mod usual;

use std::fs;
use std::path::PathBuf;

use assert_cmd::Command;
use serde_json::Value;
use tempfile::TempDir;

const BINARY: &str = env!("CARGO_BIN_EXE_smallscope");

/// Passes once `lone` becomes `no`, and by no other single mutation.
const FAULTY: &str = "\
sig Node { link: set Node } // kept as typed
pred loopFree { {#m#() lone link & iden} }
check loops { loopFree iff all n: Node | n not in n.link }
";

/// A folder in which the binary runs.
struct Scratch(TempDir);

struct Outcome {
    code: i32,
    stdout: String,
    stderr: String,
}

impl Scratch {
    fn with(files: &[(&str, &str)]) -> Self {
        let scratch = Self(tempfile::tempdir().unwrap());
        for (name, text) in files {
            scratch.write(name, text);
        }
        scratch
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn process(&self, arguments: &str) -> std::process::Command {
        let mut process = std::process::Command::new(BINARY);
        process.current_dir(self.0.path()).args(arguments.split_whitespace());
        process.env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE");
        process
    }

    fn command(&self, arguments: &str) -> Command {
        Command::from_std(self.process(arguments))
    }

    /// After `setup`, which is for a shell.
    #[cfg(unix)]
    fn in_shell(&self, setup: &str, arguments: &str) -> Command {
        let mut shell = Command::new("sh");
        shell.current_dir(self.0.path()).args(["-c", &format!("{setup}; exec \"$@\""), "sh", BINARY]);
        shell.args(arguments.split_whitespace());
        shell
    }

    fn run(&self, arguments: &str) -> Outcome {
        Outcome::of(&mut self.command(arguments))
    }
}

impl Outcome {
    fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let stdout = String::from_utf8(output.stdout).unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        Self { code: output.status.code().unwrap(), stdout, stderr }
    }

    fn json(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// One field of every result, as text.
    fn column(&self, field: &str) -> Vec<String> {
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        self.json().iter().map(|result| text(&result[field])).collect()
    }
}

/// Runs `smallscope ARGUMENTS` in a folder that holds `text` as `m.als`.
fn on_model(text: &str, arguments: &str) -> Outcome {
    Scratch::with(&[("m.als", text)]).run(arguments)
}

/// The text of a model in `examples/alloy`.
fn example(name: &str) -> String {
    fs::read_to_string(format!("{}/../../examples/alloy/{name}.als", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// The ways in which editors save one text, which must end with a line break.
fn as_saved_by_editors(text: &str) -> [String; 5] {
    [
        text.to_owned(),
        text.replace('\n', "\r\n"),
        format!("\u{feff}{text}"),
        text.replace(' ', "\t"),
        text.trim_end().to_owned(),
    ]
}

#[track_caller]
fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "expected {part:?} in:\n{text}");
}
