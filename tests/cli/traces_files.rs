//! Which files `smallscope traces analyze` reads. None that may be a log is left out of a pass.

use crate::{Outcome, Scratch, assert_contains};

/// Each fits the model, and no run has both.
const SENDS_YES: &str = "lifeline,direction,message\na,send,yes\n";
const GETS_NO: &str = "{\"lifeline\": \"b\", \"direction\": \"in\", \"message\": \"no\"}\n";

fn scratch(files: &[(&str, &str)]) -> Scratch {
    let model = [("s.hsf", "@lifeline{a; b} @message{yes; no}"), ("m.hif", "alt(a -- yes -> b, a -- no -> b)")];
    Scratch::with(&[&model[..], &[("run/a.csv", SENDS_YES)], files].concat())
}

fn analyze(files: &[(&str, &str)], arguments: &str) -> Outcome {
    scratch(files).run(&format!("traces analyze s.hsf m.hif {arguments}"))
}

#[test]
fn a_log_is_read_under_any_name_and_in_any_subfolder() {
    let names = "b.log B.LOG b.log.1 b.log.2024-05-01 b.txt b.out b .b.log b/app.log hosts/b/app.JSONL .hidden/b.log";
    for name in names.split(' ') {
        let outcome = analyze(&[(&format!("run/{name}"), GETS_NO)], "run --json");
        assert_eq!((outcome.column("verdict"), outcome.code), (vec!["Fail".to_owned()], 1), "{name}");
    }
    assert_eq!(analyze(&[("b.log", GETS_NO)], "run/a.csv b.log --json").column("verdict"), ["Fail"]);
    assert_eq!(analyze(&[("b/b.log", GETS_NO)], "run b --json").column("file"), ["run + b"]);
}

#[test]
fn folders_that_share_a_lifeline_are_different_runs() {
    let outcome = analyze(&[("run/2/a/a.log", SENDS_YES), ("run/2/b/b.log", GETS_NO)], "run --json");
    assert_eq!(outcome.column("file"), ["run/2", "run"]);
    assert_eq!(outcome.column("verdict"), ["Fail", "WeakPass"]);
    assert_eq!(outcome.json()[1]["notes"][0], "No log has an event of `b`.");
}

#[cfg(unix)]
#[test]
fn links_to_folders_are_followed_but_not_in_a_circle() {
    let scratch = scratch(&[("elsewhere/b.log", GETS_NO)]);
    std::os::unix::fs::symlink("../elsewhere", scratch.path("run/b")).unwrap();
    std::os::unix::fs::symlink("../run", scratch.path("elsewhere/back")).unwrap();
    assert_eq!(scratch.run("traces analyze s.hsf m.hif run --json").column("verdict"), ["Fail"]);
}

#[test]
fn a_log_that_cannot_be_read_is_an_error_that_names_it() {
    for name in ["b.log", "b.txt", "b.log.gz", "deep/b.xlsx"] {
        let outcome = analyze(&[(&format!("run/{name}"), "12:00 b received no\n")], "run");
        assert_eq!(outcome.code, 2);
        assert_contains(&outcome.stderr, &format!("run/{name}:1:1"));
        assert_contains(&outcome.stderr, "may be a log");
    }
}

#[test]
fn what_is_plainly_no_log_is_passed_over() {
    let names = "README notes.txt model.svg start.sh Thumbs.db .DS_Store ._a.csv ~$a.csv .git/logs/HEAD".split(' ');
    let names: Vec<String> = names.map(|name| format!("run/{name}")).collect();
    let files: Vec<_> = names.iter().map(|name| (name.as_str(), "text")).chain([("run/done", "")]).collect();
    assert_eq!(analyze(&files, "run --json").column("verdict"), ["WeakPass"]);
    assert_contains(&analyze(&[("empty/README", "text")], "empty").stderr, "has no .htf file and no log");
}

#[test]
fn logs_without_events_are_no_pass() {
    let outcome = analyze(&[("quiet/a.csv", "lifeline,direction,message\n"), ("quiet/b.log", "")], "quiet --json");
    assert_eq!((outcome.column("verdict"), outcome.code), (vec!["Inconc".to_owned()], 3));
    assert_contains(&analyze(&[("run/b.log", "")], "run").stdout, "`run/b.log` has no events.");
    let commented = format!("{SENDS_YES}#a,send,no\n# a remark\n");
    assert_contains(&analyze(&[("c.csv", &commented)], "c.csv").stdout, "A row of `c.csv` starts with `#`");
}

#[test]
fn a_second_signature_model_or_configuration_is_refused_by_name() {
    let options = "@analyze_option{ analysis_kind = accept }";
    let whole = format!("{options} @lifeline{{a; b}} @message{{yes; no}} a -- yes -> b");
    let scratch = scratch(&[("n.hif", "o"), ("c.hcf", options), ("d.hcf", options), ("whole.hsf", &whole)]);
    for (arguments, complaint) in [
        ("s.hsf m.hif n.hif run", "two models, m.hif and n.hif"),
        ("s.hsf m.hif run whole.hsf", "two signatures, s.hsf and whole.hsf"),
        ("s.hsf m.hif c.hcf run d.hcf", "two configurations, c.hcf and d.hcf"),
        ("s.hsf m.hif run d.hcf --config c.hcf", "two configurations, c.hcf and d.hcf"),
        ("whole.hsf m.hif run", "two interactions: `whole.hsf` has one too"),
    ] {
        let outcome = scratch.run(&format!("traces analyze {arguments}"));
        assert_eq!(outcome.code, 2, "{arguments}");
        assert_contains(&outcome.stderr, complaint);
    }
    assert_contains(&scratch.run("traces analyze whole.hsf run").stdout, "The options in `whole.hsf` were not used");
}
