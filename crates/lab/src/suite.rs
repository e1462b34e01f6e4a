//! What `synth` and `compare` share: finding the files, running a job to its end, and writing without overwriting.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};

use clap::Args;
use smallscope_jobs::go::{GoSynthOptions, GoTask, default_contexts, default_snippets};
use smallscope_jobs::{File, Host, Job, Report, STACK_BYTES, Status, Task};
use smallscope_native::terminal::json_line;
use smallscope_native::terminal::{Console, Output, diagnostic};
use smallscope_native::{input, save};

/// Loop variables are per iteration from this version on, as they are for the checker.
pub const GO_MOD: &str = "module benchmark\n\ngo 1.22\n";

#[derive(Args)]
pub struct Folders {
    /// A folder of contexts: Go files with the holes CP and CS [default: the built-in ones]
    #[arg(value_name = "CONTEXTS")]
    contexts: Option<PathBuf>,

    /// A folder of snippets, each starting with a line such as `// type = CH` [default: the built-in ones]
    #[arg(value_name = "SNIPPETS")]
    snippets: Option<PathBuf>,
}

/// Input that cannot be used, with the files that its diagnostics quote.
pub struct Rejection(Box<Report>, Vec<File>);

impl Rejection {
    pub fn new(report: Report, files: Vec<File>) -> Self {
        Self(Box::new(report), files)
    }

    pub fn of_path(path: &Path, cause: &str) -> Self {
        Self::new(Report::unreadable(&path.to_string_lossy(), cause), Vec::new())
    }

    pub fn print(&self, is_json: bool) -> Status {
        let Self(report, files) = self;
        let mut output = Output::new(Status::Invalid);
        if is_json {
            output.verbatim = json_line(report);
        } else {
            for fault in &report.diagnostics {
                let text = files.iter().find(|file| file.name == fault.file).map(|file| &file.text[..]);
                output.messages += &diagnostic::render(fault, text);
            }
        }
        print(output)
    }
}

pub fn print(output: Output) -> Status {
    let console = Console::new(1, Arc::default());
    console.print(0, output);
    console.end_file(0);
    console.close()
}

impl Folders {
    /// A report for each program.
    pub fn synthesise(&self) -> Result<Vec<Report>, Rejection> {
        let mut files =
            self.contexts.as_ref().map_or(Ok(default_contexts()), |folder| templates(folder, "contexts"))?;
        let mut options = GoSynthOptions::default();
        options.contexts = Some(files.len() as u32);
        files.extend(self.snippets.as_ref().map_or(Ok(default_snippets()), |folder| templates(folder, "snippets"))?);
        let job = Job::new(Task::Go(GoTask::Synth(options)), files);
        let mut reports = stacker::grow(STACK_BYTES, || reports_of(&job, Arc::default()));
        match reports.pop_if(|report| report.status == Status::Invalid) {
            Some(report) => Err(Rejection::new(report, job.files)),
            None => Ok(reports),
        }
    }
}

pub fn read(path: &Path) -> Result<File, Rejection> {
    let name = path.to_string_lossy().into_owned();
    match input::read_file(path) {
        Ok(text) => Ok(File { name, text }),
        Err(error) => Err(Rejection::new(error.to_report(&name), Vec::new())),
    }
}

fn templates(folder: &Path, kind: &str) -> Result<Vec<File>, Rejection> {
    let entries = entries(folder)
        .map_err(|error| Rejection::of_path(folder, &format!("cannot read the folder of {kind}: {error}")))?;
    let files = entries.iter().filter(|path| is_go_file(path)).map(|path| read(path)).collect::<Result<Vec<_>, _>>()?;
    if files.is_empty() {
        return Err(Rejection::of_path(folder, &format!("the folder has no {kind}: no file in it ends in .go")));
    }
    Ok(files)
}

/// In order of name, without the hidden ones.
fn entries(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.retain(|path| path.file_name().is_some_and(|name| !name.as_encoded_bytes().starts_with(b".")));
    paths.sort();
    Ok(paths)
}

fn is_go_file(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "go") && !path.is_dir()
}

/// The paths, with each folder replaced by the Go files under it.
pub fn go_files(paths: &[PathBuf]) -> Result<Vec<PathBuf>, String> {
    let mut files = Vec::new();
    for given in paths {
        let found = files.len();
        let mut open = vec![given.clone()];
        while let Some(path) = open.pop() {
            if !path.is_dir() {
                files.push(path);
                continue;
            }
            let inside =
                entries(&path).map_err(|error| format!("cannot read the folder {}: {error}", path.display()))?;
            open.extend(
                inside.into_iter().rev().filter(|path| is_go_file(path) || path.is_dir() && !path.is_symlink()),
            );
        }
        if files.len() == found {
            return Err(format!("the folder {} has no file that ends in .go", given.display()));
        }
    }
    Ok(files)
}

/// The calling thread needs an engine's stack.
pub fn reports_of(job: &Job, cancel: Arc<AtomicBool>) -> Vec<Report> {
    struct Collector(Mutex<Vec<Report>>, Arc<AtomicBool>);
    impl Host for Collector {
        fn report(&self, report: Report) {
            self.0.lock().unwrap().push(report);
        }

        fn cancel_flag(&self) -> Arc<AtomicBool> {
            Arc::clone(&self.1)
        }
    }
    let collector = Collector(Mutex::default(), cancel);
    smallscope_jobs::run(job, &collector);
    collector.0.into_inner().unwrap()
}

/// Writes the files, or none of them if that would change one that exists and `may_replace` is not set.
pub fn write_all(files: &[(PathBuf, &str)], may_replace: bool) -> Result<(), Rejection> {
    let is_different = |path: &Path, text: &str| fs::read(path).map_or(path.exists(), |bytes| bytes != text.as_bytes());
    if let Some((path, _)) = files.iter().find(|(path, text)| !may_replace && is_different(path, text)) {
        return Err(Rejection::of_path(path, "this file exists and is different; --force replaces it"));
    }
    files.iter().try_for_each(|(path, text)| {
        // Only a text that is being replaced needs the slow, safe way.
        let written = match path.exists() {
            true if is_different(path, text) => save::write(path, text),
            true => Ok(()),
            false => path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, text)),
        };
        written.map_err(|error| Rejection::of_path(path, &format!("cannot write the file: {error}")))
    })
}
