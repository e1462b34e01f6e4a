//! `smallscope FILE...`, without an engine or a verb.

use super::{Scratch, assert_contains};

const MODEL: &str = "sig A {}\ncheck { some A }\n";
const PROGRAM: &str = "package main\nfunc main() {}\n";
const RULES: &str = "nat : type. z : nat.\npred zero(nat).\nzero(z).\n";

#[test]
fn each_file_gets_the_verb_of_its_ending() {
    let scratch = Scratch::with(&[
        ("m.ALS", MODEL),
        ("m.go", PROGRAM),
        ("m.c", "#include <assert.h>\nint main(void) { assert(0); }\n"),
        ("asks.apl", &format!("{RULES}% #check\n? zero(z).\n")),
        ("checks.apl", &format!("{RULES}#check \"all\" 2 : zero(N).\n")),
    ]);
    for (files, verdicts, code) in [
        ("m.ALS", vec!["sat"], 1),
        ("asks.apl", vec!["yes"], 0),
        ("checks.apl", vec!["none"], 0),
        ("--timeout 9 m.go -j 1 m.ALS", vec!["safe", "sat"], 1),
        ("m.go m.c m.ALS", vec!["safe", "assertion", "sat"], 1),
        ("absent.go", vec!["error"], 2),
    ] {
        let outcome = scratch.run(&format!("{files} --json"));
        assert_eq!(outcome.column("verdict"), verdicts, "{files}");
        assert_eq!(outcome.code, code, "{files}");
    }
}

#[test]
fn the_files_of_an_interaction_come_in_any_order() {
    let scratch = Scratch::with(&[
        ("s.hsf", "@message{m} @lifeline{a; b}"),
        ("i.hif", "a -- m -> b"),
        ("o.hcf", "@analyze_option{ analysis_kind = accept }"),
        ("t.htf", "{[a] a!m; [b] b?m}"),
    ]);
    assert_eq!(scratch.run("t.htf i.hif s.hsf --json").column("verdict"), ["Pass"]);
    assert_contains(&scratch.run("i.hif o.hcf s.hsf").stdout, "<svg");
}

#[test]
fn nothing_runs_after_a_mistake() {
    let scratch = Scratch::with(&[("m.als", MODEL), ("m.go", PROGRAM), ("notes.txt", "")]);
    for (arguments, words) in [
        ("m.als notes.txt", "name an engine and a verb for notes.txt"),
        ("m.als m.go --instances 2", "unexpected argument '--instances'"),
        ("aloy run m.als", "a similar subcommand exists"),
    ] {
        let outcome = scratch.run(arguments);
        assert_eq!((outcome.code, &outcome.stdout[..]), (2, ""), "{arguments}");
        assert_contains(
            &outcome.stderr.replace("some similar subcommands exist", "a similar subcommand exists"),
            words,
        );
    }
}
