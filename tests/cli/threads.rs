//! `smallscope threads`.

use std::fs;

use crate::{Outcome, Scratch, as_saved_by_editors, assert_contains};

const RACE: &str = "\
int flag, data;
void writer_thread() {
    flag = 1; // \"ready\"
    data = 7;
}
void reader_thread() {
    assume(flag);
    assert(data == 7);
}
void main() { writer_thread(); reader_thread(); }
";

fn repaired() -> String {
    RACE.replace("flag = 1; // \"ready\"\n    data = 7;", "data = 7;\n    flag = 1; // \"ready\"")
}

fn on_program(text: &str, arguments: &str) -> Outcome {
    Scratch::with(&[("p.c", text)]).run(&format!("threads {arguments}"))
}

#[test]
fn a_failure_comes_with_its_schedule() {
    let outcome = on_program(RACE, "verify p.c");
    assert_eq!(outcome.code, 1);
    assert_contains(&outcome.stdout, "The assertion at line 8 can fail.");
    assert_contains(&outcome.stdout, "writer_thread   3 | flag = 1;           flag = 1\n");
    assert_contains(&outcome.stdout, "8 | assert(data == 7);  fails: data is 0\n");
}

#[test]
fn how_a_file_was_saved_changes_nothing() {
    for (text, expected) in as_saved_by_editors(RACE).into_iter().zip(as_saved_by_editors(&repaired())) {
        assert_eq!(on_program(&text, "verify p.c --json").column("line"), ["8"]);
        assert_eq!(on_program(&text, "repair p.c --json").column("source"), [expected]);
    }
}

#[test]
fn every_example_is_found_wanting_and_then_safe() {
    let mut verdicts = Vec::new();
    for example in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/threads")).unwrap() {
        let scratch = Scratch::with(&[("p.c", &fs::read_to_string(example.unwrap().path()).unwrap())]);
        verdicts.extend(scratch.run("threads verify p.c --json").column("verdict"));
        if verdicts.last().is_some_and(|verdict| verdict == "undefined") {
            continue;
        }
        assert_eq!(scratch.run("threads repair p.c --write").code, 0);
        assert_eq!(scratch.run("threads verify p.c --json").column("verdict"), ["safe"]);
    }
    verdicts.sort();
    assert_eq!(verdicts, ["assertion", "assertion", "assertion", "deadlock", "race", "race", "safe", "undefined"]);
}

#[test]
fn flags_choose_the_steps_and_what_counts_as_a_deadlock() {
    let verdict = |text: &str, flags: &str| on_program(text, &format!("verify p.c --json {flags}")).column("verdict");
    let start = "main() { a_thread(); b_thread(); }";
    let twice = format!("int x; a_thread() {{ x = 1; }} b_thread() {{ assert(x == x); }} {start}");
    assert_eq!([verdict(&twice, ""), verdict(&twice, "--fine")].concat(), ["safe", "assertion"]);
    let late = format!("int x; a_thread() {{ x = 1; }} b_thread() {{ assume(!x); }} {start}");
    assert_eq!([verdict(&late, "--stuck"), verdict(&late, "--stuck --no-stuck")].concat(), ["deadlock", "safe"]);
    assert_contains(&on_program(&late, "verify p.c").stdout, "note: In some runs `b_thread` (line 1) waits for ever.");
}

#[test]
fn a_repair_is_a_diff_and_writes_nothing() {
    let scratch = Scratch::with(&[("p.c", RACE)]);
    let outcome = scratch.run("threads repair p.c");
    assert_contains(&outcome.stdout, "Repaired with 1 move. No repair is cheaper.");
    // Either statement can be the one that moves.
    let added: Vec<&str> = outcome.stdout.lines().filter_map(|line| line.strip_prefix("+    ")).collect();
    assert!(matches!(added[..], ["flag = 1; // \"ready\"" | "data = 7;"]), "{}", outcome.stdout);
    assert_eq!(
        (outcome.code, scratch.read("p.c"), fs::read_dir(scratch.path("")).unwrap().count()),
        (0, RACE.to_owned(), 1)
    );
    assert_eq!(scratch.run("threads repair p.c --out -").stdout, repaired());
    scratch.run("threads repair p.c --out fixed.c");
    assert_eq!(scratch.read("fixed.c"), repaired());
}

#[test]
fn a_folder_gets_the_program_the_statistics_and_graphs() {
    let scratch = Scratch::with(&[("p.c", &RACE.replace("assume(flag);", "assume(flag); puts(\"go\");"))]);
    assert_eq!(scratch.run("threads repair p.c -m combined --out new/results --json").code, 0);
    assert_contains(&scratch.read("new/results/p.corrected.c"), "data = 7;\n    flag = 1;");
    let statistics = scratch.read("new/results/p.statistic.txt");
    assert!(statistics.lines().any(|line| line.starts_with("mixed: 2 rounds") && line.contains("| badOnly: 2 rounds")));
    assert_contains(&scratch.read("new/results/p.badOnly/round-1.dot"), r#"[label="7: puts(\"go\");"];"#);
    assert_contains(&scratch.read("new/results/p.mixed/orders.dot"), "digraph");
}

#[test]
fn results_never_replace_an_input_or_each_other() {
    let scratch = Scratch::with(&[("p.c", RACE), ("p.corrected.c", RACE), ("other/p.c", RACE)]);
    for arguments in ["p.c p.corrected.c --out .", "p.c other/p.c --out results", "p.c --out p.c"] {
        assert_eq!(scratch.run(&format!("threads repair {arguments}")).code, 2);
    }
    assert_eq!([scratch.read("p.c"), scratch.read("p.corrected.c")], [RACE, RACE]);
}

#[test]
fn semaphores_are_compared_with_reordering() {
    let outcome = on_program(RACE, "repair p.c -m semaphore");
    assert_contains(&outcome.stdout, "+    assume(signal1);\n");
    assert_contains(&outcome.stdout, "| Repaired with 1 move.");
}

#[test]
fn the_cache_answers_only_the_same_question() {
    let scratch = Scratch::with(&[("p.c", RACE)]);
    let is_cached =
        |arguments: &str| scratch.run(&format!("threads {arguments} --cache p.c")).stdout.contains("from the cache");
    assert_eq!(
        ["verify", "verify", "verify --fine", "repair", "repair"].map(is_cached),
        [false, true, false, false, true]
    );
    assert_eq!(scratch.run("threads repair --cache p.c --out -").stdout, repaired());
    for entry in fs::read_dir(scratch.path(".smallscope-cache")).unwrap() {
        fs::write(entry.unwrap().path(), "{ damaged").unwrap();
    }
    assert_eq!(["verify", "verify"].map(is_cached), [false, true]);
    scratch.write("p.c", repaired());
    assert_eq!(scratch.run("threads verify --cache p.c --json").column("verdict"), ["safe"]);
}

/// Once the race is mended, there is a counter to follow for ever.
fn endless() -> String {
    RACE.replace("== 7);", "== 7); long n = 0; while (1) assert(++n);")
}

#[test]
fn cancel_stops_a_repair_and_prints_the_statistics() {
    let scratch = Scratch::with(&[("p.c", &endless())]);
    let outcome = Outcome::of(scratch.command("threads repair p.c --memory 100000").write_stdin("help\ncancel\n"));
    assert_eq!(outcome.code, 3);
    assert_contains(&outcome.stdout, "cancelled Stopped: no repair in 1 round.");
    assert_contains(&outcome.stdout, "The assertion at line 8 can fail.\n  ----");
}

#[test]
fn an_unbounded_counter_is_unknown() {
    let outcome = on_program(&endless().replace("assume(flag)", "assume(data)"), "verify p.c --memory 4");
    assert_eq!(outcome.code, 3);
    assert_contains(&outcome.stdout, "unknown   Too big for the memory budget of 4 MiB");
    assert_contains(&outcome.stdout, "note: `n` had reached");
}

#[test]
fn bad_input_is_placed_and_stops_no_other_file() {
    let scratch = Scratch::with(&[("bad.c", "int x; a_thread() {}\nmain() { free(&x); }"), ("p.c", RACE)]);
    let outcome = scratch.run("threads verify bad.c p.c --json");
    assert_eq!((outcome.code, outcome.column("verdict")), (2, vec!["error".to_owned(), "assertion".to_owned()]));
    let fault = &outcome.json()[0]["diagnostics"][0];
    assert_eq!((&fault["line"], &fault["column"]), (&2.into(), &10.into()));
    assert_eq!(fault["message"], "unsupported C: the heap (`free`)");
}

const COUNTER: &str = "\
#include <pthread.h>
#include \"count.h\"
void *work(void *p) { count(); return p; }
int main(void) {
    pthread_t t;
    pthread_create(&t, 0, work, 0);
    hits = hits * 2;
    pthread_join(t, 0);
}
";
const COUNT: &str = "int hits;\nstatic void count(void) { hits = 1; }\n";

#[test]
fn a_race_names_both_accesses_and_their_files() {
    let scratch = Scratch::with(&[("p.c", COUNTER), ("lib/count.h", COUNT)]);
    let outcome = scratch.run("threads verify p.c -Ilib");
    assert_eq!(outcome.code, 1);
    assert_contains(&outcome.stdout, "`main` reads it (line 7) while `work` writes it (line 2 of lib/count.h).");
    assert_contains(&outcome.stdout, "races: writes hits, in lib/count.h\n");
    let report = &scratch.run("threads verify p.c -I lib --json").json()[0];
    assert_eq!((&report["verdict"], &report["race"]["variable"]), (&"race".into(), &"hits".into()));
    let access = serde_json::json!({ "thread": "work", "line": 2, "header": "lib/count.h", "writes": true });
    assert_eq!(report["race"]["accesses"][1], access);

    let narrowed = scratch.run("threads verify p.c -Ilib --property deadlock");
    assert_eq!(narrowed.code, 0);
    assert_contains(&narrowed.stdout, "Failing assertions and races were not looked for.");
}

#[test]
fn a_missing_header_is_an_error_and_a_changed_one_misses_the_cache() {
    let scratch = Scratch::with(&[("src/p.c", COUNTER)]);
    let missing = scratch.run("threads verify src/p.c");
    assert_eq!(missing.code, 2);
    assert_contains(&missing.stderr, "the header `count.h` was not found");
    assert_contains(&missing.stderr, "src/p.c:2:10");
    for (header, verdict) in [("int hits; void count(void) {}", "safe"), (COUNT, "race")] {
        scratch.write("src/count.h", header);
        assert_eq!(scratch.run("threads verify src/p.c --cache --json").column("verdict"), [verdict]);
    }
}

#[test]
fn a_patch_with_pthreads_compiles_and_leaves_the_headers_alone() {
    let scratch = Scratch::with(&[("p.c", COUNTER), ("count.h", COUNT)]);
    let outcome = scratch.run("threads repair p.c --write");
    assert_contains(&outcome.stdout, "Lock `section_mutex` around `count();` (line 3)");
    assert_eq!(scratch.run("threads verify p.c --json").column("verdict"), ["safe"]);
    assert_eq!(scratch.read("count.h"), COUNT);
    let mut compiler = std::process::Command::new("cc");
    compiler.args(["-pthread", "-Werror=implicit-function-declaration", "p.c"]).current_dir(scratch.path(""));
    assert!(compiler.status().unwrap().success());
}

#[test]
fn macros_files_and_arguments_come_from_flags() {
    let main = "int limit(void);\nint main(int argc, char **argv) { char *copy = malloc(limit()); strcpy(copy, argv[2]); free(copy); *copy = 0; }";
    let scratch = Scratch::with(&[("p.c", main), ("limit.c", "int limit(void) { return SIZE; }")]);
    let verdict = |size: &str| {
        let mut command = scratch.command(&format!("threads verify p.c --with limit.c -DSIZE={size} --json --cache"));
        Outcome::of(command.arg("--args=-n 'a b'")).column("verdict")
    };
    assert_eq!([verdict("3"), verdict("4")].concat(), ["assertion", "undefined"]);
    assert_contains(&scratch.run("threads verify p.c").stdout, "calls `limit`, which is neither defined");
}
