//! Fills the holes of a context, and gives the result exactly the imports that it needs.

use std::collections::BTreeSet;

use smallscope_core::{Edit, FileId, apply_edits};

use super::template::{BOUND_HOLE, Context, Import, PRIMITIVES, SNIPPET_HOLE, Snippet};
use crate::syntax::lexer::{Token, TokenKind, tokenize};

/// The packages that need no `import` in a context or a snippet.
const KNOWN_PACKAGES: &str = "bufio bytes context errors fmt io log math math/rand os os/signal \
    runtime slices sort strconv strings sync sync/atomic time";

/// Without a snippet, the control.
pub(super) fn fill(context: &Context, snippet: Option<&Snippet>, bound: Option<&str>) -> String {
    let passes_on = context.holes.iter().any(|(_, hole)| (1..SNIPPET_HOLE).contains(hole));
    let primitive = snippet.map(|snippet| snippet.primitive).or(passes_on.then_some(&PRIMITIVES[0]));
    let edits = context.holes.iter().map(|&(mut span, hole)| {
        let before = context.text[..span.start as usize].rsplit('\n').next().unwrap_or_default();
        let indent = &before[..before.len() - before.trim_start().len()];
        let ends_line = context.text[span.end as usize..].trim_start_matches([' ', '\t']).starts_with('\n');
        let text = match hole {
            BOUND_HOLE => grouped(bound.unwrap_or_default()),
            SNIPPET_HOLE => snippet.map_or(String::new(), |snippet| indented(&snippet.text, indent, ends_line)),
            _ => primitive.map_or("", |primitive| primitive.forms[hole]).to_owned(),
        };
        if text.is_empty() && before == indent && ends_line {
            span.start -= indent.len() as u32;
        }
        Edit { span, text }
    });
    let filled = apply_edits(&context.text, &edits.collect::<Vec<_>>());
    let declared = context.imports.iter().chain(snippet.into_iter().flat_map(|snippet| &snippet.imports));
    let imports = match needed_imports(&filled, declared.cloned().collect())[..] {
        [] => String::new(),
        [ref only] => format!("\n\nimport {only}"),
        ref several => format!("\n\nimport (\n\t{}\n)", several.join("\n\t")),
    };
    let (head, body) = filled.split_at(context.imports_at);
    format!("{}{imports}\n\n{}\n", head.trim_start(), body.trim_start().trim_start_matches(';').trim())
}

fn tokens(text: &str) -> Vec<Token<'_>> {
    tokenize(FileId::from_index(0), text).unwrap_or_default()
}

/// In parentheses if it has an operator, so that `2 * bound` doubles it.
fn grouped(bound: &str) -> String {
    let has_operator =
        tokens(bound).iter().any(|token| token.kind == TokenKind::Symbol && !"().,;".contains(token.text));
    if has_operator { format!("({bound})") } else { bound.to_owned() }
}

fn indented(snippet: &str, indent: &str, ends_line: bool) -> String {
    // Indenting would change a raw string that spans lines.
    let indent = if snippet.contains('`') { "" } else { indent };
    let lines = snippet.lines().map(|line| if line.is_empty() { String::new() } else { format!("{indent}{line}") });
    let text = lines.collect::<Vec<_>>().join("\n").trim_start().to_owned();
    let may_end_in_comment = snippet.lines().last().is_some_and(|last| last.contains("//"));
    if may_end_in_comment && !ends_line { text + "\n" } else { text }
}

fn needed_imports(program: &str, mut candidates: Vec<Import>) -> Vec<String> {
    let tokens = tokens(program);
    let uses = |name: &str, is_qualifier: bool| {
        tokens.windows(3).any(|run| run[1].text == name && !run[0].is(".") && run[2].is(".") == is_qualifier)
    };
    for path in KNOWN_PACKAGES.split(' ') {
        let name = path.rsplit('/').next().unwrap_or(path);
        // A package's name is always followed by a dot, so any other use is of a variable.
        if candidates.iter().all(|import| import.local_name != name) && uses(name, true) && !uses(name, false) {
            candidates.push(Import { local_name: name.to_owned(), text: format!("\"{path}\"") });
        }
    }
    let needed = candidates
        .into_iter()
        .filter(|import| matches!(&import.local_name[..], "_" | ".") || uses(&import.local_name, true));
    needed.map(|import| import.text).collect::<BTreeSet<_>>().into_iter().collect()
}
