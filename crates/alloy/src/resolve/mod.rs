//! Syntax trees to the typed [`Model`]: modules and signatures first, then fields, functions, bodies and commands.

pub mod assist;
mod choice;
mod commands;
mod expression;
mod meta;
mod modules;
mod names;
mod paragraphs;
mod query;
mod relevance;
mod signatures;

pub(crate) use relevance::{relevant_types, steps_on_a_path};
use smallscope_alloy_syntax::ast;
use smallscope_core::{Diagnostic, Files, Sources, Span, order_by};

use crate::load::{File, load};
use crate::model::*;

type Resolved<T> = Result<T, Diagnostic>;

/// Limits on what macros may expand to.
const MOST_EXPRESSIONS: usize = 4_000_000;
const GREATEST_HEIGHT: u32 = 2 * smallscope_core::MAX_NESTING as u32;

/// Why a model could not be read.
#[derive(Debug)]
pub struct Rejected {
    pub sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
}

impl Model {
    /// Reads the model in `text`. The files that it opens come from `lookup` or from the built-in library.
    pub fn read(name: &str, text: &str, lookup: Files<'_>) -> Result<Self, Rejected> {
        Self::read_with(name, text, lookup, false)
    }

    /// Also refuses a name under a closure that only the Alloy Analyzer finds ambiguous, as it does `f` in `some a.*f`
    /// if two signatures have such a field.
    pub fn read_strictly(name: &str, text: &str, lookup: Files<'_>) -> Result<Self, Rejected> {
        Self::read_with(name, text, lookup, true)
    }

    fn read_with(name: &str, text: &str, lookup: Files<'_>, is_strict: bool) -> Result<Self, Rejected> {
        let mut sources = Sources::default();
        sources.add(name, text.to_owned());
        let files = match load(&mut sources, lookup) {
            Ok(files) => files,
            Err(diagnostic) => return Err(Rejected { sources, diagnostics: vec![diagnostic] }),
        };
        let (model, mut diagnostics) = Resolver { is_strict, ..Resolver::new(&files, sources) }.into_model();
        if !diagnostics.is_empty() {
            order_by(&mut diagnostics, |diagnostic| (diagnostic.span.file, diagnostic.span.start));
            diagnostics.dedup();
            return Err(Rejected { sources: model.sources, diagnostics });
        }
        Ok(model)
    }
}

struct Resolver<'a> {
    files: &'a [File],
    is_strict: bool,
    model: Model,
    modules: Vec<modules::Module<'a>>,
    /// Each declared signature with its module and its syntax.
    sigs: Vec<(SigId, usize, &'a ast::Sig)>,
    meta: Option<meta::Meta>,
    context: Context<'a>,
    drafts: choice::Drafts<'a>,
    /// Faults in bodies, which do not keep other bodies from being checked.
    errors: Vec<Diagnostic>,
    /// Present for an editor, where a fault in a declaration costs only that declaration.
    losses: Option<assist::Losses>,
}

/// Where the expression that is being resolved stands.
#[derive(Default)]
struct Context<'a> {
    module: usize,
    /// Innermost last.
    locals: Vec<(&'a str, choice::DraftId)>,
    /// The signature that is being declared, and its `this`.
    sig: Option<(SigId, VariableId)>,
    in_field_bound: bool,
    in_header: bool,
    /// The name of the paragraph, if it may hold marks.
    paragraph: Option<String>,
    in_mark: bool,
    macro_depth: usize,
}

impl<'a> Resolver<'a> {
    fn new(files: &'a [File], sources: Sources) -> Self {
        Self {
            files,
            is_strict: false,
            model: Model { sources, syntax: files[ROOT_FILE.index()].syntax.clone(), ..Model::default() },
            modules: Vec::new(),
            sigs: Vec::new(),
            meta: None,
            context: Context::default(),
            drafts: choice::Drafts::default(),
            errors: Vec::new(),
            losses: None,
        }
    }

    fn into_model(mut self) -> (Model, Vec<Diagnostic>) {
        let fatal = self.resolve().err();
        self.errors.extend(fatal);
        (self.model, self.errors)
    }

    fn resolve(&mut self) -> Resolved<()> {
        self.declare_builtin_sigs();
        self.instantiate_modules()?;
        self.link_hierarchy()?;
        self.declare_fields(false)?;
        let functions = self.declare_functions()?;
        self.declare_fields(true)?;
        self.declare_meta()?;
        self.resolve_bodies(&functions);
        self.resolve_commands();
        self.link_marks();
        Ok(())
    }

    /// Starts on a new paragraph.
    fn enter(&mut self, module: usize) {
        self.context = Context { module, ..Context::default() };
        self.drafts.clear();
    }

    /// Type-checks an operator on resolved operands and adds it to the model.
    fn build(&mut self, op: Op, operands: &[ExprId], span: Span) -> Resolved<ExprId> {
        let typed: smallvec::SmallVec<[(&Type, Span); 4]> =
            operands.iter().map(|&operand| (&self.model[operand].ty, self.model[operand].span)).collect();
        let ty = self.check(op, &typed, span)?;
        drop(typed);
        for (index, &operand) in operands.iter().enumerate() {
            if !op.allows_multiplicity(index, operands.len()) && self.model.has_multiplicity(operand) {
                let message = "a multiplicity is allowed only in a declaration or on the right of `in`";
                return Err(Diagnostic::new(self.model[operand].span, message));
            }
        }
        let id = self.model.push(op, operands, ty, span);
        if self.model[id].height > GREATEST_HEIGHT || id.index() > MOST_EXPRESSIONS {
            return Err(Diagnostic::new(span, "this expression is too large or too deep once macros are expanded"));
        }
        Ok(id)
    }

    fn check(&self, op: Op, operands: &[(&Type, Span)], span: Span) -> Resolved<Type> {
        let types: smallvec::SmallVec<[&Type; 4]> = operands.iter().map(|(ty, _)| *ty).collect();
        let describe = |index: usize| types[index].describe(&self.model);
        self.model.type_of(op, &types).map_err(|error| match error {
            TypeError::Operand(index, what) => {
                Diagnostic::new(operands[index].1, format!("this must be {what}, but it is {}", describe(index)))
            }
            TypeError::Mismatch(rule) => {
                let left = describe(types.len() - 2);
                let right = describe(types.len() - 1);
                Diagnostic::new(span, format!("{rule}: the left is {left} and the right is {right}"))
            }
        })
    }

    fn new_variable(&mut self, name: &str, span: Span, ty: Type) -> VariableId {
        self.model.variables.push(Variable { name: name.to_owned(), span, ty });
        VariableId::from_index(self.model.variables.len() - 1)
    }

    /// Points each mark at its body. Overloading may have resolved a body several times, and kept one.
    fn link_marks(&mut self) {
        if self.model.marks.is_empty() {
            return;
        }
        let model = &self.model;
        let formulas = model.facts.iter().chain(&model.assertions).map(|formula| formula.body);
        let others = model.functions.iter().map(|each| each.body).chain(model.commands.iter().map(|each| each.goal));
        for id in model.reachable(formulas.chain(others)) {
            if let Op::Mark(mark) = self.model[id].op {
                self.model.marks[mark.index()].body = self.model[id].operands[0];
            }
        }
    }
}
