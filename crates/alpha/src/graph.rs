//! The reduction graph of a term: all that a relation leads to from it, up to α-equivalence.

use rustc_hash::FxHashMap;
use smallscope_core::{Budget, Diagnostic, Span};

use crate::machine::{Compiler, Event, Machine, Metering, Root, Settings, Signal, Stage};
use crate::program::{Goal, Local, Scope, Sort, Symbol, Term, Type, TypeId};
use crate::value::{Printer, Value, has_new_name};
use crate::{Halt, Program, Query};

/// The derivations of steps from one term that are looked at.
const MOST_DERIVATIONS: usize = 10_000;

#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Graph {
    /// In breadth-first order, from the given term on.
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    pub halt: Option<Halt>,
}

#[derive(Debug)]
#[non_exhaustive]
pub struct Node {
    pub text: String,
    /// The fewest steps that lead to it.
    pub distance: u32,
    /// Whether the graph has all the steps from it.
    pub is_explored: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Edge {
    pub from: usize,
    pub to: usize,
    /// The innermost clause of the step's derivation that relates two such terms.
    pub rule: Option<Span>,
}

/// A query `step(Term,Next)`, taken apart.
struct Plan {
    scope: Scope,
    /// Gives `from` the value of the term.
    start: Goal,
    /// Relates `from` and `next`.
    step: Goal,
    from: Local,
    next: Local,
    relation: Symbol,
}

struct Explorer<'a> {
    printer: Printer<'a>,
    graph: Graph,
    values: Vec<Value>,
    /// By the text that all α-equivalent terms have.
    known: FxHashMap<String, usize>,
    most: usize,
}

impl Explorer<'_> {
    /// The node of a term, unless it would be one too many.
    fn node(&mut self, value: Value, distance: u32) -> Option<usize> {
        let mut printer = self.printer.clone();
        let value = printer.respelt(vec![value], |name| Some(name.text.clone())).remove(0);
        let canonical = printer.respelt(vec![value.clone()], |_| Some("b".into())).remove(0);
        let key = printer.value(&canonical);
        if !self.known.contains_key(&key) && self.values.len() < self.most {
            self.known.insert(key.clone(), self.values.len());
            self.graph.nodes.push(Node { text: printer.value(&value), distance, is_explored: false });
            self.values.push(value);
        }
        self.known.get(&key).copied()
    }
}

impl Program {
    fn plan_graph(&self, query: &Query) -> Option<Plan> {
        let (calls, goal) = match &query.goal {
            Goal::Let(calls, goal) => (calls.clone(), &**goal),
            goal => (Vec::new(), goal),
        };
        let Goal::Call(relation, terms, types) = goal else { return None };
        let ([Term::Apply(Symbol::PAIR, sides)], [ty]) = (&terms[..], &self.definitions[*relation].arguments[..])
        else {
            return None;
        };
        let (Type::Apply(TypeId::PAIR, both), Term::Local(next)) = (ty.instantiate(types), &sides[1]) else {
            return None;
        };
        let mut scope = query.scope.clone();
        let from = scope.add("_", both[0].clone(), Sort::Unnamed);
        let start = Goal::defining(calls, Goal::Equal([Term::Local(from), sides[0].clone()], both[0].clone()));
        let step = Goal::Call(*relation, vec![Term::pair(Term::Local(from), Term::Local(*next))], types.clone());
        (both[0] == both[1]).then_some(Plan { scope, start, step, from, next: *next, relation: *relation })
    }

    /// The graph of at most `most` terms. The query is of the form `step(Term,Next)`.
    pub fn graph(&self, query: &Query, most: usize, budget: &Budget) -> Graph {
        let refused = |message| Some(Halt::Refused(Diagnostic::new(query.span, message)));
        let Some(plan) = self.plan_graph(query) else {
            return Graph { halt: refused("a graph needs a predicate of two terms of one type"), ..Graph::default() };
        };
        let settings = Settings {
            visible_clauses: usize::MAX,
            splits_cases: false,
            is_traced: false,
            generates: false,
            steers: false,
        };
        let sequences = [&plan.start, &plan.step].map(|goal| vec![Stage::Bounded(goal, Metering::Unbounded)]);
        let compiled = Compiler::compile(&self.definitions, settings, &plan.scope, &sequences);
        let root = |wanted: Local| compiled.roots.iter().find(|(local, _)| *local == wanted).expect("a goal has it").1;
        let roots = [plan.from, plan.next].map(root);
        let watch = |bytes| budget.poll().and(budget.hold(bytes));
        let mut machine = Machine::new(&self.definitions, &compiled, &watch);
        machine.keeps_spellings = true;
        let printer = Printer::new(&self.definitions, plan.scope.0.iter().map(|local| local.text.clone()));
        let mut explorer =
            Explorer { printer, graph: Graph::default(), values: Vec::new(), known: FxHashMap::default(), most };
        let starts = [compiled.starts[0], compiled.starts[1]];
        let halt = match self.explore(&mut explorer, &mut machine, starts, roots, plan.relation) {
            Err(signal) => Halt::of(signal),
            Ok(()) if explorer.values.is_empty() => refused("a function in this term has no result"),
            Ok(()) if !explorer.values[0].is_ground() => refused("the term of a graph cannot have a variable"),
            Ok(()) => None,
        };
        Graph { halt, ..explorer.graph }
    }

    fn explore(
        &self,
        explorer: &mut Explorer<'_>,
        machine: &mut Machine<'_>,
        [start, step]: [u32; 2],
        [from, next]: [Root; 2],
        relation: Symbol,
    ) -> Result<(), Signal> {
        let beginning = machine.mark();
        if let Event::Solved = machine.run(machine.start(start), 0)? {
            explorer.node(machine.values_of([from])?.remove(0), 0);
        }
        let definitions = &self.definitions;
        let mut at = 0;
        while let Some(value) = explorer.values.get(at).cloned() {
            at += 1;
            // A term with variables, or one too large to have been given spellings, cannot be put back on the heap.
            if !value.is_ground() || has_new_name(&value) {
                continue;
            }
            machine.rewind(beginning, 0);
            machine.assign(from, &value)?;
            let first_edge = explorer.graph.edges.len();
            let mut is_whole = true;
            let mut event = machine.run(machine.start(step), 0)?;
            for _ in 0..MOST_DERIVATIONS {
                let Event::Solved = event else { break };
                let mut clauses = machine.derivation().rev().map(|clause| &definitions[clause]);
                let rule =
                    clauses.find(|clause| definitions[clause.symbol].arguments == definitions[relation].arguments);
                let rule = rule.and_then(|clause| clause.span);
                drop(clauses);
                let distance = explorer.graph.nodes[at - 1].distance + 1;
                let Some(to) = explorer.node(machine.values_of([next])?.remove(0), distance) else {
                    is_whole = false;
                    break;
                };
                let edge = Edge { from: at - 1, to, rule };
                if !explorer.graph.edges[first_edge..].contains(&edge) {
                    explorer.graph.edges.push(edge);
                }
                event = machine.retry(0)?;
            }
            explorer.graph.nodes[at - 1].is_explored = is_whole && matches!(event, Event::Exhausted);
        }
        Ok(())
    }
}
