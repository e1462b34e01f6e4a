//! Every option of every verb survives the way from flags to a link, and from there to a shell line.

use clap::Parser;
use serde_json::Value;
use smallscope_jobs::{File, Job, Listing, VERBS, command, link};
use smallscope_verb::{Flag, Origin, Shape};

use crate::Cli;

fn job_of(words: &[String]) -> Job {
    let engine = Cli::try_parse_from(words).unwrap_or_else(|error| panic!("{words:?}: {error}")).engine;
    let plan = engine.into_work().unwrap().plan.unwrap_or_else(|| panic!("{words:?} is no job"));
    let files = plan.paths.iter().map(|path| File::new(path.to_string_lossy(), ""));
    let mut job = Job::new(plan.task, files.collect());
    job.limits = plan.limits;
    job
}

fn operands(listing: &Listing) -> &'static [&'static str] {
    match (listing.engine, &listing.verb()[..]) {
        ("alloy", "eval") => &["model.als", "some A"],
        ("alpha", _) => &["first.apl", "second.apl"],
        ("traces", "analyze") => &["names.hsf", "model.hif", "run.htf"],
        ("traces", "slice" | "mutate") => &["names.hsf", "run.htf"],
        ("traces", "infer") => &["run.csv"],
        ("traces", "plot") => &["one.csv", "other.csv"],
        ("traces", _) => &["names.hsf", "model.hif"],
        _ => &["it's a file"],
    }
}

/// Values other than its default, with text that a shell or a parser could take for something else.
fn samples(flag: &Flag) -> Vec<Value> {
    let items: Vec<Value> = match flag.item() {
        Shape::Switch if flag.field.opposite.is_some() => vec![true.into(), false.into()],
        Shape::Switch => vec![(flag.default != true).into()],
        Shape::Number => vec![7.into(), flag.field.range.1.into()],
        Shape::Text => vec!["-it's $x".into(), "é".into()],
        Shape::Choice(choices) => choices().into_iter().map(|(name, _)| name.into()).collect(),
        Shape::Custom { parse, .. } => ["fork=2", "trace", "a,b,c", "2/3"].into_iter().flat_map(parse).collect(),
        other => panic!("{} has the shape {other:?}", flag.long),
    };
    assert!(!items.is_empty(), "{} needs a sample", flag.long);
    if matches!(flag.field.shape, Shape::List(_)) { vec![items.into()] } else { items }
}

#[test]
fn flags_survive_a_link_and_a_shell_line() {
    let mut tried = 0;
    for listing in VERBS.iter().filter(|listing| listing.is_offered()) {
        let mut flags = listing.description.flags();
        flags.retain(|flag| flag.origin == Origin::Flag);
        // Its operands are folders, of which a link keeps only the files.
        if (listing.engine, &listing.verb()[..]) == ("go", "synth") {
            assert!(flags.is_empty());
            continue;
        }
        let start = ["smallscope", listing.engine, &listing.verb()].map(str::to_owned);
        let start: Vec<String> =
            start.into_iter().chain(operands(listing).iter().map(|word| word.to_string())).collect();
        let given = flags.iter().flat_map(|flag| samples(flag).into_iter().map(move |value| Some((flag, value))));
        for given in given.chain([None]) {
            let mut words = start.clone();
            for other in &flags {
                match &given {
                    Some((flag, value)) if flag.long == other.long => words.extend(flag.words(value)),
                    _ if other.field.is_required => words.extend(other.words(&samples(other)[0])),
                    Some((flag, _)) if flag.field.requires == Some(&other.long) => {
                        words.extend(other.words(&samples(other)[0]));
                    }
                    _ => {}
                }
            }
            words.extend(["--timeout", "0.1", "--memory", "77"].map(str::to_owned));
            let job = job_of(&words);
            if let Some((flag, value)) = &given {
                let task = serde_json::to_value(&job.task).unwrap();
                assert_eq!(task["options"].pointer(&flag.pointer), Some(value), "{words:?}");
            }
            let opened = link::decode(&link::encode(&job).unwrap()).unwrap();
            let line = command::line(&opened).unwrap_or_else(|| panic!("{words:?} has no line"));
            assert_eq!(job_of(&shlex::split(&line).unwrap()), job, "{line}");
            tried += 1;
        }
    }
    assert!(tried > 150, "{tried}");
}
