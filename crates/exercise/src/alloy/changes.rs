//! The facts and declarations that an answer adds or alters, and whether they rule out an instance of the starter.

use smallscope_alloy::Model;
use smallscope_alloy::model::{Command, FieldId, Formula, Op, SigId, SigKind};
use smallscope_alloy_syntax::ast::{Multiplicity, Quantifier, TemporalUnary, Unary};
use smallscope_jobs::{Report, Verdict};

use super::guard::{is_blank, refusal_at};
use super::prints::{Prints, field_label, heading};
use super::reading::Reading;
use super::variant::{Relation, Solver, Variant};

const NARROWS: &str = "an answer may not add a fact or a declaration that rules out instances of the exercise";
const ALTERS: &str = "the goals are about predicates, so the signatures and facts must stay as they are";

/// How the answer's instances may differ from the starter's.
pub(super) struct Changes {
    /// Indices of the answer's facts. A field's declaration is a fact too.
    own_facts: Vec<usize>,
    own_sigs: Vec<SigId>,
    own_fields: Vec<FieldId>,
    /// A fact or a signature of the starter is gone or is not as it was.
    has_altered: bool,
}

impl Changes {
    pub fn between(given: &Reading, answer: &Reading) -> Self {
        let mut prints = Prints::of_meaning();
        let [old, new] = [given, answer].map(|reading| {
            let facts = reading.model.facts.iter().enumerate().filter(|(_, fact)| !is_blank(reading, fact.body));
            facts.map(|(index, fact)| (index, prints.print(&reading.model, fact.body))).collect::<Vec<_>>()
        });
        let lacks = |facts: &[(usize, usize)], print: usize| facts.iter().all(|fact| fact.1 != print);
        let is_altered = |sig: SigId| {
            let own = answer.sig_labelled(&given.model[sig].label());
            own.map(|own| heading(&answer.model, own)) != Some(heading(&given.model, sig))
        };
        let is_own = |sig: &SigId| given.sig_labelled(&answer.model[*sig].label()).is_none();
        let old_fields: Vec<String> = given.model.field_ids().map(|field| field_label(&given.model, field)).collect();
        Self {
            own_fields: answer
                .model
                .field_ids()
                .filter(|&field| !old_fields.contains(&field_label(&answer.model, field)))
                .collect(),
            own_facts: new.iter().filter(|fact| lacks(&old, fact.1)).map(|fact| fact.0).collect(),
            own_sigs: answer.model.declared_sigs().filter(is_own).collect(),
            has_altered: old.iter().any(|fact| lacks(&new, fact.1)) || given.model.declared_sigs().any(is_altered),
        }
    }

    pub fn are_none(&self) -> bool {
        self.own_facts.is_empty() && self.own_sigs.is_empty() && !self.has_altered
    }

    /// A refusal, or an undecided report, unless each instance of the starter is one of the answer.
    ///
    /// An instance is carried over by leaving empty whatever the answer adds to it. Signatures that cannot be empty
    /// must stand apart from the teacher's, so that their facts can be met whatever the instance is.
    pub fn narrowing(&self, solver: Solver<'_>, answer: &Reading, command: &Command) -> Option<Report> {
        let model = &answer.model;
        let refuse = |span, cause| Some(*refusal_at(solver.attempt, answer, span, cause));
        let facts = || self.own_facts.iter().map(|&index| (index, &model.facts[index]));
        let mut spans =
            facts().map(|(_, fact)| model[fact.body].span).chain(self.own_sigs.iter().map(|&sig| model[sig].span));
        let first_change = spans.find(|&span| answer.layout.site(span).is_some());
        if self.has_altered {
            return refuse(first_change, ALTERS);
        }
        if let Some(&sig) = self.own_sigs.iter().find(|&&sig| self.takes_teachers_atoms(model, sig)) {
            return refuse(Some(model[sig].span), NARROWS);
        }

        let doubtful: Vec<_> = facts().filter(|(_, fact)| self.bears_on_teachers(model, fact)).collect();
        let mut carried = self.carried_over(model, command, &doubtful);
        let anything = carried.formula(Op::And, &[]);
        let any = carried.clone().find(solver, anything);
        match any.verdict {
            Verdict::Sat => {}
            Verdict::Unsat => return refuse(first_change, NARROWS),
            _ => return Some(any),
        }
        doubtful.into_iter().find_map(|(_, &Formula { body, invariant, .. })| {
            let mut lost = carried.clone();
            let whole = if invariant { lost.in_time(TemporalUnary::Always, body) } else { body };
            let broken = lost.formula(Op::NOT, &[whole]);
            lost.assume(broken, false);
            let found = lost.find(solver, anything);
            // The instances that a fact rules out by overflowing are out of this search too.
            let may_overflow = solver.options.no_overflow && answer.student_counts_in(body);
            match found.verdict {
                Verdict::Unsat if !may_overflow => None,
                Verdict::Sat | Verdict::Unsat => refuse(Some(model[body].span), NARROWS),
                _ => Some(found),
            }
        })
    }

    /// Whether a signature is the student's, and shares no atom with any of the teacher's.
    fn is_apart(&self, model: &Model, sig: SigId) -> bool {
        let mut line = model.ancestors(sig).take_while(|&above| above == sig || above != SigId::UNIV);
        line.all(|above| self.own_sigs.contains(&above) && model[above].parent().is_some())
    }

    fn takes_teachers_atoms(&self, model: &Model, sig: SigId) -> bool {
        let is_teachers_abstract =
            |parent: SigId| !self.own_sigs.contains(&parent) && model[parent].qualifiers.is_abstract;
        is_forced(model, sig) && !self.is_apart(model, sig) || model[sig].parent().is_some_and(is_teachers_abstract)
    }

    fn bears_on_teachers(&self, model: &Model, fact: &Formula) -> bool {
        model.reachable([fact.body]).into_iter().any(|id| match model[id].op {
            Op::Sig(sig) => !self.is_apart(model, sig) && !matches!(sig, SigId::INT | SigId::NONE),
            Op::Field(field) => !self.is_apart(model, model[field].sig),
            op => matches!(op, Op::Iden | Op::Unary(Unary::ReflexiveClosure)),
        })
    }

    /// The answer without some facts, and with its additions empty if those facts or the teacher's atoms bear on them.
    fn carried_over(&self, model: &Model, command: &Command, doubtful: &[(usize, &Formula)]) -> Variant {
        let mut carried = Variant::new(model, command);
        let kept = model.facts.iter().enumerate().filter(|(index, _)| doubtful.iter().all(|fact| fact.0 != *index));
        carried.model.facts = kept.map(|(_, fact)| fact.clone()).collect();

        let reached = model.reachable(doubtful.iter().map(|(_, fact)| fact.body));
        let is_tied = |sig: SigId, op: Op| !self.is_apart(model, sig) || reached.iter().any(|&id| model[id].op == op);
        let fields = self.own_fields.iter().filter(|&&id| !model[id].defined && is_tied(model[id].sig, Op::Field(id)));
        let sigs = self.own_sigs.iter().filter(|&&sig| {
            let is_synonym = matches!(model[sig].kind, SigKind::Subset { whole: true, .. });
            !is_forced(model, sig) && !is_synonym && is_tied(sig, Op::Sig(sig))
        });
        for relation in fields.copied().map(Relation::Field).chain(sigs.copied().map(Relation::Sig)) {
            let is_empty = carried.counted(Quantifier::No, relation);
            carried.assume(is_empty, true);
        }
        carried
    }
}

/// Whether it has an atom in every instance.
fn is_forced(model: &Model, sig: SigId) -> bool {
    model[sig].always_exact
        || matches!(model[sig].qualifiers.multiplicity, Multiplicity::One | Multiplicity::Some)
        || model[sig].children.iter().any(|&child| is_forced(model, child))
}
