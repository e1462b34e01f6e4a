//! Finding, adding and removing repair marks, as edits of the user's text.

use smallscope_core::{Diagnostic, Edit, Span, order_by};

use crate::ast::*;

/// A mark where it stands.
pub struct MarkSite<'a> {
    pub mark: &'a Mark,
    /// The braces that hold only this mark, unless the grammar needs them.
    pub braces: Option<Span>,
    /// Whether the marked expression means the same without brackets of any kind.
    pub stands_alone: bool,
    /// Whether any expression would, in its place.
    pub is_delimited: bool,
}

/// The blocks of a module's paragraphs.
pub fn bodies(module: &Module) -> impl Iterator<Item = &Expr> {
    let formulas = module.assertions.iter().chain(&module.facts).map(|formula| &formula.body);
    let commands = module.commands.iter().filter_map(|command| match &command.target {
        Target::Block(block) => Some(block),
        Target::Named(_) => None,
    });
    formulas
        .chain(module.sigs.iter().filter_map(|sig| sig.fact.as_ref()))
        .chain(module.functions.iter().map(|function| &function.body))
        .chain(module.macros.iter().map(|definition| &definition.body))
        .chain(commands)
}

/// The types of a module's fields, parameters and results.
fn declared_types(module: &Module) -> impl Iterator<Item = &Expr> {
    let parameters = module.functions.iter().flat_map(|function| &function.parameters);
    let decls = module.sigs.iter().flat_map(|sig| &sig.fields).chain(parameters);
    decls.map(|decl| &decl.bound).chain(module.functions.iter().flat_map(|function| &function.result))
}

fn is_block(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::List(List::Block, _))
}

fn is_primary(expr: &Expr) -> bool {
    let mut has_children = false;
    expr.for_each_child(|_| has_children = true);
    is_block(expr) || (!has_children && !matches!(expr.kind, ExprKind::Number(..0)))
}

/// Whether `child` is the block that stands in for the bar in `all x: A { .. }`.
fn is_barless_body(text: &str, parent: &Expr, child: &Expr) -> bool {
    let (ExprKind::Bind(_, _, body) | ExprKind::Let(_, _, body)) = &parent.kind else { return false };
    std::ptr::eq(&**body, child) && !text[..child.span.range().start].trim_end().ends_with('|')
}

fn collect<'a>(text: &str, parent: &'a Expr, sites: &mut Vec<MarkSite<'a>>) {
    parent.for_each_child(|child| {
        if let ExprKind::List(List::Block, items) = &child.kind
            && let [Expr { kind: ExprKind::Mark(mark), .. }] = items.as_slice()
            && !is_barless_body(text, parent, child)
        {
            let ends_binder = matches!(parent.kind, ExprKind::Bind(..) | ExprKind::Let(..))
                && text[..child.span.range().start].trim_end().ends_with('|');
            let is_delimited = is_block(parent) || ends_binder;
            let stands_alone = is_delimited || is_primary(&mark.body);
            sites.push(MarkSite { mark, braces: Some(child.span), stands_alone, is_delimited });
            return collect(text, &items[0], sites);
        }
        if let ExprKind::Mark(mark) = &child.kind {
            sites.push(MarkSite { mark, braces: None, stands_alone: is_block(parent), is_delimited: is_block(parent) });
        }
        collect(text, child, sites);
    });
}

/// Every mark of a module, nested ones included, in file order.
pub fn marks<'a>(module: &'a Module, text: &str) -> Vec<MarkSite<'a>> {
    let mut sites = Vec::new();
    bodies(module).for_each(|body| collect(text, body, &mut sites));
    for bound in declared_types(module) {
        if let Some(mark) = bound.as_mark() {
            let braces = is_block(bound).then_some(bound.span);
            sites.push(MarkSite { mark, braces, stands_alone: true, is_delimited: true });
        }
        collect(text, bound.as_mark().map_or(bound, |mark| &mark.body), &mut sites);
    }
    order_by(&mut sites, |site| site.mark.header.start);
    // `sig A, B {} { .. }` holds its fact twice.
    sites.dedup_by_key(|site| site.mark.header);
    sites
}

/// The edits that take a mark away. With `grouped`, brackets stay around the expression.
pub fn unmark(site: &MarkSite<'_>, text: &str, grouped: bool) -> Vec<Edit> {
    let Mark { header, extent, .. } = *site.mark;
    let blanks_after = |at: usize| text[at..].len() - text[at..].trim_start_matches([' ', '\t']).len();
    let edit = |range, text: &str| Edit { span: Span::new(header.file, range), text: text.to_owned() };
    let header_range = header.range().start..header.range().end + blanks_after(header.range().end);
    let (open, close) = if grouped { ("(", ")") } else { ("", "") };
    let Some(braces) = site.braces.map(Span::range) else {
        return vec![edit(header_range, open), edit(extent.range().end..extent.range().end, close)];
    };
    // Without its braces the expression must not run into a neighbouring word.
    let is_word = |c: char| !grouped && (c.is_alphanumeric() || c == '_');
    let open = if text[..braces.start].ends_with(is_word) { " " } else { open };
    let close = if text[braces.end..].starts_with(is_word) { " " } else { close };
    let inside_end = text[..braces.end - 1].trim_end_matches([' ', '\t']).len();
    vec![
        edit(braces.start..braces.start + 1 + blanks_after(braces.start + 1), open),
        edit(header_range, ""),
        edit(inside_end..braces.end, close),
    ]
}

/// Removes the marks that `selection` touches, or else marks the smallest expression around it.
pub fn toggle_mark(module: &Module, text: &str, selection: Span) -> Result<Vec<Edit>, Diagnostic> {
    let selected = &text[selection.range()];
    let start = selection.range().end - selected.trim_start().len();
    let selection = Span::new(selection.file, start..start + selected.trim().len());
    let mut edits = Vec::new();
    for site in marks(module, text) {
        let whole = site.braces.unwrap_or(site.mark.header.to(site.mark.extent));
        if whole.start <= selection.end && selection.start <= whole.end {
            let had_own_brackets = site.mark.extent != site.mark.body.span;
            edits.extend(unmark(&site, text, !site.stands_alone && !had_own_brackets));
        }
    }
    if !edits.is_empty() {
        return Ok(edits);
    }
    let macros: Vec<Span> = module.macros.iter().map(|definition| definition.body.span).collect();
    let overlaps = |body: &&Expr| body.span.start <= selection.end && selection.start <= body.span.end;
    let mut touched = bodies(module).filter(|body| !macros.contains(&body.span)).filter(overlaps);
    let body = touched.next().filter(|first| touched.all(|other| other.span == first.span));
    body.and_then(|body| mark_within(body, text, selection)).ok_or_else(|| {
        Diagnostic::new(selection, "select an expression in one predicate, function, fact or assertion to mark it")
    })
}

fn wrap(span: Span, open: &str, close: &str) -> Vec<Edit> {
    vec![
        Edit { span: Span { end: span.start, ..span }, text: open.to_owned() },
        Edit { span: Span { start: span.end, ..span }, text: close.to_owned() },
    ]
}

/// Whether `child` is less than an expression, such as the name in a call or the `set A` of a declaration.
fn is_fragment(text: &str, parent: &Expr, child: &Expr) -> bool {
    match (&parent.kind, &child.kind) {
        (ExprKind::Apply(target, _), _) => std::ptr::eq(&**target, child),
        (_, ExprKind::Builtin(Builtin::Sum | Builtin::Disjoint | Builtin::TotalOrder)) => true,
        (_, ExprKind::Let(..)) => !text[child.span.range()].starts_with("let"),
        _ => false,
    }
}

fn mark_within(expr: &Expr, text: &str, selection: Span) -> Option<Vec<Edit>> {
    let mut inner = None;
    expr.for_each_child(|child| {
        if child.span.with_parentheses(text).contains(selection) && !is_fragment(text, expr, child) {
            inner = Some(child);
        }
    });
    if let Some(edits) = inner.and_then(|child| mark_within(child, text, selection)) {
        return Some(edits);
    }
    let ExprKind::List(List::Block, items) = &expr.kind else { return Some(wrap(expr.span, "{#m#() ", "}")) };
    let extents = items.iter().map(|item| item.span.with_parentheses(text));
    let touched: Vec<Span> = extents.filter(|item| item.start < selection.end && selection.start < item.end).collect();
    match touched.as_slice() {
        [] => None,
        [only] => Some(wrap(*only, "{#m#() ", "}")),
        [first, .., last] => Some(wrap(first.to(*last), "{#m#() { ", " }}")),
    }
}
