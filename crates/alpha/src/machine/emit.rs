//! The code of one clause, or of the outermost goals.

use super::code::{
    CHOICE_HEIGHT, Entry, FIRST_ARGUMENT, Metering, NO_SHAPE, NO_SPAN, Op, Operand, Procedure, Root, Slot,
};
use super::compile::{Compiler, Stage, affordable};
use super::steer::Share;
use super::word::{ABSTRACTION, CHAR, GLOBAL, Word};
use crate::program::{Goal, Local, Scope, Symbol, Term, TypeId};

pub(super) struct Emitter<'c, 'a> {
    compiler: &'c mut Compiler<'a>,
    scope: &'c Scope,
    metering: Metering,
    /// The slot of each variable and name that has a value on the path being compiled.
    slots: Vec<Option<Slot>>,
    next_slot: Slot,
    /// What a cut here compiles to.
    cut: Op,
    /// In a clause of steered code.
    steering: Option<Steering>,
}

#[derive(Clone, Copy)]
struct Steering {
    predicate: Symbol,
    /// The slot of the allowance of the premises.
    allowance: Slot,
    rule: usize,
    /// The recursive premises that have been emitted.
    calls: u32,
}

fn constant(term: &Term) -> Option<Word> {
    match term {
        Term::Char(character) => Some(Word::new(CHAR, *character as usize)),
        Term::Apply(symbol, parts) if parts.is_empty() => Some(Word::constant(*symbol)),
        _ => None,
    }
}

impl<'c, 'a> Emitter<'c, 'a> {
    pub fn new(compiler: &'c mut Compiler<'a>, scope: &'c Scope, metering: Metering, arity: u32) -> Self {
        let cut = Op::Cut { slot: CHOICE_HEIGHT as Slot, keep: 0 };
        let slots = vec![None; scope.0.len()];
        Self { compiler, scope, metering, slots, next_slot: FIRST_ARGUMENT + arity, cut, steering: None }
    }

    pub fn frame_size(&self) -> u32 {
        self.next_slot
    }

    pub fn here(&self) -> u32 {
        self.compiler.code.ops.len() as u32
    }

    pub fn emit(&mut self, op: Op) -> usize {
        self.compiler.code.ops.push(op);
        self.compiler.code.ops.len() - 1
    }

    /// Makes the `Try` or `Jump` at `address` lead here.
    fn land(&mut self, address: usize) {
        let here = self.here();
        if let Op::Try(target) | Op::Jump(target) = &mut self.compiler.code.ops[address] {
            *target = here;
        }
    }

    fn new_slot(&mut self) -> Slot {
        self.next_slot += 1;
        self.next_slot - 1
    }

    fn emit_into(&mut self, op: impl FnOnce(Slot) -> Op) -> Slot {
        let slot = self.new_slot();
        self.emit(op(slot));
        slot
    }

    fn operands(&mut self, operands: impl IntoIterator<Item = Operand>) -> u32 {
        let start = self.compiler.code.operands.len() as u32;
        self.compiler.code.operands.extend(operands);
        start
    }

    fn span(&mut self, span: smallscope_core::Span) -> u32 {
        self.compiler.code.spans.push(span);
        self.compiler.code.spans.len() as u32 - 1
    }

    /// The variable that a term is, if that has no value yet.
    fn unset(&self, term: &Term) -> Option<Local> {
        let Term::Local(local) = *term else { return None };
        (self.slots[local.index()].is_none() && !self.scope.is_name(local)).then_some(local)
    }

    fn local(&mut self, local: Local) -> Slot {
        let slot = self.slots[local.index()].unwrap_or_else(|| {
            if !self.scope.is_name(local) {
                return self.emit_into(Op::Variable);
            }
            let spelling = self.compiler.spelling(&self.scope[local].text);
            self.emit_into(|into| Op::Name { into, spelling })
        });
        *self.slots[local.index()].insert(slot)
    }

    /// Gives a variable, or a name of the outermost goals, its value.
    pub fn root(&mut self, local: Local) -> Root {
        if self.scope.is_name(local) {
            let name = Word::new(GLOBAL, self.compiler.spelling(&self.scope[local].text) as usize);
            self.slots[local.index()] = Some(self.emit_into(|into| Op::Constant(into, name)));
        }
        let shape = self.compiler.code.shapes.of(&self.scope[local].ty, self.compiler.definitions);
        Root { slot: self.local(local), shape }
    }

    /// A term that exists by the time that the operand is used.
    fn value(&mut self, term: &Term) -> Operand {
        constant(term).map_or_else(|| Operand::Again(self.build(term)), Operand::Constant)
    }

    fn first(&mut self, local: Local) -> Operand {
        let slot = self.new_slot();
        self.slots[local.index()] = Some(slot);
        Operand::First(slot)
    }

    /// Builds the arguments before the structure, but for new variables, which live in it.
    fn structure(&mut self, symbol: Symbol, parts: &[Term], last: Option<Operand>) -> Slot {
        let built: Vec<_> = parts.iter().map(|part| self.unset(part).is_none().then(|| self.value(part))).collect();
        let mut operands = Vec::new();
        for (part, built) in parts.iter().zip(built) {
            operands.push(match (built, self.unset(part)) {
                (Some(operand), _) => operand,
                (None, Some(local)) => self.first(local),
                (None, None) => self.value(part),
            });
        }
        operands.extend(last);
        let header = Word::header(symbol, operands.len());
        let operands = self.operands(operands);
        self.emit_into(|into| Op::Build { into, header, operands })
    }

    fn build(&mut self, term: &Term) -> Slot {
        if let Some(constant) = constant(term) {
            return self.emit_into(|into| Op::Constant(into, constant));
        }
        match term {
            Term::Local(local) => self.local(*local),
            Term::Apply(Symbol::SWAP, parts) => {
                let parts: Vec<Operand> = parts.iter().map(|part| self.value(part)).collect();
                let operands = self.operands(parts);
                self.emit_into(|into| Op::Swap { into, operands })
            }
            Term::Apply(symbol, parts) => self.structure(*symbol, parts, None),
            Term::List(elements, tail) => {
                let tail = self.build(tail);
                elements
                    .chunks(1)
                    .rfold(tail, |rest, one| self.structure(Symbol::CONS, one, Some(Operand::Again(rest))))
            }
            Term::Int(number) => self.emit_into(|into| Op::Int(into, *number)),
            Term::Char(_) => unreachable!("a character is a constant"),
        }
    }

    /// Matches the outermost constructor, then the parts that are more than a variable or a constant.
    fn match_structure(&mut self, slot: Slot, symbol: Symbol, parts: &[Term], last: Option<Operand>) {
        let mut operands = Vec::new();
        let mut nested = Vec::new();
        for part in parts {
            operands.push(match (self.unset(part), part) {
                (Some(local), _) => self.first(local),
                _ if matches!(part, Term::Local(_)) || constant(part).is_some() => self.value(part),
                _ => {
                    nested.push((self.next_slot, part));
                    Operand::First(self.new_slot())
                }
            });
        }
        operands.extend(last);
        let header = Word::header(symbol, operands.len());
        let operands = self.operands(operands);
        self.emit(if header == ABSTRACTION {
            Op::MatchAbstraction { slot, operands }
        } else {
            Op::Match { slot, header, operands }
        });
        nested.into_iter().for_each(|(slot, part)| self.match_term(slot, part));
    }

    fn match_term(&mut self, mut slot: Slot, pattern: &Term) {
        match (self.unset(pattern), constant(pattern), pattern) {
            (Some(local), ..) => self.slots[local.index()] = Some(slot),
            (_, Some(constant), _) => _ = self.emit(Op::MatchConstant { slot, constant }),
            (.., Term::Apply(symbol, parts)) if *symbol != Symbol::SWAP => {
                self.match_structure(slot, *symbol, parts, None)
            }
            (.., Term::List(elements, tail)) => {
                for element in elements.chunks(1) {
                    let rest = self.new_slot();
                    self.match_structure(slot, Symbol::CONS, element, Some(Operand::First(rest)));
                    slot = rest;
                }
                self.match_term(slot, tail);
            }
            _ => {
                let built = self.build(pattern);
                self.emit(Op::Unify(slot, built));
            }
        }
    }

    /// Begins a clause of steered code.
    pub fn steer(&mut self, predicate: Symbol, rule: usize) {
        let from = self.next_slot - 1;
        let allowance = self.emit_into(|into| Op::Steer { rule: rule as u32, from, into });
        self.new_slot();
        self.steering = Some(Steering { predicate, allowance, rule, calls: 0 });
    }

    pub fn clause(&mut self, head: &[&Term], body: &Goal, is_derived: bool) {
        (FIRST_ARGUMENT..).zip(head).for_each(|(slot, pattern)| self.match_term(slot, pattern));
        if is_derived && body.is_true() {
            self.emit(Op::Settle);
        }
        self.goal(body, true);
    }

    pub fn sequence(&mut self, stages: &[Stage<'_>]) -> u32 {
        let start = self.here();
        for stage in stages {
            let (goal, fuel);
            (goal, self.metering, fuel) = match *stage {
                Stage::Bounded(goal, Metering::Unbounded) => (goal, Metering::Unbounded, Op::SetFuel(0)),
                Stage::Bounded(goal, Metering::Exact) => (goal, Metering::Exact, Op::Refuel(0)),
                Stage::Bounded(goal, Metering::Prepaid) => {
                    (goal, Metering::Prepaid, Op::Refuel(self.compiler.least_for(goal)))
                }
                Stage::Tested(goal) => (goal, Metering::Exact, Op::RefuelTest),
                Stage::Fit(ref variables) => {
                    for &variable in variables {
                        let root = self.root(variable);
                        self.emit(Op::Fit(root));
                    }
                    continue;
                }
                Stage::Fork => {
                    self.emit(Op::Fork);
                    continue;
                }
            };
            self.emit(fuel);
            self.cut = Op::Cut { slot: self.mark(), keep: 0 };
            self.goal(goal, false);
        }
        self.emit(Op::Yield);
        start
    }

    fn mark(&mut self) -> Slot {
        let slot = self.emit_into(Op::Mark);
        self.new_slot();
        slot
    }

    /// With `is_last`, the code also returns from the clause.
    fn goal(&mut self, goal: &Goal, is_last: bool) {
        match goal {
            Goal::And(goals) if !goals.is_empty() => {
                return goals
                    .iter()
                    .enumerate()
                    .for_each(|(at, goal)| self.goal(goal, is_last && at + 1 == goals.len()));
            }
            Goal::Let(calls, goal) => {
                for (local, call) in calls {
                    self.slots[local.index()] = None;
                    self.goal(call, false);
                }
                return self.goal(goal, is_last);
            }
            Goal::Exists(local, goal) => {
                self.slots[local.index()] = None;
                return self.goal(goal, is_last);
            }
            Goal::New(name, body) => {
                self.new_name(*name, goal);
                return self.goal(body, is_last);
            }
            Goal::Call(symbol, terms, _) => return self.call(*symbol, terms, is_last),
            Goal::Or(branches) => return self.branches(goal, branches, is_last),
            Goal::If(parts) => return self.conditional(goal, parts.each_ref(), is_last),
            Goal::Not(inner) => return self.conditional(goal, [inner, &Goal::FALSE, &Goal::TRUE], is_last),
            Goal::Forall(local, body) | Goal::Cases(local, body) => self.forall(goal, *local, body),
            _ => self.primitive(goal),
        }
        if is_last {
            self.emit(Op::Return);
        }
    }

    fn primitive(&mut self, goal: &Goal) {
        let op = match goal {
            Goal::Equal([left, right], _) => {
                let is_set = matches!(right, Term::Local(_)) && self.unset(right).is_none();
                let (built, matched) = if is_set || self.unset(left).is_some() { (right, left) } else { (left, right) };
                let slot = self.build(built);
                return self.match_term(slot, matched);
            }
            Goal::Is([result, expression], _, span) => {
                let span = self.span(*span);
                self.instantiate(expression, span);
                let expression = self.build(expression);
                let slot = self.emit_into(|into| Op::Evaluate { into, expression, span });
                return self.match_term(slot, result);
            }
            Goal::Fresh(_, [_, ty]) if !self.compiler.definitions.may_hold_names(ty) => return,
            Goal::Fresh([name, term], _) => Op::Fresh(self.build(name), self.build(term)),
            Goal::Differ([left, right], ty) => {
                self.instantiate(left, NO_SPAN);
                self.instantiate(right, NO_SPAN);
                Op::Differ {
                    left: self.build(left),
                    right: self.build(right),
                    are_characters: ty.id() == Some(TypeId::CHAR),
                }
            }
            Goal::Cut(_) => self.cut,
            Goal::Equivariant(span) => Op::Unsupported(self.span(*span)),
            _ => return,
        };
        self.emit(op);
    }

    fn instantiate(&mut self, term: &Term, span: u32) {
        term.each_local(&mut |local| {
            if self.compiler.settings.generates && !self.scope.is_name(local) {
                let root = self.root(local);
                let counter = self.emit_into(|into| Op::Constant(into, Word(0)));
                self.new_slot();
                self.emit(Op::Instantiate { root, counter, span });
            }
        });
    }

    /// The name can reach an older term only through a free variable of the goal, so it need be fresh only for those.
    fn new_name(&mut self, name: Local, goal: &Goal) {
        self.slots[name.index()] = None;
        let name = self.local(name);
        for other in goal.free_locals() {
            if !self.scope.is_name(other) && self.compiler.definitions.may_hold_names(&self.scope[other].ty) {
                let other = self.local(other);
                self.emit(Op::Fresh(name, other));
            }
        }
    }

    fn call(&mut self, symbol: Symbol, terms: &[Term], is_last: bool) {
        if self.compiler.settings.is_traced {
            let call = self.build(&Term::Apply(symbol, terms.to_vec()));
            self.emit(Op::Trace(call));
        }
        let mut arguments: Vec<_> = self.compiler.spread(symbol, terms).iter().map(|term| self.value(term)).collect();
        if let (&[Operand::Again(left), Operand::Again(right)], true) =
            (&arguments[..], self.compiler.is_inequality(symbol))
        {
            self.emit(Op::NotIdentical(left, right));
        }
        if self.compiler.settings.steers {
            let share = self.steering.map_or(Share::Whole, |steering| self.share(steering, symbol));
            let from = self.steering.map(|steering| steering.allowance);
            arguments.push(Operand::Again(self.emit_into(|into| Op::Guide { into, from, share })));
        }
        let procedure = self.compiler.procedure(symbol, self.metering);
        let operands = self.operands(arguments);
        self.emit(Op::Call { procedure, operands, is_last });
    }

    fn share(&mut self, steering: Steering, callee: Symbol) -> Share {
        match self.compiler.cycle(steering.predicate) {
            cycle if cycle.contains(&callee) => {
                let rule = &self.compiler.code.rules[steering.rule];
                self.steering = Some(Steering { calls: steering.calls + 1, ..steering });
                Share::OneOf { count: rule.branches.min(100) as u16, is_chief: steering.calls == rule.chief }
            }
            cycle if cycle.is_empty() => Share::Whole,
            _ => Share::Aside,
        }
    }

    /// Gives every free variable a value, so that all branches agree on where it is.
    fn settle_locals(&mut self, goal: &Goal) -> Vec<(Local, Slot)> {
        goal.free_locals().into_iter().map(|local| (local, self.local(local))).collect()
    }

    fn branches(&mut self, whole: &Goal, branches: &[Goal], is_last: bool) {
        self.settle_locals(whole);
        let mut exits = Vec::new();
        let least = self.compiler.least_for(whole);
        let mut jumps = Vec::new();
        if self.compiler.settings.steers && !branches.is_empty() {
            self.emit(Op::Scatter(branches.len() as u32));
            jumps.extend(branches.iter().map(|_| self.emit(Op::Jump(0))));
        }
        for (at, branch) in branches.iter().enumerate() {
            let has_more = at + 1 < branches.len();
            let alternative = (has_more && jumps.is_empty()).then(|| self.emit(Op::Try(0)));
            if let Some(&jump) = jumps.get(at) {
                self.land(jump);
            }
            let extra = self.compiler.least_for(branch) - least;
            if self.metering == Metering::Prepaid && extra > 0 {
                self.emit(Op::Pay(extra));
            }
            self.goal(branch, is_last);
            if has_more && !is_last {
                exits.push(self.emit(Op::Jump(0)));
            }
            if let Some(alternative) = alternative {
                self.land(alternative);
            }
        }
        if branches.is_empty() {
            self.emit(Op::Fail);
        }
        exits.into_iter().for_each(|exit| self.land(exit));
    }

    fn conditional(&mut self, whole: &Goal, [condition, then, otherwise]: [&Goal; 3], is_last: bool) {
        self.settle_locals(whole);
        let slot = self.mark();
        let alternative = self.emit(Op::Try(0));
        let outer = std::mem::replace(&mut self.cut, Op::Cut { slot, keep: 1 });
        self.goal(condition, false);
        self.cut = outer;
        self.emit(Op::Cut { slot, keep: 0 });
        self.goal(then, is_last);
        let exit = self.emit(Op::Jump(0));
        self.land(alternative);
        self.emit(Op::Trust(slot));
        self.goal(otherwise, is_last);
        self.land(exit);
    }

    /// The body becomes a procedure of two arguments: a list of the free variables, and the universal one.
    fn forall(&mut self, whole: &Goal, variable: Local, body: &Goal) {
        let free = self.settle_locals(whole).into_iter().map(|(local, _)| Term::Local(local));
        let closure = Term::List(free.collect(), Box::new(Term::constant(Symbol::NIL)));
        let skip = self.emit(Op::Jump(0));
        let mut inner = Emitter::new(self.compiler, self.scope, self.metering, 2);
        let address = inner.here();
        inner.unpack(&closure, variable);
        inner.goal(body, true);
        let frame_size = inner.frame_size();
        let entries = vec![Entry { address, cost: 0, clause: 0 }];
        let procedure =
            Procedure { affordable: affordable(&entries), entries, arity: 2, frame_size, ..Procedure::default() };
        let procedure = self.compiler.add_procedure(procedure);
        self.land(skip);
        let Compiler { code, definitions, settings, .. } = self.compiler;
        let splits = matches!(whole, Goal::Cases(..)) && settings.splits_cases;
        let shape =
            if splits { code.shapes.of(&self.scope[variable].ty, definitions).index() as u32 } else { NO_SHAPE };
        let closure = self.build(&closure);
        self.emit(Op::Forall { procedure, closure, shape });
    }

    fn unpack(&mut self, closure: &Term, variable: Local) {
        let mut slot = FIRST_ARGUMENT;
        closure.each_local(&mut |local| {
            let rest = self.new_slot();
            let operands = [self.first(local), Operand::First(rest)];
            let operands = self.operands(operands);
            self.emit(Op::Match { slot, header: Word::header(Symbol::CONS, 2), operands });
            slot = rest;
        });
        self.slots[variable.index()] = Some(FIRST_ARGUMENT + 1);
    }
}
