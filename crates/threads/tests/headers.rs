//! Which file an `#include` means, and what comes of it.

use smallscope_core::Budget;
use smallscope_threads::{Build, Program, Properties, Semantics, Verdict, verify};

/// The first file is the program, and `lib` is searched for headers. The answer is `safe`, or has a place.
fn answer(files: &[(&str, &str)]) -> String {
    let lookup = |path: &str| match files.iter().find(|file| file.0 == path) {
        Some(&(_, "locked")) => Some(Err("no permission".to_owned())),
        found => found.map(|file| Ok(file.1.to_owned())),
    };
    let program =
        Program::load(files[0].0, files[0].1, &Build { folders: vec!["lib".to_owned()], ..Build::default() }, &lookup);
    match verify(&program, &Semantics::default(), Properties::ALL, &Budget::unlimited(), &|_| {}) {
        Ok(found) => match found.verdict {
            Verdict::Safe(_) => "safe".to_owned(),
            Verdict::Fails { line, .. } => format!("fails at {line}"),
            other => panic!("{other:?}"),
        },
        Err(fault) => {
            let source = &program.sources()[fault.span.file];
            format!("{}:{}: {}", source.name, source.locate(&[fault.span.start])[0].line, fault.message)
        }
    }
}

#[test]
fn a_header_is_found_beside_its_includer_and_then_in_the_folders() {
    let main = "#include \"a.h\"\n#include <b.h>\n#include \"../top.h\"\n#include \"stdio.h\"\n\
        main() { assert(A == 1 && B == 2 && C == 3 && TOP); }";
    let files = [
        ("src/p.c", main),
        ("src/a.h", "\u{feff}#define A 1\r\n"),
        ("lib/a.h", "#define A 0"),
        ("src/b.h", "#define B 0"),
        ("lib/b.h", "#define B 2\n#include \"./sub/c.h\""),
        ("lib/sub/c.h", "#define C 3"),
        ("top.h", "int TOP = 1;"),
    ];
    assert_eq!(answer(&files), "safe");
}

#[test]
fn faults_are_placed_in_their_header() {
    let with = |header| answer(&[("p.c", "#include \"a.h\"\nmain() { f(); }"), ("a.h", header)]);
    assert_eq!(with("f() {\n\nassert(0); }"), "fails at line 3 of a.h");
    assert_eq!(with("\nint x y;"), "a.h:2: expected `;`, found `y`");
    assert_eq!(with("#if 1\n"), "a.h:1: this conditional has no `#endif`");
    assert_eq!(with("\n#include \"gone.h\""), "a.h:2: the header `gone.h` was not found");
    assert_eq!(with("#include <config.h>"), "a.h:1: the header `config.h` is not one of C or POSIX");
    assert_eq!(with("locked"), "p.c:1: the header `a.h` cannot be included: no permission");
    assert_eq!(with("#ifdef _WIN32\n#include <windows.h>\n#endif\nf() {}"), "safe");
    // A statement may begin in one file and end in another.
    let split = [("p.c", "main() { assert(\n#include \"a.h\"\n}"), ("a.h", &(" ".repeat(99) + "0);"))];
    assert_eq!(answer(&split), "fails at line 1");
}

#[test]
fn a_cycle_needs_a_guard() {
    let with = |header: &str| {
        let header = header.replace("REST", "#include \"b.h\"\nf() {}");
        answer(&[
            ("p.c", "#include \"a.h\"\n#include \"a.h\"\nmain() {}"),
            ("a.h", &header),
            ("b.h", "#include \"x/../a.h\""),
        ])
    };
    assert_eq!(with("REST"), "b.h:1: the header `x/../a.h` includes itself without end");
    assert_eq!(with("#pragma once\nREST"), "safe");
    assert_eq!(with("#ifndef A_H\n#define A_H\nREST\n#endif"), "safe");
}

#[test]
fn headers_that_double_are_refused() {
    let headers: Vec<_> =
        (0..40).map(|n| (format!("{n}.h"), format!("#include \"{}.h\"\n", n + 1).repeat(2))).collect();
    let files: Vec<_> = headers.iter().map(|(name, text)| (&**name, &**text)).chain([("40.h", "")]).collect();
    assert!(answer(&files).contains("passes the limit"));
}

#[test]
fn a_function_that_the_dialect_cannot_read_matters_only_if_it_is_used() {
    let header = "double now(void);\nvoid lock(int *l) { double d; }\nint one() { return 1; }";
    let with = |body| {
        answer(&[("p.c", &format!("#include \"a.h\"\nint l; a_thread(); main() {{ {body} }}")), ("a.h", header)])
    };
    assert_eq!(with("assert(one());"), "safe");
    assert_eq!(with("lock(&l);"), "a.h:2: unsupported C: floating point");
}

#[test]
fn conditionals_see_what_gcc_and_its_headers_define() {
    let with = |top: &str| answer(&[("p.c", &format!("{top}\nmain() {{ assert(0); }}\n#else\nmain() {{}}\n#endif"))]);
    assert_eq!(with("#if defined(__linux__) && __STDC_VERSION__ >= 201112L"), "fails at line 2");
    assert_eq!(with("#include <limits.h>\n#if INT_MAX > 32767"), "fails at line 3");
    assert_eq!(with("#ifndef PTHREAD_UTILS_H"), "fails at line 2");
    assert!(with("#ifdef _POSIX_BARRIERS").contains("which a compiler or its headers may define"));
    assert_eq!(with("#define assert(e)\n#include <assert.h>\n#if 1"), "fails at line 4");
}
