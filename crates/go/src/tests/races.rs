//! What is a data race and what is not, and how one is reported.

use smallscope_verb::Property;

use super::{check, name_of, outcome_with, program};
use crate::verbs::GoCheckOptions;
use crate::{Outcome, Subject};

/// Two goroutines, of which `main` is one.
fn beside(declarations: &str, first: &str, second: &str) -> String {
    format!("{declarations}; go func() {{ {first} }}(); {second}")
}

#[test]
fn variables_race_word_by_word() {
    check(&[
        ("race", &beside("x := 0", "x = 1", "x = 1")),
        ("race", &beside("x := 0", "x = 1", "_ = x")),
        ("safe", &beside("x := new(int)", "_ = *x", "_ = *x")),
        ("safe", &beside("var p struct{ a, b int }", "p.a = 1", "p.b = 1")),
        ("race", &beside("var p struct{ a, b int }", "p.a = 1", "_ = p")),
        ("safe", &beside("var a [2]int", "a[0] = 1", "for i := range a { _ = i }; a[1] = 1")),
        ("safe", &beside("p := new(struct{})", "*p = struct{}{}", "*p = struct{}{}")),
        ("race", "x := 0; for range 2 { go func() { x = 1 }() }"),
        ("safe", "x := 0; x = 1; go func() { x = 2 }()"),
        ("race", &beside("done := false", "done = true", "for !done {}")),
        ("race", &beside("x := 0", "x = 1", "time.Sleep(time.Second); _ = x")),
    ]);
}

#[test]
fn slices_and_maps() {
    check(&[
        ("safe", &beside("s := []int{0, 0}", "s[0] = 1", "s[1] = len(s)")),
        ("race", &beside("s := make([]int, 0, 1)", "_ = append(s, 1)", "_ = append(s, 2)")),
        ("safe", &beside("s := make([]int, 1)", "_ = append(s, 1)", "_ = append(s, 2)")),
        ("race", &beside("s := make([]int, 1)", "_ = append(s, 1)", "s[0] = 1")),
        ("race", &beside("s := []int{0, 0}", "copy(s, []int{1})", "_ = s[0]")),
        ("safe", &beside("s := []int{0, 0}", "copy(s, []int{1})", "_ = s[1]")),
        ("race", &beside("b := []byte{0}", "b[0] = 1", "_ = string(b)")),
        ("race", &beside("r := []rune{0}", "r[0] = 1", "_ = string(r)")),
        ("race", &beside("m := map[int]int{}", "m[1] = 1", "print(len(m))")),
    ]);
}

#[test]
fn the_library_is_no_safer_than_gos() {
    check(&[
        ("race", &beside("var b bytes.Buffer", "b.WriteString(\"a\")", "b.Len()")),
        ("safe", &beside("b := bytes.NewBufferString(\"a\")", "b.Len()", "b.String()")),
        ("race", &beside("var b strings.Builder", "b.WriteByte(1)", "b.WriteByte(2)")),
        ("race", &beside("s := []int{2, 1}", "sort.Ints(s)", "_ = s[0]")),
        ("race", &beside("r := rand.New(rand.NewSource(1))", "r.Intn(2)", "r.Intn(2)")),
        ("safe", &beside("", "rand.Intn(2)", "rand.Intn(2)")),
        ("race", &beside("s := [][]int{{0}}", "s[0][0] = 1", "fmt.Println(s)")),
        ("race", &beside("p := &struct{ n int }{}", "p.n = 1", "fmt.Printf(\"%v\", p)")),
        ("safe", &beside("p := &struct{ n int }{}", "p.n = 1", "fmt.Printf(\"%p %T\", p, p)")),
        ("safe", &beside("var m sync.Map", "m.Store(1, 1)", "m.Store(1, 2)")),
    ]);
}

#[test]
fn synchronisation_races_with_plain_accesses() {
    check(&[
        ("race", &beside("var n int32", "atomic.AddInt32(&n, 1)", "_ = n")),
        ("race", &beside("var n int32", "atomic.LoadInt32(&n)", "n = 1")),
        ("safe", &beside("var n int32", "atomic.LoadInt32(&n)", "_ = n")),
        ("safe", &beside("var n int32", "atomic.StoreInt32(&n, 1)", "atomic.AddInt32(&n, 1)")),
        ("race", &beside("var o sync.Once", "o.Do(func() {})", "o = sync.Once{}")),
        ("race", &beside("var m sync.Mutex", "m.Lock()", "_ = m")),
        ("race", &beside("var w sync.WaitGroup", "w.Add(1); w.Done()", "w.Wait()")),
        ("safe", &beside("var w sync.WaitGroup; w.Add(1)", "w.Add(1); w.Done(); w.Done()", "w.Wait()")),
        ("safe", &beside("var w sync.WaitGroup", "w.Wait()", "w.Wait()")),
        ("race", &beside("c := make(chan int, 1)", "defer func() { recover() }(); c <- 1", "close(c)")),
        ("safe", &beside("c := make(chan int, 1)", "<-c", "close(c)")),
    ]);
}

#[test]
fn a_goroutine_must_not_report_to_a_test_that_has_ended() {
    check(&[
        ("panic", "func TestA(t *testing.T) { go t.Log(1) }"),
        (
            "race",
            "func TestA(t *testing.T) { c := make(chan int); \
             t.Run(\"\", func(t *testing.T) { go func() { t.Log(); c <- 0 }() }); <-c }",
        ),
        ("panic", "func TestA(t *testing.T) { go t.Error(1) }"),
        (
            "safe",
            "func TestA(t *testing.T) { var w sync.WaitGroup; w.Go(func() { t.Log(1) }); t.Log(2); t.Cleanup(w.Wait) }",
        ),
    ]);
}

#[test]
fn returning_a_result_as_it_is_writes_nothing() {
    let returning =
        |value| format!("func f() (n int) {{ go func() {{ _ = n }}(); return {value} }}; func main() {{ f() }}");
    check(&[("safe", &returning("n")), ("race", &returning("n + 1"))]);
}

#[test]
fn a_search_can_be_narrowed() {
    let text = program("x := 0; go func() { x = 1 }(); if x == 1 { panic(0) }; select {}");
    let harmless = program("go func() { panic(0) }(); select {}");
    let verdict = |text: &str, property| {
        name_of(&outcome_with(text, &GoCheckOptions { property: Some(property), ..GoCheckOptions::default() }))
    };
    assert_eq!(verdict(&text, Property::Assertion), "panic");
    assert_eq!(verdict(&text, Property::Deadlock), "deadlock");
    assert_eq!(verdict(&text, Property::Race), "race");
    assert_eq!(verdict(&harmless, Property::Race), "safe");
}

#[test]
fn a_race_is_reported_where_the_states_never_end() {
    check(&[("race", &beside("n := 0", "for { n++ }", "_ = n"))]);
}

#[test]
fn both_accesses_are_named() {
    let text = program(
        "type T struct{ n int }; func (t *T) add() { t.n++ }; func main() { t := &T{}; go t.add(); go t.add() }",
    );
    let Outcome::Bug(bug) = outcome_with(&text, &GoCheckOptions::default()) else { panic!("no bug") };
    let [first, second] = bug.racers.unwrap();
    assert!(first.writes && first.lane != second.lane);
    for racer in [first, second] {
        let Subject::Expression(expression) = racer.subject else { panic!("{racer:?}") };
        assert_eq!((&text[racer.span.range()], &text[expression.range()]), ("t.n++", "t.n"));
    }
}
