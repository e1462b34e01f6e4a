//! `smallscope traces`.

use crate::{Outcome, Scratch, as_saved_by_editors, assert_contains};

const SIGNATURE: &str = "@lifeline{ a; b }\n@message{ ask; yes; no }\n";
const MODEL: &str = "loopW(seq(\n  a -- ask -> b,\n  alt(b -- yes -> a, b -- no -> a)\n))\n";
const WHOLE: &str = "{\n  [a] a!ask . a?yes;\n  [b] b?ask . b!yes\n}\n";
const LATE: &str = "{ [a] a?no . a!ask; [b] b?ask }";
const WRONG: &str = "{\n  [b] b?ask . b!no . b!yes . b?ask\n}";
const ANALYZE: &str = "traces analyze s.hsf m.hif";

fn scratch(files: &[(&str, &str)]) -> Scratch {
    let traces = [("whole.htf", WHOLE), ("late.htf", LATE), ("wrong.htf", WRONG)];
    Scratch::with(&[&[("s.hsf", SIGNATURE), ("m.hif", MODEL)], &traces[..], files].concat())
}

#[test]
fn verdicts_come_with_their_reasons() {
    let outcome = scratch(&[]).run(&format!("{ANALYZE} whole.htf late.htf wrong.htf"));
    assert_eq!((outcome.code, outcome.stderr.as_str()), (1, "3 multi-traces: 1 Pass, 1 WeakPass, 1 Fail\n"));
    assert_contains(&outcome.stdout, "A run of 4 steps:\n    a!ask b?ask b!yes a?yes\n");
    assert_contains(&outcome.stdout, "(a!ask) ");
    assert_contains(&outcome.stdout, "[b] events 2 to 3, at wrong.htf:2:15\n    b!no b!yes\n");
    assert_contains(&outcome.stdout, "In the place of b!yes, the model allows:\n    b?ask\n");
}

#[test]
fn a_configuration_chooses_what_passes() {
    let scratch = scratch(&[
        ("accept.hcf", "@analyze_option{ analysis_kind = accept }"),
        ("slice.hcf", "@analyze_option{ analysis_kind = simulate[slice = true, reset = true] }"),
    ]);
    for (options, verdicts) in [
        ("", ["Pass", "WeakPass", "Fail"]),
        ("accept.hcf", ["Pass", "Fail", "Fail"]),
        ("--config slice.hcf", ["Pass", "WeakPass", "WeakFail"]),
        ("--config slice.hcf --exact", ["Pass", "WeakPass", "Fail"]),
    ] {
        let outcome = scratch.run(&format!("{ANALYZE} --json whole.htf late.htf wrong.htf {options}"));
        assert_eq!(outcome.column("verdict"), verdicts, "{options}");
        assert_eq!(outcome.column("class"), ["accepted", "slice", "none"], "{options}");
    }
}

#[test]
fn one_bad_file_does_not_stop_a_folder() {
    let scratch = scratch(&[("runs/t2.htf", "{ [a] a!ask;\n  [a] }"), ("runs/t10.htf", WHOLE), ("runs/notes.txt", "")]);
    scratch.write("runs/t3.htf", b"\xff");
    scratch.write("runs/x/a.csv", "lifeline,direction,message\na,send,ask\n");
    scratch.write("runs/x/b.jsonl", r#"{"lifeline": "b", "direction": "recv", "message": "ask"}"#);
    let outcome = scratch.run(&format!("{ANALYZE} runs --json --jobs 3"));
    assert_eq!(outcome.column("file"), ["runs/t2.htf", "runs/t3.htf", "runs/t10.htf", "runs/x"]);
    assert_eq!(
        (outcome.code, outcome.column("verdict")),
        (2, ["error", "error", "Pass", "WeakPass"].map(String::from).into())
    );
    let fault = &outcome.json()[0]["diagnostics"][0];
    assert_eq!((&fault["line"], &fault["column"]), (&2.into(), &4.into()));
    assert_contains(&scratch.run(&format!("{ANALYZE} runs")).stderr, "runs/t2.htf:2:4");
}

#[test]
fn logs_may_have_other_columns() {
    let scratch = scratch(&[("a.csv", "host;event;type\na;out;ask\na;out;ask\n")]);
    assert_contains(&scratch.run(&format!("{ANALYZE} a.csv")).stderr, "--columns");
    assert_contains(&scratch.run(&format!("{ANALYZE} a.csv --columns host,event,type")).stdout, "at a.csv:2:1");
}

#[test]
fn files_read_the_same_however_they_were_saved() {
    let saved = [SIGNATURE, MODEL, WHOLE].map(as_saved_by_editors);
    for ((signature, model), trace) in saved[0].iter().zip(&saved[1]).zip(&saved[2]) {
        let scratch = Scratch::with(&[("s.hsf", signature), ("m.hif", model)]);
        let outcome = Outcome::of(scratch.command(&format!("{ANALYZE} - --json")).write_stdin(trace.as_str()));
        assert_eq!((outcome.code, outcome.column("class")), (0, vec!["accepted".to_owned()]));
    }
}

#[test]
fn an_old_file_holds_the_signature_the_options_and_the_model() {
    let old = format!(
        "@analyze_option{{ ana_kind = accept }}\n@explore_option{{ filters = [max_loop_depth = 1] }}\n{SIGNATURE}{MODEL}"
    );
    let scratch = scratch(&[("old.hsf", &old)]);
    assert_eq!(scratch.run("traces analyze old.hsf late.htf").code, 0);
    assert_eq!(scratch.run("traces analyze old.hsf late.htf --config old.hsf").code, 1);
    assert_contains(&scratch.run("traces explore old.hsf").stderr, "3 multi-traces, from all runs with at most 1 loop");
}

#[test]
fn a_limit_is_never_a_failure() {
    let scratch = scratch(&[("long.htf", &format!("{}b!no", "a!ask.b?ask.b!yes.a?yes.".repeat(5000)))]);
    let outcome = scratch.run(&format!("{ANALYZE} long.htf --json --timeout 0.000001"));
    assert_eq!((outcome.code, outcome.column("verdict")), (3, vec!["timeout".to_owned()]));
    assert_eq!(scratch.run(&format!("{ANALYZE} long.htf")).code, 1);
}

#[test]
fn what_is_explored_and_sliced_passes() {
    let scratch = scratch(&[]);
    assert_contains(&scratch.run("traces explore s.hsf m.hif --loops 1 --out accepted").stderr, "Wrote 3 files");
    assert_eq!(scratch.run("traces slice s.hsf accepted --out slices").code, 0);
    let outcome = scratch.run(&format!("{ANALYZE} slices --brief"));
    assert_eq!((outcome.code, outcome.stderr.as_str()), (0, "33 multi-traces: 5 Pass, 28 WeakPass\n"));
}

#[test]
fn a_mutant_has_at_most_10_000_changes() {
    let mutate = |changes| scratch(&[]).run(&format!("traces mutate s.hsf whole.htf --by append --changes {changes}"));
    assert_eq!([mutate(10_000).code, mutate(10_001).code], [0, 2]);
    assert_contains(&mutate(10_001).stderr, "at most 10000 changes");
}

#[test]
fn mutants_follow_the_seed() {
    let scratch = scratch(&[]);
    for mutation in ["swap-actions", "swap-components", "insert", "append", "remove"] {
        let mutants = |options| {
            scratch.run(&format!("traces mutate s.hsf whole.htf wrong.htf --by {mutation} --count 9 {options}")).stdout
        };
        assert_eq!(mutants("--seed 1 --jobs 1").matches("/* ").count(), 18);
        assert_eq!(mutants("--seed 1 --jobs 1"), mutants("--seed 1 --jobs 2"));
        assert_ne!(mutants("--seed 1"), mutants("--seed 2"));
    }
}

#[test]
fn nothing_is_overwritten_unasked_and_no_input_ever() {
    let scratch = scratch(&[("wholes1.htf", LATE)]);
    for (arguments, complaint) in [
        ("slice s.hsf whole.htf --out .", "add --force"),
        ("slice s.hsf whole.htf wholes1.htf --out . --force", "it is an input"),
        ("draw s.hsf m.hif --out ./m.hif", "names an input"),
        ("explore s.hsf m.hif --out m.hif", "give it a folder"),
    ] {
        let outcome = scratch.run(&format!("traces {arguments}"));
        assert_contains(&outcome.stderr, complaint);
        assert_eq!((outcome.code, scratch.read("wholes1.htf"), scratch.read("m.hif")), (2, LATE.into(), MODEL.into()));
    }
    assert_eq!(scratch.run("traces slice s.hsf whole.htf --out . --force").code, 0);
    assert_ne!(scratch.read("wholes1.htf"), LATE);
}

#[test]
fn diagrams_go_to_the_screen_or_a_file() {
    let scratch = scratch(&[]);
    assert!(scratch.run("traces draw s.hsf m.hif").stdout.starts_with("<svg "));
    assert_eq!(scratch.run("traces draw s.hsf m.hif --out m.puml").code, 0);
    assert_contains(&scratch.read("m.puml"), "p0 ->> p1 : ask");
}

#[test]
fn an_experiment_compares_methods_and_its_tables_can_be_plotted() {
    let scratch = scratch(&[("accept.hcf", "@analyze_option{ analysis_kind = accept }")]);
    let experiment =
        "traces experiment s.hsf m.hif --loops 1 --no-mutants --tries 2 --method exact --method accept.hcf";
    let outcome = scratch.run(&format!("{experiment} --out results"));
    assert_contains(&outcome.stdout, "36 multi-traces analysed");
    assert_contains(&outcome.stdout, "The verdicts differ on 28 multi-traces");
    let table = scratch.read("results/accept.csv");
    assert!(
        table.starts_with("name;kind;verdict;trace_length;hibou_time_tries;hibou_tries_quickest;hibou_time_median;")
    );
    assert_contains(&table, "\nt2s2;SLIC;Fail;3;[0.");
    assert_contains(&scratch.read("results/plot.svg"), "WeakPass: 28");
    assert_contains(&scratch.read("results/statistics.txt"), "SLIC        5       28");
    assert_contains(&scratch.run(&format!("{experiment} --case t2s2")).stdout, "[b] b?ask\n");
    assert_contains(&scratch.run(&format!("{experiment} --out results")).stderr, "add --force");

    assert_eq!(scratch.run("traces plot results/exact.csv results/accept.csv --out again.svg").code, 0);
    assert_eq!(scratch.read("again.svg"), scratch.read("results/plot.svg"));
}

#[test]
fn the_examples_do_what_they_say() {
    let examples = format!("{}/../../examples/traces", env!("CARGO_MANIFEST_DIR"));
    for (example, options, verdicts) in [
        ("checkout", "", &["Pass", "WeakPass", "Fail"][..]),
        ("commit", "", &["Fail"]),
        ("pipeline", "", &["Pass", "Fail"]),
        ("sensors", "", &["WeakPass"]),
        ("sensors", "--config simulate.hcf", &["WeakFail"]),
        ("start-line", "", &["Fail", "Pass"]),
    ] {
        let mut command = Scratch::with(&[]).command(&format!("traces analyze names.hsf model.hif . --json {options}"));
        assert_eq!(Outcome::of(command.current_dir(format!("{examples}/{example}"))).column("verdict"), verdicts);
    }
}
