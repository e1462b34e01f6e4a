use super::{Outcome, Scratch, as_saved_by_editors, assert_contains};

const NUMBERS: &str = "\
nat : type. z : nat. s : nat -> nat. % naïve numbers
pred even(nat).
even(z).
even(s(s(N))) :- even(N).
pred loop.
loop :- loop.
";

fn with_numbers(rest: &str) -> Scratch {
    Scratch::with(&[("n.apl", &format!("{NUMBERS}{rest}"))])
}

fn examples(arguments: &str) -> Outcome {
    let scratch = Scratch::with(&[]);
    Outcome::of(scratch.command(arguments).current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/alpha")))
}

#[test]
fn run_answers_each_query_however_the_file_was_saved() {
    for text in as_saved_by_editors(&format!("{NUMBERS}? even(s(N)).\n? even(s(z)).\n")) {
        let outcome = Scratch::with(&[("n.apl", &text)]).run("alpha run n.apl --json");
        assert_eq!((outcome.column("verdict"), outcome.code), (vec!["yes".to_owned(), "no".to_owned()], 1));
        assert_eq!(outcome.column("answers"), [r#"["N = s(z)"]"#, "[]"]);
    }
}

#[test]
fn query_gives_several_answers_and_states_its_bound() {
    let scratch = with_numbers("");
    let outcome = scratch.run("alpha query n.apl --goal even(N) --answers 5 --bound 2");
    assert_contains(&outcome.stdout, "Found 2 answers, and no more within 2 clauses.");
    assert_contains(&outcome.stdout, "  N = z\n  ;\n  N = s(s(z))\n");
    let outcome = scratch.run("alpha query n.apl --goal loop --bound 9 --json");
    assert_eq!((outcome.column("verdict")[0].as_str(), outcome.code), ("unknown", 3));
    assert_eq!(scratch.run("alpha query n.apl --goal loop --timeout 0.05 --json").column("verdict"), ["timeout"]);
    assert_contains(&scratch.run("alpha query n.apl --goal loop --memory 4").stdout, "memory budget of 4 MiB");
}

#[test]
fn errors_have_their_place_and_the_expected_type() {
    let outcome = with_numbers("even(\"two\").\n? odd(z).\n").run("alpha run n.apl");
    assert_eq!((outcome.code, outcome.stdout.as_str()), (2, ""));
    for part in ["expected type `nat`", "n.apl:7:6", "`odd` is not declared", "n.apl:8:3"] {
        assert_contains(&outcome.stderr, part);
    }
    let outcome = with_numbers("").run("alpha query n.apl --goal even(zero)");
    assert_contains(&outcome.stderr, "1 | even(zero)");
    assert_eq!(with_numbers("").run("alpha check absent.apl n.apl").code, 2);
}

#[test]
fn several_files_are_one_program_and_use_finds_others() {
    let scratch = Scratch::with(&[
        ("lib/numbers.apl", NUMBERS),
        ("a.apl", "#use \"numbers.apl\"."),
        ("b.apl", "? even(z)."),
        ("self.apl", "#use \"./self.apl\"."),
    ]);
    assert_eq!(scratch.run("alpha run a.apl b.apl -L lib --json").column("verdict"), ["yes"]);
    assert_contains(&scratch.run("alpha run a.apl b.apl").stderr, "there is no file `numbers.apl`");
    assert_contains(&scratch.run("alpha run self.apl").stderr, "self.apl uses self.apl");
}

#[test]
fn the_examples_have_the_verdicts_that_they_promise() {
    for (file, verdicts, code) in [
        ("lambda", "none none none none", 0),
        ("lambda-bug", "counterexample none none none", 1),
        ("capture", "counterexample none", 0),
        ("compiler", "none counterexample", 1),
        ("pi", "none none counterexample", 0),
        ("sorting", "none counterexample", 1),
    ] {
        let outcome = examples(&format!("alpha check {file}.apl --samples 1000 --json"));
        assert_eq!((outcome.column("verdict").join(" ").as_str(), outcome.code), (verdicts, code));
        assert_eq!(examples(&format!("alpha run {file}.apl")).code, 0);
    }
}

#[test]
fn a_counterexample_comes_with_its_derivations_in_every_mode() {
    for mode in ["nf", "ne", "ne-minus", "ne-simpl", "ne-simpl-minus"] {
        let outcome = examples(&format!("alpha check lambda-bug.apl --check preservation --mode {mode}"));
        for part in ["Found a counterexample at depth 4.", "M  = app(lam(x\\yes),yes)", "line 39", "no clause fits"] {
            assert_contains(&outcome.stdout, part);
        }
    }
    let outcome = examples("alpha check lambda-bug.apl --check 0 --random 2000 --seed 5 --counterexamples 2 --json");
    assert_eq!(outcome.json()[0]["counterexamples"].as_array().unwrap().len(), 2);
    assert_eq!(examples("alpha check lambda.apl --check 0 --random 20 --json").column("verdict"), ["unknown"]);
    assert_contains(&examples("alpha check lambda.apl --check progres").stderr, "did you mean `progress`?");
}

#[test]
fn no_counterexample_comes_with_its_bound_and_its_caveats() {
    let scratch = with_numbers(
        "#check \"vacuous\" 5 : even(s(z)) => loop.\n#invalidate \"zero\" 2 : even(N) => N = z.\n\
         #check \"slow\" 9999 : gen_nat(M), gen_nat(N), gen_nat(K) => true.",
    );
    assert_contains(&scratch.run("alpha check n.apl -c 0").stdout, "up to depth 5, nothing satisfies `even(s(z))`.");
    let outcome = scratch.run("alpha check n.apl -c 1 --coverage --samples 0");
    assert_eq!(outcome.code, 1);
    assert_contains(&outcome.stdout, "No counterexample up to depth 2 (1 case), contrary to `#invalidate`.");
    assert_contains(&outcome.stdout, "unused, line 4: even(s(s(N))) :- even(N).");
    let outcome = scratch.run("alpha check n.apl -c 2 --timeout 0.2");
    assert_eq!(outcome.code, 3);
    assert_contains(&outcome.stdout, "Timed out after 0.2 s: no counterexample up to depth ");
}

#[test]
fn a_check_succeeds_only_if_it_has_cases_and_all_are_decided() {
    for (claim, verdict, code, proved, undecided) in [
        ("even(N) => N = z ; even(N)", "none", 0, 2.0, 0.0),
        ("even(N) => N = z ; loop", "unknown", 3, 1.0, 1.0),
        ("even(N) => loop", "unknown", 3, 0.0, 3.0),
        ("even(s(z)) => even(z)", "none", 3, 0.0, 0.0),
        ("even(s(z)) => false", "none", 0, 0.0, 0.0),
    ] {
        let scratch = with_numbers(&format!("#check \"c\" 3 : {claim}."));
        let outcome = scratch.run("alpha check n.apl --json");
        let result = &outcome.json()[0];
        assert_eq!((result["verdict"].as_str(), outcome.code), (Some(verdict), code), "{claim}");
        assert_eq!((result["proved"].as_f64(), result["undecided"].as_f64()), (Some(proved), Some(undecided)));
    }
    assert_eq!(["check", "-q -check-nf"].map(|verb| with_numbers("").run(&format!("alpha {verb} n.apl")).code), [3, 0]);
    let outcome = with_numbers("#invalidate \"c\" 3 : even(N) => N = z ; loop.").run("alpha check n.apl --mode ne");
    assert_eq!(outcome.code, 3);
    assert_contains(&outcome.stdout, "as for `N = s(s(z))`");
}

#[test]
fn results_do_not_depend_on_the_number_of_threads() {
    let results = |jobs| {
        let mut results =
            examples(&format!("alpha check lambda-bug.apl -n 30 --samples 2000 --json --jobs {jobs}")).json();
        results.iter_mut().for_each(|result| result["ms"] = 0.into());
        results
    };
    assert_eq!(results(1), results(3));
}

#[test]
fn a_check_samples_beyond_its_bound_unless_a_bound_is_given() {
    let scratch = with_numbers("#check \"small\" 2 : even(N) => not(N = s(s(s(s(s(_)))))).");
    assert_contains(&scratch.run("alpha check n.apl").stdout, "at depth 7 by sampling");
    for arguments in ["check n.apl --bound 2", "check n.apl --samples 0", "-q -check-nf n.apl"] {
        assert_contains(
            &scratch.run(&format!("alpha {arguments}")).stdout,
            "No counterexample up to depth 2 (1 case).",
        );
    }
}

#[test]
fn a_repair_is_saved_in_the_file_that_has_the_slip() {
    let faulty = NUMBERS.replace("s(s(N))", "s(s(M))").replace('\n', "\r\n");
    let claim = "#check \"c\" 5 : even(N), even(s(N)) => false.";
    let scratch = Scratch::with(&[("n.apl", &faulty), ("c.apl", claim)]);
    let outcome = scratch.run("alpha repair n.apl c.apl");
    assert_contains(&outcome.stdout, "+even(s(s(N))) :- even(N).");
    assert_contains(&outcome.stderr, "`M` stands only once");
    assert_eq!(scratch.run("alpha repair n.apl c.apl --out new.apl").code, 2);
    assert_eq!(scratch.run("alpha repair n.apl c.apl --out n.apl --force").code, 2);
    assert_eq!(scratch.read("n.apl"), faulty);
    assert_eq!(scratch.run("alpha repair n.apl c.apl --write").code, 0);
    assert_eq!((scratch.read("n.apl"), scratch.read("c.apl")), (NUMBERS.replace('\n', "\r\n"), claim.to_owned()));
    assert_eq!(scratch.run("alpha repair n.apl c.apl --json").column("verdict"), ["correct"]);
}

#[test]
fn rules_derivations_and_graphs_are_exported_alone() {
    for (arguments, start, code) in [
        ("rules lambda.apl --latex", "% Needs", 0),
        ("check lambda-bug.apl -c 0 --latex", "% Needs", 1),
        ("graph lambda.apl --term cond(yes,no,yes) --latex", "% Needs", 0),
        ("graph lambda.apl --term cond(yes,no,yes) --svg", "<svg", 0),
    ] {
        let outcome = examples(&format!("alpha {arguments}"));
        assert!(outcome.stdout.starts_with(start) && outcome.code == code, "{arguments}: {}", outcome.stdout);
    }
    assert_contains(&examples("alpha graph lambda.apl --term app(yes)").stderr, "`app` takes 2 arguments");
    assert_contains(&examples("alpha graph lambda.apl --term app(yes,M)").stderr, "cannot have a variable");
}

#[test]
fn an_answer_that_is_too_large_to_print_ends_at_the_memory_budget() {
    let scratch =
        with_numbers("t : type. l : t. n : (t,t) -> t. pred g(int,t). g(0,l) :- !. g(N,n(T,T)) :- M is N - 1, g(M,T).");
    assert_contains(&scratch.run("alpha query n.apl --goal g(16,T) --memory 4").stdout, "memory budget of 4 MiB");
}

#[test]
fn the_command_lines_of_aprolog_work() {
    let scratch = with_numbers("? even(z).\n#check \"even\" 3 : even(N).");
    for (flags, verdicts) in [
        ("-q", "yes"),
        ("-q -to", "ok"),
        ("-q -check-nf -L lib", "yes counterexample"),
        ("-check-ne-simpl -l -nd not.apl -q -b 5", "yes counterexample"),
        ("-q -check-nf -cc", "yes counterexample"),
        ("check -check-ne", "counterexample"),
    ] {
        assert_eq!(scratch.run(&format!("alpha {flags} n.apl --json")).column("verdict").join(" "), verdicts);
    }
    assert_contains(&scratch.read("not.apl"), "not_even(s(z)).");
}

#[test]
fn saving_and_listing_replace_nothing_but_their_own_files() {
    let scratch = with_numbers(
        "#save_to_file \"all.txt\" \"backtrack\" #query N = z ; N = s(z).\n\
         #save_to_file \"n.apl\" \"no_backtrack\" #query true.\n\
         #save_to_file \"lib/../../out.txt\" \"no_backtrack\" #query true.\n\
         #save_to_file \"odd.txt\" \"no_backtrack\" #check \"even\" 3 : even(N).",
    );
    let before = scratch.read("n.apl");
    for _ in 0..2 {
        assert_eq!(scratch.run("alpha run n.apl --json").column("status"), ["success", "invalid", "invalid"]);
        assert_eq!(scratch.run("alpha check n.apl --mode ne --listing not.apl").code, 1);
    }
    assert_eq!(scratch.read("all.txt"), "as(\"all.txt\",\n2,\n[[N = z],\n[N = s(z)]]).\n");
    assert_contains(&scratch.read("odd.txt"), "[[N = s(z)]]");
    assert_contains(&scratch.read("not.apl"), "not_even'2(s(s(N))) :- not_even(N).");
    assert_eq!(scratch.run("alpha check n.apl --mode ne --listing n.apl").code, 2);
    assert_eq!(scratch.read("n.apl"), before);
}

#[test]
fn the_prompt_gives_next_answers_and_remembers_directives() {
    let typed = "even(\nN).\n;\n;\neven(a b).\n#use \"list.apl\".\n#open List.\nmem(X,[1]).\n;\n;\n#type s z.\n#quit.\neven(z).\n";
    let outcome = Outcome::of(with_numbers("").command("alpha repl n.apl").write_stdin(typed));
    let shown: Vec<&str> = outcome.stdout.lines().filter_map(|line| line.strip_prefix("  ")).collect();
    assert_eq!((shown, outcome.code), (vec!["N = z", "N = s(s(z))", "N = s(s(s(s(z))))", "X = 1"], 0));
    assert_contains(&outcome.stderr, "`a` is not declared");
    assert_contains(&outcome.stderr, "There are no more answers.");
    assert_contains(outcome.stdout.lines().last().unwrap(), "s z : nat");
}

#[cfg(unix)]
#[test]
fn ctrl_c_stops_a_goal_and_the_prompt_survives() {
    use std::io::{BufRead, BufReader, Write};
    use std::process::{Command, Stdio};

    let scratch = with_numbers("pred spin(int). spin(0). spin(N) :- N > 0, M is N - 1, (spin(M) ; spin(M)).");
    let mut child = scratch.process("alpha repl n.apl").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut keyboard = child.stdin.take().unwrap();
    let mut screen = BufReader::new(child.stdout.take().unwrap()).lines();
    for _ in 0..2 {
        // Both goals are one job, so the second is under way once the first has its answer.
        writeln!(keyboard, "even(z). spin(60), fail.").unwrap();
        assert_contains(&screen.next().unwrap().unwrap(), "yes");
        Command::new("kill").args(["-INT", &child.id().to_string()]).status().unwrap();
        assert_contains(&screen.next().unwrap().unwrap(), "Stopped: no answer so far.");
    }
    drop(keyboard);
    assert!(child.wait().unwrap().success());
}
