use smallscope_core::{Budget, Stop};

use super::{TERMS, answers, queries, read};
use crate::{Action, Halt, Input, Program};

/// `expected` has all the answers of each query, with `;` between them.
#[track_caller]
fn check(text: &str, expected: &[&str]) {
    let program = read(&format!("{TERMS}{text}"));
    let shown = queries(&program).map(|query| match answers(&program, query, None) {
        crate::Answers { halt: Some(Halt::Refused(fault)), .. } => fault.message,
        found if found.answers.is_empty() => "no".to_owned(),
        found => found
            .answers
            .iter()
            .map(|lines| if lines.is_empty() { "yes".to_owned() } else { lines.join(", ") })
            .collect::<Vec<_>>()
            .join(" ; "),
    });
    assert_eq!(shown.collect::<Vec<_>>(), expected);
}

#[test]
fn names_abstraction_and_freshness() {
    check(
        r"? lam(a\var(a)) = lam(b\var(b)). ? lam(a\var(b)) = lam(b\var(b)). ? lam(a\X) = lam(b\X).
          ? lam(a\X) = lam(b\Y). ? X = (a\app(var(a),var(d)))@b. ? X = (a\var(b))@b. ? X = (a~b)(lam(a\var(b))).
          ? var(A) = var(B), A # B. ? A # var(B), B # var(A), A # var(B). ? X = app(X,c).",
        &[
            "yes",
            "no",
            "b # X, a # X",
            "Y = (b~a)X, b # X",
            "X = app(var(b),var(d))",
            "no",
            r"X = lam(b\var(a))",
            "no",
            "A # B",
            "no",
        ],
    );
}

#[test]
fn quantifiers() {
    check(
        "pred any(tm). any(_). pred only(tm). only(c).
         ? new a. X = var(a). ? new a. exists X. X = var(a). ? forall X. any(X). ? forall X. only(X).
         ? forall X:tm. Y = X. ? forall X:tm. exists Y. Y = X. ? forall X:tm. new a. a # X. ? new a. forall X:tm. a # X.",
        &["no", "yes", "yes", "no", "no", "yes", "yes", "no"],
    );
}

#[test]
fn control() {
    check(
        "pred n(int). n(1). n(2). n(3). pred first(int). first(X) :- n(X), !. first(9).
         ? first(X). ? n(X), not(X = 2). ? (n(X), X > 1 -> Y = X | Y = 0). ? (n(7) -> Y = 1 | n(Y), Y < 3).
         ? X = 1 ; X = 2, ! ; X = 3. ? call(n(2)). ? fail.",
        &["X = 1", "X = 1 ; X = 3", "X = 2, Y = 2", "Y = 1 ; Y = 2", "X = 1 ; X = 2", "yes", "no"],
    );
}

#[test]
fn functions_and_arithmetic() {
    check(
        r"func size(tm) = int. size(c) = 1. size(lam(x\M)) = K :- K is 1 + size(M).
          size(app(M,N)) = K :- K is size(M) + size(N). cnst two = nat. two = s(s(z)).
          ? K = size(app(c,lam(x\c))). ? two = s(N). ? X is 2 + 3 * -4, Y is div 7 2, B is (1 < 2 && neg false).
          ? X is 5 - 2 - 1. ? X is lam(a\var(b)){var(a)/var(b)}. ? X is div 1 0. ? X is Y + 1.
          ? X is 9223372036854775807 + 1. ? X = cons 1 nil.",
        &[
            "K = 3",
            "N = s(z)",
            "X = -10, Y = 3, B = true",
            "X = 4",
            r"X = lam(a1\var(a))",
            "division by zero",
            "`is` needs a value for every variable on its right",
            "the result does not fit in 64 bits",
            "X = [1]",
        ],
    );
}

#[test]
fn polymorphism_libraries_and_namespaces() {
    check(
        r#"#use "list.apl". #use "option.apl". #open Option.
           namespace Outer ( tree : type -> type. leaf : tree A. namespace Inner ( pred p(tree A). p(leaf). ). ).
           ? List.append(X,Y,"a"). ? List.reverse([1,2],X), List.concat([X,X],Y), List.remove(1,Y,Z).
           ? get_opt (some 'x') X. ? Outer.Inner.p(X). ? List.mem((a,X),[(b,z),(a,s(z))])."#,
        &[
            r#"X = [], Y = "a" ; X = "a", Y = []"#,
            "X = [2,1], Y = [2,1,2,1], Z = [2,2]",
            "X = 'x'",
            "X = Outer.leaf",
            "X = s(z)",
        ],
    );
}

#[test]
fn operators_and_curried_constructors() {
    check(
        "++ : nat -> nat -> nat. ^ : nat -> nat -> nat. infixl ++ 5. infixr ^ 6. two : nat -> nat -> tm.
         ? z ++ z ++ s z = X ++ Y. ? z ^ z ^ z ++ z = X ^ Y ++ _. ? X = two z (s z). ? X = (++) z (z ++ z).",
        &["X = z ++ z, Y = s(z)", "X = z, Y = z ^ z", "X = two z (s(z))", "X = z ++ (z ++ z)"],
    );
}

#[test]
fn grammar_rules() {
    check(
        r#"pred count nat string string. count z --> "end" ; []. count N --> '+', count M, {N = s M}.
           ? count N "++end" []. ? count N "+-" Rest."#,
        &["N = s(s(z))", r#"N = z, Rest = "+-" ; N = s(z), Rest = "-""#],
    );
}

#[test]
fn clauses_in_all_their_forms() {
    check(
        "pred p(nat). pred q(nat). pred r(nat). ? p(z). p(z). ? p(z).
         (q(N), r(s(N))) :- p(N). forall N. q(N) => r(N). (* a (* nested *) comment *) /* another */ ? r(N).",
        &["no", "yes", "N = s(z) ; N = z"],
    );
}

#[test]
fn a_predicate_may_have_many_clauses() {
    let facts: String = (0..200).map(|n| format!("n({n},{}). ", if n % 90 == 0 { "z" } else { "s(z)" })).collect();
    check(
        &format!("pred n(int,nat). {facts} ? n(X,z). ? n(X,_), X > 130, !."),
        &["X = 0 ; X = 90 ; X = 180", "X = 131"],
    );
}

#[test]
fn deep_terms_and_long_lists_need_no_stack() {
    let list = vec!["1"; 20_000].join(",");
    let text = format!(
        r"{TERMS}pred deep(int,tm). deep(0,var(X)) :- !. deep(N,app(M,c)) :- K is N - 1, deep(K,M).
          pred long([int]). long([{list}]).
          ? deep(100000,M), deep(100000,N), lam(a\M) = lam(b\N), A # M. ? long(L), L = [{list}]."
    );
    let on_a_small_stack = std::thread::Builder::new().stack_size(256 << 10).spawn(move || {
        let program = read(&text);
        queries(&program).map(|query| answers(&program, query, None).answers[0][0].len()).collect::<Vec<_>>()
    });
    assert_eq!(on_a_small_stack.unwrap().join().unwrap(), [700_011, 40_005]);
}

#[test]
fn endless_work_stops_at_the_budget() {
    let doublings: String = (0..60).map(|n| format!("X{} = app(X{n},X{n}), ", n + 1)).collect();
    let program = read(&format!("{TERMS}pred loop. loop :- loop. ? loop. ? {doublings} X0 = X60. ? gen_nat(N), fail."));
    for query in queries(&program) {
        assert!(matches!(
            program.answer(query, 1, None, &Budget::of_polls(50)).halt,
            Some(Halt::Stopped(Stop::Timeout))
        ));
    }
    let halt = program.answer(queries(&program).next().unwrap(), 1, None, &Budget::new(1 << 20, || None)).halt;
    assert!(matches!(halt, Some(Halt::Stopped(Stop::Memory))));
}

#[test]
fn the_prompt_takes_goals_and_directives() {
    let files = [("a.apl", TERMS), ("b.apl", "pred p(nat). p(z). p(s(N)) :- p(N). ? p(z).")];
    let input = Input { prompt: Some(("goal", r"#type lam(a\X). #trace 1. p(s(z))")), ..Input::new(&files) };
    let program = Program::read(&input).unwrap();
    assert!(matches!(&program.items[0].action, Action::Type(text) if text == r"a : id, X : tm |- lam(a\X) : tm"));
    let traces: Vec<_> = queries(&program).map(|query| answers(&program, query, None).trace).collect();
    assert_eq!(traces, [["p(s(z))", "p(z)"]]);
}

#[test]
fn further_files_are_read_once_whichever_uses_which() {
    let base = ("base.apl", "#use \"list.apl\". pred p(int). p(1).");
    let more = ("more.apl", "#use \"list.apl\". #use \"base.apl\". p(2).");
    let asks = ("asks.apl", "? p(X).");
    let all = [base, more, asks];
    let read = |path: &str| all.iter().find(|file| file.0 == path).map(|file| Ok(file.1.to_owned()));
    for files in [[base, more, asks], [("more.apl", "#use \"base.apl\". p(2)."), base, asks]] {
        let input = crate::Input { others: &files[1..], read: &read, ..crate::Input::new(&files[..1]) };
        let program = crate::Program::read(&input).unwrap();
        assert_eq!(answers(&program, queries(&program).next().unwrap(), None).answers, [["X = 1"], ["X = 2"]]);
    }
}
