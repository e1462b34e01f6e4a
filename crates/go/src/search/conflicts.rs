//! Whether the [transactions](crate::machine::Transaction) of one state could hide a race.

use smallscope_explore::Access;

use crate::machine::{Hold, Machine, State, object_of};

struct Use {
    group: usize,
    hold: Option<Hold>,
    access: Access,
}

#[derive(Default)]
pub(super) struct Conflicts {
    /// Empty until a step has made a transaction. Then what every group is parked at, and the transactions so far.
    uses: Vec<Use>,
    /// Where those of the latest step start.
    latest: usize,
    buffer: Vec<Access>,
}

impl Conflicts {
    pub fn clear(&mut self) {
        self.uses.clear();
        self.latest = 0;
    }

    pub fn begin_step(&mut self) {
        self.latest = self.uses.len();
    }

    /// The objects that the latest step has used, besides those that it was parked at.
    pub fn objects(&self) -> impl Iterator<Item = u32> {
        self.uses[self.latest..].iter().map(|used| object_of(&used.access))
    }

    /// Takes the machine's transaction, which `group` has made from `state`.
    pub fn add(&mut self, machine: &mut Machine, state: &mut State, group: usize) {
        if machine.transaction.accesses.is_empty() {
            return;
        }
        if self.uses.is_empty() {
            self.add_pending(machine, state);
        }
        let hold = machine.transaction.hold;
        let first = self.uses.len();
        self.uses.extend(machine.transaction.accesses.iter().map(|&access| Use { group, hold, access }));
        let has_twin = state.groups[group].count > 1;
        let is_kept_apart = |other: &Use| hold.zip(other.hold).is_some_and(|(mine, theirs)| mine.excludes(theirs));
        let mut rivals = self.uses.iter().filter(|other| (has_twin || other.group != group) && !is_kept_apart(other));
        if rivals.any(|rival| self.uses[first..].iter().any(|own| own.access.conflicts_with(&rival.access))) {
            machine.forbid_transactions();
        }
    }

    fn add_pending(&mut self, machine: &mut Machine, state: &mut State) {
        std::mem::swap(&mut machine.state, state);
        for group in 0..machine.state.groups.len() {
            machine.pending_accesses(group, &mut self.buffer);
            self.uses.extend(self.buffer.drain(..).map(|access| Use { group, hold: None, access }));
        }
        std::mem::swap(&mut machine.state, state);
        self.latest = self.uses.len();
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use smallscope_core::Budget;
    use smallscope_explore::{Exhaustive, Outcome, Reduction};

    use crate::Properties;
    use crate::machine::Timing;
    use crate::program::Source;
    use crate::search::system::GoSystem;
    use crate::tests::{machine, program, reference};
    use crate::verbs::GoCheckOptions;

    /// `x` and `*p` mostly under `m`, and `y` mostly under `n`.
    fn statement(random: &mut Rng) -> String {
        match random.u8(..16) {
            0..=3 => "m.Lock(); *p = x; x++; m.Unlock()",
            4 | 5 => "n.Lock(); y++; y++; n.Unlock()",
            6 | 7 => "n.RLock(); if y % 2 == 1 { panic(0) }; n.RUnlock()",
            8 => "m.Lock(); if *p == 1 { n.Lock(); y += x; n.Unlock() }; m.Unlock()",
            9 => "m.Lock(); if x == 2 { p = new(int) }; m.Unlock()",
            10 => "n.RLock(); if y == 2 { y = 0 }; n.RUnlock()",
            11 => "n.Lock(); if y == 2 { x = 0 }; n.Unlock()",
            12 => "m.Lock(); q := p; was := x; m.Unlock(); if was == 1 { _ = *q }",
            13 => "m.Lock(); if x == 1 { go func() { _ = x }(); x++ }; m.Unlock()",
            14 => "own := new(int); go func() { _ = own }(); *own = 1; if *own == 1 { _ = y }",
            _ => "m.Lock(); x++; select { case c <- 1: default: <-c }; x--; m.Unlock()",
        }
        .to_owned()
    }

    /// Whether the complete search alone finds no bug, and whether it could keep its transactions.
    fn prove(text: &str) -> (bool, bool) {
        let compiled = crate::compile_alone(text, &GoCheckOptions::default()).unwrap();
        let mut machine = machine(&compiled, Timing::Punctual);
        let budget = Budget::unlimited();
        machine.inputs.economise_from_the_start();
        loop {
            machine.restart();
            let mut system = GoSystem::new(&mut machine, Properties::ALL, &budget);
            let mut search = Exhaustive::new(&mut system, Reduction::Stubborn).watching_races();
            let is_complete = search.run(&mut system, usize::MAX, &budget).unwrap() == Outcome::Complete;
            if machine.ran_as_assumed() {
                return (is_complete, !machine.inputs.is_needed(Source::ORDER));
            }
            machine.writes.learn();
            machine.inputs.learn();
        }
    }

    #[test]
    fn transactions_hide_no_bug() {
        let mut random = Rng::with_seed(5);
        let mut safe = 0;
        let mut given_up = 0;
        let rounds = std::env::var("SMALLSCOPE_ROUNDS").map_or(80, |rounds| rounds.parse().unwrap());
        for _ in 0..rounds {
            let [first, second, third, fourth] = [(); 4].map(|()| statement(&mut random));
            let twins = random.u8(1..=2);
            let text = program(&format!(
                "x, y, p, c := 0, 0, new(int), make(chan int, 1); var m sync.Mutex; var n sync.RWMutex
                for range {twins} {{ go func() {{ {first} }}() }}; go func() {{ {{ {second} }}; {third} }}(); {fourth}"
            ));
            let (is_safe, has_transactions) = prove(&text);
            assert_eq!(is_safe, reference::bugs(&text).is_empty(), "{text}");
            assert!(has_transactions || !is_safe, "there is no race in {text}");
            safe += usize::from(is_safe);
            given_up += usize::from(!has_transactions);
        }
        assert!(safe.min(given_up) >= rounds / 10, "{safe} of {rounds} are safe, and {given_up} had a conflict");
    }
}
