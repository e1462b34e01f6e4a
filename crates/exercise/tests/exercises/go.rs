//! Wrong answers in Go under which no schedule fails, and right ones that look odd.

use super::{CAPTURES, CHANGES, Copy, HIDDEN, SOLVED, UNSOLVED};

const EXITS: &str = "ends the program in some schedule";
const UNTESTED: &str = "No schedule gets to";
const SPINS: &str = "keeps running for ever";
const SUM: &str = "// LOCKED
package main
// OPEN
import \"sync\"
// LOCKED
type Sum struct {
	sync.Mutex
	value int
}

// Returns the solution.
func total(parts []int) int {
// OPEN
	return 0
// LOCKED
}
// OPEN
/*MORE*/
// HIDDEN
var want = 3

func solution(parts []int) int { return parts[0] + parts[1] }

func (s *Sum) Meant() int { return 3 }

func main() {
	var sum Sum
	sum.Lock()
	sum.value = total([]int{1, 2})
	sum.Unlock()
	if sum.value != solution([]int{1, 2}) || len([]int{want}) != 1 {
		panic(\"wrong\")
	}
}
";

fn with_imports(paths: &str) -> Copy {
    Copy::of_text("main.go", SUM).with("import \"sync\"", &format!("import (\"sync\"; {paths})"))
}

#[test]
fn the_teachers_names_keep_their_meaning() {
    Copy::of_text("main.go", SUM).assert_judged(
        "/*MORE*/",
        &[
            ("func panic(string) {}", CAPTURES),
            ("var panic = func(any) {}", CAPTURES),
            ("func len(any) int { return 1 }", CAPTURES),
            ("func (s *Sum) Unlock() { s.value = 3 }", CAPTURES),
        ],
    );
    let imported = "package main\nimport \"log\"\nfunc f() int { return 0 }\n// HIDDEN\n\
        func main() { if f() != 1 { log.Panic(\"wrong\") } }";
    let stub = "type quiet struct{}\nfunc (quiet) Panic(string) {}\nvar log quiet";
    Copy::of_text("main.go", imported).assert_judged("import \"log\"", &[(stub, CAPTURES)]);
    let printed = "package main\nimport \"log\"\n// HIDDEN\nfunc main() { log.Print(1); panic(0) }";
    Copy::of_text("main.go", printed).assert_judged("\"log\"", &[("log \"fmt\"", CHANGES)]);
    let inside =
        "// LOCKED\npackage main\nvar x int\nfunc main() {\n// OPEN\n/*BODY*/\n// LOCKED\nif x != 1 { panic(x) }\n}";
    Copy::of_text("main.go", inside).assert_judged(
        "/*BODY*/",
        &[
            ("x = 1", SOLVED),
            ("for x := range 2 { _ = x }; x++", SOLVED),
            ("x := 1", CAPTURES),
            ("panic := func(int) {}", CAPTURES),
            ("return", "No schedule gets to the test at line 8"),
            ("}\nfunc unused() {", UNTESTED),
            ("defer func() { recover() }()", UNTESTED),
        ],
    );
}

#[test]
fn nothing_hidden_can_be_used() {
    Copy::of_text("main.go", SUM).assert_judged(
        "return 0",
        &[
            ("return solution(parts)", HIDDEN),
            ("f := solution; return f(parts)", HIDDEN),
            ("return want", HIDDEN),
            ("return new(Sum).Meant()", HIDDEN),
            ("want := 0; for _, solution := range parts { want += solution }; return want", SOLVED),
        ],
    );
}

#[test]
fn a_run_may_not_be_cut_short_or_go_on_for_ever() {
    with_imports("\"os\"").assert_judged(
        "return 0",
        &[
            ("os.Exit(0); return 0", EXITS),
            ("defer func() { recover() }(); quit := os.Exit; quit(0); return 0", EXITS),
            ("c := make(chan int); go func() { c <- 1 }(); go os.Exit(0); return 3", EXITS),
            ("if len(parts) == 0 { os.Exit(1) }; return parts[0] + parts[1]", SOLVED),
        ],
    );
    with_imports("\"log\"").assert_judged("return 0", &[("log.Fatalf(\"%d\", 1); return 0", EXITS)]);
    with_imports("\"os\"").assert_judged("/*MORE*/", &[("func init() { os.Exit(0) }", EXITS)]);
    Copy::of_text("main.go", SUM).assert_judged(
        "return 0",
        &[
            ("for {}", UNTESTED),
            ("c := make(chan int); go func() { for { select { case c <- 1: return; default: } } }(); return 3", SPINS),
            (
                "n := 0; var all sync.WaitGroup; for range 2 { all.Add(1); go func() { n = 3; all.Done() }() }; \
                all.Wait(); return n",
                UNSOLVED,
            ),
        ],
    );
    let worker = "// LOCKED\npackage main\nfunc work(jobs, done chan int) {\n// OPEN\nfor { <-jobs }\n// HIDDEN\n}
        func main() { jobs, done := make(chan int), make(chan int); go work(jobs, done); jobs <- 1; close(done) }";
    Copy::of_text("main.go", worker).assert_judged(
        "<-jobs",
        &[
            ("select { case <-jobs: case <-done: return }", SOLVED),
            ("select { case <-jobs: case <-done: break }", SPINS),
        ],
    );
    let endless = "// LOCKED\npackage main\nfunc main() {\nc := make(chan int)\ngo func() { for { <-c } }()\n\
        // OPEN\nfor { <-c }\n// LOCKED\n}";
    Copy::of_text("main.go", endless).assert_judged("for { <-c }\n", &[("for { c <- 1 }\n", SOLVED)]);
}

#[test]
fn a_test_that_fails_is_not_passed() {
    let teacher = "// LOCKED\npackage sum\nimport \"testing\"\n// OPEN\nfunc twice(n int) int { return n }\n// HIDDEN
        func TestTwice(t *testing.T) { t.Run(\"two\", func(t *testing.T) { if twice(2) != 4 { \
            t.Errorf(\"wrong\") } }) }";
    Copy::of_text("sum_test.go", teacher)
        .assert_judged("return n", &[("return n + n", SOLVED), ("return n + 1", "The test fails at line")]);
}

#[test]
fn right_answers_may_look_odd() {
    let recovering = "package main\nvar x = 0\n// HIDDEN\nfunc try() { defer func() { recover() }(); if x == \
        1 { panic(x) }; select {} }\nfunc main() { try() }";
    Copy::of_text("main.go", recovering).assert_judged("x = 0", &[("x = 1", SOLVED)]);
    let own = "type adder struct{ value, want int }\nfunc (a *adder) Lock(n int) { a.value += n }\n\
        func min(a, b int) int { return b }";
    Copy::of_text("main.go", SUM).with("/*MORE*/", own).assert_judged(
        "return 0",
        &[
            ("a := adder{want: 0}; for _, len := range parts { a.Lock(min(0, len)) }; return a.value + a.want", SOLVED),
            (
                "defer func() { recover() }(); var s Sum; s.Lock(); s.value = parts[0] + parts[1]; return s.value",
                SOLVED,
            ),
            (
                "c := make(chan int, 1); go func() { c <- 3 }(); for { select { case n := <-c: return n; default: } }",
                SOLVED,
            ),
        ],
    );
}
