//! Has each language's engine look at an open file, and remembers what it read.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Mutex;

use smallscope_ide::{Inspection, Place, Problem};
use smallscope_jobs::alpha::{AlphaProgramOptions, AlphaTask};
use smallscope_jobs::traces::{FileKind, TracesTask};
use smallscope_jobs::{Diagnostic, File, Host, Job, Range, Report, Task, Warning};

use crate::Surroundings;
use crate::files::{Content, Files, Language};

/// The model that does nothing, for files that need only a signature.
const NO_MODEL: (&str, &str) = ("<none>.hif", "o");

/// All that an inspection depends on.
pub struct Inputs {
    contents: BTreeMap<String, Content>,
    signatures: Vec<String>,
}

impl Inputs {
    pub fn are_current(&self, name: &str, files: &Files) -> bool {
        self.contents.iter().all(|(name, content)| files.content(name) == *content)
            && self.signatures == signatures(name, files)
    }
}

/// `name` is that of an open file.
pub fn inspect(name: &str, files: &Files, surroundings: &Surroundings) -> (Inspection, Inputs) {
    let reader = Reader { files, contents: Mutex::default(), reports: Mutex::default() };
    let file = reader.file(name);
    let signatures = signatures(name, files);
    let inspection = match files.open[name].language {
        Language::Alloy => smallscope_ide::inspect(name, &file.text, &|path| reader.read(path)),
        Language::Hibou => reader.hibou(&file, &signatures),
        Language::Alpha => {
            let mut options = AlphaProgramOptions::default();
            options.libraries.clone_from(&surroundings.alpha_libraries);
            reader.outline(Task::Alpha(AlphaTask::Outline(options)), vec![file])
        }
        Language::Other => Inspection::default(),
    };
    (inspection, Inputs { contents: reader.contents.into_inner().expect("inserting does not panic"), signatures })
}

fn signatures(name: &str, files: &Files) -> Vec<String> {
    match files.open[name].language {
        Language::Hibou if FileKind::of(name) == FileKind::Signature => vec![name.to_owned()],
        Language::Hibou => files.signatures_for(name),
        _ => Vec::new(),
    }
}

struct Reader<'a> {
    files: &'a Files,
    contents: Mutex<BTreeMap<String, Content>>,
    reports: Mutex<Vec<Report>>,
}

impl Host for Reader<'_> {
    fn report(&self, report: Report) {
        self.reports.lock().expect("pushing does not panic").push(report);
    }

    fn read(&self, path: &str) -> Option<Result<String, String>> {
        let mut contents = self.contents.lock().expect("inserting does not panic");
        let content = contents.entry(path.to_owned()).or_insert_with(|| self.files.content(path));
        Some(content.clone()?.map(|text| text.to_string()))
    }
}

impl Reader<'_> {
    fn file(&self, name: &str) -> File {
        File::new(name, self.read(name).and_then(Result::ok).unwrap_or_default())
    }

    /// What the playground asks for as the user types.
    fn outline(&self, task: Task, files: Vec<File>) -> Inspection {
        smallscope_jobs::run(&Job::new(task, files), self);
        let mut inspection = Inspection::default();
        for report in self.reports.lock().expect("pushing does not panic").drain(..) {
            inspection.errors.extend(report.diagnostics.into_iter().map(error));
            inspection.warnings.extend(report.warnings.into_iter().map(warning));
        }
        inspection
    }

    /// Of several signatures, the one with which the file is read furthest.
    fn hibou(&self, file: &File, signatures: &[String]) -> Inspection {
        let shortfall = |inspection: &Inspection| {
            let Place { file: name, range } = &inspection.errors.first()?.place;
            Some(Reverse((*name == file.name, range.line, range.column)))
        };
        let readings = signatures.iter().map(|signature| self.hibou_with(file, signature));
        readings.min_by_key(shortfall).unwrap_or_else(|| {
            let base = Path::new(&file.name).file_name().unwrap_or_default().display();
            let message = format!("{base} is not checked: there is no `.hsf` file beside it, or in the folder above");
            let warnings = vec![warning(Warning::new("no-signature", message, &file.name, 1, 1))];
            Inspection { warnings, ..Inspection::default() }
        })
    }

    fn hibou_with(&self, file: &File, signature: &str) -> Inspection {
        let mut files = vec![self.file(signature)];
        files.extend(Some(file.clone()).filter(|file| file.name != signature));
        if FileKind::of(&file.name) != FileKind::Interaction {
            let completed = [files.clone(), vec![File::new(NO_MODEL.0, NO_MODEL.1)]].concat();
            let inspection = self.outline(Task::Traces(TracesTask::Outline), completed);
            // It is one too many if the signature's file has a model of its own.
            if inspection.errors.iter().all(|error| error.place.file != NO_MODEL.0) {
                return inspection;
            }
        }
        self.outline(Task::Traces(TracesTask::Outline), files)
    }
}

fn error(Diagnostic { file, range, message, help }: Diagnostic) -> Problem {
    Problem { place: Place { file, range }, message, help, kind: None, opened_at: None }
}

fn warning(Warning { kind, message, file, line, column }: Warning) -> Problem {
    let range = Range { line, column, end_line: line, end_column: column + 1 };
    Problem { place: Place { file, range }, message, help: None, kind: Some(kind), opened_at: None }
}
