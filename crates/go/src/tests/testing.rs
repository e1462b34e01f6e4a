//! Tests, examples, `TestMain` and `synctest`.

use super::{check, name_of, outcome_with, program};
use crate::verbs::GoCheckOptions;

fn test(body: &str) -> String {
    format!("func TestA(t *testing.T) {{ {body} }}")
}

#[test]
fn a_failure_is_a_bug_unless_it_needs_a_delay() {
    let counted =
        "var n atomic.Int64; var w sync.WaitGroup; for range 2 { w.Go(func() { n.Store(n.Load() + 1) }) }; w.Wait()";
    let guarded = |work: &str, limit: &str| {
        test(&format!(
            "c := make(chan int); go func() {{ {work}; c <- 1 }}(); \
             select {{ case <-c: case <-time.After({limit}): t.Fatal() }}"
        ))
    };
    check(&[
        ("test", &test(&format!("{counted}; if n.Load() != 2 {{ t.Error() }}"))),
        ("test", &test("t.Run(\"\", func(t *testing.T) { t.FailNow() })")),
        ("test", &test("os.Exit(1)")),
        ("test", &test("if rand.New(rand.NewSource(time.Now().Unix())).Intn(2) == 1 { t.Fail() }")),
        (
            "unknown",
            &test("if rand.New(rand.NewSource(1)).Intn(2) != rand.New(rand.NewSource(1)).Intn(2) { t.Fail() }"),
        ),
        ("flaky", &guarded("", "time.Second")),
        ("safe", &guarded("", "time.Minute")),
        ("test", &guarded("time.Sleep(time.Hour)", "time.Minute")),
        ("flaky", &test("a := time.Now(); time.Sleep(1); if time.Since(a) > time.Second { t.Error() }")),
        ("panic", &test("go func() { time.Sleep(time.Hour); t.Log() }()")),
    ]);
}

#[test]
fn an_example_must_print_what_it_says() {
    let example = |body: &str, comment: &str| format!("{}\nfunc Example() {{ {body}\n{comment}\n}}", test(""));
    let either = "c := make(chan int); go func() { fmt.Println(1); c <- 0 }(); fmt.Println(2); <-c";
    check(&[
        ("safe", &example("fmt.Println(1); fmt.Fprintln(os.Stdout, \"a\")", "// Output:\n// 1\n// a")),
        ("test", &example(either, "// Output:\n// 1\n// 2")),
        ("safe", &example(either, "// Unordered output: 1\n// 2")),
        ("safe", &example("panic(0)", "// It is only compiled.")),
    ]);
}

#[test]
fn test_main_runs_around_each_test() {
    let with_main = |after: &str| {
        format!(
            "var stop chan int; {}
            func TestMain(m *testing.M) {{ stop = make(chan int); go func() {{ <-stop }}(); code := m.Run(); \
                {after}; os.Exit(code) }}",
            test("if stop == nil { t.Fatal() }; t.Skip()")
        )
    };
    check(&[("safe", &with_main("close(stop)")), ("leak", &with_main(""))]);
}

#[test]
fn a_bubble_has_an_exact_clock() {
    let bubble = |body: &str| test(&format!("synctest.Test(t, func(t *testing.T) {{ {body} }})"));
    check(&[
        (
            "safe",
            &bubble("a := time.Now(); time.Sleep(5); if time.Since(a) != 5 || a.Unix() != 946684800 { t.Fatal() }"),
        ),
        ("safe", &bubble("x := 0; go func() { x = 1 }(); synctest.Wait(); if x != 1 { t.Fatal() }")),
        ("test", &bubble("var x atomic.Bool; go x.Store(true); if !x.Load() { t.Fatal() }")),
        ("safe", &bubble("c := time.After(1); synctest.Wait(); select { case <-c: t.Fatal(); default: }")),
        ("panic", &bubble("go time.Sleep(1)")),
    ]);
}

#[test]
fn a_test_has_a_name_a_context_and_cleanups() {
    check(&[
        (
            "safe",
            &test(
                "for _, name := range []string{\"TestA/a_b\", \"TestA/a_b#01\"} { \
            t.Run(\"a b\", func(t *testing.T) { if t.Name() != name { t.Fail() } }) }",
            ),
        ),
        ("safe", &test("var w sync.WaitGroup; c := t.Context(); w.Go(func() { <-c.Done() }); t.Cleanup(w.Wait)")),
        (
            "test",
            &test(
                "n := runtime.NumGoroutine(); var w sync.WaitGroup; w.Go(func() {}); w.Wait(); \
            if runtime.NumGoroutine() > n { t.Fail() }",
            ),
        ),
        (
            "safe",
            &test(
                "n := runtime.NumGoroutine(); go func() {}(); time.Sleep(time.Hour); \
            if runtime.NumGoroutine() > n { t.Fail() }",
            ),
        ),
    ]);
}

#[test]
fn options_choose_the_tests_and_exempt_goroutines() {
    let text = program(
        "func serve() { go func() { select {} }() }
        func TestServe(t *testing.T) { serve() }
        func TestParts(t *testing.T) { t.Run(\"good\", func(*testing.T) {}); t.Run(\"bad one\", (*testing.T).Fail) }",
    );
    let verdict = |run: &str, background: &str| {
        let options =
            GoCheckOptions { run: Some(run.into()), background: vec![background.into()], ..Default::default() };
        name_of(&outcome_with(&text, &options))
    };
    assert_eq!([verdict("Serve", "erve"), verdict("Serve", "serve")], ["leak", "safe"]);
    assert_eq!([verdict("Parts$/go+d", ""), verdict("Parts/bad one", "")], ["safe", "test"]);
}

#[test]
fn the_states_of_independent_parallel_subtests_add_up() {
    let states = |count: usize| {
        let subtest = "t.Parallel(); c := make(chan int); go func() { c <- 1 }(); <-c";
        let body = format!("for i := range {count} {{ t.Run(fmt.Sprint(i), func(t *testing.T) {{ {subtest} }}) }}");
        let text = super::program(&format!("func TestA(t *testing.T) {{ {body} }}"));
        super::checked_with(&text, &Default::default()).states
    };
    assert!(states(12) <= 3 * states(6), "{} and {}", states(6), states(12));
}
