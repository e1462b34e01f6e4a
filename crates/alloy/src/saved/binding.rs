//! A saved instance as one of a model. Signatures and fields are matched by name, and all of the model's must be there.

use rustc_hash::FxHashMap;
use smallscope_core::{Budget, Diagnostic, Stop};

use super::{Saved, SavedRelation, string_atom_name};
use crate::model::{Model, SigId, TextId, Type};
use crate::{Atom, Bounds, Derived, Instance, Lasso, Role, Scene, State, Tuples};

pub(crate) enum Unbound {
    /// Its span is in the saved file, and not in the model.
    Invalid(Diagnostic),
    Stopped(Stop),
}

impl From<Stop> for Unbound {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}

impl Saved {
    pub fn scene(&self, model: &Model, budget: &Budget) -> Result<Scene, Unbound> {
        let lacking = |name: String| {
            let message = format!("this instance has no value for `{name}`, which the model declares");
            Unbound::Invalid(Diagnostic::new(self.span, message))
        };
        let by_name: FxHashMap<_, _> =
            self.relations.iter().map(|each| ((owner_of(each), &*each.name), each)).collect();
        let mut sigs = Vec::new();
        for sig in model.declared_sigs() {
            let label = model[sig].label();
            sigs.push((sig, *by_name.get(&(None, &*label)).ok_or_else(|| lacking(label.clone()))?));
        }
        let mut fields = Vec::new();
        for field in &model.fields {
            let owner = model[field.sig].label();
            let arity = field.ty.arity().unwrap_or(2);
            let saved = by_name.get(&(Some(&*owner), &*field.name)).copied().filter(|saved| saved.arity == arity);
            // The Analyzer leaves out a field that can hold nothing.
            if saved.is_none() && field.ty.has_tuples() {
                return Err(lacking(format!("{owner} <: {}", field.name)));
            }
            fields.push((arity, saved));
        }

        let (bounds, atoms) = self.universe(model, &sigs, budget)?;
        let encoder = Encoder { bounds: &bounds, atoms: atoms.iter().map(String::as_str).zip(0..).collect() };
        let mut states = Vec::new();
        for state in 0..self.state_count {
            budget.poll()?;
            let mut values = vec![Tuples::collect(1, []); model.sigs.len()];
            for sig in [SigId::INT, SigId::SEQ_INT, SigId::STRING] {
                values[sig.index()] = Tuples::collect(1, bounds[sig].upper.iter().map(|&atom| atom.into()));
            }
            for &(sig, saved) in &sigs {
                values[sig.index()] = encoder.value(saved, state)?;
            }
            let members = model[SigId::UNIV].children.iter().flat_map(|sig| &values[sig.index()].tuples);
            values[SigId::UNIV.index()] = Tuples::collect(1, members.copied());
            budget.hold(2 * self.state_count * size_of_val(&values[SigId::UNIV.index()].tuples[..]))?;
            let fields = fields.iter().map(|&(arity, saved)| match saved {
                Some(saved) => encoder.value(saved, state),
                None => Ok(Tuples::collect(arity, [])),
            });
            states.push(State { sigs: values, fields: fields.collect::<Result<_, _>>()? });
        }
        let derived = self.skolems(model, &encoder);
        let State { sigs, fields } = states.remove(0);
        let lasso = self.loop_start.map(|loop_start| Lasso { later: states, loop_start });
        let instance = Instance { sigs, fields, witnesses: Vec::new(), lasso };
        Ok(Scene { bounds, instance, atoms, derived, notes: Vec::new() })
    }

    /// With the name of each atom.
    fn universe(
        &self,
        model: &Model,
        sigs: &[(SigId, &SavedRelation)],
        budget: &Budget,
    ) -> Result<(Bounds, Vec<String>), Unbound> {
        let mut names: Vec<String> = Vec::new();
        let mut numbers: FxHashMap<&str, Atom> = FxHashMap::default();
        let mut members = Vec::new();
        for &(sig, saved) in sigs.iter().filter(|(sig, _)| model[*sig].parent().is_some()) {
            let mut atoms = Vec::new();
            for name in saved.values.iter().flatten().flatten() {
                atoms.push(*numbers.entry(name).or_insert_with(|| {
                    names.push(name.clone());
                    names.len() as Atom - 1
                }));
            }
            atoms.sort_unstable();
            atoms.dedup();
            members.push((sig, atoms));
        }
        let literals: FxHashMap<String, TextId> =
            model.texts.iter().map(|text| string_atom_name(text)).zip((0..).map(TextId::from_index)).collect();
        let strings = self.strings.iter().map(|name| literals.get(name).copied()).collect();
        let numbers = (self.bit_width, self.longest_sequence);
        let bounds = Bounds::of_atoms(model, (names.len() as Atom, members), numbers, strings, budget)?;
        names.extend(bounds.integers.clone().filter_map(|atom| bounds.integer(atom)).map(|value| value.to_string()));
        names.extend(self.strings.iter().cloned());
        Ok((bounds, names))
    }

    /// One that has an atom from outside the model's signatures cannot be named in a query.
    fn skolems(&self, model: &Model, encoder: &Encoder<'_>) -> Vec<Derived> {
        let sigs = (0..model.sigs.len()).map(SigId::from_index).filter(|&sig| model[sig].parent().is_some());
        let by_label: FxHashMap<String, SigId> = sigs.map(|sig| (model[sig].label(), sig)).collect();
        let column = |label: &String| by_label.get(label).copied().unwrap_or(SigId::UNIV);
        let skolems = self.relations.iter().filter(|each| matches!(each.role, Role::Witness | Role::Function));
        let derived = skolems.filter_map(|saved| {
            let values = (0..self.state_count).map(|state| encoder.value(saved, state).ok()).collect::<Option<_>>()?;
            let ty = Type::from_products(model, saved.types.iter().map(|product| product.iter().map(column).collect()));
            Some(Derived { name: saved.name.clone(), role: saved.role.clone(), ty, values })
        });
        derived.collect()
    }
}

/// A skolem has one that no signature can be called.
fn owner_of(relation: &SavedRelation) -> Option<&str> {
    match &relation.role {
        Role::Sig | Role::Subset => None,
        Role::Field(owner) => Some(owner),
        Role::Witness | Role::Function => Some(""),
    }
}

struct Encoder<'a> {
    bounds: &'a Bounds,
    atoms: FxHashMap<&'a str, Atom>,
}

impl Encoder<'_> {
    fn value(&self, saved: &SavedRelation, state: usize) -> Result<Tuples, Unbound> {
        let invalid =
            |fault: String| Unbound::Invalid(Diagnostic::new(saved.span, format!("`{}` {fault}", saved.name)));
        if saved.arity > self.bounds.greatest_arity() {
            return Err(invalid("has too many columns to be evaluated".to_owned()));
        }
        let atom = |name: &String| {
            let unknown = || invalid(format!("has the atom `{name}`, which is in no signature of the model"));
            self.atoms.get(name.as_str()).copied().ok_or_else(unknown)
        };
        let mut tuples = Vec::new();
        for tuple in &saved.values[state] {
            tuples.push(self.bounds.tuple(tuple.iter().map(atom).collect::<Result<Vec<_>, _>>()?));
        }
        Ok(Tuples::collect(saved.arity, tuples))
    }
}
