//! Signatures, their hierarchy, and their fields with the constraints that these imply.

use smallscope_alloy_syntax::ast::{self, Binary, Binder, Multiplicity, Parents, Quantifier, SigQualifiers};
use smallscope_core::{Diagnostic, MAX_NESTING, Span};

use super::assist::Loss;
use super::names::{BUILTIN_SIGS, Declaration};
use super::paragraphs::refuse_repeats;
use super::{Resolved, Resolver};
use crate::model::*;

impl<'a> Resolver<'a> {
    pub(super) fn new_sig(&mut self, name: &str, path: &str, span: Span, qualifiers: SigQualifiers) -> SigId {
        let sig = SigId::from_index(self.model.sigs.len());
        self.model.sigs.push(Sig {
            name: name.to_owned(),
            path: path.to_owned(),
            span,
            qualifiers,
            kind: SigKind::Extreme,
            children: Vec::new(),
            ty: Type::of(&[sig]),
            always_exact: false,
            is_meta: false,
        });
        sig
    }

    pub(super) fn extend(&mut self, child: SigId, parent: SigId) {
        self.model.sigs[child.index()].kind = SigKind::Extends(parent);
        self.model.sigs[parent.index()].children.push(child);
    }

    pub(super) fn declare_builtin_sigs(&mut self) {
        for name in BUILTIN_SIGS {
            self.new_sig(name, "", Span::new(ROOT_FILE, 0..0), SigQualifiers::default());
        }
        self.extend(SigId::INT, SigId::UNIV);
        self.extend(SigId::SEQ_INT, SigId::INT);
        self.extend(SigId::STRING, SigId::UNIV);
    }

    pub(super) fn declare_sigs(&mut self, module: usize) -> Resolved<()> {
        let syntax = self.modules[module].syntax;
        let path = self.modules[module].path.clone();
        for (index, parameter) in syntax.parameters.iter().enumerate() {
            // The root module has no arguments: its parameters are plain signatures.
            let sig = self.modules[module].arguments.get(index).copied().unwrap_or_else(|| {
                let sig = self.new_sig(&parameter.name.text, &path, parameter.name.span, SigQualifiers::default());
                self.model.sigs[sig.index()].always_exact = parameter.exact;
                self.extend(sig, SigId::UNIV);
                sig
            });
            self.declare_once(module, &parameter.name, Declaration::Sig(sig), true)?;
        }
        for sig in &syntax.sigs {
            let id = self.new_sig(&sig.name.text, &path, sig.name.span, sig.qualifiers);
            let declared = self.declare_once(module, &sig.name, Declaration::Sig(id), sig.qualifiers.private);
            self.tolerate(declared, Loss::Name(&sig.name))?;
            self.sigs.push((id, module, sig));
        }
        for definition in &syntax.macros {
            refuse_repeats(&definition.parameters)?;
            self.declare_once(module, &definition.name, Declaration::Macro(definition, module), definition.private)?;
        }
        Ok(())
    }

    /// Gives each signature its parents, and leaves `self.sigs` with parents before children.
    pub(super) fn link_hierarchy(&mut self) -> Resolved<()> {
        let declared = std::mem::take(&mut self.sigs);
        for &(sig, module, syntax) in &declared {
            let linked = self.link(sig, module, &syntax.parents);
            if self.tolerate(linked, Loss::Parent(sig))?.is_none() {
                self.extend(sig, SigId::UNIV);
            }
        }
        let mut depths = vec![None; self.model.sigs.len()];
        for &(sig, ..) in &declared {
            self.order_sig(sig, &declared, &mut depths, &mut Vec::new())?;
        }
        Ok(())
    }

    fn link(&mut self, sig: SigId, module: usize, written: &Parents) -> Resolved<()> {
        match written {
            Parents::None => self.extend(sig, SigId::UNIV),
            Parents::Extends(name) => self.extend(sig, self.find_sig(module, name)?),
            Parents::In(names) | Parents::Equals(names) => {
                let parents = names.iter().map(|name| self.find_sig(module, name)).collect::<Resolved<_>>()?;
                let whole = matches!(written, Parents::Equals(_));
                self.model.sigs[sig.index()].kind = SigKind::Subset { parents, whole };
            }
        }
        Ok(())
    }

    /// Returns how many ancestors the signature has.
    fn order_sig(
        &mut self,
        sig: SigId,
        declared: &[(SigId, usize, &'a ast::Sig)],
        depths: &mut [Option<usize>],
        visiting: &mut Vec<SigId>,
    ) -> Resolved<usize> {
        let Ok(index) = declared.binary_search_by_key(&sig, |entry| entry.0) else { return Ok(0) };
        if let Some(depth) = depths[sig.index()] {
            return Ok(depth);
        }
        let syntax = declared[index].2;
        let error = |message: &str| Err(Diagnostic::new(syntax.name.span, format!("`{}` {message}", syntax.name)));
        let parents = match &self.model[sig].kind {
            SigKind::Subset { parents, .. } => parents.clone(),
            _ => self.model[sig].parent().into_iter().collect(),
        };
        if visiting.contains(&sig) {
            return error("is its own ancestor");
        }
        let mut depth = visiting.len();
        if depth <= MAX_NESTING {
            visiting.push(sig);
            let ancestors = parents.iter().map(|&parent| self.order_sig(parent, declared, depths, visiting));
            depth = 1 + ancestors.collect::<Resolved<Vec<_>>>()?.into_iter().max().unwrap_or(0);
            visiting.pop();
        }
        if depth > MAX_NESTING {
            return error(&format!("is in a hierarchy more than {MAX_NESTING} deep"));
        }
        if let Some(parent) = self.model[sig].parent() {
            if let (SigKind::Subset { .. }, Parents::Extends(name)) = (&self.model[parent].kind, &syntax.parents) {
                let message = format!("`{}` cannot extend a subset signature; declare it with `in`", syntax.name);
                return Err(Diagnostic::new(name.span, message));
            } else if parent.is_builtin() && parent != SigId::UNIV {
                return error("cannot extend a built-in signature; declare it with `in`");
            } else if self.model[parent].qualifiers.is_enum && syntax.qualifiers.multiplicity != Multiplicity::One {
                return error("cannot extend an enum");
            } else if self.model[parent].parent().is_some_and(|above| self.model[above].qualifiers.is_enum) {
                return error("cannot extend a member of an enum");
            }
        } else if syntax.qualifiers.is_abstract {
            return error("is a subset signature, so it cannot be abstract");
        } else if parents.iter().all(|&parent| parent == SigId::NONE) {
            return error("needs a parent other than `none`");
        } else {
            let merge = |ty: Type, &parent: &SigId| ty.merge(&self.model, &self.model[parent].ty);
            self.model.sigs[sig.index()].ty = parents.iter().fold(Type::default(), merge);
        }
        depths[sig.index()] = Some(depth);
        self.sigs.push(declared[index]);
        Ok(depth)
    }

    /// Starts on a paragraph inside a signature, and returns its `this`.
    pub(super) fn enter_sig(&mut self, module: usize, sig: SigId, span: Span) -> Resolved<VariableId> {
        self.enter(module);
        let this = self.new_variable("this", span, self.model[sig].ty.clone());
        self.bind_local("this", this)?;
        self.context.sig = Some((sig, this));
        Ok(this)
    }

    pub(super) fn declare_fields(&mut self, defined: bool) -> Resolved<()> {
        for (sig, module, syntax) in self.sigs.clone() {
            for decl in syntax.fields.iter().filter(|decl| decl.defined == defined) {
                let declared = self.field_declaration(sig, module, syntax, decl);
                self.tolerate(declared, Loss::Fields(&decl.names))?;
            }
        }
        Ok(())
    }

    fn field_declaration(&mut self, sig: SigId, module: usize, syntax: &ast::Sig, decl: &'a ast::Decl) -> Resolved<()> {
        let defined = decl.defined;
        let this = self.enter_sig(module, sig, decl.bound.span)?;
        self.context.in_field_bound = !defined;
        let bound = if defined { self.relation(&decl.bound) } else { self.bound(&decl.bound) }?;
        if defined && (decl.disjoint || decl.disjoint_images || decl.mutable) {
            return Err(Diagnostic::new(decl.names[0].span, "a defined field cannot be `disj` or `var`"));
        }
        let ty = self.model[sig].ty.product(&self.model, &self.model[bound].ty);
        if !defined && !ty.has_tuples() {
            let message = format!("the field `{}` could hold nothing, as its bound is always empty", decl.names[0]);
            return Err(Diagnostic::new(decl.names[0].span.to(decl.bound.span), message));
        }
        let private = decl.private || syntax.qualifiers.private;
        let mut fields = Vec::new();
        for name in &decl.names {
            self.refuse_clash(sig, module, name)?;
            let span = name.span;
            let ty = ty.clone();
            let mutable = decl.mutable;
            let field = Field { name: name.text.clone(), span, sig, ty, private, mutable, this, bound, defined };
            fields.push(self.new_field(module, field));
        }
        if !defined {
            self.constrain_fields(&fields, decl)?;
        }
        Ok(())
    }

    pub(super) fn new_field(&mut self, module: usize, field: Field) -> FieldId {
        let id = FieldId::from_index(self.model.fields.len());
        self.declare(module, field.name.clone(), Declaration::Field(id), field.private);
        self.model.fields.push(field);
        id
    }

    fn refuse_clash(&self, sig: SigId, module: usize, name: &ast::Name) -> Resolved<()> {
        for declaration in self.find(module, &name.text) {
            if let Declaration::Field(other) = declaration
                && let owner = &self.model[self.model[other].sig]
                && owner.ty.overlaps(&self.model, &self.model[sig].ty)
            {
                let overlap = if self.model[other].sig == sig { "" } else { ", and the two signatures overlap" };
                let message = format!("`{}` already has a field `{name}`{overlap}", owner.name);
                return Err(Diagnostic::new(name.span, message));
            }
        }
        Ok(())
    }

    /// `all variables: sig | body`
    pub(super) fn for_all(&mut self, group: VariableGroup, sig: SigId, body: ExprId, span: Span) -> Resolved<ExprId> {
        let bindings = self.model.new_bindings(vec![group]);
        let bound = self.build(Op::Sig(sig), &[], span)?;
        self.build(Op::Bind(Binder::Quantifier(Quantifier::All), bindings), &[bound, body], span)
    }

    /// Adds the facts that one declaration of fields stands for.
    fn constrain_fields(&mut self, fields: &[FieldId], decl: &ast::Decl) -> Resolved<()> {
        let Field { sig, this, mut bound, span, .. } = self.model[fields[0]];
        if !self.model.has_multiplicity(bound) && self.model.binds_one_atom(bound) {
            bound = self.build(Op::Declared(Multiplicity::One), &[bound], span)?;
        }
        let mut relations = Vec::new();
        let mut constraints = Vec::new();
        for &field in fields {
            let relation = self.build(Op::Field(field), &[], span)?;
            let image = |resolver: &mut Self, variable| {
                let atom = resolver.build(Op::Variable(variable), &[], span)?;
                resolver.build(Op::JOIN, &[atom, relation], span)
            };
            let own = image(self, this)?;
            let bounded = self.build(Op::IN, &[own, bound], span)?;
            constraints.push(self.for_all(
                VariableGroup { variables: vec![this], disjoint: false },
                sig,
                bounded,
                span,
            )?);
            let owners = self.build(Op::Sig(sig), &[], span)?;
            let owned = self.build(Op::Binary(Binary::DomainRestriction), &[owners, relation], span)?;
            constraints.push(self.build(Op::IN, &[relation, owned], span)?);
            if decl.disjoint_images {
                let that = self.new_variable("that", span, self.model[sig].ty.clone());
                let other = image(self, that)?;
                let apart = self.build(Op::Disjoint, &[own, other], span)?;
                let pair = VariableGroup { variables: vec![this, that], disjoint: true };
                constraints.push(self.for_all(pair, sig, apart, span)?);
            }
            relations.push(relation);
        }
        if decl.disjoint && relations.len() > 1 {
            constraints.push(self.build(Op::Disjoint, &relations, span)?);
        }
        let body = self.build(Op::And, &constraints, span)?;
        self.model.facts.push(Formula { name: decl.names[0].text.clone(), body, invariant: true });
        Ok(())
    }
}
