//! A job together with every file that it would read, as a link must carry it.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};

use serde_json::Value;
use smallscope_jobs::alloy::AlloyTask;
use smallscope_jobs::alpha::{AlphaProgramOptions, AlphaTask};
use smallscope_jobs::threads::{ThreadsTask, ThreadsVerifyOptions};
use smallscope_jobs::{File, Host, Job, Report, STACK_BYTES, Task};
use smallscope_verb::PathKind;

use crate::input::{self, ReadError, is_standard_stream};

pub fn read(name: &str) -> Result<File, ReadError> {
    let path = Path::new(name);
    let text = if is_standard_stream(path) { input::read(io::stdin()) } else { input::read_file(path) }?;
    Ok(File { name: name.to_owned(), text })
}

/// A source and the files that it imports, named without the folder that they all share.
pub fn with_imports(source: File) -> Vec<File> {
    let task = match Path::new(&source.name).extension().and_then(|ending| ending.to_str()) {
        Some("als") => Task::Alloy(AlloyTask::Outline),
        Some("apl") => Task::Alpha(AlphaTask::Outline(Default::default())),
        _ => Task::Threads(ThreadsTask::Outline),
    };
    let job = stacker::grow(STACK_BYTES, || self_contained(&Job::new(task, vec![source])));
    job.expect("an outline names no further file").files
}

/// The job with every file that it would read, named without the folder that they all share.
pub fn self_contained(job: &Job) -> Result<Job, Box<Report>> {
    let mut task = serde_json::to_value(&job.task).expect("a task is plain data");
    let mut files = job.files.clone();
    let flags = job.task.listing().map(|listing| listing.description.flags()).unwrap_or_default();
    for flag in flags.iter().filter(|flag| flag.field.path == Some(PathKind::File)) {
        let value = task["options"].pointer(&flag.pointer).expect("a flag points into the options");
        for name in named_files(value) {
            // A default, such as the method `exact`, is no file.
            if !files.iter().any(|file| file.name == name) && !named_files(&flag.default).contains(&name) {
                files.push(read(name).map_err(|error| error.to_report(name))?);
            }
        }
    }
    if let Some(reading) = reading_task(&job.task) {
        let recorder = Recorder { imports: Mutex::default() };
        smallscope_jobs::run(&Job::new(reading, files.clone()), &recorder);
        files.extend(recorder.imports.into_inner().unwrap_or_default());
    }

    // Relative paths share no folder with absolute ones, which would then stay in the link.
    let has_absolute = files.iter().any(|file| Path::new(&file.name).is_absolute());
    let full = |name: &str| match std::path::absolute(name) {
        Ok(path) if has_absolute && path.exists() => path,
        _ => PathBuf::from(name),
    };
    let on_disk = files.iter().filter(|file| !is_standard_stream(Path::new(&file.name)));
    let folder = shared_folder(&Vec::from_iter(on_disk.map(|file| full(&file.name))));
    let shorten = |name: &str| {
        let path = full(name);
        let short = folder.as_ref().and_then(|folder| path.strip_prefix(folder).ok()?.to_str());
        short.unwrap_or(name).replace(std::path::MAIN_SEPARATOR, "/")
    };
    for file in &mut files {
        file.name = shorten(&file.name);
    }
    for flag in flags.iter().filter(|flag| flag.field.path.is_some()) {
        rename(task["options"].pointer_mut(&flag.pointer).expect("a flag points into the options"), &shorten);
    }
    let mut linked = Job::new(serde_json::from_value(task).expect("only names have changed"), files);
    linked.limits = job.limits.clone();
    Ok(linked)
}

/// A task that asks for all of a program's imports. It is cancelled before it searches anything.
fn reading_task(task: &Task) -> Option<Task> {
    let with_headers = |include: &[String]| {
        let mut options = ThreadsVerifyOptions::default();
        options.program.include = include.to_vec();
        Task::Threads(ThreadsTask::Verify(options))
    };
    let outline = |program: &AlphaProgramOptions| Task::Alpha(AlphaTask::Outline(program.clone()));
    Some(match task {
        Task::Alloy(AlloyTask::Show(_)) => task.clone(),
        Task::Alloy(_) => Task::Alloy(AlloyTask::Outline),
        Task::Threads(ThreadsTask::Verify(options)) => with_headers(&options.program.include),
        Task::Threads(ThreadsTask::Repair(options)) => with_headers(&options.program.include),
        Task::Alpha(AlphaTask::Run(options)) => outline(&options.program),
        Task::Alpha(AlphaTask::Query(options)) => outline(&options.program),
        Task::Alpha(AlphaTask::Check(options)) => outline(&options.program),
        Task::Threads(_) | Task::Alpha(_) => task.clone(),
        _ => return None,
    })
}

/// The files that an option names. A multi-trace is in its logs, if it has any.
fn named_files(value: &Value) -> Vec<&str> {
    match value {
        Value::String(name) => vec![name],
        Value::Array(items) => items.iter().flat_map(named_files).collect(),
        Value::Object(_) if value["logs"][0].is_null() => named_files(&value["name"]),
        Value::Object(_) => named_files(&value["logs"]),
        _ => Vec::new(),
    }
}

/// Changes the paths among options. The name of several logs is theirs, joined by ` + `.
fn rename(options: &mut Value, shorten: &dyn Fn(&str) -> String) {
    match options {
        Value::String(text) => *text = text.split(" + ").map(shorten).collect::<Vec<_>>().join(" + "),
        Value::Array(items) => items.iter_mut().for_each(|item| rename(item, shorten)),
        Value::Object(fields) => fields.values_mut().for_each(|field| rename(field, shorten)),
        _ => {}
    }
}

/// The deepest that all these files are in, unless that is only the current one.
pub fn shared_folder(files: &[PathBuf]) -> Option<PathBuf> {
    let mut folders = files.first()?.ancestors().skip(1).filter(|folder| !folder.as_os_str().is_empty());
    folders.find(|folder| files.iter().all(|file| file.starts_with(folder))).map(Path::to_owned)
}

/// Notes the files that a job asks for. Faults in them are left for the playground to show.
struct Recorder {
    imports: Mutex<Vec<File>>,
}

impl Host for Recorder {
    fn report(&self, _: Report) {}

    fn cancel_flag(&self) -> Arc<AtomicBool> {
        Arc::new(AtomicBool::new(true))
    }

    fn read(&self, path: &str) -> Option<Result<String, String>> {
        let text = input::read_import(path);
        let mut imports = self.imports.lock().unwrap();
        if let Some(Ok(text)) = text.as_ref().filter(|_| !imports.iter().any(|file| file.name == path)) {
            imports.push(File { name: path.to_owned(), text: text.clone() });
        }
        text
    }
}
