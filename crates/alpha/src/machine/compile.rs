//! Compiles the predicates that some goals can reach.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::code::{Code, Entry, FIRST_ARGUMENT, FORALL, Metering, Op, Procedure, Root};
use super::emit::Emitter;
use super::index::{Directory, add_columns};
use super::steer::{Rule, last_under_binder, looked_up, recursive_calls};
use crate::derive::Request;
use crate::program::{Clause, ClauseId, Definitions, Goal, Local, Reach, Samples, Scope, Symbol, Term, Type, TypeId};

/// More than any bound.
const UNPROVABLE: i32 = 1 << 20;
/// The last of a procedure's 64 entries leads to further clauses.
const CLAUSES_PER_PROCEDURE: usize = 63;
/// Dearer clauses are sorted out as they are entered.
const MOST_FUEL_LEVELS: i32 = 64;

#[derive(Clone, Copy)]
pub(crate) struct Settings {
    /// How many of the written clauses count: a query sees only those before it.
    pub visible_clauses: usize,
    pub splits_cases: bool,
    pub is_traced: bool,
    /// Whether a variable that is computed with is given values, as a check needs, or is an error.
    pub generates: bool,
    /// Whether the code is for random derivations. See the module `steer`.
    pub steers: bool,
}

/// One goal of a sequence that runs in the outermost frame.
pub(crate) enum Stage<'a> {
    /// Has the bound to itself.
    Bounded(&'a Goal, Metering),
    /// Has the clauses that the test is given.
    Tested(&'a Goal),
    /// Fails if one of these variables has no instance within the bound.
    Fit(Vec<Local>),
    Fork,
}

pub(crate) struct Compiler<'a> {
    pub(super) definitions: &'a Definitions,
    pub(super) settings: Settings,
    pub(super) code: Code,
    /// For each predicate, into how many arguments each of its tuple arguments is spread.
    widths: FxHashMap<Symbol, Vec<usize>>,
    /// For each predicate, no derivation of it has fewer clauses.
    least: FxHashMap<Symbol, i32>,
    /// For each predicate that was asked about, the predicates that it can reach.
    reached: FxHashMap<Symbol, FxHashSet<Symbol>>,
    cycles: FxHashMap<Symbol, FxHashSet<Symbol>>,
    procedures: FxHashMap<(Symbol, Metering), u32>,
    waiting: Vec<(Symbol, Metering, u32)>,
    spellings: FxHashMap<Arc<str>, u32>,
}

/// The first `width - 1` components of a tuple, and the rest of it.
fn components(mut term: &Term, width: usize) -> Vec<&Term> {
    let mut components = Vec::new();
    while components.len() + 1 < width
        && let Term::Apply(Symbol::PAIR, parts) = term
    {
        components.push(&parts[0]);
        term = &parts[1];
    }
    components.push(term);
    components
}

/// Compiled goals that share the variables of one scope.
pub(crate) struct Compiled {
    pub code: Code,
    /// Gives each free variable and name its first value, and yields.
    pub prologue: u32,
    /// Where each sequence of stages starts. Each ends by yielding.
    pub starts: Vec<u32>,
    pub roots: Vec<(Local, Root)>,
}

impl<'a> Compiler<'a> {
    pub fn compile(
        definitions: &'a Definitions,
        settings: Settings,
        scope: &Scope,
        sequences: &[Vec<Stage<'_>>],
    ) -> Compiled {
        let goals = sequences.iter().flatten().filter_map(|stage| match stage {
            Stage::Bounded(goal, _) | Stage::Tested(goal) => Some(*goal),
            Stage::Fit(_) | Stage::Fork => None,
        });
        let goals: Vec<&Goal> = goals.collect();
        let samples = if settings.generates { Samples::of(definitions, &goals) } else { Samples::default() };
        let code = Code { ops: FORALL.to_vec(), samples, ..Code::default() };
        let mut compiler = Self {
            definitions,
            settings,
            code,
            widths: FxHashMap::default(),
            least: FxHashMap::default(),
            reached: FxHashMap::default(),
            cycles: FxHashMap::default(),
            procedures: FxHashMap::default(),
            waiting: Vec::new(),
            spellings: FxHashMap::default(),
        };
        // A name without a spelling of its own has spelling 0.
        compiler.spelling(&"".into());
        compiler.analyse(&goals);

        let mut free: Vec<Local> = goals.iter().flat_map(|goal| goal.free_locals()).collect();
        free.sort();
        free.dedup();
        let mut emitter = Emitter::new(&mut compiler, scope, Metering::Unbounded, 0);
        let prologue = emitter.here();
        let roots = free.into_iter().map(|local| (local, emitter.root(local))).collect();
        emitter.emit(Op::Yield);
        let starts = sequences.iter().map(|stages| emitter.sequence(stages)).collect();
        compiler.code.frame_size = emitter.frame_size();
        while let Some((symbol, metering, procedure)) = compiler.waiting.pop() {
            compiler.predicate(symbol, metering, procedure);
        }
        Compiled { code: compiler.code, prologue, starts, roots }
    }

    fn clauses(&self, symbol: Symbol) -> impl Iterator<Item = (ClauseId, &'a Clause)> + use<'a> {
        let definitions = self.definitions;
        let visible = self.settings.visible_clauses;
        let clauses = definitions[symbol].clauses.iter().map(move |&id| (id, &definitions[id]));
        clauses.filter(move |(id, clause)| id.index() < visible || clause.span.is_none())
    }

    fn analyse(&mut self, goals: &[&Goal]) {
        let predicates = Reach::of(self.definitions, goals.iter().copied()).predicates;
        let clauses: Vec<&Clause> =
            predicates.iter().rev().flat_map(|&symbol| self.clauses(symbol)).map(|pair| pair.1).collect();
        let mut narrow = |symbol: Symbol, terms: &[Term]| {
            let widths = self.widths.entry(symbol).or_insert_with(|| vec![usize::MAX; terms.len()]);
            widths.iter_mut().zip(terms).for_each(|(width, term)| *width = components(term, *width).len());
        };
        clauses.iter().for_each(|clause| narrow(clause.symbol, &clause.head));
        for goal in goals.iter().copied().chain(clauses.iter().map(|clause| &clause.body)) {
            goal.visit(&mut |goal| {
                if let Goal::Call(symbol, terms, _) = goal {
                    narrow(*symbol, terms);
                }
            });
        }
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for clause in &clauses {
                let cost = self.least_with(clause);
                if cost < self.least_of(clause.symbol) {
                    self.least.insert(clause.symbol, cost);
                    has_changed = true;
                }
            }
        }
    }

    fn least_of(&self, symbol: Symbol) -> i32 {
        self.least.get(&symbol).copied().unwrap_or(UNPROVABLE)
    }

    fn least_with(&self, clause: &Clause) -> i32 {
        self.definitions[clause.symbol].cost as i32 + self.least_for(&clause.body)
    }

    /// No derivation of the goal has fewer clauses.
    pub(super) fn least_for(&self, goal: &Goal) -> i32 {
        let add = |sum: i32, goal| UNPROVABLE.min(sum + self.least_for(goal));
        match goal {
            Goal::Call(symbol, ..) => self.least_of(*symbol),
            Goal::And(goals) => goals.iter().fold(0, add),
            Goal::Or(goals) => goals.iter().map(|goal| self.least_for(goal)).min().unwrap_or(UNPROVABLE),
            Goal::Let(calls, goal) => calls.iter().map(|(_, call)| call).fold(self.least_for(goal), add),
            Goal::Exists(_, goal) | Goal::New(_, goal) => self.least_for(goal),
            _ => 0,
        }
    }

    pub(super) fn spread<'t>(&self, symbol: Symbol, terms: &'t [Term]) -> Vec<&'t Term> {
        terms.iter().zip(&self.widths[&symbol]).flat_map(|(term, &width)| components(term, width)).collect()
    }

    fn reached_from(&mut self, symbol: Symbol) -> &FxHashSet<Symbol> {
        let definitions = self.definitions;
        self.reached.entry(symbol).or_insert_with(|| {
            let bodies = definitions[symbol].clauses.iter().map(|&clause| &definitions[clause].body);
            Reach::of(definitions, bodies).predicates.into_iter().collect()
        })
    }

    /// The predicates that one reaches and that lead back to it. There are none unless it is recursive.
    pub(super) fn cycle(&mut self, symbol: Symbol) -> &FxHashSet<Symbol> {
        if !self.cycles.contains_key(&symbol) {
            let mut cycle = self.reached_from(symbol).clone();
            let is_recursive = cycle.contains(&symbol);
            cycle.retain(|&other| is_recursive && self.reached_from(other).contains(&symbol));
            self.cycles.insert(symbol, cycle);
        }
        &self.cycles[&symbol]
    }

    /// Adds a rule for each clause of a predicate.
    fn add_rules(&mut self, symbol: Symbol) {
        let first = self.code.rules.len();
        for (id, clause) in self.clauses(symbol) {
            let calls = recursive_calls(&clause.body, self.cycle(symbol));
            let bound = last_under_binder(clause, &calls);
            let calls: Vec<_> = calls
                .into_iter()
                .map(|(callee, terms)| (callee == symbol).then(|| self.spread(symbol, terms)))
                .collect();
            let looked_up = looked_up(clause, self.cycle(symbol));
            self.code.rules.push(Rule::new(
                id,
                &self.spread(symbol, &clause.head),
                &calls,
                looked_up.as_deref(),
                bound,
            ));
        }
        Rule::find_loop(&mut self.code.rules[first..]);
    }

    pub(super) fn is_inequality(&self, symbol: Symbol) -> bool {
        let Some(Type::Apply(TypeId::PAIR, sides)) = self.definitions[symbol].arguments.first() else { return false };
        self.definitions.derived.get(&Request::Unequal(sides[0].clone())) == Some(&symbol)
    }

    pub(super) fn spelling(&mut self, text: &Arc<str>) -> u32 {
        *self.spellings.entry(text.clone()).or_insert_with(|| {
            self.code.spellings.push(text.clone());
            self.code.spellings.len() as u32 - 1
        })
    }

    pub(super) fn add_procedure(&mut self, procedure: Procedure) -> u32 {
        self.code.procedures.push(procedure);
        self.code.procedures.len() as u32 - 1
    }

    pub(super) fn procedure(&mut self, symbol: Symbol, metering: Metering) -> u32 {
        if let Some(&known) = self.procedures.get(&(symbol, metering)) {
            return known;
        }
        let procedure = self.add_procedure(Procedure::default());
        self.procedures.insert((symbol, metering), procedure);
        self.waiting.push((symbol, metering, procedure));
        procedure
    }

    fn predicate(&mut self, symbol: Symbol, metering: Metering, first: u32) {
        let steers = self.settings.steers;
        let places = self.widths[&symbol].iter().sum::<usize>();
        let arity = places as u32 + u32::from(steers);
        let first_rule = self.code.rules.len();
        if steers {
            self.add_rules(symbol);
        }
        let mut frame_size = FIRST_ARGUMENT + arity;
        let mut compiled = Vec::new();
        let own_cost = self.definitions[symbol].cost as i32;
        for (id, clause) in self.clauses(symbol) {
            let head = self.spread(symbol, &clause.head);
            let cost = match metering {
                Metering::Unbounded => 0,
                Metering::Exact => own_cost,
                Metering::Prepaid => self.least_with(clause) - self.least_of(symbol),
            };
            let mut emitter = Emitter::new(self, &clause.scope, metering, arity);
            let address = emitter.here();
            if steers {
                emitter.steer(symbol, first_rule + compiled.len());
            }
            emitter.clause(&head, &clause.body, clause.span.is_none());
            frame_size = frame_size.max(emitter.frame_size());
            let is_counted = clause.span.is_some() && !steers;
            compiled.push((Entry { address, cost, clause: if is_counted { id.index() as u32 + 1 } else { 0 } }, head));
        }
        let directory = self.code.directories.len() as u32;
        if compiled.len() > CLAUSES_PER_PROCEDURE {
            let further = (self.code.procedures.len() as u32..).zip(compiled.chunks(CLAUSES_PER_PROCEDURE).skip(1));
            let heads =
                further.flat_map(|(procedure, chunk)| chunk.iter().map(move |(_, head)| (procedure, &head[..])));
            self.code.directories.push(Directory::new(places, heads));
        }
        let mut index = first;
        for start in (0..compiled.len().max(1)).step_by(CLAUSES_PER_PROCEDURE) {
            let chunk = &compiled[start..compiled.len().min(start + CLAUSES_PER_PROCEDURE)];
            let this = index;
            let mut entries = chunk.iter().map(|(entry, _)| *entry).collect::<Vec<_>>();
            if start + chunk.len() < compiled.len() {
                index = self.add_procedure(Procedure::default());
                entries.push(Entry { address: self.code.ops.len() as u32, cost: 0, clause: 0 });
                self.code.ops.push(Op::More { procedure: index, directory });
            }
            let mut columns = Vec::new();
            for place in 0..places {
                let patterns: Vec<_> =
                    (0..entries.len()).map(|at| chunk.get(at).map(|(_, head)| head[place])).collect();
                add_columns(FIRST_ARGUMENT as usize + place, Vec::new(), &patterns, &mut columns);
            }
            let affordable = affordable(&entries);
            let is_exact = metering == Metering::Exact && own_cost > 0;
            let rules = if steers { first_rule + start..first_rule + start + chunk.len() } else { 0..0 };
            self.code.procedures[this as usize] =
                Procedure { entries, affordable, columns, arity, frame_size, is_exact, rules };
        }
    }
}

pub(super) fn affordable(entries: &[Entry]) -> Vec<u64> {
    let dearest = entries.iter().map(|entry| entry.cost).max().unwrap_or(0).min(MOST_FUEL_LEVELS);
    let within = |fuel: i32| {
        (0..entries.len()).filter(|&at| entries[at].cost <= fuel || fuel == dearest).fold(0, |set, at| set | 1 << at)
    };
    (0..=dearest).map(within).collect()
}
