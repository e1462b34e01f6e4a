//! The modelled library, beyond what `sequential/` holds against Go's.

use super::check;

#[test]
fn each_assertion_passes_and_fails() {
    let cases = [
        ("Equal", "map[int][]int{1: {2}}, map[int][]int{1: {2}}", "1, int64(1)"),
        ("EqualValues", "1, uint8(1)", "1, 1.5"),
        ("Nil", "(*int)(nil)", "0"),
        ("Empty", "&struct{ s []int }{}", "\"a\""),
        ("Len", "map[int]int{1: 1}, 1", "[]int{1}, 2"),
        ("Contains", "[]string{\"a\"}, \"a\"", "map[int]int{1: 2}, 2"),
        ("ElementsMatch", "[]int{1, 2, 2}, [3]int{2, 1, 2}", "[]int{1, 2, 2}, []int{1, 1, 2}"),
        ("Greater", "time.Second, time.Millisecond", "\"a\", \"b\""),
        ("ErrorIs", "fmt.Errorf(\"%w\", context.Canceled), context.Canceled", "nil, context.Canceled"),
        ("Positive", "time.Second", "0"),
        ("InEpsilon", "-100, -101.0, 0.02", "0, 0, 0.5"),
        ("PanicsWithError", "\"a\", func() { panic(errors.New(\"a\")) }", "\"a\", func() { panic(\"a\") }"),
        ("Panics", "func() { panic(0) }", "func() {}"),
        (
            "Never",
            "func() bool { return false }, time.Hour, time.Hour / 2",
            "func() bool { return true }, time.Hour, 1",
        ),
    ];
    for (name, passing, failing) in cases {
        let test = |body: String| format!("func TestA(t *testing.T) {{ {body} }}");
        check(&[
            ("safe", &test(format!("assert.{name}(t, {passing}); require.New(t).{name}f({passing}, \"%d\", 1)"))),
            ("test", &test(format!("require.{name}(t, {failing}, \"why\")"))),
        ]);
    }
}

#[test]
fn library_types_are_no_safer_than_in_go() {
    check(&[
        ("race", "import \"log/slog\"; func main() { s := []int{1}; go slog.Info(\"\", \"s\", s); s[0]++ }"),
        ("safe", "import \"log/slog\"; func main() { s := []int{1}; go slog.Debug(\"\", \"s\", s); s[0]++ }"),
        ("race", "l := list.New(); go l.PushBack(1); l.Len()"),
        ("race", "s := []int{2, 1}; go sort.Slice(s, func(i, j int) bool { return true }); _ = s[0]"),
        ("safe", "var p atomic.Pointer[int]; go p.Store(new(1)); if q := p.Load(); q != nil && *q != 1 { panic(0) }"),
        ("safe", "n := 0; f := sync.OnceValue(func() int { n++; return n }); go f(); if f() != 1 { panic(0) }"),
        (
            "panic",
            "a, stop := context.WithCancel(context.TODO()); b, _ := context.WithCancel(a); go stop(); <-a.Done(); \
             if b.Err() == nil { panic(0) }",
        ),
        (
            "safe",
            "a, stop := context.WithCancel(context.TODO()); b, _ := context.WithCancel(a); go stop(); stop(); \
             if b.Err() == nil { panic(0) }",
        ),
    ]);
}

#[test]
fn a_nanosecond_has_passed_by_the_next_reading() {
    check(&[("safe", "end := time.Now().Add(time.Nanosecond); if !end.Before(time.Now()) { panic(0) }")]);
}

#[test]
fn a_pulled_iterator_must_be_stopped() {
    let pulling = |end: &str| {
        format!(
            "import \"iter\"; func main() {{ next, stop := iter.Pull(func(yield func(int) bool) {{ for yield(7) {{}} }})
            if n, _ := next(); n != 7 {{ panic(stop) }}; {end} }}"
        )
    };
    check(&[("leak", &pulling("")), ("safe", &pulling("stop(); if _, ok := next(); ok { panic(0) }"))]);
}
