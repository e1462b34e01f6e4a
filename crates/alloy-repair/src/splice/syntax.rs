//! Typed expressions back to syntax, with the user's own text for the parts that have some.

use rustc_hash::FxHashSet;
use smallscope_alloy::Model;
use smallscope_alloy::model::{ExprId, MarkId, Module, Op, ROOT_FILE, SigId};
use smallscope_alloy_syntax::ast::{Binary, Builtin, Decl, Expr, ExprKind, List, Name, Quantifier, Unary};
use smallscope_core::Span;

/// How much care is taken that a text means what is intended. Each is tried only if the one before it fails.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Care {
    Plain,
    /// Names that something else also has are qualified.
    Qualified,
    /// And every replaced part is in parentheses.
    Grouped,
    /// The whole marked expression is printed anew.
    Reprinted,
}

pub(super) struct Writer<'a> {
    pub model: &'a Model,
    /// Where the text is to stand.
    pub module: &'a Module,
    pub care: Care,
    is_in_sig: bool,
    /// The expressions whose span holds their whole text and no more.
    written: FxHashSet<ExprId>,
    /// They have no text of their own, but their operands have.
    pub further_bindings: FxHashSet<ExprId>,
}

/// Whether an operand is the `b = y | e` of `let a = x, b = y | e`.
fn is_further_binding(model: &Model, parent: ExprId, operand: ExprId) -> bool {
    let span = model[operand].span;
    matches!(model[operand].op, Op::Let(_))
        && (span == model[parent].span || !model.sources.text(span).starts_with("let"))
}

const NOWHERE: Span = Span { file: ROOT_FILE, start: 0, end: 0 };

pub(super) fn node(kind: ExprKind) -> Expr {
    Expr::new(kind, NOWHERE)
}

impl<'a> Writer<'a> {
    pub fn new(model: &'a Model, mark: Option<MarkId>, original: ExprId, care: Care) -> Self {
        let mut writer = Self {
            model,
            module: mark.and_then(|mark| model.module_in(model[mark].header.file)).unwrap_or(&model.modules[0]),
            care,
            is_in_sig: mark.is_some_and(|mark| model[mark].in_sig.is_some()),
            written: FxHashSet::default(),
            further_bindings: FxHashSet::default(),
        };
        let mut pending = if care == Care::Reprinted { Vec::new() } else { vec![original] };
        while let Some(id) = pending.pop() {
            if let (Op::Let(_), &[_, rest]) = (model[id].op, &model[id].operands[..])
                && is_further_binding(model, id, rest)
            {
                writer.further_bindings.insert(rest);
                pending.push(rest);
            }
            if !writer.further_bindings.contains(&id) {
                writer.written.insert(id);
            }
            // An implicit `this` has its parent's span, and so has each step of `r[a, b]`.
            let has_own_text = |&operand: &ExprId| {
                let Span { start, end, .. } = model[operand].span;
                start < end
                    && model[id].span.contains(model[operand].span)
                    && model[operand].span != model[id].span
                    && !is_further_binding(model, id, operand)
            };
            pending.extend(
                model[id].operands.iter().copied().filter(has_own_text).filter(|_| model[id].op != Op::Expansion),
            );
        }
        writer
    }

    pub fn is_written(&self, id: ExprId) -> bool {
        self.written.contains(&id)
    }

    pub fn syntax(&self, id: ExprId) -> Expr {
        let expr = &self.model[id];
        let text = || self.model.sources.text(expr.span).to_owned();
        if expr.op == Op::Expansion {
            return node(ExprKind::Name(format!("({})", text())));
        }
        let built = self.build(id, expr.operands.iter().map(|&operand| self.syntax(operand)).collect());
        if !self.is_written(id) || (self.care > Care::Plain && expr.operands.is_empty()) {
            return built;
        }
        let is_block = expr.op == Op::And && text().starts_with('{') && text().ends_with('}');
        let built = if is_block { node(ExprKind::List(List::Block, Vec::new())) } else { built };
        node(ExprKind::Verbatim(text(), built.into()))
    }

    /// The operator of `id` on other operands.
    pub fn build(&self, id: ExprId, mut operands: Vec<Expr>) -> Expr {
        let model = self.model;
        let name = |text: &str| Name { text: text.to_owned(), span: NOWHERE };
        let mut next = || Box::new(operands.remove(0));
        let kind = match model[id].op {
            Op::Sig(sig) => self.global(&self.label(sig)),
            Op::Field(field) => {
                let (field, owner) = (&model[field], self.label(model[field].sig));
                let plain =
                    if self.is_in_sig { ExprKind::GlobalName(field.name.clone()) } else { self.global(&field.name) };
                if self.care == Care::Plain || !self.is_overloaded(&field.name) {
                    plain
                } else {
                    ExprKind::Binary(Binary::DomainRestriction, node(self.global(&owner)).into(), node(plain).into())
                }
            }
            Op::Variable(variable) => ExprKind::Name(model[variable].name.clone()),
            Op::Number(value) => ExprKind::Number(value),
            Op::ZeroMinus(value) => ExprKind::Binary(
                Binary::Difference,
                node(ExprKind::Number(0)).into(),
                node(ExprKind::Number(value)).into(),
            ),
            Op::Text(text) => ExprKind::String(model[text].clone()),
            Op::Iden => ExprKind::Builtin(Builtin::Iden),
            Op::IntMin => ExprKind::Builtin(Builtin::IntMin),
            Op::IntMax => ExprKind::Builtin(Builtin::IntMax),
            Op::IntNext => ExprKind::Builtin(Builtin::IntNext),
            Op::Unary(Unary::Sum) => ExprKind::Apply(node(ExprKind::Builtin(Builtin::Sum)).into(), operands),
            Op::Unary(operator) => ExprKind::Unary(operator, next()),
            Op::Counted(word) => ExprKind::Counted(word, next()),
            Op::Declared(multiplicity) => ExprKind::Counted(multiplicity.test().unwrap_or(Quantifier::One), next()),
            // `b.f[x]` reads better than `x.(b.f)`.
            Op::JOIN if self.is_lookup(id) => {
                let key = next();
                ExprKind::Apply(next(), vec![*key])
            }
            Op::Binary(operator) => ExprKind::Binary(operator, next(), next()),
            Op::And if model[id].operands.len() < 2 => ExprKind::List(List::Block, operands),
            Op::And => ExprKind::List(List::And, operands),
            Op::Or => ExprKind::List(List::Or, operands),
            Op::Then => ExprKind::List(List::Then, operands),
            Op::IfElse => ExprKind::IfElse([*next(), *next(), *next()].into()),
            Op::Disjoint => ExprKind::Apply(node(ExprKind::Builtin(Builtin::Disjoint)).into(), operands),
            Op::TotalOrder => ExprKind::Apply(node(ExprKind::Builtin(Builtin::TotalOrder)).into(), operands),
            Op::Call(function) => {
                let function = &model[function];
                let is_qualified = self.care > Care::Plain && self.is_overloaded(&function.name);
                let path = self.module.qualifier(&function.path).filter(|_| is_qualified).unwrap_or_default();
                let target = self.global(&format!("{path}{}", function.name));
                if operands.is_empty() { target } else { ExprKind::Apply(node(target).into(), operands) }
            }
            Op::Let(variable) => ExprKind::Let(name(&model[variable].name), next(), next()),
            Op::Bind(binder, bindings) => {
                let decls = model[bindings].iter().map(|group| Decl {
                    disjoint: group.disjoint,
                    ..Decl::new(group.variables.iter().map(|&each| name(&model[each].name)).collect(), *next())
                });
                ExprKind::Bind(binder, decls.collect(), next())
            }
            Op::Expansion | Op::Mark(_) => return *next(),
        };
        node(kind)
    }

    /// Whether a new join looks up a variable in a relation that is itself reached from one.
    fn is_lookup(&self, join: ExprId) -> bool {
        let [key, table] = [0, 1].map(|index| &self.model[self.model[join].operands[index]]);
        let is_variable = |expr: &smallscope_alloy::model::Expr| matches!(expr.op, Op::Variable(_));
        let is_new = self.model[join].span.range().is_empty();
        is_new && is_variable(key) && table.op == Op::JOIN && is_variable(&self.model[table.operands[0]])
    }

    /// What the module calls a signature.
    fn label(&self, id: SigId) -> String {
        let sig = &self.model[id];
        let is_shared = self.model.sigs.iter().filter(|other| other.name == sig.name).count() > 1;
        let is_qualified = is_shared || self.is_overloaded(&sig.name) || self.care > Care::Plain;
        let path = self.module.qualifier(&sig.path).filter(|_| is_qualified).unwrap_or_default();
        self.module.parameter(id).map_or_else(|| format!("{path}{}", sig.name), str::to_owned)
    }

    fn is_overloaded(&self, name: &str) -> bool {
        let names =
            self.model.fields.iter().map(|field| &field.name).chain(self.model.functions.iter().map(|each| &each.name));
        names.filter(|each| *each == name).count() > 1
    }

    /// A name that a variable may hide.
    fn global(&self, name: &str) -> ExprKind {
        // A variable that a repair adds has an empty span.
        let is_near = |span: Span| span.file == self.module.file || span.range().is_empty();
        let may_be_hidden = self.model.variables.iter().any(|variable| variable.name == name && is_near(variable.span));
        if self.care > Care::Plain && may_be_hidden {
            ExprKind::GlobalName(name.to_owned())
        } else {
            ExprKind::Name(name.to_owned())
        }
    }
}
