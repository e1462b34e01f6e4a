//! Models whose commands state what the language means: each `run` has an instance and no `check` has one, unless its
//! `expect` says otherwise.

use smallscope_alloy::{Bounds, Model, Options};
use smallscope_alloy_syntax::Dialect;
use smallscope_core::Budget;
use smallscope_sat::Backend;

use crate::{accepted, instances, read, read_with, usual_options};

#[track_caller]
fn passes_with(model: &Model, options: Options) {
    let failures = model.commands.iter().filter_map(|command| {
        let found = instances(model, command, options, 1).map(|instances| !instances.is_empty());
        let hoped = Ok(command.expect.unwrap_or(!command.is_check));
        (found != hoped).then(|| format!("{found:?} for {}", model.sources.text(command.span)))
    });
    let failures: Vec<String> = failures.collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[track_caller]
fn passes(text: &str) {
    passes_with(&read(text), usual_options());
}

macro_rules! models {
    ($($name:ident),*) => {$(
        #[test]
        fn $name() {
            passes(include_str!(concat!("models/", stringify!($name), ".als")));
        }
    )*};
}

models!(declarations, operators, overloading, integers, scopes, macros, sequences, strings, ordering, library, meta);

#[test]
fn overflow_prevention() {
    let model = read(include_str!("models/no_overflow.als"));
    passes_with(&model, Options { prevent_overflow: true, ..usual_options() });
}

#[test]
fn every_back_end_gives_the_same_verdicts() {
    let model = read(include_str!("models/operators.als"));
    Backend::ALL.iter().for_each(|&backend| passes_with(&model, Options { backend, ..usual_options() }));
}

#[test]
fn modules_are_shared_by_their_arguments() {
    let files = [
        ("lib/stack.als", "module lib/stack[T]\nopen lib/tag\nsig Stack { top: lone T }\nfact { some Stack }"),
        ("lib/tag.als", "module lib/tag\none sig Tag {}\nprivate fun hidden: Tag { Tag }\nrun { no Tag }"),
    ];
    let main = "open lib/stack[A] as a  open lib/stack[A] as again  open lib/stack[B] as b
        sig A, B {}
        fun hidden: set A { A }
        check { a/Stack = again/Stack and no a/Stack & b/Stack }
        check { some b/Stack and one Tag and b/Stack.top in B and hidden = A }";
    let model = accepted(read_with(main, &files));
    assert_eq!(model.commands.len(), 2);
    passes_with(&model, usual_options());
}

#[test]
fn a_qualified_name_may_be_one_that_its_module_opens() {
    let files = [("clock.als", "module clock\nopen util/ordering[Tick]\nsig Tick {}")];
    passes_with(
        &accepted(read_with("open clock as c\ncheck { one c/first and no c/last.next }", &files)),
        usual_options(),
    );
}

#[test]
fn a_local_file_shadows_the_library() {
    let files = [("util/boolean.als", "one sig Maybe {}")];
    passes_with(&accepted(read_with("open util/boolean\ncheck { one Maybe }", &files)), usual_options());
}

#[test]
fn alloy_4_names_are_read() {
    let model = read("sig S { after: lone S }\npred always[s, s': S] { s.after = s' and s != s' }\nrun always");
    assert_eq!(model.syntax.dialect, Dialect::Legacy);
    passes_with(&model, usual_options());
}

#[test]
fn a_literate_file_is_read_from_its_fences() {
    passes("---\ntitle: T\n---\nfact { no A }\n```alloy\nsig A {}\n```\nProse.\n```alloy\nrun { some A }\n```\n");
}

#[test]
fn a_file_without_commands_gets_one() {
    let labels = |text| read(text).commands.into_iter().map(|command| command.label).collect::<Vec<_>>();
    assert_eq!(labels(""), ["Default"]);
    assert_eq!(labels("pred p {} run p first: run p check {} run second {}"), ["p", "first", "check$3", "second"]);
}

#[test]
fn marks_change_no_verdict_and_know_their_variables() {
    let model = read(
        "sig A { r: set A } { {#m#() this not in r} }
        pred p[x: A] { all y: x.r | {#m#(y) y in {#m#() A}} }
        check { no iden & {#m#() r} and all x: A | p[x] }",
    );
    passes_with(&model, usual_options());
    let mark = model.marks.iter().filter(|mark| mark.paragraph == "p").collect::<Vec<_>>();
    let [mark] = mark[..] else { panic!("a mark inside a mark is none") };
    assert_eq!(mark.scope.iter().map(|&variable| &model[variable].name).collect::<Vec<_>>(), ["x", "y"]);
}

#[test]
fn recursion_is_cut_off_at_the_unrolls() {
    let model = read(
        "sig N { next: lone N }
        fun ahead[n: set N]: set N { n.next + ahead[n.next] }
        check { all n: N | ahead[n] = n.^next } for 2
        check { all n: N | ahead[n] = n.^next } for 3 expect 1",
    );
    passes_with(&model, Options { unrolls: Some(1), ..usual_options() });
}

#[test]
fn instances_are_counted_as_combinatorics_says() {
    let count = |text: &str, symmetry| {
        let model = read(text);
        instances(&model, &model.commands[0], Options { symmetry, ..usual_options() }, usize::MAX).unwrap().len()
    };
    let acyclic = "sig N { r: set N } run { no iden & ^r } for exactly 4 N";
    assert_eq!(count(acyclic, 0), 543);
    assert!((31..100).contains(&count(acyclic, 20)), "there are 31 shapes");
    assert_eq!(count("sig N { r: N } run { r in N one -> one N } for exactly 4 N", 0), 24);
    assert_eq!(count("sig N { r: set N } run { r = ~r and r = N <: *r } for exactly 5 N", 0), 52);
}

#[test]
fn atoms_are_named_after_their_most_specific_signature() {
    let model = read(
        "abstract sig P { age: Int, name: String }  one sig Ann extends P {}
        run Old { some p: P | p.age = -3 and p.name = \"A\" }",
    );
    let bounds = Bounds::new(&model, &model.commands[0], &Budget::unlimited()).unwrap();
    let relations =
        instances(&model, &model.commands[0], usual_options(), 1).unwrap()[0].named(&model, &bounds).states.remove(0);
    let lines = relations.iter().map(|each| format!("{}={}", each.name, each.tuples.concat().join("->")));
    assert_eq!(
        lines.collect::<Vec<_>>(),
        ["P=Ann$0", "age=Ann$0->-3", "name=Ann$0->\"A\"", "Ann=Ann$0", "$Old_p=Ann$0"]
    );
}

#[test]
fn files_as_people_save_them_mean_the_same() {
    let clean = "// é\nsig Élève { ami: set Élève } -- note\ncheck { ami in Élève -> Élève }\nrun { some ami } // end";
    for text in
        [clean.replace('\n', "\r\n"), clean.replace('\n', "\r"), clean.replace(' ', "\t"), format!("\u{feff}{clean}")]
    {
        assert_eq!(read(&text).commands.len(), 2);
        passes(&text);
    }
}

#[test]
fn a_long_flat_list_is_not_nesting() {
    passes(&format!("sig A {{}} run {{ {} }}", vec!["some A"; 10_000].join(" and ")));
}
