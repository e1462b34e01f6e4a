//! The standard library, as far as it is modelled. It is written in Go, in `library/`, and compiled as it is used.

use smallscope_core::FileId;

use crate::fault::{Fault, Result};
use crate::syntax::ast::File;
use crate::syntax::parse;

macro_rules! packages {
    ($($path:literal => $file:literal),* $(,)?) => {
        &[$(($path, include_str!(concat!("../../library/", $file, ".go")))),*]
    };
}

const BUILTIN: &str = include_str!("../../library/builtin.go");

pub(crate) const PACKAGES: &[(&str, &str)] = packages![
    "bytes" => "bytes",
    "context" => "context",
    "errors" => "errors",
    "fmt" => "fmt",
    "golang.org/x/sync/errgroup" => "errgroup",
    "io" => "io",
    "log" => "log",
    "math" => "math",
    "math/rand" => "rand",
    "math/rand/v2" => "rand",
    "os" => "os",
    "runtime" => "runtime",
    "sort" => "sort",
    "strconv" => "strconv",
    "strings" => "strings",
    "sync" => "sync",
    "sync/atomic" => "atomic",
    "testing" => "testing",
    "time" => "time",
    "unsafe" => "unsafe",
];

/// Those that are safe for concurrent use because their steps are atomic. The others race as the user's code does.
pub(super) const PRIMITIVE_PACKAGES: [&str; 6] =
    ["context", "golang.org/x/sync/errgroup", "sync", "sync/atomic", "testing", "time"];

/// The user's file, the builtin package, and every package that they need, each with its path.
pub(super) fn with_imports(user: File<'_>) -> Result<Vec<(&str, File<'_>)>> {
    let mut files = vec![("", user), ("builtin", parse(FileId::from_index(1), BUILTIN)?)];
    let mut next = 0;
    while let Some((_, file)) = files.get(next) {
        let wanted: Vec<_> = file.imports.iter().map(|import| import.path).collect();
        for path in wanted {
            let unknown = || Fault::unsupported(path.span, &format!("the package `{}`", path.text));
            let &(path, text) = PACKAGES.iter().find(|package| package.0 == path.text).ok_or_else(unknown)?;
            if files.iter().all(|(known, _)| *known != path) {
                files.push((path, parse(FileId::from_index(files.len()), text)?));
            }
        }
        next += 1;
    }
    Ok(files)
}
