//! An instance as a formula that holds in it alone, and a scope as text.

use std::collections::BTreeMap;

use smallscope_alloy::model::Scope;
use smallscope_alloy::{Model, NamedInstance, NamedRelation, Role};

/// Gives each atom a variable's name.
pub(crate) struct Pins<'a> {
    model: &'a Model,
    instance: &'a NamedInstance,
    /// By signature, then by atom.
    variables: BTreeMap<&'a str, BTreeMap<&'a str, String>>,
}

fn declared(state: &[NamedRelation]) -> impl Iterator<Item = &NamedRelation> {
    state.iter().filter(|relation| relation.role != Role::Witness)
}

fn name_of(relation: &NamedRelation) -> String {
    match &relation.role {
        Role::Field(owner) => format!("({owner} <: {})", relation.name),
        _ => relation.name.clone(),
    }
}

impl<'a> Pins<'a> {
    pub fn new(model: &'a Model, instance: &'a NamedInstance) -> Self {
        let relations = || instance.states.iter().flat_map(|state| declared(state));
        let mut variables: BTreeMap<&str, BTreeMap<&str, String>> = BTreeMap::new();
        let atoms =
            relations().flat_map(|relation| relation.tuples.iter().flatten()).filter(|atom| !atom.starts_with('"'));
        for (atom, (sig, number)) in atoms.filter_map(|atom| Some((atom, atom.rsplit_once('$')?))) {
            let mut name = format!("{}{number}", sig.replace('/', "_"));
            while relations().any(|relation| relation.name == name)
                || sig.ends_with(char::is_numeric) && !name.contains('_')
            {
                name = format!("{}_{number}", &name[..name.len() - number.len()]);
            }
            variables.entry(sig).or_default().insert(atom, name);
        }
        Self { model, instance, variables }
    }

    /// A relation's value, in the variables' names.
    pub fn value(&self, tuples: &[Vec<String>]) -> String {
        let spelled =
            |atom: &String| self.variables.values().find_map(|names| names.get(&atom[..])).unwrap_or(atom).clone();
        let tuples = tuples.iter().map(|tuple| tuple.iter().map(spelled).collect::<Vec<_>>().join(" -> "));
        tuples.collect::<Vec<_>>().join(" + ")
    }

    /// Holds just where every signature and field is as in the instance, and the `more` formulas hold at its start.
    pub fn formula(&self, more: &[String]) -> String {
        self.state(0, more, &mut Vec::new())
    }

    /// `bound` are the atoms that an earlier state has given their variables. One of a `var` signature may come later.
    fn state(&self, index: usize, more: &[String], bound: &mut Vec<&'a str>) -> String {
        let state = &self.instance.states[index];
        let is_present =
            |atom: &str| declared(state).any(|relation| relation.tuples.iter().flatten().any(|each| each == atom));
        let mut binders = String::new();
        for (sig, names) in &self.variables {
            let earlier: String =
                names.iter().filter(|each| bound.contains(each.0)).map(|each| format!(" - {}", each.1)).collect();
            let new: Vec<_> = names.iter().filter(|each| !bound.contains(each.0) && is_present(each.0)).collect();
            if !new.is_empty() {
                let list = new.iter().map(|each| each.1.as_str()).collect::<Vec<_>>().join(", ");
                binders += &format!("some {}{list}: {sig}{earlier} | ", if new.len() > 1 { "disj " } else { "" });
                bound.extend(new.iter().map(|each| *each.0));
            }
        }
        let equation = |relation: &NamedRelation| match &relation.tuples[..] {
            [] => format!("no {}", name_of(relation)),
            tuples => format!("{} = {}", name_of(relation), self.value(tuples)),
        };
        let mut lines: Vec<String> =
            declared(state).filter(|relation| index == 0 || relation.mutable).map(equation).collect();
        if index == 0 {
            lines.extend(self.orders());
        }
        lines.extend_from_slice(more);
        if self.instance.loop_start == Some(index) {
            let primes = "'".repeat(self.instance.states.len() - index);
            let mutable = declared(state).filter(|relation| relation.mutable).map(name_of);
            lines.extend(mutable.map(|name| format!("always {name}{primes} = {name}")));
        }
        if index + 1 < self.instance.states.len() {
            lines.push(format!("after ({})", self.state(index + 1, &[], bound)));
        }
        let indent = "  ".repeat(index + 1);
        format!("{binders}{{\n{indent}  {}\n{indent}}}", lines.join(&format!("\n{indent}  ")))
    }

    /// The order of each ordered signature, which the library keeps in relations of its own.
    fn orders(&self) -> impl Iterator<Item = String> {
        self.instance.orders.iter().filter(|order| !order.pairs.is_empty()).map(|order| {
            let is_named = self.model.modules[0].qualifier(&order.path).is_some() && !order.path.contains('$');
            format!("{}next = {}", if is_named { &order.path } else { "" }, self.value(&order.pairs))
        })
    }
}

/// What follows the formula of a command that has this scope.
pub(crate) fn scope_text(model: &Model, scope: &Scope) -> String {
    let exactly = |is_exact: bool| if is_exact { "exactly " } else { "" };
    let sigs =
        scope.sigs.iter().map(|each| format!("{}{} {}", exactly(each.exact), each.size, model[each.sig].label()));
    let steps = scope.steps.map(|steps| match steps {
        (least, u32::MAX) => format!("{least}.. steps"),
        (1, most) => format!("{most} steps"),
        (least, most) => format!("{least}..{most} steps"),
    });
    let others = [
        scope.bit_width.map(|bits| format!("{bits} Int")),
        scope.longest_sequence.map(|length| format!("{length} seq")),
        scope.strings.map(|count| format!("exactly {count} String")),
        steps,
    ];
    match (scope.overall, sigs.chain(others.into_iter().flatten()).collect::<Vec<_>>().join(", ")) {
        (None, scopes) if scopes.is_empty() => String::new(),
        (None, scopes) => format!(" for {scopes}"),
        (Some(overall), scopes) if scopes.is_empty() => format!(" for {overall}"),
        (Some(overall), scopes) => format!(" for {overall} but {scopes}"),
    }
}
