//! What an answer means for one goal: the set of instances, within the goal's scope, that are counterexamples to it.
//! Where the student writes only facts, or the goal wants an instance and has none, it is the instances of the facts.

use std::hash::{Hash, Hasher};

use smallscope_alloy::model::{Command, ExprId, Formula, Op, Type};
use smallscope_alloy::{Analysis, Bounds, Halt, Instance, Model, Options, is_temporal, satisfies};
use smallscope_alloy_syntax::ast::{Binary, TemporalUnary, Unary};
use smallscope_core::Budget;

use super::graft::Graft;
use super::prints::{field_label, heading, terms};
use super::reading::Reading;

pub(crate) struct Meaning {
    /// No more than its one command needs: the declarations, then the written facts, then the goal.
    model: Model,
    /// The signatures, fields, strings and scope.
    universe: String,
    declarations: Extent,
    facts: Extent,
    /// The goal together with the written facts.
    whole: ExprId,
}

/// How much of a model's tables is taken up at some point of its making.
#[derive(Clone, Copy)]
struct Extent {
    exprs: usize,
    bindings: usize,
    functions: usize,
    facts: usize,
}

/// An instance that is in just one of two meanings.
pub(super) struct Difference {
    bounds: Bounds,
    instance: Instance,
}

impl Extent {
    fn of(model: &Model) -> Self {
        let Model { exprs, bindings, functions, facts, .. } = model;
        Self { exprs: exprs.len(), bindings: bindings.len(), functions: functions.len(), facts: facts.len() }
    }
}

/// Two are equal if they are written alike.
impl PartialEq for Meaning {
    fn eq(&self, other: &Self) -> bool {
        self.spelling() == other.spelling()
    }
}

impl Eq for Meaning {}

impl Hash for Meaning {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.spelling().hash(state);
    }
}

impl Meaning {
    pub(super) fn of(answer: &Reading, command: &Command) -> Self {
        let model = &answer.model;
        let mut bare = Model {
            sigs: model.sigs.clone(),
            fields: model.fields.clone(),
            texts: model.texts.clone(),
            ..Model::default()
        };
        // The translator asks which files are the library's, but needs no text.
        for source in model.sources.iter() {
            bare.sources.add(&source.name, "");
        }
        let mut graft = Graft::new(model, bare);
        for (index, field) in model.fields.iter().enumerate() {
            graft.onto.fields[index].this = graft.variable(field.this);
            graft.onto.fields[index].bound = graft.copy(field.bound);
        }
        // A declaration's constraints are placed at the field's name.
        let is_written = |fact: &&Formula| {
            let span = model[fact.body].span;
            answer.layout.site(span).is_some() && model.fields.iter().all(|field| field.span != span)
        };
        let (written, implied): (Vec<&Formula>, Vec<&Formula>) = model.facts.iter().partition(is_written);
        let [declarations, facts] = [implied, written].map(|facts| {
            for fact in facts {
                let body = graft.copy(fact.body);
                graft.onto.facts.push(Formula { body, ..fact.clone() });
            }
            Extent::of(&graft.onto)
        });
        let wants_instance = command.expect.unwrap_or(!command.is_check);
        let sought = (!wants_instance && answer.rests_on_student(command.goal)).then(|| graft.copy(command.goal));

        let mut own = graft.onto;
        let is_trace = is_temporal(model, command);
        let mut formula = |op: Op, operands: &[ExprId]| own.push(op, operands, Type::formula(), command.span);
        let truth = formula(Op::And, &[]);
        // It keeps the command temporal, even if only the part that was left out made it so.
        let timing = is_trace.then(|| formula(ALWAYS, &[truth]));
        let goal = formula(Op::And, &Vec::from_iter(sought.into_iter().chain(timing)));
        let mut parts = vec![goal];
        for index in declarations.facts..facts.facts {
            let Formula { body, invariant, .. } = own.facts[index];
            let is_always = invariant && is_trace;
            parts.push(if is_always { own.push(ALWAYS, &[body], Type::formula(), command.span) } else { body });
        }
        let whole = own.push(Op::And, &parts, Type::formula(), command.span);
        own.commands.push(Command { goal, is_check: false, expect: None, ..command.clone() });
        own.exprs.shrink_to_fit();
        Self { model: own, universe: universe(model, command, is_trace), declarations, facts, whole }
    }

    /// Equal for two meanings that are about the same instances, and so can be compared.
    pub(super) fn setting(&self) -> impl Hash + Eq {
        (&self.universe, self.shape(self.declarations))
    }

    pub(super) fn size(&self) -> usize {
        self.model.exprs.len()
    }

    fn spelling(&self) -> impl Hash + Eq {
        (&self.universe, self.shape(Extent::of(&self.model)))
    }

    fn shape(&self, extent: Extent) -> impl Hash + Eq {
        let Model { exprs, bindings, functions, facts, fields, .. } = &self.model;
        (
            Vec::from_iter(exprs[..extent.exprs].iter().map(|expr| (expr.op, &expr.operands[..]))),
            &bindings[..extent.bindings],
            Vec::from_iter(functions[..extent.functions].iter().map(|function| (&function.parameters, function.body))),
            Vec::from_iter(facts[..extent.facts].iter().map(|fact| (fact.body, fact.invariant))),
            Vec::from_iter(fields.iter().map(|field| field.bound)),
        )
    }

    /// `None` if the solver shows that the two are the same. They have one setting.
    pub(super) fn difference(
        &self,
        other: &Self,
        options: Options,
        budget: &Budget,
    ) -> Result<Option<Difference>, Halt> {
        let share_facts = self.shape(self.facts) == other.shape(other.facts);
        let [ours, theirs] = [self, other].map(|side| if share_facts { side.command().goal } else { side.whole });
        let mut graft = Graft::new(&other.model, self.model.clone());
        let theirs = graft.copy(theirs);
        let mut both = graft.onto;
        if !share_facts {
            both.facts.truncate(self.declarations.facts);
        }
        let span = self.command().span;
        let agree = both.push(Op::Binary(Binary::Iff), &[ours, theirs], Type::formula(), span);
        let command = Command { goal: both.push(Op::NOT, &[agree], Type::formula(), span), ..self.command().clone() };
        let mut analysis = Analysis::new(&both, &command, options, budget)?;
        let Some(mut instance) = analysis.next_instance()? else { return Ok(None) };
        // They belong to quantifiers of this model alone.
        instance.witnesses.clear();
        Ok(Some(Difference { bounds: analysis.bounds().clone(), instance }))
    }

    pub(super) fn has(&self, found: &Difference, options: Options, budget: &Budget) -> Result<bool, Halt> {
        Ok(satisfies(&self.model, self.command(), &found.bounds, &found.instance, options, budget)?)
    }

    fn command(&self) -> &Command {
        &self.model.commands[0]
    }
}

const ALWAYS: Op = Op::Unary(Unary::Temporal(TemporalUnary::Always));

fn universe(model: &Model, command: &Command, is_trace: bool) -> String {
    let sigs = model.declared_sigs().map(|sig| model[sig].label() + &heading(model, sig));
    let fields = model.field_ids().map(|id| (field_label(model, id), model[id].mutable, model[id].defined));
    format!("{:?}", (Vec::from_iter(sigs), Vec::from_iter(fields), &model.texts, terms(model, command), is_trace))
}
