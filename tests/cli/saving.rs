//! `--out` and `--write`.

use std::fs;

use crate::input::{latin1, utf16};
use crate::{FAULTY, Outcome, Scratch, assert_contains, example, on_model};

fn repaired() -> String {
    on_model(FAULTY, "alloy repair m.als --json").column("source").remove(0)
}

#[test]
fn out_leaves_the_input_alone() {
    let scratch = Scratch::with(&[("m.als", FAULTY), ("old.als", "old")]);
    for out in ["new.als", "old.als"] {
        assert_eq!(scratch.run(&format!("alloy repair m.als --out {out} --force")).code, 0);
        assert_eq!((scratch.read(out), scratch.read("m.als")), (repaired(), FAULTY.to_owned()));
    }
    assert_eq!(fs::read_dir(scratch.path("")).unwrap().count(), 3);
}

const REORDERABLE: &str = "\
int data, flag;
void writer_thread() { flag = 1; data = 7; }
void reader_thread() { assume(flag); assert(data == 7); }
void main() { writer_thread(); reader_thread(); }
";

#[test]
fn no_verb_replaces_a_file_without_force() {
    let cases = [
        ("alloy repair m.als --out old.als", "old.als"),
        ("alloy run m.als --format xml --out found", "found/loops-solution-0.xml"),
        ("alloy beafix m.als", "m_repair.als"),
        ("alloy beafix m.als CHECK", "m.verification"),
        ("alloy beafix m.als MUTANTS --out made", "made/m_mutant_3.als"),
        ("alloy beafix m.als TESTS", "m_counterexamples.tests"),
        ("alloy beafix-batch m.als 1 1 1 results", "results/m.summary"),
        ("threads repair p.c --out old.c", "old.c"),
        ("threads repair p.c --out results", "results/p.corrected.c"),
        ("traces draw s.hsf m.hif --out old.svg", "old.svg"),
        ("grade week.als answer.als --out old.csv", "old.csv"),
        ("report r.jsonl --out old.html", "old.html"),
    ];
    let week = "sig A {}\npred p {}\n//SECRET\ncheck { p iff no A }\n";
    for (command, old) in cases {
        let scratch = Scratch::with(&[
            ("m.als", FAULTY),
            ("p.c", REORDERABLE),
            ("s.hsf", "@message{m} @lifeline{a}"),
            ("m.hif", "a -- m ->|"),
            ("week.als", week),
            ("answer.als", "sig A {}\npred p { no A }\n"),
            (old, "mine"),
        ]);
        if command.starts_with("report") {
            scratch.run("batch m.als --out r.jsonl -- alloy run");
        }
        let refused = scratch.run(command);
        assert_eq!((refused.code, &*refused.stdout, &*scratch.read(old)), (2, "", "mine"), "{command}");
        assert_contains(&refused.stderr, &format!("{old} exists; add --force"));
        let forced = scratch.run(&format!("{command} --force"));
        assert_ne!(scratch.read(old), "mine", "{command}: {}", forced.stderr);
    }
}

#[test]
fn a_file_that_the_job_reads_is_not_replaced_even_with_force() {
    for (module, command) in [("lib", "alloy repair m.als --out ./lib.als"), ("m_repair", "alloy beafix m.als")] {
        let name = format!("{module}.als");
        let scratch = Scratch::with(&[("m.als", &format!("open {module}\n{FAULTY}")), (&name, "pred mine {}")]);
        let outcome = scratch.run(&format!("{command} --force"));
        assert_eq!((outcome.code, &*scratch.read(&name)), (2, "pred mine {}"), "{command}");
        assert_contains(&outcome.stderr, "input");
    }
}

#[test]
fn a_repair_is_saved_in_the_encoding_of_its_input() {
    let forms: [fn(&str) -> Vec<u8>; 3] = [
        |text| format!("\u{feff}{text}").into(),
        |text| utf16(text, u16::to_le_bytes),
        |text| utf16(text, u16::to_be_bytes),
    ];
    for form in forms {
        let scratch = Scratch::with(&[]);
        scratch.write("m.als", form(&format!("// é𝔸\n{FAULTY}")));
        for (option, saved) in [("--out new.als", "new.als"), ("--write", "m.als")] {
            assert_eq!(scratch.run(&format!("alloy repair m.als {option}")).code, 0);
            assert_eq!(fs::read(scratch.path(saved)).unwrap(), form(&format!("// é𝔸\n{}", repaired())));
        }
    }
}

#[test]
fn a_text_with_replaced_bytes_is_never_written_back() {
    let scratch = Scratch::with(&[]);
    let bytes = latin1(&format!("// é\n{FAULTY}"));
    scratch.write("m.als", &bytes);
    let outcome = scratch.run("alloy repair m.als --write");
    assert_contains(&outcome.stdout, "+pred loopFree");
    assert_contains(&outcome.stderr, "would be lost");
    assert_eq!([outcome.code, scratch.run("alloy repair m.als --out m.als --force").code], [2, 2]);
    assert_eq!(fs::read(scratch.path("m.als")).unwrap(), bytes);
    assert_eq!(scratch.run("alloy repair m.als --out new.als").code, 0);
    assert_eq!(scratch.read("new.als"), format!("// \u{fffd}\n{}", repaired()));
}

#[test]
fn a_repair_can_be_a_filter() {
    let outcome = Outcome::of(Scratch::with(&[]).command("alloy repair - --out -").write_stdin(FAULTY));
    assert_eq!(outcome.stdout, repaired());
    assert_contains(&outcome.stderr, "repaired");
}

#[test]
fn write_replaces_only_the_files_that_were_repaired() {
    let hard = example("04-network");
    let correct = FAULTY.replace("lone link", "no link");
    let files = [("bad.als", "sig {"), ("hard.als", &hard), ("correct.als", &correct), ("m.als", FAULTY)];
    let scratch = Scratch::with(&files);
    let outcome = scratch.run("alloy repair bad.als hard.als correct.als m.als --strategy beafix --depth 1 --write");
    assert_eq!(outcome.code, 2);
    for (name, text) in &files[..3] {
        assert_eq!(scratch.read(name), *text);
    }
    assert_eq!(scratch.read("m.als"), repaired());
}

#[test]
fn destinations_that_would_lose_text_are_refused() {
    let cases = [
        ("m.als --out ./m.als", "--write"),
        ("m.als m.als --out new.als", "one file"),
        ("m.als --out nowhere/new.als", "does not exist"),
        ("m.als --out .", "folder"),
        ("m.als --out - --json", "standard output"),
        ("m.als --out new.als --write", "cannot be used with"),
        ("- --write", "standard input"),
    ];
    let scratch = Scratch::with(&[("m.als", FAULTY)]);
    for (arguments, cause) in cases {
        let outcome = scratch.run(&format!("alloy repair {arguments}"));
        assert_eq!((outcome.code, outcome.stdout.as_str()), (2, ""), "{arguments}");
        assert_contains(&outcome.stderr, cause);
    }
    assert_eq!(scratch.read("m.als"), FAULTY);
}

#[test]
fn a_failed_write_still_shows_the_repair() {
    let scratch = Scratch::with(&[("m.als", FAULTY)]);
    let mut permissions = fs::metadata(scratch.path("m.als")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(scratch.path("m.als"), permissions).unwrap();
    let outcome = scratch.run("alloy repair m.als --write");
    assert_eq!((outcome.code, scratch.read("m.als").as_str()), (2, FAULTY));
    assert_contains(&outcome.stdout, "+pred loopFree");
    assert_contains(&outcome.stderr, "cannot write m.als: it is read-only");
}

#[cfg(unix)]
#[test]
fn write_keeps_links_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let scratch = Scratch::with(&[("m.als", FAULTY)]);
    fs::set_permissions(scratch.path("m.als"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("m.als", scratch.path("link.als")).unwrap();
    assert_eq!(scratch.run("alloy repair link.als --write").code, 0);
    assert!(scratch.path("link.als").is_symlink());
    assert_eq!(scratch.read("m.als"), repaired());
    assert_eq!(fs::metadata(scratch.path("m.als")).unwrap().permissions().mode() & 0o777, 0o640);
}
