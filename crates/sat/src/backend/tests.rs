//! Every solver against brute force, against formulas whose answer is known, and against each other.

use fastrand::Rng;
use smallscope_core::{Budget, OneWorker, Stop, Workers};

use crate::cdcl::{Cdcl, Schedule};
#[cfg(feature = "cadical")]
use crate::relay::Relay;
use crate::team::Team;
use crate::{Backend, Effort, Lit, Solver};

/// Solvers that are all told the same, and whose every model is checked.
struct Panel {
    solvers: Vec<(&'static str, Box<dyn Solver>)>,
    variables: usize,
    clauses: Vec<Vec<Lit>>,
}

fn solvers() -> Vec<(&'static str, Box<dyn Solver>)> {
    let eager = |name, eliminate_interval| -> (_, Box<dyn Solver>) {
        (name, Box::new(Cdcl::with_schedule(Schedule::eager(eliminate_interval))))
    };
    let eager = [eager("always eliminating", 0), eager("often eliminating", 9), eager("never eliminating", u64::MAX)];
    let team = || Team::eager(Cdcl::with_schedule(Schedule::eager(9)));
    let teams: Vec<(_, Box<dyn Solver>)> = vec![
        ("soon dividing", Box::new(team())),
        #[cfg(feature = "cadical")]
        ("soon handing over", Box::new(Relay::eager(team()))),
    ];
    Backend::ALL.iter().map(|backend| (backend.name(), backend.solver())).chain(eager).chain(teams).collect()
}

impl Panel {
    fn new(variables: usize) -> Self {
        let mut panel = Self { solvers: solvers(), variables: 0, clauses: Vec::new() };
        for _ in 0..variables {
            panel.new_variable();
        }
        panel
    }

    fn new_variable(&mut self) -> Lit {
        let lit = Lit::positive(self.variables);
        self.variables += 1;
        for (name, solver) in &mut self.solvers {
            assert_eq!(solver.new_variable(), lit, "{name}");
        }
        lit
    }

    fn add(&mut self, clause: &[Lit]) {
        self.solvers.iter_mut().for_each(|(_, solver)| solver.add_clause(clause));
        self.clauses.push(clause.to_vec());
    }

    fn random_lits(&self, rng: &mut Rng, count: usize) -> Vec<Lit> {
        let lit = |_| {
            let lit = Lit::positive(rng.usize(..self.variables));
            if rng.bool() { lit } else { !lit }
        };
        (0..count).map(lit).collect()
    }

    /// A random conjunction or exclusive or. Some conjunctions are encoded in one direction only.
    fn add_gate(&mut self, rng: &mut Rng) {
        let width = rng.usize(2..5);
        let inputs = self.random_lits(rng, width);
        let gate = self.new_variable();
        let kind = rng.u8(..6);
        if kind == 0 {
            let a = inputs[0];
            let b = inputs[1];
            [[!gate, a, b], [!gate, !a, !b], [gate, !a, b], [gate, a, !b]].iter().for_each(|clause| self.add(clause));
            return;
        }
        if kind != 1 {
            inputs.iter().for_each(|&input| self.add(&[!gate, input]));
        }
        if kind != 2 {
            self.add(&inputs.iter().map(|&input| !input).chain([gate]).collect::<Vec<_>>());
        }
    }

    /// Says that one more pigeon than there are holes has a hole to itself, if the returned literal holds.
    fn add_pigeonhole(&mut self, holes: usize) -> Lit {
        let crowded = self.new_variable();
        let pigeons: Vec<Vec<Lit>> = (0..=holes).map(|_| (0..holes).map(|_| self.new_variable()).collect()).collect();
        for (index, pigeon) in pigeons.iter().enumerate() {
            self.add(&[pigeon.as_slice(), &[!crowded]].concat());
            for other in &pigeons[..index] {
                pigeon.iter().zip(other).for_each(|(&a, &b)| self.add(&[!a, !b]));
            }
        }
        crowded
    }

    fn solve(&mut self, assumptions: &[Lit]) -> bool {
        let mut verdicts = Vec::new();
        for (name, solver) in &mut self.solvers {
            let effort = Effort { budget: &Budget::unlimited(), workers: &OneWorker, polls: u64::MAX };
            let satisfiable = solver.advance(assumptions, effort).unwrap().unwrap();
            if satisfiable {
                assert!(assumptions.iter().all(|&lit| solver.value(lit) && !solver.value(!lit)), "{name}");
                assert!(self.clauses.iter().all(|clause| clause.iter().any(|&lit| solver.value(lit))), "{name}");
            }
            verdicts.push((*name, satisfiable));
        }
        assert!(verdicts.iter().all(|verdict| verdict.1 == verdicts[0].1), "{verdicts:?}");
        verdicts[0].1
    }

    fn count_by_brute_force(&self, assumptions: &[Lit]) -> usize {
        let is_model = |bits: &u32| {
            let holds = |lit: &Lit| (bits >> lit.variable() & 1 == 1) != lit.is_negated();
            assumptions.iter().all(holds) && self.clauses.iter().all(|clause| clause.iter().any(holds))
        };
        (0..1 << self.variables).filter(is_model).count()
    }

    /// Interleaves new clauses, gates, hints and interrupted calls, and has `check` solve under random assumptions.
    fn grow(&mut self, rng: &mut Rng, steps: usize, most_variables: usize, check: impl Fn(&mut Self, &[Lit])) {
        for _ in 0..steps {
            let count = rng.usize(..4);
            let lits = self.random_lits(rng, count);
            match rng.u8(..20) {
                0..3 => check(self, &lits),
                3..8 if self.variables < most_variables => self.add_gate(rng),
                8 => {
                    let polls = rng.u64(..30);
                    for (_, solver) in &mut self.solvers {
                        lits.iter().for_each(|&lit| solver.prefer(lit));
                        assert!(matches!(solver.solve(&lits, &Budget::of_polls(polls)), Ok(_) | Err(Stop::Timeout)));
                    }
                }
                _ => {
                    let width = if rng.u8(..100) == 0 { 1 } else { [2, 3, 3, 3, 3, 4, 4, 6][rng.usize(..8)] };
                    self.add(&self.random_lits(rng, width));
                }
            }
        }
    }
}

fn seeds(count: u64) -> impl Iterator<Item = Rng> {
    (0..count).map(Rng::with_seed)
}

#[test]
fn names_select_their_back_ends() {
    for &backend in Backend::ALL {
        assert_eq!(Backend::from_name(backend.name()), Some(backend));
    }
    assert_eq!(Backend::from_name("oracle"), None);
}

#[test]
fn degenerate_clauses_and_assumptions_mean_what_they_say() {
    assert!(Panel::new(0).solve(&[]));
    let mut panel = Panel::new(0);
    let [a, b, unused] = [(); 3].map(|()| panel.new_variable());
    panel.add(&[a, !a]);
    panel.add(&[b, b]);
    assert!(panel.solve(&[!a, !a, b, b, unused]));
    assert!(!panel.solve(&[a, !a]));
    assert!(!panel.solve(&[!b]));
    assert!(panel.solve(&[]));
    panel.add(&[]);
    assert!(!panel.solve(&[]));
    assert!(!panel.solve(&[a]));
}

#[test]
fn incremental_verdicts_match_brute_force() {
    for mut rng in seeds(400) {
        Panel::new(rng.usize(3..9)).grow(&mut rng, 60, 11, |panel, assumptions| {
            assert_eq!(panel.solve(assumptions), panel.count_by_brute_force(assumptions) > 0);
        });
    }
}

#[test]
fn a_core_is_refuted_by_itself() {
    for mut rng in seeds(100) {
        Panel::new(6).grow(&mut rng, 30, 10, |panel, assumptions| {
            for index in 0..panel.solvers.len() {
                let (name, solver) = &mut panel.solvers[index];
                let name = *name;
                if let (Ok(false), Some(core)) = (solver.solve(assumptions, &Budget::unlimited()), solver.core()) {
                    assert!(core.iter().all(|lit| assumptions.contains(lit)), "{name}");
                    assert_eq!(panel.count_by_brute_force(&core), 0, "{name}");
                }
            }
        });
    }
}

/// Runs every task on a thread of its own.
struct Threads;

impl Workers for Threads {
    fn count(&self) -> usize {
        8
    }

    fn run(&self, tasks: usize, task: &(dyn Fn(usize) + Sync)) {
        std::thread::scope(|scope| (0..tasks).rev().for_each(|index| drop(scope.spawn(move || task(index)))));
    }
}

#[test]
fn a_team_finds_the_same_model_on_any_threads() {
    for mut rng in seeds(6) {
        let panel = Panel::new(40);
        let clauses: Vec<_> = (0..160).map(|_| panel.random_lits(&mut rng, 3)).collect();
        let model = |team: &mut dyn Solver, workers: &dyn Workers| {
            let variables: Vec<Lit> = (0..panel.variables).map(|_| team.new_variable()).collect();
            clauses.iter().for_each(|clause| team.add_clause(clause));
            let verdict = team.advance(&[], Effort { budget: &Budget::unlimited(), workers, polls: u64::MAX });
            (verdict == Ok(Some(true))).then(|| variables.iter().map(|&lit| team.value(lit)).collect::<Vec<_>>())
        };
        let plain = || Team::eager(Cdcl::default());
        assert_eq!(model(&mut plain(), &Threads), model(&mut plain(), &OneWorker));
        #[cfg(feature = "cadical")]
        assert_eq!(model(&mut Relay::eager(plain()), &Threads), model(&mut Relay::eager(plain()), &OneWorker));
    }
}

#[test]
fn solvers_agree_on_growing_circuits() {
    for mut rng in seeds(60) {
        let mut panel = Panel::new(rng.usize(20..70));
        for _ in 0..3 * panel.variables {
            panel.add(&panel.random_lits(&mut rng, 3));
        }
        panel.grow(&mut rng, 400, 150, |panel, assumptions| {
            panel.solve(assumptions);
        });
    }
}

#[test]
fn blocking_clauses_enumerate_every_model_once() {
    for mut rng in seeds(60) {
        let mut panel = Panel::new(7);
        panel.grow(&mut rng, 20, 11, |_, _| {});
        let assumptions = panel.random_lits(&mut rng, 1);
        let expected = panel.count_by_brute_force(&assumptions);
        for (name, solver) in &mut panel.solvers {
            let mut count = 0;
            while solver.solve(&assumptions, &Budget::unlimited()).unwrap() {
                let lits = (0..panel.variables).map(Lit::positive);
                let blocking: Vec<Lit> = lits.map(|lit| if solver.value(lit) { !lit } else { lit }).collect();
                solver.add_clause(&blocking);
                count += 1;
                assert!(count <= expected, "{name}");
            }
            assert_eq!(count, expected, "{name}");
        }
    }
}

#[test]
fn a_model_outlives_later_clauses() {
    let mut panel = Panel::new(0);
    let [a, b] = [(); 2].map(|()| panel.new_variable());
    assert!(panel.solve(&[a, !b]));
    panel.add(&[!a]);
    panel.add(&[b]);
    assert!(panel.solvers.iter().all(|(_, solver)| solver.value(a) && solver.value(!b)));
}

#[test]
fn a_stopped_solver_goes_on_to_the_right_answer() {
    let mut panel = Panel::new(0);
    let hopeless = panel.add_pigeonhole(14);
    let feasible = panel.add_pigeonhole(6);
    for (name, solver) in &mut panel.solvers {
        assert_eq!(solver.solve(&[hopeless], &Budget::of_polls(5)), Err(Stop::Timeout), "{name}");
        assert_eq!(solver.solve(&[], &Budget::new(usize::MAX, || Some(Stop::Cancelled))), Err(Stop::Cancelled));
        assert_eq!(solver.solve(&[hopeless], &Budget::new(100, || None)), Err(Stop::Memory), "{name}");
    }
    panel.add(&[!hopeless]);
    assert!(!panel.solve(&[feasible]));
    assert!(panel.solve(&[]));
}

#[test]
fn hints_choose_the_model_where_the_clauses_allow() {
    let mut rng = Rng::with_seed(0);
    let mut panel = Panel::new(12);
    (0..60).for_each(|_| panel.add_gate(&mut rng));
    let is_ours = |name: &str| Backend::from_name(name).is_none_or(|backend| backend == Backend::Cdcl);
    panel.solvers.retain(|(name, _)| is_ours(name));
    for _ in 0..20 {
        assert!(panel.solve(&[]));
        let hints: Vec<Lit> = (0..12).map(Lit::positive).map(|lit| if rng.bool() { lit } else { !lit }).collect();
        for (name, solver) in &mut panel.solvers {
            hints.iter().for_each(|&lit| solver.prefer(lit));
            assert_eq!(solver.solve(&[], &Budget::unlimited()), Ok(true));
            assert!(hints.iter().all(|&lit| solver.value(lit)), "{name}");
        }
    }
}
