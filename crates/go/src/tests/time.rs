//! The clock: what must come in order, and what a delay can change.

use super::{check, name_of, outcome_with, program};
use crate::Outcome;
use crate::verbs::GoCheckOptions;

fn guarded(limit: &str) -> String {
    format!("c := make(chan int); go func() {{ c <- 1 }}(); select {{ case <-c: case <-time.After({limit}): }}")
}

#[test]
fn a_goroutine_is_held_up_for_a_few_seconds_at_most() {
    check(&[
        ("leak", &guarded("time.Second")),
        ("safe", &guarded("time.Minute")),
        ("safe", "t := time.AfterFunc(time.Hour, func() { panic(0) }); t.Stop()"),
        (
            "safe",
            "var b atomic.Bool; go b.Store(true); for range 60 { if b.Load() { return }; \
             time.Sleep(time.Second) }; panic(0)",
        ),
        (
            "panic",
            "var b atomic.Bool; go b.Store(true); for range 4 { if b.Load() { return }; \
             time.Sleep(time.Second) }; panic(0)",
        ),
        // However long, a sleep puts no accesses in order.
        ("race", "x := 0; go func() { x = 1 }(); time.Sleep(time.Minute); _ = x"),
        ("safe", "x := 0; t := time.NewTimer(time.Hour); go func() { <-t.C; x = 1 }(); x = 2; t.Reset(1)"),
        ("race", "x := 0; go func() { x = 1 }(); <-time.After(time.Minute); _ = x"),
        ("safe", &format!("x := 0; {}; _ = x", guarded("time.Minute").replace("c <- 1", "x = 1; c <- 1"))),
    ]);
    let with_limit = |max_delay| {
        outcome_with(&program(&guarded("time.Minute")), &GoCheckOptions { max_delay, ..GoCheckOptions::default() })
    };
    assert_eq!(name_of(&with_limit(59_999)), "safe");
    let Outcome::Bug(bug) = with_limit(60_000) else { panic!("no bug") };
    assert_eq!(bug.delay, 60_000_000_000);
}

#[test]
fn timers_fire_in_order() {
    check(&[
        ("safe", "a, b := time.After(time.Second), time.After(time.Hour); select { case <-a: case <-b: panic(0) }"),
        ("safe", "a := time.After(1); time.Sleep(2); select { case <-a: default: panic(0) }"),
        ("safe", "a := time.NewTimer(1); time.Sleep(2); a.Stop(); select { case <-a.C: panic(0); default: }"),
        (
            "safe",
            "t := time.NewTicker(time.Minute); time.Sleep(time.Hour); <-t.C; select { case <-t.C: panic(0); default: }",
        ),
        ("safe", "c, _ := context.WithDeadline(context.TODO(), time.Now().Add(-1)); if c.Err() == nil { panic(0) }"),
        // Each round starts the long timer again.
        ("deadlock", "for { select { case <-time.After(time.Hour): return; case <-time.After(time.Second): } }"),
    ]);
}

#[test]
fn the_clock_never_runs_backwards() {
    check(&[
        ("safe", "a := time.Now(); time.Sleep(time.Second); if time.Since(a) < time.Second { panic(0) }"),
        ("safe", "a := time.Now().UnixNano(); _ = 1 / (time.Now().UnixNano() - a)"),
        ("safe", "a := time.Now(); if b := <-time.After(5); b.Sub(a) < 5 { panic(0) }"),
        ("safe", "if time.Since(time.Now()) > time.Minute { panic(0) }"),
        ("panic", "if d := time.Since(time.Now()); d > time.Millisecond && d < time.Second { panic(0) }"),
    ]);
}

#[test]
fn a_hang_is_not_hidden_by_a_timer() {
    let watchdog = "time.AfterFunc(time.Hour, func() { os.Exit(1) })";
    check(&[
        ("deadlock", "var b atomic.Bool; for !b.Load() { time.Sleep(1) }"),
        ("deadlock", "var b atomic.Bool; for !b.Load() {}"),
        ("safe", "var b atomic.Bool; time.AfterFunc(time.Hour, func() { b.Store(true) }); for !b.Load() {}"),
        ("safe", "for { time.Sleep(1) }"),
        ("safe", "c := make(chan int); go func() { for { c <- 1 } }(); for range c {}"),
        ("deadlock", "func TestA(t *testing.T) { for { time.Sleep(1) } }"),
        ("leak", "go func() { for { time.Sleep(time.Second) } }()"),
        ("deadlock", &format!("{watchdog}; var m sync.Mutex; m.Lock(); m.Lock()")),
        ("safe", &format!("{watchdog}; select {{}}")),
        ("safe", "c := make(chan int); go func() { defer close(c); time.Sleep(1); os.Exit(1) }(); <-c"),
    ]);
}

#[test]
fn a_goroutine_has_arrived_once_time_has_passed() {
    let test = |body: &str| format!("func TestA(t *testing.T) {{ a, b := make(chan int), make(chan int); {body} }}");
    check(&[
        ("flaky", &test("go func() { a <- 1 }(); time.Sleep(1); select { case <-a: default: t.Fatal(b) }")),
        ("safe", &test("go func() { a <- 1 }(); time.Sleep(time.Hour); select { case <-a: default: t.Fatal(b) }")),
        (
            "safe",
            "a, b := make(chan int), make(chan int); go func() { select { case <-a: case <-b: panic(0) } }(); \
            time.Sleep(time.Hour); close(a); close(b)",
        ),
    ]);
}
