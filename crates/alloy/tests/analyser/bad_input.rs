//! Each fault gets its own message, at its place. In these models `«` and `»` enclose the place.

use smallscope_alloy::{Analysis, Halt};
use smallscope_core::{Budget, Diagnostic, MAX_NESTING, MAX_SOURCE_BYTES, STACK_BYTES, Sources, Stop};

use crate::{instances, read, read_with, usual_options};

const FILES: [(&str, &str); 3] =
    [("box.als", "module box[T]\nprivate sig Secret {}"), ("loop.als", "open main"), ("broken.als", "sig {}")];

/// The first complaint about a model or its first command.
fn complaint(text: &str) -> Option<(Sources, Diagnostic)> {
    match read_with(text, &FILES) {
        Err(mut rejected) => Some((rejected.sources, rejected.diagnostics.remove(0))),
        Ok(model) => match instances(&model, &model.commands[0], usual_options(), 1) {
            Err(Halt::Invalid(diagnostic) | Halt::Unsupported(diagnostic)) => Some((model.sources, diagnostic)),
            _ => None,
        },
    }
}

#[track_caller]
fn are_refused(cases: &[(&str, &str)]) {
    let failures = cases.iter().filter_map(|&(placed, wanted)| {
        let mut text = placed.replace(['«', '»'], "");
        let Some((_, Diagnostic { span, message, help })) = complaint(&text) else {
            return Some(format!("{placed} is accepted"));
        };
        let said = format!("{message}; {}", help.unwrap_or_default());
        text.insert(span.range().end, '»');
        text.insert(span.range().start, '«');
        (text != placed || !said.contains(wanted)).then(|| format!("{placed} gives {text}: {said}"))
    });
    let failures: Vec<String> = failures.collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn syntax_errors() {
    are_refused(&[
        ("sig A {} fact { some A + «}»", "expected an expression"),
        ("«sgi» A {}", "did you mean `sig`?"),
        ("sig A {} sig B «extend» A {}", "did you mean `extends`?"),
        ("sig A {} fact { some A «run» {}", "never closed"),
        ("sig A {} «/*» note", "never closed"),
        ("sig A {} fact { A «%» A }", "`%` has no meaning"),
        ("sig «2B» {}", "cannot start with a digit"),
        ("sig «A$» {}", "cannot contain `$`"),
        ("pred «a/p» {}", "cannot contain `/`"),
        ("run { 1 = «0x1» }", "pairs of digits"),
        ("private «fact» {}", "after `private`"),
        ("sig A {} fact { A in «one» A }", "in parentheses"),
        ("run { 1 = «99999999999» }", "too large"),
        ("run { some «\"\"» }", "cannot be empty"),
        ("run { some «\"»text }", "not closed"),
        ("run { all n: Int | n / «2» = 2 }", "div[a, b]"),
        ("one «lone» sig A {}", "already has a qualifier"),
        ("sig A {} «open» util/boolean", "comes first"),
        ("sig A {} fact { #m# «some» A }", "`(` after `#m#`"),
    ]);
}

#[test]
fn a_primed_name_is_the_fault_only_where_the_rest_is_alloy_6() {
    are_refused(&[
        ("sig A {} pred p[a, a«'»: A] {} var sig B in A {}", "means the next state"),
        ("sig A {} pred p[a, a«'»: A] {} sig B { var f: A }", "means the next state"),
        ("sig A {} pred p[a, a': A] {} sig «{»}", "expected a name"),
    ]);
}

#[test]
fn unknown_and_ambiguous_names() {
    are_refused(&[
        ("sig Person { friends: set «Persno» }", "did you mean `Person`?"),
        ("sig A { friends: set A } fact { some «frends» }", "did you mean `friends`?"),
        ("sig A {} fact { all person: A | some «persn» }", "did you mean `person`?"),
        ("pred connected {} run «conected»", "did you mean `connected`?"),
        ("pred p {} check «p»", "`check` takes an assertion"),
        ("sig A { f: A } sig B { f: B } fact { some «f» }", "ambiguous"),
        ("sig A {} sig «A» {}", "already declared"),
        ("sig A { f: A } sig B extends A { «f»: A }", "already has a field `f`"),
        ("sig A {} pred p[x: A, «x»: A] {}", "already a parameter"),
        ("let m[x, «x»] = x", "already a parameter"),
        ("sig A {} fun g: A { A } pred p[x: «g»] {}", "no functions"),
        ("var sig A {} fun g: «A'» { A }", "temporal operator"),
        ("sig A {} fact { all x: A | {#m#(«y») some x} }", "not a variable in scope"),
    ]);
}

#[test]
fn type_errors() {
    are_refused(&[
        ("sig A { r: A } fact { «A = r» }", "same arity"),
        ("sig A {} fact { some «A.A» }", "two sets cannot be joined"),
        ("sig A {} fact { some ^«A» }", "binary"),
        ("sig A {} fact { «A» }", "must be a formula"),
        ("sig A {} fact { «A» < 1 }", "integer"),
        ("sig A {} pred p[x, y: A] {} fact { «p[A]» }", "takes 2 argument"),
        ("sig A { r: A } fun f: A { «r» }", "its result is declared"),
        ("sig A {} fact { some «A one -> A» }", "a multiplicity is allowed only"),
        ("sig A {} fact { some { x: «set A» | some x } }", "one atom"),
        ("sig A { f: «g», g: A }", "earlier or inherited fields"),
        ("let m[x] = «m[x]» fact { m[none] }", "macros are nested"),
    ]);
}

#[test]
fn each_faulty_line_of_a_block_is_reported() {
    let rejected = read_with("sig A {} fact { all x: A | no y\n some x\n no A\n no z }", &[]).unwrap_err();
    assert_eq!(
        Vec::from_iter(rejected.diagnostics.iter().map(|fault| rejected.sources.text(fault.span))),
        ["y", "x", "z"]
    );
}

#[test]
fn oddities_that_alloy_accepts_are_no_errors() {
    for (text, has_instance) in [
        ("open util/boolean module m run { some True }", true),
        ("sig A { next: A } pred p[var r: next] { some r } run p", true),
        ("sig A {} fun f: A -> A { A -> one A } run { f != A -> A }", false),
        ("run { #String = 2 and some \"a\" + \"b\" } for exactly 1 String", true),
    ] {
        let model = read(text);
        assert_eq!(
            instances(&model, &model.commands[0], usual_options(), 1).unwrap().len(),
            usize::from(has_instance),
            "{text}"
        );
    }
}

#[test]
fn impossible_hierarchies() {
    are_refused(&[
        ("sig C extends A {} sig «A» extends B {} sig B extends A {}", "its own ancestor"),
        ("sig A {} sig S in A {} sig B extends «S» {}", "cannot extend a subset"),
        ("enum E { a } sig «B» extends a {}", "a member of an enum"),
        ("sig «B» in none {}", "needs a parent"),
        ("sig A {} sig B { «f: A & B» }", "always empty"),
        ("sig «B» extends Int {}", "cannot extend a built-in"),
        ("sig A {} abstract sig «S» in A {}", "cannot be abstract"),
    ]);
}

#[test]
fn impossible_scopes() {
    are_refused(&[
        ("sig A, B {} «run {} for 2 A»", "no scope for `B`"),
        ("sig A {} run {} for 2 A, «3 A»", "already has the scope 2"),
        ("sig A {} sig S in A {} run {} for 3 but «2 S»", "subset signature"),
        ("one sig A {} run {} for «2 A»", "must be 1"),
        ("some sig A {} run {} for «0 A»", "cannot be 0"),
        ("enum E { a } run {} for «1 E»", "is an enum"),
        ("run {} for «2 String»", "`exactly`"),
        ("run {} for 3 Int, «3 int»", "already has the scope"),
        ("var one sig A {} run {} for «0 A»", "cannot be 0"),
        ("var sig A {} run {} for «0..3 steps»", "at least one step"),
        ("var sig A {} run {} for «2.. steps»", "must start at 1"),
        ("var sig A {} run {} for «5..2 steps»", "ends before it starts"),
        ("var sig A {} run {} for «1..5:2 steps»", "grow by 1"),
        ("var sig A {} run {} for 3 steps, «4 steps»", "already has a scope"),
        ("«run {} for 3 Int, 9 seq»", "at most 3 elements"),
        ("sig A {} run {} for «4..2 A»", "ends before it starts"),
        ("sig A {} run {} for «2..4:0 A»", "by at least 1"),
        ("sig A {} run {} for «2..4 Int»", "cannot grow"),
        ("one sig A {} run {} for «1..2 A»", "must be 1"),
        ("sig A {} run {} for 2..4 A, «2 A»", "already has a scope"),
        ("sig A {} «check {} for 2..4 A»", "can only be run"),
        ("«run {} for 3 steps»", "only to temporal"),
    ]);
}

#[test]
fn bad_imports() {
    are_refused(&[
        ("open «util/orderin»", "did you mean `util/ordering`?"),
        ("open «shapes»", "shapes.als"),
        ("open «box»", "takes 1 signature"),
        ("open box[«none»]", "`none` cannot be"),
        ("open box[Int] fact { some «Secret» }", "private"),
    ]);
    let place = |text| complaint(text).map(|(sources, fault)| (sources[fault.span.file].name.clone(), fault.message));
    assert!(place("open broken").is_some_and(|(file, _)| file == "broken.als"));
    assert!(place("open loop").is_some_and(|(_, message)| message.contains("cycle")));
}

#[test]
fn what_cannot_be_solved() {
    are_refused(&[
        ("sig A {} run { all «s»: set A | some s }", "higher-order"),
        ("sig A {} pred p { «p» } run p", "recursive"),
        ("sig A {} «run {} for 3 steps»", "temporal"),
    ]);
}

#[test]
fn limits_end_a_search_without_a_verdict() {
    let outcome = |text, budget: Budget| {
        let model = read(text);
        let analysis = Analysis::new(&model, &model.commands[0], Default::default(), &budget);
        analysis.and_then(|mut analysis| analysis.next_instance()).err()
    };
    for huge in ["sig A { r: A -> A } run {} for 500", "sig A {} run {} for 2000000000", "run { some Int } for 30 Int"]
    {
        assert_eq!(outcome(huge, Budget::new(64 << 20, || None)), Some(Halt::Stopped(Stop::Memory)), "{huge}");
    }
    let pigeons = "sig P { h: disj H } sig H {} run {} for exactly 14 P, 13 H";
    assert_eq!(outcome(pigeons, Budget::of_polls(20)), Some(Halt::Stopped(Stop::Timeout)));
}

#[test]
fn size_and_nesting_have_limits() {
    let message = |text: String| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        thread.spawn(move || complaint(&text).map(|(_, fault)| fault.message)).unwrap().join().unwrap()
    };
    let nested = |depth| format!("sig A {{ r: A }} run {{ some {}r }}", "~".repeat(depth));
    assert_eq!(message(nested(MAX_NESTING - 10)), None);
    assert!(message(nested(MAX_NESTING + 1)).unwrap().contains("nested"));
    assert!(message(format!("run {{ {} }}", "(".repeat(100_000))).unwrap().contains("nested"));
    assert_eq!(message(" ".repeat(MAX_SOURCE_BYTES)), None);
    assert!(message(" ".repeat(MAX_SOURCE_BYTES + 1)).unwrap().contains("larger than the limit"));
}
