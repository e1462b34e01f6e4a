//! A check that finds nothing counts only if the teacher's instances have survived the answer.
//!
//! Where the student writes predicates, all of them must: see [`Changes::narrowing`]. Where the facts and declarations
//! are the task, ruling out instances is the point, so only some must: see [`Survival::loss`].

use std::cell::OnceCell;

use smallscope_alloy::model::{Command, ExprId, FunctionId, Op};
use smallscope_alloy_syntax::ast::Quantifier;
use smallscope_core::Span;
use smallscope_jobs::{Report, Status, Verdict};

use super::changes::Changes;
use super::guard::has_open_constraint;
use super::prints::field_label;
use super::reading::Reading;
use super::variant::{Relation, Solver, Variant};
use crate::{ExerciseExpectation, ExerciseGoal};

pub(super) struct Survival<'a> {
    pub solver: Solver<'a>,
    pub given: Reading,
    pub answer: Reading,
    changes: Changes,
    are_constraints_the_task: OnceCell<bool>,
}

/// A kind of instance that an answer must leave, if the starter has it among those that the checks accept.
enum Kind {
    Any,
    /// With the relation in the starter, and in the answer.
    Inhabited(String, [Relation; 2]),
    /// One that tells a compared predicate from this constant.
    Telling(bool, [FunctionId; 2]),
}

impl<'a> Survival<'a> {
    pub fn new(solver: Solver<'a>, given: Reading, answer: Reading) -> Self {
        let changes = Changes::between(&given, &answer);
        Self { solver, given, answer, changes, are_constraints_the_task: OnceCell::new() }
    }

    /// For the goal with this number, which has had its expected outcome.
    pub fn objection(&self, number: usize) -> Option<ExerciseGoal> {
        if self.changes.are_none() {
            return None;
        }
        let commands = [self.given.goals().nth(number)?, self.answer.goals().nth(number)?];
        let is_strict = !*self.are_constraints_the_task.get_or_init(|| self.asks_for_constraints());
        let refusal = is_strict.then(|| self.changes.narrowing(self.solver, &self.answer, commands[1])).flatten();
        let expects_none = !commands[1].expect.unwrap_or(!commands[1].is_check);
        refusal.map(|report| crate::goal::of(report, None)).or_else(|| expects_none.then(|| self.loss(commands))?)
    }

    /// Whether the starter misses a goal that is not plainly about a predicate.
    fn asks_for_constraints(&self) -> bool {
        let given = &self.given;
        let has_open_constraint = has_open_constraint(self.solver.attempt, &self.given);
        given.model.commands.iter().enumerate().any(|(index, command)| {
            given.is_goal(command)
                && !given.comparison(command).is_some_and(|found| found.is_exact)
                && (has_open_constraint || !given.rests_on_student(command.goal))
                && self.solver.run(&given.model, index).status == Status::Finding
        })
    }

    /// An objection if some [`Kind`] of instance is gone, with one of the starter's as its witness.
    fn loss(&self, commands: [&Command; 2]) -> Option<ExerciseGoal> {
        self.kinds(commands).into_iter().find_map(|kind| {
            let left = self.find(&kind, 1, Variant::new(&self.answer.model, commands[1]));
            if left.verdict != Verdict::Unsat {
                return (left.verdict != Verdict::Sat).then(|| crate::goal::of(left, None));
            }
            let witness = self.find(&kind, 0, self.accepted(commands[0]));
            let which = match &kind {
                Kind::Any => String::new(),
                Kind::Inhabited(name, _) => format!(" in which `{name}` is not empty"),
                Kind::Telling(value, [predicate, _]) => {
                    format!(" in which `{}` should be {}", self.given.model[*predicate].name, !value)
                }
            };
            let objection = format!("The answer's facts and declarations leave no instance{which}.");
            let goal = match (witness.verdict, kind) {
                (Verdict::Sat, _) => crate::goal::objecting(witness, Status::Finding, objection),
                (_, Kind::Any) => crate::goal::doubting(&left.file, Status::Finding, objection),
                (Verdict::Unsat, _) => return None,
                _ => return Some(crate::goal::doubting(&left.file, Status::Undecided, objection)),
            };
            Some(ExerciseGoal { should_be: Some(ExerciseExpectation::Allowed), ..goal })
        })
    }

    fn kinds(&self, commands: [&Command; 2]) -> Vec<Kind> {
        let given = &self.given.model;
        let answer = &self.answer.model;
        let is_written = |span: Span| self.given.layout.site(span).is_some();
        let sigs = given.declared_sigs().filter(|&sig| is_written(given[sig].span)).filter_map(|sig| {
            let own = self.answer.sig_labelled(&given[sig].label())?;
            Some(Kind::Inhabited(given[sig].name.clone(), [sig, own].map(Relation::Sig)))
        });
        let fields = given.field_ids().filter(|&field| is_written(given[field].span)).filter_map(|field| {
            let own = answer.field_ids().find(|&own| field_label(answer, own) == field_label(given, field))?;
            Some(Kind::Inhabited(given[field].name.clone(), [field, own].map(Relation::Field)))
        });
        let compared = self.given.comparison(commands[0]).filter(|found| found.is_exact).map(|found| found.subject);
        let compared = compared.filter(|&subject| given[subject].result.is_none());
        let compared = compared.and_then(|subject| Some([subject, self.answer.namesake(&self.given, subject)?]));
        let telling = compared.into_iter().flat_map(|pair| [true, false].map(|value| Kind::Telling(value, pair)));
        [Kind::Any].into_iter().chain(sigs).chain(fields).chain(telling).collect()
    }

    /// The starter, with what the goals rule out by themselves as further facts.
    fn accepted(&self, command: &Command) -> Variant {
        let mut accepted = Variant::new(&self.given.model, command);
        let forbids =
            |goal: &&Command| !goal.expect.unwrap_or(!goal.is_check) && !self.given.rests_on_student(goal.goal);
        for goal in self.given.goals().filter(forbids) {
            let claim = self.given.claim(goal).unwrap_or_else(|| accepted.formula(Op::NOT, &[goal.goal]));
            accepted.assume(claim, false);
        }
        accepted
    }

    /// `side` is 0 for a variant of the starter, and 1 for one of the answer.
    fn find(&self, kind: &Kind, side: usize, mut variant: Variant) -> Report {
        let formula: ExprId = match kind {
            Kind::Inhabited(_, relations) => variant.counted(Quantifier::Some, relations[side]),
            Kind::Any => variant.formula(Op::And, &[]),
            Kind::Telling(value, predicates) => {
                variant.make_constant(predicates[side], *value);
                let counterexample = variant.command().goal;
                variant.assume(counterexample, false);
                variant.formula(Op::And, &[])
            }
        };
        variant.find(self.solver, formula)
    }
}
