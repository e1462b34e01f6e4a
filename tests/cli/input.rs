//! Files as they really come, and what is said about bad ones.

use serde_json::json;
use smallscope_jobs::MAX_SOURCE_BYTES;

use crate::{Outcome, Scratch, as_saved_by_editors, assert_contains, on_model};

#[test]
fn how_a_file_was_saved_changes_no_verdict() {
    for text in as_saved_by_editors("sig Café {} -- déjà\nrun { some Café }\ncheck { Café in univ } // end\n") {
        assert_eq!(on_model(&text, "alloy run m.als --json").column("verdict"), ["sat", "unsat"], "{text:?}");
    }
}

#[test]
fn how_a_file_was_saved_moves_no_diagnostic() {
    for text in as_saved_by_editors("sig Café {}\nfact { Café in Cafe }\n") {
        let result = on_model(&text, "alloy run m.als --json").json().remove(0);
        let fault = &result["diagnostics"][0];
        assert_eq!(result["verdict"], "error");
        assert_eq!((&fault["file"], &fault["line"], &fault["column"]), (&"m.als".into(), &2.into(), &16.into()));

        let stderr = on_model(&text, "alloy run m.als").stderr;
        let column_of =
            |part: &str| stderr.lines().rev().find_map(|line| Some(line[..line.find(part)?].chars().count()));
        assert_contains(&stderr, "m.als:2:16");
        assert_eq!(column_of("^^^^"), column_of("Cafe "), "{stderr}");
    }
}

#[test]
fn an_error_at_the_very_end_is_shown() {
    for (text, place) in [("sig A {}\nfact { some", "m.als:2:"), ("sig A {}\r\nfact { some\r\n", "m.als:")] {
        let outcome = on_model(text, "alloy run m.als");
        assert_eq!((outcome.code, outcome.stdout.as_str()), (2, ""));
        assert_contains(&outcome.stderr, place);
    }
}

#[test]
fn a_dash_is_standard_input() {
    let scratch = Scratch::with(&[]);
    let outcome = Outcome::of(scratch.command("alloy run - --json").write_stdin("sig A {} run { some A }"));
    assert_eq!([outcome.column("file"), outcome.column("verdict")], [["-"], ["sat"]]);
    assert_contains(&scratch.run("alloy run - -").stderr, "only once");
}

#[test]
fn imports_are_read_beside_the_model_and_quoted_in_errors() {
    let scratch = Scratch::with(&[("in/m.als", "open parts/wheel run { some Wheel }")]);
    scratch.write("in/parts/wheel.als", "sig Wheel {}");
    assert_eq!(scratch.run("alloy run in/m.als --json").column("verdict"), ["sat"]);

    scratch.write("in/parts/wheel.als", "sig Wheel {}\nfact { some Whee }");
    let stderr = scratch.run("alloy run in/m.als").stderr;
    assert_contains(&stderr, "in/parts/wheel.als:2:13");
    assert_contains(&stderr, "fact { some Whee }");
}

#[test]
fn unreadable_files_name_the_cause_and_stop_no_other() {
    let scratch = Scratch::with(&[("good.als", "sig A {}"), ("folder/m.als", "")]);
    scratch.write("picture.als", b"sig A {}\n\x89PNG");
    let outcome = scratch.run("alloy run missing.als picture.als folder good.als --json");
    assert_eq!(outcome.column("verdict"), ["error", "error", "error", "sat"]);
    assert_eq!(outcome.code, 2);
    assert_contains(&outcome.column("message")[0], "cannot read the file");
    assert_eq!(outcome.json()[1]["warnings"][0]["kind"], "replaced-bytes");
    assert_eq!(outcome.json()[1]["diagnostics"][0]["line"], 2);
}

/// A file of each engine with a comment in it, the command that reads it, and the verdict.
const SAMPLES: [(&str, &str, &str, &str); 5] = [
    ("m.als", "sig A {}\n// café\nrun {}\n", "alloy run m.als", "sat"),
    ("p.c", "int main() {\n// café\nreturn 0; }\n", "threads verify p.c", "safe"),
    ("p.go", "package main\n// café\nfunc main() {}\n", "go check p.go", "safe"),
    ("p.apl", "pred p.\n%% café\np.\n? p.\n", "alpha run p.apl", "yes"),
    ("t.htf", "{ [a] a!m }\n/* café */\n", "traces analyze s.hsf m.hif t.htf", "Pass"),
];

fn with_diagram() -> Scratch {
    Scratch::with(&[("s.hsf", "@message{m} @lifeline{a}"), ("m.hif", "a -- m ->|")])
}

pub fn latin1(text: &str) -> Vec<u8> {
    text.chars().map(|character| u8::try_from(character).unwrap()).collect()
}

pub fn utf16(text: &str, bytes_of: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(bytes_of).collect()
}

#[test]
fn every_engine_reads_utf16() {
    for (name, text, command, verdict) in SAMPLES {
        for order in [u16::to_le_bytes, u16::to_be_bytes] {
            let scratch = with_diagram();
            scratch.write(name, utf16(text, order));
            let outcome = scratch.run(&format!("{command} --json"));
            assert_eq!([outcome.column("verdict"), outcome.column("warnings")], [[verdict], ["[]"]], "{command}");
        }
    }
}

#[test]
fn every_engine_says_where_bytes_were_replaced() {
    for (name, text, command, verdict) in SAMPLES {
        let scratch = with_diagram();
        scratch.write(name, latin1(text));
        let result = scratch.run(&format!("{command} --json")).json().remove(0);
        let warning = &result["warnings"][0];
        assert_eq!(
            json!([result["verdict"], warning["kind"], warning["file"], warning["line"], warning["column"]]),
            json!([verdict, "replaced-bytes", name, 2, 7]),
        );
        for command in [command.to_owned(), format!("link {command}")] {
            let outcome = scratch.run(&command);
            assert_eq!((outcome.code, outcome.stderr.matches("not UTF-8").count()), (0, 1), "{command}");
            assert_contains(&outcome.stderr, &format!("{name}:2:7"));
        }
    }
}

#[test]
fn a_warning_is_in_each_result_that_rests_on_its_file_and_is_printed_once() {
    let scratch = with_diagram();
    let warned = |arguments: &str| -> Vec<String> {
        let results = scratch.run(&format!("{arguments} --json")).json();
        results.iter().map(|result| result["warnings"][0]["file"].as_str().unwrap_or_default().to_owned()).collect()
    };
    scratch.write("m.als", "open lib run {} run {}");
    scratch.write("lib.als", latin1("// é"));
    assert_eq!(warned("alloy run m.als"), ["lib.als", "lib.als"]);
    assert_eq!(scratch.run("alloy run m.als").stderr.matches("not UTF-8").count(), 1);

    scratch.write("1.htf", latin1("{ [a] a!m } /* é */"));
    scratch.write("2.htf", "{ [a] a!m } /* \u{fffd} */");
    assert_eq!(warned("traces analyze s.hsf m.hif 1.htf 2.htf"), ["1.htf", ""]);
}

#[test]
fn the_size_limit_is_exact() {
    let comment = "sig A {}".to_owned() + &"/".repeat(MAX_SOURCE_BYTES - 8);
    assert_eq!(on_model(&comment, "alloy run m.als --json").column("verdict"), ["sat"]);
    assert_contains(&on_model(&(comment + "/"), "alloy run m.als").stderr, "larger than the limit of 16 MiB");
}

#[test]
fn deep_nesting_fits_the_stack_on_every_thread() {
    let nested = |depth| format!("sig A {{}} run {{ some {}A{} }}", "(A + ".repeat(depth), ")".repeat(depth));
    let scratch = Scratch::with(&[("deep.als", &nested(200)), ("deeper.als", &nested(100_000))]);
    for jobs in [1, 3] {
        let outcome = scratch.run(&format!("alloy run deep.als deeper.als deep.als --json --jobs {jobs}"));
        assert_eq!(outcome.column("verdict"), ["sat", "error", "sat"]);
    }
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let instance = "one sig A { name: String } run { A.name = \"x\x1b[2J\x07\u{9b}\" }";
    for model in [instance, "sig A {} /* \x1b[2J\x07\u{9b} */ fact { some B }", "sig A {} \x1b[2J\u{9b}"] {
        for arguments in ["alloy run m.als", "alloy run m.als --json"] {
            // With colour on, nothing is stripped on the way out.
            let outcome = Outcome::of(Scratch::with(&[("m.als", model)]).command(arguments).env("CLICOLOR_FORCE", "1"));
            let shown = outcome.stdout + &outcome.stderr;
            assert!(
                !shown.is_empty() && !shown.contains("\x1b[2J") && !shown.contains(['\x07', '\u{9b}']),
                "{shown:?}"
            );
        }
    }
}
