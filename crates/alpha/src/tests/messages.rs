//! Mistakes that are blamed on their own place.

use smallscope_core::{Budget, OneWorker};

use super::{TERMS, answers, checks, queries, read, search};
use crate::typeset::latex::formula;
use crate::{Input, Options, Program};

#[test]
fn a_fault_names_its_cause() {
    for (text, place, message) in [
        ("pred p(nat).\np(z)\np(s(N)) :- p(N).", ")", "expected `.` after this"),
        ("pred p(nat).\r\np(s(N)) :- p(N)  % why\r\np(z).", ")", "expected `.` after this"),
        ("one : nat\ntwo : nat.", "nat", "expected `.` after this"),
        ("pred p(nat)\npred q(nat).", ")", "expected `.` after this"),
        ("pred p. p :- true\n#check \"c\" 1 : p.", "true", "expected `.` after this"),
        ("pred p(nat,nat). p(M,N) :- M \\= N.", "\\=", "there is no operator `\\=`"),
        ("? [z] != [].", "!=", "there is no operator `!=`"),
        ("pred p(nat,tm,nat). p(N,M,N) :- p(N,M).", "p(N,M)", "`p` takes 3 arguments, but has 2"),
        ("pred p(nat,tm,nat). ? p(z,M), M = c.", "p(z,M)", "`p` takes 3 arguments, but has 2"),
        ("? M = app(c).", "app(c)", "`app` takes 2 arguments, but has 1"),
        ("? M = s(z,z).", "s(z,z)", "`s` takes 1 argument, but has 2"),
        // These have other causes.
        ("pred p nat nat.\np z\n  c.", "c", "expected type `nat`"),
        ("type two = (nat,nat). pred p(nat,two). p(z,P) :- p(c,P).", "c", "expected type `nat`"),
    ] {
        let rejected = Program::read(&Input::new(&[("test.apl", &format!("{TERMS}{text}"))])).err().expect(text);
        let fault = &rejected.diagnostics[0];
        assert!(rejected.sources.text(fault.span) == place && fault.message.starts_with(message), "{text}: {fault:?}");
    }
}

#[test]
fn a_variable_that_stands_once_in_a_clause_is_noted() {
    let program = read(&format!(
        "{TERMS}pred p(nat,nat). p(M,_N) :- p(M,K), exists L. p(L,_). ? p(A,B). pred q [char] [char]. q --> \"a\"."
    ));
    assert_eq!(program.singletons.iter().map(|span| program.sources.text(*span)).collect::<Vec<_>>(), ["K"]);
}

#[test]
fn a_check_without_cases_names_the_hypothesis() {
    for (claim, place, holds_alone) in [
        ("gen_nat(N), odd(z), odd(N) => true", "odd(z)", false),
        ("N = s(s(z)), odd(N) => true", "odd(N)", true),
        ("odd(N) => half(N) = z", "half(N) = z", true),
    ] {
        let program = read(&format!(
            "{TERMS}pred odd(nat). odd(s(z)). func half(nat) = nat. half(z) = z. #check \"c\" 4 : {claim}."
        ));
        let unmet = program.unmet(checks(&program).next().unwrap(), 4, &Budget::unlimited(), &OneWorker).unwrap();
        assert_eq!((program.sources.text(unmet.span), unmet.holds_alone), (place, holds_alone));
    }
}

#[test]
fn an_integer_that_a_conclusion_asks_for_is_guessed_and_never_ruled_out() {
    for (claim, is_proved) in [
        ("exists K. K > N", true),
        ("exists K. M is N + K", true),
        ("exists J, K. J < N, N < K", true),
        ("exists K. K > N + 100000", false),
        ("exists K. K > N, K < N", false),
    ] {
        let program = read(&format!("#check \"c\" 1 : {claim}."));
        let outcome = search(&program, checks(&program).next().unwrap(), &Options::default());
        assert!(outcome.counterexamples.is_empty(), "{claim}");
        assert_eq!(outcome.tally.is_settled() && outcome.tally.proved > 0, is_proved, "{claim}: {outcome:?}");
    }
}

#[test]
fn a_large_table_is_indexed_on_every_argument() {
    let facts: String = (0..3000).map(|number| format!("next({number},{}).\n", number + 1)).collect();
    let program = read(&format!(
        "pred next(int,int). {facts} next(_,-1). next(7,0).
        pred up(int). up(3000). up(M) :- next(M,N), N > M, up(N).
        pred down(int). down(0). down(N) :- next(M,N), down(M).
        ? up(0), down(3000). ? next(7,N)."
    ));
    let [walk, all] = queries(&program).collect::<Vec<_>>()[..] else { panic!() };
    assert_eq!(program.answer(walk, 1, None, &Budget::of_polls(60)).answers.len(), 1);
    assert_eq!(answers(&program, all, None).answers, [["N = 8"], ["N = -1"], ["N = 0"]]);
}

#[test]
fn the_users_text_is_no_command_in_latex() {
    assert_eq!(formula("x # f_g(M1',y\\z)"), r"{x} \mathrel{\#} {\textsf{f\_g}}({M_{1}'},{y}.\,{z})");
    assert_eq!(
        formula(r#""}\\input{a}%" ^^"#),
        r#"\texttt{"\}\textbackslash{}\textbackslash{}input\{a\}\%"} \mathrel{\wedge \wedge }"#
    );
}
