//! `smallscope go`.

use super::{Scratch, as_saved_by_editors, assert_contains};

const LEAK: &str = "package main\n\nfunc main() {\n\tc := make(chan int)\n\tgo func() {\n\t\tc <- 1\n\t}()\n}\n";
const CONTEXT: &str = "// type = ALL\npackage main\n\nfunc main() {\n\tCP\n\tCS\n}\n";

/// Three programs: the control, `a_50%<b` (which deadlocks) and `fine`.
fn suite() -> Scratch {
    Scratch::with(&[
        ("c/minimal.go", CONTEXT),
        ("s/a_50%<b.go", "// type = CH\n<-ch\n"),
        ("s/fine.go", "// type = CH\nclose(ch)\n"),
    ])
}

#[test]
fn check_names_the_kind_and_the_lines() {
    for text in as_saved_by_editors(LEAK) {
        let outcome = Scratch::with(&[("m.go", &text)]).run("go check m.go --json");
        let result = &outcome.json()[0];
        assert_eq!((outcome.code, result["kind"].as_str(), result["line"].as_u64()), (1, Some("leak"), Some(6)));
        assert_eq!(result["schedule"]["steps"][1]["kind"], "waits");
    }
    let outcome = Scratch::with(&[("m.go", LEAK)]).run("go check m.go");
    assert_contains(&outcome.stdout, "Leak: a goroutine waits for ever at line 6.");
    assert_contains(&outcome.stdout, "6 | c <- 1");
}

#[test]
fn a_race_has_both_accesses_and_can_be_left_out() {
    let text = "package main\nvar n int\nfunc main() {\n\tgo func() { print(n) }()\n\tn = 1\n}\n";
    let scratch = Scratch::with(&[("m.go", text)]);
    let outcome = scratch.run("go check m.go --json");
    let result = &outcome.json()[0];
    assert_eq!((outcome.code, result["kind"].as_str()), (1, Some("race")));
    assert_eq!(result["message"], "Data race: main writes `n` at line 5 while g1 reads `n` at line 4.");
    let accesses = result["accesses"].as_array().unwrap().iter();
    let accesses: Vec<_> = accesses.map(|access| (access["line"].as_u64(), access["writes"].as_bool())).collect();
    assert_eq!(accesses, [(Some(5), Some(true)), (Some(4), Some(false))]);
    assert_contains(&scratch.run("go check m.go").stdout, "races: reads n");

    let narrowed = scratch.run("go check m.go --property deadlock");
    assert_eq!(narrowed.code, 0);
    assert_contains(&narrowed.stdout, "No schedule deadlocks or leaks a goroutine (");
}

#[test]
fn check_gives_each_verdict_its_status() {
    for (body, verdict, code, words) in [
        ("import \"os\"\nfunc main() { _ = os.Args }", "safe", 0, "len(os.Args) was tried from 1 to 4"),
        ("import \"net\"\nfunc main() { net.Dial() }", "unsupported", 3, "the package `net` is not supported (line 3)"),
        ("func main() { for n := 0; n >= 0; n++ {} }", "unknown", 3, "reached its limit"),
        ("import \"math/rand\"\nfunc main() { _ = 1 / (rand.Int() - 9) }", "unknown", 3, "possible values at line 3"),
        ("func main() { x := }", "error", 2, "expected an expression"),
    ] {
        let outcome =
            Scratch::with(&[("m.go", &format!("package main\n{body}"))]).run("go check m.go --json --max-states 10");
        assert_eq!((outcome.column("verdict"), outcome.code), (vec![verdict.to_owned()], code));
        assert_contains(&outcome.stdout, words);
    }
}

#[test]
fn the_examples_have_the_bugs_that_they_describe() {
    let scratch = Scratch::with(&[]);
    let examples = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/go")).unwrap();
    for path in examples.map(|entry| entry.unwrap().path()).filter(|path| path.is_file()) {
        scratch.write(path.file_name().unwrap().to_str().unwrap(), std::fs::read(&path).unwrap());
    }
    assert_eq!(
        scratch.run("go check . --json").column("kind"),
        ["leak", "deadlock", "deadlock", "panic", "null", "race", "test"]
    );
}

fn module() -> Scratch {
    let store = "package store\n\nimport \"sync\"\n\nvar Lock sync.Mutex\n\nfunc Put() {\n\tLock.Lock()\n}\n";
    let tests = "package store\n\nimport (\n\t\"net\"\n\t\"testing\"\n\t\"time\"\n)\n
func TestTwice(t *testing.T) { Put(); Put() }
func TestDial(t *testing.T) { net.Dial() }
func TestQuick(t *testing.T) { if time.Since(time.Now()) > time.Second { t.Error(\"slow\") } }\n";
    Scratch::with(&[
        ("go.mod", "module example.com/m\n\ngo 1.24\n"),
        ("cmd/main.go", "package main\n\nimport \"example.com/m/store\"\n\nfunc main() { store.Put() }\n"),
        ("store/store.go", store),
        ("store/store_test.go", tests),
        ("store/testdata/broken.go", "package main\nfunc main() {"),
        ("untested/untested.go", "package untested\nimport \"testing\"\nfunc TestBoth(t *testing.T, f func()) {}\n"),
    ])
}

#[test]
fn a_package_has_a_result_for_each_test() {
    let outcome = module().run("go check ./... --json");
    assert_eq!((outcome.code, outcome.column("file")), (1, vec!["./cmd/main.go".to_owned(), "./store".to_owned()]));
    let store = &outcome.json()[1];
    let tests = store["tests"].as_array().unwrap().iter();
    let tests: Vec<_> = tests.map(|test| format!("{} {} {}", test["name"], test["verdict"], test["kind"])).collect();
    assert_eq!(
        tests.join(", ").replace('"', ""),
        "TestTwice bug deadlock, TestDial unsupported null, TestQuick safe null"
    );
    assert_eq!((store["in_file"].as_str(), store["line"].as_u64()), (Some("./store/store.go"), Some(8)));
    assert_eq!(store["message"], "TestTwice: Deadlock: TestTwice waits for ever at store.go:8.");
    assert_eq!(
        (store["warnings"][0]["kind"].as_str(), store["warnings"][0]["line"].as_u64()),
        (Some("flaky"), Some(11))
    );
}

#[test]
fn a_test_fails_where_it_calls_a_helper() {
    let text = "package a\nimport \"testing\"\nfunc want(t *testing.T) { t.Helper(); t.Error(\"no\") }\nfunc TestA(t *testing.T) { want(t) }\n";
    assert_eq!(Scratch::with(&[("a_test.go", text)]).run("go check a_test.go --json").column("line"), ["4"]);
}

#[test]
fn tests_are_chosen_by_name_or_by_file() {
    let scratch = module();
    let outcome = scratch.run("go check ./... --run Quick --json");
    assert_eq!((outcome.code, outcome.column("file")), (0, vec!["./store".to_owned()]));
    assert_eq!(scratch.run("go check store/store_test.go --json").column("kind"), ["deadlock"]);
    assert_contains(&scratch.run("go check store --run (").stderr, "--run is no regular expression");
    assert_contains(&scratch.run("go check untested").stderr, "there is no function");
}

#[test]
fn synth_writes_programs_and_overwrites_nothing_unasked() {
    let scratch = suite();
    assert_eq!(
        scratch.run("go synth c s --out o --json").column("name"),
        ["a-50-b--minimal", "empty--minimal", "fine--minimal"]
    );
    assert_eq!(scratch.run("go check o --json").column("verdict"), ["bug", "safe", "safe"]);

    scratch.write("o/fine--minimal/main.go", "edited");
    let refused = scratch.run("go synth c s --out o");
    assert_contains(&refused.stderr, "--force");
    assert_eq!((refused.code, &scratch.read("o/fine--minimal/main.go")[..]), (2, "edited"));
    assert_eq!(scratch.run("go synth c s --out o --force").code, 0);
    assert_contains(&scratch.read("o/fine--minimal/main.go"), "close(ch)");
}

#[test]
fn the_copied_templates_make_the_default_suite() {
    let scratch = Scratch::with(&[]);
    assert_eq!(scratch.run("go synth --templates t").code, 0);
    let sources = scratch.run("go synth --json").column("source");
    assert!(sources.len() > 200 && sources == scratch.run("go synth t/contexts t/snippets --json").column("source"));
}

#[test]
fn synth_names_the_file_and_the_cause() {
    for (name, text, place, words) in [
        ("s/odd.go", "// type = CHAN\n<-ch", "s/odd.go:1:11", "type `CHAN` is unknown"),
        ("c/odd.go", "package main\nfunc main() {}", "c/odd.go", "no hole"),
        ("c/odd.go", &format!("// bounds = 1,,2\n{CONTEXT}")[..], "c/odd.go:1:13", "a bound is missing"),
    ] {
        let scratch = suite();
        scratch.write(name, text);
        let outcome = scratch.run("go synth c s --out o");
        assert_contains(&outcome.stderr, place);
        assert_contains(&outcome.stderr, words);
        assert!(outcome.code == 2 && !scratch.path("o").exists());
    }
    let outcome = Scratch::with(&[("c/minimal.go", CONTEXT), ("none/notes.txt", "")]).run("go synth c none --json");
    assert_eq!((outcome.code, outcome.column("file")), (2, vec!["none".to_owned()]));
    assert_contains(&outcome.stdout, "has no snippets");
}

#[test]
fn a_malformed_checker_is_placed_in_its_file() {
    let scratch = suite();
    scratch.write(
        "k.toml",
        "[[checker]]\nname = \"x\"\nsteps = [{ command = [\"x\"] }]\nrules = [{ pattern = '(', means = \"bug\" }]",
    );
    let outcome = scratch.run("go compare c s --config k.toml");
    assert_eq!(outcome.code, 2);
    assert_contains(&outcome.stderr, "k.toml:4");
    assert_contains(&scratch.run("go compare c s --checkers nobody").stderr, "no checker `nobody`");
}

#[cfg(unix)]
mod compare {
    use std::time::{Duration, Instant};

    use super::*;

    const CHECKERS: &str = r#"version = 1
[[checker]]
name = "grep_<it>"
steps = [{ command = ["cat", "{file}"], stdout = "copy" }, { command = ["cat", "copy"] }]
rules = [{ pattern = 'close\(', means = "bug" }]

[[checker]]
name = "missing"
steps = [{ command = ["no-such-checker-is-installed"] }]

[[checker]]
name = "broken"
steps = [{ command = ["false"] }]

[[checker]]
name = "slow"
steps = [{ command = ["sh", "-c", "sleep 60 & echo $! > child; wait"] }]
"#;

    fn with_checkers() -> Scratch {
        let scratch = suite();
        scratch.write("k.toml", CHECKERS);
        scratch
    }

    fn eventually(condition: impl Fn() -> bool) {
        let start = Instant::now();
        while !condition() {
            assert!(start.elapsed() < Duration::from_secs(30), "it never happened");
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    fn is_running(process: &str) -> bool {
        let state =
            std::process::Command::new("ps").args(["-o", "stat=", "-p", process.trim()]).output().unwrap().stdout;
        !matches!(state.trim_ascii().first(), None | Some(b'Z'))
    }

    #[test]
    fn answers_are_judged_and_names_stay_text() {
        let scratch = with_checkers();
        let outcome =
            scratch.run("go compare c s --config k.toml --checkers smallscope,grep_<it>,missing,broken --out o --json");
        let column = |checker: &str, field: &str| {
            outcome
                .json()
                .iter()
                .map(|row| row["checkers"][checker][field].as_str().unwrap().to_owned())
                .collect::<Vec<_>>()
        };
        assert_eq!((outcome.code, outcome.column("verdict")), (0, ["bug", "safe", "safe"].map(String::from).to_vec()));
        assert_eq!(column("grep_<it>", "judgement"), ["miss", "right", "false-alarm"]);
        assert_eq!(
            (column("missing", "answer"), column("broken", "answer")),
            (vec!["absent".to_owned(); 3], vec!["crash".to_owned(); 3])
        );

        let log = scratch.read("o/text.log").replace(|character: char| character.is_ascii_digit(), "");
        assert_contains(&log, "===== Verifying a\\_\\%\\textless{}b =====\n");
        assert_contains(&log, "\n& \\textit{minimal} &  \\cmark   &  \\xmark   &  \\absent   &  \\crash  \\\\\n");
        assert_contains(&scratch.read("o/results.tex"), "grep\\_\\textless{}it\\textgreater{} & 0 & 1 & 1 &");
        assert_contains(&scratch.read("o/results.html"), "<h2>a_50%&lt;b</h2>");
        assert!(!scratch.read("o/results.html").contains("<it>"));
        assert_contains(&scratch.read("o/results.csv"), "a-50-b--minimal,a_50%<b,minimal,,deadlock,bug,right,");
    }

    #[test]
    fn a_time_limit_ends_the_whole_process_group() {
        let scratch = with_checkers();
        scratch.write("m.go", LEAK);
        let outcome =
            scratch.run("go compare --programs m.go --config k.toml --checkers slow --timeout 2 --out o --json");
        assert_eq!(outcome.json()[0]["checkers"]["slow"]["answer"], "timeout");
        eventually(|| !is_running(&scratch.read("o/runs/1-m/slow/child")));
    }

    #[test]
    fn an_interrupted_run_is_resumed() {
        let scratch = with_checkers();
        let run = "go compare c s --config k.toml --out o --jobs 1 --checkers";
        let mut process = scratch.process(&format!("{run} broken,slow"));
        let mut child =
            process.stdout(std::process::Stdio::null()).stderr(std::process::Stdio::null()).spawn().unwrap();
        let grandchild = "o/runs/a-50-b--minimal/slow/child";
        eventually(|| scratch.path(grandchild).exists() && scratch.read(grandchild).ends_with('\n'));
        std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(3));
        eventually(|| !is_running(&scratch.read(grandchild)));

        assert_contains(&scratch.run(&format!("{run} broken")).stderr, "--resume");
        scratch.write("o/runs/a-50-b--minimal/broken/output.txt", "from the first run");
        assert_eq!(scratch.run(&format!("{run} broken --resume --json")).json().len(), 3);
        assert_eq!(scratch.read("o/runs/a-50-b--minimal/broken/output.txt"), "from the first run");
    }

    #[test]
    fn a_hangup_stops_a_run_unless_it_is_under_nohup() {
        for (setup, code) in [("", 3), ("trap '' HUP;", 0)] {
            let scratch = with_checkers();
            scratch.write("m.go", LEAK);
            let run = "go compare --programs m.go --config k.toml --checkers slow --timeout 3 --out o";
            let hang_up = "(while kill -0 $$ && [ ! -s o/runs/1-m/slow/child ]; do sleep 0.05; done; kill -HUP $$) &";
            scratch.in_shell(&format!("{setup} {hang_up} true"), run).assert().code(code);
        }
    }

    #[test]
    fn a_journal_of_version_1_is_still_read() {
        let scratch = with_checkers();
        scratch.write("m.go", "package main\nfunc main() {}\n");
        scratch.write("o/journal.jsonl", include_str!("fixtures/go-journal-v1.jsonl"));
        let outcome =
            scratch.run("go compare --programs m.go --config k.toml --checkers broken --out o --resume --json");
        assert_eq!(outcome.json()[0]["checkers"]["broken"]["ms"], 12345.0);
    }
}
