//! Errors, warnings and the outline of models with faults.

use smallscope_alloy::Model;
use smallscope_ide::{Problem, contents, inspect};

use super::{Texts, read, sound_models};

/// The line of each error and the text that it is about, and then the line and the kind of each warning.
fn problems_in(files: Texts<'_>) -> Vec<String> {
    let found = inspect(files[0].0, files[0].1, &|name| read(files, name));
    let error = |Problem { place, .. }: &Problem| {
        let text = read(files, &place.file).unwrap().unwrap();
        let line = text.lines().nth(place.range.line as usize - 1).unwrap();
        let end =
            if place.range.end_line == place.range.line { place.range.end_column as usize - 1 } else { line.len() };
        format!("{} {}", place.range.line, &line[place.range.column as usize - 1..end])
    };
    let warning = |warning: &Problem| format!("{} {}", warning.place.range.line, warning.kind.as_ref().unwrap());
    found.errors.iter().map(error).chain(found.warnings.iter().map(warning)).collect()
}

#[track_caller]
fn check(text: &str, expected: &[&str]) {
    assert_eq!(problems_in(&[("m.als", text)]), expected, "{text}");
}

#[test]
fn errors_and_warnings_survive_syntax_errors() {
    let text = "sig A { f: A } sig B {}\npred p { some ( }\nfact { no Typo }\nfact { no A & B }\nrun { A % B }\nrun p";
    check(text, &["2 }", "3 Typo", "5 %", "4 empty-expression"]);
}

#[test]
fn earlier_lines_of_the_same_paragraph_are_checked() {
    check("sig A {}\nfact {\n  no Typo\n  some (\n}", &["3 Typo", "5 }"]);
    check("sig A {} sig B {}\nfact {\n  no A & B\n  some (\n}", &["5 }", "3 empty-expression"]);
}

#[test]
fn what_was_cut_off_is_not_blamed() {
    check("sig A {}\nfact {\n  all a: A {\n    some A\n    a in (\n  }\n}", &["6 }"]);
    check("sig A { f: A }\nfact {\n  A.f\n    in A)\n}", &["4 )"]);
    check("sig A {}\nfun g: A { A + }\nfact { some g' }", &["2 }"]);
    check("sig A {}\npred p { some A\n\npred q { p }\nrun q", &["4 pred"]);
    check("sig A { n: Int } fact { A.n = 100 }\nrun {} for 3 but 8", &["2 "]);
    check("sig A {}\n/* run the fact\nthat a sig has", &["2 /*"]);
}

#[test]
fn uses_of_a_lost_name_are_not_blamed() {
    let uses =
        "\npred p[a: A] { some a.f and some a.next.f }\nfact { all a: A | p[a] }\nrun p for 2 A\nfact { no Typo }";
    check(&format!("sig A {{ f: A, next: }}{uses}"), &["1 }", "5 Typo"]);
    check(&format!("sig A {{ f: A next: A }}{uses}"), &["1 next", "5 Typo"]);
    check(&format!("sgi A {{ f, next: A }}{uses}"), &["1 sgi", "5 Typo"]);
    check(&format!("sig A {{ f: A, next: Nothing }}{uses}"), &["1 Nothing", "5 Typo"]);
    check("sig A {}\npred p[a: A, b {}\npred p {}\nfact { p[A, A] }\nfact { no Typo }", &["2 {", "5 Typo"]);
    check("pred ( p {}\nrun p\nrun example }", &["1 (", "3 }"]);
    check("sig A {}\nassert a b {}\ncheck a\nlet m[x] = \nfact { m[A] }", &["2 b", "5 fact"]);
}

#[test]
fn each_faulty_declaration_is_reported() {
    let text = "sig A { f: X }\nsig B { g: Y }\npred p[z: Z] {}\nsig C { h: A, h: B }\nsig B {}\nfact { no Typo }";
    check(text, &["1 X", "2 Y", "3 Z", "4 h", "5 B", "6 Typo"]);
}

#[test]
fn a_lost_parent_leaves_types_open() {
    let text = "sig A { f: A }\nsig B extends Typo { g: f } { some f }\nfact { some B.f and some A & B }\nfact { all a: A | no A }";
    check(text, &["2 Typo", "4 unused-variable"]);
    check("sig A extends A {}\nfact { no A & Int }", &["1 A"]);
}

#[test]
fn a_lost_module_may_have_declared_any_name() {
    check("open util/orderin[A]\nsig A {}\nfact { some first.next }\nfact { A.A = A }", &["1 util/orderin", "4 A.A"]);
    check("open util/ordering[A\nsig A {}\nfact { some first }", &["2 sig"]);
}

#[test]
fn an_error_in_a_module_is_traced_to_its_open() {
    let files = [("m.als", "open util/boolean\nopen near"), ("near.als", "open far"), ("far.als", "sig A { f: Typo }")];
    let errors = inspect("m.als", files[0].1, &|name| read(&files, name)).errors;
    let opened_at = errors[0].opened_at.unwrap();
    assert_eq!((errors.len(), errors[0].place.file.as_str(), opened_at.line, opened_at.column), (1, "far.als", 2, 6));
}

#[test]
fn the_outline_survives_too() {
    let text = "sig A, B { f: A }\nenum E { e }\nfact { ( }\nfun g: A { A }\nlet m = A\nassert a {}\ncheck a\nrun {}\npred p {";
    let items: Vec<_> = contents("m.als", text).iter().map(|item| format!("{:?} {}", item.kind, item.name)).collect();
    let expected =
        "Sig A, Sig B, Field f, Enum E, Sig e, Fact fact, Fun g, Let m, Assert a, Check a, Run run$2, Pred p";
    assert_eq!(items.join(", "), expected);
}

/// The strict reader is the reference.
#[test]
fn there_are_errors_exactly_if_the_analyser_refuses_the_model() {
    let typed =
        ["{", "}", "(", "]", ",", ":", "|", ".", "'", "\"", "/*", "é", "%", " sig ", " let ", " open ", " x ", ""];
    let mut random = fastrand::Rng::with_seed(1);
    let mut refused = 0;
    for model in sound_models() {
        for _ in 0..40 {
            let mut text = model.clone();
            for _ in 0..random.usize(1..3) {
                let places: Vec<usize> = text.char_indices().map(|(offset, _)| offset).collect();
                let first = random.usize(..places.len());
                let last = (first + random.usize(..6)).min(places.len() - 1);
                text.replace_range(places[first]..places[last], typed[random.usize(..typed.len())]);
            }
            let is_refused = Model::read("m.als", &text, &|_| None).is_err();
            assert_eq!(!inspect("m.als", &text, &|_| None).errors.is_empty(), is_refused, "{text}");
            refused += usize::from(is_refused);
        }
    }
    assert!(refused > 300, "{refused}");
}
