use serde_json::json;

use super::{Session, spelt, texts};
use crate::{as_saved_by_editors, assert_contains};

const STAFF: &str = "\
sig Person { boss: lone Person }
pred hierarchy { all p: Person | p not in p.boss }
run Team { hierarchy and some boss }
check Leads { hierarchy implies all p: Person | some top: p.*boss | no top.boss }
";

#[test]
fn places_are_in_utf16_however_the_file_was_saved() {
    let mut session = Session::with(&[]);
    let text = "sig A { f: A }\nfact { /* 😀é */ some A.f and no Typo }\n";
    for text in as_saved_by_editors(text).into_iter().chain([text.replace('\n', "\r")]) {
        assert_eq!(session.open("m.als", &text), ["1 1:33-1:37 cannot find the name `Typo`"]);
        let found = session.ask("textDocument/definition", session.at("m.als", 1, 24));
        assert_eq!(spelt(&found[0]["range"]), if text.starts_with('\u{feff}') { "0:9-0:10" } else { "0:8-0:9" });
    }
}

#[test]
fn a_model_follows_its_modules_in_the_editor_and_on_disk() {
    let mut session = Session::with(&[("café au lait/lib.als", "sig A {}")]);
    let [main, module] = ["café au lait/m.als", "café au lait/lib.als"];
    assert!(session.open(main, "open lib\nrun { some A }").is_empty());
    assert_eq!(session.ask("textDocument/definition", session.at(main, 1, 12))[0]["uri"], session.uri(module));

    assert!(session.open(module, "sig A { f: Typo }")[0].starts_with("1 0:11-0:15 cannot find the name `Typo`"));
    assert_eq!(session.diagnostics(main), ["1 0:5-0:8 lib.als:1:12: cannot find the name `Typo`"]);
    session.notify("textDocument/didClose", session.at(module, 0, 0));
    assert!(session.diagnostics(module).is_empty() && session.diagnostics(main).is_empty());

    session.scratch.write(module, "sig B {}");
    session.notify("workspace/didChangeWatchedFiles", json!({ "changes": [] }));
    assert_eq!(session.diagnostics(main), ["1 1:11-1:12 cannot find the name `A`"]);
}

#[test]
fn a_rename_reaches_files_that_are_not_open() {
    let user = "\u{feff}open lib/shapes fact { some Circle }";
    let mut session = Session::with(&[("user.als", user), (".old/user.als", user)]);
    session.open("lib/shapes.als", "module lib/shapes sig Circle {}");
    let mut params = session.at("lib/shapes.als", 0, 24);
    params["context"] = json!({ "includeDeclaration": false });
    assert_eq!(texts(&session.ask("textDocument/references", params.clone()), "/uri"), [session.uri("user.als")]);
    params["newName"] = "Disc".into();
    let changes = session.ask("textDocument/rename", params.clone())["changes"].clone();
    assert_eq!(changes.as_object().unwrap().len(), 2);
    assert_eq!(spelt(&changes[session.uri("user.als")][0]["range"]), "0:28-0:34");
    params["newName"] = "sig".into();
    assert_eq!(session.refusal("textDocument/rename", params), -32803);
}

#[test]
fn a_verdict_lasts_as_long_as_the_text() {
    let mut session = Session::with(&[]);
    session.open("m.als", STAFF);
    assert_eq!(session.lenses("m.als"), ["Run", "Run"]);
    let reports = session.ask("workspace/executeCommand", session.running("m.als", json!(null)));
    assert_eq!(texts(&reports, "/verdict"), ["sat", "sat"]);
    assert!(session.diagnostics("m.als").is_empty());
    assert_eq!(session.diagnostics("m.als"), ["2 3:6-3:11 Found a counterexample."]);
    assert_eq!(session.lenses("m.als"), ["Found an instance. Run again", "Found a counterexample. Run again"]);
    let hover = session.ask("textDocument/hover", session.at("m.als", 3, 1));
    assert_contains(hover["contents"]["value"].as_str().unwrap(), "Found a counterexample.\n\nPerson ");

    assert_eq!(session.change("m.als", &format!("{STAFF}fact {{")).len(), 1);
    assert_eq!(session.lenses("m.als"), ["Run", "Run"]);
    assert_eq!(session.refusal("workspace/executeCommand", session.running("m.als", json!(0))), -32803);
}

#[test]
fn a_check_that_holds_vacuously_is_not_passed_in_silence() {
    let mut session = Session::with(&[]);
    session.open("m.als", "sig A {} fact { some A and no A }\ncheck { one A }");
    session.ask("workspace/executeCommand", session.running("m.als", json!(0)));
    assert!(session.diagnostics("m.als")[0].starts_with("2 1:0-1:5 "));
    assert_eq!(session.wait_for(|message| message["method"] == "window/showMessage")["params"]["type"], 2);
}

#[test]
fn a_mark_is_repaired_only_when_the_user_asks() {
    let mut session = Session::with(&[]);
    session.open("m.als", crate::FAULTY);
    let mut params = session.at("m.als", 1, 25);
    for context in [json!({ "triggerKind": 2 }), json!({ "only": ["source.fixAll"] })] {
        params["context"] = context;
        assert_eq!(session.ask("textDocument/codeAction", params.clone()), json!([]));
    }
    params["context"] = json!({ "triggerKind": 1 });
    let titles = texts(&session.ask("textDocument/codeAction", params), "/title");
    assert_eq!(titles[0], "Repair: write `no link & iden` in loopFree");
}

#[test]
fn a_misspelling_has_a_quick_fix_that_keeps_the_qualifier() {
    let mut session = Session::with(&[]);
    session.open("m.als", "open util/ordering[A] as o sig A {}\nfact { some o/frist }");
    let action = session.ask("textDocument/codeAction", session.at("m.als", 1, 0))[0].clone();
    let edit = &action["edit"]["changes"][session.uri("m.als")][0];
    assert_eq!(format!("{} {}", spelt(&edit["range"]), edit["newText"]), "1:14-1:19 \"first\"");
}

#[test]
fn hibou_files_are_read_with_their_signature() {
    let signature = "@message{ping} @lifeline{a;b}";
    let mut session = Session::with(&[("names.hsf", signature), ("another.hsf", "@message{x} @lifeline{y}")]);
    assert!(session.open("model.hif", "a -- ping -> b").is_empty());
    assert!(session.change("model.hif", "a -- pong -> b")[0].starts_with("1 0:5-0:9 "));
    assert!(session.open("traces/run.htf", "{ [a] a!ping; [b] b?ping }").is_empty());
    assert!(session.change("traces/run.htf", "{ [a] a!ping; [b] c?ping }")[0].starts_with("1 0:18-0:19 "));
    assert!(session.open("options.hcf", "@analyze_option{ analysis_kind = sideways }")[0].starts_with("1 0:"));
    assert!(session.open("names.hsf", signature).is_empty());
    assert!(session.change("names.hsf", "@message{pong} @lifeline{a;b}").is_empty());
    assert!(session.diagnostics("model.hif").is_empty());
    assert!(session.open("whole.hsf", "@message{m} @lifeline{a} a -- n ->|")[0].starts_with("1 0:30-0:31 "));
    assert_contains(&session.open("far/away/model.hif", "o")[0], "is not checked");
}

#[test]
fn alpha_prolog_files_are_checked() {
    let mut session = Session::with(&[("nat.apl", "nat : type.\nz : nat.\n")]);
    assert!(session.open("p.apl", "#use \"nat.apl\".\npred p(nat).\np(z).\n").is_empty());
    assert!(session.change("p.apl", "#use \"nat.apl\".\npred p(nat).\np(1).\n")[0].starts_with("1 2:2-2:3 "));
}
