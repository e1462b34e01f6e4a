//! Race verdicts against the memory model's own definition: every schedule of a small program is run with vector
//! clocks, by an interpreter that shares nothing with the machine.

use fastrand::Rng;

use super::{name_of, outcome_with, program};
use crate::verbs::GoCheckOptions;

const GOROUTINES: usize = 3;
type Clock = [u32; GOROUTINES];

#[derive(Clone, Copy, PartialEq)]
enum Op {
    Read(usize),
    Write(usize),
    /// Ends the goroutine unless the variable has been written to.
    ReturnUnless(usize),
    Lock,
    Unlock,
    ReadLock,
    ReadUnlock,
    Publish,
    ReturnUnlessPublished,
    /// On a channel with room for one value.
    Put,
    Take,
    Close,
    AwaitClose,
    Start(usize),
}

fn source(code: &[Vec<Op>], goroutine: usize) -> String {
    let statements = code[goroutine].iter().map(|op| match *op {
        Op::Read(variable) => format!("_ = {}", VARIABLES[variable]),
        Op::Write(variable) => format!("{} = 1", VARIABLES[variable]),
        Op::ReturnUnless(variable) => format!("if {} == 0 {{ return }}", VARIABLES[variable]),
        Op::Lock => "m.Lock()".to_owned(),
        Op::Unlock => "m.Unlock()".to_owned(),
        Op::ReadLock => "m.RLock()".to_owned(),
        Op::ReadUnlock => "m.RUnlock()".to_owned(),
        Op::Publish => "flag.Store(true)".to_owned(),
        Op::ReturnUnlessPublished => "if !flag.Load() { return }".to_owned(),
        Op::Put => "c <- 1".to_owned(),
        Op::Take => "<-c".to_owned(),
        Op::Close => "close(done)".to_owned(),
        Op::AwaitClose => "<-done".to_owned(),
        Op::Start(child) => format!("go func() {{ {} }}()", source(code, child)),
    });
    statements.collect::<Vec<_>>().join("; ")
}

const VARIABLES: [&str; 3] = ["global", "pair.a", "slice[1]"];

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Run {
    /// Nothing for a goroutine that has not started, or has returned early.
    positions: [Option<usize>; GOROUTINES],
    clocks: [Clock; GOROUTINES],
    /// For each variable, when each goroutine last read it and last wrote to it.
    reads: [Clock; VARIABLES.len()],
    writes: [Clock; VARIABLES.len()],
    has_writer: bool,
    readers: u32,
    unlocked: Clock,
    read_unlocked: Clock,
    published: Option<Clock>,
    buffer: Option<Clock>,
    taken: Clock,
    closed: Option<Clock>,
    has_raced: bool,
}

fn join(first: Clock, second: Clock) -> Clock {
    std::array::from_fn(|index| first[index].max(second[index]))
}

impl Run {
    /// `None` if the goroutine cannot move.
    fn after(&self, me: usize, code: &[Vec<Op>]) -> Option<Self> {
        let op = *code[me].get(self.positions[me]?)?;
        let mut next = self.clone();
        let mut now = self.clocks[me];
        now[me] += 1;
        let is_before = |then: Clock| join(then, now) == now;
        let mut returns = false;
        match op {
            Op::Read(variable) | Op::ReturnUnless(variable) => {
                next.has_raced |= !is_before(self.writes[variable]);
                next.reads[variable][me] = now[me];
                returns = op != Op::Read(variable) && self.writes[variable] == Clock::default();
            }
            Op::Write(variable) => {
                next.has_raced |= !is_before(join(self.reads[variable], self.writes[variable]));
                next.writes[variable][me] = now[me];
            }
            Op::Lock if self.has_writer || self.readers > 0 => return None,
            Op::Lock => (next.has_writer, now) = (true, join(now, join(self.unlocked, self.read_unlocked))),
            Op::Unlock => (next.has_writer, next.unlocked) = (false, now),
            Op::ReadLock if self.has_writer => return None,
            Op::ReadLock => (next.readers, now) = (self.readers + 1, join(now, self.unlocked)),
            Op::ReadUnlock => (next.readers, next.read_unlocked) = (self.readers - 1, join(now, self.read_unlocked)),
            Op::Publish => next.published = Some(now),
            Op::ReturnUnlessPublished => match self.published {
                Some(then) => now = join(now, then),
                None => returns = true,
            },
            Op::Put if self.buffer.is_some() => return None,
            Op::Put => {
                now = join(now, self.taken);
                next.buffer = Some(now);
            }
            Op::Take => {
                now = join(now, next.buffer.take()?);
                next.taken = now;
            }
            Op::Close => next.closed = Some(now),
            Op::AwaitClose => now = join(now, self.closed?),
            Op::Start(child) => (next.positions[child], next.clocks[child]) = (Some(0), now),
        }
        next.clocks[me] = now;
        next.positions[me] = self.positions[me].filter(|_| !returns).map(|position| position + 1);
        Some(next)
    }
}

fn has_race(code: &[Vec<Op>]) -> bool {
    let mut open = vec![Run { positions: [Some(0), None, None], ..Run::default() }];
    let mut seen = std::collections::HashSet::new();
    while let Some(run) = open.pop() {
        if run.has_raced {
            return true;
        }
        let next = (0..GOROUTINES).filter_map(|goroutine| run.after(goroutine, code));
        open.extend(next.filter(|next| seen.insert(next.clone())));
    }
    false
}

/// Most accesses are guarded in some way, so that whether two race turns on the details.
fn phrase(random: &mut Rng) -> Vec<Op> {
    let variable = random.usize(..VARIABLES.len());
    let access = if random.bool() { Op::Read(variable) } else { Op::Write(variable) };
    match random.u8(..14) {
        0..4 => vec![Op::Lock, access, Op::Unlock],
        4 | 5 => vec![Op::ReadLock, access, Op::ReadUnlock],
        6 => vec![Op::Lock, Op::ReturnUnless(variable), Op::Unlock, access],
        7 => vec![access, Op::Publish],
        8 => vec![Op::ReturnUnlessPublished, access],
        9 => vec![access, Op::Put],
        10 => vec![Op::Take, access],
        11 => vec![Op::Put, access, Op::Take],
        12 => vec![Op::AwaitClose, access],
        _ => vec![access],
    }
}

fn random_code(random: &mut Rng) -> Vec<Vec<Op>> {
    let mut phrases: Vec<Vec<Vec<Op>>> =
        (0..GOROUTINES).map(|_| (0..random.u8(1..3)).map(|_| phrase(random)).collect()).collect();
    for (goroutine, op) in [(0, Op::Start(1)), (random.usize(..2), Op::Start(2)), (random.usize(..3), Op::Close)] {
        let place = random.usize(..=phrases[goroutine].len());
        phrases[goroutine].insert(place, vec![op]);
    }
    phrases.into_iter().map(|phrases| phrases.concat()).collect()
}

#[test]
fn races_are_those_of_happens_before() {
    let property = Some(smallscope_verb::Property::Race);
    let rounds = std::env::var("SMALLSCOPE_ROUNDS").map_or(400, |rounds| rounds.parse().unwrap());
    let mut random = Rng::with_seed(11);
    let mut racy = 0;
    for _ in 0..rounds {
        let code = random_code(&mut random);
        let text = program(&format!(
            "var global int\nfunc main() {{\nvar m sync.RWMutex; var flag atomic.Bool; pair := &struct{{ a, b int }}{{}}\n\
             slice, c, done := []int{{0, 0}}, make(chan int, 1), make(chan int)\n{}\n}}",
            source(&code, 0)
        ));
        let found = name_of(&outcome_with(&text, &GoCheckOptions { property, ..GoCheckOptions::default() }));
        assert_eq!(found, if has_race(&code) { "race" } else { "safe" }, "{text}");
        racy += usize::from(found == "race");
    }
    assert!((rounds / 5..rounds * 4 / 5).contains(&racy), "{racy} of {rounds} race");
}
