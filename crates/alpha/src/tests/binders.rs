//! Derived substitution, several binders, evaluation contexts, and the spelling of bound names.

use smallscope_core::Budget;

use super::{TERMS, answers, checks, queries, read, search};
use crate::{Input, Method, Options, Program};

#[track_caller]
fn check(program: &str, goal: &str, expected: &[&str]) {
    let program = read(&format!("{TERMS}{program}\n? {goal}."));
    let found = answers(&program, queries(&program).next().unwrap(), None);
    assert!(found.halt.is_none(), "{found:?}");
    assert_eq!(found.answers.iter().map(|lines| lines.join(", ")).collect::<Vec<_>>(), expected, "{goal}");
}

fn fault(text: &str) -> String {
    let rejected = Program::read(&Input::new(&[("test.apl", &format!("{TERMS}{text}"))])).err();
    rejected.expect(text).diagnostics.remove(0).message
}

#[test]
fn substitution_captures_nothing_and_keeps_the_names_that_it_can() {
    check("", "R = subst(lam(y\\app(var(x),var(y))),x,c)", &["R = lam(y\\app(c,var(y)))"]);
    check("", "R = subst(lam(y\\app(var(x),var(y))),x,var(y))", &["R = lam(y1\\app(var(y),var(y1)))"]);
    check("", "R = subst(lam(x\\var(x)),x,c)", &["R = lam(x\\var(x))"]);
    check("", "R = subst([(z,var(x))],x,c)", &["R = [(z,c)]"]);
    check("", "R = subst(app(var(x),var(y)),[(x,var(y)),(y,c)])", &["R = app(var(y),c)"]);
    check("", "R = instantiate(x\\y\\app(var(x),var(y)),var(y),c)", &["R = app(var(y),c)"]);
}

#[test]
fn substitution_follows_types_that_are_declared_later_and_yields_to_a_declaration() {
    let later = "func f(tm) = tm. f(M) = N :- new x. N = subst(M,x,c). box : [tm] -> tm.";
    check(later, "R = f(box([c]))", &["R = box([c])"]);
    check("func subst(tm,id,tm) = tm. subst(_,_,_) = c.", "R = subst(var(y),x,var(x))", &["R = c"]);
    let two = "tid : name_type. ty : type. tv : tid -> ty. o : ty. at : (tm,ty) -> tm. big : tid\\tm -> tm.";
    check(two, "R = subst(at(big(b\\at(var(x),tv(a))),tv(a)),a,tv(b))", &["R = at(big(b1\\at(var(x),tv(b))),tv(b))"]);
    assert!(fault("? var(x) = _, R = subst(z,x,s(z)).").contains("a constructor of variables"));
    assert!(fault("ref : id -> tm. ? R = subst(var(x),x,c), var(x) = _.").contains("`var` or `ref`"));
}

#[test]
fn derived_substitution_agrees_with_that_of_is_on_all_small_terms() {
    let program = read(&format!(
        r#"{TERMS}
        #check "one" 4 : gen_tm(M), gen_tm(N), R is M{{N/var(x)}} => exists S. S = subst(M,x,N), S = R.
        #check "function" 4 : A = subst(M,x,N), B = subst(M,x,N), gen_tm(M) => A = B.
        #check "all" 4 : gen_tm(M), x # y, y # N => subst(M,[(x,N),(y,c)]) = subst(subst(M,x,N),y,c)."#
    ));
    for check in checks(&program) {
        for method in [Method::Failure, Method::Elimination { cases: true, simplify: false }] {
            let outcome = search(&program, check, &Options { method, ..Options::default() });
            assert!(outcome.counterexamples.is_empty() && outcome.tally.proved > 0, "{}: {outcome:?}", check.name);
        }
    }
}

#[test]
fn the_library_binds_any_number_of_names() {
    let library = "#use \"binders.apl\". #open Binders. fn : many id tm -> tm.";
    let pair = "bind(x\\bind(y\\body(app(var(y),var(x)))))";
    check(library, &format!("R = instantiate_all({pair},[var(y),c])"), &["R = app(c,var(y))"]);
    check(library, &format!("R = instantiate_all({pair},[c])"), &[]);
    check(library, &format!("exists Xs, M. unbind({pair},Xs,M), all_fresh(Xs,var(x)), {pair} = bind_all(Xs,M)"), &[""]);
    check(library, "fn(bind(w\\body(var(y)))) = subst(fn(bind(y\\body(var(x)))),x,var(y))", &[""]);
}

const EVALUATION: &str = "pred value(tm). value(c). value(lam(_)). #context e : tm = app(e,_) ; app(value,e).
    pred step(tm,tm). step(M,N) :- M = e(E,app(lam(B),V)), value(V), N = e(E,instantiate(B,V)).";

#[test]
fn a_context_takes_a_term_apart_in_each_way_that_its_frames_allow() {
    check(
        EVALUATION,
        "e(_,R) = app(c,app(var(x),c))",
        &["R = app(c,app(var(x),c))", "R = c", "R = app(var(x),c)", "R = var(x)"],
    );
    check(EVALUATION, "M = e(e_2(c,e_1(c,e_0)),var(x))", &["M = app(c,app(var(x),c))"]);
    for (frames, message) in [
        ("app(e,e)", "just once"),
        ("e", "just once"),
        ("lam(x\\e)", "made of constructors"),
        ("app(valu,e)", "`valu` is not declared"),
        ("var(e)", "the place of `e` has type `id`"),
    ] {
        assert!(fault(&format!("#context e : tm = {frames}.")).contains(message), "{frames}");
    }
    check("", "a#context", &[""]);
}

#[test]
fn a_graph_has_each_term_once_with_the_names_of_its_binders() {
    let graph = |relation: &str, term: &str, most| {
        let program = read(&format!("{TERMS}{relation}\n? step({term},Next)."));
        program.graph(queries(&program).next().unwrap(), most, &Budget::unlimited())
    };
    let nested = graph(EVALUATION, "app(app(lam(f\\lam(arg\\lam(k\\app(var(f),var(arg))))),c),c)", 9);
    let terms: Vec<&str> = nested.nodes.iter().map(|node| &node.text[..]).collect();
    assert_eq!(terms[1..], ["app(lam(arg\\lam(k\\app(c,var(arg)))),c)", "lam(k\\app(c,c))"]);
    let omega = graph(EVALUATION, "app(lam(x\\app(var(x),var(x))),lam(y\\app(var(y),var(y))))", 9);
    assert_eq!((omega.nodes.len(), omega.edges[0].to), (1, 0));
    let endless = graph("pred step(nat,nat). step(N,s(N)).", "z", 3);
    assert_eq!(endless.nodes.iter().map(|node| node.is_explored).collect::<Vec<_>>(), [true, true, false]);
    assert!(graph("pred step(nat,tm).", "z", 3).halt.is_some());
}

#[test]
fn a_derivation_spells_a_binder_alike_in_every_step() {
    let program = read(&format!(
        r#"{TERMS}pred copy(tm,tm). copy(var(X),var(X)). copy(lam(B),lam(C)) :- new y. copy(B@y,C@y).
        #check "c" 5 : M = lam(f\lam(g\var(f))), copy(M,N) => N = c."#
    ));
    let found = search(&program, checks(&program).next().unwrap(), &Options::default()).counterexamples.remove(0);
    assert_eq!(found.bindings[1].1, "lam(f\\lam(g\\var(f)))");
    let goals: Vec<&str> = found.hypotheses.iter().map(|step| &step.goal[..]).collect();
    assert_eq!(goals[1..], ["copy(lam(g\\var(f)),lam(g\\var(f)))", "copy(var(f),var(f))"]);
}
