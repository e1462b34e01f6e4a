//! The exercise as its teacher set it.

use serde::{Deserialize, Serialize};
use smallscope_core::order_by;
use smallscope_jobs::{File, Job, link};

use super::attempt::Attempt;
use super::comments::Style;
use super::engine::Engine;
use super::parts::{Access, Line, Sheet, normalised, text_of};
use super::secrets::take_secrets;
use super::{BRIEF_FILE, ExerciseBrief, ExerciseHandout, Refusable, SEALED_FILE, goals, is_own_file, refusal};
use crate::runner::Runner;

/// Before the fragment of a link to the teacher's files, which has its own version.
const SEALED_HEADER: &str = "smallscope exercise ";

/// Of the brief of a copy with lines for marking only, which a release that knows only version 1 would hand to students.
const MARKING_VERSION: u32 = 2;

/// What [`BRIEF_FILE`] holds.
#[derive(Default, Serialize, Deserialize)]
struct StoredBrief {
    #[serde(flatten)]
    brief: ExerciseBrief,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    withholds: bool,
}

pub(super) struct Exercise {
    pub brief: ExerciseBrief,
    /// It is the students' copy of an exercise that has lines for marking only.
    pub withholds: bool,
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
        let (text, secrets) = if engine.name() == "alloy" { take_secrets(&text) } else { (text, String::new()) };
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
    pub fn read(files: &[File]) -> Refusable<Self> {
        let sealed = files.iter().find(|file| file.name == SEALED_FILE).cloned();
        let mut files = sealed.as_ref().map_or_else(|| Ok(files.to_vec()), unseal)?;
        let stored = files.iter().find(|file| file.name == BRIEF_FILE).map(read_brief).transpose()?;
        let StoredBrief { brief, withholds } = stored.unwrap_or_default();
        files.retain(|file| !is_own_file(file));
        let engine = brief.judge.as_ref().and_then(Engine::of_task).or_else(|| files.iter().find_map(Engine::of_file));
        let engine = engine.filter(|_| !files.is_empty());
        let engine = engine.ok_or_else(|| refusal(BRIEF_FILE, 1, "the exercise has no file that an engine reads"))?;
        let sources = files.iter().map(|file| Source::new(file, &engine)).collect();
        Ok(Self { brief, withholds, engine, sources, files, sealed })
    }

    pub fn name(&self) -> &str {
        &self.files[0].name
    }

    /// A source with the open lines of an answer in it.
    pub fn fill(&self, source: &Source, answer: &File) -> Refusable<Sheet> {
        source.sheet.filled_with(&Source::new(answer, &self.engine).sheet, source.style)
    }

    /// Whether a file has just the code of a source as it was handed out.
    pub fn is_starter(&self, source: &Source, file: &File) -> bool {
        let essence = |sheet: Sheet| source.style.essence(&text_of(&sheet.lines));
        source.sheet.concealed().map(essence) == Source::new(file, &self.engine).sheet.concealed().map(essence)
    }

    pub fn has_marking(&self) -> bool {
        self.sources.iter().any(|source| source.sheet.has_marking())
    }

    /// Refuses an exercise that has errors, nothing to edit or nothing to meet.
    pub fn hand_out(&self, runner: &Runner<'_>) -> Refusable<ExerciseHandout> {
        // On the files as written, so that an error is on the teacher's line.
        self.engine.inspect(self.files.clone(), runner)?;
        let given: Vec<Sheet> = self.sources.iter().filter_map(|source| source.sheet.concealed()).collect();
        let editable: Vec<String> =
            given.iter().filter(|sheet| sheet.has(Access::Open)).map(|sheet| sheet.name.clone()).collect();
        if editable.is_empty() {
            return Err(refusal(self.name(), 1, "every line is locked or hidden, so a student could change nothing"));
        }
        let goals = goals::names(&Attempt::starter(self, runner))?;
        if self.has_marking() {
            return self.without_marking().hand_out(runner);
        }
        let mut files: Vec<File> = given.iter().map(Sheet::to_file).chain(self.own_files()?).collect();
        // The editor shows the first.
        order_by(&mut files, |file| !editable.contains(&file.name));
        let mut job = Job::new(self.engine.task(), files);
        job.limits = runner.job.limits.clone();
        Ok(ExerciseHandout { job, editable, goals })
    }

    /// The brief and the sealed file, with all of this exercise in it.
    pub fn own_files(&self) -> Refusable<[File; 2]> {
        let version = if self.has_marking() { MARKING_VERSION } else { ExerciseBrief::VERSION };
        let stored = StoredBrief { brief: ExerciseBrief { version, ..self.brief.clone() }, withholds: self.withholds };
        let brief = File::new(BRIEF_FILE, serde_json::to_string_pretty(&stored).expect("a brief is plain data"));
        let sealed = self.sealed.clone().map_or_else(|| self.seal(&brief), Ok)?;
        Ok([brief, sealed])
    }

    /// Some line is open, so some file is left.
    fn without_marking(&self) -> Self {
        let stripped = |file: &File| Sheet::new(&file.name, &normalised(&file.text)).without_marking();
        let files: Vec<File> = self.files.iter().filter_map(stripped).collect();
        Self {
            // The teacher's own options may name a goal that is left out.
            brief: ExerciseBrief { judge: Some(self.engine.task()), ..self.brief.clone() },
            withholds: true,
            engine: self.engine.clone(),
            sources: files.iter().map(|file| Source::new(file, &self.engine)).collect(),
            files,
            sealed: None,
        }
    }

    fn seal(&self, brief: &File) -> Refusable<File> {
        let files = self.files.iter().chain([brief]).map(|file| File { text: normalised(&file.text), ..file.clone() });
        let link = link::encode(&Job::new(self.engine.task(), files.collect()));
        let link = link.map_err(|error| refusal(self.name(), 1, &error.to_string()))?;
        Ok(File { name: SEALED_FILE.to_owned(), text: link.replacen('#', SEALED_HEADER, 1) })
    }
}

fn unseal(file: &File) -> Refusable<Vec<File>> {
    let job = link::decode(&file.text.replacen(SEALED_HEADER, "#", 1)).map_err(|error| match error {
        link::Error::NewerVersion | link::Error::UnknownJob(_) => "this exercise needs a newer version of smallscope",
        _ => "the hidden part of this exercise is damaged; open the teacher's link again",
    });
    job.map(|job| job.files).map_err(|cause| refusal(SEALED_FILE, 1, cause))
}

fn read_brief(file: &File) -> Refusable<StoredBrief> {
    let stored: StoredBrief = serde_json::from_str(&normalised(&file.text))
        .map_err(|error| refusal(BRIEF_FILE, error.line().max(1), &error.to_string()))?;
    if stored.brief.version > MARKING_VERSION {
        return Err(refusal(BRIEF_FILE, 1, "this exercise needs a newer version of smallscope"));
    }
    Ok(stored)
}
