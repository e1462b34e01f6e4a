//! Checks against their definition: the interpreter, run on every ground instance.

use fastrand::Rng;
use smallscope_core::Budget;

use super::programs::{Style, Writer};
use super::{METHODS, TERMS, checks, read, search};
use crate::interpreter::{Constraints, Context, Interpreter, Outcome, State};
use crate::machine::generous;
use crate::program::{Definitions, Goal, Symbol, Type, TypeId};
use crate::value::Value;
use crate::{Check, Method, Options, Program};

/// Every term of a type with at most `most` constructors, each with their number.
fn terms(definitions: &Definitions, ty: &Type, most: u32, names: &[Value]) -> Vec<(Value, u32)> {
    let atoms = match ty {
        _ if definitions.is_name_type(ty) => names.to_vec(),
        Type::Apply(TypeId::INT, _) => (-2..=2).map(Value::Int).collect(),
        Type::Apply(TypeId::CHAR, _) => "abxy".chars().map(Value::Char).collect(),
        Type::Apply(TypeId::ABSTRACTION, parts) => {
            let binder = Value::global(&format!("bound{}", names.len()));
            let bodies = terms(definitions, &parts[1], most, &[names, std::slice::from_ref(&binder)].concat());
            let bind = |(body, size)| (Value::node(Symbol::ABSTRACT, vec![binder.clone(), body]), size);
            return bodies.into_iter().map(bind).collect();
        }
        _ => return constructed(definitions, ty, most, names),
    };
    atoms.into_iter().map(|atom| (atom, 0)).collect()
}

fn constructed(definitions: &Definitions, ty: &Type, most: u32, names: &[Value]) -> Vec<(Value, u32)> {
    let cost = u32::from(ty.id().is_some_and(TypeId::is_counted));
    let mut all = Vec::new();
    for (symbol, types) in definitions.constructors(ty).into_iter().filter(|_| cost <= most) {
        let mut rows = vec![(Vec::new(), cost)];
        for ty in &types {
            let longer = rows.iter().flat_map(|(row, used): &(Vec<Value>, u32)| {
                let parts = terms(definitions, ty, most - used, names).into_iter();
                parts.map(move |(part, size)| ([&row[..], &[part]].concat(), used + size))
            });
            rows = longer.collect();
        }
        all.extend(rows.into_iter().map(|(row, size)| (Value::node(symbol, row), size)));
    }
    all
}

/// Whether some instance, with terms of at most `depth` constructors, meets the hypotheses and fails the conclusion.
fn has_ground_counterexample(program: &Program, check: &Check, depth: u32, hypothesis_fuel: u32) -> bool {
    let property = &check.property;
    let names = ["a", "b", "d", "e"].map(Value::global);
    let mut constraints = Constraints::default();
    let mut instances = vec![Context::new(&property.scope, &mut constraints)];
    for local in Goal::all(property.hypotheses.iter().chain([&property.conclusion]).cloned()).free_locals() {
        let info = &property.scope[local];
        let values = match property.scope.is_name(local) {
            true => vec![(Value::global(&info.text), 0)],
            false => terms(&program.definitions, &info.ty, depth, &names),
        };
        let each =
            instances.iter().flat_map(|instance| values.iter().map(|(value, _)| instance.with(local, value.clone())));
        instances = each.collect();
    }
    let budget = Budget::unlimited();
    instances.iter().any(|instance| {
        let prove = |goal, fuel| {
            let state = State::new(constraints.clone(), fuel);
            Interpreter::new(&program.definitions, &budget).prove(&[goal], instance, &state).unwrap()
        };
        property.hypotheses.iter().all(|goal| matches!(prove(goal, hypothesis_fuel), Outcome::Proved(_)))
            && matches!(prove(&property.conclusion, generous(depth)), Outcome::Failed)
    })
}

fn depth_found(program: &Program, check: &Check, method: Method) -> Option<u32> {
    let outcome = search(program, check, &Options { method, shrink: false, ..Options::default() });
    assert!(outcome.halt.is_none() && outcome.tally.is_settled(), "{outcome:?}");
    outcome.counterexamples.first().map(|first| first.depth)
}

#[test]
fn the_least_depth_of_a_counterexample_is_that_of_the_ground_instances() {
    let mut found = [0; 4];
    for seed in 0..150 {
        let text = Writer::new(seed, Style::Decidable).program()
            + "#check \"one\" 3 : p1(X,Y) => p2(X,Y).\n#check \"fresh\" 3 : a # X, p0(X,Y) => a # Y ; p2(Y,X).";
        let program = read(&text);
        for check in checks(&program) {
            let expected = (1..=3).find(|&depth| has_ground_counterexample(&program, check, depth, depth));
            assert_eq!(depth_found(&program, check, Method::Failure), expected, "{} of\n{text}", check.name);
            for method in METHODS.into_iter().filter(|_| expected.is_some()) {
                let depth = depth_found(&program, check, method);
                assert!(depth.is_some() && depth <= expected, "{} by {method:?} of\n{text}", check.name);
            }
            found[expected.unwrap_or(0) as usize] += 1;
        }
    }
    assert!(found.iter().all(|count| *count > 8), "{found:?}");
}

#[test]
fn a_commitment_on_open_terms_passes_over_no_ground_instance() {
    let mut found = [0; 2];
    for seed in 0..300 {
        let text = Writer::new(seed, Style::Control).program()
            + "#check \"holds\" 2 : p2(X,Y) => p1(X,Y).\n#check \"fails\" 2 : not(p1(X,Y)) => not(p2(Y,X)).";
        let program = read(&text);
        for check in checks(&program) {
            let is_found = depth_found(&program, check, Method::Failure).is_some();
            // Only a hypothesis that commits may use more clauses than the bound, to establish a failure.
            let fuel = if is_found { generous(2) } else { 2 };
            assert_eq!(is_found, has_ground_counterexample(&program, check, 2, fuel), "{} of\n{text}", check.name);
            found[usize::from(is_found)] += 1;
        }
    }
    assert!(found.iter().all(|count| *count > 60), "{found:?}");
}

/// A goal about `A`, `B` and `C`, which are names, integers or characters.
fn goal_about(sort: &str, random: &mut Rng, depth: u32) -> String {
    let literals = match sort {
        "int" => ["0", "1"],
        "char" => ["'x'", "'y'"],
        _ => ["a", "b"],
    };
    let [x, y, z] = [0; 3].map(|_| ["A", "B", "C", "A", "B", "C", literals[0], literals[1]][random.usize(..8)]);
    let kind = random.u32(if depth == 0 { 0..6 } else { 0..10 });
    let mut inner = || goal_about(sort, random, depth - 1);
    match (kind, sort) {
        (0, "int") => format!("{x} < {y}"),
        (1, "int") => format!("{x} is {y} - {z}"),
        (2, "int") => format!("{x} * {y} >= {z}"),
        (0 | 1, "id") => format!("{x} # {y}"),
        (2, "id") => format!("lam(a\\var({x})) = lam(b\\var({y}))"),
        (0..4, _) => format!("{x} = {y}"),
        (4, _) => format!("among({x},[{y},{z}])"),
        (5, _) => format!("other({x},{y})"),
        (6, _) => format!("not({})", inner()),
        (7, _) => format!("({} ; {})", inner(), inner()),
        (8, _) => format!("({}, {})", inner(), inner()),
        _ => format!("({} -> {} | {})", inner(), inner(), inner()),
    }
}

#[test]
fn open_names_integers_and_characters_hide_no_ground_counterexample() {
    let mut found = [0; 2];
    for seed in 0..240 {
        let mut random = Rng::with_seed(seed);
        let sort = ["id", "int", "char"][seed as usize % 3];
        let [hypothesis, first, second] = [2, 1, 1].map(|depth| goal_about(sort, &mut random, depth));
        let text = format!(
            "{TERMS}pred any({sort}). any(_). pred among(T,[T]). among(X,[X|_]). among(X,[_|L]) :- among(X,L).
             pred other(T,T). other(X,Y) :- (X = Y -> fail | true).
             #check \"c\" 9 : any(A), any(B), any(C), {hypothesis} => {first} ; {second}."
        );
        let program = read(&text);
        let check = checks(&program).next().unwrap();
        let expected = has_ground_counterexample(&program, check, 9, 9);
        for method in [METHODS[0], METHODS[1 + seed as usize / 3 % 4]] {
            let outcome = search(&program, check, &Options { method, bound: Some(4), ..Options::default() });
            let is_found = !outcome.counterexamples.is_empty();
            assert!(is_found || outcome.halt.is_none() && outcome.tally.is_settled(), "{outcome:?} of\n{text}");
            // The search tries more integers than the reference does.
            assert!(is_found == expected || is_found && sort == "int", "{method:?} of\n{text}");
        }
        found[usize::from(expected)] += 1;
    }
    assert!(found.iter().all(|count| *count > 40), "{found:?}");
}
