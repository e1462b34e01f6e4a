//! The two rules on names, for every language. Each engine says what the names of starter and answer resolve to.
//!
//! An open line uses nothing that is hidden, and a name on any other line means what it does in the starter.

use std::collections::BTreeSet;

use super::Refusable;
use super::attempt::Attempt;
use super::comments::Style;
use super::layout::{Anchor, Site};
use super::parts::{Access, is_in_word, words};

pub(super) struct Use {
    pub name: String,
    pub at: Site,
    /// Absent if it is built in.
    pub definition: Option<Site>,
    /// A goal calls it here, so it may be what answers are measured against.
    pub is_yardstick: bool,
}

impl Use {
    fn hidden_definition(&self) -> Option<Anchor> {
        self.definition.filter(|site| site.access == Access::Hidden).map(|site| site.anchor)
    }

    fn open_definition(&self) -> Option<Site> {
        self.definition.filter(|site| site.is_open())
    }

    /// Equal for two uses on fixed lines that mean the same thing of the teacher's.
    fn meaning(&self) -> (Anchor, &str, Option<Anchor>) {
        (self.at.anchor, &self.name, self.definition.map(|site| site.anchor))
    }
}

pub(super) fn check(attempt: &Attempt<'_>, given: &[Use], answered: &[Use]) -> Refusable<()> {
    refuse_hidden(attempt, given, answered)?;
    refuse_captures(attempt, given, answered)
}

fn refuse_hidden(attempt: &Attempt<'_>, given: &[Use], answered: &[Use]) -> Refusable<()> {
    let mut cleared = BTreeSet::new();
    for used in answered.iter().filter(|used| used.at.is_open()) {
        let Some(definition) = used.hidden_definition().filter(|&definition| cleared.insert(definition)) else {
            continue;
        };
        let teachers = || given.iter().filter(|other| other.hidden_definition() == Some(definition));
        let is_offered = teachers().any(|other| other.at.is_open())
            || !teachers().any(|other| other.is_yardstick) && is_shown(attempt, &used.name);
        if !is_offered {
            let cause = format!("`{}` belongs to a hidden part, which an answer may not use", used.name);
            return Err(attempt.refusal_at(used.at, &cause));
        }
    }
    Ok(())
}

/// Whether the student is shown the name as code. In prose, `reference` or `solution` is just a word.
fn is_shown(attempt: &Attempt<'_>, name: &str) -> bool {
    let exercise = attempt.exercise;
    let is_quoted_in = |prose: &str| {
        let is_called =
            |(at, _)| !prose[..at].ends_with(is_in_word) && prose[at + name.len()..].starts_with(['(', '[']);
        let mut quoted = prose.split('`').skip(1).step_by(2);
        quoted.any(|code| words(code).any(|word| word == name)) || prose.match_indices(name).any(is_called)
    };
    let mut shown = exercise.sources.iter().filter_map(|source| source.sheet.concealed());
    exercise.brief.hints.iter().chain([&exercise.brief.task]).any(|prose| is_quoted_in(prose))
        || shown.any(|sheet| {
            let (code, comments) = Style::of(&exercise.engine).split(&sheet.to_file().text);
            words(&code).any(|word| word == name) || is_quoted_in(&comments)
        })
}

fn refuse_captures(attempt: &Attempt<'_>, given: &[Use], answered: &[Use]) -> Refusable<()> {
    let [(old_students, old), (new_students, new)] = [given, answered].map(|uses| {
        let fixed = uses.iter().filter(|used| !used.at.is_open());
        fixed.partition::<Vec<&Use>, _>(|used| used.open_definition().is_some())
    });
    let left_to_student: BTreeSet<_> = old_students.iter().map(|used| (used.at.anchor, &*used.name)).collect();
    let was_left = |used: &Use| left_to_student.contains(&(used.at.anchor, &*used.name));
    if let Some(used) = new_students.iter().find(|used| !was_left(used)) {
        let cause = format!("this `{}` would change what the locked and hidden lines mean by that name", used.name);
        return Err(attempt.refusal_at(used.open_definition().unwrap_or(used.at), &cause));
    }
    let [old_meanings, new_meanings] =
        [&old, &new].map(|uses| uses.iter().map(|used| used.meaning()).collect::<BTreeSet<_>>());
    let is_new = |used: &&&Use| {
        !old_meanings.contains(&used.meaning()) && (!was_left(used) || used.hidden_definition().is_some())
    };
    let changed = old.iter().find(|used| !new_meanings.contains(&used.meaning())).or_else(|| new.iter().find(is_new));
    changed.map_or(Ok(()), |used| Err(attempt.refusal_of_change(used.at.anchor)))
}
