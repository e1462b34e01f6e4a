use crate::{FAULTY, Scratch, as_saved_by_editors, assert_contains, example, on_model};

#[test]
fn a_repair_is_a_diff_and_changes_no_file() {
    let scratch = Scratch::with(&[("m.als", FAULTY)]);
    let outcome = scratch.run("alloy repair m.als");
    assert_eq!((outcome.code, outcome.stderr.as_str()), (0, ""));
    assert_contains(&outcome.stdout, "--- m.als\n+++ m.als\n@@ -1,3 +1,3 @@\n sig Node");
    assert_contains(&outcome.stdout, "\n-pred loopFree { {#m#() lone link & iden} }\n+pred loopFree {");
    assert_contains(&outcome.stdout, "MOR");
    assert_eq!(scratch.read("m.als"), FAULTY);
}

#[test]
fn a_repair_keeps_the_text_as_it_was_saved() {
    for text in as_saved_by_editors(&FAULTY.replace("Node", "Nœud")) {
        let source = on_model(&text, "alloy repair m.als --json").column("source").remove(0);
        let before = text.find("{#m#").unwrap();
        let after = text.find("iden}").unwrap() + "iden}".len();
        assert!(source.starts_with(&text[..before]) && source.ends_with(&text[after..]), "{source:?}");
        assert!(!source.contains("#m#"), "{source:?}");
        assert_eq!(on_model(&source, "alloy run m.als").code, 0);
    }
}

#[test]
fn the_marked_examples_are_repaired() {
    for name in ["01-folders", "02-library"] {
        let outcome = on_model(&example(name), "alloy repair m.als --json");
        assert_eq!(outcome.column("verdict"), ["repaired"]);
        assert_eq!(on_model(&outcome.column("source")[0], "alloy run m.als").code, 0);
    }
}

#[test]
fn options_that_change_only_the_search_give_the_same_repair() {
    let repair = |options| on_model(&example("02-library"), &format!("alloy repair m.als --json {options}"));
    let expected = repair("--strategy beafix --jobs 1");
    assert_eq!(expected.column("verdict"), ["repaired"]);
    for options in
        ["--strategy beafix --jobs 3", "--strategy beafix --no-pruning", "--strategy beafix --solver varisat"]
    {
        assert_eq!(repair(options).column("source"), expected.column("source"), "{options}");
    }
}

#[test]
fn an_exhausted_depth_is_a_finding() {
    let outcome = on_model(&example("04-network"), "alloy repair m.als --json --strategy beafix --depth 1");
    assert_eq!((outcome.code, outcome.column("verdict")), (1, vec!["exhausted".to_owned()]));
}

#[test]
fn every_verb_treats_overflow_as_run_does_and_only_beafix_differs() {
    let model = "pred fits[n: Int] { {#m#() n > 0} } check { all n: Int | fits[n] implies plus[n, 1] > 1 }";
    let verdict =
        |verb: &str, flags: &str| on_model(model, &format!("alloy {verb} m.als --json {flags}")).column("verdict");
    for (flags, run, repair, locate) in [
        ("", "sat", "repaired", "faulty"),
        ("--allow-overflow", "sat", "repaired", "faulty"),
        ("--no-overflow", "unsat", "correct", "correct"),
    ] {
        assert_eq!(["run", "repair", "locate"].map(|verb| verdict(verb, flags)), [[run], [repair], [locate]]);
        // A command that fails already kills no mutant.
        let killed = on_model(model, &format!("alloy mutants m.als --json {flags}")).column("killed");
        assert_eq!(killed == ["0"], run == "sat", "{flags}");
    }
    assert_contains(&on_model(model, "alloy repair m.als").stdout, "fails `check$1` only because integers wrap around");
    assert_eq!(verdict("repair", "--strategy beafix"), ["correct"]);
    assert_eq!(verdict("repair", "--strategy beafix --allow-overflow"), ["repaired"]);
    assert_eq!(on_model(model, "alloy run m.als --no-overflow --allow-overflow").code, 2);
}

#[test]
fn a_misspelt_oracle_is_an_error_that_names_it() {
    for verb in ["repair", "locate", "mutants"] {
        let outcome = on_model(FAULTY, &format!("alloy {verb} m.als --oracle loops,loopFre"));
        assert_eq!(outcome.code, 2);
        assert_contains(&outcome.stderr, "`loopFre`, but there is no such paragraph; did you mean `loopFree`?");
    }
}

#[test]
fn the_oracle_cannot_be_changed() {
    assert_eq!(on_model(FAULTY, "alloy repair m.als --oracle loopFree").code, 2);
}

#[test]
fn without_marks_the_fault_is_located() {
    let unmarked = FAULTY.replace("{#m#() lone link & iden}", "lone link & iden");
    assert_eq!(on_model(&unmarked, "alloy repair m.als --json").column("source"), [unmarked.replace("lone", "no")]);
    assert_eq!(on_model(&unmarked, "alloy repair m.als --strategy beafix").code, 2);
    let outcome = on_model(&unmarked, "alloy locate m.als");
    assert_eq!(outcome.code, 1);
    assert_contains(&outcome.stdout, "loopFree, line 2: lone link & iden");
}

const SEATS: &str = "sig Guest {}
sig Seat { var holder: set Guest }
pred take[g: Guest, s: Seat] { no holder.g and holder' = holder + s->g }
fact { no holder and always (holder' = holder or some g: Guest, s: Seat | take[g, s]) }
check Alone { always all s: Seat | lone s.holder } for 2 but 4 steps
";

#[test]
fn answers_choose_the_repair_and_are_saved_only_if_asked() {
    let scratch = Scratch::with(&[("m.als", SEATS)]);
    assert_contains(&scratch.run("alloy repair m.als").stdout, "With --ask you choose");
    for (answer, options, expected) in
        [("\n", "", "no s.holder"), ("what\ny\n", "", "++"), ("Y\n", "--keep-examples", "++")]
    {
        let mut command = scratch.command(&format!("alloy repair m.als --ask --out new.als --force {options}"));
        let outcome = crate::Outcome::of(command.write_stdin(answer));
        assert_contains(&outcome.stderr, "Should this trace be allowed?");
        let saved = scratch.read("new.als");
        assert_contains(&saved, expected);
        assert_eq!(saved.contains("run example1"), !options.is_empty(), "{saved}");
        assert_eq!(scratch.run("alloy run new.als").code, 0);
    }
    assert_eq!(scratch.read("m.als"), SEATS);
}

#[test]
fn a_rejected_change_is_shown_and_never_saved() {
    let scratch = Scratch::with(&[("m.als", "sig N { r: set N }\npred few { no r.r }\ncheck { few }\n")]);
    let outcome = scratch.run("alloy repair m.als --out new.als");
    assert_eq!(outcome.code, 1);
    assert_contains(&outcome.stdout, "Rejected: few, line 2");
    assert!(!outcome.stdout.contains("mark") && !scratch.path("new.als").exists(), "{}", outcome.stdout);
}

#[test]
fn warnings_change_no_verdict() {
    let text = "sig A { r: set A }\nfact { no iden & r }\ncheck { all a, b: A | a in a.r implies #A = 20 }\n";
    let outcome = on_model(text, "alloy run m.als --json --explain");
    let warnings = outcome.json()[0]["warnings"].as_array().unwrap().clone();
    let kinds: Vec<_> =
        warnings.iter().map(|each| (each["kind"].as_str().unwrap(), each["column"].as_u64().unwrap())).collect();
    assert_eq!(
        (outcome.code, kinds),
        (0, vec![("vacuous-check", 23), ("literal-overflow", 45), ("unused-variable", 16)])
    );
    assert_contains(&on_model(text, "alloy run m.als").stderr, "`b` is never used");
}
