//! What the checker says of small programs. Each is the smallest that shows a rule of Go or of the model.

use super::{check, name_of, outcome_with, program, verdict};
use crate::Outcome;
use crate::verbs::GoCheckOptions;

#[test]
fn channels() {
    check(&[
        ("deadlock", "c := make(chan int); c <- 1"),
        ("safe", "c := make(chan int, 1); c <- 1; <-c"),
        ("leak", "c := make(chan int); go func() { c <- 1 }()"),
        ("deadlock", "var c chan int; go func() { c <- 1 }(); <-c"),
        ("deadlock", "select {}"),
        ("panic", "var c chan int; close(c)"),
        ("panic", "c := make(chan int); go close(c); c <- 1"),
        (
            "safe",
            "c := make(chan int, 1); c <- 7; close(c); if v, ok := <-c; v != 7 || !ok { panic(0) }; if _, ok := <-c; ok { panic(1) }",
        ),
        ("deadlock", "c := make(chan int); select { case c <- 1: case <-c: }"),
        ("safe", "c := make(chan int); f := func() { select { case c <- 1: case <-c: } }; go f(); go f()"),
        // The sender may not have arrived.
        ("leak", "c := make(chan int); go func() { c <- 1 }(); time.Sleep(1); select { case <-c: default: }"),
        (
            "safe",
            "c := make(chan int); go func() { select { case c <- 1: panic(0); default: } }(); select { case <-c: default: }",
        ),
        ("safe", "c := make(chan int, 1); c <- 1; select { case <-c: default: panic(0) }"),
        ("panic", "c := make(chan int, 2); go func() { c <- 1 }(); c <- 2; if len(c) == 2 { panic(0) }"),
    ]);
}

#[test]
fn locks() {
    check(&[
        ("panic", "var m sync.Mutex; defer func() { recover() }(); m.Unlock()"),
        ("safe", "var m sync.Mutex; m.Lock(); go m.Unlock(); m.Lock()"),
        (
            "deadlock",
            "var a, b sync.Mutex; go func() { a.Lock(); b.Lock(); b.Unlock(); a.Unlock() }(); b.Lock(); a.Lock(); a.Unlock(); b.Unlock()",
        ),
        ("safe", "var m sync.RWMutex; m.RLock(); m.RLock(); m.RUnlock(); m.RUnlock(); m.Lock()"),
        (
            "deadlock",
            "var m sync.RWMutex; go func() { m.Lock(); m.Unlock() }(); m.RLock(); m.RLock(); m.RUnlock(); m.RUnlock()",
        ),
        ("safe", "var m sync.Mutex; copied := m; m.Lock(); copied.Lock()"),
        ("deadlock", "var m sync.Mutex; go func() { m.Lock(); m.Unlock() }(); copied := m; copied.Lock()"),
        ("panic", "var m sync.Mutex; go func() { m.Lock(); m.Unlock() }(); if !m.TryLock() { panic(0) }; m.Unlock()"),
    ]);
}

#[test]
fn waiting() {
    check(&[
        ("deadlock", "var w sync.WaitGroup; w.Add(1); go func(w sync.WaitGroup) { w.Done() }(w); w.Wait()"),
        ("panic", "var w sync.WaitGroup; go w.Done(); w.Add(1)"),
        ("panic", "var w sync.WaitGroup; w.Add(1); go w.Wait(); w.Done(); w.Add(1); w.Done()"),
        ("safe", "var w sync.WaitGroup; for range 2 { w.Go(func() {}); w.Wait() }"),
        ("deadlock", "c := sync.NewCond(&sync.Mutex{}); go c.Broadcast(); c.L.Lock(); c.Wait()"),
        (
            "safe",
            "c := sync.NewCond(&sync.Mutex{}); c.L.Lock(); go func() { c.L.Lock(); c.Signal(); c.L.Unlock() }(); c.Wait()",
        ),
        ("safe", "var o sync.Once; n := 0; f := func() { o.Do(func() { n++ }); if n != 1 { panic(0) } }; go f(); f()"),
        ("deadlock", "var o sync.Once; o.Do(func() { o.Do(func() {}) })"),
    ]);
}

#[test]
fn time_and_contexts() {
    check(&[
        ("safe", "<-time.After(time.Hour)"),
        ("deadlock", "t := time.NewTimer(1); <-t.C; <-t.C"),
        ("deadlock", "t := time.NewTimer(1); t.Stop(); <-t.C"),
        ("safe", "t := time.NewTimer(1); if !t.Stop() { <-t.C }; t.Reset(1); <-t.C"),
        ("safe", "t := time.NewTicker(1); <-t.C; <-t.C; t.Stop()"),
        ("panic", "t := time.AfterFunc(time.Second, func() { panic(0) }); t.Stop()"),
        ("safe", "c := make(chan int); t := time.AfterFunc(1, func() { c <- 1 }); if !t.Stop() { <-c }"),
        (
            "unknown",
            "start := time.Now(); for time.Since(start) < time.Second {}; if time.Since(start) < time.Second { panic(0) }",
        ),
        ("panic", "end := time.Now().Add(time.Second); for time.Now().Before(end) {}; panic(0)"),
        (
            "safe",
            "p, stop := context.WithCancel(context.TODO()); c, _ := context.WithCancel(context.WithValue(p, 1, 2)); go stop(); <-c.Done()",
        ),
        (
            "deadlock",
            "p, _ := context.WithCancel(context.TODO()); _, stop := context.WithCancel(p); stop(); <-p.Done()",
        ),
        (
            "safe",
            "c, _ := context.WithTimeout(context.TODO(), 1); <-c.Done(); if c.Err() != context.DeadlineExceeded { panic(0) }",
        ),
    ]);
}

#[test]
fn shared_memory() {
    let twice = |step: &str| {
        format!(
            "var n int32; d := make(chan int); f := func() {{ {step}; d <- 0 }}; go f(); go f(); <-d; <-d; if n != 2 {{ panic(0) }}"
        )
    };
    check(&[
        ("panic", &twice("n++")),
        ("safe", &twice("atomic.AddInt32(&n, 1)")),
        ("panic", "var p *int; go func() { p = new(int) }(); *p = 1"),
        ("panic", "m := map[int]int{}; go func() { m[1] = 1 }(); if len(m) == 1 { panic(0) }"),
        ("panic", "s := []int{0}; go func() { s[0] = 1; s[0] = 0 }(); if s[0] == 1 { panic(0) }"),
        ("panic", "var x int; func main() { go func() { if x == 1 { panic(0) } }(); x = 1 }"),
        // The write happens when the reader may have ended.
        ("panic", "x := 0; var a, b sync.Mutex; go func() { a.Lock(); if x == 1 { panic(0) } }(); b.Lock(); x = 1"),
        ("safe", "var done atomic.Bool; go func() { done.Store(true) }(); for !done.Load() {}"),
    ]);
}

#[test]
fn a_map_used_during_a_write_is_fatal() {
    check(&[
        ("panic", "m := map[int]int{}; go func() { m[1] = 1 }(); m[2] = 2"),
        ("panic", "m := map[int]int{}; for range 2 { go func() { defer func() { recover() }(); m[1] = 1 }() }"),
        ("panic", "m := map[int]int{1: 1}; go delete(m, 1); print(m[1])"),
        ("panic", "m := map[int]int{1: 1}; go func() { m[2] = 2 }(); for range m {}"),
        ("safe", "m := map[int]int{1: 1}; go func() { print(m[1]) }(); print(m[1])"),
        ("race", "m := map[int]int{}; go func() { m[1] = 1 }(); print(len(m))"),
        ("race", "a, b := map[int]int{}, map[int]int{}; go func() { a[1] = 1; print(len(b)) }(); b[1] = 1"),
        ("safe", "m := map[int]int{}; var l sync.Mutex; f := func() { l.Lock(); m[1]++; l.Unlock() }; go f(); f()"),
    ]);
}

#[test]
fn the_wider_library() {
    let group = |body: &str| {
        format!(
            "import \"golang.org/x/sync/errgroup\"; func main() {{ g, ctx := errgroup.WithContext(context.TODO()); {body} }}"
        )
    };
    let waits = "g.Go(func() error { <-ctx.Done(); return nil })";
    let fails = "g.Go(func() error { return errors.New(\"\") })";
    let subtests = |first: &str, second: &str| {
        format!(
            "func TestA(t *testing.T) {{ c := make(chan int); t.Run(\"\", func(t *testing.T) {{ t.Parallel(); {first} }}); {second} }}"
        )
    };
    check(&[
        ("safe", &group(&format!("{waits}; {fails}; if g.Wait() == nil {{ panic(0) }}"))),
        ("deadlock", &group(&format!("g.SetLimit(1); {waits}; {fails}; g.Wait()"))),
        ("safe", &subtests("c <- 1", "t.Run(\"\", func(t *testing.T) { t.Parallel(); <-c })")),
        ("deadlock", &subtests("c <- 1", "<-c")),
        ("safe", "func TestA(t *testing.T) {}; func BenchmarkA(b *testing.B) { for range b.N { b.Fatal() } }"),
        ("safe", "c, _ := context.WithTimeout(context.TODO(), 0); if c.Err() == nil { panic(0) }"),
        ("deadlock", "c, stop := context.WithCancel(context.TODO()); stop(); <-context.WithoutCancel(c).Done()"),
        (
            "safe",
            "c, end := context.WithCancel(context.TODO()); d := make(chan int); \
             stop := context.AfterFunc(c, func() { d <- 1 }); go end(); if !stop() { <-d }",
        ),
        ("panic", "var p sync.Pool; p.Put(1); _ = p.Get().(int)"),
        ("panic", "p := sync.Pool{New: func() any { return 0 }}; p.Put(1); if p.Get() == 1 { panic(0) }"),
        ("panic", "f := sync.OnceFunc(func() { panic(0) }); func() { defer func() { recover() }(); f() }(); f()"),
        ("panic", "t := time.NewTicker(1); defer t.Stop(); t.Reset(0)"),
        ("panic", "var b strings.Builder; b.WriteByte(1); copied := b; copied.WriteByte(2)"),
        ("panic", "var v atomic.Value; v.Store(1); v.Store(\"\")"),
    ]);
}

#[test]
fn goroutines_that_spin() {
    check(&[
        ("safe", "go func() { for {} }()"),
        ("deadlock", "go func() { for {} }(); <-make(chan int)"),
        // The spinner can reach the channel, so only a search shows that it never sends.
        (
            "leak",
            "c, d := make(chan int), make(chan int); go func() { <-c }(); go func() { for { select { case <-d: c <- 1; default: } } }()",
        ),
        ("leak", "go func() { for n := 0; n >= 0; n++ { print(n) } }(); go func() { select {} }()"),
        ("safe", "c := make(chan int); go func() { for { c <- 1 } }(); go func() { for { <-c } }()"),
        ("panic", "go func() { for { rand.Intn(2) } }(); var m sync.Mutex; go m.Lock(); m.Unlock()"),
        ("safe", "go func() { select {} }(); os.Exit(0)"),
        (
            "leak",
            "stop := make(chan int); go func() { for { select { case <-stop: return; case <-time.After(1): } } }()",
        ),
        (
            "safe",
            "stop := make(chan int); go func() { for { select { case <-stop: return; case <-time.After(1): } } }(); close(stop)",
        ),
        ("leak", "var m sync.Mutex; for range 2 { go func() { for range time.Tick(1) { m.Lock(); m.Unlock() } }() }"),
        ("safe", "for range 2 { go func() { for range 3 { <-time.After(1) } }() }"),
        ("safe", "go func() { for range time.Tick(1) {} }(); for range time.Tick(1) {}"),
        ("deadlock", "runtime.Goexit()"),
        ("unknown", "for n := 0; n >= 0; n++ {}"),
        ("unknown", "func f() { f() }; func main() { f() }"),
    ]);
}

#[test]
fn inputs_and_entries() {
    check(&[
        ("panic", "if len(os.Args) == 4 { panic(0) }"),
        ("panic", "if rand.Intn(100) == 57 { panic(0) }"),
        ("safe", "if rand.Intn(100) == 100 { panic(0) }"),
        ("panic", "last := 0; for k := range map[int]int{1: 0, 2: 0, 3: 0} { last = k }; if last == 2 { panic(0) }"),
        ("deadlock", "func TestA(t *testing.T) {}; func TestB(t *testing.T) { select {} }"),
        ("leak", "func TestA(t *testing.T) { c := make(chan int); go func() { <-c }(); t.Skip(); close(c) }"),
        (
            "safe",
            "func TestA(t *testing.T) { c := make(chan int); go func() { <-c }(); \
             t.Cleanup(func() { close(c) }); t.Skip() }",
        ),
        (
            "deadlock",
            "type T struct{ sync.Mutex }; func (t *T) String() string { t.Lock(); return \"\" }; \
             func main() { t := &T{}; t.Lock(); fmt.Println(t) }",
        ),
    ]);
}

#[test]
fn loop_variables_follow_the_chosen_rule() {
    for header in ["i := 0; i < 2; i++", "i := range 2", "_, i := range []int{0, 1}"] {
        let text = program(&format!(
            "var fs []func() int; for {header} {{ fs = append(fs, func() int {{ return i }}) }}; if fs[0]() != 0 {{ panic(0) }}"
        ));
        let shared = GoCheckOptions { shared_loop_variables: true, ..GoCheckOptions::default() };
        assert_eq!((verdict(&text), name_of(&outcome_with(&text, &shared))), ("safe", "panic"), "{header}");
    }
}

#[test]
fn identical_goroutines_are_counted() {
    let text = program("c := make(chan int)\nfor range 50000 {\ngo func() {\n<-c\n}()\n}\nc <- 1");
    let Outcome::Bug(bug) = outcome_with(&text, &GoCheckOptions::default()) else { panic!("no bug") };
    let stuck: Vec<_> = bug.stuck.iter().map(|stuck| (stuck.count, &text[stuck.span.range()])).collect();
    assert_eq!((stuck, bug.lanes.len()), (vec![(49_999, "<-c")], 50_001));
    check(&[(
        "safe",
        "var m sync.Mutex; var w sync.WaitGroup; n := 0; for range 30 { w.Go(func() { m.Lock(); n++; m.Unlock() }) }; w.Wait()",
    )]);
}

#[test]
fn numbers_that_decide_nothing_are_forgotten() {
    let pool = |use_of_job: &str| {
        program(&format!(
            "jobs := make(chan int, 20); var w sync.WaitGroup
            for id := range 8 {{ w.Go(func() {{ for job := range jobs {{ fmt.Println(id, job); {use_of_job} }} }}) }}
            for job := range 20 {{ jobs <- job }}; close(jobs); w.Wait()"
        ))
    };
    assert_eq!(verdict(&pool("")), "safe");
    assert_eq!(verdict(&pool("if id == 5 && job == 19 { panic(0) }")), "panic");
}

#[test]
fn the_order_of_insertion_leaves_no_mark() {
    check(&[(
        "safe",
        "m := map[int]int{}; var l sync.Mutex; var w sync.WaitGroup
        for i := range 8 { w.Go(func() { l.Lock(); m[-i] = i; l.Unlock() }) }
        w.Wait(); for i := range 8 { if m[-i] != i { panic(0) } }",
    )]);
}

#[test]
fn any_number_of_goroutines_are_told_apart() {
    let pairs = "for i := range 70 { c := make(chan int, 1); go func() { c <- 1; c <- 2 }(); go func() { <-c; \
        BODY }() }";
    check(&[("safe", &pairs.replace("BODY", "<-c")), ("panic", &pairs.replace("BODY", "_ = 1 / (i + <-c - 70)"))]);
}

#[test]
fn a_search_that_cannot_finish_says_what_it_covered() {
    let text = program(
        "var n atomic.Int64; for id := range int64(3) { go func() { for range 9 { n.Store(n.Load()%999*3 + id) } }() }; \
         if n.Load() < 0 { panic(0) }",
    );
    let checked = super::checked_with(&text, &GoCheckOptions { max_states: 40_000, ..GoCheckOptions::default() });
    assert_eq!(name_of(&checked.outcome), "unknown");
    assert!(checked.coverage.preemptions.is_some(), "{:?}", checked.coverage);
    assert_eq!(checked.coverage.greatest_bound.map(|(bound, span)| (bound, &text[span.range()])), Some((9, "9")));
}

#[test]
fn a_panic_is_placed_where_it_was_raised() {
    let text = program("defer func() { fmt.Println(\"last words\") }(); panic(errors.New(\"boom\"))");
    let Outcome::Bug(bug) = outcome_with(&text, &GoCheckOptions::default()) else { panic!("no bug") };
    let failure = bug.failure.unwrap();
    assert_eq!((&text[failure.span.range()], &failure.message[..]), ("panic(errors.New(\"boom\"))", "boom"));
    assert_eq!(bug.output, "last words\n");
}
