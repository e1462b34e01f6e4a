//! Exploring, slicing and mutating.

use smallscope_core::Budget;
use smallscope_traces::experiment::{Cases, Origin};
use smallscope_traces::generate::{Ending, Ends, Mutation, Slicing, explore, mutate};
use smallscope_traces::{Analyser, Method, Model, MultiTrace, Verdict};

use crate::{model, text_of, trace, try_config};

fn explored(model: &Model, options: &str, seed: u64, limit: usize) -> (Vec<MultiTrace>, Ending) {
    let options = try_config(model, &format!("@explore_option{{{options}}}")).unwrap().exploration.unwrap();
    let explored = explore(model, &options, seed, limit, &Budget::unlimited());
    (explored.traces, explored.ending)
}

#[test]
fn each_generation_gives_its_runs() {
    let model = model("loopS(a -- m -> b)");
    for (generation, lengths) in [
        ("accepted", &[0, 2, 4][..]),
        ("terminal", &[4]),
        ("prefix", &[1, 2, 3, 4]),
        ("exact depth 3", &[3]),
        ("modulo depth 2", &[2, 4]),
    ] {
        let options = format!("loggers = [tracegen[generation = {generation}]]; filters = [max_loop_depth = 2]");
        let (traces, ending) = explored(&model, &options, 0, 100);
        assert_eq!((&Vec::from_iter(traces.iter().map(MultiTrace::len))[..], ending), (lengths, Ending::Exhausted));
    }
}

#[test]
fn an_exploration_that_is_cut_short_says_so() {
    let model = model("loopS(alt(a -- m -> b, a -- n -> b))");
    assert_eq!(explored(&model, "filters = [max_loop_depth = 2]", 0, 7).1, Ending::Exhausted);
    assert_eq!(explored(&model, "filters = [max_loop_depth = 2]", 0, 6).1, Ending::Limit);
    assert_eq!(explored(&model, "filters = [max_node_number = 9]", 0, 100).1, Ending::Sampled);
}

#[test]
fn random_runs_follow_the_seed() {
    let model = model("loopW(alt(a -- m -> b, b -- n -> c))");
    let options = "priorities = random; filters = [max_loop_depth = 9, max_node_number = 200]";
    assert_eq!(explored(&model, options, 1, 100), explored(&model, options, 1, 100));
    assert_ne!(explored(&model, options, 1, 100), explored(&model, options, 2, 100));
}

#[test]
fn every_cut_is_made_once() {
    let model = model("o");
    let whole = trace(&model, "{[a] a!m.a!n.a!k; [b,c] b?m.c?n}");
    let mut slicing = Slicing::default();
    for (ends, is_wide, count) in
        [(Ends::Both, false, 7 * 4), (Ends::End, false, 4 * 3), (Ends::Start, false, 4 * 3), (Ends::Both, true, 4)]
    {
        slicing.ends = ends;
        slicing.is_wide = is_wide;
        let cuts = slicing.cuts(&whole, 0, 0, count).unwrap();
        let texts = std::collections::BTreeSet::from_iter(cuts.iter().map(|cut| text_of(&model, &cut.apply(&whole))));
        assert_eq!((cuts.len(), texts.len()), (count, count));
        assert!(slicing.cuts(&whole, 0, 0, count - 1).is_none());
        slicing.sample = Some(2000);
        let drawn = slicing.cuts(&whole, 0, 0, 2000).unwrap();
        assert!(drawn.len() == count && drawn.iter().all(|cut| cuts.contains(cut)));
        slicing.sample = None;
    }
}

#[test]
fn mutations_change_one_thing_or_say_that_they_cannot() {
    let model = model("o");
    let [original, donor, empty] =
        ["{[a] a!m.a!n; [b] b?k.b?k}", "{[b] b?n; [a] a!m.a!n}", "{}"].map(|text| trace(&model, text));
    let mutant = |trace, mutation, seed| mutate(trace, mutation, 1, model.signature(), (seed, 0));
    for seed in 0..20 {
        let text = |mutation| text_of(&model, &mutant(&original, mutation, seed).unwrap());
        assert_eq!(text(Mutation::SwapActions), "{ [a] a!n.a!m; [b] b?k.b?k; [c] }");
        assert_eq!(text(Mutation::SwapComponents(&donor)), "{ [a] a!m.a!n; [b] b?n; [c] }");
        assert_eq!(trace(&model, &text(Mutation::Insert)).len(), 5);
        assert_eq!(trace(&model, &text(Mutation::Remove)).len(), 3);
        assert!(text(Mutation::Append).contains("[a] a!m.a!n") && text(Mutation::Append).contains("[b] b?k.b?k"));
    }
    for impossible in [Mutation::SwapActions, Mutation::Remove, Mutation::SwapComponents(&empty)] {
        assert_eq!(mutant(&empty, impossible, 0), None);
    }
}

#[test]
fn every_slice_of_an_experiment_is_recognised() {
    let model = model("seq(loopW(coreg(b)(a -- m -> b, c -- n -> b)), alt(b -- k -> (a,c), b -- ok -> a))");
    let accepted = explored(&model, "filters = [max_loop_depth = 2]", 0, 100).0;
    let cases = Cases::new(model.signature(), accepted, Slicing::default(), 0, 100_000).unwrap();
    let mut analyser = Analyser::new(&model);
    let mut failures = [0; 5];
    for case in (0..cases.count()).filter_map(|index| cases.get(index)) {
        let verdict = analyser.judge(&case.trace, Method::default(), &Budget::unlimited()).unwrap().verdict;
        failures[case.origin as usize] += usize::from(verdict == Verdict::Fail);
    }
    assert_eq!(Origin::ALL.map(|origin| failures[origin as usize] > 0), [false, false, true, true, true]);
}
