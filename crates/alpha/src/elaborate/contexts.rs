//! `#context`: a grammar of evaluation contexts becomes a type, and a function that fills the hole.
//!
//! In `#context e : tm = app(e,_) ; app(value,e).` the second frame becomes the constructor `e_2 : (tm,e) -> e` and
//! the clause `e(e_2(V,E),H) = app(V,M) :- value(V), e(E,H) = M.` Run backwards, the function takes a term apart.

use smallscope_core::{Diagnostic, Span};

use super::Loader;
use super::inference::{Checked, Inference};
use super::signature::{Signature, is_variable};
use crate::program::{Role, SymbolInfo, Type, TypeId};
use crate::syntax::{Expression, Grammar, Identifier, Kind, Relation, TypeExpression, TypeKind};

// No identifier in a file has a space in it.
const INNER: &str = "Inner term";

fn apply(text: &str, arguments: Vec<Expression>, span: Span) -> Expression {
    let name = Identifier { text: text.to_owned(), span };
    let arguments =
        if arguments.len() > 1 { vec![Expression { kind: Kind::Commas(arguments), span }] } else { arguments };
    Expression { kind: Kind::Apply(name, arguments), span }
}

fn equation(left: Expression, right: Expression) -> Expression {
    Expression { span: left.span, kind: Kind::Relation(Relation::Equal, Box::new([left, right])) }
}

/// What a frame has besides its constructors.
#[derive(Default)]
struct Parts {
    variables: Vec<String>,
    guards: Vec<Expression>,
    holes: usize,
}

impl Parts {
    /// Puts a variable in the place of the hole and of each other part.
    fn open(&mut self, term: &mut Expression, context: &str, signature: &Signature) -> Checked<()> {
        let span = term.span;
        let role = |name: &Identifier| signature.symbol(&name.text).map(|symbol| signature.definitions[symbol].role);
        let part = format!("Part {}", self.variables.len());
        match &mut term.kind {
            Kind::Apply(name, arguments) if arguments.is_empty() && name.text == context => {
                self.holes += 1;
                *term = apply(INNER, Vec::new(), span);
                return Ok(());
            }
            Kind::Apply(name, arguments) if arguments.is_empty() && role(name) == Some(Role::Predicate) => {
                self.guards.push(apply(&name.text, vec![apply(&part, Vec::new(), span)], span));
            }
            Kind::Wildcard => {}
            Kind::Apply(name, parts) if role(name) == Some(Role::Constructor) => {
                return parts.iter_mut().try_for_each(|part| self.open(part, context, signature));
            }
            Kind::Commas(parts) => return parts.iter_mut().try_for_each(|part| self.open(part, context, signature)),
            Kind::List(parts, tail) => {
                let mut parts = parts.iter_mut().chain(tail.as_deref_mut());
                return parts.try_for_each(|part| self.open(part, context, signature));
            }
            Kind::Bool(_) | Kind::Unit | Kind::Int(_) | Kind::Char(_) => return Ok(()),
            Kind::Apply(name, _) if role(name).is_none() && !is_variable(&name.text) => {
                let fault = Diagnostic::new(name.span, format!("`{}` is not declared", name.text));
                return Err(signature.suggest_symbol(fault, &name.text));
            }
            _ => {
                let message = format!("a frame is made of constructors, `_`, predicates of one term, and `{context}`");
                return Err(Diagnostic::new(span, message));
            }
        }
        *term = apply(&part, Vec::new(), span);
        self.variables.push(part);
        Ok(())
    }
}

impl Loader<'_> {
    pub(super) fn add_context(&mut self, grammar: &Grammar) -> Checked<()> {
        let name = &grammar.name;
        let signature = &mut self.signature;
        let mut is_open = false;
        let term_type = signature.resolve(&grammar.ty, &mut |_| {
            is_open = true;
            Type::simple(TypeId::UNIT)
        })?;
        if is_open {
            return Err(Diagnostic::new(grammar.ty.span, "the type of a context cannot have a type variable"));
        }
        signature.constant(name, TypeExpression { kind: TypeKind::Type, span: name.span })?;
        let own_type = signature.simple_type(&name.text).expect("it has just been declared");
        let arguments = vec![Type::pair(own_type.clone(), term_type.clone())];
        let info = SymbolInfo::new(signature.shown(&name.text), Role::Function, arguments, term_type.clone());
        signature.add_symbol(&name.text, SymbolInfo { width: 2, is_context: true, ..info });

        let frames = std::iter::once(None).chain(grammar.frames.iter().map(Some));
        for (constructor, frame) in grammar.constructors().zip(frames) {
            let span = frame.map_or(name.span, |frame| frame.span);
            let variable = |text: &str| apply(text, Vec::new(), span);
            let plug = |context: Expression| apply(&name.text, vec![context, variable("Hole term")], span);
            let mut parts = Parts::default();
            let mut types = Vec::new();
            let mut whole = variable("Hole term");
            if let Some(frame) = frame {
                whole = frame.clone();
                types = self.open_frame(&mut whole, &name.text, &term_type, &mut parts)?;
                types.push(own_type.clone());
                parts.variables.push("Inner context".to_owned());
                parts.guards.push(equation(plug(variable("Inner context")), variable(INNER)));
            }
            let argument = types.into_iter().rev().reduce(|rest, first| Type::pair(first, rest));
            let shown = self.signature.shown(&constructor.text);
            let info = SymbolInfo::new(shown, Role::Constructor, argument.into_iter().collect(), own_type.clone());
            self.signature.add_symbol(&constructor.text, info);

            let context = apply(&constructor.text, parts.variables.iter().map(|text| variable(text)).collect(), span);
            let body = Expression { kind: Kind::Commas(parts.guards), span };
            let kind = Kind::Implies(Box::new([body, equation(plug(context), whole)]));
            self.add_clauses(&Expression { kind, span }, span)?;
        }
        Ok(())
    }

    /// Returns the types of the frame's other parts.
    fn open_frame(
        &mut self,
        frame: &mut Expression,
        context: &str,
        ty: &Type,
        parts: &mut Parts,
    ) -> Checked<Vec<Type>> {
        let is_bare =
            matches!(&frame.kind, Kind::Apply(name, arguments) if name.text == context && arguments.is_empty());
        parts.open(frame, context, &self.signature)?;
        if parts.holes != 1 || is_bare {
            let message = format!("a frame must have `{context}` just once, under a constructor");
            return Err(Diagnostic::new(frame.span, message).with_help("the empty context needs no frame"));
        }
        let mut inference = Inference::new(&mut self.signature, frame.span);
        inference.term(frame, ty, &mut Vec::new())?;
        let type_of = |inference: &Inference<'_>, text: &str| {
            inference.known(&inference.scope[inference.local(text).expect("it stands in the frame")].ty)
        };
        let inner = type_of(&inference, INNER)?;
        inference.expect(ty, &inner, &format!("the place of `{context}`"), frame.span)?;
        parts.variables.iter().map(|text| type_of(&inference, text)).collect()
    }
}
