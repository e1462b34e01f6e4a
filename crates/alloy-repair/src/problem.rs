//! A model as a task of repair: its marks, what each command expects, and which commands depend on which marks.

use std::sync::atomic::{AtomicU64, Ordering};

use smallscope_alloy::model::{Command, ExprId, FunctionId, MarkId, Op, ROOT_FILE};
use smallscope_alloy::{Analysis, Bounds, Halt, Instance, Model, admit, is_temporal};
use smallscope_core::{Budget, Diagnostic, Span, Workers, order_by};

use crate::{Options, Progress, Setting};

const SYMMETRY_LENGTH: u32 = 20;
const FEWEST_POOL_STATES: usize = 4;
/// In TAR's form of input, the predicate that calls the suspects and the only command that counts.
pub(crate) const TAR_NAME: &str = "__repair";

/// What one command asks of a repair.
pub(crate) struct Duty {
    pub wants_instance: bool,
    /// It has no say in the search, and so counts as reaching no mark.
    pub is_held_out: bool,
    /// The marks that it reaches, through the facts or its own formula.
    pub marks: Vec<MarkId>,
}

/// Commands with the same universe.
pub(crate) struct Group {
    pub bounds: Bounds,
    /// The most states of a trace, if the commands are temporal.
    pub states: Option<usize>,
    pub commands: Vec<usize>,
}

impl Group {
    pub fn of(model: &Model, index: usize, command: &Command, budget: &Budget) -> Result<Self, Halt> {
        let states = is_temporal(model, command).then(|| command.scope.states().1 as usize);
        Ok(Self { bounds: Bounds::new(model, command, budget)?, states, commands: vec![index] })
    }
}

/// Marks that share commands, and those commands. Other marks have no bearing on them.
#[derive(Clone)]
pub(crate) struct Component {
    pub marks: Vec<MarkId>,
    pub commands: Vec<usize>,
}

#[derive(Default)]
pub(crate) struct Counters {
    pub candidates: AtomicU64,
    pub solver_calls: AtomicU64,
}

pub(crate) struct Problem<'a> {
    pub given: &'a Model,
    pub options: &'a Options,
    pub budget: &'a Budget,
    pub workers: &'a dyn Workers,
    setting: &'a Setting<'a>,
    counters: &'a Counters,
    pub duties: Vec<Duty>,
    /// The calls that a repair may add.
    pub callable: Vec<Op>,
    /// How many states the lassos of a pool should have, for the known faults to show in them. Shorter lassos unroll to as many.
    pub pool_states: usize,
}

fn wants_instance(command: &Command) -> bool {
    command.expect.unwrap_or(!command.is_check)
}

fn is_ignored(model: &Model, command: &Command) -> bool {
    command.label != TAR_NAME && model.commands.iter().any(|each| each.label == TAR_NAME)
}

/// The marks that evaluating `roots` may reach, in the order of the text.
pub(crate) fn marks_under(model: &Model, roots: impl IntoIterator<Item = ExprId>) -> Vec<MarkId> {
    let reached = model.reachable(roots).into_iter();
    let mut marks: Vec<MarkId> =
        reached.filter_map(|id| if let Op::Mark(mark) = model[id].op { Some(mark) } else { None }).collect();
    order_by(&mut marks, |&mark| (model[mark].header.start, mark));
    marks.dedup();
    marks
}

/// The marks of every paragraph.
pub(crate) fn all_marks(model: &Model) -> Vec<MarkId> {
    let formulas = model.facts.iter().chain(&model.assertions).map(|formula| formula.body);
    let others = model.functions.iter().map(|each| each.body).chain(model.commands.iter().map(|each| each.goal));
    marks_under(model, formulas.chain(others))
}

pub(crate) fn set_body(model: &mut Model, mark: MarkId, body: ExprId) {
    model.marks[mark.index()].body = body;
    model.exprs.iter_mut().filter(|expr| expr.op == Op::Mark(mark)).for_each(|expr| expr.operands[0] = body);
}

impl<'a> Problem<'a> {
    pub fn new(
        given: &'a Model,
        options: &'a Options,
        setting: &'a Setting<'a>,
        counters: &'a Counters,
    ) -> Result<Self, Halt> {
        let marks = all_marks(given);
        if let Some(pair) = marks.windows(2).find(|pair| given[pair[0]].header == given[pair[1]].header) {
            let error = Diagnostic::new(given[pair[0]].header, "this mark is in a fact that several signatures share");
            return Err(Halt::Invalid(error.with_help("declare the signatures one by one, each with its own fact")));
        }
        if let Some(mark) = marks.iter().map(|&mark| &given[mark]).find(|mark| options.oracle.contains(&mark.paragraph))
        {
            let message = format!("`{}` is part of the oracle, so it cannot have a mark", mark.paragraph);
            return Err(Halt::Invalid(Diagnostic::new(mark.header, message)));
        }
        let facts = || given.facts.iter().map(|fact| fact.body);
        let defined = || given.fields.iter().filter(|field| field.defined).map(|field| field.bound);
        let duty = |command: &Command| {
            let is_perfect =
                given.syntax.commands.iter().any(|each| each.span == command.span && each.is_perfect_oracle);
            let is_held_out = is_ignored(given, command) || (is_perfect && options.holds_out_perfect_oracle);
            let roots = facts().chain(defined()).chain([command.goal]).filter(|_| !is_held_out);
            Duty { wants_instance: wants_instance(command), is_held_out, marks: marks_under(given, roots) }
        };
        let (duties, callable) = (given.commands.iter().map(duty).collect(), callable(given, &marks, &options.oracle));
        Ok(Self {
            given,
            options,
            budget: setting.budget,
            workers: setting.workers,
            setting,
            counters,
            duties,
            callable,
            pool_states: FEWEST_POOL_STATES,
        })
    }

    /// The same task, on the model with other marks.
    pub fn with_marks_of(&self, marked: &'a Model) -> Result<Self, Halt> {
        Ok(Self { pool_states: self.pool_states, ..Self::new(marked, self.options, self.setting, self.counters)? })
    }

    pub fn count_candidates(&self, count: u64) {
        self.counters.candidates.fetch_add(count, Ordering::Relaxed);
    }

    pub fn count_solver_call(&self) {
        self.counters.solver_calls.fetch_add(1, Ordering::Relaxed);
    }

    /// `describe` is called only if someone is watching.
    pub fn show_progress(&self, mut describe: impl FnMut(u64) -> Progress) {
        (self.setting.progress)(&mut || describe(self.counters.candidates.load(Ordering::Relaxed)));
    }

    /// Reads another text in place of the model's own.
    pub fn read(&self, text: &str) -> Option<Model> {
        Model::read(&self.given.sources[ROOT_FILE].name, text, self.setting.lookup).ok()
    }

    pub fn commands_reaching(&self, mark: MarkId) -> impl Iterator<Item = usize> {
        (0..self.duties.len()).filter(move |&command| self.duties[command].marks.contains(&mark))
    }

    pub fn by_bounds(&self, model: &Model, commands: &[usize]) -> Result<Vec<Group>, Halt> {
        let mut groups: Vec<Group> = Vec::new();
        for &command in commands {
            let own = Group::of(model, command, &model.commands[command], self.budget)?;
            match groups.iter_mut().find(|group| group.bounds == own.bounds && group.states == own.states) {
                Some(group) => group.commands.push(command),
                None => groups.push(own),
            }
        }
        Ok(groups)
    }

    /// The components that have a failing command. Such a command that reaches no mark is a component without marks.
    pub fn components(&self, failing: &[usize]) -> Vec<Component> {
        let mut components: Vec<Component> = Vec::new();
        for (command, duty) in self.duties.iter().enumerate() {
            let mut merged = Component { marks: duty.marks.clone(), commands: vec![command] };
            for other in components.extract_if(.., |other| other.marks.iter().any(|mark| duty.marks.contains(mark))) {
                merged.marks.extend(other.marks);
                merged.commands.extend(other.commands);
            }
            order_by(&mut merged.marks, |&mark| self.given[mark].header.start);
            merged.marks.dedup();
            merged.commands.sort_unstable();
            components.push(merged);
        }
        components.retain(|component| component.commands.iter().any(|command| failing.contains(command)));
        order_by(&mut components, |component| component.marks.first().map(|&mark| self.given[mark].header.start));
        components
    }

    pub fn analysis_options(&self) -> smallscope_alloy::Options {
        let Options { prevent_overflow, backend, .. } = *self.options;
        smallscope_alloy::Options { symmetry: SYMMETRY_LENGTH, prevent_overflow, backend, ..Default::default() }
    }

    /// The commands that are held out of the search, or those that are not.
    pub fn commands(&self, held_out: bool) -> Vec<usize> {
        let counted = (0..self.duties.len()).filter(|&command| !is_ignored(self.given, &self.given.commands[command]));
        counted.filter(|&command| self.duties[command].is_held_out == held_out).collect()
    }

    pub fn failing_commands(&mut self) -> Result<Vec<usize>, Halt> {
        if self.given.syntax.commands.is_empty() {
            let message = "the model has no command, so nothing says what it should do";
            let error = Diagnostic::new(Span::new(ROOT_FILE, 0..0), message);
            return Err(Halt::Invalid(error.with_help("add a `check` or a `run` that the faulty model fails")));
        }
        self.given.commands.iter().try_for_each(|command| admit(self.given, command, None))?;
        let (failing, longest) = self.failing_among(self.given, self.commands(false))?;
        self.pool_states = FEWEST_POOL_STATES.max(longest + 1);
        Ok(failing)
    }

    /// Those of `commands` that fail, and the states of their longest counterexample.
    pub fn failing_among(&self, model: &Model, commands: Vec<usize>) -> Result<(Vec<usize>, usize), Halt> {
        let (mut failing, mut longest) = (Vec::new(), 0);
        for command in commands {
            if let Some(states) = self.failure(model, command)? {
                failing.push(command);
                longest = longest.max(states);
            }
        }
        Ok((failing, longest))
    }

    /// An instance of a command, confirmed by the evaluator.
    pub fn solve(&self, model: &Model, command: &Command, budget: &Budget) -> Result<Option<(Instance, Bounds)>, Halt> {
        self.count_solver_call();
        let mut analysis = Analysis::new(model, command, self.analysis_options(), budget)?;
        Ok(analysis.next_instance()?.map(|instance| (instance, analysis.bounds().clone())))
    }

    /// If a command fails, the states of its counterexample: 0 where it lacks an instance.
    fn failure(&self, model: &Model, command: usize) -> Result<Option<usize>, Halt> {
        self.budget.poll()?;
        let states = self.solve(model, &model.commands[command], self.budget)?.map(|found| found.0.state_count());
        Ok((states.is_some() != self.duties[command].wants_instance).then_some(states.unwrap_or(0)))
    }

    pub fn passes(&self, model: &Model, command: usize) -> Result<bool, Halt> {
        Ok(self.failure(model, command)?.is_none())
    }
}

/// Functions of opened files, and those that a fact or a marked expression already calls. One that reaches a mark is
/// left out, so that no repair can be recursive.
fn callable(model: &Model, marks: &[MarkId], oracle: &[String]) -> Vec<Op> {
    let is_marked = |body: ExprId| !marks_under(model, [body]).is_empty();
    let holds_mark = |name: &String| marks.iter().any(|&mark| model[mark].paragraph == *name);
    let marked = model.functions.iter().filter(|function| holds_mark(&function.name)).map(|function| function.body);
    let reached = model.reachable(model.facts.iter().map(|fact| fact.body).chain(marked));
    let calls = (0..model.functions.len()).map(FunctionId::from_index).filter(|&id| {
        let function = &model[id];
        let is_ours = function.span.file == ROOT_FILE;
        let is_offered = if is_ours {
            reached.iter().any(|&each| model[each].op == Op::Call(id))
        } else {
            is_library_offer(model, id)
        };
        let is_oracle =
            |each: &ExprId| matches!(model[*each].op, Op::Call(called) if oracle.contains(&model[called].name));
        is_offered
            && !oracle.contains(&function.name)
            && !is_marked(function.body)
            && !model.reachable([function.body]).iter().any(is_oracle)
    });
    calls.map(Op::Call).collect()
}

/// Every model opens `util/integer` unasked, and most have no use for it.
fn is_library_offer(model: &Model, function: FunctionId) -> bool {
    let is_opened = |open: &smallscope_alloy_syntax::ast::Open| {
        model.sources[model[function].span.file].name.trim_end_matches(".als").ends_with(&open.path.text)
    };
    model.syntax.opens.iter().any(is_opened) && !model.sources[model[function].span.file].name.contains("util/integer")
}
