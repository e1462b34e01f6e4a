//! Answers as students save them: renamed, beside the starter, or with remarks on the teacher's lines.

use smallscope_jobs::File;

use super::{Copy, SOLVED, UNSOLVED, file};

fn solved() -> Copy {
    Copy::of_example("alloy").with("some n.mentor", "some n.mentor and no mentor.n").with("in p.mentor", "in p.^mentor")
}

/// The copy with these files in the place of its first.
fn handing_in(mut copy: Copy, files: &[(&str, &str)]) -> Copy {
    copy.0.files.splice(..1, files.iter().map(|(name, text)| file(name, text)));
    copy
}

#[test]
fn a_renamed_answer_is_judged() {
    let right = &solved().0.files[0].text;
    let starter = &Copy::of_example("alloy").0.files[0].text;
    let wrong = &right.replace("^", "");
    let cases: [(&[(&str, &str)], &str); 9] = [
        (&[("mine.als", right)], SOLVED),
        (&[("MAIN.ALS", right)], SOLVED),
        (&[("main.als.txt", right)], SOLVED),
        (&[("answer", right)], SOLVED),
        (&[("main.als", starter), ("main (1).als", right), ("scrap.als", "sig A {}")], SOLVED),
        (&[("main.als", wrong), ("old.als", right)], UNSOLVED),
        (&[("mine.als", starter)], UNSOLVED),
        (&[("a.als", wrong), ("b.als", right)], "error: the answer could be any of a.als, b.als"),
        (&[("notes.txt", "sorry")], "error: no file here answers the exercise"),
    ];
    for (files, expected) in cases {
        let summary = handing_in(solved(), files).summary();
        assert!(
            summary.starts_with(expected),
            "{summary} for {:?}",
            files.iter().map(|file| file.0).collect::<Vec<_>>()
        );
    }
    let report = handing_in(solved(), &[("mine.als", &right.replace("no mentor.n", "no Absent"))]).check();
    assert_eq!(
        (&report["diagnostics"][0]["file"], &report["notes"][0]),
        (&"mine.als".into(), &"`mine.als` was judged as `main.als`.".into())
    );
}

#[test]
fn of_several_files_each_is_known_by_its_locked_lines() {
    let program =
        |name: &str| format!("// LOCKED\nint {name};\nint main(void) {{\n// OPEN\n\n// LOCKED\nassert({name}); }}");
    let mut copy = Copy::of(vec![file("a.c", &program("a")), file("b.c", &program("b"))]);
    for (File { name, text }, variable) in copy.0.files.iter_mut().zip(["a", "b"]) {
        *text = text.replace("// OPEN\n", &format!("// OPEN\n{variable} = 1;\n"));
        *name = format!("my-{name}");
    }
    copy.assert_misses(&[]);
    copy.0.files.remove(0);
    copy.assert_misses(&[("a.c", "rejected")]);
    assert_eq!(copy.check()["notes"][0], "`a.c` is missing, so it was judged as it was handed out.");
}

#[test]
fn a_comment_on_a_locked_line_costs_nothing() {
    solved().assert_judged(
        "sig Novice in Person {}",
        &[
            ("sig Novice in Person {} // a subset, isn't it", SOLVED),
            ("-- mine\nsig Novice /* new\nones */ in Person {}", SOLVED),
            ("// sig Novice in Person {}", "locked part is not as"),
            ("sig Novice in Person {} /**/ { no mentor }", "locked part is not as"),
        ],
    );
    solved().assert_judged("// OPEN", &[("// OPEN // my answer", SOLVED), ("// OPEN\n// OPEN question: why?", SOLVED)]);
    solved().assert_judged("Every novice", &[("\u{fffd}very novice", SOLVED)]);
    Copy::of_example("threads").assert_judged("tickets = 1;", &[("tickets = 1; /* \"one */", UNSOLVED)]);
    Copy::of_example("go")
        .with("chan int", "chan int, mirrors")
        .assert_judged("+ mirror", &[("+ mirror // it's", SOLVED)]);
    Copy::of_example("alpha").assert_judged("tm : type.", &[("tm : (* terms *) type. % mine", UNSOLVED)]);
}

#[test]
fn a_multi_trace_that_tests_the_model_stays_as_it_is() {
    let exercise = |model: &str, trace: &str| {
        Copy::of(vec![
            file("t.htf", trace),
            file("m.hif", model),
            file("s.hsf", "/* LOCKED */\n@lifeline{a} @message{m; n}"),
        ])
    };
    exercise("a -- m ->|", "{ [a] a!n }").assert_judged("a!n", &[("a!m", "must stay as it is")]);
    exercise("/* LOCKED */\na -- m ->|", "{ [a] a!n }").assert_judged("a!n", &[("a!m", SOLVED)]);
}
