//! Repairs of opened modules, and the files that Alloy's verbs must leave alone.

use crate::{FAULTY, Scratch, as_saved_by_editors, assert_contains};

const MAIN: &str = "open chain\nfact { some Node }\ncheck { acyclic iff no iden & ^link }\n";
const CHAIN: &str = "sig Node { link: lone Node }\npred acyclic { all n: Node | n not in n.link }\n";

fn project() -> Scratch {
    Scratch::with(&[("my/m.als", MAIN), ("my/chain.als", CHAIN)])
}

fn mended(text: &str) -> String {
    text.replace("n.link", "n.^link")
}

#[test]
fn the_diff_and_the_json_are_of_the_module() {
    let scratch = project();
    let outcome = scratch.run("alloy repair my/m.als");
    assert_contains(&outcome.stdout, "acyclic, line 2 of my/chain.als");
    assert_contains(&outcome.stdout, "\n--- my/chain.als\n+++ my/chain.als\n@@ -1,2 +1,2 @@\n sig Node");
    assert!(!outcome.stdout.contains("--- my/m.als"), "{}", outcome.stdout);

    let result = scratch.run("alloy repair my/m.als --json").json().remove(0);
    assert_eq!([&result["source"], &result["modules"][0]["source"]], [MAIN, &mended(CHAIN)]);
    assert_eq!([&result["modules"][0]["file"], &result["changes"][0]["file"]], ["my/chain.als"; 2]);
    assert_contains(&scratch.run("alloy locate my/m.als").stdout, "acyclic, line 2 of my/chain.als: link");
    assert_eq!(scratch.read("my/chain.als"), CHAIN);
}

#[test]
fn write_replaces_the_module_once_for_all_that_open_it() {
    for text in as_saved_by_editors(CHAIN) {
        let scratch = Scratch::with(&[("a.als", MAIN), ("b.als", MAIN), ("chain.als", &text)]);
        let outcome = scratch.run("alloy repair a.als b.als --write");
        assert_eq!((outcome.code, outcome.stderr.as_str()), (0, "Wrote chain.als\n"));
        assert_eq!([scratch.read("a.als"), scratch.read("chain.als")], [MAIN, &mended(&text)]);
        assert_eq!(scratch.run("alloy run a.als").code, 0);
    }
}

#[test]
fn a_module_with_stray_bytes_is_not_written_back() {
    let scratch = project();
    let bytes = [CHAIN.as_bytes(), b"// caf\xe9"].concat();
    scratch.write("my/chain.als", &bytes);
    assert_eq!(scratch.run("alloy repair my/m.als --write").code, 2);
    assert_eq!(std::fs::read(scratch.path("my/chain.als")).unwrap(), bytes);
}

#[test]
fn out_saves_no_part_of_a_repair_and_replaces_no_module() {
    let scratch = project();
    for out in ["new.als", "-"] {
        let outcome = scratch.run(&format!("alloy repair my/m.als --out {out}"));
        assert_eq!(outcome.code, 2);
        assert_contains(&outcome.stderr, "the repair changes my/chain.als");
        assert!(!outcome.stdout.contains("open chain") && !scratch.path("new.als").exists());
    }
    assert_eq!(scratch.run("alloy repair my/m.als --out my/chain.als --force").code, 2);
    assert_eq!(scratch.read("my/chain.als"), CHAIN);
}

#[test]
fn beafix_leaves_a_repaired_copy_of_a_marked_module() {
    let scratch = project();
    scratch.write("my/chain.als", CHAIN.replace("n not in n.link", "{#m#() n not in n.link}"));
    assert_eq!(scratch.run("alloy beafix my/m.als").code, 0);
    assert!(scratch.read("my/m_repair.chain.als").ends_with(&mended(CHAIN)));
}

#[test]
fn earlier_results_are_replaced_only_with_force() {
    for (arguments, result) in [
        ("run m.als --format xml --out found", "found/loops-solution-0.xml"),
        ("mutants m.als --out found", "found/m_mutant_3.als"),
        ("beafix m.als REPAIR", "m_repair.als"),
        ("beafix m.als CHECK", "m.verification"),
        ("beafix m.als MUTANTS", "m_mutant_3.als"),
        ("beafix m.als TESTS", "m_counterexamples.tests"),
        ("beafix-batch m.als 1 1 0 found", "found/m_repair.als"),
    ] {
        let scratch = Scratch::with(&[("m.als", FAULTY), (result, "mine")]);
        let outcome = scratch.run(&format!("alloy {arguments}"));
        assert_eq!((outcome.code, scratch.read(result).as_str()), (2, "mine"), "{arguments}");
        assert_contains(&outcome.stderr, "--force");
        assert_ne!(scratch.run(&format!("alloy {arguments} --force")).code, 2, "{arguments}");
        assert_ne!(scratch.read(result), "mine", "{arguments}");
    }
}
