//! `alloy repair` as a dialogue: each question is put to the user, and the search is made again with the answer.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Mutex;

use smallscope_jobs::alloy::{AlloyTask, Question, RepairOptions};
use smallscope_jobs::{Status, Task};
use smallscope_native::args::Common;
use smallscope_native::signals::ending_on_interrupt;
use smallscope_native::terminal::style::NAME;
use smallscope_native::terminal::text::one_line;

use super::instance;
use super::view::AlloyView;
use crate::each_file::EachFile;

/// The question of the last result.
#[derive(Default)]
pub struct Pending(pub Mutex<Option<Question>>);

/// Adds the answers to the examples of `options`, and returns the status of the last search.
pub fn converse(options: &mut RepairOptions, file: PathBuf, common: &Common) -> Result<Status, String> {
    let pending: &'static Pending = Box::leak(Box::default());
    let view = Box::leak(Box::new(AlloyView::Asking(pending)));
    loop {
        let task = Task::Alloy(AlloyTask::Repair(options.clone()));
        let search = EachFile { task, paths: vec![file.clone()], common: common.clone(), destination: None, view };
        let status = search.into_work()?.run()?;
        let Some(question) = pending.0.lock().unwrap().take() else { return Ok(status) };
        let answer = ending_on_interrupt(|| ask(&question)).map_err(|error| format!("cannot ask: {error}"))?;
        let Some(is_allowed) = answer else { return Ok(status) };
        options.examples.push(if is_allowed { question.yes } else { question.no });
    }
}

/// `None` if the user would rather not say.
fn ask(question: &Question) -> io::Result<Option<bool>> {
    let mut terminal = anstream::stderr();
    writeln!(terminal, "\nThese repairs differ in meaning.")?;
    instance::table(&question.instance).iter().try_for_each(|row| writeln!(terminal, "  {row}"))?;
    loop {
        write!(terminal, "{NAME}{}{NAME:#} [y, n, or Enter to take the first repair] ", one_line(&question.text))?;
        let mut line = String::new();
        io::stdin().read_line(&mut line)?;
        writeln!(terminal)?;
        match line.trim().to_lowercase().as_str() {
            "" => return Ok(None),
            "y" | "yes" => return Ok(Some(true)),
            "n" | "no" => return Ok(Some(false)),
            _ => {}
        }
    }
}
