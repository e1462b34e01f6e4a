//! `smallscope link`. The verb that follows plans its jobs as it always does, and each is printed in place of being run.

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::sync::Mutex;

use clap::{Args, Parser};
use serde_json::{Value, json};
use smallscope_jobs::alloy::AlloyTask;
use smallscope_jobs::alpha::AlphaTask;
use smallscope_jobs::exercise::is_teachers_copy;
use smallscope_jobs::go::GoTask;
use smallscope_jobs::threads::ThreadsTask;
use smallscope_jobs::{File, Host, Job, Report, STACK_BYTES, Status, Task, link};

use super::handout;
use crate::Cli;
use crate::input::{self, ReadError, is_standard_stream};
use crate::present::json_line;
use crate::terminal::{Console, Output, diagnostic};
use crate::work::Plan;

/// Where `cargo xtask serve` puts the playground.
const LOCAL_SITE: &str = "http://127.0.0.1:4173/";

/// The verbs that are one job, and whose results the playground shows.
const VERBS: [(&str, &[&str]); 5] = [
    ("alloy", &["run", "repair", "locate", "mutants"]),
    ("traces", &["analyze", "analyse", "experiment"]),
    ("threads", &["verify", "repair"]),
    ("go", &["check"]),
    ("alpha", &["run", "query", "check"]),
];

const EXAMPLES: &str = "\
Examples:
  smallscope link alloy repair model.als --depth 2
  smallscope link --site https://example.org/smallscope/ traces analyze sig.hsf model.hif run.htf
  smallscope link --teacher alloy run week1.als";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Link {
    /// The playground's address [default: SMALLSCOPE_SITE, or else http://127.0.0.1:4173/]
    #[arg(long, value_name = "URL")]
    site: Option<String>,

    /// Of an exercise, give the teacher's copy with nothing hidden, and not the link for students
    #[arg(long)]
    teacher: bool,

    /// A command without its first word, as in `alloy run model.als`
    #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

impl Link {
    pub fn run(self) -> Result<Status, String> {
        let is_named = |place: usize, name: &str| self.command.get(place).is_some_and(|word| word == name);
        if !VERBS.iter().any(|(engine, verbs)| is_named(0, engine) && verbs.iter().any(|verb| is_named(1, verb))) {
            let known = VERBS.map(|(engine, verbs)| format!("{engine} {}", verbs.join("|")));
            return Err(format!("a link can be made of these commands: {}", known.join(", ")));
        }
        let site = self.site.or_else(|| std::env::var("SMALLSCOPE_SITE").ok()).unwrap_or_else(|| LOCAL_SITE.to_owned());
        let site = site.split('#').next().unwrap_or_default();
        let command = Cli::parse_from([OsString::from("smallscope")].into_iter().chain(self.command)).engine;
        let plan = command.into_work()?.plan.expect("each of these verbs is a job");
        let console = Console::new(plan.paths.len(), Default::default());
        for (index, path) in plan.paths.iter().enumerate() {
            let output = match stacker::grow(STACK_BYTES, || fragment(&plan, path, self.teacher)) {
                Ok(fragment) => Output { verbatim: format!("{site}{fragment}\n"), ..Output::new(Status::Success) },
                Err(report) if plan.json => Output { verbatim: json_line(&report), ..Output::new(report.status) },
                Err(report) => Output {
                    messages: report.diagnostics.iter().map(|fault| diagnostic::render(fault, None)).collect(),
                    ..Output::new(report.status)
                },
            };
            console.print(index, output);
            console.end_file(index);
        }
        Ok(console.close())
    }
}

fn fragment(plan: &Plan, path: &Path, is_for_teacher: bool) -> Result<String, Box<Report>> {
    let name = path.to_string_lossy();
    let mut job = Job::new(plan.task.clone(), vec![read(&name).map_err(|error| error.to_report(&name))?]);
    job.limits = plan.limits.clone();
    let mut job = self_contained(&job)?;
    handout::add_brief(&mut job, path)?;
    if !is_for_teacher && is_teachers_copy(&job.files) {
        job = handout::for_students(&job)?;
        eprintln!("This is the link for students. `link --teacher` gives your copy, with nothing hidden.");
    }
    link::encode(&job).map_err(|error| Box::new(Report::unreadable(&name, &error.to_string())))
}

fn read(name: &str) -> Result<File, ReadError> {
    let path = Path::new(name);
    let text = if is_standard_stream(path) { input::read(io::stdin()) } else { input::read_file(path) }?;
    Ok(File { name: name.to_owned(), text })
}

/// A source and the files that it imports, named without the folder that they all share.
pub fn with_imports(source: File) -> Vec<File> {
    let task = match Path::new(&source.name).extension().and_then(|ending| ending.to_str()) {
        Some("als") => Task::Alloy(AlloyTask::Outline),
        Some("apl") => Task::Alpha(AlphaTask::Outline(Default::default())),
        Some("c") => Task::Threads(ThreadsTask::Outline),
        _ => Task::Go(GoTask::Inspect),
    };
    let job = stacker::grow(STACK_BYTES, || self_contained(&Job::new(task, vec![source])));
    job.expect("an outline names no further file").files
}

/// The job with every file that it would read, named without the folder that they all share.
fn self_contained(job: &Job) -> Result<Job, Box<Report>> {
    let mut task = serde_json::to_value(&job.task).expect("a task is plain data");
    let mut files = job.files.clone();
    for name in named_files(&task["options"]) {
        if !files.iter().any(|file| file.name == name) {
            files.push(read(name).map_err(|error| error.to_report(name))?);
        }
    }
    // Reading a program for the editor asks for all of its imports, and searches nothing.
    let options = &task["options"];
    let reading = match job.task {
        // The outline of C has no folders of headers, so this is a search that is given no time.
        Task::Threads(_) => {
            let include = options["include"].as_array().cloned().unwrap_or_default();
            json!({ "engine": "threads", "verb": "verify", "options": { "include": include } })
        }
        _ => json!({ "engine": task["engine"], "verb": "outline", "options": options["program"] }),
    };
    if let Ok(reading @ (Task::Alloy(_) | Task::Alpha(_) | Task::Threads(_))) = serde_json::from_value(reading) {
        let (mut reading, recorder) = (Job::new(reading, files.clone()), Recorder { imports: Mutex::default() });
        reading.limits.timeout = Some(0.0);
        smallscope_jobs::run(&reading, &recorder);
        files.extend(recorder.imports.into_inner().unwrap_or_default());
    }

    let folder = shared_folder(&files);
    let shorten = |name: &str| {
        let short = Path::new(name).strip_prefix(&folder).ok().and_then(Path::to_str);
        short.filter(|_| !folder.is_empty()).unwrap_or(name).replace(std::path::MAIN_SEPARATOR, "/")
    };
    for file in &mut files {
        file.name = shorten(&file.name);
    }
    rename(&mut task["options"], &shorten);
    let mut linked = Job::new(serde_json::from_value(task).expect("only names have changed"), files);
    linked.limits = job.limits.clone();
    Ok(linked)
}

/// The files that a task's options name.
fn named_files(options: &Value) -> Vec<&str> {
    fn list(value: &Value) -> impl Iterator<Item = &Value> {
        value.as_array().into_iter().flatten()
    }
    let traces = list(&options["inputs"]["traces"]).flat_map(|source| match list(&source["logs"]).next() {
        Some(_) => list(&source["logs"]).collect(),
        None => vec![&source["name"]],
    });
    let methods = list(&options["methods"]).filter(|method| *method != "exact");
    let configs = [&options["config"], &options["runs"]["config"]];
    let named = [&options["inputs"]["model"]].into_iter().chain(traces).chain(configs).chain(methods);
    named.chain(list(&options["program"]["before"])).filter_map(Value::as_str).collect()
}

/// Changes the paths among options. The name of several logs is theirs, joined by ` + `.
fn rename(options: &mut Value, shorten: &dyn Fn(&str) -> String) {
    match options {
        Value::String(text) => *text = text.split(" + ").map(shorten).collect::<Vec<_>>().join(" + "),
        Value::Array(items) => items.iter_mut().for_each(|item| rename(item, shorten)),
        Value::Object(fields) => {
            let is_path = |name: &str| !["goal", "command", "check", "oracle", "columns"].contains(&name);
            fields.iter_mut().filter(|field| is_path(field.0)).for_each(|field| rename(field.1, shorten));
        }
        _ => {}
    }
}

fn shared_folder(files: &[File]) -> String {
    let mut folders = Path::new(&files[0].name).ancestors().skip(1);
    let shared = folders.find(|folder| files.iter().all(|file| Path::new(&file.name).starts_with(folder)));
    shared.map(|folder| folder.to_string_lossy().into_owned()).unwrap_or_default()
}

/// Notes the files that a job asks for. Faults in them are left for the playground to show.
struct Recorder {
    imports: Mutex<Vec<File>>,
}

impl Host for Recorder {
    fn report(&self, _: Report) {}

    fn read(&self, path: &str) -> Option<Result<String, String>> {
        let (text, mut imports) = (input::read_import(path), self.imports.lock().unwrap());
        if let Some(Ok(text)) = text.as_ref().filter(|_| !imports.iter().any(|file| file.name == path)) {
            imports.push(File { name: path.to_owned(), text: text.clone() });
        }
        text
    }
}
