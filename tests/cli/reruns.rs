//! `report` and `merge` on results files that a batch has added to more than once.

use serde_json::Value;

use crate::batch::with_queries;
use crate::{Scratch, assert_contains};

/// Pairs of commands that differ only in their limits.
const LIMITS: [[&str; 2]; 4] = [
    ["--timeout 10 -- alpha run", "--timeout 60 -- alpha run"],
    ["-- alpha run", "--timeout 60 -- alpha run"],
    ["--memory 100 -- alpha run", "--memory 200 -- alpha run"],
    ["-- alpha run --timeout=10", "-- alpha run --timeout 60"],
];
const OPTIONS: [&str; 2] = ["-- alpha run", "-- alpha run --answers 2"];

fn batch(scratch: &Scratch, arguments: &str) -> String {
    let outcome = scratch.run(&format!("batch in/*.apl --jobs 1 {arguments}"));
    assert_eq!(outcome.code, 0, "{}", outcome.stderr);
    outcome.stderr
}

/// The rows of the report on a file, without the times.
fn rows(scratch: &Scratch, file: &str) -> Vec<String> {
    let table = scratch.run(&format!("report {file} --format csv")).stdout;
    let records = csv::Reader::from_reader(table.as_bytes()).into_records().map(Result::unwrap);
    records.map(|row| [&row[0], &row[2], &row[7]].join(" | ")).collect()
}

/// Leaves only the fields that every record of version 1 has.
fn strip(scratch: &Scratch, file: &str) {
    let line = |text: &str| {
        let mut record: Value = serde_json::from_str(text).unwrap();
        record.as_object_mut().unwrap().remove("batch").unwrap();
        format!("{record}\n")
    };
    scratch.write(file, scratch.read(file).lines().map(line).collect::<String>());
}

#[test]
fn a_rerun_under_other_limits_replaces_the_run_before() {
    for [before, after] in LIMITS {
        let scratch = with_queries(2);
        batch(&scratch, &format!("-o r {before}"));
        batch(&scratch, &format!("-o r {after}"));
        batch(&scratch, &format!("-o fresh {after}"));
        assert_eq!(rows(&scratch, "r"), rows(&scratch, "fresh"));
        assert_contains(&scratch.run("report r").stderr, "left out 2 records");
        strip(&scratch, "r");
        assert_eq!(rows(&scratch, "r"), rows(&scratch, "fresh"));
    }
}

#[test]
fn a_changed_verdict_is_seen_after_any_rerun() {
    for commands in LIMITS.into_iter().chain([OPTIONS]) {
        let scratch = with_queries(2);
        commands.iter().for_each(|command| drop(batch(&scratch, &format!("-o old {command}"))));
        batch(&scratch, "-o same --timeout 30 -- alpha run --answers 3");
        scratch.write("in/1.apl", "? true.");
        batch(&scratch, "-o new --timeout 30 -- alpha run --answers 3");
        let codes = ["old same", "old new", "new old"].map(|files| scratch.run(&format!("report {files}")).code);
        assert_eq!(codes, [0, 1, 1], "{commands:?}");
    }
}

#[test]
fn a_record_of_an_earlier_text_does_not_count() {
    let scratch = with_queries(2);
    let original = scratch.read("in/1.apl");
    batch(&scratch, &format!("-o r {}", OPTIONS[0]));
    scratch.write("in/1.apl", "? true.");
    batch(&scratch, &format!("-o r {}", OPTIONS[1]));
    assert_eq!(rows(&scratch, "r")[2..], ["in/1.apl | yes | alpha run --answers 2 in/1.apl"]);

    scratch.write("in/1.apl", original);
    assert_contains(&batch(&scratch, &format!("-o r {}", OPTIONS[0])), "Ran 1 job");
    assert_eq!(rows(&scratch, "r")[2..], ["in/1.apl | no | alpha run in/1.apl"]);
}

#[test]
fn a_manifest_may_try_one_job_under_several_limits() {
    let scratch = with_queries(1);
    scratch.write("jobs", "alpha run in/0.apl --timeout 10\nalpha run in/0.apl --timeout 60");
    for ran in ["Ran 2 jobs", "Ran 0 jobs"] {
        assert_contains(&scratch.run("batch -m jobs -o r").stderr, ran);
    }
    scratch.write("plain", scratch.read("r"));
    strip(&scratch, "plain");
    scratch.run("batch -m jobs -o r --memory 100");
    assert_eq!([rows(&scratch, "r").len(), rows(&scratch, "plain").len()], [2, 2]);
}

#[test]
fn merge_misses_no_shard_of_a_rerun() {
    for [before, after] in LIMITS.into_iter().chain([OPTIONS]) {
        let scratch = with_queries(16);
        let shard = |index: u32, command: &str| batch(&scratch, &format!("--shard {index}/2 -o p{index} {command}"));
        let lacks_second = |files: &str| {
            let outcome = scratch.run(&format!("merge {files} -o all"));
            assert_eq!(outcome.code, 3, "{after}: {}", outcome.stderr);
            assert_contains(&outcome.stderr, "nothing from shard 2/2");
        };
        shard(1, before);
        shard(1, after);
        lacks_second("p1");
        shard(2, before);
        lacks_second("p1 p2");
        shard(2, after);
        batch(&scratch, &format!("-o fresh {after}"));
        for (files, out) in [("p1 p2", "all"), ("p2 p1", "other")] {
            assert_eq!(scratch.run(&format!("merge {files} -o {out}")).code, 0, "{after}");
            if [before, after] != OPTIONS {
                assert_eq!(rows(&scratch, out), rows(&scratch, "fresh"), "{after}");
            }
        }
    }
}

#[test]
fn other_limits_move_no_job_to_another_shard() {
    let scratch = with_queries(16);
    let names = |command: &str| {
        let outcome = scratch.run(&format!("batch in/*.apl --jobs 1 --json --shard 1/2 -o p {command}"));
        outcome.column("name")
    };
    let first = names("--timeout 1000 -- alpha run");
    assert!((1..16).contains(&first.len()));
    LIMITS.iter().for_each(|[before, _]| assert_eq!(names(before), first));
}

#[test]
fn merge_takes_the_rerun_whichever_shard_has_it() {
    let scratch = with_queries(16);
    let [before, after] = LIMITS[0];
    for (count, command) in [(2, before), (3, after)] {
        (1..=count).for_each(|index| drop(batch(&scratch, &format!("--shard {index}/{count} -o p{index} {command}"))));
    }
    batch(&scratch, &format!("-o fresh {after}"));
    for (files, out) in [("p1 p2 p3", "all"), ("p3 p2 p1", "other")] {
        assert_eq!(scratch.run(&format!("merge {files} -o {out}")).code, 0);
        assert_eq!(rows(&scratch, out), rows(&scratch, "fresh"));
    }
}

#[test]
fn earlier_runs_do_not_stand_in_for_the_jobs_of_an_edited_manifest() {
    let scratch = with_queries(16);
    for answers in 1..=3 {
        let lines = (0..16).map(|number| format!("alpha run in/{number}.apl --answers {answers}\n"));
        scratch.write("jobs", lines.collect::<String>());
        scratch.run("batch -m jobs --shard 1/2 -o p1");
    }
    assert_contains(&scratch.run("merge p1 -o all").stderr, "nothing from shard 2/2");
    scratch.run("batch -m jobs --shard 2/2 -o p2");
    scratch.write("cut", scratch.read("p2").lines().next().unwrap());
    assert_contains(&scratch.run("merge p1 cut -o all").stderr, "has not finished");
    assert_eq!(scratch.run("merge p2 -o all").code, 0);
}

#[test]
fn a_batch_that_grows_or_shrinks_is_whole_once_its_shards_have_run() {
    let scratch = with_queries(6);
    let merged = || {
        (1..=3).for_each(|index| drop(batch(&scratch, &format!("--shard {index}/3 -o p{index} -- alpha run"))));
        scratch.run("merge p1 p2 p3 -o all").code
    };
    assert_eq!(merged(), 0);
    scratch.write("in/more.apl", "? true.");
    assert_eq!(merged(), 0);
    for number in 0..3 {
        std::fs::remove_file(scratch.path(&format!("in/{number}.apl"))).unwrap();
        scratch.write("in/5.apl", format!("? true. % {number}"));
        assert_eq!(merged(), 0);
    }
}
