//! What `explain` adds to the result of a command.

use smallscope_core::{Budget, Span};
use smallscope_verb::ranges;

use crate::abilities::{self, Abilities, Prober};
use crate::model::Command;
use crate::verbs::{Conflict, Constraint, Run};
use crate::warnings::{Kind, Warning};
use crate::{Bounds, Instance, Model, Options, explain};

/// The effort for each question, which is about a second's.
const POLLS: u64 = 4000;

/// Fills in the run's explanations, and returns them as notes. A question that takes too long is left open.
pub(super) fn explain(
    (model, command): (&Model, &Command),
    run: &mut Run,
    found: Option<(&Bounds, &Instance)>,
    options: Options,
    budget: &Budget,
) -> Vec<String> {
    let mut notes = Vec::new();
    let options = Options { certify: false, keep_dimacs: false, ..options };
    run.depends_on_overflow =
        explain::depends_on_overflow(model, command, found, options, &budget.at_most(POLLS)) == Ok(true);
    if run.depends_on_overflow {
        let other = if options.prevent_overflow { "if integers wrap around" } else { "if overflow is prevented" };
        let outcome = if found.is_some() { "no instance" } else { "an instance" };
        notes.push(format!(
            "This verdict depends on overflow: {other}, there is {outcome}. Try a larger scope for `Int`."
        ));
    }
    if found.is_none()
        && let Ok(Some(conflict)) = explain::conflict(model, command, options, &budget.at_most(POLLS))
    {
        let constraint = |&span: &Span| {
            let source = &model.sources[span.file];
            Constraint {
                file: source.name.clone(),
                range: ranges(&model.sources, &[span])[0],
                text: source.text[span.range()].to_owned(),
            }
        };
        run.conflict = Some(Conflict {
            constraints: conflict.constraints.iter().map(constraint).collect(),
            minimal: conflict.is_minimal,
        });
        if command.is_check {
            notes.push("This check holds only because the facts have no instance within the scope.".to_owned());
        }
    }
    notes
}

/// The empty reasons for which a check without a counterexample may hold.
pub(super) fn vacuity(model: &Model, command: &Command, run: &Run, options: Options, budget: &Budget) -> Vec<Warning> {
    let warning = |span: Span, lack: String| Warning {
        kind: Kind::VacuousCheck,
        span,
        message: format!("{lack} within the scope of `{}`, so that check may hold for an empty reason", command.label),
    };
    if run.conflict.is_some() {
        return vec![warning(command.span, "the facts have no instance".to_owned())];
    }
    let abilities = Abilities::of_check(model, command);
    let mut prober = Prober::new(command, Options { certify: false, keep_dimacs: false, ..options });
    let budget = budget.at_most(POLLS);
    let mut warnings = Vec::new();
    let mut is_explained = false;
    for ability in &abilities.list {
        // An empty signature or an unmet premise leaves unmet all the premises that stand within it.
        let is_step = ability.kind == abilities::Kind::Step;
        if (is_step || !is_explained) && matches!(prober.instance(&abilities.model, ability.goal, &budget), Ok(None)) {
            is_explained = true;
            warnings.push(warning(ability.span, ability.lack(model)));
        }
    }
    warnings
}
