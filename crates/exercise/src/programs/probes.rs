//! A program can be safe because it never gets to what would fail. The judge finds out by making a place fail, and
//! searching again.

use smallscope_core::Span;
use smallscope_jobs::Status;

use crate::ExerciseGoal;
use crate::layout::{Layout, Site};
use crate::names::Use;
use crate::parts::{Access, Sheet};

/// What C and Go have in common, of the starter or of an answer.
pub(super) struct Outline {
    pub layout: Layout,
    pub uses: Vec<Use>,
    /// Each test, and whether the teacher's lines lead to it under no condition.
    pub tests: Vec<(Span, bool)>,
    pub entries: Vec<Span>,
    pub exits: Vec<Span>,
}

/// Whether some schedule gets to a place. The error is why that could not be told.
pub(super) type Reached = Result<bool, String>;

impl Outline {
    /// Adds a use, with the name and the end of its definition.
    pub fn note(&mut self, name: String, span: Span, definition: Option<[Span; 2]>, is_function: bool) {
        let mut goals = self.entries.iter().chain(self.tests.iter().map(|(test, _)| test));
        let is_yardstick = is_function && goals.any(|goal| goal.contains(span));
        let definition = definition.and_then(|[name, end]| self.layout.definition(name, end));
        self.uses.extend(self.layout.site(span).map(|at| Use { name, at, definition, is_yardstick }));
    }

    pub fn teacher_uses(&self, name: &str) -> bool {
        self.uses.iter().any(|used| used.name == name && !used.at.is_open())
    }

    fn sure_tests(&self) -> impl Iterator<Item = Site> {
        self.tests.iter().filter(|(_, is_certain)| *is_certain).filter_map(|(test, _)| self.layout.site(*test))
    }

    fn open_exits(&self) -> impl Iterator<Item = Span> {
        self.exits.iter().copied().filter(|&exit| self.layout.is_open(exit))
    }
}

pub(super) struct Probes<'a> {
    pub sheet: &'a Sheet,
    pub given: &'a Outline,
    pub answer: &'a Outline,
}

impl Probes<'_> {
    /// An objection if what was searched for came out as it should not, or could not be decided.
    pub fn objection(&self, found: Reached, should: bool, objection: &str) -> Option<ExerciseGoal> {
        let (status, text) = match found {
            Ok(is_reached) if is_reached == should => return None,
            Ok(_) => (Status::Finding, objection.to_owned()),
            Err(cause) => (
                Status::Undecided,
                format!("It could not be ruled out that {}{} {cause}", objection[..1].to_lowercase(), &objection[1..]),
            ),
        };
        Some(crate::goal::doubting(&self.sheet.name, status, text))
    }

    /// No schedule may end the program by an exit of the student's, unless the exercise leaves that to the student.
    pub fn exits(&self, reaches: impl FnOnce(&[Span]) -> Reached) -> Option<ExerciseGoal> {
        let is_free = |exit: &Span| {
            self.given.open_exits().next().is_some()
                || self.given.sure_tests().next().is_none()
                    && self.answer.entries.iter().any(|entry| entry.contains(*exit))
        };
        let exits: Vec<Span> = self.answer.open_exits().filter(|exit| !is_free(exit)).collect();
        let objection = "The answer ends the program in some schedule, before the exercise is through with it.";
        (!exits.is_empty()).then(|| self.objection(reaches(&exits), false, objection))?
    }

    /// Some schedule must get to each test that the teacher's lines make whatever happens.
    pub fn tests(&self, reaches: impl Fn(Span) -> Reached) -> Option<ExerciseGoal> {
        self.given.sure_tests().find_map(|test| {
            let mut sites =
                self.answer.tests.iter().filter_map(|&(span, _)| Some((span, self.answer.layout.site(span)?)));
            let own = sites.find(|(_, site)| !site.is_open() && site.anchor == test.anchor);
            let which = match own.filter(|(_, site)| site.access != Access::Hidden) {
                Some((_, site)) => format!("the test at line {}", site.line),
                None => "one of the exercise's tests".to_owned(),
            };
            let found = own.map_or(Ok(false), |(span, _)| reaches(span));
            self.objection(found, true, &format!("No schedule gets to {which}."))
        })
    }
}
