//! Faults in the modules that a model opens.

use smallscope_alloy::{Halt, Model};
use smallscope_alloy_repair::{Answer, Options, check_oracle, repair};

use crate::{beafix, best, passes_with, with_setting};

const CHAIN: &str = "module chain sig Node { link: lone Node } pred acyclic { all n: Node | n not in n.link }";
const USER: &str = "open chain fact { some Node } check { acyclic iff no iden & ^link }";

/// The first is the root.
fn read_all(files: &[(&str, &str)]) -> Model {
    let lookup = |name: &str| files.iter().find(|file| file.0 == name).map(|file| Ok(file.1.to_owned()));
    Model::read(files[0].0, files[0].1, &lookup).unwrap()
}

fn answer(files: &[(&str, &str)], options: &Options) -> Result<Answer, Halt> {
    with_setting(|setting| repair(&read_all(files), options, setting).answer)
}

/// Every file's text after the best repair, which is checked here once more.
#[track_caller]
fn repaired(files: &[(&str, &str)], options: &Options) -> Vec<String> {
    let given = read_all(files);
    let outcome = answer(files, options);
    let Ok(Answer::Repaired(repairs)) = &outcome else { panic!("{outcome:?}") };
    let mut files = files.to_vec();
    files[0].1 = &repairs[0].source;
    for module in &repairs[0].modules {
        files.iter_mut().find(|file| file.0 == given.sources[module.file].name).unwrap().1 = &module.source;
    }
    assert!(passes_with(&read_all(&files), false));
    files.iter().map(|file| file.1.to_owned()).collect()
}

#[test]
fn the_module_is_repaired_and_the_facts_are_left() {
    let mended = CHAIN.replace("n.link", "n.^link");
    assert_eq!(repaired(&[("m.als", USER), ("chain.als", CHAIN)], &best()), [USER, &mended]);
    let marked = CHAIN.replace("n not in n.link", "{#m#() n not in n.link}");
    for options in [best(), beafix(1)] {
        assert_eq!(repaired(&[("m.als", USER), ("chain.als", &marked)], &options), [USER, &mended]);
    }
}

#[test]
fn only_beafix_lets_a_fact_empty_a_modules_signature() {
    let mut options = beafix(1);
    options.oracle = vec!["chain/acyclic".to_owned()];
    let user = USER.replace("some Node", "{#m#() some Node}");
    let Ok(Answer::Repaired(repairs)) = answer(&[("m.als", &user), ("chain.als", CHAIN)], &options) else { panic!() };
    assert_eq!(repairs[0].vacuity.as_deref(), Some("the facts leave `Node` always empty"));
    let mut options = best();
    options.oracle = vec!["chain/acyclic".to_owned()];
    let texts = repaired(&[("m.als", USER), ("chain.als", CHAIN)], &options);
    assert!(passes_with(
        &read_all(&[("m.als", &format!("{} run {{ some Node }}", texts[0])), ("chain.als", CHAIN)]),
        false
    ));
    assert_eq!(texts[1], CHAIN);
}

#[test]
fn a_module_speaks_in_its_own_names() {
    let main = "open parts/cover[Room] as c sig Room {} check { total iff Room in Guard.watches }";
    let cover = "module parts/cover[Place] open parts/staff
        sig Guard extends Person { watches: set Place }
        pred total { all g: Person.(Guard <: watches) | g in Guard.watches }";
    let texts = repaired(&[("m.als", main), ("parts/cover.als", cover), ("parts/staff.als", "sig Person {}")], &best());
    assert_eq!(texts[0], main);
    assert!(!texts[1].contains("Room") && !texts[1].contains("c/"), "{}", texts[1]);
}

#[test]
fn the_main_file_may_use_a_modules_fields_and_is_the_first_to_blame() {
    let main = |field: &str| format!("open rules pred mine {{ one {field} }} check {{ mine iff right }}");
    let rules = "sig A { r, s: set A } pred right { one r }";
    assert_eq!(repaired(&[("m.als", &main("s")), ("rules.als", rules)], &best()), [&main("r"), rules]);
}

#[test]
fn the_library_never_changes_even_as_a_local_copy() {
    let copy = "module util/relation pred acyclic[r: univ -> univ] { no r & iden }";
    let main = "open util/relation sig A { r: set A } check { acyclic[r] iff no ^r & iden }";
    assert!(matches!(
        answer(&[("m.als", main), ("util/relation.als", copy)], &best()),
        Ok(Answer::Impossible(_) | Answer::Rejected(..))
    ));
}

#[test]
fn a_mark_in_a_module_that_is_opened_twice_is_refused() {
    let main = "open few[A] as a open few[B] as b sig A, B {} check { a/few iff lone A }";
    let outcome = answer(&[("m.als", main), ("few.als", "module few[T] pred few { {#m#() one T} }")], &best());
    assert!(matches!(outcome, Err(Halt::Invalid(fault)) if fault.message.contains("several different arguments")));
}

#[test]
fn the_oracle_names_paragraphs_that_exist() {
    let main = format!("{USER} fact named {{}} assert claim {{}} let twice[x] = x.x run Some {{}}");
    let model = read_all(&[("m.als", &main), ("chain.als", CHAIN)]);
    let check = |name: &str| check_oracle(&model, &[name.to_owned()]);
    for name in ["acyclic", "chain/acyclic", "this/named", "claim", "twice", "Some", "Node", "plus"] {
        assert_eq!(check(name), Ok(()));
    }
    for name in ["cyclic", "this/acyclic", "other/acyclic", "n", ""] {
        assert!(check(name).is_err(), "{name}");
    }
    assert!(check("acylcic").unwrap_err().ends_with("did you mean `acyclic`?"));
}
