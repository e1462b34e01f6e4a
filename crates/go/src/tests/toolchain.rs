//! Differential tests against Go's own toolchain, version 1.23 or later.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::compile_alone as compile;
use crate::machine::Timing;
use crate::verbs::GoCheckOptions;

/// Names and texts.
pub(super) fn sequential_programs() -> Vec<(String, String)> {
    let folder = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("src/tests/sequential")).unwrap();
    let mut paths: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
        .iter()
        .map(|path| (path.file_stem().unwrap().to_string_lossy().into_owned(), fs::read_to_string(path).unwrap()))
        .collect()
}

/// A new module with a folder for each program. `None` without a toolchain.
pub(super) fn module_of(programs: &[(String, String)]) -> Option<tempfile::TempDir> {
    if Command::new("go").arg("version").output().is_err() {
        assert!(std::env::var_os("CI").is_none(), "Go is not installed");
        eprintln!("skipped: Go is not installed");
        return None;
    }
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("go.mod"), "module test\n\ngo 1.23\n").unwrap();
    for (name, text) in programs {
        fs::create_dir(folder.path().join(name)).unwrap();
        fs::write(folder.path().join(name).join("main.go"), text).unwrap();
    }
    Some(folder)
}

/// Runs `go` on such a module.
fn build(programs: &[(String, String)], arguments: &[&str]) -> Option<tempfile::TempDir> {
    let folder = module_of(programs)?;
    let output = Command::new("go").args(arguments).current_dir(&folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Some(folder)
}

/// What the machine prints when the first action is always taken.
fn output_of(text: &str) -> String {
    let program = compile(text, &GoCheckOptions::default()).unwrap_or_else(|fault| panic!("{fault:?}"));
    let mut machine = super::machine(&program, Timing::Punctual);
    let mut actions = Vec::new();
    machine.restart_tracing();
    while !machine.state.groups.is_empty() {
        actions.clear();
        machine.state.actions(&program, 0, &mut actions);
        machine.step(0, actions[0]).unwrap();
        // Nothing that is still needed may get lost when a state is stored.
        crate::machine::Encoder::default().collect(&program, &mut machine.state);
    }
    machine.trace.unwrap().output
}

/// Straight-line arithmetic on every integer type, with its overflows.
fn arithmetic_program() -> String {
    let mut random = fastrand::Rng::with_seed(3);
    let types = ["int8", "int16", "int32", "int64", "int", "uint8", "uint16", "uint32", "uint64"];
    let mut text = "package main\nimport \"fmt\"\nfunc main() {\n".to_owned();
    text.extend(types.iter().enumerate().map(|(index, ty)| format!("v{index} := {ty}({})\n", 100 + index)));
    for _ in 0..600 {
        let [target, left, right] = [(); 3].map(|()| random.usize(..types.len()));
        let ty = types[target];
        let operator = ["+", "-", "*", "/", "%", "&", "|", "^", "&^", "<<", ">>"][random.usize(..11)];
        let divisor =
            if "<<>>".contains(operator) { format!("(uint8(v{right}) % 70)") } else { format!("({ty}(v{right}) | 1)") };
        let sign = ["", "-", "^"][random.usize(..3)];
        text += &format!(
            "v{target} += {sign}{ty}(v{left}) {operator} {divisor}; fmt.Println(v{target}, v{target} < {ty}(v{left}))\n"
        );
    }
    text + "}\n"
}

#[test]
fn sequential_programs_print_the_same() {
    let mut programs = sequential_programs();
    programs.push(("arithmetic".to_owned(), arithmetic_program()));
    let Some(folder) = build(&programs, &["build", "-trimpath", "-ldflags=-s -w", "-o", "bin/", "./..."]) else {
        return;
    };
    for (name, text) in programs {
        let expected =
            String::from_utf8(Command::new(folder.path().join("bin").join(&name)).output().unwrap().stdout).unwrap();
        let printed = output_of(&text);
        let differences: Vec<_> =
            printed.lines().zip(expected.lines()).filter(|(ours, theirs)| ours != theirs).collect();
        assert!(!expected.is_empty() && printed == expected, "{name}: {differences:#?}");
    }
}

#[test]
fn every_synthesised_program_builds() {
    let programs = super::synthesis::suite_and_oddities().into_iter().map(|program| (program.name, program.source));
    let programs: Vec<_> = programs.collect();
    // This compiles each. Linking takes ten times as long, and could only miss `main`.
    build(&programs, &["list", "-trimpath", "-export", "./..."]);
    assert!(programs.iter().all(|(_, text)| text.contains("func main()")));
}
