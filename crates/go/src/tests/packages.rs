//! Modules, imports and build constraints, on files that are only in memory.

use smallscope_core::{Budget, OneWorker, Sources};
use smallscope_verb::File;

use super::name_of;
use crate::compile::{Subject, compile};
use crate::search::{Context, search};
use crate::verbs::{GoCheckOptions, units};
use crate::{Fault, Properties};

/// For the package in `/m/p`, each entry with its verdict; or a fault with its file.
fn results(all: &[(&str, &str)]) -> String {
    let read = |path: &str| match path.strip_suffix('/') {
        Some(folder) => {
            let names = all.iter().filter_map(|(name, _)| name.strip_prefix(path).filter(|name| !name.contains('/')));
            Some(Ok(format!("{folder}\n{}", names.collect::<Vec<_>>().join("\n"))))
        }
        None => all.iter().find(|(name, _)| *name == path).map(|(_, text)| Ok((*text).to_owned())),
    };
    let own = all.iter().filter(|(name, _)| name.starts_with("/m/p/")).map(|(name, text)| File::new(*name, *text));
    let unit = units(&own.collect::<Vec<_>>()).remove(0);
    let options = GoCheckOptions::default();
    let mut sources = Sources::default();
    match compile(Subject { files: &unit.files, is_first_only: false, is_strict: true }, &read, &options, &mut sources)
    {
        Ok(program) => {
            let budget = Budget::unlimited();
            let context = Context {
                options: &options,
                properties: Properties::ALL,
                budget: &budget,
                workers: &OneWorker,
                progress: &|_| {},
            };
            let results = search(&program, context).into_iter();
            results
                .map(|checked| format!("{} {}", checked.name, name_of(&checked.outcome)))
                .collect::<Vec<_>>()
                .join(", ")
        }
        Err(Fault::Invalid(fault) | Fault::Unsupported(fault)) => {
            format!("{}: {}", sources[fault.span.file].name, fault.message)
        }
    }
}

fn module(version: &str) -> (&'static str, String) {
    ("/m/go.mod", format!("module example.com/m // ours\r\n\r\ngo {version}\r\n"))
}

#[test]
fn a_second_file_is_as_exposed_as_the_first() {
    let files = [
        ("/m/go.mod", "module example.com/m\ngo 1.24"),
        ("/m/q/q.go", "package count; var N int; func init() { N = 1 }; func Add() { N++ }"),
        ("/m/p/p.go", "package p; import \"example.com/m/q\"; var start = count.N; func Add() { count.Add() }"),
        (
            "/m/p/a_test.go",
            "package p; import \"testing\"; func TestStart(t *testing.T) { if start != 1 { t.Fail() } }",
        ),
        (
            "/m/p/b_test.go",
            "package p_test; import (. \"example.com/m/p\"; \"testing\"); func TestAdd(*testing.T) { go Add(); Add() }",
        ),
    ];
    assert_eq!(results(&files), "TestStart safe, TestAdd race");
}

#[test]
fn other_modules_are_vendored_replaced_or_cached() {
    let go_mod = "module example.com/m\ngo 1.24\nrequire (\n\ta.org/v v1.0.0\n\ta.org/r v1.0.0\n\
        \ta.org/Cased/v2 v2.1.0 // indirect\n)
        replace a.org/r => ./local";
    let test = "package p; import (\"testing\"; \"a.org/v\"; \"a.org/r\"; \"a.org/Cased/v2/sub\"; \"a.org/absent\")
        func TestAll(t *testing.T) { if v.N + r.N + sub.N != 7 { t.Fail() } }
        func TestAbsent(t *testing.T) { absent.Do() }";
    let files = [
        ("/m/go.mod", go_mod),
        ("/m/p/p_test.go", test),
        ("/m/vendor/a.org/v/v.go", "package v; const N = 1"),
        ("/m/local/r.go", "package r; const N = 2"),
        ("$GOMODCACHE/a.org/!cased/v2@v2.1.0/sub/sub.go", "package sub; const N = 4"),
    ];
    assert_eq!(results(&files), "TestAll safe, TestAbsent unsupported");
}

#[test]
fn the_toolchain_has_what_the_model_lacks() {
    let main = "package main; import (\"strings\"; \"unicode\")
        func main() { if strings.Twice(\"a\") != \"aa\" || unicode.Table[1] != 5 { panic(0) } }";
    let twice = "package strings; type Builder struct{ other int }
        func Twice(s string) string { var b Builder; b.WriteString(s + s); return b.String() }";
    let files = [
        ("/m/p/main.go", main),
        ("$GOROOT/src/strings/strings.go", twice),
        ("$GOROOT/src/unicode/tables.go", "package unicode; var Table = []int{0, five}; var five = 5"),
    ];
    assert_eq!([results(&files), results(&files[..1])], ["main safe", "main unsupported"]);
}

#[test]
fn only_the_files_for_linux_are_built() {
    let files = [
        ("/m/p/main.go", "package main; func main() { _ = a + b + c }"),
        ("/m/p/a_linux_amd64.go", "package main; const a = 0"),
        ("/m/p/a_windows.go", "package main; const a = 0"),
        ("/m/p/b.go", "//go:build (unix || js) && go1.21 && !race\n\npackage main; const b = 0"),
        ("/m/p/b_next.go", "//go:build go1.99\n\npackage main; const b = 0"),
        ("/m/p/c.go", "// +build darwin linux,!arm\n\npackage main; const c = 0"),
        ("/m/p/tool.go", "//go:build ignore\n\npackage other; func main() {}"),
    ];
    assert_eq!(results(&files), "main safe");
}

#[test]
fn files_that_all_need_a_tag_are_one_package() {
    let files = [
        ("/m/p/a.go", "//go:build slow\n\npackage main; func main() { _ = b }"),
        ("/m/p/b.go", "//go:build slow\n\npackage main; const b = 0"),
    ];
    assert_eq!(results(&files), "main safe");
}

#[test]
fn the_language_version_is_the_modules() {
    let loops = "package main; func main() { var f func() int
        for i := range []int{0, 0} { if i == 0 { f = func() int { return i } } }; _ = 1 / (f() - 1) }";
    let timers = "package main; import \"time\"
        func main() { t := time.NewTimer(1); time.Sleep(2); t.Reset(time.Hour); select { case <-t.C: panic(0); \
            default: } }";
    let downgraded = format!("//go:build go1.21\n{loops}");
    for (version, text, expected) in [
        ("1.21.5", loops, "main panic"),
        ("1.22", loops, "main safe"),
        ("1.22", &downgraded, "main panic"),
        ("1.22", timers, "main panic"),
        ("1.23rc1", timers, "main safe"),
    ] {
        let (name, go_mod) = module(version);
        assert_eq!(results(&[(name, &go_mod), ("/m/p/main.go", text)]), expected, "{version}: {text}");
    }
}

#[test]
fn faults_of_other_packages_have_their_place() {
    let (name, go_mod) = module("1.24");
    let main = "package main; import \"example.com/m/q\"; func main() { q.Do() }";
    let with = |text| results(&[(name, &go_mod), ("/m/p/main.go", main), ("/m/q/q.go", text)]);
    assert_eq!(
        with("package q; import _ \"example.com/m/p\""),
        "/m/q/q.go: import cycle: example.com/m/p -> example.com/m/q -> example.com/m/p"
    );
    assert_eq!(with("package q; func Do() { x := }"), "/m/q/q.go: expected an expression, found `}`");
    assert_eq!(with("package q; func do() {}"), "/m/p/main.go: the package `q` exports no `Do`");
}

#[test]
fn tests_run_together_only_if_one_changes_what_outlasts_it() {
    let with = |body: &str| {
        let text = format!(
            "package p; import \"testing\"; var n int
            func TestA(*testing.T) {{ {body} }}; func TestB(t *testing.T) {{ if n > 1 {{ t.Fail() }} }}"
        );
        results(&[("/m/p/p_test.go", &text)])
    };
    assert_eq!(with("_ = n"), "TestA safe, TestB safe");
    assert_eq!(with("n = 2"), "TestA safe, TestB safe, go test test");
}
