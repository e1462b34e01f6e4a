//! One Alloy command as several jobs of a batch.

use crate::{Scratch, assert_contains};

/// The solver needs a while to find that nine pigeons do not fit, since nothing tells it that the holes are alike.
const PIGEONS: &str = "sig Hole {} sig Pigeon { hole: disj one Hole }
    pred crowded { #Hole < 9 }
    run { crowded } for exactly 9 Pigeon, 8 Hole, 5 Int expect 0
    run { crowded or (all p: Pigeon | some p.hole) } for exactly 9 Pigeon, 9 Hole, 5 Int";

#[test]
fn parts_give_a_verdict_only_when_all_are_there() {
    let scratch = Scratch::with(&[("m.als", PIGEONS)]);
    for shard in 1..=3 {
        let ran = scratch
            .run(&format!("batch m.als --parts 3 --shard {shard}/3 --out {shard}.jsonl -- alloy run --symmetry 0"));
        assert_contains(&ran.stderr, "Ran 1 job: 1 unknown.");
    }
    let short = scratch.run("merge 1.jsonl 3.jsonl --out short.jsonl");
    assert_contains(&short.stderr, "unknown   m.als  run$1  No verdict: 1 of the 3 parts is missing or unfinished.");
    assert_eq!(short.code, 3);

    let whole = scratch.run("merge 1.jsonl 2.jsonl 3.jsonl --out whole.jsonl");
    assert_contains(&whole.stderr, "unsat     m.als  run$1  No instance exists within the scope, as expected.");
    assert_contains(&whole.stderr, "sat       m.als  run$2  Found an instance.");
    assert_eq!(whole.code, 0);

    scratch.write("2.jsonl", scratch.read("2.jsonl").replace("\"cube\":[", "\"cube\":[1,"));
    assert_contains(&scratch.run("merge 1.jsonl 2.jsonl 3.jsonl --out unfit.jsonl").stderr, "do not add up");
}

#[test]
fn each_part_is_certified() {
    let scratch = Scratch::with(&[("m.als", PIGEONS)]);
    let ran = scratch.run("batch m.als --parts 2 --out all.jsonl -- alloy run --symmetry 0 --certify");
    assert_eq!(ran.code, 0, "{}", ran.stderr);
    assert_contains(&ran.stderr, "No instance exists within the scope (proof checked)");
}
