//! Where repairs differ in meaning, only the author can choose. A question is the smallest instance that tells two of
//! them apart, and its answer is a command (oracle-guided synthesis: Jha, Gulwani, Seshia and Tiwari, 2010).

mod pinning;

pub(crate) use pinning::{Pins, scope_text};
use smallscope_alloy::model::{Command, ExprId, FunctionId, Op, ROOT_FILE, Scope};
use smallscope_alloy::{Answer, Bounds, Instance, Model, answer};
use smallscope_alloy_syntax::ast::{TemporalUnary, Unary};
use smallscope_core::Budget;

use crate::problem::Problem;
use crate::{EditedFile, Question, Repair};

/// The effort for all of it, which is about half a second's.
const POLLS: u64 = 2000;
const DEFAULT_SCOPE: u32 = 3;

/// `models` are those of the `repairs`. `None` if they all mean the same, or if no difference is soon found.
pub(crate) fn question(
    problem: &Problem<'_>,
    repairs: &[Repair],
    models: &[Model],
    failing: usize,
) -> Option<Question> {
    let budget = problem.budget.at_most(POLLS);
    let command = &problem.given.commands[failing];
    let sizes = command.scope.sigs.iter().map(|each| each.size);
    let largest = sizes.chain([command.scope.overall.unwrap_or(DEFAULT_SCOPE)]).max()?;
    for other in 1..repairs.len() {
        let changes = repairs[0].changes.iter().chain(&repairs[other].changes);
        let paragraphs: Vec<&str> = changes.map(|change| change.paragraph.as_str()).collect();
        let pairs =
            [(other, 0), (0, other)].map(|(first, second)| Pair::new(&models[first], &models[second], &paragraphs));
        for size in 1..=largest {
            let command = Command { scope: at_most(&command.scope, size), expect: None, ..command.clone() };
            let found = pairs.iter().filter_map(|pair| pair.question(problem, &command, &budget));
            if let Some(mut question) = found.min_by_key(|question| question.command.len()) {
                question.is_allowed = repairs
                    .iter()
                    .map(|repair| allows(problem, repair, &question.command, &budget))
                    .collect::<Option<_>>()?;
                return (question.is_allowed[0] != question.is_allowed[other]).then_some(question);
            }
        }
    }
    None
}

fn at_most(scope: &Scope, size: u32) -> Scope {
    let mut scope = scope.clone();
    scope.overall = Some(scope.overall.unwrap_or(DEFAULT_SCOPE).min(size));
    scope.sigs.iter_mut().filter(|each| !each.exact).for_each(|each| each.size = each.size.min(size));
    scope
}

/// A text with commands added at its end.
pub(crate) fn with_commands(name: &str, text: &str, commands: &str) -> String {
    let added =
        if name.ends_with(".md") { format!("\n```alloy\n{commands}\n```\n") } else { format!("\n{commands}\n") };
    let added = if text.ends_with('\n') { added } else { format!("\n{added}") };
    text.to_owned() + &if text.contains("\r\n") { added.replace('\n', "\r\n") } else { added }
}

/// Whether the repaired text, with the command added, has an instance of it.
fn allows(problem: &Problem<'_>, repair: &Repair, command: &str, budget: &Budget) -> Option<bool> {
    let source = with_commands(&problem.given.sources[ROOT_FILE].name, &repair.source, command);
    let root = EditedFile { file: ROOT_FILE, source, edits: Vec::new() };
    let model = problem.read(&[&[root], &repair.modules[..]].concat())?;
    Some(problem.solve(&model, model.commands.last()?, budget).ok()?.is_some())
}

/// One model that also has the expressions of another.
struct Pair<'a> {
    first: &'a Model,
    both: Model,
    /// Each holds of an instance of the first that the second does not have, or in which this function differs.
    goals: Vec<(ExprId, Option<FunctionId>)>,
}

impl<'a> Pair<'a> {
    fn new(first: &'a Model, second: &Model, paragraphs: &[&str]) -> Self {
        let mut both = first.clone();
        let theirs = both.absorb(second);
        let is_temporal = first.has_mutable_declarations();
        let mut facts = Vec::new();
        for fact in second.facts.iter().filter(|fact| second.module_in(second[fact.body].span.file).is_some()) {
            let body = theirs(fact.body);
            let always = Op::Unary(Unary::Temporal(TemporalUnary::Always));
            facts.push(if fact.invariant && is_temporal { both.formula(always, &[body]) } else { body });
        }
        let all = both.formula(Op::And, &facts);
        let mut goals = vec![(both.formula(Op::NOT, &[all]), None)];
        // What the facts call shows in the instances.
        let in_facts = first.reachable(first.facts.iter().map(|fact| fact.body));
        for (id, function) in (0..).map(FunctionId::from_index).zip(&first.functions) {
            let is_own = first.module_in(function.span.file).is_some();
            if !is_own || !paragraphs.contains(&function.name.as_str()) || in_facts.contains(&function.body) {
                continue;
            }
            let arguments: Vec<ExprId> =
                function.parameters.iter().map(|&each| both.leaf(Op::Variable(each))).collect();
            let call = Op::Call(FunctionId::from_index(first.functions.len() + id.index()));
            let other = both.push(call, &arguments, second[second[id].body].ty.clone(), function.span);
            let body = if function.result.is_some() {
                let same = both.formula(Op::EQUAL, &[function.body, other]);
                both.formula(Op::NOT, &[same])
            } else {
                let denied = both.formula(Op::NOT, &[other]);
                both.formula(Op::And, &[function.body, denied])
            };
            goals.push((both.for_some_arguments(id, body), Some(id)));
        }
        Self { first, both, goals }
    }

    fn question(&self, problem: &Problem<'_>, scoped: &Command, budget: &Budget) -> Option<Question> {
        self.goals.iter().find_map(|&(goal, function)| {
            let (mut instance, bounds) =
                problem.solve(&self.both, &Command { goal, ..scoped.clone() }, budget).ok()??;
            let witnesses = std::mem::take(&mut instance.witnesses);
            let named = instance.named(self.first, &bounds);
            let pins = Pins::new(self.first, &named);
            let statement = match function {
                None => None,
                Some(function) => {
                    let names = instance.atom_names(self.first, &bounds);
                    let values =
                        witnesses.iter().filter(|witness| witness.binder == goal).flat_map(|witness| &witness.values);
                    let arguments = values.map(|(_, value)| {
                        value.tuples.iter().map(|&tuple| bounds.named(tuple, value.arity, &names)).collect()
                    });
                    Some(self.statement(
                        function,
                        &arguments.collect::<Vec<_>>(),
                        (&instance, &bounds),
                        &pins,
                        budget,
                    )?)
                }
            };
            let (subject, formula) = statement.unzip();
            let scope =
                Scope { steps: named.loop_start.map(|_| (1, named.states.len() as u32)), ..scoped.scope.clone() };
            let body = pins.formula(formula.as_slice());
            let command =
                format!("run {} {{\n  {body}\n}}{}", unused_label(self.first), scope_text(self.first, &scope));
            Some(Question { instance: named.clone(), subject, command, is_allowed: Vec::new() })
        })
    }

    /// What the first model says of a function on these arguments: with the names of atoms, and with those of their variables.
    fn statement(
        &self,
        function: FunctionId,
        arguments: &[Vec<Vec<String>>],
        (instance, bounds): (&Instance, &Bounds),
        pins: &Pins<'_>,
        budget: &Budget,
    ) -> Option<(String, String)> {
        let function = &self.first[function];
        let as_atoms =
            |tuples: &[Vec<String>]| tuples.iter().map(|tuple| tuple.join(" -> ")).collect::<Vec<_>>().join(" + ");
        let call = |spell: &dyn Fn(&[Vec<String>]) -> String| {
            let spelled = arguments.iter().map(|value| if value.is_empty() { "none".to_owned() } else { spell(value) });
            let list = if arguments.is_empty() {
                String::new()
            } else {
                format!("[{}]", spelled.collect::<Vec<_>>().join(", "))
            };
            format!("{}{}{list}", function.path, function.name)
        };
        let result = match function.result {
            None => None,
            Some(_) => match answer(self.first, bounds, instance, 0, &call(&as_atoms), None, budget).ok()? {
                Answer::Relation(tuples) => Some(tuples),
                Answer::Number(number) => Some(vec![vec![number.to_string()]]),
                Answer::Truth(_) => None,
            },
        };
        let statement = |spell: &dyn Fn(&[Vec<String>]) -> String| match result.as_deref() {
            None => call(spell),
            Some([]) => format!("no {}", call(spell)),
            Some(tuples) => format!("{} = {}", call(spell), spell(tuples)),
        };
        Some((statement(&as_atoms), statement(&|tuples| pins.value(tuples))))
    }
}

fn unused_label(model: &Model) -> String {
    let mut labels = (1..).map(|number| format!("example{number}"));
    labels.find(|label| model.commands.iter().all(|command| command.label != *label)).unwrap_or_default()
}
