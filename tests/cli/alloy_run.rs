use crate::{Scratch, assert_contains, example, on_model};

const TWO_COMMANDS: &str = "sig A {} run filled { some A } check bounded { #A =< 3 }";

#[test]
fn each_command_has_a_line_of_json() {
    let outcome = on_model(TWO_COMMANDS, "alloy run m.als --json");
    assert_eq!(outcome.column("file"), ["m.als", "m.als"]);
    assert_eq!(outcome.column("index"), ["0", "1"]);
    assert_eq!(outcome.column("verdict"), ["sat", "unsat"]);
    assert!(outcome.json().iter().all(|result| result["ms"].is_number()));
    assert_eq!((outcome.code, outcome.stderr.as_str()), (0, ""));
}

#[test]
fn markdown_without_front_matter_is_said_to_be_unread() {
    let fence = "```alloy\nrun { some none }\n```\n";
    let scratch = Scratch::with(&[("bare.md", fence), ("whole.md", &format!("---\n---\n{fence}"))]);
    let outcome = scratch.run("alloy run bare.md whole.md --json");
    assert_eq!(outcome.column("verdict"), ["error", "unsat"]);
    assert_contains(&outcome.column("message")[0], "front matter");
}

#[test]
fn a_command_is_chosen_by_index_or_label() {
    for choice in ["1", "bounded"] {
        assert_eq!(
            on_model(TWO_COMMANDS, &format!("alloy run m.als --json --command {choice}")).column("index"),
            ["1"]
        );
    }
    for choice in ["2", "bouned"] {
        assert_eq!(on_model(TWO_COMMANDS, &format!("alloy run m.als --command {choice}")).code, 2);
    }
}

#[test]
fn the_exit_code_says_whether_all_is_as_hoped() {
    let cases = [
        ("check { some A or no A }", 0),
        ("check { some A }", 1),
        ("check { some A } expect 1", 0),
        ("run { some A } expect 0", 1),
        ("check { some B }", 2),
    ];
    for (command, code) in cases {
        assert_eq!(on_model(&format!("sig A {{}} {command}"), "alloy run m.als").code, code, "{command}");
    }
}

#[test]
fn an_instance_is_an_aligned_table() {
    let model = "one sig Hub, Bay { to: set univ } sig Empty {}
        run { Hub.to = Hub + Bay and no Bay.to and no Empty }";
    let stdout = on_model(model, "alloy run m.als").stdout;
    let table: Vec<&str> = stdout.lines().skip(1).collect();
    let expected = [
        "    Hub    Hub$0",
        "      to   Hub$0 -> Hub$0, Bay$0",
        "    Bay    Bay$0",
        "      to   none",
        "    Empty  none",
    ];
    assert_eq!(table, expected);
}

#[test]
fn instances_are_listed_and_counted() {
    let model = "sig A {} sig B in A {} run {} for exactly 3 A";
    let count = |options| on_model(model, &format!("alloy run m.als --json --count {options}")).json().remove(0);
    assert_eq!(count("--symmetry 0")["instances"].as_u64(), Some(8));
    assert_eq!(count("")["instances"].as_u64(), Some(4));
    assert_contains(&on_model(model, "alloy run m.als --instances 3").stdout, "instance 3 of 3");
    assert_eq!(on_model(model, "alloy run m.als --instances 0").stdout.lines().count(), 1);
}

#[test]
fn overflow_can_be_prevented() {
    let model = example("06-accounts");
    assert_eq!(on_model(&model, "alloy run m.als --json").column("verdict"), ["sat", "sat"]);
    assert_eq!(on_model(&model, "alloy run m.als --json --no-overflow").column("verdict"), ["unsat", "sat"]);
}

#[test]
fn the_river_takes_seven_crossings() {
    assert_eq!(on_model(&example("05-river"), "alloy run m.als --json").column("verdict"), ["sat", "unsat"]);
}

#[test]
fn recursion_needs_unrolls() {
    let model = "sig A { f: lone A } pred ends[a: A] { no a.f or ends[a.f] } run ends";
    assert_eq!(on_model(model, "alloy run m.als --json").column("verdict"), ["error"]);
    assert_eq!(on_model(model, "alloy run m.als --json --unrolls 2").column("verdict"), ["sat"]);
}

#[test]
fn a_solver_is_chosen_by_name() {
    assert_eq!(on_model(TWO_COMMANDS, "alloy run m.als --json --solver varisat").column("verdict"), ["sat", "unsat"]);
    let unknown = on_model(TWO_COMMANDS, "alloy run m.als --solver nonesuch");
    assert_eq!(unknown.code, 2);
    assert_contains(&unknown.stderr, "varisat");
}

#[test]
fn dimacs_has_standard_output_to_itself() {
    let outcome = on_model(TWO_COMMANDS, "alloy run m.als --command filled --dimacs");
    let mut lines = outcome.stdout.lines().filter(|line| !line.starts_with('c'));
    let clauses: usize =
        lines.next().unwrap().strip_prefix("p cnf ").unwrap().split(' ').nth(1).unwrap().parse().unwrap();
    assert_eq!(lines.map(|line| line.ends_with('0')).collect::<Vec<_>>(), vec![true; clauses]);
    assert_contains(&outcome.stderr, "run filled");
}

#[test]
fn limits_leave_a_command_undecided() {
    let endless = on_model("sig A { f: set A } run {} for 12", "alloy run m.als --json --count --timeout 0.05");
    assert_eq!((endless.code, endless.column("verdict")), (3, vec!["timeout".to_owned()]));
    let huge = on_model("sig A { f: A -> A -> A } run {} for 60", "alloy run m.als --json --memory 1");
    assert_eq!((huge.code, huge.column("verdict")), (3, vec!["unknown".to_owned()]));
}

#[test]
fn a_file_without_a_model_is_an_error() {
    let scratch = crate::Scratch::with(&[("empty.als", "// Nothing yet\n"), ("notes.md", "# Notes\n\nNo fence.\n")]);
    let outcome = scratch.run("alloy run empty.als notes.md --json");
    assert_eq!((outcome.code, outcome.column("verdict")), (2, vec!["error".to_owned(); 2]));
}

#[test]
fn a_missing_module_names_its_file_beside_a_near_one_of_the_library() {
    crate::assert_contains(&crate::on_model("open lib/graph\n", "alloy run m.als").stderr, "lib/graph.als");
}
