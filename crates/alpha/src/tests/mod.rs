//! The engine against its references, and on programs that show one behaviour each.

mod binders;
mod checking;
mod ground;
mod language;
mod mending;
mod messages;
mod programs;
mod properties;
mod rejections;
mod sampling;
mod theorems;
mod unification;

use smallscope_core::{Budget, OneWorker};

use crate::interpreter::{Constraints, Context, Interpreter, Outcome as Proof, State};
use crate::{Action, Answers, Check, Input, Method, Options, Outcome, Program, Query};

const TERMS: &str = "\
id : name_type. tm : type. nat : type.
c : tm. var : id -> tm. app : (tm,tm) -> tm. lam : id\\tm -> tm.
z : nat. s : nat -> nat.
";

const METHODS: [Method; 5] = [
    Method::Failure,
    Method::Elimination { cases: true, simplify: false },
    Method::Elimination { cases: false, simplify: false },
    Method::Elimination { cases: true, simplify: true },
    Method::AsWritten,
];

#[track_caller]
fn read(text: &str) -> Program {
    Program::read(&Input::new(&[("test.apl", text)]))
        .unwrap_or_else(|rejected| panic!("{:?} in\n{text}", rejected.diagnostics))
}

fn queries(program: &Program) -> impl Iterator<Item = &Query> {
    program.items.iter().filter_map(|item| if let Action::Query(query) = &item.action { Some(query) } else { None })
}

fn checks(program: &Program) -> impl Iterator<Item = &Check> {
    program.items.iter().filter_map(|item| if let Action::Check(check) = &item.action { Some(check) } else { None })
}

fn answers(program: &Program, query: &Query, bound: Option<u32>) -> Answers {
    program.answer(query, usize::MAX, bound, &Budget::of_polls(100_000))
}

/// The number of proofs that the interpreter finds, unless it gives up.
fn count_proofs(program: &Program, query: &Query, bound: u32) -> Option<usize> {
    let budget = Budget::unlimited();
    let mut constraints = Constraints::default();
    let mut count = 0;
    let context = Context::new(&query.scope, &mut constraints);
    let mut interpreter = Interpreter::new(&program.definitions, &budget);
    let outcome = interpreter.search(&[&query.goal], &context, &State::new(constraints, bound), &mut |_| {
        count += 1;
        false
    });
    assert!(!matches!(outcome, Ok(Proof::Proved(_)) | Err(_)));
    (!interpreter.has_given_up()).then_some(count)
}

fn search(program: &Program, check: &Check, options: &Options) -> Outcome {
    program.check(check, options, &Budget::of_polls(100_000), &OneWorker, &|_, _| {})
}
