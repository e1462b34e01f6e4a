//! Reads contexts and snippets: their `// type =` and `// bounds =` lines, their holes and their imports.

use std::ops::Range;

use smallscope_core::{Diagnostic, Edit, FileId, Span, apply_edits};

use super::EMPTY;
use crate::syntax::lexer::{Token, TokenKind, tokenize};
use crate::syntax::parse_expression;

/// What a snippet works on.
pub(super) struct Primitive {
    names: &'static [&'static str],
    /// The text for each of [`HOLES`] but the last two.
    pub forms: [&'static str; 5],
}

const HOLES: [&str; 7] = ["CP", "CP_PARAM", "CP_TYPE", "CP_ARG", "CP_ARG_NO_PTR", "CS", "bound"];
pub(super) const SNIPPET_HOLE: usize = 5;
pub(super) const BOUND_HOLE: usize = 6;

/// The first is the one that the control passes on.
pub(super) static PRIMITIVES: [Primitive; 7] = [
    Primitive { names: &["CH"], forms: ["ch := make(chan int)", "ch chan int", "chan int", "ch", "ch"] },
    Primitive {
        names: &["WG"],
        forms: ["var wg sync.WaitGroup", "wg *sync.WaitGroup", "*sync.WaitGroup", "&wg", "wg"],
    },
    Primitive { names: &["MUTEX", "MU"], forms: ["var mu sync.Mutex", "mu *sync.Mutex", "*sync.Mutex", "&mu", "mu"] },
    Primitive {
        names: &["RWMUTEX", "RWMU"],
        forms: ["var mu sync.RWMutex", "mu *sync.RWMutex", "*sync.RWMutex", "&mu", "mu"],
    },
    Primitive {
        names: &["COND"],
        forms: ["cond := sync.NewCond(&sync.Mutex{})", "cond *sync.Cond", "*sync.Cond", "cond", "cond"],
    },
    Primitive { names: &["ONCE"], forms: ["var once sync.Once", "once *sync.Once", "*sync.Once", "&once", "once"] },
    Primitive {
        names: &["CTX"],
        forms: ["ctx := context.Background()", "ctx context.Context", "context.Context", "ctx", "ctx"],
    },
];

/// A Go file with holes.
pub struct Context {
    pub(super) name: String,
    /// `None` for `ALL`.
    primitive: Option<&'static Primitive>,
    pub(super) bounds: Vec<String>,
    /// Without its header lines and imports.
    pub(super) text: String,
    /// Each as its index in [`HOLES`].
    pub(super) holes: Vec<(Span, usize)>,
    pub(super) imports: Vec<Import>,
    /// The end of the package clause.
    pub(super) imports_at: usize,
}

/// Statements to put in a context.
pub struct Snippet {
    pub(super) name: String,
    pub(super) primitive: &'static Primitive,
    pub(super) text: String,
    pub(super) imports: Vec<Import>,
}

#[derive(Clone)]
pub(super) struct Import {
    pub local_name: String,
    /// As it is written: the path in quotes, perhaps after a name.
    pub text: String,
}

/// A line `// KEY = VALUE`.
struct Header<'a> {
    line: Range<usize>,
    value: &'a str,
    span: Span,
}

/// What both kinds of file have.
struct Parts<'a> {
    ty: Option<Header<'a>>,
    bounds: Option<Header<'a>>,
    imports: Vec<Import>,
    /// The rest, with LF line ends.
    text: String,
}

impl Context {
    pub fn read(file: FileId, name: &str, text: &str) -> Result<Self, Diagnostic> {
        let parts = split(file, text)?;
        let primitive =
            parts.ty.as_ref().filter(|header| header.value != "ALL").map(|header| primitive(header, "ALL, "));
        let primitive = primitive.transpose()?;
        let start = Span::new(file, 0..0);
        let original = holes(&tokenize(file, text)?);
        if original.iter().all(|(_, hole)| *hole != SNIPPET_HOLE) {
            let fault = Diagnostic::new(start, "this context has no hole `CS` for the snippet");
            return Err(fault.with_help("write `CP` where the primitive is declared, and `CS` where the snippet goes"));
        }
        let bounds = parts.bounds.as_ref().map_or(Ok(Vec::new()), bounds)?;
        let tokens = tokenize(file, &parts.text)?;
        let declares_bound = tokens.windows(2).any(|pair| {
            pair[0].text == "bound" && (pair[1].is(":=") || pair[1].kind == TokenKind::Name)
                || pair[1].text == "bound" && (pair[0].is("var") || pair[0].is("const"))
        });
        if let Some((span, _)) =
            original.iter().find(|(_, hole)| *hole == BOUND_HOLE && bounds.is_empty() && !declares_bound)
        {
            return Err(
                Diagnostic::new(*span, "`bound` has no values").with_help("add a line such as `// bounds = 1, 10`")
            );
        }
        let holes: Vec<_> =
            holes(&tokens).into_iter().filter(|(_, hole)| *hole != BOUND_HOLE || !bounds.is_empty()).collect();
        if !tokens[0].is("package") || holes.first().is_none_or(|(span, _)| span.start < tokens[1].span.end) {
            return Err(Diagnostic::new(start, "a context starts with `package main`"));
        }
        let imports_at = tokens[1].span.end as usize;
        Ok(Self {
            name: name.to_owned(),
            primitive,
            bounds,
            holes,
            imports_at,
            text: parts.text,
            imports: parts.imports,
        })
    }

    pub(super) fn fits(&self, snippet: &Snippet) -> bool {
        self.primitive.is_none_or(|primitive| std::ptr::eq(primitive, snippet.primitive))
    }
}

impl Snippet {
    pub fn read(file: FileId, name: &str, text: &str) -> Result<Self, Diagnostic> {
        let parts = split(file, text)?;
        let start = Span::new(file, 0..0);
        if name == EMPTY {
            return Err(Diagnostic::new(start, "the name `empty` belongs to the control, which is always made"));
        }
        if let Some(header) = parts.bounds {
            return Err(Diagnostic::new(header.span, "bounds belong in a context, not in a snippet"));
        }
        let missing = || {
            Diagnostic::new(start, "this snippet has no type").with_help("start it with a line such as `// type = CH`")
        };
        let primitive = primitive(&parts.ty.ok_or_else(missing)?, "")?;
        Ok(Self { name: name.to_owned(), primitive, text: parts.text.trim().to_owned(), imports: parts.imports })
    }
}

/// Whether a text has a `// type =` line. A program may have such a comment too, but it has a package clause and no `CS`.
pub fn is_template(text: &str) -> bool {
    let mut words = text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
    let is_program = is_context(text) && !words.any(|word| word == HOLES[SNIPPET_HOLE]);
    !is_program && !matches!(header(FileId::from_index(0), text, &[], "type"), Ok(None))
}

/// Whether a text has a package clause, as snippets do not.
pub fn is_context(text: &str) -> bool {
    text.lines().any(|line| line.trim_start_matches('\u{feff}').split_whitespace().next() == Some("package"))
}

fn holes(tokens: &[Token]) -> Vec<(Span, usize)> {
    let is_member = |index: usize| index > 0 && tokens[index - 1].is(".");
    let names = tokens.iter().enumerate().filter(|(index, token)| token.kind == TokenKind::Name && !is_member(*index));
    names.filter_map(|(_, token)| Some((token.span, HOLES.iter().position(|hole| *hole == token.text)?))).collect()
}

fn split(file: FileId, text: &str) -> Result<Parts<'_>, Diagnostic> {
    let tokens = tokenize(file, text)?;
    let ty = header(file, text, &tokens, "type")?;
    let bounds = header(file, text, &tokens, "bounds")?;
    let (imports, mut removed) = imports(text, &tokens);
    let lines: Vec<_> = [&ty, &bounds].into_iter().flatten().map(|header| header.line.clone()).collect();
    for line in lines {
        // A header may follow an import, whose range takes in the blanks up to it.
        let start = removed.iter().find(|import| import.contains(&line.start)).map_or(line.start, |import| import.end);
        removed.extend(Some(start..line.end).filter(|range| !range.is_empty()));
    }
    let edits: Vec<Edit> =
        removed.into_iter().map(|range| Edit { span: Span::new(file, range), text: String::new() }).collect();
    let rest = apply_edits(text, &edits).trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    Ok(Parts { ty, bounds, imports, text: rest })
}

fn header<'a>(file: FileId, text: &'a str, tokens: &[Token], key: &str) -> Result<Option<Header<'a>>, Diagnostic> {
    let mut found = None;
    let mut end = 0;
    for line in text.split_inclusive(['\n', '\r']) {
        let start = end;
        end += line.len();
        let next_token = tokens.get(tokens.partition_point(|token| token.span.end as usize <= start));
        let is_in_string = next_token.is_some_and(|token| token.span.range().contains(&start));
        let comment = line.trim_start_matches(['\u{feff}', ' ', '\t']).strip_prefix("//").filter(|_| !is_in_string);
        let Some(rest) = comment.and_then(|comment| comment.trim_start().strip_prefix(key)) else { continue };
        let span = Span::new(file, start..start + line.trim_end().len());
        let Some(value) = rest.trim_start().strip_prefix('=') else {
            if key == "bounds" && rest.trim_start_matches([':', ' ', '\t']).starts_with(|c: char| c.is_ascii_digit()) {
                return Err(Diagnostic::new(span, "this bounds line has no `=`").with_help("write `// bounds = 1, 10`"));
            }
            continue;
        };
        let span = Span { start: span.end - value.trim().len() as u32, ..span };
        let line = start..end + usize::from(line.ends_with('\r') && text[end..].starts_with('\n'));
        if found.replace(Header { line, value: value.trim(), span }).is_some() {
            return Err(Diagnostic::new(span, format!("this is a second `// {key} =` line")));
        }
    }
    Ok(found)
}

fn primitive(header: &Header, others: &str) -> Result<&'static Primitive, Diagnostic> {
    PRIMITIVES.iter().find(|primitive| primitive.names.contains(&header.value)).ok_or_else(|| {
        let names: Vec<&str> = PRIMITIVES.iter().map(|primitive| primitive.names[0]).collect();
        Diagnostic::new(header.span, format!("the type `{}` is unknown", header.value))
            .with_help(format!("the types are {others}{}", names.join(", ")))
    })
}

fn bounds(header: &Header) -> Result<Vec<String>, Diagnostic> {
    let mut bounds = Vec::new();
    let mut depth = 0;
    let is_separator = |character: char| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        character == ',' && depth == 0
    };
    for written in header.value.split(is_separator).map(str::trim) {
        let is_grouped =
            written.split_whitespace().skip(1).all(|group| group.len() == 3 && group.parse::<u16>().is_ok());
        let bound = if is_grouped { written.split_whitespace().collect() } else { written.to_owned() };
        let problem = if bound.is_empty() {
            "a bound is missing".to_owned()
        } else if parse_expression(header.span.file, &bound).is_err() || bound.contains("//") {
            format!("the bound `{bound}` is not a number or a Go expression")
        } else if bounds.contains(&bound) {
            format!("the bound `{bound}` is listed twice")
        } else {
            bounds.push(bound);
            continue;
        };
        return Err(
            Diagnostic::new(header.span, problem).with_help("write, for example, `// bounds = 1, 10, len(os.Args)`")
        );
    }
    Ok(bounds)
}

/// The imports, and the ranges of the declarations that make them.
fn imports(text: &str, tokens: &[Token]) -> (Vec<Import>, Vec<Range<usize>>) {
    let mut imports = Vec::new();
    let mut ranges = Vec::new();
    let mut rest = tokens;
    while let Some(first) = rest.iter().position(|token| token.is("import")) {
        let close = if rest[first + 1].is("(") { ")" } else { ";" };
        let Some(length) = rest[first..].iter().position(|token| token.is(close)) else { break };
        let declaration;
        (declaration, rest) = rest[first..].split_at(length + 1);
        for pair in declaration.windows(2).filter(|pair| pair[1].kind == TokenKind::String) {
            let path = pair[1].text;
            let alias = Some(pair[0]).filter(|alias| alias.kind == TokenKind::Name || alias.is("."));
            let implied = path.trim_matches(['"', '`']).trim_end_matches("/v2").rsplit('/').next().unwrap_or_default();
            let text = alias.map_or(path.to_owned(), |alias| format!("{} {path}", alias.text));
            imports.push(Import { local_name: alias.map_or(implied, |alias| alias.text).to_owned(), text });
        }
        let after = text[declaration[length].span.end as usize..].trim_start_matches([';', ' ', '\t', '\r', '\n']);
        ranges.push(declaration[0].span.start as usize..text.len() - after.len());
    }
    (imports, ranges)
}
