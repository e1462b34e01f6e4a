use smallscope_core::{MAX_NESTING, STACK_BYTES};

use super::TERMS;
use crate::{Input, Program};

/// The text at fault and the message of each diagnostic.
fn faults(input: &Input<'_>) -> Vec<(String, String)> {
    let Err(rejected) = Program::read(input) else { return Vec::new() };
    rejected
        .diagnostics
        .iter()
        .map(|fault| (rejected.sources.text(fault.span).to_owned(), fault.message.clone()))
        .collect()
}

#[track_caller]
fn check(text: &str, place: &str, message: &str) {
    assert_eq!(
        faults(&Input::new(&[("test.apl", &format!("{TERMS}{text}"))])),
        [(place.to_owned(), message.to_owned())]
    );
}

#[test]
fn syntax_errors() {
    check("? app(c,c = X.", ".", "expected `)`, found `.`");
    check("? X = c", "", "expected `.`, found the end of the text");
    check("? X = Y = c.", "=", "this operator does not chain; add parentheses");
    check("(* (* *)", "(*", "this comment is not closed");
    check("? X = \"a\n\".", "\"", "this string is not closed on its line");
    check("#chek \"a\" 1 : true.", "#", "there is no directive `#chek`");
    check("infixl ++ 10.", "10", "expected a level from 1 to 9, found `10`");
    check("namespace N ( pred p.", "", "expected `).` to close the namespace, found the end of the text");
}

#[test]
fn type_errors() {
    check("? app(c,z) = X.", "z", "expected type `tm`, but `z` has type `nat`");
    check("? X = c, X = s(z).", "s(z)", "expected type `tm`, but `s` has type `nat`");
    check("? app(c,c,c) = X.", "app(c,c,c)", "`app` takes 2 arguments, but has 3");
    check("? X = s(zero).", "zero", "expected type `nat`, but `zero` is not declared, and so is a name");
    check("? X = s z z.", "s z z", "`s` takes 1 argument(s), but has 2");
    check(r"? X = lam(Y\c).", "Y", "expected a name, but `Y` is a variable");
    check("? c # X.", "c", "expected a name before `#`, but this has type `tm`");
    check("? X = [X].", "X", "expected type `_`, but `X` has type `[_]`");
    check("pred p(A). p(z).", "z", "expected type `A`, but `z` has type `nat`");
    check("pred p(nat). p(z) = z.", "p", "`p` is a predicate, so its clauses are written with `:-`, not `=`");
    check("q(z).", "q", "`q` is not declared");
    check("k : tm\\tm -> tm.", "tm", "expected a name type, found `tm`");
    check("k : int.", "int", "a constructor must build a declared data type, applied to distinct type variables");
}

#[test]
fn imports() {
    let read = |path: &str| match path {
        "lib/a.apl" => Some(Ok(r#"#use "../main.apl"."#.to_owned())),
        "main.apl" | "lib/b.apl" => Some(Ok("pred b.".to_owned())),
        "locked.apl" => Some(Err("permission denied".to_owned())),
        _ => None,
    };
    let message = |text: &str| {
        let files = [("main.apl", text)];
        faults(&Input { read: &read, libraries: &["lib".to_owned()], ..Input::new(&files) }).pop().map(|fault| fault.1)
    };
    assert_eq!(message(r#"#use "b.apl". b."#), None);
    assert_eq!(message(r#"#use "a.apl"."#).unwrap(), "this `#use` is cyclic: main.apl uses lib/a.apl uses main.apl");
    assert_eq!(message(r#"#use "c.apl"."#).unwrap(), "there is no file `c.apl` here or in a library folder");
    assert_eq!(message(r#"#use "locked.apl"."#).unwrap(), "`locked.apl`: permission denied");
}

#[test]
fn nesting_is_limited() {
    let test = || {
        let nested = |depth: usize| format!("{TERMS}? X = {}z{}.", "s(".repeat(depth), ")".repeat(depth));
        assert_eq!(faults(&Input::new(&[("test.apl", &nested(MAX_NESTING - 5))])), []);
        let types: String = (0..40).map(|n| format!("type t{} = (t{n},t{n}). ", n + 1)).collect();
        let doublings: String = (0..40).map(|n| format!("X{} = (X{n},X{n}), ", n + 1)).collect();
        for (text, message) in [
            (nested(100_000), "this is nested more than 500 deep"),
            (format!("? X is {}1.", "1 + ".repeat(100_000)), "this is nested more than 500 deep"),
            (
                format!("? X = ({}1).", "1,".repeat(100_000)),
                "this tuple is too long for the depth at which it is nested",
            ),
            (format!("type t0 = int. {types}"), "a type here has more than 2000 parts"),
            (format!("? {doublings} true."), "a type here has more than 2000 parts"),
        ] {
            assert_eq!(faults(&Input::new(&[("test.apl", &text)]))[0].1, message);
        }
    };
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(test).unwrap().join().unwrap();
}

#[test]
fn no_damage_to_a_program_causes_a_panic() {
    let text = include_str!("../../../../examples/alpha/lambda.apl");
    let mut random = fastrand::Rng::with_seed(3);
    let pieces =
        ["(", ")", ".", ",", "\\", "@", "#", "'", "\"", "é", "[", "|", "->", "-->", "_", "{", "~", "new ", "1", ""];
    let rejected = (0..1500).filter(|_| {
        let start = random.usize(..text.len() - 8);
        let piece = pieces[random.usize(..pieces.len())];
        let damaged = [&text[..start], piece, &text[start + random.usize(..8)..]].concat();
        !faults(&Input::new(&[("test.apl", &damaged)])).is_empty()
    });
    assert!(rejected.count() > 750);
}
