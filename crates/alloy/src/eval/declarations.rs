//! What declarations demand: the hierarchy of signatures, scopes, defined fields and multiplicities.

use smallscope_alloy_syntax::ast::{Binary, Multiplicity, Quantifier, Unary};
use smallscope_core::Stop;

use super::{Evaluator, Stance};
use crate::Tuples;
use crate::model::{ExprId, Op, SigId, SigKind};

pub(super) fn is_counted(word: Quantifier, count: usize) -> bool {
    match word {
        Quantifier::All => true,
        Quantifier::No => count == 0,
        Quantifier::Some => count >= 1,
        Quantifier::Lone => count <= 1,
        Quantifier::One => count == 1,
    }
}

fn has_multiplicity(tuples: &Tuples, multiplicity: Multiplicity) -> bool {
    multiplicity.test().is_none_or(|word| is_counted(word, tuples.tuples.len()))
}

impl Evaluator<'_> {
    pub(super) fn respects_declarations(&mut self, stance: Stance) -> Result<bool, Stop> {
        for (field, value) in self.model.fields.iter().zip(self.fields()).filter(|(field, _)| field.defined) {
            let mut tuples = Vec::new();
            for atom in self.sigs()[field.sig.index()].iter() {
                let this = Tuples::collect(1, [atom]);
                let image = self.with_values(&[field.this], vec![this.clone().into()], field.bound, stance.exact())?;
                tuples.extend(self.layout.product(&this, &self.set(&image)).tuples);
            }
            if tuples != value.tuples {
                return Ok(false);
            }
        }
        Ok((0..self.model.sigs.len()).all(|index| self.is_well_formed(SigId::from_index(index))))
    }

    /// What is not `var` never changes, and no atom ever moves from one signature to another that excludes it.
    pub(super) fn is_steady(&self, earlier: usize) -> bool {
        let model = self.model;
        let (sigs, fields) = self.instance.state(earlier);
        let mut constant =
            model.fields.iter().zip(fields.iter().zip(self.fields())).filter(|each| !each.0.mutable && !each.0.defined);
        let keeps_atoms = |sig: SigId| {
            let then = &sigs[sig.index()];
            let now = &self.sigs()[sig.index()];
            match model[sig].parent() {
                _ if !model[sig].qualifiers.mutable => then == now,
                Some(parent) if parent != SigId::UNIV => {
                    let stays =
                        |atom: u64| sigs[parent.index()].contains(atom) && self.sigs()[parent.index()].contains(atom);
                    then.filter(stays) == now.filter(stays)
                }
                _ => true,
            }
        };
        constant.all(|(_, (then, now))| then == now) && model.declared_sigs().all(keeps_atoms)
    }

    fn is_well_formed(&self, id: SigId) -> bool {
        let sig = &self.model[id];
        let atoms = &self.sigs()[id.index()];
        let bounds = &self.bounds[id];
        let members = |sigs: &[SigId]| sigs.iter().flat_map(|sig| self.sigs()[sig.index()].iter()).collect::<Vec<_>>();
        let in_children = members(&sig.children);
        let covered = Tuples::collect(1, in_children.iter().copied());
        let is_union = id == SigId::UNIV || (sig.qualifiers.is_abstract && !sig.children.is_empty());
        let is_placed = match &sig.kind {
            SigKind::Extreme => is_union || atoms.tuples.is_empty(),
            SigKind::Extends(_) => {
                atoms.tuples.len() <= bounds.most as usize
                    && bounds.lower.iter().all(|&atom| atoms.contains(atom.into()))
                    && atoms.iter().all(|atom| bounds.upper.binary_search(&(atom as u32)).is_ok())
            }
            SigKind::Subset { parents, whole } => {
                let allowed = Tuples::collect(1, members(parents));
                atoms.is_subset(&allowed) && (!whole || allowed.is_subset(atoms))
            }
        };
        is_placed
            && has_multiplicity(atoms, sig.qualifiers.multiplicity)
            && covered.tuples.len() == in_children.len()
            && covered.is_subset(atoms)
            && (!is_union || atoms.is_subset(&covered))
    }

    /// Whether a relation has the multiplicities that are written in `bound`.
    pub(super) fn has_multiplicities(
        &mut self,
        relation: &Tuples,
        bound: ExprId,
        stance: Stance,
    ) -> Result<bool, Stop> {
        let operands = &self.model[bound].operands;
        if !self.model.has_multiplicity(bound) {
            return Ok(true);
        }
        match self.model[bound].op {
            Op::Declared(multiplicity) => Ok(has_multiplicity(relation, multiplicity)),
            Op::Unary(Unary::SeqOf) => {
                let indices = &self.sigs()[SigId::SEQ_INT.index()];
                let used =
                    Tuples::collect(1, relation.iter().map(|tuple| self.layout.split(tuple, relation.arity - 1).0));
                Ok(indices.tuples.starts_with(&used.tuples)
                    && self.images_fit(relation, indices, Multiplicity::Lone, operands[0], stance)?)
            }
            Op::Binary(Binary::Product(before, after)) => {
                let sides = self.values(operands, stance)?;
                let domain = self.set(&sides[0]);
                let range = self.set(&sides[1]);
                let backwards = self.layout.rotate(relation, range.arity);
                Ok(self.images_fit(relation, &domain, after, operands[1], stance)?
                    && self.images_fit(&backwards, &range, before, operands[0], stance)?)
            }
            _ => self.has_multiplicities(relation, operands[0], stance),
        }
    }

    fn images_fit(
        &mut self,
        relation: &Tuples,
        domain: &Tuples,
        multiplicity: Multiplicity,
        range: ExprId,
        stance: Stance,
    ) -> Result<bool, Stop> {
        let arity = relation.arity - domain.arity;
        for source in domain.iter() {
            let image = Tuples::collect(arity, self.layout.image(relation, source, arity));
            if !has_multiplicity(&image, multiplicity) || !self.has_multiplicities(&image, range, stance)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
