//! The functions that a run can start from: `main`, tests, and examples that say what they print.

use regex_lite::Regex;
use rustc_hash::FxHashSet;
use smallscope_core::Span;

use super::Checker;
use crate::compile::FIRST_FILE;
use crate::compile::tree::{DeclaredId, InitialiserId, Item};
use crate::fault::{Fault, Result};
use crate::load::Origin;
use crate::program::{EntryKind, Signature};
use crate::syntax::ast::Function;

/// What nothing of the user's calls.
#[derive(Default)]
pub(in crate::compile) struct Roots {
    /// The initialisers and the `init` functions of the user's packages.
    pub initialisation: Vec<Item>,
    pub test_main: Option<DeclaredId>,
    /// Those that are selected, with the examples last.
    pub entries: Vec<Root>,
    /// The others. They are lowered too, so that a test's verdict does not depend on which run beside it.
    pub unselected: Vec<DeclaredId>,
    pub filter: Vec<Regex>,
}

pub(in crate::compile) struct Root {
    pub name: String,
    pub span: Span,
    pub function: DeclaredId,
    pub kind: EntryKind,
    pub output: Option<ExpectedOutput>,
}

/// What the last comment of an example says that it prints.
pub(in crate::compile) struct ExpectedOutput {
    pub text: String,
    pub is_unordered: bool,
}

/// `text` is that of the example's file.
fn expected_output(example: &Function, text: &str) -> Option<ExpectedOutput> {
    let code = example.body.as_ref()?.last().map_or(example.name.span, |last| last.span);
    let tail = text[code.end as usize..example.span.end as usize - 1].replace("*/", "");
    let lines: Vec<&str> = tail.lines().map(uncommented).collect();
    lines.iter().enumerate().find_map(|(index, line)| {
        let (label, first) = line.split_once(':')?;
        let label = label.trim().to_ascii_lowercase();
        let text = [&[first], &lines[index + 1..]].concat().join("\n").trim().to_owned();
        let is_unordered = label == "unordered output";
        (is_unordered || label == "output").then_some(ExpectedOutput { text, is_unordered })
    })
}

fn uncommented(line: &str) -> &str {
    let comment = ["//", "/*"].iter().find_map(|mark| line.trim_start().strip_prefix(mark));
    comment.map_or(line, |comment| comment.strip_prefix(' ').unwrap_or(comment)).trim_end()
}

impl<'a> Checker<'a> {
    pub(super) fn roots(&mut self, is_first_only: bool) -> Result<Roots> {
        let clause = self.files[&FIRST_FILE].parsed.tree.package.span;
        let filter = self.options.filter();
        let filter =
            filter.map_err(|error| Fault::invalid(clause, format!("--run is no regular expression: {error}")))?;
        let mut roots = Roots { filter, ..Roots::default() };
        for package in self.package_order.clone() {
            let initialisers = self.packages[package].initialisers.clone();
            roots.initialisation.extend(initialisers.map(InitialiserId::from_index).map(Item::Initialiser));
            let files = self.packages[package].files.clone();
            for function in files.iter().flat_map(|file| &file.tree.functions) {
                self.add_root(function, &mut roots)?;
            }
        }
        let has_test_files = self.loader.sources.iter().any(|source| source.name.ends_with("_test.go"));
        let is_selected = |root: &Root| {
            let is_in_test_file = self.loader.sources[root.span.file].name.ends_with("_test.go");
            (root.kind == EntryKind::Main || is_in_test_file || !has_test_files && root.kind == EntryKind::Test)
                && (!is_first_only || root.span.file == FIRST_FILE)
                && self.options.selects(&root.name, &roots.filter)
        };
        roots.unselected = roots.entries.extract_if(.., |root| !is_selected(root)).map(|root| root.function).collect();
        roots.entries.sort_by_key(|root| root.kind == EntryKind::Example);
        if roots.entries.is_empty() {
            self.initialisation_order(&roots.initialisation)?;
            let wanted = match (&self.options.entry, &self.options.run) {
                (Some(name), _) => format!("`{name}`"),
                (None, Some(pattern)) => format!("that matches `{pattern}`"),
                (None, None) => "`main` or `Test...`".to_owned(),
            };
            return Err(Fault::invalid(clause, format!("there is no function {wanted} to start from")));
        }
        Ok(roots)
    }

    fn add_root(&mut self, written: &'a Function<'a>, roots: &mut Roots) -> Result<()> {
        let name = written.name.text;
        let span = written.name.span;
        let is_checked = self.origin_of(span.file) == Origin::Checked;
        if written.receiver.is_some() || !written.type_parameters.is_empty() || !is_checked && name != "init" {
            return Ok(());
        }
        let function = self.declared(written)?;
        let signature = self.types.signature(self.functions[function.index()].signature).cloned().unwrap_or_default();
        let is_plain = signature == Signature::default();
        let takes_only = |ty: &str| {
            matches!(signature.parameters[..], [only] if self.types.show(only) == ty) && signature.results.is_empty()
        };
        let is_named =
            |prefix| name.strip_prefix(prefix).is_some_and(|rest: &str| !rest.starts_with(char::is_lowercase));
        let mut add = |kind, output| roots.entries.push(Root { name: name.to_owned(), span, function, kind, output });
        match name {
            "init" => roots.initialisation.push(Item::Function(function)),
            "main" if is_plain => add(EntryKind::Main, None),
            "TestMain" if takes_only("*testing.M") => roots.test_main = Some(function),
            _ if is_named("Test") && takes_only("*testing.T") => add(EntryKind::Test, None),
            _ if is_named("Example") && is_plain => {
                if let Some(output) = expected_output(written, self.files[&span.file].parsed.text) {
                    add(EntryKind::Example, Some(output));
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// The greatest constant that bounds a loop in a function, or in what it refers to.
    pub fn greatest_bound(&self, function: DeclaredId) -> Option<(i64, Span)> {
        let mut greatest: Option<(i64, Span)> = None;
        let mut seen = FxHashSet::default();
        let mut open = vec![Item::Function(function)];
        while let Some(next) = open.pop() {
            if let Some(body) = self.checked_body(next).filter(|_| seen.insert(next)) {
                greatest = greatest.into_iter().chain(body.greatest_bound).max_by_key(|bound| bound.0);
                open.extend(&body.references);
            }
        }
        greatest
    }
}
