//! Instances as plain sets of tuples, and the names under which they are shown.

use crate::load::library;
use crate::model::{ExprId, Field, Model, SigId, VariableId};
use crate::{Atom, Bounds, Scene};

/// Tuples packed as [`Bounds`] says, in rising order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tuples {
    pub arity: usize,
    pub tuples: Vec<u64>,
}

#[derive(Clone, Debug, Default)]
pub struct Instance {
    /// Indexed by signature, the built-in ones included.
    pub sigs: Vec<Tuples>,
    /// Indexed by field.
    pub fields: Vec<Tuples>,
    pub witnesses: Vec<Witness>,
    /// The rest of a trace, of which the above are the first state.
    pub lasso: Option<Lasso>,
}

#[derive(Clone, Debug, Default)]
pub struct Lasso {
    pub later: Vec<State>,
    /// The state that follows the last. The first is 0.
    pub loop_start: usize,
}

#[derive(Clone, Debug, Default)]
pub struct State {
    pub sigs: Vec<Tuples>,
    pub fields: Vec<Tuples>,
}

/// Values that the solver chose for the variables of an existential quantifier.
#[derive(Clone, Debug)]
pub struct Witness {
    pub binder: ExprId,
    pub values: Vec<(VariableId, Tuples)>,
    /// What its names start with, if it is shown.
    pub prefix: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Role {
    Sig,
    Subset,
    /// With the name of its signature.
    Field(String),
    Witness,
    /// A function without parameters.
    Function,
}

#[derive(Clone, Debug)]
pub struct NamedRelation {
    pub name: String,
    pub role: Role,
    pub mutable: bool,
    pub arity: usize,
    pub tuples: Vec<Vec<String>>,
}

/// An instance as it is shown.
#[derive(Clone, Debug)]
pub struct NamedInstance {
    /// In each: every signature followed by its fields, then witnesses and functions. What the library keeps private is left out.
    pub states: Vec<Vec<NamedRelation>>,
    /// Of a trace.
    pub loop_start: Option<usize>,
    pub orders: Vec<Order>,
}

/// What `util/ordering` has made of a signature.
#[derive(Clone, Debug)]
pub struct Order {
    /// The aliases that lead to the module.
    pub path: String,
    /// Each atom with the next.
    pub pairs: Vec<Vec<String>>,
}

impl Model {
    /// The meta signatures are not, nor is what the library keeps private.
    pub(crate) fn is_shown(&self, id: SigId) -> bool {
        let sig = &self[id];
        let is_internal = sig.qualifiers.private && library::holds(&self.sources[sig.span.file].name);
        !sig.is_meta && !is_internal
    }
}

impl Instance {
    pub fn state_count(&self) -> usize {
        1 + self.lasso.as_ref().map_or(0, |lasso| lasso.later.len())
    }

    /// Which state stands at a position of the infinite word.
    pub fn state_at(&self, position: usize) -> usize {
        self.lasso.as_ref().map_or(0, |&Lasso { loop_start, .. }| {
            let inside = position.checked_sub(loop_start);
            inside.map_or(position, |inside| loop_start + inside % (self.state_count() - loop_start))
        })
    }

    /// The same infinite word, with a loop that starts this many states later.
    pub(crate) fn unrolled(&self, more: usize) -> Self {
        let mut unrolled = self.clone();
        if let Some(lasso) = &mut unrolled.lasso {
            let states = (self.state_count()..).take(more).map(|position| self.state(position));
            lasso.later.extend(states.map(|(sigs, fields)| State { sigs: sigs.to_vec(), fields: fields.to_vec() }));
            lasso.loop_start += more;
        }
        unrolled
    }

    /// The signatures and the fields at a position of the infinite word.
    pub fn state(&self, position: usize) -> (&[Tuples], &[Tuples]) {
        let index = self.state_at(position);
        let later = self.lasso.as_ref().zip(index.checked_sub(1)).map(|(lasso, index)| &lasso.later[index]);
        later.map_or((&self.sigs, &self.fields), |state| (&state.sigs, &state.fields))
    }

    /// How often the Alloy Analyzer enumerates this instance. It holds a parent signature as its children and a
    /// remainder, and lets an atom of a child be in the remainder or not.
    pub fn repetitions_in_alloy(&self, model: &Model, bounds: &Bounds) -> u64 {
        let open_atoms = model.declared_sigs().map(|child| match model[child].parent() {
            Some(parent) if !parent.is_builtin() && !model[parent].qualifiers.is_abstract => {
                let is_open = |atom: &&u64| bounds[parent].lower.binary_search(&(**atom as Atom)).is_err();
                self.sigs[child.index()].tuples.iter().filter(is_open).count() as u32
            }
            _ => 0,
        });
        2u64.saturating_pow(open_atoms.sum())
    }

    /// Each atom's most specific declared signature, or `univ` if it has none.
    pub fn owners(&self, model: &Model, bounds: &Bounds) -> Vec<SigId> {
        let mut owners = vec![SigId::UNIV; bounds.atom_count() as usize];
        for sig in model.declared_sigs().filter(|&sig| model[sig].parent().is_some()) {
            for &atom in (0..self.state_count()).flat_map(|state| &self.state(state).0[sig.index()].tuples) {
                if model.is_within(sig, owners[atom as usize]) {
                    owners[atom as usize] = sig;
                }
            }
        }
        owners
    }

    /// Each atom is named after its most specific signature, and numbered from zero within it.
    pub fn atom_names(&self, model: &Model, bounds: &Bounds) -> Vec<String> {
        let mut counts = vec![0; model.sigs.len()];
        let mut padding = (0..).map(|number| format!("\"String{number}\"")).filter(|text| !model.texts.contains(text));
        let name = |(atom, owner): (Atom, SigId)| {
            if let Some(value) = bounds.integer(atom) {
                return value.to_string();
            }
            if let Some(index) = atom.checked_sub(bounds.integers.end) {
                let literal = bounds.strings[index as usize].map(|text| model[text].clone());
                return literal.or_else(|| padding.next()).unwrap_or_default();
            }
            counts[owner.index()] += 1;
            format!("{}${}", model[owner].label(), counts[owner.index()] - 1)
        };
        (0..).zip(self.owners(model, bounds)).map(name).collect()
    }

    pub fn named(&self, model: &Model, bounds: &Bounds) -> NamedInstance {
        Scene::bare(model, bounds, self).named(model)
    }

    /// Its signatures and fields alone.
    pub(crate) fn declared(&self, model: &Model, bounds: &Bounds, names: &[String]) -> NamedInstance {
        let states = (0..self.state_count()).map(|state| self.named_in(model, bounds, names, state)).collect();
        let is_order = |field: &Field| {
            field.name == "Next" && library::module_of(&model.sources[field.span.file].name) == Some("util/ordering")
        };
        let orders =
            model.fields.iter().zip(&self.fields).filter(|(field, _)| is_order(field)).map(|(field, value)| Order {
                path: model[field.sig].path.clone(),
                pairs: value.tuples.iter().map(|&tuple| bounds.named(tuple, value.arity, names).split_off(1)).collect(),
            });
        NamedInstance {
            states,
            loop_start: self.lasso.as_ref().map(|lasso| lasso.loop_start),
            orders: orders.collect(),
        }
    }

    fn named_in(&self, model: &Model, bounds: &Bounds, names: &[String], state: usize) -> Vec<NamedRelation> {
        let (sigs, fields) = self.state(state);
        let relation = |name: String, role: Role, mutable: bool, value: &Tuples| {
            let tuples = value.tuples.iter().map(|&tuple| bounds.named(tuple, value.arity, names)).collect();
            NamedRelation { name, role, mutable, arity: value.arity, tuples }
        };
        let mut relations = Vec::new();
        for id in model.declared_sigs().filter(|&id| model.is_shown(id)) {
            let sig = &model[id];
            let role = if sig.parent().is_some() { Role::Sig } else { Role::Subset };
            relations.push(relation(sig.label(), role, sig.qualifiers.mutable, &sigs[id.index()]));
            for (field, value) in model.fields.iter().zip(fields).filter(|(field, _)| field.sig == id) {
                relations.push(relation(field.name.clone(), Role::Field(sig.label()), field.mutable, value));
            }
        }
        relations
    }
}
