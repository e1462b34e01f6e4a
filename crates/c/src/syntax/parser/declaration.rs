//! Declarations, and how the names of several files are linked.

use rustc_hash::FxHashMap;
use smallscope_core::{Diagnostic, Span};

use super::declarator::Declarator;
use super::specifiers::{Attributes, Specifiers, is_asm};
use super::{Body, FILE_SCOPE, Meaning, Parsed, Parser};
use crate::syntax::ast::{Definition, Function, FunctionId, Item, StatementKind, Storage, VariableId};
use crate::syntax::constant::{evaluate, fold};
use crate::syntax::types::{Length, Signature, Type, TypeId};

impl<'s> Parser<'s> {
    /// Gives the definitions of its local variables.
    pub(super) fn declaration(&mut self) -> Parsed<Vec<Definition>> {
        let start = self.peek().span;
        let mut definitions = Vec::new();
        if is_asm(self.peek().text) {
            return Err(self.unsupported(start, "assembly code"));
        }
        if self.static_assertion()? {
            return Ok(definitions);
        }
        self.attributes = Attributes::default();
        let specifiers = self.specifiers()?;
        while !self.sees(";") {
            let declarator = self.declarator(specifiers.ty.unwrap_or(TypeId::INT))?;
            if declarator.name.is_empty() {
                return Err(self.expected("a name"));
            }
            let mut lengths = std::mem::take(&mut self.lengths);
            if specifiers.is_typedef {
                definitions.append(&mut lengths);
                self.declare_type(&declarator);
            } else if matches!(self.unit.types[declarator.ty], Type::Function(_)) {
                let function = self.declare_function(&declarator, specifiers)?;
                if self.sees("{") || (self.is_type_at(0) && !declarator.parameters.is_empty()) {
                    return self.define_function(function, declarator, start, lengths).map(|()| definitions);
                }
            } else {
                definitions.append(&mut lengths);
                definitions.extend(self.declare_variable(&declarator, specifiers)?);
            }
            if !self.eat(",") {
                break;
            }
        }
        self.expect(";")?;
        Ok(definitions)
    }

    /// Reads one, if one comes next.
    pub(super) fn static_assertion(&mut self) -> Parsed<bool> {
        let start = self.peek().span;
        if !self.eat("_Static_assert") {
            return Ok(false);
        }
        self.expect("(")?;
        if self.constant()? == 0 {
            return Err(Diagnostic::new(self.since(start), "this static assertion fails"));
        }
        if self.eat(",") {
            self.assignment()?;
        }
        self.expect(")")?;
        self.expect(";").map(|()| true)
    }

    fn declare_type(&mut self, declarator: &Declarator<'s>) {
        if let Type::Record(id) = self.unit.types[declarator.ty] {
            let record = &mut self.unit.types.records[id.index()];
            if record.name.is_empty() {
                declarator.name.clone_into(&mut record.name);
            }
        }
        self.scope().names.insert(declarator.name, Meaning::Type(declarator.ty));
    }

    /// What an earlier declaration with linkage has made of a name.
    fn linked(&self, name: &str, is_internal: bool) -> Option<Meaning> {
        let own = self.scopes[FILE_SCOPE.min(self.scopes.len() - 1)].names.get(name);
        own.or(self.externals.get(name).filter(|_| !is_internal)).copied()
    }

    pub(super) fn declare_function(
        &mut self,
        declarator: &Declarator<'s>,
        specifiers: Specifiers,
    ) -> Parsed<FunctionId> {
        let &Declarator { name, span, ty, .. } = declarator;
        let is_internal = specifiers.is_static || specifiers.is_inline;
        let id = match self.linked(name, is_internal) {
            Some(Meaning::Function(id)) => id,
            Some(_) => return Err(Diagnostic::new(span, format!("`{name}` is already declared as something else"))),
            None => {
                let fallback = match self.scopes[0].names.get(name) {
                    Some(&Meaning::Function(id)) => Some(id),
                    _ => None,
                };
                self.unit.functions.push(Function {
                    name: name.to_owned(),
                    ty,
                    span,
                    start: span,
                    parameters: Vec::new(),
                    body: None,
                    has_jumps: false,
                    is_constructor: false,
                    fallback,
                });
                FunctionId::from_index(self.unit.functions.len() - 1)
            }
        };
        let has_prototype = self.unit.types.signature(ty).is_some_and(|signature| signature.has_prototype);
        let function = &mut self.unit.functions[id.index()];
        function.is_constructor |= self.attributes.is_constructor;
        if function.body.is_none() && has_prototype {
            function.ty = ty;
        }
        if !is_internal {
            self.externals.entry(name).or_insert(Meaning::Function(id));
        }
        self.scope().names.insert(name, Meaning::Function(id));
        Ok(id)
    }

    fn define_function(
        &mut self,
        id: FunctionId,
        declarator: Declarator<'s>,
        start: Span,
        lengths: Vec<Definition>,
    ) -> Parsed<()> {
        let Declarator { name, span, mut ty, parameters } = declarator;
        if self.body.is_some() {
            return Err(self.unsupported(span, "a function inside a function"));
        }
        if self.unit[id].body.is_some() {
            return Err(Diagnostic::new(span, format!("`{name}` is defined twice")));
        }
        while !self.sees("{") {
            self.old_style_parameters(&parameters)?;
        }
        if let Some(signature) = self.unit.types.signature(ty).filter(|signature| !signature.has_prototype).cloned() {
            let declared =
                parameters.iter().map(|parameter| self.unit.types.plain(self.unit[parameter.1].ty)).collect();
            ty = self.unit.types.of(Type::Function(Signature { parameters: declared, ..signature }));
        }
        let function = &mut self.unit.functions[id.index()];
        function.ty = ty;
        function.span = span;
        function.start = start;
        function.parameters = parameters.iter().map(|parameter| parameter.1).collect();
        self.body = Some(Body { function: id, labels: FxHashMap::default(), switches: Vec::new(), open_loops: 0 });
        let open = self.peek().span;
        let first = self.next_statement();
        let statements = self.scoped(|parser| {
            parser.scope().names.extend(parameters.iter().map(|&(name, id)| (name, Meaning::Variable(id))));
            let preamble =
                (!lengths.is_empty()).then(|| parser.add_statement(StatementKind::Declaration(lengths), open, first));
            parser.block(Vec::from_iter(preamble))
        })?;
        self.unit.functions[id.index()].body = Some(self.add_statement(statements, open, first));
        let labels = self.body.take().into_iter().flat_map(|body| body.labels);
        let missing = labels.filter(|(_, (label, _))| self.unit.labels[label.index()].is_none());
        match missing.min_by_key(|(_, (label, _))| *label) {
            Some((name, (_, span))) => Err(Diagnostic::new(span, format!("there is no label `{name}`"))),
            None => Ok(()),
        }
    }

    /// One of the declarations between a list of names and the body.
    fn old_style_parameters(&mut self, parameters: &[(&str, VariableId)]) -> Parsed<()> {
        let base = self.specifiers()?.ty.ok_or_else(|| self.expected("`{`"))?;
        loop {
            let declarator = self.declarator(base)?;
            let parameter = parameters.iter().find(|parameter| parameter.0 == declarator.name);
            let stray = || Diagnostic::new(declarator.span, "expected a parameter here, or a `;` on an earlier line");
            self.variable_mut(parameter.ok_or_else(stray)?.1).ty = self.adjusted(declarator.ty);
            if !self.eat(",") {
                return self.expect(";");
            }
        }
    }

    fn declare_variable(&mut self, declarator: &Declarator<'s>, specifiers: Specifiers) -> Parsed<Option<Definition>> {
        let &Declarator { name, span, ty, .. } = declarator;
        if specifiers.is_inferred {
            self.expect("=")?;
            let value = self.assignment().map(|value| self.value(value))?;
            let id = self.add_variable(name, value.ty, span, Storage::Local);
            self.scope().names.insert(name, Meaning::Variable(id));
            return self.definition(id, Some(vec![Item { offset: 0, bits: None, value }])).map(Some);
        }
        if ty == TypeId::VOID && !specifiers.is_extern {
            return Err(Diagnostic::new(span, "a variable cannot be `void`"));
        }
        let id = self.variable_for(declarator, specifiers)?;
        self.scope().names.insert(name, Meaning::Variable(id));
        let items = self.eat("=").then(|| self.initializer_of(id)).transpose()?;
        if let (true, Some([item]), Some(_)) = (specifiers.is_const, items.as_deref(), self.unit.types.integer(ty)) {
            self.variable_mut(id).constant = fold(&self.unit, &item.value);
        }
        if self.unit[id].storage == Storage::Local {
            return self.definition(id, items).map(Some);
        }
        if !specifiers.is_extern || items.is_some() {
            if self.unit.types.size(self.unit[id].ty).is_none() {
                return Err(self.missing(span, format!("the size of `{name}` is not known")));
            }
            self.variable_mut(id).is_defined = true;
            self.variable_mut(id).span = span;
        }
        if let Some(items) = items {
            self.initialise_static(id, items)?;
        }
        Ok(None)
    }

    pub(super) fn initialise_static(&mut self, id: VariableId, items: Vec<Item>) -> Parsed<()> {
        if !self.unit[id].initial.is_empty() {
            return Err(Diagnostic::new(self.unit[id].span, format!("`{}` is defined twice", self.unit[id].name)));
        }
        let is_static = |variable: VariableId| matches!(self.unit[variable].storage, Storage::Static | Storage::Text);
        for Item { value, .. } in &items {
            let is_copy = self.unit.types.scalar(value.ty).is_none()
                && value.root().is_some_and(|variable| self.unit[variable].storage == Storage::Text);
            if !is_copy
                && evaluate(&self.unit, value, &mut |place| place.root().is_none_or(is_static).then_some(1)).is_none()
            {
                return Err(Diagnostic::new(value.span, "the first value of a global or a static must be a constant"));
            }
        }
        self.variable_mut(id).initial = items;
        Ok(())
    }

    fn variable_for(&mut self, declarator: &Declarator<'s>, specifiers: Specifiers) -> Parsed<VariableId> {
        let &Declarator { name, span, ty, .. } = declarator;
        let has_linkage = self.body.is_none() || specifiers.is_extern;
        let is_own = self.scope().names.contains_key(name);
        let library = self.scopes[0].names.get(name).copied().filter(|_| specifiers.is_extern);
        match self.linked(name, specifiers.is_static).or(library).filter(|_| has_linkage) {
            Some(Meaning::Variable(id)) => {
                if matches!(self.unit.types[self.unit[id].ty], Type::Array(_, Length::Open)) {
                    self.variable_mut(id).ty = ty;
                }
                return Ok(id);
            }
            _ if is_own => return Err(Diagnostic::new(span, format!("`{name}` is already declared"))),
            _ => {}
        }
        let storage = match () {
            () if specifiers.is_per_thread => Storage::PerThread,
            () if has_linkage || specifiers.is_static => Storage::Static,
            () => Storage::Local,
        };
        let id = self.add_variable(name, ty, span, storage);
        self.variable_mut(id).is_defined = storage == Storage::Local;
        if has_linkage && !specifiers.is_static {
            self.externals.insert(name, Meaning::Variable(id));
        }
        Ok(id)
    }

    pub(super) fn definition(&mut self, variable: VariableId, items: Option<Vec<Item>>) -> Parsed<Definition> {
        Ok(Definition { variable, items, size: self.size_of(self.unit[variable].ty, self.unit[variable].span)? })
    }
}
