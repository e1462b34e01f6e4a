//! Both sides of each limit in `docs/limits.md`, with the process's own memory and processor time capped.

use std::fs;

use smallscope_jobs::MAX_SOURCE_BYTES;
use smallscope_jobs::traces::MAX_LOG_BYTES;

use crate::{Outcome, Scratch, assert_contains};

/// Address space in KiB, of which the allocator reserves much that it never uses, and seconds.
const CAPS: &str = "ulimit -v 6000000 2>/dev/null; ulimit -t 60";

/// A language, with a program around one expression.
struct Language {
    /// They read the file `m`.
    arguments: &'static str,
    /// `@@` stands for the expression.
    program: &'static str,
    atom: &'static str,
    /// Ways to nest an expression, and what joins a long list of them.
    wrappers: &'static [(&'static str, &'static str)],
    list: [&'static str; 3],
    verdict: &'static str,
}

const LANGUAGES: [Language; 5] = [
    Language {
        arguments: "alloy run m",
        program: "sig A {} run { @@ }",
        atom: "some A",
        wrappers: &[("(", ")"), ("{", "}"), ("not ", "")],
        list: ["", " and ", ""],
        verdict: "sat",
    },
    Language {
        arguments: "traces analyze m.hsf m m.htf",
        program: "@@",
        atom: "loopS(a -- m -> |)",
        wrappers: &[("seq(o, ", ")"), ("loopS(", ")")],
        list: ["seq(", ", ", ")"],
        verdict: "Pass",
    },
    Language {
        arguments: "threads verify m",
        program: "int x = 1; void main() { assert(@@); }",
        atom: "x",
        wrappers: &[("(", ")"), ("- ", "")],
        list: ["", " && ", ""],
        verdict: "safe",
    },
    Language {
        arguments: "go check m",
        program: "package main; func main() { x := true; if !(@@) { panic(0) } }",
        atom: "x",
        wrappers: &[("(", ")"), ("!", "")],
        list: ["", " && ", ""],
        verdict: "safe",
    },
    Language {
        arguments: "alpha run m",
        program: "pred p. p. ? @@.\n",
        atom: "p",
        wrappers: &[("(", ")")],
        list: ["", ", ", ""],
        verdict: "yes",
    },
];

fn scratch() -> Scratch {
    Scratch::with(&[("m.hsf", "@message{m} @lifeline{a}"), ("m.htf", "{[a] a!m}")])
}

/// The verdict and the message of the first result.
fn capped(scratch: &Scratch, arguments: &str) -> (String, String) {
    let outcome = Outcome::of(&mut scratch.in_shell(CAPS, &format!("{arguments} --json --jobs 1")));
    assert!(!outcome.stdout.is_empty(), "{arguments}: {}", outcome.stderr);
    (outcome.column("verdict").remove(0), outcome.column("message").remove(0))
}

impl Language {
    fn text(&self, expression: &str) -> String {
        self.program.replace("@@", expression)
    }

    fn answer(&self, text: &str) -> (String, String) {
        let scratch = scratch();
        scratch.write("m", text);
        capped(&scratch, self.arguments)
    }

    #[track_caller]
    fn assert_accepts(&self, text: &str) {
        let (verdict, message) = self.answer(text);
        assert_eq!(verdict, self.verdict, "{}: {message}", self.arguments);
    }
}

#[test]
fn a_source_may_have_16_mib() {
    for language in &LANGUAGES {
        let mut text = language.text(language.atom);
        text += &" ".repeat(MAX_SOURCE_BYTES - text.len());
        language.assert_accepts(&text);
        assert_contains(&language.answer(&(text + " ")).1, "larger than the limit of 16 MiB");
    }
}

#[test]
fn a_multitrace_may_have_256_mib() {
    let scratch = scratch();
    let arguments = LANGUAGES[1].arguments;
    scratch.write("m", LANGUAGES[1].atom);
    let mut text = scratch.read("m.htf").into_bytes();
    text.resize(MAX_LOG_BYTES, b' ');
    scratch.write("m.htf", text);
    assert_eq!(capped(&scratch, arguments).0, "Pass");
    fs::File::options().write(true).open(scratch.path("m.htf")).unwrap().set_len(MAX_LOG_BYTES as u64 + 1).unwrap();
    assert_contains(&capped(&scratch, arguments).1, "larger than the limit of 256 MiB");
}

#[test]
fn nesting_may_be_about_500_deep() {
    for language in &LANGUAGES {
        for (open, close) in language.wrappers {
            let nested = |depth| language.text(&[&open.repeat(depth), language.atom, &close.repeat(depth)].concat());
            language.assert_accepts(&nested(490));
            for depth in [502, 1_000_000] {
                let (verdict, message) = language.answer(&nested(depth));
                assert!(verdict == "error" && message.contains("500"), "{}, {open}: {message}", language.arguments);
            }
        }
    }
}

#[test]
fn a_long_list_is_not_nesting() {
    for language in &LANGUAGES {
        let [open, separator, close] = language.list;
        language.assert_accepts(&language.text(&[open, &[language.atom; 10_000].join(separator), close].concat()));
    }
}

/// Each search would outgrow the cap on the process.
#[test]
fn the_memory_budget_ends_a_search_without_a_verdict() {
    let deep_mark = format!("sig A {{}} pred p {{ {{#m#() {}some A}} }} check {{ p iff lone A }}", "not ".repeat(400));
    let searches = [
        ("alloy repair m", deep_mark.as_str()),
        ("alloy run m", "sig A { f: A -> A } run { some ^(A.f) } for 300"),
        (
            "threads verify m",
            "int a, b, c; void a_thread() { while (1) a++; } void b_thread() { while (1) c = a + b++; } \
             void main() { a_thread(); b_thread(); }",
        ),
        (
            "go check m --max-states 4000000000",
            "package main; func main() { c := make(chan int); go func() { for { <-c } }(); for n := 0; ; n++ { c <- n } }",
        ),
        ("alpha run m", "pred grow([int]). grow(L) :- grow([1|L]), grow(L). ? grow([]).\n"),
    ];
    for (arguments, text) in searches {
        let (verdict, message) = capped(&Scratch::with(&[("m", text)]), &format!("{arguments} --memory 8"));
        assert!(verdict == "unknown" && message.contains("8 MiB"), "{arguments}: {message}");
    }
}
