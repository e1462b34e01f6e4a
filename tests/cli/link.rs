//! `smallscope link`, `smallscope run`, and the command that a job is copied as.

use serde_json::{Value, json};
use smallscope_jobs::{Job, command, link};

use crate::{FAULTY, Outcome, Scratch, assert_contains};

const LIST: &str = "pred small(int).\nsmall(1).\n? small(X).\n#check \"one\" 3 : small(X) => X = 2.\n";

fn every_engine() -> Scratch {
    Scratch::with(&[
        ("m.als", FAULTY),
        ("s.hsf", "@message{m} @lifeline{a;b}"),
        ("m.hif", "a -- m -> b"),
        ("t.htf", "{[a] a!m; [b] b?m}"),
        ("a.csv", "host,event,type\na,!,m\n"),
        ("p.c", "int x;\nvoid one() { x = 1; }\nvoid two() { assert(x == 1); }\nvoid main() { one(); two(); }\n"),
        ("main.go", "package main\nfunc main() { <-make(chan int) }\n"),
        ("first.apl", "pred other(int).\n"),
        ("p.apl", LIST),
    ])
}

fn linked(scratch: &Scratch, arguments: &str) -> Job {
    let outcome = scratch.run(&format!("link {arguments}"));
    assert_eq!((outcome.code, outcome.stderr.as_str()), (0, ""), "{arguments}");
    link::decode(&outcome.stdout).unwrap()
}

fn link_to(job: Value) -> String {
    link::encode(&serde_json::from_value(job).unwrap()).unwrap()
}

#[test]
fn a_link_gives_the_results_of_its_command_without_the_files() {
    let scratch = every_engine();
    let elsewhere = Scratch::with(&[]);
    let commands = [
        "alloy repair m.als",
        "traces analyze s.hsf m.hif t.htf",
        "threads verify p.c",
        "go check main.go",
        "alpha check first.apl p.apl",
    ];
    for arguments in commands {
        let url = scratch.run(&format!("link {arguments}")).stdout;
        let direct = scratch.run(&format!("{arguments} --json"));
        let by_link = elsewhere.run(&format!("run {url} --json"));
        assert!(direct.code < 2, "{}", direct.stdout);
        assert_eq!((by_link.code, by_link.column("message")), (direct.code, direct.column("message")), "{arguments}");
    }
}

#[test]
fn the_command_of_a_link_is_the_one_that_made_it() {
    let scratch = every_engine();
    let commands = [
        "alloy run m.als --command 0 --count --dimacs --instances 3 --no-overflow --solver varisat --symmetry 0 --unrolls 2",
        "alloy repair m.als --depth 2 --allow-overflow --oracle a,b --no-pruning --strategy beafix --timeout 0.5 --memory 9",
        "alloy locate m.als --oracle a",
        "traces analyze s.hsf m.hif t.htf a.csv --config s.hsf --exact --brief --columns host,event,type --steps 9",
        "traces experiment s.hsf m.hif --case c --slices 3 --wide --method exact --method s.hsf --no-mutants --depth 4 \
         --generation prefixes --loops 1 --partition trivial --random 5 --seed 7 --tries 2 --timeout 1.5",
        "threads verify p.c --no-fine --stuck",
        "threads repair p.c --eager-atomic --fine --mode badOnly",
        "go check main.go --entry main --max-args 2 --max-states 9 --seed 1 --shared-loop-variables",
        "alpha run first.apl p.apl --answers 2 --bound 3 --query 0",
        "alpha query p.apl --answers 2 --goal true",
        "alpha check p.apl --bound 3 --check one --counterexamples 2 --mode ne-minus --random 9 --seed 1 --no-shrink",
    ];
    for arguments in commands {
        assert_eq!(command::line(&linked(&scratch, arguments)), Some(format!("smallscope {arguments}")));
    }
}

#[test]
fn a_link_carries_imports_and_not_the_folder() {
    let files = [("my/m.als", "open parts/wheel run { some Wheel }"), ("my/parts/wheel.als", "sig Wheel {}")];
    let scratch = Scratch::with(&files);
    let job = linked(&scratch, &format!("alloy run {}", scratch.path("my/m.als").display()));
    assert_eq!(job.files.iter().map(|file| &file.name).collect::<Vec<_>>(), ["m.als", "parts/wheel.als"]);

    let scratch = every_engine();
    let paths = ["s.hsf", "m.hif", "t.htf"].map(|name| scratch.path(name).display().to_string());
    let job = linked(&scratch, &format!("traces analyze {}", paths.join(" ")));
    assert_eq!(command::line(&job).unwrap(), "smallscope traces analyze s.hsf m.hif t.htf");
}

#[test]
fn a_link_carries_headers() {
    let program = "#include \"near.h\"\n#include <far.h>\nint main(void) { assert(NEAR == FAR); }";
    let scratch = Scratch::with(&[("p/m.c", program), ("p/near.h", "#define NEAR 1"), ("lib/far.h", "#define FAR 1")]);
    let link = link::encode(&linked(&scratch, "threads verify p/m.c -Ilib")).unwrap();
    assert_eq!(Scratch::with(&[]).run(&format!("run {link} --json")).column("verdict"), ["safe"]);
}

#[test]
fn a_link_to_a_teachers_copy_is_for_students_unless_the_teachers_is_asked_for() {
    let teachers = "sig A {}\npred p {}\n//SECRET\ncheck right { p iff no A }\n";
    let scratch = Scratch::with(&[
        ("week/m.als", teachers),
        ("week/exercise.json", r#"{"title": "Week 1"}"#),
        ("week/plain.als", "sig A {}"),
        ("p.c", "int x;\n// HIDDEN\nvoid main() { assert(x); }"),
        ("goalless.als", "sig A {}\n//SECRET\npred right {}"),
    ]);
    let for_students = |arguments: &str| {
        let outcome = scratch.run(&format!("link {arguments}"));
        assert_contains(&outcome.stderr, "This is the link for students.");
        link::decode(&outcome.stdout).unwrap()
    };
    let names = |job: &Job| job.files.iter().map(|file| file.name.clone()).collect::<Vec<_>>();
    for verb in ["run", "repair"] {
        let students = for_students(&format!("alloy {verb} week/m.als"));
        assert_eq!(names(&students), ["m.als", "exercise.json", "exercise.sealed"]);
        assert_eq!(students.files[0].text, "sig A {}\npred p {}\n");
        assert_contains(&students.files[1].text, "Week 1");
    }
    let students = for_students("threads verify p.c --property assertion");
    assert!(!students.files[0].text.contains("assert"));
    assert_eq!(json!(students.task)["options"]["property"], "assertion");

    let own = linked(&scratch, "--teacher alloy run week/m.als");
    assert_eq!((names(&own), &*own.files[0].text), (vec!["m.als".to_owned(), "exercise.json".to_owned()], teachers));
    assert_eq!(names(&linked(&scratch, "alloy run week/plain.als")), ["plain.als"]);
    let faulty = scratch.run("link alloy run goalless.als");
    assert_eq!((&*faulty.stdout, faulty.code), ("", 2));
    assert_contains(&faulty.stderr, "link --teacher");
}

#[test]
fn a_link_leads_to_the_given_site() {
    let scratch = every_engine();
    let at =
        |arguments| Outcome::of(scratch.command(arguments).env("SMALLSCOPE_SITE", "https://a.example/#old")).stdout;
    assert!(at("link alloy run m.als").starts_with("https://a.example/#v1/"));
    assert!(at("link --site https://b.example/x/ alloy run m.als").starts_with("https://b.example/x/#v1/"));
}

#[test]
fn what_cannot_be_linked_says_why() {
    let scratch = every_engine();
    scratch.write("big.als", "/".repeat(5 << 20));
    let cases = [
        ("go compare", "these commands"),
        ("alloy run big.als", "too large"),
        ("traces analyze s.hsf m.hif none.htf", "none.htf"),
    ];
    for (arguments, cause) in cases {
        let outcome = scratch.run(&format!("link {arguments}"));
        assert_eq!((outcome.code, outcome.stdout.as_str()), (2, ""), "{arguments}");
        assert_contains(&outcome.stderr, cause);
    }
}

#[test]
fn frozen_links_and_case_files_run() {
    let url = include_str!("../../crates/jobs/tests/fixtures/link-v1.txt");
    let case = include_str!("../playground/fixtures/workspace-v1.smallscope");
    let scratch = Scratch::with(&[("link.txt", &format!("\u{feff}{}\r\n", url.trim())), ("case.smallscope", case)]);
    assert_contains(&scratch.run("run link.txt").stdout, "+++ chain.als");
    assert_eq!(Outcome::of(scratch.command("run - --json").write_stdin(url)).column("verdict"), ["repaired"]);
    assert_eq!(scratch.run("run case.smallscope --json").column("file"), ["main.als", "other.als"]);
}

#[test]
fn a_bad_link_or_case_file_gets_its_message() {
    let url = include_str!("../../crates/jobs/tests/fixtures/link-v1.txt").trim();
    let newer = r#"{"format": "smallscope-workspace", "version": 2, "jobs": 1}"#;
    let scratch = Scratch::with(&[("newer", newer), ("cut", &newer[..20]), ("m.als", FAULTY)]);
    let cases = [
        (&url[..url.len() - 40], "cut off"),
        ("#v2/x", "newer version"),
        ("newer", "newer version"),
        ("cut", "cannot be read"),
        ("m.als", "not a smallscope link"),
        ("missing", "cannot read the file"),
    ];
    for (argument, cause) in cases {
        let outcome = scratch.run(&format!("run {argument}"));
        assert_eq!(outcome.code, 2, "{argument}");
        assert_contains(&outcome.stderr, cause);
    }
}

#[test]
fn a_link_neither_reads_nor_writes_local_files() {
    let scratch = Scratch::with(&[("local.als", "sig Local {}")]);
    let run = |engine, verb, options, text| {
        let files = [json!({ "name": "m", "text": text })];
        scratch.run(&format!(
            "run {}",
            link_to(json!({ "engine": engine, "verb": verb, "options": options, "files": files }))
        ))
    };
    assert_eq!(run("alloy", "run", json!({}), "open local run { some Local }").code, 2);
    let program = "int x;\nvoid one() { x = 1; }\nvoid main() { one(); }\n";
    assert_eq!(run("threads", "verify", json!({ "cache": "made" }), program).code, 0);
    assert!(!scratch.path("made").exists());
}

#[test]
fn files_are_extracted_only_into_a_new_folder() {
    let scratch = Scratch::with(&[]);
    let extract = |name: &str, folder: &str| {
        let files = [json!({ "name": name, "text": "sig A {}" })];
        let url = link_to(json!({ "engine": "alloy", "verb": "run", "options": { "count": true }, "files": files }));
        scratch.run(&format!("run {url} --extract {folder}"))
    };
    assert_eq!(extract("in/m.als", "case").stdout, "smallscope alloy run in/m.als --count\n");
    assert_eq!(scratch.read("case/in/m.als"), "sig A {}");
    assert_eq!(extract("other.als", "case").code, 2);
    assert_contains(&extract("../out.als", "new").stderr, "outside the folder");
    assert!(!scratch.path("out.als").exists() && !scratch.path("new").exists());
}

#[test]
fn a_link_has_no_absolute_path_even_if_only_some_were_given_so() {
    let scratch = every_engine();
    let job = linked(&scratch, &format!("traces analyze s.hsf {} t.htf", scratch.path("m.hif").display()));
    let mut names = Vec::from_iter(job.files.iter().map(|file| &*file.name));
    names.sort_unstable();
    assert_eq!(names, ["m.hif", "s.hsf", "t.htf"]);
    assert_eq!(
        Scratch::with(&[]).run(&format!("run {} --json", link::encode(&job).unwrap())).column("verdict"),
        ["Pass"]
    );
}

#[test]
fn the_command_for_an_extracted_answer_judges_it() {
    let scratch = Scratch::with(&[("m.als", "sig A {}\npred p { some A }\n// HIDDEN\ncheck { p iff no A }\n")]);
    scratch.write("link.txt", scratch.run("link alloy run m.als").stdout);
    let line = scratch.run("run link.txt --extract case").stdout;
    let mut judging = scratch.command(line.strip_prefix("smallscope ").unwrap());
    assert_contains(&Outcome::of(judging.current_dir(scratch.path("case"))).stdout, "m.als,unsolved,0,1,0,\n");
}

#[test]
fn the_editor_is_told_of_a_snippet_that_does_not_compile_and_of_none_that_does() {
    let inspect = |files: Value| {
        let url = link_to(json!({ "engine": "go", "verb": "inspect", "files": files }));
        Scratch::with(&[]).run(&format!("run {url} --json")).json().remove(0)
    };
    let context = json!({ "name": "plain.go", "text": "// type = ALL\npackage main\nfunc main() {\nCP\nCS\n}\n" });
    let snippet = |body: &str| json!({ "name": "s.go", "text": format!("// type = CH\n{body}\n") });
    assert_eq!(inspect(json!([context, snippet("<-ch")]))["verdict"], "ok");
    let fault = &inspect(json!([context, snippet("<-ch\n<-other")]))["diagnostics"][0];
    assert_eq!((&fault["file"], &fault["line"]), (&"s.go".into(), &3.into()));
}
