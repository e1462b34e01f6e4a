//! The class at a glance: each goal's wrong answers in groups, as text or as JSON.

use std::fmt::Write;

use serde_json::json;
use smallscope_class::Submission;
use smallscope_exercise::marking::{Group, Mistakes};
use smallscope_jobs::Details;
use smallscope_jobs::alloy::{Instance, Relation};
use smallscope_jobs::exercise::{ExerciseExpectation, ExerciseGoal};
use smallscope_native::terminal::text::{counted, many_lines, one_line};

/// How many of a group's members the text names.
const MOST_NAMES: usize = 5;

/// Of a group's typical answer.
pub struct Explanation {
    pub goal: ExerciseGoal,
    pub repair: Option<String>,
}

pub struct Glance<'a> {
    pub submissions: &'a [Submission],
    pub mistakes: &'a Mistakes,
    /// For the first of the groups.
    pub explanations: Vec<Option<Explanation>>,
}

impl Glance<'_> {
    fn name(&self, member: u32) -> &str {
        &self.submissions[member as usize].name
    }

    pub fn json_line(&self) -> String {
        let groups = self.mistakes.groups.iter().enumerate().map(|(index, group)| {
            let explanation = self.explanations.get(index).and_then(Option::as_ref);
            json!({
                "count": group.members.len(),
                "submissions": Vec::from_iter(group.members.iter().map(|&member| self.name(member))),
                "typical": self.name(group.typical),
                "code": group.code,
                "compared": group.is_compared,
                "counterexample": explanation.map(|explanation| &explanation.goal),
                "repair": explanation.and_then(|explanation| explanation.repair.as_ref()),
            })
        });
        json!({ "goal": self.mistakes.goal, "groups": Vec::from_iter(groups) }).to_string() + "\n"
    }

    pub fn text(&self) -> String {
        let Mistakes { goal, groups } = self.mistakes;
        let tally = |groups: &[Group]| {
            let answers: usize = groups.iter().map(|group| group.members.len()).sum();
            format!("{} in {}", counted(answers as f64, "wrong answer"), counted(groups.len() as f64, "group"))
        };
        if groups.is_empty() {
            return format!("{}: no wrong answer\n", one_line(goal));
        }
        let mut text = format!("{}: {}\n", one_line(goal), tally(groups));
        for (group, explanation) in groups.iter().zip(&self.explanations) {
            text += "\n";
            text += &indented(&self.group(group, explanation.as_ref()));
        }
        if let Some(rest @ [_, ..]) = groups.get(self.explanations.len()..) {
            text += &format!("\n  Not shown: {}.\n", tally(rest));
        }
        text
    }

    fn group(&self, group: &Group, explanation: Option<&Explanation>) -> String {
        let names = Vec::from_iter(group.members.iter().take(MOST_NAMES).map(|&member| one_line(self.name(member))));
        let more = if group.members.len() > MOST_NAMES { ", …" } else { "" };
        let mut text = format!("{}: {}{more}\n", counted(group.members.len() as f64, "answer"), names.join(", "));
        text += &indented(&group.code);
        if !group.is_compared {
            text += "A limit was reached, so another group may mean the same.\n";
        }
        if let Some(Explanation { goal, repair }) = explanation {
            text += &counterexample(goal);
            text.extend(repair.iter().map(|repair| many_lines(repair)));
        }
        text
    }
}

fn indented(text: &str) -> String {
    many_lines(text).lines().map(|line| format!("  {line}\n")).collect()
}

fn counterexample(goal: &ExerciseGoal) -> String {
    let shown = match &goal.report.details {
        Details::AlloyRun(run) => run.solutions.first().map(instance),
        _ => goal.quote.clone(),
    };
    let Some(shown) = shown else { return many_lines(&goal.report.message) };
    let label = match goal.should_be {
        Some(ExerciseExpectation::Allowed) => "Should be allowed:\n",
        Some(ExerciseExpectation::Rejected) => "Should be rejected:\n",
        None => "Counterexample:\n",
    };
    goal.objection.as_deref().map(many_lines).unwrap_or_default() + label + &indented(&shown)
}

/// Without the relations that are empty.
fn instance(instance: &Instance) -> String {
    let state = |relations: &[Relation]| {
        let filled =
            relations.iter().filter(|relation| !relation.tuples.is_empty()).map(|Relation { name, tuples, .. }| {
                format!("{name} = {{{}}}\n", Vec::from_iter(tuples.iter().map(|tuple| tuple.join("->"))).join(", "))
            });
        let lines = String::from_iter(filled);
        if lines.is_empty() { "Everything is empty.\n".to_owned() } else { lines }
    };
    let Some(trace) = &instance.trace else { return state(&instance.relations) };
    let mut text = String::new();
    for (index, relations) in instance.states().enumerate() {
        _ = write!(text, "State {index}:\n{}", indented(&state(relations)));
    }
    text + &format!("Then state {} again.\n", trace.loop_start)
}
