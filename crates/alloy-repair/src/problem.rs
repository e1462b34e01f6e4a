//! A model as a task of repair: its marks, what each command expects, and which commands depend on which marks.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashSet;
use smallscope_alloy::model::{Command, ExprId, MarkId, Module, Op, ROOT_FILE};
use smallscope_alloy::{Analysis, Bounds, Halt, Instance, Model, Rejected, admit, is_temporal};
use smallscope_alloy_syntax::ast::Binary;
use smallscope_core::{Budget, Diagnostic, FileId, Files, Span, Workers, order_by};

use crate::declarations::check_marks;
use crate::ingredients::Ingredients;
use crate::paragraphs::is_oracle;
use crate::{EditedFile, Options, Progress, Setting};

const SYMMETRY_LENGTH: u32 = 20;
const FEWEST_POOL_STATES: usize = 4;
/// In TAR's form of input, the predicate that calls the suspects and the only command that counts.
pub(crate) const TAR_NAME: &str = "__repair";

type Texts = Vec<(FileId, String)>;
type Reader = fn(&str, &str, Files<'_>) -> Result<Model, Rejected>;

/// What one command asks of a repair.
pub(crate) struct Obligation {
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
    pub obligations: Vec<Obligation>,
    /// The texts that have been read anew, each with a command that it passed.
    passed: Mutex<FxHashSet<(Texts, usize)>>,
    /// How many states the lassos of a pool should have, for the known faults to show in them. Shorter lassos unroll to as many.
    pub pool_states: usize,
}

fn texts(files: &[EditedFile]) -> Texts {
    files.iter().map(|each| (each.file, each.source.clone())).collect()
}

fn wants_instance(command: &Command) -> bool {
    command.expect.unwrap_or(!command.is_check)
}

fn is_ignored(model: &Model, command: &Command) -> bool {
    command.label != TAR_NAME && model.commands.iter().any(|each| each.label == TAR_NAME)
}

fn position(model: &Model, mark: MarkId) -> (usize, u32) {
    (model[mark].header.file.index(), model[mark].header.start)
}

/// Whether several modules have the text of this one, so that no expression in it can change for one alone.
pub(crate) fn is_shared(model: &Model, module: &Module) -> bool {
    model.modules.iter().filter(|other| other.file == module.file).count() > 1
}

/// The marks that evaluating `roots` may reach, in the order of the text.
pub(crate) fn marks_under(model: &Model, roots: impl IntoIterator<Item = ExprId>) -> Vec<MarkId> {
    let reached = model.reachable(roots).into_iter();
    let mut marks: Vec<MarkId> =
        reached.filter_map(|id| if let Op::Mark(mark) = model[id].op { Some(mark) } else { None }).collect();
    order_by(&mut marks, |&mark| (position(model, mark), mark));
    marks.dedup();
    marks
}

/// The marks of every paragraph.
pub(crate) fn all_marks(model: &Model) -> Vec<MarkId> {
    let formulas = model.facts.iter().chain(&model.assertions).map(|formula| formula.body);
    let others = model.functions.iter().map(|each| each.body).chain(model.commands.iter().map(|each| each.goal));
    marks_under(model, formulas.chain(others))
}

/// Whether a mark stands around a paragraph that is under suspicion, and not in the user's text.
pub(crate) fn is_implicit(model: &Model, mark: MarkId) -> bool {
    model[mark].header.range().is_empty()
}

pub(crate) fn is_in_fact(model: &Model, mark: MarkId) -> bool {
    let mark = &model[mark];
    model.facts.iter().any(|fact| fact.name == mark.paragraph && model[fact.body].span.file == mark.header.file)
}

/// Whether the author has marked it, or has named an oracle.
pub(crate) fn is_singled_out(problem: &Problem<'_>, model: &Model, mark: MarkId) -> bool {
    !is_implicit(model, mark) || !problem.options.oracle.is_empty()
}

/// Whether a command holds a mark against something else: with `iff`, or with `=` between calls of two functions.
pub(crate) fn is_compared(model: &Model, mark: MarkId) -> bool {
    let is_comparison = |id: &ExprId| match (model[*id].op, &model[*id].operands[..]) {
        (Op::EQUAL, &[left, right]) => {
            matches!((model[left].op, model[right].op), (Op::Call(a), Op::Call(b)) if a != b)
        }
        (op, _) => op == Op::Binary(Binary::Iff),
    };
    let reached = model.reachable(model.commands.iter().map(|command| command.goal));
    !shapes_instances(model, mark) && marks_under(model, reached.into_iter().filter(is_comparison)).contains(&mark)
}

/// Whether the facts depend on a mark, which then decides what the instances are.
pub(crate) fn shapes_instances(model: &Model, mark: MarkId) -> bool {
    marks_under(model, model.facts.iter().map(|fact| fact.body)).contains(&mark)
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
        check_marks(given, options)?;
        let marks = all_marks(given);
        let first_mark_in = |module: &Module| marks.iter().find(|&&mark| given[mark].header.file == module.file);
        if let Some(&mark) = given.modules.iter().filter(|module| is_shared(given, module)).find_map(first_mark_in) {
            let message = "this mark is in a module that is opened with several different arguments";
            let error = Diagnostic::new(given[mark].header, message);
            return Err(Halt::Invalid(error.with_help("repair it from a model that opens it once")));
        }
        if let Some(pair) = marks.windows(2).find(|pair| given[pair[0]].header == given[pair[1]].header) {
            let error = Diagnostic::new(given[pair[0]].header, "this mark is in a fact that several signatures share");
            return Err(Halt::Invalid(error.with_help("declare the signatures one by one, each with its own fact")));
        }
        let mut sites = marks.iter().map(|&mark| &given[mark]);
        if let Some(mark) = sites.find(|mark| is_oracle(given, &options.oracle, &mark.paragraph, mark.header)) {
            let message = format!("`{}` is part of the oracle, so it cannot have a mark", mark.paragraph);
            return Err(Halt::Invalid(Diagnostic::new(mark.header, message)));
        }
        let facts = || given.facts.iter().map(|fact| fact.body);
        let defined = || given.fields.iter().filter(|field| field.defined).map(|field| field.bound);
        let obligation = |command: &Command| {
            let is_perfect =
                given.syntax.commands.iter().any(|each| each.span == command.span && each.is_perfect_oracle);
            let is_held_out = is_ignored(given, command) || (is_perfect && options.holds_out_perfect_oracle);
            let roots = facts().chain(defined()).chain([command.goal]).filter(|_| !is_held_out);
            Obligation { wants_instance: wants_instance(command), is_held_out, marks: marks_under(given, roots) }
        };
        Ok(Self {
            given,
            options,
            budget: setting.budget,
            workers: setting.workers,
            setting,
            counters,
            obligations: given.commands.iter().map(obligation).collect(),
            passed: Mutex::default(),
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

    pub fn ingredients(&self, model: &Model, mark: MarkId, unknown: &[MarkId]) -> Ingredients {
        let module = model.module_in(model[mark].header.file).expect("marks stand in the user's modules");
        Ingredients::of(model, module, &[unknown, &[mark]].concat(), self.options)
    }

    /// Reads the model anew, with other texts for some of its files. It must be as strict a model as the given one.
    pub fn read(&self, edited: &[EditedFile]) -> Option<Model> {
        self.read_with(edited, Model::read_strictly).or_else(|| {
            let is_given_strict = self.read_with(&[], Model::read_strictly).is_some();
            if is_given_strict { None } else { self.read_with(edited, Model::read) }
        })
    }

    fn read_with(&self, edited: &[EditedFile], read: Reader) -> Option<Model> {
        let sources = &self.given.sources;
        let lookup = |name: &str| {
            let source = edited.iter().find(|each| sources[each.file].name == name).map(|each| each.source.clone());
            source.or_else(|| Some(sources.iter().find(|source| source.name == name)?.text.to_string())).map(Ok)
        };
        let root = &sources[ROOT_FILE].name;
        // A name that only the resolver has, such as `open$3/last`, would be read as asking for the meta signatures.
        read(root, &lookup(root)?.ok()?, &lookup).ok().filter(|model| model.sigs.len() == self.given.sigs.len())
    }

    pub fn commands_reaching(&self, mark: MarkId) -> impl Iterator<Item = usize> {
        (0..self.obligations.len()).filter(move |&command| self.obligations[command].marks.contains(&mark))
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
        for (command, obligation) in self.obligations.iter().enumerate() {
            let mut merged = Component { marks: obligation.marks.clone(), commands: vec![command] };
            for other in
                components.extract_if(.., |other| other.marks.iter().any(|mark| obligation.marks.contains(mark)))
            {
                merged.marks.extend(other.marks);
                merged.commands.extend(other.commands);
            }
            order_by(&mut merged.marks, |&mark| position(self.given, mark));
            merged.marks.dedup();
            merged.commands.sort_unstable();
            components.push(merged);
        }
        components.retain(|component| component.commands.iter().any(|command| failing.contains(command)));
        order_by(&mut components, |component| component.marks.first().map(|&mark| position(self.given, mark)));
        components
    }

    pub fn analysis_options(&self) -> smallscope_alloy::Options {
        let Options { prevent_overflow, backend, .. } = *self.options;
        smallscope_alloy::Options { symmetry: SYMMETRY_LENGTH, prevent_overflow, backend, ..Default::default() }
    }

    /// The commands that are held out of the search, or those that are not.
    pub fn commands(&self, held_out: bool) -> Vec<usize> {
        let counted =
            (0..self.obligations.len()).filter(|&command| !is_ignored(self.given, &self.given.commands[command]));
        counted.filter(|&command| self.obligations[command].is_held_out == held_out).collect()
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
        let mut failing = Vec::new();
        let mut longest = 0;
        for command in commands {
            if let Some(states) = self.failure(model, command, self.analysis_options())? {
                failing.push(command);
                longest = longest.max(states);
            }
        }
        Ok((failing, longest))
    }

    /// An instance of a command, confirmed by the evaluator.
    pub fn solve(&self, model: &Model, command: &Command, budget: &Budget) -> Result<Option<(Instance, Bounds)>, Halt> {
        self.solve_with(model, command, self.analysis_options(), budget)
    }

    pub fn solve_with(
        &self,
        model: &Model,
        command: &Command,
        options: smallscope_alloy::Options,
        budget: &Budget,
    ) -> Result<Option<(Instance, Bounds)>, Halt> {
        self.count_solver_call();
        let mut analysis = Analysis::new(model, command, options, budget)?;
        Ok(analysis.next_instance()?.map(|instance| (instance, analysis.bounds().clone())))
    }

    /// If a command fails, the states of its counterexample: 0 where it lacks an instance.
    fn failure(
        &self,
        model: &Model,
        command: usize,
        options: smallscope_alloy::Options,
    ) -> Result<Option<usize>, Halt> {
        self.budget.poll()?;
        let found = self.solve_with(model, &model.commands[command], options, self.budget)?;
        let states = found.map(|found| found.0.state_count());
        Ok((states.is_some() != self.obligations[command].wants_instance).then_some(states.unwrap_or(0)))
    }

    pub fn passes(&self, model: &Model, command: usize) -> Result<bool, Halt> {
        self.passes_with(model, command, self.analysis_options())
    }

    /// The same for the model that these texts make. No text is put to a command twice.
    pub fn passes_as_read(&self, model: &Model, files: &[EditedFile], command: usize) -> Result<bool, Halt> {
        let is_known = self.passed.lock().unwrap_or_else(PoisonError::into_inner).contains(&(texts(files), command));
        let passes = is_known || self.passes(model, command)?;
        if passes {
            self.note_passed(files, command);
        }
        Ok(passes)
    }

    pub fn note_passed(&self, files: &[EditedFile], command: usize) {
        self.passed.lock().unwrap_or_else(PoisonError::into_inner).insert((texts(files), command));
    }

    pub fn passes_with(&self, model: &Model, command: usize, options: smallscope_alloy::Options) -> Result<bool, Halt> {
        Ok(self.failure(model, command, options)?.is_none())
    }
}
