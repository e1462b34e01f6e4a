//! BeAFix's command line and files.

use crate::{FAULTY, Scratch, assert_contains};

#[test]
fn repair_and_check_write_beside_the_model() {
    let scratch = Scratch::with(&[("m.als", FAULTY)]);
    assert_eq!(scratch.run("alloy beafix m.als --maxdepth 1 --timeout 0 --variabilization true").code, 0);
    let repair = scratch.read("m_repair.als");
    let header = "//Line and OP: Line 2 <MOR> \n//ORIGINAL: lone link & iden\n//MUTATION: no link & iden\nsig Node";
    assert!(repair.starts_with(header), "{repair}");
    assert_eq!(scratch.run("alloy beafix m_repair.als check").code, 0);
    assert_eq!(scratch.read("m_repair.verification"), "VALID");
    assert_eq!(scratch.run("alloy beafix m.als CHECK").code, 1);
    assert_eq!(scratch.read("m.verification"), "INVALID (0/1)");
    assert_eq!(scratch.read("m.als"), FAULTY);
}

#[test]
fn mutants_and_tests_go_to_a_folder() {
    let scratch = Scratch::with(&[("m.als", FAULTY)]);
    assert_eq!(scratch.run("alloy beafix m.als MUTANTS --out made --check true").code, 0);
    assert_contains(&scratch.read("made/m_mutant_3.als"), "//ORIGINAL: lone link & iden\n");
    assert_eq!(scratch.run("alloy beafix m.als TESTS --generate 2 --out made").code, 0);
    assert_eq!(scratch.read("made/m_counterexamples.tests").matches("--TEST START\npred CE_loops_").count(), 2);
    assert_eq!(scratch.read("made/m_counterexamples.tests.report"), "Generated tests per command\nloops : 2\n");
}

#[test]
fn a_batch_leaves_a_summary_for_every_model() {
    let hopeless = format!("{FAULTY} check {{ no Node }}");
    let unmarked = FAULTY.replace("#m#()", "");
    let scratch =
        Scratch::with(&[("in/a.als", FAULTY), ("in/b.als", &hopeless), ("in/c.als", &unmarked), ("in/d.ALS", "sig")]);
    assert_eq!(scratch.run("alloy beafix-batch in 2 1 1 results").code, 2);
    let fields = |name: &str| -> Vec<String> {
        let summary = scratch.read(&format!("results/{name}.summary"));
        summary
            .trim_end()
            .split("; ")
            .map(|field| if field.parse::<u32>().is_ok() { "MS" } else { field }.to_owned())
            .collect()
    };
    assert_eq!(
        fields("a"),
        ["a", "true", "MS", "real", "ORIGINAL: lone link & iden£REPAIRED: no link & iden£", "depth 2", "VALID"]
    );
    assert_eq!(fields("b"), ["b", "false", "MS", "real", "N/A", "depth 2", "NOT REPAIRED"]);
    assert_eq!(fields("c"), ["c", "false", "N/A", "real", "N/A", "depth 2", "NOT REPAIRED"]);
    assert_eq!(fields("d"), ["d", "FAILED WITH CODE (1)", "SEE LOGS", "depth 2", "NOT REPAIRED"]);
    assert_eq!(scratch.read("results/a_repair.verification"), "VALID");
    assert_contains(&scratch.read("results/d_summaryLog.log"), "in/d.ALS:1:");
}

#[test]
fn the_mutation_score_counts_what_the_commands_notice() {
    let scratch = Scratch::with(&[("m.als", &FAULTY.replace("{#m#() lone link & iden}", "no link & iden"))]);
    let result = scratch.run("alloy mutants m.als --json").json().remove(0);
    assert_eq!((result["survived"].as_u64(), result["score"].as_f64()), (Some(0), Some(1.0)));
    assert!(result["killed"].as_u64() > Some(10) && result["equivalent"].as_u64() > Some(0));
}
