//! The prover against a search of the explicit graph of states.

use fastrand::Rng;

use super::*;

const LATCHES: usize = 4;
const STATES: usize = 1 << LATCHES;

/// A disjunction of cubes over the bits of a state and its successor, each as a mask and the values under it.
struct Condition(Vec<(usize, usize)>);

impl Condition {
    fn random(rng: &mut Rng, cubes: usize, bits: usize) -> Self {
        let mut mask = || (rng.usize(..) | rng.usize(..) & rng.usize(..)) % (1 << bits);
        Self((0..cubes).map(|_| (mask(), mask())).collect())
    }

    fn holds(&self, from: usize, to: usize) -> bool {
        self.0.iter().any(|&(mask, values)| ((from | to << LATCHES) ^ values) & mask == 0)
    }

    fn lit(&self, circuit: &mut Circuit, inputs: &[Lit]) -> Lit {
        let cube = |&(mask, values): &(usize, usize)| {
            let read = inputs.iter().enumerate().filter(|(bit, _)| mask >> bit & 1 == 1);
            circuit.all(read.map(|(bit, input)| input.negated_if(values >> bit & 1 == 0)))
        };
        let cubes: Vec<Lit> = self.0.iter().map(cube).collect();
        circuit.any(cubes)
    }
}

struct Graph {
    initial: Condition,
    step: Condition,
    fairness: Vec<Condition>,
}

impl Graph {
    fn random(rng: &mut Rng) -> Self {
        let cubes = rng.usize(2..9);
        let fairness = (0..rng.usize(..4)).map(|_| Condition::random(rng, 3, 2 * LATCHES)).collect();
        Self { initial: Condition::random(rng, 1, LATCHES), step: Condition::random(rng, cubes, 2 * LATCHES), fairness }
    }

    /// Whether some reachable state lies on a cycle, and for each condition on one with a step that meets it.
    fn has_fair_path(&self) -> bool {
        let pairs = || (0..STATES).flat_map(|from| (0..STATES).map(move |to| (from, to)));
        let mut leads = [[false; STATES]; STATES];
        pairs().for_each(|(from, to)| leads[from][to] = from == to || self.step.holds(from, to));
        for via in 0..STATES {
            pairs().for_each(|(from, to)| leads[from][to] |= leads[from][via] && leads[via][to]);
        }
        (0..STATES).any(|state| {
            let around =
                || pairs().filter(|&(from, to)| leads[state][from] && self.step.holds(from, to) && leads[to][state]);
            (0..STATES).any(|start| self.initial.holds(start, 0) && leads[start][state])
                && around().next().is_some()
                && self.fairness.iter().all(|condition| around().any(|(from, to)| condition.holds(from, to)))
        })
    }

    fn prover(&self) -> Prover {
        let mut circuit = Circuit::default();
        let mut system = System::new(&mut circuit);
        let inputs: Vec<Lit> = (0..2 * LATCHES).map(|_| circuit.input()).collect();
        (0..LATCHES).for_each(|index| system.add_latch(inputs[index], inputs[LATCHES + index]));
        system.require_initially(self.initial.lit(&mut circuit, &inputs));
        system.require_always(self.step.lit(&mut circuit, &inputs));
        for condition in &self.fairness {
            let condition = condition.lit(&mut circuit, &inputs);
            let eventually = system.until(&mut circuit, Lit::TRUE, condition, true);
            system.require_always(eventually);
        }
        Prover::new(circuit, system, Backend::default())
    }
}

/// Stops the prover often, as its callers do.
fn proof_of(mut prover: Prover, attempts: u64) -> Option<Proof> {
    (1..=attempts).find_map(|attempt| prover.prove(&Budget::of_polls(8 * attempt)).ok())
}

fn is_valid(proof: &mut Proof) -> bool {
    proof.is_valid(|| CircuitSolver::new(Backend::Batsat), &Budget::unlimited()).unwrap()
}

#[test]
fn proves_just_the_systems_that_have_no_fair_path() {
    let rng = &mut Rng::with_seed(1);
    let mut proofs = 0;
    let mut counted = 0;
    for case in 0..600 {
        let graph = Graph::random(rng);
        let has_path = graph.has_fair_path();
        let proof = proof_of(graph.prover(), if has_path { 10 } else { 100 });
        assert_eq!(proof.is_none(), has_path, "case {case}");
        if let Some(mut proof) = proof {
            assert!(is_valid(&mut proof), "case {case}");
            proofs += 1;
            counted += usize::from(!proof.settled.is_empty());
        }
    }
    assert!((100..500).contains(&proofs) && counted > 10, "{proofs} proofs, {counted} with settled latches");
}

#[test]
fn a_damaged_proof_is_refused() {
    let rng = &mut Rng::with_seed(2);
    let graphs = std::iter::repeat_with(|| Graph::random(rng)).filter(|graph| !graph.has_fair_path());
    let mut proofs = graphs.filter_map(|graph| proof_of(graph.prover(), 100));
    let mut with_lemmas = proofs.find(|proof| proof.unreachable.len() > 1).unwrap();
    with_lemmas.unreachable.clear();
    assert!(!is_valid(&mut with_lemmas));
    let mut with_findings = proofs.find(|proof| !proof.settled.is_empty()).unwrap();
    with_findings.settled[0].impossible = Lit::TRUE;
    assert!(!is_valid(&mut with_findings));
}
