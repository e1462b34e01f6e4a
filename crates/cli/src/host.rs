//! What the command line lends to the job of one file, and what it does with the reports.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use smallscope_jobs::{File, Host, MAX_SOURCE_BYTES, Progress, Report, Status, Workers};
use smallscope_native::input::{self, Decoded, Form};
use smallscope_native::save::{self, Destination};
use smallscope_native::terminal::json_line;
use smallscope_native::terminal::{Console, Output, diagnostic, text};
use smallscope_native::warnings::Warnings;

use crate::diff;
use crate::each_file::EachFile;
use crate::present;

pub struct FileHost<'a> {
    verb: &'a EachFile,
    index: usize,
    /// Absent if it could not be read.
    file: Option<&'a File>,
    /// That of the file, which `--out` keeps.
    form: Option<Form>,
    /// Kept to quote their lines in diagnostics, and so that no result replaces them.
    imports: Mutex<Vec<File>>,
    warnings: Warnings,
    has_heading: AtomicBool,
    console: &'a Console,
    workers: &'a dyn Workers,
}

impl<'a> FileHost<'a> {
    pub fn new(
        verb: &'a EachFile,
        index: usize,
        file: Option<&'a File>,
        console: &'a Console,
        workers: &'a dyn Workers,
    ) -> Self {
        Self {
            verb,
            index,
            file,
            form: None,
            imports: Mutex::default(),
            warnings: Warnings::default(),
            has_heading: AtomicBool::new(false),
            console,
            workers,
        }
    }

    /// Tells the host how its file was decoded.
    pub fn with_input(self, input: &Decoded) -> Self {
        self.warnings.note(input);
        Self { form: Some(input.form), ..self }
    }

    fn for_people(&self, report: &Report) -> Output {
        let view = self.verb.view;
        let mut output = Output::new(report.status);
        if self.verb.paths.len() > 1 && !self.has_heading.swap(true, Ordering::Relaxed) {
            output.results += &present::heading(&report.file, self.index);
        }
        output.results += &present::result(report, view);

        output.messages += &self.warnings.render_new(report);
        let imports = self.imports.lock().unwrap();
        for fault in &report.diagnostics {
            let file = self.file.into_iter().chain(imports.iter()).find(|file| file.name == fault.file);
            output.messages += &diagnostic::render(fault, file.map(|file| file.text.as_str()));
        }

        let mut export = view.export(report);
        match (&self.verb.destination, view.program(report), self.file) {
            (Some(Destination::StandardOutput), program, _) => {
                export = Some(program.map_or("", |program| program.text).to_owned())
            }
            (_, Some(program), Some(file)) if program.is_changed => {
                output.results += &diff::render(&file.name, &file.text, program.text);
            }
            _ => {}
        }
        if let Some(export) = export {
            // Another program will read standard output, so it holds nothing else.
            output.messages.insert_str(0, &std::mem::take(&mut output.results));
            output.verbatim = export;
        }
        output
    }

    fn save_companions(&self, report: &Report, output: &mut Output) {
        let companions = self.verb.view.companions(report, &self.verb.paths[self.index]);
        let updates = self.verb.view.updates(report);
        if companions.is_empty() && updates.is_empty() {
            return;
        }
        let imports: Vec<PathBuf> = self.imports.lock().unwrap().iter().map(|file| file.name.clone().into()).collect();
        let all_read = [&self.verb.paths[..], &imports].concat();
        let companions = companions.into_iter().map(|(path, text)| (path, text, &all_read));
        let updates = updates.into_iter().map(|(path, text)| (path, text, &self.verb.paths));
        let files: Vec<_> = companions.chain(updates).collect();
        for (path, text, protected) in &files {
            if let Err(error) = save::write_beside(path, text, protected) {
                output.messages += &diagnostic::error(&format!("cannot write {}: {error}", path.display()));
                output.status = Status::Invalid;
                return;
            }
        }
        let more = if files.len() > 1 { format!(" and {} more", files.len() - 1) } else { String::new() };
        output
            .messages
            .extend(files.first().map(|file| format!("Wrote {}{more}\n", text::one_line(&file.0.to_string_lossy()))));
    }

    fn save(&self, report: &Report, output: &mut Output) {
        let (Some(program), Some(file)) = (self.verb.view.program(report), self.file) else { return };
        let input = &self.verb.paths[self.index];
        let (path, outcome) = match &self.verb.destination {
            Some(Destination::File { path, force }) => {
                let content = self.form.map_or_else(|| program.text.into(), |form| form.encode(program.text));
                (path, save::write_out(path, content, *force))
            }
            Some(Destination::InPlace) if program.is_changed => (input, save::replace(input, &file.text, program.text)),
            _ => return,
        };
        match outcome {
            Ok(()) => output.messages += &format!("Wrote {}\n", text::one_line(&path.to_string_lossy())),
            Err(error) => {
                output.messages += &diagnostic::error(&format!("cannot write {}: {error}", path.display()));
                output.status = Status::Invalid;
            }
        }
    }
}

impl Host for FileHost<'_> {
    fn report(&self, mut report: Report) {
        self.warnings.attach(&mut report, |_| true);
        let mut output = if self.verb.common.json {
            Output { verbatim: json_line(&report), ..Output::new(report.status) }
        } else {
            self.for_people(&report)
        };
        output.record = present::record(&report, self.verb.view);
        self.save(&report, &mut output);
        self.save_companions(&report, &mut output);
        self.console.print(self.index, output);
    }

    fn progress(&self, progress: Progress) {
        self.console.show_progress(self.index, || self.verb.view.activity(&progress));
    }

    fn read(&self, path: &str) -> Option<Result<String, String>> {
        if let Some(Destination::File { path: out, .. }) = &self.verb.destination
            && save::is_same_file(Path::new(path), out)
        {
            return Some(Err("--out names this file, and never replaces an input".to_owned()));
        }
        let decoded = Decoded::from_file(Path::new(path), MAX_SOURCE_BYTES);
        let found = input::as_import(decoded.inspect(|input| self.warnings.note(input)).map(|input| input.text))?;
        self.imports
            .lock()
            .unwrap()
            .extend(found.iter().map(|text| File { name: path.to_owned(), text: text.clone() }));
        Some(found)
    }

    fn cancel_flag(&self) -> Arc<AtomicBool> {
        self.console.cancel_flag()
    }

    fn workers(&self) -> &dyn Workers {
        self.workers
    }
}
