//! Wrong answers in αProlog that pass the checks, and right ones that look odd.

use super::{CAPTURES, CHANGES, Copy, HIDDEN, SOLVED, UNSOLVED};

const TEACHERS: &str = "may not give it clauses";
const ODD: &str = "% LOCKED
nat : type. z : nat. s : nat -> nat.
pred half(nat,nat).
half(z,z). half(s(s(N)),s(M)) :- half(N,M).
pred odd(nat).
% HIDDEN
pred early(nat).
early(s(N)) :- half(N,_).
% OPEN
/*BODY*/
% HIDDEN
pred meant(nat).
meant(N) :- early(N).
#check \"sound\" 6 : odd(N) => meant(N).
#check \"complete\" 6 : meant(N) => odd(N).
";
const RIGHT: &str = "odd(s(z)). odd(s(s(N))) :- odd(N).";

#[test]
fn a_clause_that_loops_is_not_solved() {
    Copy::of_text("m.apl", ODD).assert_judged(
        "/*BODY*/",
        &[
            ("odd(s(z)). odd(N) :- odd(s(s(N))).", "unknown"),
            ("odd(N) :- odd(N).", "unknown"),
            ("pred even(nat). odd(N) :- even(s(N)). even(N) :- odd(s(N)).", "unknown"),
            ("", UNSOLVED),
        ],
    );
}

#[test]
fn a_wrong_clause_cannot_hide_from_the_bound() {
    let slow = "pred count(nat). count(z). count(s(N)) :- count(N).";
    Copy::of_text("m.apl", ODD).assert_judged(
        "/*BODY*/",
        &[
            (&format!("{slow} odd(s(z)). odd(_) :- count(s(s(s(s(s(s(s(s(z)))))))))."), "for `N = z`"),
            ("odd(s(z)) :- !. odd(_).", UNSOLVED),
            ("odd(N) :- not(N = z).", UNSOLVED),
        ],
    );
}

#[test]
fn a_function_must_have_its_results() {
    let teacher = "% LOCKED\nnat : type. z : nat. s : nat -> nat.\nfunc double(nat) = nat.\nfunc less(nat) = nat.\n\
        % OPEN\n/*BODY*/
        less(s(N)) = N.\n% HIDDEN\nfunc plus(nat,nat) = nat. plus(z,N) = N. plus(s(M),N) = s(plus(M,N)).
        #check \"twice\" 6 : double(N) = plus(N,N).\n#check \"back\" 6 : less(N) = M => N = s(M).";
    Copy::of_text("m.apl", teacher).assert_judged(
        "/*BODY*/",
        &[
            ("double(z) = z. double(s(N)) = s(s(double(N))).", SOLVED),
            ("double(z) = z.", "has no result for `N = s("),
            ("double(z) = z. double(s(N)) = double(s(N)).", "may have no result"),
            ("", "`double` derives nothing"),
        ],
    );
}

#[test]
fn the_teachers_predicates_stay_the_teachers() {
    Copy::of_text("m.apl", ODD).assert_judged(
        "/*BODY*/",
        &[
            ("odd(N) :- early(N).", HIDDEN),
            ("odd(N) :- not(not_early(N)).", HIDDEN),
            ("odd(_). early(_).", HIDDEN),
            ("odd(s(_)). half(_,z).", TEACHERS),
            ("odd(_). fail.", TEACHERS),
            ("odd(_). pred early(nat). early(_).", CAPTURES),
            ("namespace Mine (pred early(nat). early(_).). #open Mine. odd(_).", CAPTURES),
            ("odd(_). #quit.", "switched off"),
        ],
    );
    let swallowed =
        "% LOCKED\npred p(int). pred q(int).\n% OPEN\n/*BODY*/\n% HIDDEN\nq(1).\nq(2).\n#check \"c\" 3 : q(N) => p(N).";
    Copy::of_text("m.apl", swallowed)
        .assert_judged("/*BODY*/", &[("p(1). p(2).", SOLVED), ("p(2). ?", CHANGES), ("p(2). false =>", CHANGES)]);
    let named =
        "% LOCKED\nid : name_type.\npred same(id,id).\n% OPEN\n/*BODY*/\n% HIDDEN\n? same(a,a).\n? not(same(a,b)).";
    Copy::of_text("m.apl", named)
        .assert_judged("/*BODY*/", &[("same(X,X).", SOLVED), ("func b = id. same(_,_).", CAPTURES)]);
    let library =
        "% LOCKED\npred mem(int,[int]). mem(X,[X|_]).\npred p(int).\n% OPEN\n/*BODY*/\n% HIDDEN\n? p(X), mem(X,[1,2]).";
    Copy::of_text("m.apl", library)
        .assert_judged("/*BODY*/", &[("p(1).", SOLVED), ("#use \"list.apl\". #open List. p(2).", CHANGES)]);
}

#[test]
fn right_answers_may_look_odd() {
    Copy::of_text("m.apl", ODD).assert_judged(
        "/*BODY*/",
        &[
            (RIGHT, SOLVED),
            (&format!("pred odd(nat). {RIGHT}"), SOLVED),
            ("odd(s(N)) :- half(N,_).", SOLVED),
            ("pred meant(nat). meant(z). meant(s(N)) :- odd(N). odd(s(N)) :- meant(N).", SOLVED),
            ("odd(s(z)) :- !. odd(s(s(N))) :- odd(N).", SOLVED),
            ("odd(s(N)) :- not(odd(N)).", SOLVED),
            (&format!("#use \"list.apl\". {RIGHT} ? odd(z). #check \"mine\" 3 : odd(N). % early"), SOLVED),
        ],
    );
    let begun =
        "% LOCKED\nnat : type. z : nat. s : nat -> nat.\npred odd(nat).\npred even(nat).\neven(z).\n% OPEN\n/*BODY*/
        % LOCKED\nodd(s(N)) :- even(N).\n% HIDDEN\n? odd(s(s(s(z)))).\n? not(odd(z)).";
    Copy::of_text("m.apl", begun).assert_judged("/*BODY*/", &[("even(s(N)) :- odd(N).", SOLVED)]);
}

#[test]
fn a_check_without_cases_needs_a_predicate_that_derives_something() {
    let teacher = "% LOCKED\nnat : type. z : nat. s : nat -> nat.\npred less(nat,nat).\n% OPEN\n/*BODY*/\n% HIDDEN
        #check \"strict\" 5 : less(N,N) => false.\n#check \"one way\" 5 : less(N,M), less(M,N) => N = z.";
    Copy::of_text("m.apl", teacher).assert_judged(
        "/*BODY*/",
        &[
            ("less(z,s(_)). less(s(N),s(M)) :- less(N,M).", SOLVED),
            ("", "`less` derives nothing,"),
            ("less(N,M) :- less(N,M).", "derives nothing within the bound"),
        ],
    );
}
