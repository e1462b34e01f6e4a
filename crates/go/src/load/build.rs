//! Build constraints: which files belong to a package, and which version of the language they are in.

use smallscope_core::FileId;

use crate::syntax::ast::{Expr, ExprKind};
use crate::syntax::parse_expression;

/// Versions are known by their minor numbers.
pub(crate) const NEWEST_VERSION: u32 = 26;
/// A build line cannot ask for an older language.
const OLDEST_VERSION_OF_A_FILE: u32 = 21;

const SYSTEMS: &str = "aix android darwin dragonfly freebsd hurd illumos ios js linux nacl netbsd openbsd plan9 \
    solaris wasip1 windows zos";
const PROCESSORS: &str = "386 amd64 amd64p32 arm arm64 arm64be armbe loong64 mips mips64 mips64le mips64p32 \
    mips64p32le mipsle ppc ppc64 ppc64le riscv riscv64 s390 s390x sparc sparc64 wasm";

/// It is the same on every machine, so that a verdict is.
#[derive(Clone, Copy)]
pub(crate) enum Platform {
    /// Linux on amd64.
    Users,
    /// No processor in particular, for which the toolchain has Go in the place of assembly.
    Portable,
}

impl Platform {
    fn has(self, tag: &str) -> bool {
        let own = match self {
            Self::Users => "amd64",
            Self::Portable => "purego",
        };
        ["linux", "unix", "gc", own].contains(&tag) || version_of(tag).is_some_and(|version| version <= NEWEST_VERSION)
    }

    pub fn takes_name(self, name: &str) -> bool {
        let Some(stem) = name.strip_suffix(".go").filter(|stem| !stem.starts_with(['.', '_'])) else { return false };
        let is_in = |list: &str, word: &str| list.split(' ').any(|known| known == word);
        let suffixes: Vec<&str> = stem.strip_suffix("_test").unwrap_or(stem).split('_').skip(1).collect();
        match suffixes[..] {
            [.., system, processor] if is_in(SYSTEMS, system) && is_in(PROCESSORS, processor) => {
                self.has(system) && self.has(processor)
            }
            [.., last] if is_in(SYSTEMS, last) || is_in(PROCESSORS, last) => self.has(last),
            _ => true,
        }
    }

    pub fn takes_text(self, text: &str) -> bool {
        evaluate(text, |constraint| self.satisfies(constraint)).unwrap_or(true)
    }

    fn satisfies(self, constraint: &Expr) -> bool {
        match &*constraint.kind {
            ExprKind::Name(tag) => self.has(tag),
            ExprKind::Unary("!", inner) => !self.satisfies(inner),
            ExprKind::Chain(first, rest) => rest.iter().fold(self.satisfies(first), |holds, (operator, next)| {
                if *operator == "&&" { holds && self.satisfies(next) } else { holds || self.satisfies(next) }
            }),
            _ => false,
        }
    }
}

/// The version that a file's build line asks for.
pub(super) fn version(text: &str) -> Option<u32> {
    evaluate(text, least_version)?.map(|version| version.max(OLDEST_VERSION_OF_A_FILE))
}

fn least_version(constraint: &Expr) -> Option<u32> {
    match &*constraint.kind {
        ExprKind::Name(tag) => version_of(tag),
        ExprKind::Chain(first, rest) => rest.iter().fold(least_version(first), |least, (operator, next)| {
            if *operator == "&&" { least.max(least_version(next)) } else { least.min(least_version(next)) }
        }),
        _ => None,
    }
}

fn version_of(tag: &str) -> Option<u32> {
    tag.strip_prefix("go1_")?.parse().ok()
}

/// A constraint is one of Go's expressions, once the dots in its tags are underscores.
fn evaluate<T>(text: &str, judge: impl FnOnce(&Expr) -> T) -> Option<T> {
    let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
    let head: Vec<&str> = lines.take_while(|line| !line.starts_with("package")).collect();
    let written = head.iter().find_map(|line| line.strip_prefix("//go:build ")).map(str::to_owned).or_else(|| {
        let older = head.iter().filter_map(|line| line.strip_prefix("// +build "));
        let clauses = older.map(|line| format!("({})", line.split_whitespace().collect::<Vec<_>>().join("||")));
        clauses.reduce(|all, clause| format!("{all}&&{clause}"))
    })?;
    let written = written.replace(',', "&&").replace('.', "_");
    parse_expression(FileId::from_index(0), &written).ok().map(|constraint| judge(&constraint))
}
