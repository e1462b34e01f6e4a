//! Tells whether two models have the same expression or signature, once names are resolved and layout is gone.

use std::collections::BTreeMap;

use smallscope_alloy::Model;
use smallscope_alloy::model::{Command, ExprId, FieldId, Op, Scope, SigId, SigKind};

/// Gives each distinct expression a number of its own, whichever model it is in.
pub(super) struct Prints {
    /// Whether a call includes the body that is called.
    follows_calls: bool,
    numbers: BTreeMap<(String, Vec<usize>), usize>,
}

impl Prints {
    pub fn of_text() -> Self {
        Self { follows_calls: false, numbers: BTreeMap::new() }
    }

    pub fn of_meaning() -> Self {
        Self { follows_calls: true, ..Self::of_text() }
    }

    pub fn print(&mut self, model: &Model, root: ExprId) -> usize {
        // Operands come before their users, but a call may come before its body, or be in it.
        let mut reached = model.reachable([root]);
        reached.sort_unstable();
        let mut prints = BTreeMap::new();
        for &id in &reached {
            let operands = model[id].operands.iter().map(|operand| prints[operand]).collect();
            prints.insert(id, self.number(operator(model, model[id].op), operands));
        }
        let definitions = reached
            .iter()
            .filter(|_| self.follows_calls)
            .filter_map(|&id| Some((operator(model, model[id].op), prints[&model.definition(model[id].op)?])));
        let definitions: std::collections::BTreeSet<_> = definitions.collect();
        self.number(format!("{definitions:?}"), vec![prints[&root]])
    }

    fn number(&mut self, operator: String, operands: Vec<usize>) -> usize {
        let next = self.numbers.len();
        *self.numbers.entry((operator, operands)).or_insert(next)
    }
}

fn operator(model: &Model, op: Op) -> String {
    match op {
        Op::Sig(sig) => format!("sig {}", model[sig].label()),
        Op::Field(field) => format!("field {} {}", field_label(model, field), model[field].mutable),
        Op::Call(function) => format!("call {}{}", model[function].path, model[function].name),
        Op::Variable(variable) => format!("variable {}", model[variable].name),
        Op::Let(variable) => format!("let {}", model[variable].name),
        Op::Text(text) => model[text].clone(),
        Op::Mark(_) => "mark".to_owned(),
        Op::Bind(binder, bindings) => {
            let groups = model[bindings].iter().map(|group| {
                (group.disjoint, group.variables.iter().map(|&variable| &model[variable].name).collect::<Vec<_>>())
            });
            format!("{binder:?} {:?}", groups.collect::<Vec<_>>())
        }
        op => format!("{op:?}"),
    }
}

pub(super) fn field_label(model: &Model, field: FieldId) -> String {
    format!("{}<:{}", model[model[field].sig].label(), model[field].name)
}

/// All that a signature's declaration says, but for its fields and its fact.
pub(super) fn heading(model: &Model, sig: SigId) -> String {
    let (parents, kind) = match &model[sig].kind {
        SigKind::Subset { parents, whole } => (parents.clone(), Some(*whole)),
        _ => (Vec::from_iter(model[sig].parent()), None),
    };
    let parents: Vec<String> = parents.into_iter().map(|parent| model[parent].label()).collect();
    format!("{:?} {kind:?} {parents:?} {}", model[sig].qualifiers, model[sig].always_exact)
}

/// All that a command says, but for its formula.
pub(super) fn terms(model: &Model, command: &Command) -> String {
    let sigs = command.scope.sigs.iter().map(|scope| (model[scope.sig].label(), scope.size, scope.exact));
    let others = Scope { sigs: Vec::new(), ..command.scope.clone() };
    let name = command.label.split('$').next();
    format!("{name:?} {} {:?} {:?} {others:?}", command.is_check, command.expect, sigs.collect::<Vec<_>>())
}
