//! Declarations to a typed program: imports, namespaces and type inference.

mod contexts;
mod formulas;
mod inference;
mod mistakes;
mod namespaces;
mod signature;
mod substitution;
mod terms;

use smallscope_core::{Diagnostic, FileId, Sources, Span};

use self::inference::{Checked, Inference};
use self::signature::Signature;
use crate::program::{Role, Scope, Sort, Type, Written, WrittenClause};
use crate::syntax::{Declaration, Expression, Identifier, Parser};
use crate::{Action, Check, Input, Item, Program, Query, Rejected};

const PRELUDE: &str = include_str!("../../library/prelude.apl");
const LIBRARIES: [(&str, &str); 3] = [
    ("list.apl", include_str!("../../library/list.apl")),
    ("option.apl", include_str!("../../library/option.apl")),
    ("binders.apl", include_str!("../../library/binders.apl")),
];
const DEEPEST_USE: usize = 50;
/// A file is read anew at each `#use`, so a few files can ask for very many readings.
const MOST_FILES: usize = 1000;
const MOST_FAULTS: usize = 50;

struct Loader<'a> {
    input: &'a Input<'a>,
    sources: Sources,
    signature: Signature,
    items: Vec<Item>,
    faults: Vec<Diagnostic>,
    singletons: Vec<Span>,
    written: Written,
    /// The files being read, outermost first.
    reading: Vec<String>,
    built_in: Vec<FileId>,
    is_tracing: bool,
    /// Whether a `#use` passes over a file that has been read. The other parts of a program may use the first.
    reads_once: bool,
    /// After `#quit`, or a fault after which the rest cannot be understood.
    has_ended: bool,
}

pub(crate) fn load(input: &Input<'_>) -> Result<Program, Rejected> {
    let mut loader = Loader {
        input,
        sources: Sources::default(),
        signature: Signature::new(),
        items: Vec::new(),
        faults: Vec::new(),
        singletons: Vec::new(),
        written: Written::default(),
        reading: Vec::new(),
        built_in: Vec::new(),
        is_tracing: false,
        reads_once: false,
        has_ended: false,
    };
    let prelude = loader.read_library("prelude.apl", PRELUDE);
    loader.signature.path.clear();
    let opened = loader.signature.open(&Identifier { text: "Prelude".to_owned(), span: Span::new(prelude, 0..0) });
    loader.faults.extend(opened.err());
    for (name, text) in input.files {
        loader.read(name, text, Parser::declaration);
    }
    for (name, text) in input.others {
        loader.read_other(name, text);
    }
    if let Some((name, text)) = input.prompt.filter(|_| loader.faults.is_empty()) {
        loader.items.clear();
        loader.has_ended = false;
        loader.read(name, text, Parser::command);
    }
    let Loader { sources, mut signature, mut items, mut faults, singletons, written, built_in, .. } = loader;
    if faults.is_empty() && signature.has_substitutions {
        let last = Span::new(FileId::from_index(sources.iter().count() - 1), 0..0);
        faults.extend(substitution::derive(&mut signature.definitions, &mut items, last).err());
    }
    if !faults.is_empty() {
        return Err(Rejected { sources, diagnostics: faults });
    }
    Ok(Program { sources, items, singletons, definitions: signature.definitions, written, built_in })
}

/// The path of `name` in `folder`, without `.` and `..` where they can go, so that a file has one name.
fn join(folder: &str, name: &str) -> String {
    let whole = if folder.is_empty() || name.starts_with('/') { name.to_owned() } else { format!("{folder}/{name}") };
    let mut parts: Vec<&str> = Vec::new();
    for part in whole.split('/').filter(|part| *part != ".") {
        if part == ".." && parts.last().is_some_and(|last| !matches!(*last, ".." | "")) {
            parts.pop();
        } else {
            parts.push(part);
        }
    }
    parts.join("/")
}

type Next<'t> = fn(&mut Parser<'t>, &crate::syntax::Notation) -> Checked<Option<(Declaration, Span)>>;

impl Loader<'_> {
    fn read_library(&mut self, name: &str, text: &str) -> FileId {
        let file = self.read(name, text, Parser::declaration);
        self.built_in.push(file);
        self.written.clauses.retain(|clause| clause.span.file != file);
        file
    }

    fn has_read(&self, path: &str) -> bool {
        let mut files = (0..self.sources.iter().count()).map(FileId::from_index);
        files.any(|file| !self.built_in.contains(&file) && join("", &self.sources[file].name) == path)
    }

    fn read_other(&mut self, name: &str, text: &str) {
        if self.has_read(&join("", name)) {
            return;
        }
        let help = if self.faults.is_empty() {
            self.reads_once = true;
            self.has_ended = false;
            self.read(name, text, Parser::declaration);
            format!("`{name}` is read after the files before it, as a part of the same program")
        } else {
            format!("`{name}` is read after this; to have it read sooner, write `#use \"{name}\".`")
        };
        self.faults.iter_mut().take(1).for_each(|fault| _ = fault.help.get_or_insert(help.clone()));
    }

    fn read<'t>(&mut self, name: &str, text: &'t str, next: Next<'t>) -> FileId {
        let file = self.sources.add(name, text.to_owned());
        self.reading.push(join("", name));
        let read = Parser::new(file, text).and_then(|mut parser| {
            while !self.has_ended && self.faults.len() < MOST_FAULTS {
                let parsed = next(&mut parser, &self.signature.definitions.notation);
                let Some((declaration, span)) = parsed.map_err(|fault| self.explain(fault, &parser))? else { break };
                if let Err(fault) = self.declare(declaration, span) {
                    self.faults.push(self.explain(fault, &parser));
                }
            }
            Ok(())
        });
        self.has_ended |= read.is_err();
        self.faults.extend(read.err());
        self.reading.pop();
        file
    }

    fn explain(&self, fault: Diagnostic, parser: &Parser<'_>) -> Diagnostic {
        let is_declared = |name: &str| self.signature.symbol(name).is_some();
        parser.explain(&fault, &self.signature.definitions.notation, is_declared).unwrap_or(fault)
    }

    /// Looks in the library folders, among the built-in libraries, and beside the file that asks.
    fn import(&mut self, name: &str, span: Span) -> Checked<()> {
        let input = self.input;
        let look = |folder: &str| Some(join(folder, name)).and_then(|path| Some(((input.read)(&path)?, path)));
        let mut found = input.libraries.iter().find_map(|folder| look(folder));
        if self.reading.len() > DEEPEST_USE || self.sources.iter().count() > MOST_FILES {
            let message = format!("`#use` goes more than {DEEPEST_USE} files deep, or reads more than {MOST_FILES}");
            return Err(Diagnostic::new(span, message));
        }
        if let (None, Some((_, text))) = (&found, LIBRARIES.iter().find(|library| library.0 == name)) {
            if !(self.reads_once && self.built_in.iter().any(|&file| self.sources[file].name == name)) {
                self.read_library(name, text);
            }
            return Ok(());
        }
        let beside = self.sources[span.file].name.rsplit_once('/').map_or("", |(folder, _)| folder);
        found = found.or_else(|| look(beside));
        let Some((text, path)) = found else {
            let fault = Diagnostic::new(span, format!("there is no file `{name}` here or in a library folder"));
            return Err(fault.suggesting(name, LIBRARIES.map(|library| library.0)));
        };
        if let Some(start) = self.reading.iter().position(|open| *open == path) {
            let cycle = self.reading[start..].join(" uses ");
            return Err(Diagnostic::new(span, format!("this `#use` is cyclic: {cycle} uses {path}")));
        }
        if self.reads_once && self.has_read(&path) {
            return Ok(());
        }
        let text = text.map_err(|cause| Diagnostic::new(span, format!("`{path}`: {cause}")))?;
        self.read(&path, &text, Parser::declaration);
        Ok(())
    }

    fn recount(&self, written: &Expression, fault: Diagnostic) -> Diagnostic {
        mistakes::miscounted(written, &fault, &self.signature).unwrap_or(fault)
    }

    fn declare(&mut self, declaration: Declaration, span: Span) -> Checked<()> {
        let signature = &mut self.signature;
        match declaration {
            Declaration::Constant(name, ty) => signature.constant(&name, ty)?,
            Declaration::Defined(name, arguments, result) => {
                let role = if result.is_some() { Role::Function } else { Role::Predicate };
                signature.symbol_with(&name, role, &arguments, result.as_ref())?;
            }
            Declaration::Abbreviation(name, parameters, ty) => signature.abbreviation(&name, &parameters, &ty)?,
            Declaration::Infix(name, level, side) => {
                signature.definitions.notation.infix.insert(name.text, (level, side));
            }
            Declaration::EnterNamespace(name) => signature.enter(&name.text),
            Declaration::LeaveNamespace => _ = signature.path.pop(),
            Declaration::Open(name) => signature.open(&name)?,
            Declaration::Use(name) => self.import(&name, span).inspect_err(|_| self.has_ended = true)?,
            Declaration::Trace(is_on) => self.is_tracing = is_on,
            Declaration::Quit => self.has_ended = true,
            Declaration::Clause(expression) => {
                let (types, scope) =
                    self.add_clauses(&expression, span).map_err(|fault| self.recount(&expression, fault))?;
                self.singletons.extend(mistakes::singletons(&expression, &self.signature));
                if self.input.keeps_syntax {
                    self.written.clauses.push(WrittenClause { span, expression, types, scope });
                }
            }
            Declaration::Context(grammar) => {
                self.add_context(&grammar)?;
                self.written.grammars.push(grammar);
            }
            Declaration::Help => self.items.push(Item { span, action: Action::Help }),
            Declaration::TypeOf(term) => {
                let action = Action::Type(self.type_of(&term)?);
                self.items.push(Item { span, action });
            }
            Declaration::Query(written, saving) => {
                let mut inference = Inference::new(signature, span);
                let read = inference.goal(&written).and_then(|mut goal| Ok((inference.finish([&mut goal])?, goal)));
                let (scope, goal) = read.map_err(|fault| self.recount(&written, fault))?;
                let clauses = self.signature.definitions.clauses.len();
                let is_traced = self.is_tracing;
                let query = Query { span: written.span, saving, goal, scope, clauses, is_traced };
                self.items.push(Item { span, action: Action::Query(query) });
            }
            Declaration::Check(header, written, saving) => {
                let property = Inference::new(signature, span).property(&written);
                let property = property.map_err(|fault| self.recount(&written, fault))?;
                let name = header.name;
                let bound = header.bound;
                let expects_counterexample = header.expects;
                let check = Check { name, bound, expects_counterexample, span: written.span, saving, property };
                self.items.push(Item { span, action: Action::Check(check) });
            }
        }
        Ok(())
    }

    /// Returns the types of its terms, if the syntax is to be kept, and its variables.
    fn add_clauses(&mut self, written: &Expression, span: Span) -> Checked<(Vec<(Span, Type)>, Scope)> {
        let mut inference = Inference::new(&mut self.signature, span);
        inference.typed = self.input.keeps_syntax.then(Vec::new);
        let mut clauses = Vec::new();
        inference.clauses(written, &[], &mut clauses)?;
        let scope = inference.finish(clauses.iter_mut().map(|clause| &mut clause.body))?;
        let typed = inference.typed.iter().flatten();
        let types = typed.map(|(span, ty)| Ok((*span, inference.known(ty)?))).collect::<Checked<_>>()?;
        for mut clause in clauses {
            clause.scope = scope.clone();
            clause.span = Some(span);
            self.signature.definitions.add_clause(clause);
        }
        Ok((types, scope))
    }

    /// As in `X : id |- var(X) : tm`.
    fn type_of(&mut self, written: &Expression) -> Checked<String> {
        let mut inference = Inference::new(&mut self.signature, written.span);
        let ty = inference.unknown();
        inference.term(written, &ty, &mut Vec::new())?;
        let locals = inference.finish([])?.0.into_iter().filter(|local| local.sort != Sort::Unnamed);
        let context = locals.map(|local| Ok(format!("{} : {}", local.text, inference.show(&local.ty)?)));
        let context = context.collect::<Checked<Vec<_>>>()?.join(", ");
        let turnstile = if context.is_empty() { "" } else { " |- " };
        Ok(format!("{context}{turnstile}{} : {}", self.sources.text(written.span), inference.show(&ty)?))
    }
}
