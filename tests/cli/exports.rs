//! `--sarif` and `--junit`.

use serde_json::Value;

use super::{Scratch, assert_contains};

fn project() -> Scratch {
    Scratch::with(&[
        ("a&b#.als", "sig A {}\nrun { some A }\n\ncheck lonely { lone A }\n"),
        ("race.go", "package main\nvar n int\nfunc main() {\n\tgo func() { n = 1 }()\n\tprint(n)\n}\n"),
        ("large.go", "package main\nimport \"math/rand\"\nfunc main() { _ = 1 / (rand.Int() - 9) }\n"),
        ("wrong.c", "int main(void) {\n  return <;\n}\n"),
    ])
}

const FILES: &str = "a&b#.als race.go large.go wrong.c";

#[test]
fn sarif_has_each_finding_at_its_place() {
    let scratch = project();
    assert_eq!(scratch.run(&format!("{FILES} --sarif found.sarif")).code, 2);
    let log: Value = serde_json::from_str(&scratch.read("found.sarif")).unwrap();
    let results = log["runs"][0]["results"].as_array().unwrap().iter().map(|result| {
        let place = &result["locations"][0]["physicalLocation"];
        let fields =
            [&result["ruleId"], &result["level"], &place["artifactLocation"]["uri"], &place["region"]["startLine"]];
        fields.map(|field| field.to_string().replace('"', "")).join(" ")
    });
    let expected =
        ["sat error a%26b%23.als 4", "race error race.go 4", "unknown warning large.go 1", "error error wrong.c 2"];
    assert_eq!(results.collect::<Vec<_>>(), expected);
}

#[test]
fn junit_has_a_case_for_each_result_and_passes_only_successes() {
    let scratch = project();
    scratch.run(&format!("{FILES} --json --junit found.xml"));
    let xml = scratch.read("found.xml");
    assert_contains(&xml, r#"<testsuites name="smallscope" tests="5" failures="2" errors="2""#);
    assert_contains(&xml, r#"<testsuite name="a&amp;b#.als" tests="2" failures="1" errors="0""#);
    assert_contains(&xml, r#"<failure type="race" message="Data race: g1 writes `n` at line 4"#);
    assert_contains(&xml, "wrong.c:2:10: ");
}

#[test]
fn only_earlier_results_are_replaced() {
    let scratch = project();
    for flag in ["--sarif", "--junit"] {
        for _ in 0..2 {
            assert_eq!(scratch.run(&format!("go check race.go {flag} out{flag}")).code, 1);
        }
        let before = scratch.read("large.go");
        let refused = scratch.run(&format!("go check race.go {flag} large.go"));
        assert_eq!((refused.code, scratch.read("large.go")), (2, before));
        assert_eq!(scratch.run(&format!("go synth {flag} new")).code, 2);
    }
}
