//! Runs code one step at a time. A step is deterministic once its choices are given, and can be undone.

mod access;
mod atomics;
mod execute;
mod fault;
mod footprint;
mod format;
mod intern;
mod intrinsics;
mod lifetime;
mod log;
mod memory;
mod names;
mod pthreads;
mod symbols;
mod thread;

pub(crate) use fault::{Blocker, Fault, Gap, Outcome};
pub(crate) use footprint::{Access, Manner, Spot};
pub(crate) use log::{FIRST_ROWS, Log, Note, Row, Shown};
pub(crate) use memory::{SET, UNSET};
pub(crate) use names::{Names, Role};
pub(crate) use thread::{Header, Status, Value};

use fastrand::Rng;
use rustc_hash::FxHashMap;
use smallscope_core::Span;

use crate::code::{Code, Op, StaticKind};
use crate::syntax::LIBRARY;
use crate::weak::Weak;
use execute::MOST_LAPS;
use fault::Halt;
use footprint::Phase;
use intern::Interner;
use memory::{ESCAPED, Memory};
use thread::{Frame, Thread};

type Run<T> = Result<T, Halt>;

/// What a step costs besides its ops, in ops.
const STEP_WORK: u64 = 40;

/// All that a step depends on besides the state and its choices.
#[derive(Clone, Debug)]
pub(crate) struct Rules {
    /// If not, a fault only halts its thread.
    pub seeks_faults: bool,
    pub seeks_races: bool,
    /// Whether reading an integer local that was never set is a fault. If not, it has any value.
    pub seeks_unset_locals: bool,
    /// If not, a statement whose accesses race is still one step.
    pub is_fine: bool,
    pub wakes_spuriously: bool,
    /// Whether a value that cannot be followed is replaced by a few that it could have.
    pub samples: bool,
    /// Whether no states are stored, so that there may be very many threads.
    pub is_single_run: bool,
    /// By site: those that are known to race, and those that weak memory is to keep track of.
    pub racy: Vec<bool>,
    pub watched: Vec<bool>,
}

/// The choices of a step, as an odometer: each with how many there were.
#[derive(Default)]
pub(crate) struct Choices {
    made: Vec<(u32, u32)>,
    next: usize,
    /// Makes those that are not given. Without it they are the first.
    pub random: Option<Rng>,
}

impl Choices {
    pub fn set(&mut self, given: &[u32]) {
        self.made.clear();
        self.made.extend(given.iter().map(|&choice| (choice, 0)));
    }

    pub fn taken(&self) -> Vec<u32> {
        self.made.iter().map(|choice| choice.0).collect()
    }

    /// Moves on to the next combination, if there is one.
    pub fn advance(&mut self) -> bool {
        while self.made.pop_if(|(taken, count)| *taken + 1 >= *count).is_some() {}
        self.made.last_mut().map(|(taken, _)| *taken += 1).is_some()
    }
}

/// What is known of the step that is being taken, or was taken last.
#[derive(Default)]
pub(crate) struct Step {
    phase: Phase,
    /// Whether the current op has synchronised, and whether the step then goes on to the end of the statement.
    closes: bool,
    lingers: bool,
    lingers_in: Option<Span>,
    /// The mutex that it has locked and still holds, or 0.
    guard: i64,
    is_whole_section: bool,
    /// How many atomic regions are open, what the outermost is on, and where its accesses begin.
    regions: u32,
    region_object: i64,
    region_start: usize,
    /// How many ops it has completed, and how many it had when it made a choice.
    ops: u64,
    chose_at: Option<u64>,
    /// No symbol of its thread with a lower number is free.
    first_free_symbol: u32,
    /// Its backward jumps and calls.
    laps: u32,
    /// Whether it has used anything but the registers of its thread.
    looks_outside: bool,
    /// The access at which a replay is to stop.
    goal: Option<Access>,
    /// Whether it has passed the top of a loop that has no way out.
    pub serves: bool,
    /// Whether it sleeps or uses a mutex, and so is no lap of a busy wait.
    pub is_leisurely: bool,
    pub wakes_spuriously: bool,
    /// The threads that it has started or woken, and the one that it has joined.
    pub roused: Vec<u32>,
    pub joined: Option<u32>,
    /// Whether it has used the handle of its own thread.
    pub names_itself: bool,
    /// With which it has finished its thread.
    pub result: Option<Value>,
}

impl Step {
    pub fn is_in_region(&self) -> bool {
        self.regions > 0
    }
}

/// The parts of a state besides memory and threads.
#[derive(Clone, Copy, Default)]
struct Extras {
    /// Where the state of weak memory is interned.
    weak: u32,
    /// Whether the run has branched on a value that is not followed, and so may be none that can happen.
    is_doubtful: bool,
}

pub(crate) struct Machine<'c> {
    pub code: &'c Code,
    pub rules: Rules,
    pub names: Names,
    pub choices: Choices,
    pub step: Step,
    pub footprint: Vec<Access>,
    /// With a log, idle values are computed too.
    pub log: Option<Box<Log>>,
    /// The first that any step has met.
    pub gap: Option<Gap>,
    /// Whether some gap is about a value that samples could stand in for.
    pub wants_samples: bool,
    pub work: u64,
    memory: Memory,
    stored_threads: Interner<i64>,
    /// Where each thread is interned, or 0.
    threads: Vec<u32>,
    thread_undo: Vec<(u32, u32)>,
    /// Where a long step that only computes takes a thread, and whether it serves. It is the same in every state.
    computations: FxHashMap<u32, (u32, bool)>,
    stored_weak: Interner<Weak>,
    /// What those hold outside the interner.
    weak_bytes: usize,
    /// The copy that this step has changed.
    open_weak: Option<Weak>,
    extras: Extras,
    kept_extras: Extras,
    /// The thread that is taking a step, with its top frame and its op.
    current: u32,
    own: Thread,
    frame: Frame,
    op: &'c Op,
    buffer: Vec<i64>,
}

impl<'c> Machine<'c> {
    /// Also gives the first state, which is entered.
    pub fn new(code: &'c Code, rules: Rules, names: Names, log: Option<Box<Log>>) -> (Self, Vec<u32>) {
        let frame = Frame { routine: code.process_start, at: 0, base: 0 };
        let mut machine = Self {
            code,
            rules,
            names,
            choices: Choices::default(),
            step: Step::default(),
            footprint: Vec::new(),
            log,
            gap: None,
            wants_samples: false,
            work: 0,
            memory: Memory::default(),
            stored_threads: Interner::default(),
            threads: Vec::new(),
            thread_undo: Vec::new(),
            computations: FxHashMap::default(),
            stored_weak: Interner::default(),
            weak_bytes: 0,
            open_weak: None,
            extras: Extras::default(),
            kept_extras: Extras::default(),
            current: 0,
            own: Thread::default(),
            frame,
            op: &code.routines[code.process_start as usize].ops[0],
            buffer: Vec::new(),
        };
        for (object, known) in (0..).zip(&code.statics) {
            let is_constant = matches!(known.kind, StaticKind::Text(_));
            machine.memory.create(object, known.size, SET, if is_constant { 0 } else { ESCAPED });
            machine.memory.write(object, 0, &known.bytes, &vec![SET; known.bytes.len()]);
        }
        let first = machine.fresh_thread(code.process_start, &[]);
        machine.put_thread(0, Some(&first));
        let mut state = Vec::new();
        machine.encode(&mut state);
        machine.roll_back();
        machine.enter(&state);
        (machine, state)
    }

    pub fn thread_count(&self) -> u32 {
        self.threads.len() as u32
    }

    /// Of a thread that exists, as it was before the step.
    #[inline]
    pub fn header(&self, thread: u32) -> Option<Header> {
        let position = *self.threads.get(thread as usize).filter(|&&position| position != 0)?;
        Some(Header::decode(self.stored_threads.at(position)))
    }

    /// As the last step has left it.
    pub fn own_header(&self) -> &Header {
        &self.own.header
    }

    /// Whether two threads are in the same state, and nothing else in the state belongs to either.
    pub fn are_interchangeable(&self, one: u32, other: u32) -> bool {
        let owns_nothing = |thread: u32| {
            self.names.owned[thread as usize].iter().all(|&object| self.memory.describe(object).is_none())
        };
        self.threads.get(one as usize) == self.threads.get(other as usize)
            && self.header(one).is_some_and(|header| header.locks == 0)
            && owns_nothing(one)
            && owns_nothing(other)
    }

    fn thread(&self, thread: u32) -> Thread {
        let mut decoded = Thread::default();
        decoded.decode(self.code, self.log.is_some(), self.stored_threads.at(self.threads[thread as usize]));
        decoded
    }

    fn put_thread(&mut self, number: u32, thread: Option<&Thread>) {
        let position = thread.map_or(0, |thread| {
            thread.encode(self.code, self.log.is_some(), &mut self.buffer);
            self.stored_threads.add(&self.buffer)
        });
        self.threads.resize(self.threads.len().max(number as usize + 1), 0);
        self.thread_undo.push((number, std::mem::replace(&mut self.threads[number as usize], position)));
    }

    pub fn is_doubtful(&self) -> bool {
        self.extras.is_doubtful
    }

    /// Takes a step with `choices`, from the state that was entered or kept. It must then be kept or rolled back.
    pub fn take_step(&mut self, thread: u32) -> Outcome {
        self.step_until(thread, None)
    }

    pub fn step_until(&mut self, thread: u32, goal: Option<Access>) -> Outcome {
        self.footprint.clear();
        self.step = Step { goal, ..Step::default() };
        if !self.header(thread).is_some_and(|header| header.status.is_active()) {
            return Outcome::Impossible;
        }
        self.current = thread;
        self.choices.next = 0;
        let start = self.threads[thread as usize];
        if let Some(&(end, serves)) = self.computations.get(&start) {
            self.work += STEP_WORK;
            self.step.serves = serves;
            self.own.header = Header::decode(self.stored_threads.at(end));
            self.choices.made.clear();
            self.thread_undo.push((thread, start));
            self.threads[thread as usize] = end;
            return Outcome::Moved;
        }
        self.own.decode(self.code, self.log.is_some(), self.stored_threads.at(start));
        self.frame = *self.own.frames.last().expect("an active thread has a frame");
        let halt = self.run();
        self.work += STEP_WORK + self.step.ops;
        if let Some(top) = self.own.frames.last_mut() {
            *top = self.frame;
        }
        if !self.step.is_whole_section {
            self.footprint.iter_mut().filter(|access| access.is_plain()).for_each(|access| access.commutes = 0);
        }
        let only_computes = matches!(halt, Halt::Pause) && self.only_computes();
        match halt {
            Halt::Pause | Halt::Ended => {}
            Halt::Blocked(blocker) => return Outcome::Blocked(blocker),
            Halt::Impossible => return Outcome::Impossible,
            Halt::Arrived => return Outcome::Arrived,
            Halt::Fault(fault) if self.is_sought(&fault) => return Outcome::Failed(fault),
            Halt::Fault(_) | Halt::Discard if self.step.regions > 0 => return Outcome::Blocked(Blocker::Excused),
            Halt::Fault(_) | Halt::Discard => self.end_thread(Status::Halted, None),
        }
        self.collect_symbols();
        let own = std::mem::take(&mut self.own);
        let is_gone = own.header.is_detached && own.header.status == Status::Finished;
        self.put_thread(thread, (!is_gone).then_some(&own));
        self.own = own;
        self.settle_weak();
        if only_computes {
            self.computations.insert(start, (self.threads[thread as usize], self.step.serves));
        }
        Outcome::Moved
    }

    /// Whether the step is worth remembering, and would be the same in any state and of any thread.
    fn only_computes(&self) -> bool {
        self.step.laps >= MOST_LAPS
            && !self.step.looks_outside
            && self.step.chose_at.is_none()
            && self.own.header.symbols == 0
            && self.log.is_none()
            && !self.rules.is_single_run
            && !self.code.is_weak
    }

    /// If it is not, this notes the gap that it leaves.
    fn is_sought(&mut self, fault: &Fault) -> bool {
        let is_sought =
            if matches!(fault, Fault::Unordered(_)) { self.rules.seeks_races } else { self.rules.seeks_faults };
        let predicate = || fault.predicate("an object");
        if is_sought && self.extras.is_doubtful {
            self.wants_samples = true;
            self.gap(&format!(
                "{}, as far as can be told without a value that is arbitrary or not modelled",
                predicate()
            ));
        } else if !is_sought && !matches!(fault, Fault::Failed(_)) {
            self.gap(&format!("{}, and C does not say what follows", predicate()));
        }
        is_sought && !self.extras.is_doubtful
    }

    /// Notes that whether a statement waits for ever depends on a value that is not followed.
    pub fn doubt_waiting(&mut self, span: Option<Span>) {
        let what = "can wait for ever, as far as can be told without a value that is arbitrary or not modelled";
        self.gap.get_or_insert(Gap { span, what: what.to_owned() });
        self.wants_samples = true;
    }

    /// Notes that the search cannot follow the current op.
    fn gap(&mut self, what: &str) -> Halt {
        if self.gap.is_none() {
            self.gap = Some(Gap { span: self.stack().pop(), what: what.to_owned() });
        }
        Halt::Discard
    }

    /// The statements that the current thread is in, outermost first, without the library's.
    pub fn stack(&self) -> Vec<Span> {
        let callers = self.own.frames.split_last().map_or(&[][..], |(_, callers)| callers);
        self.spans_of(callers.iter().chain([&self.frame]))
    }

    pub fn stack_of(&self, thread: u32) -> Vec<Span> {
        self.spans_of(self.thread(thread).frames.iter())
    }

    /// The routine that a thread was started with, unless it has left that.
    pub fn routine_of(&self, thread: u32) -> Option<u32> {
        self.thread(thread).frames.get(if thread == 0 { 2 } else { 1 }).map(|frame| frame.routine)
    }

    fn spans_of<'f>(&self, frames: impl Iterator<Item = &'f Frame>) -> Vec<Span> {
        let spans = frames.map(|frame| self.code.routines[frame.routine as usize].ops[frame.at as usize].span);
        spans.filter(|span| span.file != LIBRARY).collect()
    }

    /// One of `0..count`. A step ends rather than make a second choice, so that equal results are merged first.
    fn choose(&mut self, count: usize) -> Run<usize> {
        if count <= 1 {
            return if count == 1 { Ok(0) } else { Err(Halt::Impossible) };
        }
        if self.step.regions == 0 && self.step.chose_at.is_some_and(|at| at != self.step.ops) {
            return Err(Halt::Pause);
        }
        self.step.chose_at = Some(self.step.ops);
        let Choices { made, next, random } = &mut self.choices;
        if *next == made.len() {
            made.push((random.as_mut().map_or(0, |random| random.u32(0..count as u32)), count as u32));
        }
        *next += 1;
        Some(made[*next - 1].0 as usize).filter(|&taken| taken < count).ok_or(Halt::Impossible)
    }

    fn seal(&mut self) {
        self.memory.seal();
        let Some(weak) = self.open_weak.take() else { return };
        let count = self.stored_weak.count();
        self.extras.weak = if weak == Weak::default() { 0 } else { self.stored_weak.add(&[weak]) };
        if self.stored_weak.count() > count {
            self.weak_bytes += self.stored_weak.at(self.extras.weak)[0].bytes();
        }
    }

    /// Appends the state that a step from the entered one has led to.
    pub fn encode(&mut self, words: &mut Vec<u32>) {
        self.seal();
        let count = self.threads.iter().rposition(|&position| position != 0).map_or(0, |last| last + 1);
        words.push((count as u32) << 1 | u32::from(self.extras.is_doubtful));
        words.extend(self.code.is_weak.then_some(self.extras.weak));
        words.extend_from_slice(&self.threads[..count]);
        self.memory.encode(words);
    }

    pub fn enter(&mut self, state: &[u32]) {
        let (head, rest) = state.split_at(1 + usize::from(self.code.is_weak));
        let (threads, groups) = rest.split_at(head[0] as usize >> 1);
        self.extras = Extras { weak: head.get(1).copied().unwrap_or(0), is_doubtful: head[0] & 1 == 1 };
        self.kept_extras = self.extras;
        self.threads.clear();
        self.threads.extend_from_slice(threads);
        self.memory.enter(groups);
    }

    /// Goes on from the step. No state can be encoded or entered after this.
    pub fn keep(&mut self) {
        self.seal();
        self.memory.keep();
        self.thread_undo.clear();
        self.kept_extras = self.extras;
    }

    pub fn roll_back(&mut self) {
        self.memory.roll_back();
        while let Some((thread, position)) = self.thread_undo.pop() {
            self.threads[thread as usize] = position;
        }
        self.open_weak = None;
        self.extras = self.kept_extras;
    }

    pub fn bytes(&self) -> usize {
        self.memory.bytes() + self.stored_threads.bytes() + self.stored_weak.bytes() + self.weak_bytes
    }
}
