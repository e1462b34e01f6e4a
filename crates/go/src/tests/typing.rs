//! The type checker, on programs of a line each. Go's compiler is asked about the same ones.

use std::process::Command;

use super::program;
use super::refusals::refusal;
use crate::validate;

/// Each with the text that its error points at, and words of the message.
const INVALID: &[(&str, &str, &str)] = &[
    ("func f[T any](a, b T) T { return a + b }; func main() {}", "a + b", "does not apply to the type `T`"),
    ("func f[T any](a, b T) bool { return a == b }; func main() {}", "a == b", "does not apply"),
    ("func f[T ~int | ~string](a T) T { return a - a }; func main() {}", "a - a", "does not apply"),
    ("func f[T int | int8]() T { return 200 }; func main() {}", "200", "`int8`"),
    ("func f[T any](x T) { x.Close() }; func main() {}", "Close", "no single field or method"),
    ("func f[T any](x T) int { return x }; func main() {}", "x", "expected `int`, found `T`"),
    ("func f[T []int | map[int]int](x T) { for range x {} }; func main() {}", "x", "cannot be ranged over"),
    ("func f[T int](T) {}; func g[T ~int](x T) { f(x) }; func main() {}", "f", "`T` does not satisfy `int`"),
    ("func f[T any]() {}; func main() { f() }", "f", "cannot be inferred"),
    ("func f[T any](a, b T) {}; func main() { f(int8(1), int16(1)) }", "int16(1)", "expected `int8`"),
    ("type N interface{ ~int }; func main() { var n N; _ = n }", "N", "can only be a constraint"),
    ("type N int; func f[T ~N]() {}; func main() {}", "~N", "not an underlying one"),
    ("type T[P any] P; func main() {}", "P", "by itself"),
    ("type T struct{}; func (T) m[P any]() {}; func main() {}", "m", "cannot have type parameters"),
    ("type T struct{ m int }; func (T) m() {}; func main() {}", "m", "has a field of this name"),
    ("type T int; func (T) m() {}; func (*T) m() {}; func main() {}", "m", "already"),
    ("func (int) m() {}; func main() {}", "m", "cannot be given methods"),
    ("type T int; func (*T) m() {}; func main() { T(0).m() }", "T(0)", "no address"),
    ("type T int; func (*T) Error() string { return \"\" }; func main() { var _ error = T(0) }", "T(0)", "lacks"),
    ("type A struct{ x int }; type B A; func main() { _ = struct{ A; B }{}.x }", "x", "no single"),
    ("func init() int { return 0 }; func main() {}", "init", "returns nothing"),
    ("var a = f(); func f() int { return a }; func main() {}", "a", "depends on itself"),
    ("func f() (n int) { { n := 1; _ = n; return } }; func main() {}", "return", "shadowed"),
    ("fmt.println()", "fmt.println", "exports no `println`"),
    ("_ = struct{ []int }{}", "[]int", "needs a name"),
    ("_ = error(nil).(int)", "int", "lacks the method `Error`"),
    ("_ = map[[]int]bool{}", "[]int", "not comparable"),
    ("_ = map[string]int{\"a\": 1, \"a\": 2}", "\"a\"", "twice"),
    ("_ = struct{ a int }{a: 1, a: 2}", "a", "twice"),
    ("_ = [2]int{}[2]", "2", "out of range"),
    ("_ = \"abc\"[2:1]", "1", "less than"),
    ("m := map[int]struct{ a int }{}; m[0].a = 1", "m[0].a", "cannot be assigned"),
    ("var a struct{ x int `k` }; var b struct{ x int } = a; _ = b", "a", "expected"),
    ("x := 1; x := 2; _ = x", "x", "no new variable"),
    ("x := 1; _ = x / 0", "x / 0", "divides by zero"),
    ("n := 1; var f float64 = 1 << n; _ = f", "1 << n", "cannot be shifted"),
    ("_ = 1 << 64", "1 << 64", "`int`"),
    ("_ = time.Duration(1.5)", "time.Duration(1.5)", "not a value of the type"),
    ("s := []int{}; append(s, 1)", "append(s, 1)", "not used"),
    ("switch 1 { case 2, 2: }", "2", "earlier case"),
    ("switch any(1).(type) { case int: case int: }", "int", "earlier case"),
    ("switch { case true: if true { fallthrough }; default: }", "fallthrough", "nowhere to go"),
    ("goto end; x := 1; _ = x; end:", "end", "jumps over"),
    ("goto in; { in: }", "in", "no label"),
    ("idle: for {}", "idle", "not used"),
    ("for a, b := range make(chan int) { _, _ = a, b }", "b", "no value"),
];

const VALID: &[&str] = &[
    "_ = time.Duration(1.1 * 1e9)",
    "const big = 1 << 200; _ = big >> 198",
    "n := 1; _ = 1.0<<n == n; _ = make([]int, 1.0<<n)",
    "var a, b = 1, a; func main() { _ = b }",
    "type P[T *int,] struct{}; type Q[T *struct{} | *int] []T; const n = 2; type A [n * n]int; func main() {}",
    "type A = T; type T int; func (A) m() {}; func main() { T(0).m() }",
    "type R interface{ m() }; func main() { var f func(interface{ R }) = func(interface{ m() }) {}; _ = f }",
    "func f[T interface{ ~[]byte | ~string }](x T) []byte { return append([]byte(x[1:]), x...) }; func main() {}",
    "func f[T any](x error) { _ = x.(T) }; func main() {}",
    "func id[T any](x T) T { return x }; func f() func(int) int { return id }; func main() { _ = id(f)()(1) }",
    "func f[T any](a, b T) {}; func main() { f(1, 2.5); f(make(chan int), make(<-chan int)) }",
    "func f[A, B any](a A, b B) { if false { f(b, a) } }; func main() { f(1, \"\") }",
    "func f[S ~[]E, E any](S, func(E) E) {}; func id[T any](x T) T { return x }; func main() { f([]int{}, id) }",
    "type B bool; func main() { var ok B; _, ok = any(1).(int); ok = 1 < 2 && ok }",
    "c := make(chan int, 1); c <- 1; _ = <-chan int(c)",
    "var i uint8; for i = range 3 {}; _ = i",
];

#[test]
fn what_is_not_go_is_refused_at_its_place() {
    for (text, place, words) in INVALID {
        let text = program(text);
        let (kind, at, message) = refusal(&text);
        assert!((kind, at) == ("invalid", place) && message.contains(words), "{text}: {kind} at `{at}`: {message}");
    }
}

#[test]
fn what_is_go_is_accepted() {
    for text in VALID {
        assert_eq!(refusal(&program(text)), ("accepted", "", String::new()), "{text}");
    }
}

#[test]
fn go_agrees() {
    let texts: Vec<String> = INVALID.iter().map(|case| case.0).chain(VALID.iter().copied()).map(program).collect();
    let programs: Vec<_> = texts.iter().enumerate().map(|(index, text)| (format!("p{index}"), text.clone())).collect();
    let Some(folder) = super::toolchain::module_of(&programs) else { return };
    // Only a package that compiles has a file of exports.
    let list = ["list", "-e", "-trimpath", "-export", "-f", "{{if .Export}}{{.ImportPath}}{{end}}", "./..."];
    let compiled = Command::new("go").args(list).current_dir(&folder).output().unwrap().stdout;
    let compiled = String::from_utf8(compiled).unwrap();
    for (name, text) in programs {
        assert_eq!(compiled.lines().any(|line| line == format!("test/{name}")), validate(&text).is_ok(), "{text}");
    }
}

#[test]
fn what_is_not_modelled_is_not_blamed_on_the_user() {
    for text in [
        "func f[T net.Conn](c T) { c.Close() }; func main() {}",
        "type C struct{ net.Conn }; var _ interface{ Close() error } = C{}; func main() {}",
        "func f(e error) { switch e.(type) { case *net.OpError, *net.DNSError: } }; func main() {}",
        "func f() { c, n := net.Pipe(); c.Close(); for range n {} }; func main() {}",
        "type K struct{ a net.Flags }; var m map[K]int; func main() {}",
    ] {
        assert_eq!(refusal(&program(&format!("import \"net\"; {text}"))).0, "accepted", "{text}");
    }
    // What follows a refused statement is still checked.
    assert_eq!(refusal(&program("import \"net\"; func main() { net.Dial(); _ = -\"\" }")).0, "invalid");
}

#[test]
fn types_that_double_with_each_line_take_no_time() {
    let lines = |line: &str| {
        (0..60).map(|n| line.replace('N', &n.to_string()).replace('M', &(n + 1).to_string())).collect::<String>()
    };
    let aliases =
        format!("type A0 = int; {}func main() {{ var _ int = new(A60) }}", lines("type AM = struct{ a, b AN }; "));
    let unions = format!(
        "type I0 int; {}func f[T I60](x T) T {{ return -x }}; func main() {{ f(I0(1)) }}",
        lines("type IM interface{ IN | IN }; ")
    );
    super::check(&[("unsupported", &aliases), ("safe", &unions.replace("I0 | I0", "I0"))]);
}

#[test]
fn instances_that_never_end_are_refused() {
    super::check(&[
        ("unsupported", "func f[T any](x T) { f(&x) }; func main() { f(1) }"),
        ("safe", "type T[P any] struct{ a *T[[]P]; b *T[*P] }; func main() {}"),
    ]);
}
