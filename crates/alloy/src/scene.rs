//! An instance with all that is shown of it: the names of its atoms, its witnesses, and the values of functions.

use smallscope_core::Budget;

use crate::eval::{Course, Sighting, function_course, sightings};
use crate::model::{Command, Function, FunctionId, Model, Type, VariableId};
use crate::{Bounds, Instance, NamedInstance, NamedRelation, Options, Role, Tuples};

/// The effort for the witnesses of a trace, for one function and for all. Each is some tenths of a second's.
const WITNESS_POLLS: u64 = 2000;
const FUNCTION_POLLS: u64 = 500;
const ALL_FUNCTIONS_POLLS: u64 = 2000;

pub struct Scene {
    pub bounds: Bounds,
    pub instance: Instance,
    /// Indexed by atom.
    pub atoms: Vec<String>,
    pub derived: Vec<Derived>,
    /// What could not be shown, or is shown otherwise than it was found.
    pub notes: Vec<String>,
}

/// A relation that is neither a signature nor a field. The Alloy Analyzer calls them all skolems.
pub struct Derived {
    /// Starts with `$`. No two of a scene have the same.
    pub name: String,
    pub role: Role,
    pub ty: Type,
    /// One for each state.
    pub values: Vec<Tuples>,
}

impl Scene {
    /// With the solver's witnesses alone.
    pub fn bare(model: &Model, bounds: &Bounds, instance: &Instance) -> Self {
        let mut scene = Self {
            bounds: bounds.clone(),
            instance: instance.clone(),
            atoms: instance.atom_names(model, bounds),
            derived: Vec::new(),
            notes: Vec::new(),
        };
        for witness in &instance.witnesses {
            let Some(prefix) = &witness.prefix else { continue };
            for (variable, value) in &witness.values {
                scene.add_witness(model, prefix, *variable, vec![value.clone(); instance.state_count()]);
            }
        }
        scene
    }

    /// Also with the other witnesses of a trace, and with the user's functions that have no parameters.
    pub fn full(
        model: &Model,
        command: &Command,
        (bounds, instance): (&Bounds, &Instance),
        options: Options,
        budget: &Budget,
    ) -> Self {
        let mut notes = Vec::new();
        let sightings = sightings(model, command, bounds, instance, options, &budget.at_most(WITNESS_POLLS));
        let sightings = sightings.unwrap_or_else(|_| {
            notes.push("The witnesses under temporal operators are not shown: finding them takes too long.".to_owned());
            Vec::new()
        });
        let mut courses: Vec<(&Function, Course)> = Vec::new();
        let budget = budget.at_most(ALL_FUNCTIONS_POLLS);
        for id in shown_functions(model) {
            let function = &model[id];
            match function_course(model, id, bounds, instance, options.unrolls, &budget.at_most(FUNCTION_POLLS)) {
                Ok(course) => courses.push((function, course)),
                Err(cause) => notes.push(format!("`${}{}` is not shown: {cause}.", function.path, function.name)),
            }
        }

        let needed = sightings.iter().map(Sighting::states_needed).chain(courses.iter().map(|each| each.1.len()));
        let length = needed.fold(instance.state_count(), usize::max);
        if length > instance.state_count() {
            notes.push(format!(
                "The trace is shown with {length} states in place of {}, as a witness or a function depends on its past.",
                instance.state_count()
            ));
        }
        let mut scene =
            Self { notes, ..Self::bare(model, bounds, &instance.unrolled(length - instance.state_count())) };
        for sighting in &sightings {
            for (variable, values) in sighting.values(length) {
                scene.add_witness(model, &sighting.prefix, variable, values);
            }
        }
        for (function, course) in courses {
            let values = (0..length).map(|position| course.at(position).clone()).collect();
            let name = format!("${}{}", function.path, function.name);
            scene.add(Derived { name, role: Role::Function, ty: model[function.body].ty.clone(), values });
        }
        scene
    }

    fn add_witness(&mut self, model: &Model, prefix: &str, variable: VariableId, values: Vec<Tuples>) {
        let name = format!("${prefix}{}", model[variable].name);
        self.add(Derived { name, role: Role::Witness, ty: model[variable].ty.clone(), values });
    }

    fn add(&mut self, mut derived: Derived) {
        while self.derived.iter().any(|taken| taken.name == derived.name) {
            derived.name.push('"');
        }
        self.derived.push(derived);
    }

    pub fn tuples(&self, value: &Tuples) -> Vec<Vec<String>> {
        value.tuples.iter().map(|&tuple| self.bounds.named(tuple, value.arity, &self.atoms)).collect()
    }

    pub fn named(&self, model: &Model) -> NamedInstance {
        let mut named = self.instance.declared(model, &self.bounds, &self.atoms);
        for Derived { name, role, values, .. } in &self.derived {
            let mutable = values.iter().any(|value| *value != values[0]);
            for (relations, value) in named.states.iter_mut().zip(values) {
                let tuples = self.tuples(value);
                let arity = value.arity;
                relations.push(NamedRelation { name: name.clone(), role: role.clone(), mutable, arity, tuples });
            }
        }
        named
    }
}

/// In the order of the text.
fn shown_functions(model: &Model) -> Vec<FunctionId> {
    let is_shown = |&id: &FunctionId| {
        let function = &model[id];
        function.parameters.is_empty()
            && function.result.is_some()
            && !function.private
            && model[function.body].ty.has_tuples()
            && model.module_in(function.span.file).is_some()
    };
    let mut shown: Vec<FunctionId> = (0..model.functions.len()).map(FunctionId::from_index).filter(is_shown).collect();
    smallscope_core::order_by(&mut shown, |&id| (model[id].span.file, model[id].span.start));
    shown
}

/// What the names of the witnesses in a paragraph start with. One without a name of its own gives none.
pub(crate) fn witness_prefix(paragraph: &str) -> String {
    let is_name = paragraph.chars().all(|each| each.is_alphanumeric() || "_'\"/".contains(each));
    if is_name && !paragraph.starts_with('"') { format!("{paragraph}_") } else { String::new() }
}
