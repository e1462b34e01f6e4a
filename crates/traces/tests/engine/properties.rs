//! Random models against the set-of-traces definition.
//!
//! The reference lists traces up to a length, so it may miss a class that takes a longer one. Then the engine's run
//! must be a trace by the definition. `TRACES_MODELS=20000` makes a longer test.

use std::collections::BTreeSet;

use fastrand::Rng;
use smallscope_core::Budget;
use smallscope_traces::generate::{Ending, explore};
use smallscope_traces::{
    Analyser, Class, Conflict, Doubt, Explanation, Exploration, Method, Model, MultiTrace, RunStep, Verdict,
    read_partition,
};

use crate::reference::{Event, Term, Trace, class_by, event_text, project, random_action};
use crate::{model, text_of, trace, try_config};

const LENGTH: usize = 5;
const PARTITIONS: [&[&[char]]; 4] =
    [&[&['a'], &['b'], &['c']], &[&['a'], &['b'], &['c']], &[&['a', 'c'], &['b']], &[&['a', 'b', 'c']]];

pub fn models(default: u64) -> std::ops::Range<u64> {
    0..std::env::var("TRACES_MODELS").map_or(default, |count| count.parse().unwrap())
}

struct Subject<'a> {
    term: Term,
    model: &'a Model,
    traces: Vec<Trace>,
    partition: &'a [&'a [char]],
}

fn logs_text(logs: &[Trace], partition: &[&[char]]) -> String {
    let component = |(log, own): (&Trace, &&[char])| {
        let own: Vec<String> = own.iter().map(char::to_string).collect();
        format!("[{}] {}", own.join(","), log.iter().map(event_text).collect::<Vec<_>>().join("."))
    };
    format!("{{{}}}", logs.iter().zip(partition).map(component).collect::<Vec<_>>().join("; "))
}

impl Subject<'_> {
    fn class(&self, logs: &[Trace]) -> Class {
        self.traces.iter().map(|trace| class_by(trace, logs, self.partition)).min().unwrap_or(Class::None)
    }

    fn read(&self, logs: &[Trace]) -> MultiTrace {
        trace(self.model, &logs_text(logs, self.partition))
    }

    /// The logs of some run, perhaps cut, mixed with those of another, or damaged.
    fn random_logs(&self, rng: &mut Rng) -> Vec<Trace> {
        let run = |rng: &mut Rng| project(rng.choice(&self.traces).map_or(&[], Vec::as_slice), self.partition);
        let mut logs = run(rng);
        let other = run(rng);
        for (index, log) in logs.iter_mut().enumerate() {
            match rng.u8(..12) {
                0..3 => log.truncate(rng.usize(..=log.len())),
                3 | 4 => drop(log.drain(..rng.usize(..=log.len()))),
                5 | 6 => log.clone_from(&other[index]),
                7 => log.extend(other[index].iter().cloned()),
                8 => rng.shuffle(log),
                9 if rng.u8(..4) == 0 => log.push([random_action(rng, self.partition[index])].into()),
                _ => {}
            }
        }
        logs
    }

    fn check_run(&self, run: &[RunStep], logs: &[Trace], class: Class, case: &str) {
        let read = self.read(logs);
        let event = |step: &RunStep| -> Event {
            let text: String = step.parts(&read).map(|(_, part, _)| self.model.signature().show(&part)).collect();
            let letters: Vec<char> = text.chars().filter(|letter| !"{,}".contains(*letter)).collect();
            letters.chunks(3).map(|action| action.try_into().unwrap()).collect()
        };
        let run: Trace = run.iter().map(event).collect();
        assert_eq!(class_by(&run, logs, self.partition), class, "{case}: the run is {run:?}");
        let is_part = |part: &[Event]| {
            let mut rest = run.iter();
            part.iter().all(|event| rest.any(|whole| event.is_subset(whole)))
        };
        // Listing the parts of a long run takes too long, and the engine has replayed it.
        let is_trace = run.len() > 9 || self.traces.contains(&run) || self.term.traces(&is_part).contains(&run);
        assert!(is_trace, "{case}: {run:?} is no trace");
    }

    fn check_conflict(&self, conflict: &Conflict, logs: &[Trace], analyser: &mut Analyser<'_>, case: &str) {
        let mut core = vec![Trace::new(); logs.len()];
        for (component, range) in &conflict.stretches {
            core[*component] = logs[*component][range.clone()].to_vec();
        }
        assert_eq!(self.class(&core), Class::None, "{case}: {conflict:?} is no conflict");
        for &(component, ref range) in conflict.stretches.iter().filter(|_| conflict.is_minimal) {
            for end in [0, range.len() - 1] {
                let mut smaller = core.clone();
                smaller[component].remove(end);
                let judgement = analyser.judge(&self.read(&smaller), Method::default(), &Budget::unlimited()).unwrap();
                assert_ne!(judgement.verdict, Verdict::Fail, "{case}: {conflict:?} is not minimal");
            }
        }
    }
}

fn for_each_subject(seeds: std::ops::Range<u64>, has_sync: bool, mut check: impl FnMut(&Subject<'_>, &mut Rng)) {
    for seed in seeds {
        let mut rng = Rng::with_seed(seed);
        let size = rng.usize(2..8);
        let term = Term::random(&mut rng, size, has_sync);
        let traces = term.traces(&|trace| trace.len() <= LENGTH).into_iter().collect();
        let partition = PARTITIONS[rng.usize(..PARTITIONS.len())];
        check(&Subject { model: &model(&term.text()), term, traces, partition }, &mut rng);
    }
}

/// Returns how often each class came up.
fn check_classes(seeds: std::ops::Range<u64>, has_sync: bool, cases: usize) -> [usize; 5] {
    let mut counts = [0; 5];
    for_each_subject(seeds, has_sync, |subject, rng| {
        let mut analyser = Analyser::new(subject.model);
        let mut impatient = Analyser::new(subject.model).with_patience(1);
        for _ in 0..cases {
            let logs = subject.random_logs(rng);
            let case = format!("{} on {}", subject.term.text(), logs_text(&logs, subject.partition));
            // Searches under `sync` that will give up take long to do so.
            let budget = Budget::of_polls(if has_sync { 4 } else { 2_000 });
            let judged = analyser.explain(&subject.read(&logs), Method::default(), &budget);
            let Some((class, judgement)) = judged.ok().and_then(|judgement| Some((judgement.class?, judgement))) else {
                assert!(has_sync, "{case}: no class");
                continue;
            };
            assert!(class <= subject.class(&logs), "{case}: {class:?}, not {:?}", subject.class(&logs));
            if !has_sync {
                let raced = impatient.explain(&subject.read(&logs), Method::default(), &Budget::unlimited()).unwrap();
                assert_eq!(raced.class, Some(class), "{case}: the searches disagree");
                assert!(matches!(raced.explanation, Explanation::Run(_) | Explanation::Conflict(_)), "{case}");
            }
            match &judgement.explanation {
                Explanation::Run(run) => subject.check_run(run, &logs, class, &case),
                Explanation::Conflict(conflict) => subject.check_conflict(conflict, &logs, &mut analyser, &case),
                other => assert!(has_sync && matches!(other, Explanation::None), "{case}: {other:?}"),
            }
            counts[class as usize] += 1;
        }
    });
    counts
}

#[test]
fn classes_runs_and_conflicts_follow_the_definition() {
    let counts = check_classes(models(400), false, 16);
    assert!(counts.iter().all(|&count| count > 200), "{counts:?}");
}

#[test]
fn so_do_those_under_sync() {
    let counts = check_classes(models(200), true, 8);
    assert!(counts.iter().all(|&count| count > 20), "{counts:?}");
}

/// A class that is too good fails its replay, so only one that is too poor could go unnoticed. Returns how many of the
/// multi-traces were judged within the budget.
fn check_cut_runs(seeds: std::ops::Range<u64>, largest: usize, instances: usize) -> usize {
    let mut judged = 0;
    for seed in seeds {
        let rng = &mut Rng::with_seed(seed);
        let size = rng.usize(4..=largest);
        let term = Term::random(rng, size, false);
        let model = model(&term.text());
        let partition = PARTITIONS[rng.usize(..PARTITIONS.len())];
        let mut analyser = Analyser::new(&model);
        for bound in [Class::Accepted, Class::Prefix, Class::Multiprefix, Class::Slice] {
            let mut run = term.random_trace(rng, instances);
            run.truncate(if bound == Class::Prefix { rng.usize(..=run.len()) } else { run.len() });
            let mut logs = project(&run, partition);
            for log in logs.iter_mut().filter(|_| bound >= Class::Multiprefix) {
                log.truncate([0, rng.usize(..=log.len()), log.len()][rng.usize(..3)]);
                log.drain(..if bound == Class::Slice { rng.usize(..=log.len()) } else { 0 });
            }
            let logs = logs_text(&logs, partition);
            let Ok(judgement) = analyser.explain(&trace(&model, &logs), Method::default(), &Budget::of_polls(100))
            else {
                continue;
            };
            let is_right =
                judgement.class.unwrap() <= bound && !matches!(judgement.explanation, Explanation::Unconfirmed);
            assert!(is_right, "{} on {logs}: {judgement:?}, not {bound:?}", term.text());
            judged += 1;
        }
    }
    judged
}

#[test]
fn cut_runs_of_larger_models_have_the_class_of_the_cut_or_better() {
    let seeds = models(600);
    assert!(check_cut_runs(seeds.clone(), 16, 5) > 3 * seeds.count());
}

#[test]
fn so_do_long_ones() {
    let seeds = models(40);
    assert!(check_cut_runs(seeds.clone(), 7, 800) > 2 * seeds.count());
}

#[test]
fn configured_analyses_never_contradict_the_class() {
    let kinds = ["accept", "prefix", "eliminate", "simulate", "simulate[slice = true, reset = true]"];
    let mut verdicts = BTreeSet::new();
    for_each_subject(models(150), false, |subject, rng| {
        let mut analyser = Analyser::new(subject.model);
        for kind in kinds.repeat(3) {
            let config = try_config(subject.model, &format!("@analyze_option{{analysis_kind = {kind}}}")).unwrap();
            let method = Method::Configured(config.analysis.unwrap());
            let trace = subject.read(&subject.random_logs(rng));
            let class = analyser.judge(&trace, Method::default(), &Budget::unlimited()).unwrap().class.unwrap();
            let judgement = analyser.explain(&trace, method, &Budget::unlimited()).unwrap();
            let case = format!("{kind}: {} on {}", subject.term.text(), text_of(subject.model, &trace));
            let passes = judgement.verdict <= Verdict::WeakPass || judgement.doubt == Some(Doubt::SimulationBound);
            assert_eq!((judgement.class, passes), (Some(class), class <= method.admits()), "{case}");
            assert_eq!(judgement.verdict == Verdict::Pass, class == Class::Accepted, "{case}");
            verdicts.insert(judgement.verdict);
        }
    });
    assert_eq!(Vec::from_iter(verdicts), Verdict::ALL);
}

#[test]
fn exploring_gives_the_projections_of_all_traces() {
    for_each_subject(models(200), true, |subject, _| {
        let signature = subject.model.signature();
        let groups = subject.partition.iter().map(|own| own.iter().map(char::to_string).collect::<Vec<_>>().join(","));
        let mut options = Exploration::default();
        options.partition =
            read_partition(&format!("{{({})}}", groups.collect::<Vec<_>>().join("),(")), signature).unwrap();
        options.max_depth = Some(LENGTH as u32);
        let explored = explore(subject.model, &options, 0, usize::MAX, &Budget::unlimited());
        let found: BTreeSet<String> = explored.traces.iter().map(|trace| trace.to_text(signature)).collect();
        let expected =
            subject.traces.iter().map(|trace| subject.read(&project(trace, subject.partition)).to_text(signature));
        assert_eq!((explored.ending, explored.traces.len()), (Ending::Exhausted, found.len()));
        assert_eq!(found, expected.collect(), "{}", subject.term.text());
    });
}
