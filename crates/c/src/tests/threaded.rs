//! Random pthreads programs, and their races by happens-before: every schedule is run, with plain vector clocks.

use std::collections::{BTreeSet, HashSet};

use fastrand::Rng;

const CELLS: usize = 3;
/// Two mutexes, then a semaphore.
const LOCKS: usize = 3;
const SEMAPHORE: usize = 2;
const MOST_THREADS: usize = 4;

/// One line. `t` is the thread's own variable.
#[derive(Clone, Copy, PartialEq)]
enum Line {
    Write(usize, u8),
    Read(usize),
    /// A read whose value nothing depends on.
    Print(usize),
    /// Writes the cell with number `t`, through a pointer.
    WriteAtT,
    Assert(u8),
    /// Runs the next lines, up to its `End`, if `t` is not 0.
    If(usize),
    End,
    Take(usize),
    Give(usize),
    Create(usize),
    Join(usize),
}

pub(crate) struct Threaded {
    /// `main` first.
    threads: Vec<Vec<Line>>,
    has_array: bool,
}

impl Threaded {
    pub fn random(seed: u64, has_assertions: bool) -> Self {
        let random = &mut Rng::with_seed(seed);
        let mut program = Self { threads: Vec::new(), has_array: random.u8(0..3) == 0 };
        let workers = random.usize(2..MOST_THREADS);
        let mut main = Vec::new();
        for line in (1..=workers).map(Line::Create).chain((1..=workers).map(Line::Join)) {
            main.push(line);
            if random.u8(0..5) == 0 {
                main.extend(program.statement(random, has_assertions, 1));
            }
        }
        program.threads.push(main);
        for _ in 0..workers {
            let lines = (0..random.usize(1..=5 - workers)).flat_map(|_| program.statement(random, has_assertions, 2));
            program.threads.push(lines.collect());
        }
        program
    }

    fn statement(&self, random: &mut Rng, has_assertions: bool, depth: usize) -> Vec<Line> {
        let cell = random.usize(0..CELLS);
        let body = |random: &mut Rng| -> Vec<Line> {
            (0..random.usize(1..=2)).flat_map(|_| self.statement(random, has_assertions, depth - 1)).collect()
        };
        match random.u8(0..if depth == 0 { 8 } else { 8 + 5 * depth as u8 }) {
            0..3 => vec![Line::Write(cell, random.u8(0..CELLS as u8))],
            3 if has_assertions => vec![Line::Read(cell), Line::Assert(random.u8(1..CELLS as u8))],
            3..5 => vec![Line::Read(cell)],
            5 if self.has_array => vec![Line::WriteAtT],
            5..7 => vec![Line::Print(cell)],
            7 => vec![Line::Give(SEMAPHORE)],
            8 => vec![Line::Take(SEMAPHORE)],
            9..11 => {
                let body = body(random);
                [&[Line::Read(cell), Line::If(body.len())], &body[..], &[Line::End]].concat()
            }
            _ => {
                let mutex = usize::from(random.u8(0..5) == 0);
                let mut body = body(random);
                // It would wait for itself.
                if body.contains(&Line::Take(mutex)) {
                    body = vec![Line::Write(cell, 1)];
                }
                [&[Line::Take(mutex)], &body[..], &[Line::Give(mutex)]].concat()
            }
        }
    }

    /// The text, and the number of each thread's first line.
    pub fn text(&self) -> (String, Vec<u32>) {
        let cell = |cell: usize| if self.has_array { format!("v[{cell}]") } else { format!("v{cell}") };
        let mut lines = vec![
            if self.has_array { "int v[3], *p = v;" } else { "int v0, v1, v2;" }.to_owned(),
            "pthread_mutex_t m0, m1; sem_t s; pthread_t h1, h2, h3;".to_owned(),
        ];
        let mut starts = vec![0; self.threads.len()];
        for (number, thread) in self.threads.iter().enumerate().rev() {
            lines.push(if number == 0 { "int main() {".to_owned() } else { format!("void *f{number}(void *a) {{") });
            lines.push("int t = 0;".to_owned());
            starts[number] = lines.len() as u32 + 1;
            lines.extend(thread.iter().map(|line| match *line {
                Line::Write(target, value) => format!("{} = {value};", cell(target)),
                Line::Read(source) => format!("t = {};", cell(source)),
                Line::Print(source) => format!("printf(\"%d\", {});", cell(source)),
                Line::WriteAtT => "p[t] = 1;".to_owned(),
                Line::Assert(value) => format!("assert(t != {value});"),
                Line::If(_) => "if (t) {".to_owned(),
                Line::End => "}".to_owned(),
                Line::Take(SEMAPHORE) => "sem_wait(&s);".to_owned(),
                Line::Give(SEMAPHORE) => "sem_post(&s);".to_owned(),
                Line::Take(mutex) => format!("pthread_mutex_lock(&m{mutex});"),
                Line::Give(mutex) => format!("pthread_mutex_unlock(&m{mutex});"),
                Line::Create(thread) => format!("pthread_create(&h{thread}, 0, f{thread}, 0);"),
                Line::Join(thread) => format!("pthread_join(h{thread}, 0);"),
            }));
            lines.push("}".to_owned());
        }
        (lines.join("\n"), starts)
    }

    /// Each race as the lines of its accesses, the lesser first. A failing assertion ends its run.
    pub fn races(&self) -> BTreeSet<[u32; 2]> {
        let starts = self.text().1;
        let mut first = State { tokens: [1, 1, 0], ..State::default() };
        first.positions[0] = Some(0);
        let mut races = BTreeSet::new();
        let mut seen = HashSet::new();
        let mut open = vec![first];
        while let Some(state) = open.pop() {
            for (thread, start) in starts.iter().enumerate() {
                open.extend(self.step(&state, thread, *start, &mut races).filter(|next| seen.insert(next.clone())));
            }
        }
        races
    }

    fn step(&self, state: &State, thread: usize, start: u32, races: &mut BTreeSet<[u32; 2]>) -> Option<State> {
        let at = state.positions[thread]?;
        let line = *self.threads[thread].get(at)?;
        let mut next = state.clone();
        next.positions[thread] = Some(at + 1);
        next.clocks[thread][thread] += 1;
        let own = state.locals[thread];
        let mut access = |next: &mut State, cell: usize, writes: bool| {
            let new = Access { cell, writes, thread, time: next.clocks[thread][thread], line: start + at as u32 };
            for old in next.history.iter().filter(|old| old.cell == cell && (old.writes || writes)) {
                if old.time > next.clocks[thread][old.thread] {
                    races.insert([old.line.min(new.line), old.line.max(new.line)]);
                }
            }
            next.history.insert(new);
        };
        match line {
            Line::Write(cell, value) => {
                access(&mut next, cell, true);
                next.cells[cell] = value;
            }
            Line::WriteAtT => {
                access(&mut next, own.into(), true);
                next.cells[usize::from(own)] = 1;
            }
            Line::Read(cell) => {
                access(&mut next, cell, false);
                next.locals[thread] = state.cells[cell];
            }
            Line::Print(cell) => access(&mut next, cell, false),
            Line::Assert(value) if own == value => return None,
            Line::If(length) if own == 0 => next.positions[thread] = Some(at + length + 2),
            Line::Assert(_) | Line::If(_) | Line::End => {}
            Line::Take(lock) => {
                next.tokens[lock] = state.tokens[lock].checked_sub(1)?;
                next.clocks[thread] = latest(next.clocks[thread], state.released[lock]);
            }
            Line::Give(lock) => {
                next.tokens[lock] += 1;
                next.released[lock] = latest(next.clocks[thread], state.released[lock]);
            }
            Line::Create(child) => {
                next.positions[child] = Some(0);
                next.clocks[child] = next.clocks[thread];
            }
            Line::Join(child) if state.positions[child] != Some(self.threads[child].len()) => return None,
            Line::Join(child) => next.clocks[thread] = latest(next.clocks[thread], state.clocks[child]),
        }
        Some(next)
    }
}

type Clock = [u8; MOST_THREADS];

fn latest(one: Clock, other: Clock) -> Clock {
    std::array::from_fn(|thread| one[thread].max(other[thread]))
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Access {
    cell: usize,
    writes: bool,
    thread: usize,
    time: u8,
    line: u32,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct State {
    positions: [Option<usize>; MOST_THREADS],
    locals: [u8; MOST_THREADS],
    cells: [u8; CELLS],
    /// How often each lock can be taken.
    tokens: [u8; LOCKS],
    clocks: [Clock; MOST_THREADS],
    released: [Clock; LOCKS],
    history: BTreeSet<Access>,
}
