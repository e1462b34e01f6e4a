//! The pool against the evaluator, which shares no code with it.

use std::ops::ControlFlow;

use smallscope_alloy::model::{Op, SigId};
use smallscope_alloy::{Instance, Lasso, Model, State, Tuples, satisfies};
use smallscope_core::{Budget, OneWorker};

use smallscope_sat::Lit;

use super::{Focus, Judge};
use crate::edits::Walk;
use crate::pool::{Fit, Word, cells_of};
use crate::problem::{Counters, Problem, all_marks};
use crate::{Options, Setting, Strategy};

const LANES_COMPARED: usize = 12;

fn has(word: Word, lane: usize) -> bool {
    word.0[lane / 64] >> (lane % 64) & 1 == 1
}

fn state_in(focus: &mut Focus, lane: usize, state: usize) -> State {
    let sigs: Vec<Op> = (0..focus.terms.model.sigs.len()).map(|sig| Op::Sig(SigId::from_index(sig))).collect();
    let fields: Vec<Op> = focus.terms.model.field_ids().map(Op::Field).collect();
    let mut read = |op: &Op| {
        let leaf = focus.terms.leaf(*op);
        let judge = &mut focus.judges[0];
        let table = judge.pool.evaluate(&mut judge.kernels, &focus.terms, leaf).unwrap();
        let layouts = &judge.kernels.layouts;
        let layout = &judge.kernels.layouts[table.layout];
        let cells = cells_of(&layouts[layout.shape].value).unwrap();
        let row = &table.words[state % layout.rows * layout.width..];
        let tuples = cells.iter().filter(|cell| has(Fit::read(row, cell.1), lane)).map(|cell| cell.0).collect();
        Tuples { arity: focus.terms.type_of(leaf).arity().unwrap(), tuples }
    };
    State { sigs: sigs.iter().map(&mut read).collect(), fields: fields.iter().map(&mut read).collect() }
}

fn instance_in(focus: &mut Focus, lane: usize) -> Instance {
    let Judge { kernels, pool, .. } = &mut focus.judges[0];
    let states = kernels.loops.len();
    let words = &pool.fixed(kernels)[1..];
    let starts = |start: &Lit| has(words[kernels.fixed.inputs.iter().position(|input| input == start).unwrap()], lane);
    let loop_start = kernels.loops.iter().position(starts);
    let lasso = loop_start
        .map(|loop_start| Lasso { later: (1..states).map(|state| state_in(focus, lane, state)).collect(), loop_start });
    let State { sigs, fields } = state_in(focus, lane, 0);
    Instance { sigs, fields, lasso, witnesses: vec![] }
}

/// Compares the verdicts on every mutant and on a sample of their mutants. A lane that overflows gives none.
#[track_caller]
fn compare(text: &str, prevent_overflow: bool) {
    let model = Model::read("m.als", text, &|_| None).unwrap();
    let options = Options { prevent_overflow, ..Options::new(Strategy::Best) };
    let budget = Budget::unlimited();
    let setting = Setting { budget: &budget, workers: &OneWorker, progress: &|_| {} };
    let counters = Counters::default();
    let problem = Problem::new(&model, &options, &setting, &counters).unwrap();
    let focus = &mut Focus::new(&problem, &model, all_marks(&model)[0], &[]).unwrap();
    focus.seed(LANES_COMPARED).unwrap();
    let instances: Vec<Instance> = (0..LANES_COMPARED).map(|lane| instance_in(focus, lane)).collect();
    let bounds = focus.judges[0].kernels.algebra.bounds.clone();
    let mut walk = Walk::new(focus, Strategy::Best, false).unwrap();
    walk.begin_pass();
    let mut random = fastrand::Rng::with_seed(7);
    let mut verdicts = [0, 0];
    let deeper: Vec<usize> = (0..4).map(|_| random.usize(..walk.branch_count(2))).collect();
    for (level, branch) in
        (0..walk.branch_count(1)).map(|branch| (1, branch)).chain(deeper.into_iter().map(|branch| (2, branch)))
    {
        let visited = walk.branch(focus, level, branch, &mut |focus, candidate, _| {
            let judge = &mut focus.judges[0];
            let Some(refuting) =
                judge.refuting_lanes(None, &focus.terms, candidate).filter(|_| level == 1 || random.u8(..4) == 0)
            else {
                return Ok(ControlFlow::Continue(()));
            };
            let table = judge.pool.table(&focus.terms, candidate);
            let may_abstain = if focus.terms.is_formula(candidate) { table.doubt } else { Word::ONES };
            let model = focus.install(candidate);
            for (lane, instance) in instances.iter().enumerate() {
                let fails =
                    satisfies(model, &model.commands[0], &bounds, instance, problem.analysis_options(), &budget)?;
                let agrees = has(refuting, lane) == fails || (fails && has(may_abstain, lane));
                assert!(agrees, "{} on {instance:?}", crate::splice::print(model, None, model.marks[0].body));
                verdicts[usize::from(has(refuting, lane))] += 1;
            }
            Ok(ControlFlow::<()>::Continue(()))
        });
        assert!(visited.unwrap().is_continue());
    }
    assert!(verdicts.iter().all(|&count| count > 50), "too few verdicts of one kind: {verdicts:?}");
}

#[test]
fn quantifiers_closures_and_hierarchies() {
    compare(
        "abstract sig Item { near: set Item } sig Box extends Item { holds: Item -> lone Tag } sig Toy extends Item {}
         sig Tag {} sig Spare in Item {}
         pred p { {#m#() all disj a, b: Item | a in b.^near implies (one t: Tag | t in Box.holds[a])} }
         check { p iff no Spare.near & Toy }",
        true,
    );
}

#[test]
fn variables_around_the_mark_and_lets() {
    compare(
        "sig A { r, s: set A }
         pred p[x: A] { let far = x.r.r | all y: x.s | {#m#() let z = y.s | z in far or no { w: A | w -> y in r ++ s }} }
         check { (all x: A | p[x]) iff lone r }",
        true,
    );
}

#[test]
fn numbers_with_and_without_overflow() {
    let text = "sig A { n: Int, r: set A }
        pred p { {#m#() all a: A | plus[a.n, #a.r] > (sum b: a.r | b.n)} }
        check { p iff some r } for 3 but 3 Int";
    compare(text, true);
    compare(text, false);
}

#[test]
fn a_marked_function_and_calls_of_a_library() {
    compare(
        "open util/ordering[T] sig T { jump: lone T }
         fun ahead[t: T]: set T { {#m#() t.next + t.jump.nexts} }
         check { all t: T | ahead[t] = t.^jump }",
        true,
    );
}

#[test]
fn a_marked_signature_fact() {
    compare("sig A { r: set A } { {#m#() this not in r.@r} } check { no ^r & iden }", true);
}

#[test]
fn future_operators_primes_and_calls() {
    compare(
        "sig A { var r: set A } var sig S in A {}
         pred moves[x: A] { x.r' != x.r }
         pred p { {#m#() always all a: S | (moves[a] until a in (S.r)') or (no S; some S)} }
         check { p iff eventually always no r } for 2",
        true,
    );
}

#[test]
fn past_operators_at_a_mark_that_recurs() {
    compare(
        "var sig A {} var sig S in A {}
         pred p[x: A] { {#m#() x in S implies (once x not in A) or (before some S since no univ - Int - S)} }
         check { (always all x: A | p[x]) iff eventually some S } for 2",
        true,
    );
}
