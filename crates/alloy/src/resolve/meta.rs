//! The meta model: an atom `A$` for each signature and `A$f` for each field, made only if a name mentions `$`.

use smallscope_alloy_syntax::ast::{self, Binary, Binder, Multiplicity, Quantifier, SigQualifiers};
use smallscope_core::Span;

use super::names::Declaration;
use super::{Resolved, Resolver};
use crate::model::*;

pub(super) struct Meta {
    /// `sig$` and `field$`.
    roots: [SigId; 2],
}

const NOWHERE: Span = Span { file: ROOT_FILE, start: 0, end: 0 };

impl<'a> Resolver<'a> {
    pub(super) fn declare_meta(&mut self) -> Resolved<()> {
        if !self.files.iter().any(|file| file.syntax.uses_meta) {
            return Ok(());
        }
        let root = SigQualifiers { is_abstract: true, ..SigQualifiers::default() };
        let roots = ["sig$", "field$"].map(|name| self.meta_sig(0, name.to_owned(), root, Some(SigId::UNIV)));
        self.meta = Some(Meta { roots });
        let declared_fields: Vec<FieldId> = self.model.field_ids().collect();
        let mut sig_atoms = Vec::new();
        let mut field_atoms = Vec::new();
        let mut by_mutability = [Vec::new(), Vec::new()];
        for (sig, module, syntax) in self.sigs.clone() {
            let one = |private| SigQualifiers { multiplicity: Multiplicity::One, private, ..SigQualifiers::default() };
            let atom =
                self.meta_sig(module, format!("{}$", syntax.name), one(syntax.qualifiers.private), Some(roots[0]));
            self.meta_field(module, atom, "value", &[Op::Sig(sig)])?;
            by_mutability[usize::from(syntax.qualifiers.mutable)].push(atom);
            sig_atoms.push((sig, module, atom));
            for &field in &declared_fields {
                let Field { ref name, sig: owner, private, mutable, .. } = self.model[field];
                if owner == sig {
                    let atom = self.meta_sig(module, format!("{}${name}", syntax.name), one(private), Some(roots[1]));
                    self.meta_field(module, atom, "value", &[Op::Field(field)])?;
                    by_mutability[usize::from(mutable)].push(atom);
                    field_atoms.push((sig, atom));
                }
            }
        }
        for &(sig, module, atom) in &sig_atoms {
            let fields_of = |fits: &dyn Fn(SigId) -> bool| -> Vec<Op> {
                field_atoms.iter().filter(|(owner, _)| fits(*owner)).map(|(_, atom)| Op::Sig(*atom)).collect()
            };
            let fields = fields_of(&|owner| owner == sig);
            let subfields = fields_of(&|owner| self.model.ancestors(owner).any(|ancestor| ancestor == sig));
            let parents = sig_atoms.iter().filter(|(other, ..)| self.model[sig].parent() == Some(*other));
            let parent: Vec<Op> = parents.map(|(.., atom)| Op::Sig(*atom)).collect();
            self.meta_field(module, atom, "fields", &fields)?;
            self.meta_field(module, atom, "subfields", &subfields)?;
            self.meta_field(module, atom, "parent", &parent)?;
        }
        for (name, parents) in ["static$", "var$"].into_iter().zip(by_mutability) {
            let sig = self.meta_sig(0, name.to_owned(), SigQualifiers::default(), None);
            let products = parents.iter().chain([&SigId::NONE]).map(|&atom| smallvec::smallvec![atom]);
            self.model.sigs[sig.index()].ty = Type::from_products(&self.model, products);
            self.model.sigs[sig.index()].kind = SigKind::Subset { parents, whole: true };
        }
        Ok(())
    }

    fn meta_sig(&mut self, module: usize, name: String, qualifiers: SigQualifiers, parent: Option<SigId>) -> SigId {
        let sig = self.new_sig(&name, &self.modules[module].path.clone(), NOWHERE, qualifiers);
        self.model.sigs[sig.index()].is_meta = true;
        parent.into_iter().for_each(|parent| self.extend(sig, parent));
        self.declare(module, name, Declaration::Sig(sig), qualifiers.private);
        sig
    }

    fn union_of(&mut self, parts: &[ExprId], span: Span) -> Resolved<ExprId> {
        match parts {
            [] => self.build(Op::Sig(SigId::NONE), &[], span),
            [only] => Ok(*only),
            _ => {
                let (left, right) = parts.split_at(parts.len() / 2);
                let halves = [self.union_of(left, span)?, self.union_of(right, span)?];
                self.build(Op::Binary(Binary::Union), &halves, span)
            }
        }
    }

    /// Defines a field of a meta atom as the union of `parts`.
    fn meta_field(&mut self, module: usize, sig: SigId, name: &str, parts: &[Op]) -> Resolved<()> {
        let parts = parts.iter().map(|&part| self.build(part, &[], NOWHERE)).collect::<Resolved<Vec<_>>>()?;
        let bound = self.union_of(&parts, NOWHERE)?;
        let this = self.new_variable("this", NOWHERE, self.model[sig].ty.clone());
        let ty = self.model[sig].ty.product(&self.model, &self.model[bound].ty);
        let name = name.to_owned();
        let private = self.model[sig].qualifiers.private;
        self.new_field(
            module,
            Field { name, span: NOWHERE, sig, ty, private, mutable: false, this, bound, defined: true },
        );
        Ok(())
    }

    /// The meta atoms that a variable may stand for, if its binder is one that is unrolled.
    pub(super) fn meta_atoms(&self, binder: Binder, bound: ExprId) -> Option<Vec<SigId>> {
        let model = &self.model;
        let roots = self.meta.as_ref()?.roots;
        let ty = &model[bound].ty;
        let is_meta = ty.is_within(model, &model[roots[0]].ty.merge(model, &model[roots[1]].ty));
        let unrolls = matches!(binder, Binder::Comprehension | Binder::Quantifier(Quantifier::All | Quantifier::Some));
        let atoms =
            roots.iter().flat_map(|&root| &model[root].children).filter(|&&atom| model[atom].ty.overlaps(model, ty));
        (is_meta && unrolls && model.binds_one_atom(bound)).then(|| atoms.copied().collect())
    }

    /// Resolves the body once per atom, so that `x.value` has a type of its own each time.
    pub(super) fn unroll(
        &mut self,
        binder: Binder,
        name: &'a ast::Name,
        bound: ExprId,
        atoms: &[SigId],
        body: &'a ast::Expr,
        span: Span,
    ) -> Resolved<ExprId> {
        let range = if matches!(self.model[bound].op, Op::Declared(_)) { self.model[bound].operands[0] } else { bound };
        let was_in_mark = std::mem::replace(&mut self.context.in_mark, true);
        let mut cases = Vec::new();
        for &atom in atoms {
            let atom = self.build(Op::Sig(atom), &[], span)?;
            let local = self.finished(atom);
            self.context.locals.push((&name.text, local));
            let parts = [self.build(Op::IN, &[atom, range], span)?, self.formula(body)?];
            cases.push(match binder {
                Binder::Quantifier(Quantifier::All) => self.build(Op::Binary(Binary::Implies), &parts, span)?,
                Binder::Quantifier(_) => self.build(Op::And, &parts, span)?,
                _ => {
                    let operands = [self.build(Op::And, &parts, span)?, atom, self.union_of(&[], span)?];
                    self.build(Op::IfElse, &operands, span)?
                }
            });
        }
        self.context.in_mark = was_in_mark;
        let whole = match binder {
            Binder::Quantifier(Quantifier::All) => self.build(Op::And, &cases, span)?,
            Binder::Quantifier(_) => self.build(Op::Or, &cases, span)?,
            _ => self.union_of(&cases, span)?,
        };
        self.build(Op::Expansion, &[whole], span)
    }
}
