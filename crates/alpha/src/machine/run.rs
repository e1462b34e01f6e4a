//! The loop that runs code.

use smallscope_core::Diagnostic;

use super::code::{CHOICE_HEIGHT, FIRST_ARGUMENT, Op, Operand, Procedure, RETURN_ADDRESS, RETURN_FRAME};
use super::word::{ABSTRACTION, CHAR, FREE, STRUCTURE, VARIABLE, Word};
use super::{Choice, Event, Machine, NO_FORK, Position, Purpose, Signal};

const MOST_TRACED_CALLS: usize = 1000;

impl Machine<'_> {
    /// Runs to the next event. The choices up to `height` belong to the caller.
    pub fn run(&mut self, from: Position, height: usize) -> Result<Event, Signal> {
        self.execute(Some(from), height)
    }

    /// Fails, and runs from the latest choice above `height` to the next event.
    pub fn retry(&mut self, height: usize) -> Result<Event, Signal> {
        self.execute(None, height)
    }

    /// Runs goals on sealed variables, with `fuel` clauses for each, as far as their first proof.
    pub fn test(&mut self, start: u32, purpose: Purpose, fuel: u32) -> Result<Event, Signal> {
        let shuffles = std::mem::take(&mut self.shuffles);
        self.purpose = purpose;
        self.test_fuel = fuel as i32;
        self.store.needed = None;
        self.unguessed = None;
        self.is_testing = true;
        let outcome = self.run(self.start(start), self.height());
        self.is_testing = false;
        self.purpose = Purpose::Answer;
        self.shuffles = shuffles;
        outcome
    }

    fn execute(&mut self, mut next: Option<Position>, height: usize) -> Result<Event, Signal> {
        let ops = &self.code.ops[..];
        loop {
            let Some(Position { mut address, frame }) = next else {
                if self.store.signal.is_some() {
                    return self.checked(Event::Exhausted);
                }
                let is_blocked = self.purpose == Purpose::RefuteInOrder && self.store.needed.is_some();
                if self.choices.len() <= height || is_blocked {
                    return Ok(Event::Exhausted);
                }
                next = self.backtrack();
                continue;
            };
            next = loop {
                let op = &ops[address];
                address += 1;
                let holds = match *op {
                    Op::Call { .. } if self.fuel <= self.fork_at => {
                        return self.checked(Event::Forked(Position { address: address - 1, frame }));
                    }
                    Op::Call { procedure, operands, is_last } => {
                        let after = if is_last { self.caller(frame) } else { Position { address, frame } };
                        break self.call(procedure, operands, frame, after);
                    }
                    Op::Return => break Some(self.caller(frame)),
                    Op::More { procedure, directory } => break self.enter_further(procedure, directory, frame),
                    Op::Guide { into, from, share } => {
                        self.store.heap[frame + into as usize] = self.guide_call(address as u32, from, share, frame);
                        true
                    }
                    Op::Scatter(count) => break Some(self.scatter(count, Position { address, frame })),
                    Op::Jump(target) => break Some(Position { address: target as usize, frame }),
                    Op::Fork if self.fork_at != NO_FORK => {
                        return self.checked(Event::Forked(Position { address, frame }));
                    }
                    Op::Yield => return self.checked(Event::Solved),
                    Op::Forall { .. } | Op::CallBody | Op::PickVariable | Op::NextCase => {
                        break self.step_forall(*op, Position { address, frame });
                    }
                    Op::Instantiate { root, counter, span } => {
                        break self.instantiate(root, counter, span, Position { address: address - 1, frame });
                    }
                    _ => self.step(op, frame),
                };
                if !holds {
                    break None;
                }
            };
        }
    }

    /// Carries out an operation after which the next one follows, unless it fails.
    #[inline(always)]
    fn step(&mut self, op: &Op, frame: usize) -> bool {
        let store = &mut self.store;
        let at = |slot: u32| frame + slot as usize;
        let (into, word) = match *op {
            Op::Match { slot, header, operands } => return self.match_structure(at(slot), header, operands, frame),
            Op::MatchAbstraction { slot, operands } => return self.match_abstraction(at(slot), operands, frame),
            Op::MatchConstant { slot, constant } => return self.match_constant(self.store.heap[at(slot)], constant),
            Op::Unify(left, right) => return store.unify(store.heap[at(left)], store.heap[at(right)]),
            Op::Fresh(name, term) => return store.fresh(store.heap[at(name)], store.heap[at(term)]),
            Op::Build { into, header, operands } => (into, self.build(header, operands, frame)),
            Op::Constant(into, constant) => (into, constant),
            Op::Variable(into) => (into, store.variable()),
            Op::Name { into, spelling } => (into, store.name(spelling)),
            _ => return self.step_rarely(*op, frame),
        };
        self.store.heap[at(into)] = word;
        true
    }

    fn step_rarely(&mut self, op: Op, frame: usize) -> bool {
        let at = |slot: u32| frame + slot as usize;
        match op {
            Op::Fail => return false,
            Op::Int(into, number) => self.store.heap[at(into)] = self.store.int(number),
            Op::Swap { into, operands } => {
                let [a, b, term] =
                    [0, 1, 2].map(|offset| self.value(self.code.operands[operands as usize + offset], frame));
                self.store.heap[at(into)] = self.store.swap(a, b, term);
            }
            Op::Evaluate { into, expression, span } => match self.evaluate(self.store.heap[at(expression)], span) {
                Some(value) => self.store.heap[at(into)] = value,
                None => return false,
            },
            Op::Differ { left, right, are_characters } => {
                return self.differ([left, right].map(|slot| self.store.heap[at(slot)]), are_characters);
            }
            Op::NotIdentical(left, right) => {
                let before = self.mark();
                let agree = self.store.unify(self.store.heap[at(left)], self.store.heap[at(right)]);
                let is_identical = agree && self.store.trail.len() == before.trail as usize;
                self.undo(before);
                return !is_identical;
            }
            Op::Steer { rule, from, into } => return self.steer(rule, from, into, frame),
            Op::Try(target) => self.choose(frame, target, 0),
            Op::Mark(slot) => {
                self.store.heap[at(slot)] = Word(self.choices.len() as u32);
                self.store.heap[at(slot) + 1] = Word(self.ran_out);
            }
            Op::Cut { slot, keep } => self.choices.truncate((self.store.heap[at(slot)].0 + keep) as usize),
            Op::Trust(slot) => return self.store.heap[at(slot) + 1].0 == self.ran_out,
            Op::Settle => {
                let height = self.store.heap[frame + CHOICE_HEIGHT].0 as usize;
                let changes = self.choices.get(height).map(|choice| &self.store.trail[choice.mark.trail as usize..]);
                if changes.is_some_and(|changes| changes.iter().all(|&(address, _)| address as usize >= frame)) {
                    self.choices.truncate(height);
                }
            }
            Op::SetFuel(fuel) => self.fuel = fuel,
            Op::Refuel(prepaid) => self.fuel = self.bound - prepaid,
            Op::RefuelTest => self.fuel = self.test_fuel,
            Op::Pay(cost) => self.fuel -= cost,
            Op::Fit(root) => return self.fits(root),
            Op::Contained => return self.is_contained(frame),
            Op::Trace(slot) if self.trace.len() < MOST_TRACED_CALLS => {
                let call = self.export(self.store.heap[at(slot)]);
                self.trace.extend(call);
            }
            Op::Unsupported(span) => return self.fault(span, "equivariant unification (`~=`) is not supported"),
            _ => {}
        }
        self.fuel >= 0
    }

    /// Always false.
    pub(super) fn fault(&mut self, span: u32, message: &str) -> bool {
        self.store.signal.get_or_insert(Signal::Fault(Diagnostic::new(self.code.spans[span as usize], message)));
        false
    }

    #[inline(always)]
    fn value(&self, operand: Operand, frame: usize) -> Word {
        match operand {
            Operand::First(slot) | Operand::Again(slot) => self.store.heap[frame + slot as usize],
            Operand::Constant(constant) => constant,
        }
    }

    #[inline(always)]
    fn build(&mut self, header: Word, operands: u32, frame: usize) -> Word {
        let address = self.store.allocate(1 + header.arity());
        let heap = &mut self.store.heap[..];
        heap[address] = header;
        for (cell, operand) in (address + 1..).zip(&self.code.operands[operands as usize..][..header.arity()]) {
            heap[cell] = match *operand {
                Operand::First(slot) => {
                    heap[frame + slot as usize] = Word::new(VARIABLE, cell);
                    Word::UNBOUND
                }
                Operand::Again(slot) => heap[frame + slot as usize],
                Operand::Constant(constant) => constant,
            };
        }
        Word::new(STRUCTURE, address)
    }

    #[inline(always)]
    fn match_constant(&mut self, term: Word, constant: Word) -> bool {
        let term = self.store.base(term);
        if term.tag() != VARIABLE {
            term == constant
        } else if self.store.heap[term.payload()].tag() == FREE {
            self.store.bind(term.payload(), constant)
        } else {
            self.store.need(term)
        }
    }

    #[inline(always)]
    fn match_operand(&mut self, operand: Operand, term: Word, frame: usize) -> bool {
        match operand {
            Operand::First(slot) => {
                self.store.heap[frame + slot as usize] = term;
                true
            }
            Operand::Again(slot) => self.store.unify(self.store.heap[frame + slot as usize], term),
            Operand::Constant(constant) => self.match_constant(term, constant),
        }
    }

    #[inline(always)]
    fn match_structure(&mut self, cell: usize, header: Word, operands: u32, frame: usize) -> bool {
        let term = self.store.resolve(self.store.heap[cell]);
        if term.is_open() {
            return self.match_open(term, header, operands, frame);
        }
        if term.tag() != STRUCTURE || self.store.heap[term.payload()] != header {
            return false;
        }
        for (cell, &operand) in (term.payload() + 1..).zip(&self.code.operands[operands as usize..][..header.arity()]) {
            if !self.match_operand(operand, self.store.at(cell), frame) {
                return false;
            }
        }
        true
    }

    fn match_abstraction(&mut self, cell: usize, operands: u32, frame: usize) -> bool {
        let term = self.store.resolve(self.store.heap[cell]);
        if term.is_open() {
            return self.match_open(term, ABSTRACTION, operands, frame);
        }
        let [name, body] = [0, 1].map(|offset| self.code.operands[operands as usize + offset]);
        if term.tag() != STRUCTURE || self.store.heap[term.payload()] != ABSTRACTION {
            return false;
        }
        let name = self.value(name, frame);
        if self.keeps_spellings {
            self.store.spell_like(name, self.store.heap[term.payload() + 1]);
        }
        self.store.open(term.payload(), name).is_some_and(|opened| self.match_operand(body, opened, frame))
    }

    #[inline(always)]
    fn match_open(&mut self, term: Word, header: Word, operands: u32, frame: usize) -> bool {
        let built = self.build(header, operands, frame);
        if term.tag() != VARIABLE || self.store.heap[term.payload()].tag() != FREE {
            return self.store.unify(term, built);
        }
        // New variables need no occurs check.
        for operand in &self.code.operands[operands as usize..][..header.arity()] {
            if let Operand::Again(slot) = *operand
                && !self.store.admits(term.payload(), self.store.heap[frame + slot as usize])
            {
                return false;
            }
        }
        self.store.bind(term.payload(), built)
    }

    fn differ(&mut self, [left, right]: [Word; 2], are_characters: bool) -> bool {
        let samples =
            [0, 1].map(|n| if are_characters { Word::new(CHAR, 'a' as usize + n) } else { self.store.int(n as i64) });
        let is_open = |machine: &Self, side: Word| machine.store.base(side).tag() == VARIABLE;
        for (side, other) in [(left, right), (right, left)] {
            if is_open(self, side) {
                let is_taken = !is_open(self, other) && self.store.unify(other, samples[0]);
                if !self.store.unify(side, samples[usize::from(is_taken)]) {
                    return false;
                }
            }
        }
        !self.store.unify(left, right)
    }

    #[inline(always)]
    pub(super) fn caller(&self, frame: usize) -> Position {
        let heap = &self.store.heap;
        Position { address: heap[frame + RETURN_ADDRESS].0 as usize, frame: heap[frame + RETURN_FRAME].0 as usize }
    }

    #[inline(always)]
    pub(super) fn new_frame(&mut self, size: u32, after: Position) -> usize {
        let frame = self.store.allocate(size as usize);
        let header = [after.address, after.frame, self.choices.len()].map(|value| Word(value as u32));
        self.store.heap[frame..frame + header.len()].copy_from_slice(&header);
        frame
    }

    #[inline(always)]
    fn call(&mut self, index: u32, operands: u32, frame: usize, after: Position) -> Option<Position> {
        let procedure = &self.code.procedures[index as usize];
        let callee = self.new_frame(procedure.frame_size, after);
        let arguments = &self.code.operands[operands as usize..][..procedure.arity as usize];
        for (cell, &operand) in (callee + FIRST_ARGUMENT as usize..).zip(arguments) {
            self.store.heap[cell] = self.store.follow(self.value(operand, frame));
        }
        self.enter(index, callee)
    }

    /// Starts on the first clause that may fit the arguments in the frame, and leaves a choice for the others.
    #[inline(always)]
    pub(super) fn enter(&mut self, index: u32, frame: usize) -> Option<Position> {
        let procedure = &self.code.procedures[index as usize];
        if !self.store.tick() {
            return None;
        }
        if procedure.is_exact && self.fuel <= 0 {
            self.run_out();
            return None;
        }
        let mut clauses = procedure.affordable[(self.fuel as usize).min(procedure.affordable.len() - 1)];
        for column in &procedure.columns {
            clauses &= column.candidates(&self.store, frame);
        }
        if clauses == 0 {
            return None;
        }
        let chosen = self.pick(procedure, clauses, frame);
        if clauses != 1 << chosen {
            self.choose(frame, index, clauses ^ 1 << chosen);
        }
        self.begin(procedure, chosen, frame)
    }

    #[inline(never)]
    fn enter_further(&mut self, procedure: u32, directory: u32, frame: usize) -> Option<Position> {
        let procedure = self.code.directories[directory as usize].skip(procedure, &self.store, frame)?;
        self.enter(procedure, frame)
    }

    /// `jumps` is the position of the first.
    #[inline(never)]
    fn scatter(&mut self, count: u32, jumps: Position) -> Position {
        let first = if self.shuffles { self.random.u32(..count) } else { 0 };
        for later in (1..count).rev() {
            self.choose(jumps.frame, jumps.address as u32 + (first + later) % count, 0);
        }
        Position { address: jumps.address + first as usize, ..jumps }
    }

    pub(super) fn run_out(&mut self) {
        self.ran_out = self.ran_out.wrapping_add(1);
        if matches!(self.purpose, Purpose::Refute | Purpose::RefuteInOrder) {
            self.store.signal.get_or_insert(Signal::RanOut);
        }
    }

    #[inline(always)]
    fn pick(&mut self, procedure: &Procedure, clauses: u64, frame: usize) -> u32 {
        if self.shuffles && !clauses.is_power_of_two() {
            return self.pick_at_random(procedure, clauses, frame);
        }
        clauses.trailing_zeros()
    }

    #[inline(always)]
    fn begin(&mut self, procedure: &Procedure, chosen: u32, frame: usize) -> Option<Position> {
        let entry = procedure.entries[chosen as usize];
        self.fuel -= entry.cost;
        if !self.covered[entry.clause as usize] {
            self.used.push(entry.clause);
        }
        (self.fuel >= 0).then_some(Position { address: entry.address as usize, frame })
    }

    #[inline(always)]
    pub(super) fn choose(&mut self, frame: usize, target: u32, clauses: u64) {
        if self.choices.len() == self.choices.capacity() {
            self.store.held = 2 * self.choices.len() * size_of::<Choice>();
        }
        self.choices.push(Choice { mark: self.mark(), frame: frame as u32, target, clauses });
    }

    #[inline(always)]
    fn backtrack(&mut self) -> Option<Position> {
        let last = self.choices.len() - 1;
        let Choice { mark, frame, target, clauses } = self.choices[last];
        self.undo(mark);
        if clauses == 0 {
            self.choices.pop();
            return self.store.tick().then_some(Position { address: target as usize, frame: frame as usize });
        }
        let procedure = &self.code.procedures[target as usize];
        let chosen = self.pick(procedure, clauses, frame as usize);
        match clauses ^ 1 << chosen {
            0 => _ = self.choices.pop(),
            others => self.choices[last].clauses = others,
        }
        self.begin(procedure, chosen, frame as usize)
    }
}
