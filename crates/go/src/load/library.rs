//! The packages that are modelled. They are written in Go, in `library/`, and compiled as they are used.

use std::borrow::Cow;

use super::testify;

macro_rules! packages {
    ($($path:literal => $file:literal),* $(,)?) => {
        &[$(($path, include_str!(concat!("../../library/", $file, ".go")))),*]
    };
}

pub(crate) const BUILTIN: &str = "builtin";
const ASSERT: &str = "github.com/stretchr/testify/assert";
pub(crate) const REQUIRE: &str = "github.com/stretchr/testify/require";

/// A package with several files is listed for each.
pub(crate) const PACKAGES: &[(&str, &str)] = packages![
    "builtin" => "builtin",
    "builtin" => "capture",
    "bytes" => "bytes",
    "cmp" => "cmp",
    "container/list" => "list",
    "context" => "context",
    "errors" => "errors",
    "flag" => "flag",
    "fmt" => "fmt",
    "github.com/stretchr/testify/assert" => "assert",
    "go.uber.org/goleak" => "goleak",
    "golang.org/x/exp/constraints" => "constraints",
    "golang.org/x/sync/errgroup" => "errgroup",
    "internal/bytealg" => "internal",
    "internal/race" => "internal",
    "internal/stringslite" => "internal",
    "io" => "io",
    "iter" => "iter",
    "log" => "log",
    "log/slog" => "slog",
    "maps" => "maps",
    "math" => "math",
    "math/rand" => "rand",
    "math/rand/v2" => "rand",
    "os" => "os",
    "reflect" => "reflect",
    "runtime" => "runtime",
    "runtime/debug" => "debug",
    "slices" => "slices",
    "sort" => "sort",
    "strconv" => "strconv",
    "strings" => "strings",
    "sync" => "sync",
    "sync/atomic" => "atomic",
    "testing" => "testing",
    "testing/synctest" => "synctest",
    "time" => "time",
    "unsafe" => "unsafe",
];

/// They touch neither the scheduler nor the world outside. What the model lacks of them is read from the toolchain.
const PURE_PACKAGES: &str = "bufio bytes cmp container/heap container/list container/ring encoding encoding/base32 \
    encoding/base64 encoding/binary encoding/csv encoding/hex hash hash/adler32 hash/crc32 hash/fnv internal/bytealg \
    internal/byteorder internal/itoa internal/strconv internal/stringslite io io/ioutil maps math math/bits path \
    regexp regexp/syntax slices sort strconv strings text/tabwriter unicode unicode/utf16 unicode/utf8";

pub(crate) fn is_pure(path: &str) -> bool {
    PURE_PACKAGES.split(' ').any(|pure| pure == path)
}

/// None if the package is not modelled.
pub(crate) fn texts(path: &str) -> Vec<Cow<'static, str>> {
    let written = |path| PACKAGES.iter().filter(move |package| package.0 == path).map(|package| package.1);
    match path {
        ASSERT => written(ASSERT).flat_map(|text| [text.into(), testify::variants(text).into()]).collect(),
        REQUIRE => written(ASSERT).map(|text| testify::requirements(text).into()).collect(),
        _ => written(path).map(Cow::Borrowed).collect(),
    }
}

/// Whether a file's functions run without interruption from one wait to the next. Others race as the user's code does.
pub(crate) fn is_atomic(text: &str) -> bool {
    text.starts_with("//smallscope:atomic")
}
