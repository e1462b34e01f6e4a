//! The exercise as its teacher set it.

use smallscope_core::order_by;

use super::attempt::{Attempt, run_inner};
use super::comments::Style;
use super::parts::{Access, Line, Sheet, normalised, text_of};
use super::secrets::take_secrets;
use super::{
    BRIEF_FILE, ExerciseBrief, ExerciseDetails, ExerciseHandout, Outcome, SEALED_FILE, answer, goals, is_own_file,
    programs, refusal,
};
use crate::alloy::{AlloyTask, RunOptions};
use crate::alpha::{AlphaCheckOptions, AlphaTask};
use crate::go::{GoCheckOptions, GoTask};
use crate::runner::Runner;
use crate::threads::{ThreadsTask, ThreadsVerifyOptions};
use crate::traces::{AnalyzeOptions, TracesTask};
use crate::{File, Job, Report, Status, Task, link};

/// Before the fragment of a link to the teacher's files, which has its own version.
const SEALED_HEADER: &str = "smallscope exercise ";

/// With the options that bear on a verdict.
#[derive(Clone)]
pub(super) enum Engine {
    Alloy(RunOptions),
    Traces,
    Threads(ThreadsVerifyOptions),
    Go(GoCheckOptions),
    Alpha(AlphaCheckOptions),
}

impl Engine {
    fn of_task(task: &Task) -> Option<Self> {
        let threads =
            |fine, stuck, property| Self::Threads(ThreadsVerifyOptions { fine, stuck, property, ..Default::default() });
        Some(match task {
            Task::Alloy(AlloyTask::Run(run)) => {
                Self::Alloy(RunOptions { no_overflow: run.no_overflow, unrolls: run.unrolls, ..Default::default() })
            }
            Task::Alloy(_) => Self::Alloy(RunOptions::default()),
            Task::Traces(_) => Self::Traces,
            Task::Threads(ThreadsTask::Verify(options)) => threads(options.fine, options.stuck, options.property),
            Task::Threads(ThreadsTask::Repair(options)) => threads(options.fine, options.stuck, None),
            Task::Threads(_) => threads(None, None, None),
            Task::Go(GoTask::Check(options)) => Self::Go(options.clone()),
            Task::Go(_) => Self::Go(GoCheckOptions::default()),
            Task::Alpha(AlphaTask::Check(check)) => {
                Self::Alpha(AlphaCheckOptions { mode: check.mode, bound: check.bound, ..Default::default() })
            }
            Task::Alpha(_) => Self::Alpha(AlphaCheckOptions::default()),
            Task::Exercise(_) => return None,
        })
    }

    fn of_file(file: &File) -> Option<Self> {
        Some(match &*file.name.rsplit_once('.')?.1.to_lowercase() {
            "als" => Self::Alloy(RunOptions::default()),
            "hsf" | "hif" | "htf" => Self::Traces,
            "c" => Self::Threads(ThreadsVerifyOptions::default()),
            "go" => Self::Go(GoCheckOptions::default()),
            "apl" => Self::Alpha(AlphaCheckOptions::default()),
            _ => return None,
        })
    }

    pub fn task(&self) -> Task {
        match self.clone() {
            Self::Alloy(options) => Task::Alloy(AlloyTask::Run(options)),
            Self::Traces => Task::Traces(TracesTask::Analyze(AnalyzeOptions::default())),
            Self::Threads(options) => Task::Threads(ThreadsTask::Verify(options)),
            Self::Go(options) => Task::Go(GoTask::Check(options)),
            Self::Alpha(options) => Task::Alpha(AlphaTask::Check(options)),
        }
    }

    /// The outline of files that have no errors.
    pub fn inspect(&self, files: Vec<File>, runner: &Runner<'_>) -> Outcome<Report> {
        let mut programs = if let Self::Threads(_) = self { programs::in_files(&files) } else { Vec::new() };
        let last = programs.pop().unwrap_or(files);
        programs.into_iter().try_for_each(|program| self.inspect_one(program, runner).map(drop))?;
        self.inspect_one(last, runner)
    }

    fn inspect_one(&self, files: Vec<File>, runner: &Runner<'_>) -> Outcome<Report> {
        let report = run_inner(self.inspection(), files, runner);
        // A model's diagram comes even if a multi-trace has errors.
        if report.status == Status::Invalid || matches!(self, Self::Traces) && !report.diagnostics.is_empty() {
            return Err(Report::error(&report.file, report.diagnostics).into());
        }
        Ok(report)
    }

    /// What an editor asks as the user types.
    pub fn inspection(&self) -> Task {
        match self {
            Self::Alloy(_) => Task::Alloy(AlloyTask::Outline),
            Self::Traces => Task::Traces(TracesTask::Outline),
            Self::Threads(_) => Task::Threads(ThreadsTask::Outline),
            Self::Go(_) => Task::Go(GoTask::Inspect),
            Self::Alpha(_) => Task::Alpha(AlphaTask::Outline(Default::default())),
        }
    }
}

pub(super) struct Exercise {
    pub brief: ExerciseBrief,
    pub engine: Engine,
    /// There is at least one.
    pub sources: Vec<Source>,
    /// As the teacher wrote them.
    files: Vec<File>,
    sealed: Option<File>,
}

pub(super) struct Source {
    pub sheet: Sheet,
    /// Its `//SECRET` paragraphs, which go after whatever the student writes.
    pub secrets: String,
    style: Style,
}

impl Source {
    pub fn new(file: &File, engine: &Engine) -> Self {
        let text = normalised(&file.text);
        let (text, secrets) = if let Engine::Alloy(_) = engine { take_secrets(&text) } else { (text, String::new()) };
        Self { sheet: Sheet::new(&file.name, &text), secrets, style: Style::of(engine) }
    }

    pub fn is_editable(&self) -> bool {
        self.sheet.concealed().is_some_and(|sheet| sheet.has(Access::Open))
    }

    pub fn has_locked_code(&self) -> bool {
        let locked: Vec<Line> = self.sheet.lines.iter().filter(|line| line.access == Access::Locked).cloned().collect();
        !self.style.essence(&text_of(&locked)).is_empty()
    }

    pub fn has_hidden_text(&self) -> bool {
        let is_hidden = |line: &Line| line.access == Access::Hidden && !line.text.trim().is_empty();
        !self.secrets.is_empty() || self.sheet.lines.iter().any(is_hidden)
    }
}

impl Exercise {
    /// From the teacher's files, or from a student's.
    pub fn read(files: &[File]) -> Outcome<Self> {
        let sealed = files.iter().find(|file| file.name == SEALED_FILE).cloned();
        let mut files = sealed.as_ref().map_or_else(|| Ok(files.to_vec()), unseal)?;
        let brief = files.iter().find(|file| file.name == BRIEF_FILE).map(read_brief).transpose()?.unwrap_or_default();
        files.retain(|file| !is_own_file(file));
        let engine = brief.judge.as_ref().and_then(Engine::of_task).or_else(|| files.iter().find_map(Engine::of_file));
        let engine = engine.filter(|_| !files.is_empty());
        let engine = engine.ok_or_else(|| refusal(BRIEF_FILE, 1, "the exercise has no file that an engine reads"))?;
        let sources = files.iter().map(|file| Source::new(file, &engine)).collect();
        Ok(Self { brief, engine, sources, files, sealed })
    }

    pub fn name(&self) -> &str {
        &self.files[0].name
    }

    /// A source with the open lines of an answer in it.
    pub fn fill(&self, source: &Source, answer: &File) -> Outcome<Sheet> {
        source.sheet.filled_with(&Source::new(answer, &self.engine).sheet, source.style)
    }

    /// Whether a file has just the code of a source as it was handed out.
    pub fn is_starter(&self, source: &Source, file: &File) -> bool {
        let essence = |sheet: Sheet| source.style.essence(&text_of(&sheet.lines));
        source.sheet.concealed().map(essence) == Source::new(file, &self.engine).sheet.concealed().map(essence)
    }

    /// Refuses an exercise that has errors, nothing to edit or nothing to meet.
    pub fn hand_out(&self, runner: &Runner<'_>) -> Outcome<Report> {
        // On the files as written, so that an error is on the teacher's line.
        self.engine.inspect(self.files.clone(), runner)?;
        let given: Vec<Sheet> = self.sources.iter().filter_map(|source| source.sheet.concealed()).collect();
        let editable: Vec<String> =
            given.iter().filter(|sheet| sheet.has(Access::Open)).map(|sheet| sheet.name.clone()).collect();
        if editable.is_empty() {
            return Err(refusal(self.name(), 1, "every line is locked or hidden, so a student could change nothing"));
        }
        let goals = goals::names(&Attempt::starter(self, runner))?;
        let text = serde_json::to_string_pretty(&self.brief).expect("a brief is plain data");
        let brief = File { name: BRIEF_FILE.to_owned(), text };
        let sealed = self.sealed.clone().map_or_else(|| self.seal(&brief), Ok)?;
        let mut files: Vec<File> = given.iter().map(Sheet::to_file).chain([brief, sealed]).collect();
        // The editor shows the first.
        order_by(&mut files, |file| !editable.contains(&file.name));
        let job = Job { limits: runner.job.limits.clone(), ..Job::new(self.engine.task(), files) };
        let handout = ExerciseDetails::Handout(Box::new(ExerciseHandout { job, editable, goals }));
        Ok(answer(self.name(), "The exercise is ready.", handout))
    }

    fn seal(&self, brief: &File) -> Outcome<File> {
        let files = self.files.iter().chain([brief]).map(|file| File { text: normalised(&file.text), ..file.clone() });
        let link = link::encode(&Job::new(self.engine.task(), files.collect()));
        let link = link.map_err(|error| refusal(self.name(), 1, &error.to_string()))?;
        Ok(File { name: SEALED_FILE.to_owned(), text: link.replacen('#', SEALED_HEADER, 1) })
    }
}

fn unseal(file: &File) -> Outcome<Vec<File>> {
    let job = link::decode(&file.text.replacen(SEALED_HEADER, "#", 1)).map_err(|error| match error {
        link::Error::NewerVersion | link::Error::UnknownJob(_) => "this exercise needs a newer version of smallscope",
        _ => "the hidden part of this exercise is damaged; open the teacher's link again",
    });
    job.map(|job| job.files).map_err(|cause| refusal(SEALED_FILE, 1, cause))
}

fn read_brief(file: &File) -> Outcome<ExerciseBrief> {
    let brief: ExerciseBrief = serde_json::from_str(&normalised(&file.text))
        .map_err(|error| refusal(BRIEF_FILE, error.line().max(1), &error.to_string()))?;
    if brief.version > ExerciseBrief::VERSION {
        return Err(refusal(BRIEF_FILE, 1, "this exercise needs a newer version of smallscope"));
    }
    Ok(brief)
}
