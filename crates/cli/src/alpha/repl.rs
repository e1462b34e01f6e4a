//! The prompt. Each line is a job of its own, so the files are read anew and an edit to them takes effect at once.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;
use smallscope_jobs::alpha::{AlphaQueryOptions, AlphaTask};
use smallscope_jobs::{File, Status};
use smallscope_native::terminal::diagnostic;

use super::session::Session;

/// Directives that change what later lines mean.
const LASTING: [&str; 6] = ["#use", "#open", "#trace", "infixl", "infixr", "infixn"];

struct Prompt<'a> {
    session: &'a Session,
    /// The lasting directives so far.
    directives: File,
}

/// Carries out the tasks and then, with `asking`, the user's lines.
pub fn run(session: &Session, tasks: Vec<AlphaTask>, asking: Option<AlphaQueryOptions>) -> Status {
    let directives = File { name: "<prompt>".to_owned(), text: String::new() };
    let mut status = Status::Success;
    for task in tasks {
        if status != Status::Invalid && !session.was_interrupted() {
            status = status.max(session.run(task, &directives, 0).status);
        }
    }
    let Some(asking) = asking.filter(|_| status != Status::Invalid) else { return status };
    match (Prompt { session, directives }).converse(&asking) {
        Ok(()) => Status::Success,
        Err(error) => {
            anstream::eprint!("{}", diagnostic::error(&format!("cannot read from the prompt: {error}")));
            Status::Invalid
        }
    }
}

impl Prompt<'_> {
    fn converse(&mut self, asking: &AlphaQueryOptions) -> Result<(), ReadlineError> {
        let mut editor = DefaultEditor::new()?;
        let is_terminal = io::stdin().is_terminal();
        let history = history_file().filter(|_| is_terminal);
        // The history is a convenience, and there is none at first.
        let _ = history.as_ref().map(|path| editor.load_history(path));
        if is_terminal {
            eprintln!("End a goal with a full stop. `;` asks for its next answer, and `#help.` lists the directives.");
        }
        let mut typed = String::new();
        let mut open = None;
        loop {
            let prompt = if typed.is_empty() { "?- " } else { "   " };
            let line = match editor.readline(if is_terminal { prompt } else { "" }) {
                Ok(line) => line,
                Err(ReadlineError::Interrupted) => {
                    typed.clear();
                    continue;
                }
                Err(ReadlineError::Eof) if typed.is_empty() => return Ok(()),
                Err(ReadlineError::Eof) => ".".to_owned(),
                Err(error) => return Err(error),
            };
            if typed.is_empty() && line.trim() == ";" {
                open = self.next_answer(asking, open);
                continue;
            }
            if !typed.is_empty() || !(line.trim().is_empty() || line.trim().starts_with('%')) {
                typed += &(line + "\n");
            }
            if !is_complete(&typed) {
                continue;
            }
            let goal = std::mem::take(&mut typed).trim().to_owned();
            editor.add_history_entry(&goal)?;
            let _ = history.as_ref().map(|path| editor.append_history(path));
            if goal.trim_end_matches(['.', ' ', '\n']) == "#quit" {
                return Ok(());
            }
            open = self.ask(asking, goal, 0);
        }
    }

    fn next_answer(&mut self, asking: &AlphaQueryOptions, open: Option<(String, u32)>) -> Option<(String, u32)> {
        if open.is_none() {
            eprintln!("There are no more answers.");
        }
        open.and_then(|(goal, shown)| self.ask(asking, goal, shown))
    }

    /// Returns the goal and the number of its answers so far, if there may be more.
    fn ask(&mut self, asking: &AlphaQueryOptions, goal: String, shown: u32) -> Option<(String, u32)> {
        let mut options = asking.clone();
        options.goal = goal.clone();
        options.answers = shown + asking.answers;
        let ending = self.session.run(AlphaTask::Query(options), &self.directives, shown as usize);
        if ending.status != Status::Invalid && LASTING.iter().any(|directive| goal.starts_with(directive)) {
            self.directives.text += &format!("{goal}\n");
            return None;
        }
        ending.answers.map(|answers| (goal, answers))
    }
}

/// Whether the text ends with a full stop, but for a comment.
fn is_complete(typed: &str) -> bool {
    let line = typed.lines().last().unwrap_or_default();
    let code = line.split_once('%').map(|(code, _)| code).filter(|code| !code.contains('"'));
    code.unwrap_or(line).trim_end().ends_with('.')
}

fn history_file() -> Option<PathBuf> {
    let state = std::env::var_os("XDG_STATE_HOME").map(PathBuf::from);
    let folder = state.or_else(|| Some(std::env::home_dir()?.join(".local/state")))?.join("smallscope");
    std::fs::create_dir_all(&folder).ok().map(|()| folder.join("alpha-history"))
}
