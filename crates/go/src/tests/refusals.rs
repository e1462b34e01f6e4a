//! Files that are not Go, or not in the subset.

use smallscope_core::{Budget, MAX_NESTING, STACK_BYTES, Sources};

use super::{outcome_with, program, verdict};
use crate::compile::check_model;
use crate::load::library::{PACKAGES, REQUIRE, texts};
use crate::verbs::GoCheckOptions;
use crate::{Fault, Outcome, check, compile_alone, validate};

/// The kind of fault, the text that it points at, and its message.
pub(super) fn refusal(text: &str) -> (&'static str, &str, String) {
    match validate(text) {
        Err(Fault::Invalid(fault)) => ("invalid", &text[fault.span.range()], fault.message),
        Err(Fault::Unsupported(fault)) => ("unsupported", &text[fault.span.range()], fault.message),
        Ok(()) => match outcome_with(text, &GoCheckOptions::default()) {
            Outcome::Unsupported(fault) => ("unsupported", &text[fault.span.range()], fault.message),
            _ => ("accepted", "", String::new()),
        },
    }
}

#[test]
fn faults_name_the_construct_and_its_place() {
    for (text, kind, place, words) in [
        ("import \"net\"; func main() { net.Dial() }", "unsupported", "net", "package `net`"),
        ("import \"C\"; func main() { C.puts() }", "unsupported", "C", "cgo"),
        ("import \"example.com/gone\"; func main() { gone.Do() }", "unsupported", "gone", "was not found"),
        ("fmt.Scan()", "unsupported", "fmt.Scan", "`fmt.Scan`"),
        ("time.Now().ISOWeek()", "unsupported", "ISOWeek", "`time.Time.ISOWeek`"),
        ("_ = 1e9999 > 0", "unsupported", "1e9999", "a constant this large"),
        ("type L[T any] struct{}; func main() { var l L; _ = l }", "invalid", "L", "needs type arguments"),
        ("func id[T any](x T) T { return x }; func main() { id[int](\"\") }", "invalid", "\"\"", "`int`"),
        ("func f[T ~int | string](T) {}; func main() { f(1.5) }", "invalid", "f", "`float64` does not satisfy"),
        ("type N int; func f[T int](T) {}; func main() { f(N(1)) }", "invalid", "f", "satisfy `int`"),
        ("type N int; func f[T interface{ ~int; comparable }](T) {}; func main() { f(N(1)) }", "accepted", "", ""),
        ("type S[K comparable] []K; func main() { _ = S[func()]{} }", "invalid", "S[func()]", "`comparable`"),
        ("type S[E error] []E; func main() { _ = S[int]{} }", "invalid", "S[int]", "`error`"),
        ("type S[E error] []E; func f[E error](S[E]) {}; func main() { f(S[error]{}) }", "accepted", "", ""),
        (
            "import \"unsafe\"; func main() { _ = (*int)(unsafe.Pointer(new(bool))) }",
            "unsupported",
            "(*int)(unsafe.Pointer(new(bool)))",
            "unsafe",
        ),
        ("var a [1 << 30]int; _ = a", "unsupported", "var a [1 << 30]int", "words"),
        ("x := 1 +* 2", "invalid", "2", "not a pointer"),
        ("count := 1; cuont++", "invalid", "cuont", "not declared"),
        ("var s string = 1", "invalid", "1", "`string`"),
        ("c := make(<-chan int); c <- 1", "invalid", "c", "cannot be sent on"),
        ("x := \"open", "invalid", "\"", "never closed"),
        ("type T struct{ t T }; func main() {}", "invalid", "T", "contains itself"),
        ("var a = b; var b = a; func main() {}", "invalid", "a", "depends on itself"),
        ("goto nowhere", "invalid", "nowhere", "no label"),
        ("type A = []A; func main() {}", "invalid", "A", "depends on itself"),
        ("n := 1; go func() { n = 2 }()", "invalid", "n", "declared and not used"),
        ("switch v := any(1).(type) { case int: }", "invalid", "v", "declared and not used"),
        ("import \"os\"; func main() { os := 1; _ = os }", "invalid", "\"os\"", "imported and not used"),
        ("func f() int { for { if true { break } } }; func main() {}", "invalid", "}", "`return` is missing"),
        ("func f() int { for { select { default: break } } }; func main() {}", "accepted", "", ""),
        ("a, b := 1, 2; a, c := b, 3; _ = map[int]int{a: c}", "accepted", "", ""),
        ("type F = func(T); type T interface { m(F) }; func main() { _: ; _: }", "accepted", "", ""),
        ("fmt.Println(new(int), fmt.Sprintf(\"%#v\", []int{}))", "accepted", "", ""),
        ("if fmt.Sprint(new(int)) == \"\" { panic(0) }", "unsupported", "fmt.Sprint(new(int)) == \"\"", "address"),
    ] {
        let text = program(text);
        let (found, at, message) = refusal(&text);
        assert!((found, at) == (kind, place) && message.contains(words), "{text}: {found} at `{at}`: {message}");
    }
    assert!(refusal("package pool").2.contains("no function `main`"));
}

#[test]
fn what_is_not_modelled_matters_only_if_a_run_gets_to_it() {
    let with_net = |text: &str| format!("import \"net\"; {text}");
    super::check(&[
        ("safe", &with_net("func unused() { net.Dial() }; func main() { if false { c := net.Dial(); c.Close() } }")),
        ("safe", &with_net("type S struct { c net.Conn; n int }; func main() { s := S{n: 1}; s.n++ }")),
        ("unsupported", &with_net("type S struct { c net.Conn }; func main() { S{}.c.Close() }")),
        ("unsupported", &with_net("type S struct { net.Conn }; func main() { var x any = S{}; _ = x }")),
        ("safe", &with_net("var c = net.Pipe(); func main() {}")),
        ("unsupported", &with_net("var c = net.Pipe(); func main() { _ = c }")),
        ("unsupported", &with_net("func start() int { return 0 }; var _ = net.Wrap(start()); func main() {}")),
        ("unsupported", "import _ \"embed\"\n//go:embed a.txt\nvar a string\nfunc main() { _ = a[0] }"),
        (
            "unsupported",
            "func TestA(t *testing.T) { defer func() { recover() }(); synctest.Test(t, func(*testing.T) { select {} }) }",
        ),
        ("deadlock", &with_net("func main() { if rand.Intn(2) == 0 { net.Dial() }; select {} }")),
        ("unsupported", &with_net("func main() { goto end; net.Dial(); end: }")),
    ]);
}

#[test]
fn nesting_is_limited_and_length_is_not() {
    let test = || {
        let nested = |depth: usize| program(&format!("_ = {}1{}", "(".repeat(depth), ")".repeat(depth)));
        assert_eq!(verdict(&nested(MAX_NESTING - 10)), "safe");
        assert!(refusal(&nested(100_000)).2.contains("nested more than"));
        let types = |count| (0..count).map(|n| format!("type t{} [1]t{n}; ", n + 1)).collect::<String>();
        assert_eq!(verdict(&program(&format!("type t0 int; {}var x t400; _ = x", types(400)))), "safe");
        assert!(refusal(&program(&format!("type t0 int; {}", types(600)))).2.contains("type nested more than"));
        assert_eq!(
            verdict(&program(&format!("n := 1; if n{} != 10001 {{ panic(0) }}", " + n".repeat(10_000)))),
            "safe"
        );
        assert_eq!(
            verdict(&program(&format!("n := 1; {} {{}}", "if n == 0 { panic(0) } else ".repeat(5_000)))),
            "safe"
        );
    };
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(test).unwrap().join().unwrap();
}

#[test]
fn how_a_file_was_saved_does_not_matter() {
    let text = "package main\n\n// déjà vu\nfunc main() {\n\tvoilà := make(chan int)\n\t<-voilà\n}\n";
    for saved in [text.replace('\n', "\r\n"), format!("\u{feff}{text}"), text.trim_end().to_owned()] {
        assert_eq!(verdict(&saved), "deadlock");
    }
}

#[test]
fn all_of_the_library_is_go() {
    let faults = PACKAGES.iter().map(|package| package.0).chain([REQUIRE]).filter_map(|path| {
        let mut sources = Sources::default();
        let (Fault::Invalid(fault) | Fault::Unsupported(fault)) = check_model(path, &mut sources).err()?;
        Some(format!("{path}: `{}`: {}", sources.text(fault.span), fault.message))
    });
    assert_eq!(faults.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn all_of_the_library_compiles() {
    for path in PACKAGES.iter().map(|package| package.0).chain([REQUIRE]) {
        let source = texts(path).concat();
        let declared = source.lines().filter_map(|line| line.strip_prefix("func ").or(line.strip_prefix("var ")));
        let uses = declared.filter_map(|line| {
            let (receiver, rest) = line.strip_prefix('(').and_then(|line| line.split_once(") ")).unwrap_or(("", line));
            let owner = receiver.rsplit([' ', '*']).next()?;
            let name = rest.split(['(', ' ']).next()?;
            let is_exported = |name: &str| name.starts_with(char::is_uppercase) && !name.contains('[');
            let used = if owner.is_empty() { format!("p.{name}") } else { format!("(*p.{owner}).{name}") };
            (is_exported(name) && (owner.is_empty() || is_exported(owner))).then(|| format!("_ = {used}\n"))
        });
        let text = format!("package main; import p \"{path}\"; func main() {{\n{}}}", uses.collect::<String>());
        assert_eq!(
            compile_alone(&text, &GoCheckOptions::default()).map(|program| program.refusals),
            Ok(vec![]),
            "{path}"
        );
    }
}

/// Deletes, repeats and swaps words of real programs: each result is refused or checked, and nothing panics.
#[test]
fn damaged_programs_get_an_answer() {
    let mut random = fastrand::Rng::with_seed(1);
    let options = GoCheckOptions { max_states: 50, ..GoCheckOptions::default() };
    let rounds = std::env::var("SMALLSCOPE_ROUNDS").map_or(200, |rounds| rounds.parse().unwrap());
    for (_, text) in super::toolchain::sequential_programs() {
        let words: Vec<&str> = text
            .split_inclusive(|character: char| !character.is_alphanumeric())
            .flat_map(|word| {
                let (name, mark) =
                    word.split_at(word.trim_end_matches(|character: char| !character.is_alphanumeric()).len());
                [name, mark]
            })
            .filter(|word| !word.is_empty())
            .collect();
        let solid: Vec<usize> = (0..words.len()).filter(|&index| !words[index].trim().is_empty()).collect();
        for _ in 0..rounds {
            let mut damaged = words.clone();
            let [target, source] = [(); 2].map(|()| solid[random.usize(..solid.len())]);
            damaged[target] = if random.u8(..4) == 0 { "" } else { words[source] };
            let damaged = damaged.concat();
            let outcome = std::panic::catch_unwind(|| {
                check(&damaged, &options, crate::Properties::ALL, &Budget::of_polls(5), &|_| {}).is_ok()
            });
            assert!(outcome.is_ok(), "word {target} was changed in\n{damaged}");
        }
    }
}
