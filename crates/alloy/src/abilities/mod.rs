//! What a model should be able to do, whether or not a command says so: each predicate can hold, each step can be
//! taken, each premise can be met, each relation can have tuples. A check that holds for want of one is vacuous
//! (Beer and others, "Efficient Detection of Vacuity in ACTL Formulas", 1997), and a repair must lose none.

mod parts;
mod prober;
mod relations;

pub use prober::Prober;
use smallscope_alloy_syntax::ast::{Binder, Quantifier, TemporalUnary, Unary};
use smallscope_core::Span;

use crate::Model;
use crate::model::{Command, ExprId, FunctionId, Op, SigId};
use crate::warnings::quoted;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The facts have an instance.
    Instance,
    /// A signature or a field has a tuple.
    Tuple,
    SeveralTuples,
    /// A field has several values at one atom, none at one, or the same at two.
    Variety,
    /// A predicate is true for some arguments.
    Truth,
    Falsehood,
    /// A function has a tuple for some arguments.
    Value,
    /// An operation is true of a step that changes something.
    Effect,
    /// A disjunct of a fact is true.
    Step,
    /// The left side of an implication is true.
    Premise,
    /// A universal quantifier has something to range over.
    Range,
}

#[derive(Clone, Debug)]
pub struct Ability {
    pub kind: Kind,
    /// The name of the signature, field or paragraph. With the kind and the ordinal, it stays the same when a model is edited.
    pub owner: String,
    /// How many of its kind its owner has before it.
    pub ordinal: usize,
    pub span: Span,
    /// Holds in just the instances that show the ability.
    pub goal: ExprId,
}

impl Ability {
    pub fn is_same_as(&self, other: &Self) -> bool {
        (self.kind, &self.owner, self.ordinal) == (other.kind, &other.owner, other.ordinal)
    }

    /// Says that a model lacks it.
    pub fn lack(&self, model: &Model) -> String {
        let text = quoted(model, self.span);
        match self.kind {
            Kind::Instance => "the facts have no instance".to_owned(),
            Kind::Tuple | Kind::Range | Kind::Value => format!("{text} is always empty"),
            Kind::SeveralTuples => format!("{text} never has more than one element"),
            Kind::Variety => format!("{text} can take fewer shapes"),
            Kind::Truth => format!("{text} can never hold"),
            Kind::Falsehood => format!("{text} always holds"),
            Kind::Effect => format!("{text} can never change anything"),
            Kind::Step => format!("{text} can never happen"),
            Kind::Premise => format!("the premise {text} is never met"),
        }
    }
}

/// A model with the goals of its abilities among its expressions.
pub struct Abilities {
    pub model: Model,
    pub list: Vec<Ability>,
    is_temporal: bool,
}

impl Abilities {
    fn new(model: &Model) -> Self {
        Self { model: model.clone(), list: Vec::new(), is_temporal: model.has_mutable_declarations() }
    }

    /// All that the user's own modules and commands give reason to expect.
    pub fn of_model(model: &Model) -> Self {
        let mut abilities = Self::new(model);
        let is_own = |span: Span| model.module_in(span.file).is_some();
        let truth = abilities.formula(Op::And, &[]);
        abilities.add(Kind::Instance, "", abilities.model[truth].span, truth);
        for function in (0..model.functions.len()).map(FunctionId::from_index).filter(|&id| is_own(model[id].span)) {
            abilities.add_function(function);
        }
        abilities.add_steps();
        for fact in model.facts.iter().filter(|fact| is_own(model[fact.body].span) && !fact.invariant) {
            abilities.add_premises(&fact.name, fact.body);
        }
        for command in model.commands.iter().filter(|command| command.is_check) {
            abilities.add_premises(&command.label, command.goal);
        }
        let is_declared = |sig: SigId| is_own(model[sig].span) && !model[sig].is_meta;
        let sigs = model
            .declared_sigs()
            .filter(|&sig| is_declared(sig))
            .map(|sig| (Op::Sig(sig), &model[sig].name, model[sig].span));
        let fields = model.field_ids().filter(|&field| is_declared(model[field].sig));
        for (op, name, span) in
            sigs.chain(fields.map(|field| (Op::Field(field), &model[field].name, model[field].span)))
        {
            abilities.add_count(Kind::Tuple, op, name, span);
            abilities.add_count(Kind::SeveralTuples, op, name, span);
            if let Op::Field(field) = op {
                abilities.add_varieties(field);
            }
        }
        abilities
    }

    /// Those without which a check would hold for an empty reason.
    pub fn of_check(model: &Model, check: &Command) -> Self {
        let mut abilities = Self::new(model);
        let reached = model.reachable([check.goal]);
        let is_denied = |id: &&ExprId| model[**id].op == Op::Counted(Quantifier::No);
        let denied: Vec<Op> = reached.iter().filter(is_denied).map(|&id| model[model[id].operands[0]].op).collect();
        for sig in model.declared_sigs().filter(|&sig| model.module_in(model[sig].span.file).is_some()) {
            let op = Op::Sig(sig);
            if reached.iter().any(|&id| model[id].op == op) && !denied.contains(&op) {
                abilities.add_count(Kind::Tuple, op, &model[sig].name, model[sig].span);
            }
        }
        abilities.add_premises(&check.label, check.goal);
        abilities.add_steps();
        abilities
    }

    fn add(&mut self, kind: Kind, owner: &str, span: Span, goal: ExprId) {
        let ordinal = self.list.iter().filter(|known| known.kind == kind && known.owner == owner).count();
        self.list.push(Ability { kind, owner: owner.to_owned(), ordinal, span, goal });
    }

    fn add_function(&mut self, id: FunctionId) {
        let function = self.model[id].clone();
        if function.result.is_some() {
            let has_tuple = self.formula(Op::Counted(Quantifier::Some), &[function.body]);
            let goal = self.model.for_some_arguments(id, has_tuple);
            let goal = self.at_some_time(goal);
            return self.add(Kind::Value, &function.name, function.span, goal);
        }
        let mut cases = vec![(Kind::Truth, function.body), (Kind::Falsehood, self.formula(Op::NOT, &[function.body]))];
        for change in self.changes(&function) {
            cases.push((Kind::Effect, self.formula(Op::And, &[function.body, change])));
        }
        for (kind, body) in cases {
            let goal = self.model.for_some_arguments(id, body);
            let goal = self.at_some_time(goal);
            self.add(kind, &function.name, function.span, goal);
        }
    }

    fn at_some_time(&mut self, goal: ExprId) -> ExprId {
        if self.is_temporal { self.formula(EVENTUALLY, &[goal]) } else { goal }
    }

    fn formula(&mut self, op: Op, operands: &[ExprId]) -> ExprId {
        self.model.formula(op, operands)
    }
}

const EVENTUALLY: Op = Op::Unary(Unary::Temporal(TemporalUnary::Eventually));
const SOME: Binder = Binder::Quantifier(Quantifier::Some);
