//! Runs an outside checker on one program, in a folder of its own, and leaves no process of it behind.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::checkers::{Answer, Checker, Step};
use super::table::Subject;
use crate::suite::GO_MOD;

/// Laid out so that the folder is both a module and a GOPATH.
const PACKAGE: &str = "src/program";
/// A checker that prints more has crashed.
const MOST_OUTPUT_BYTES: u64 = 64 << 20;
const LONGEST_PAUSE: Duration = Duration::from_millis(10);

enum Ending {
    Exited { succeeded: bool },
    Cut(Answer),
    Cancelled,
}

/// `None` if it was cancelled. All that the checker printed stays in `output.txt` in the folder, which must be new.
pub fn run(
    checker: &Checker,
    subject: &Subject,
    folder: &Path,
    limit: Duration,
    cancel: &AtomicBool,
) -> io::Result<Option<Answer>> {
    let folder = std::path::absolute(folder)?;
    let file = format!("{PACKAGE}/{}", subject.file_name);
    fs::create_dir_all(folder.join(PACKAGE))?;
    fs::write(folder.join(&file), &subject.source)?;
    fs::write(folder.join("go.mod"), GO_MOD)?;
    checker.files.iter().try_for_each(|(name, text)| fs::write(folder.join(name), text))?;
    let output = File::create(folder.join("output.txt"))?;
    let start = Instant::now();
    let mut ending = Ending::Exited { succeeded: true };
    let steps = checker.steps_for(&subject.file_name);
    for (index, step) in steps.iter().enumerate() {
        ending = match command(checker, step, &folder, &file, &output)?.spawn() {
            Ok(child) => wait(child, &output, || start.elapsed() >= limit, cancel)?,
            Err(error) if error.kind() == ErrorKind::NotFound => Ending::Cut(Answer::Absent),
            Err(_) => Ending::Cut(Answer::Crash),
        };
        match ending {
            Ending::Exited { succeeded: true } => {}
            // What a step that only prepares prints, such as a compiler's own panic, is no report.
            Ending::Exited { .. } if index + 1 < steps.len() => return Ok(Some(Answer::Crash)),
            _ => break,
        }
    }
    let reported = || fs::read(folder.join("output.txt")).map(|bytes| checker.read(&String::from_utf8_lossy(&bytes)));
    Ok(match ending {
        Ending::Cancelled => None,
        Ending::Cut(Answer::Timeout) if reported()? == Some(Answer::Bug) => Some(Answer::Bug),
        Ending::Cut(answer) => Some(answer),
        Ending::Exited { succeeded } => {
            Some(reported()?.unwrap_or(if succeeded { Answer::None } else { Answer::Crash }))
        }
    })
}

fn command(checker: &Checker, step: &Step, folder: &Path, file: &str, output: &File) -> io::Result<Command> {
    let expand = |word: &String| word.replace("{file}", file).replace("{folder}", &folder.to_string_lossy());
    let program = expand(&step.command[0]);
    // A path with a folder in it is meant from where the user is, not from where the checker runs.
    let mut command = Command::new(if program.contains('/') { std::path::absolute(program)? } else { program.into() });
    let stdout = step.stdout.as_ref().map_or_else(|| output.try_clone(), |name| File::create(folder.join(name)))?;
    command.args(step.command[1..].iter().map(expand)).current_dir(folder);
    command.envs(checker.env.iter().map(|(name, value)| (name, expand(value))));
    command.stdin(Stdio::null()).stdout(stdout).stderr(output.try_clone()?);
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    Ok(command)
}

fn wait(mut child: Child, output: &File, is_late: impl Fn() -> bool, cancel: &AtomicBool) -> io::Result<Ending> {
    let start = Instant::now();
    let ending = loop {
        match child.try_wait() {
            Ok(Some(status)) => break Ok(Ending::Exited { succeeded: status.success() }),
            Err(error) => break Err(error),
            Ok(None) if cancel.load(Ordering::Relaxed) => break Ok(Ending::Cancelled),
            Ok(None) if is_late() => break Ok(Ending::Cut(Answer::Timeout)),
            Ok(None) if output.metadata().is_ok_and(|file| file.len() > MOST_OUTPUT_BYTES) => {
                break Ok(Ending::Cut(Answer::Crash));
            }
            // Waiting in proportion to the time so far keeps the error in a checker's time small.
            Ok(None) => std::thread::sleep((start.elapsed() / 20).clamp(Duration::from_micros(200), LONGEST_PAUSE)),
        }
    };
    // Both fail if nothing is left to end.
    #[cfg(unix)]
    let _ =
        rustix::process::kill_process_group(rustix::process::Pid::from_child(&child), rustix::process::Signal::KILL);
    let _ = child.kill();
    child.wait()?;
    ending
}
