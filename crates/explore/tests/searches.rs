//! Every search against a naive one, on random automata that share a few cells.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use fastrand::Rng;
use smallscope_core::{Budget, Stop};
use smallscope_explore::{
    Access, End, Exhaustive, Outcome, Reduction, Replayed, Successors, System, Threads, race_in, replay, shortest,
    shortest_race, walk,
};

const CELLS: usize = 5;
const PLACES: u8 = 5;
const FAILURE: u8 = PLACES;

/// If the cell holds `expects`, or that is absent, the thread may write `writes` there and go to `target`.
struct Edge {
    cell: usize,
    expects: Option<u8>,
    writes: Option<u8>,
    target: u8,
}

/// A state is the cells, then each thread's place.
struct Automata {
    edges: Vec<Vec<Vec<Edge>>>,
    state: Vec<u8>,
    /// For each end, the threads that never move in it, with their places.
    ends: BTreeSet<Vec<(usize, u8)>>,
}

impl Automata {
    fn random(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let mut edge = |thread: usize, place: u8| Edge {
            cell: (thread + random.usize(0..2)) % CELLS,
            expects: (random.u8(0..3) == 0).then(|| random.u8(0..2)),
            writes: random.bool().then(|| random.u8(0..2)),
            target: match random.u8(0..40) {
                0 if place > 1 => FAILURE,
                0..8 => random.u8(0..PLACES),
                _ => (place + 1).min(PLACES - 1),
            },
        };
        let mut edges_at = |thread: usize, place: u8| {
            let count = if place == PLACES - 1 { (seed as usize + thread) % 2 } else { 1 + usize::from(place == 1) };
            (0..count).map(|_| edge(thread, place)).collect()
        };
        let edges = (0..4).map(|thread| (0..PLACES).map(|place| edges_at(thread, place)).collect()).collect();
        Self { edges, state: Vec::new(), ends: BTreeSet::new() }
    }

    /// `None` stands for a failure.
    fn successors(&self, state: &[u8], thread: usize) -> Vec<Option<Vec<u8>>> {
        let edges = self.edges[thread][state[CELLS + thread] as usize].iter();
        let open = edges.filter(|edge| edge.expects.is_none_or(|value| state[edge.cell] == value));
        open.map(|edge| {
            let mut next = state.to_vec();
            next[edge.cell] = edge.writes.unwrap_or(next[edge.cell]);
            next[CELLS + thread] = edge.target;
            (edge.target != FAILURE).then_some(next)
        })
        .collect()
    }

    /// Only the edges from one late place are plain, so that some systems have no race.
    fn pending(&self, state: &[u8], thread: usize) -> impl Iterator<Item = Access> {
        let place = state[CELLS + thread];
        self.edges[thread][place as usize].iter().map(move |edge| Access {
            start: edge.cell as u64,
            len: 1,
            writes: edge.writes.is_some(),
            is_atomic: place != 3 || thread % 2 == 1,
            label: 0,
        })
    }

    fn has_race(&self, state: &[u8]) -> bool {
        let clash = |a: Access, b: Access| a.start == b.start && (a.writes || b.writes) && !a.is_atomic;
        let mut pairs = (0..self.edges.len()).flat_map(|one| (0..self.edges.len()).map(move |other| (one, other)));
        pairs.any(|(one, other)| {
            one != other && self.pending(state, one).any(|a| self.pending(state, other).any(|b| clash(a, b)))
        })
    }

    fn still_threads(&self, states: &[&[u8]]) -> Vec<(usize, u8)> {
        let is_still = |&thread: &usize| states.iter().all(|state| self.successors(state, thread).is_empty());
        (0..self.edges.len()).filter(is_still).map(|thread| (thread, states[0][CELLS + thread])).collect()
    }

    /// The distance of each state that can be reached from `start`, and of the nearest failure.
    fn reach(&self, start: &[u8]) -> (BTreeMap<Vec<u8>, usize>, Option<usize>) {
        let mut distances = BTreeMap::new();
        let mut failure = None;
        let mut queue = VecDeque::from([(Some(start.to_vec()), 0)]);
        while let Some((state, distance)) = queue.pop_front() {
            match state {
                None => failure = failure.or(Some(distance)),
                Some(state) if !distances.contains_key(&state) => {
                    let next = (0..self.edges.len()).flat_map(|thread| self.successors(&state, thread));
                    queue.extend(next.map(|next| (next, distance + 1)));
                    distances.insert(state, distance);
                }
                Some(_) => {}
            }
        }
        (distances, failure)
    }
}

impl System for Automata {
    type Word = u8;
    type Fault = ();

    fn initial(&mut self) -> Vec<u8> {
        vec![0; CELLS + self.edges.len()]
    }

    fn enter(&mut self, state: &[u8]) -> usize {
        self.state = state.to_vec();
        self.edges.len()
    }

    fn step(&mut self, thread: usize, successors: &mut Successors<u8, ()>) {
        for next in self.successors(&self.state, thread) {
            match next {
                Some(state) => successors.push(&state),
                None => successors.fail(()),
            }
        }
    }

    fn interferers(&mut self, thread: usize) -> Threads {
        let next = &self.edges[thread][self.state[CELLS + thread] as usize];
        let clashes = |a: &Edge| next.iter().any(|b| a.cell == b.cell && a.writes.or(b.writes).is_some());
        let others = (0..self.edges.len()).filter(|&other| self.edges[other].iter().flatten().any(clashes));
        others.fold(Threads::NONE, |set, other| set | Threads::only(other))
    }

    fn accesses(&mut self, thread: usize, accesses: &mut Vec<Access>) {
        accesses.extend(self.pending(&self.state, thread));
    }

    fn judge_end(&mut self, end: End<'_, u8>) -> Option<()> {
        let still = self.still_threads(&end.states().collect::<Vec<_>>());
        assert_eq!(end.spins(), still.len() < self.edges.len());
        self.ends.insert(still);
        None
    }
}

fn exhaust(system: &mut Automata, reduction: Reduction) -> (Outcome<()>, usize) {
    let mut search = Exhaustive::new(system, reduction);
    let mut pieces = (1..).map(|piece| search.run(system, piece * 7, &Budget::unlimited()).unwrap());
    (pieces.find(|outcome| *outcome != Outcome::Unfinished).unwrap(), search.states())
}

#[test]
fn searches_agree_with_the_naive_one() {
    let mut failing = 0;
    let mut all_states = 0;
    let mut reduced_states = 0;
    for seed in 0..300 {
        let system = &mut Automata::random(seed);
        let initial = system.initial();
        let (states, failure) = system.reach(&initial);
        let mut ends = Vec::new();
        for reduction in [Reduction::None, Reduction::Stubborn] {
            let nearest = shortest(system, reduction, usize::MAX, &Budget::unlimited()).unwrap();
            if let (Outcome::Found(finding), Reduction::None) = (&nearest, reduction) {
                assert_eq!(Some(finding.moves.len()), failure, "seed {seed}");
            }
            system.ends.clear();
            let (complete, stored) = exhaust(system, reduction);
            ends.push(system.ends.clone());
            for outcome in [nearest, complete] {
                match outcome {
                    Outcome::Found(finding) => {
                        assert_eq!(replay(system, &finding.moves, |_, _, _| {}), Replayed::Fault(()), "seed {seed}");
                    }
                    other => assert_eq!((other, failure), (Outcome::Complete, None), "seed {seed}"),
                }
            }
            match reduction {
                _ if failure.is_some() => failing += 1,
                Reduction::None => {
                    assert_eq!(stored, states.len(), "seed {seed}");
                    all_states += stored;
                }
                Reduction::Stubborn => reduced_states += stored,
            }
        }
        if failure.is_none() {
            assert_eq!(ends[0], ends[1], "seed {seed}");
        }
    }
    assert!(failing > 50 && reduced_states < all_states * 3 / 4, "{failing} {reduced_states} {all_states}");
}

#[test]
fn surveys_change_no_answer() {
    let budget = &Budget::unlimited();
    for seed in 0..300 {
        let system = &mut Automata::random(seed);
        let mut plain = Exhaustive::new(system, Reduction::Stubborn).watching_races();
        let mut outcomes = std::iter::repeat_with(|| plain.run(system, usize::MAX, budget).unwrap());
        let expected = outcomes.find(|outcome| *outcome != Outcome::Unfinished).unwrap();
        let ends = std::mem::take(&mut system.ends);

        let scout = &mut Automata::random(seed);
        let mut search = Exhaustive::new(system, Reduction::Stubborn).watching_races();
        let mut outcome = Outcome::Unfinished;
        while outcome == Outcome::Unfinished {
            outcome = search.run(system, search.states() + 2, budget).unwrap();
            for _ in 0..seed % 5 {
                if let (Outcome::Unfinished, Some(task)) = (&outcome, search.tasks(1).pop()) {
                    let survey = search.survey(scout, &task);
                    outcome = search.adopt(system, survey, budget).unwrap();
                }
            }
        }
        let race = search.take_race();
        if let Some(race) = &race {
            let Replayed::State(end) = replay(system, &race.moves, |_, _, _| {}) else { panic!("seed {seed}") };
            assert!(system.has_race(&end), "seed {seed}");
        }
        if let Outcome::Found(finding) = outcome {
            assert_eq!(replay(system, &finding.moves, |_, _, _| {}), Replayed::Fault(()), "seed {seed}");
        } else {
            assert_eq!((outcome, &system.ends), (expected, &ends), "seed {seed}");
            assert_eq!(race.is_some(), plain.take_race().is_some(), "seed {seed}");
        }
    }
}

#[test]
fn ends_are_the_states_that_can_always_be_reached_again() {
    let mut compared = 0;
    for seed in 0..200 {
        let system = &mut Automata::random(seed);
        let initial = system.initial();
        let (states, failure) = system.reach(&initial);
        if failure.is_some() || states.len() > 150 {
            continue;
        }
        let futures: BTreeMap<_, _> = states.keys().map(|state| (state, system.reach(state).0)).collect();
        let ends = futures.iter().filter(|(state, future)| future.keys().all(|to| futures[to].contains_key(**state)));
        let still = ends.map(|(_, end)| system.still_threads(&end.keys().map(Vec::as_slice).collect::<Vec<_>>()));
        let expected: BTreeSet<_> = still.collect();
        exhaust(system, Reduction::Stubborn);
        assert_eq!(system.ends, expected, "seed {seed}");
        compared += 1;
    }
    assert!(compared > 20, "{compared}");
}

#[test]
fn no_reduction_hides_a_race() {
    let mut counts = [0, 0];
    for seed in 0..400 {
        let system = &mut Automata::random(seed);
        let initial = system.initial();
        let (states, None) = system.reach(&initial) else { continue };
        let distance = states.iter().filter(|(state, _)| system.has_race(state)).map(|(_, distance)| *distance).min();
        counts[usize::from(distance.is_some())] += 1;
        for reduction in [Reduction::None, Reduction::Stubborn] {
            let nearest = match shortest_race(system, reduction, usize::MAX, &Budget::unlimited()).unwrap() {
                Outcome::Found(finding) => Some(finding),
                _ => None,
            };
            if reduction == Reduction::None {
                assert_eq!(nearest.as_ref().map(|finding| finding.moves.len()), distance, "seed {seed}");
            }
            let mut search = Exhaustive::new(system, reduction).watching_races();
            while search.run(system, usize::MAX, &Budget::unlimited()).unwrap() != Outcome::Complete {}
            assert_eq!(search.states(), exhaust(system, reduction).1, "seed {seed}");
            for finding in [nearest, search.take_race()] {
                assert_eq!(finding.is_some(), distance.is_some(), "seed {seed}");
                let Some(finding) = finding else { continue };
                let Replayed::State(end) = replay(system, &finding.moves, |_, _, _| {}) else { panic!("seed {seed}") };
                assert!(system.has_race(&end), "seed {seed}");
                assert_eq!(race_in(system, &end), Some(finding.fault), "seed {seed}");
            }
        }
    }
    assert!(counts.iter().all(|count| *count > 30), "{counts:?}");
}

#[test]
fn walks_replay() {
    let mut found = 0;
    for seed in 0..300 {
        let system = &mut Automata::random(seed);
        if let Some(finding) = walk(system, seed, 100, &Budget::unlimited()).unwrap() {
            assert_eq!(replay(system, &finding.moves, |_, _, _| {}), Replayed::Fault(()));
            found += 1;
        }
    }
    assert!(found > 20, "{found}");
}

/// Many threads count up together; those past `cut_at` are cut.
struct Counter {
    value: u32,
    cut_at: u32,
}

impl System for Counter {
    type Word = u32;
    type Fault = ();

    fn initial(&mut self) -> Vec<u32> {
        vec![0]
    }

    fn enter(&mut self, state: &[u32]) -> usize {
        self.value = state[0];
        100
    }

    fn step(&mut self, _: usize, successors: &mut Successors<u32, ()>) {
        if self.value < self.cut_at { successors.push(&[self.value + 1]) } else { successors.cut() }
    }
}

#[test]
fn limits_are_never_taken_for_completion() {
    let run = |cut_at, budget: &Budget| {
        let system = &mut Counter { value: 0, cut_at };
        let outcome = Exhaustive::new(system, Reduction::Stubborn).run(system, usize::MAX, budget);
        assert_eq!(shortest(system, Reduction::Stubborn, usize::MAX, budget), outcome);
        outcome
    };
    assert_eq!(run(10, &Budget::unlimited()), Ok(Outcome::Cut));
    assert_eq!(run(u32::MAX, &Budget::new(1 << 16, || None)), Err(Stop::Memory));
    assert_eq!(run(u32::MAX, &Budget::of_polls(3)), Err(Stop::Timeout));
}
