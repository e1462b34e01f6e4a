//! Declarations that disagree about what may change, or about a result's type.

use smallscope_core::Span;

use super::{Kind, Warning};
use crate::Model;
use crate::model::{Op, SigId, SigKind};

pub(super) fn add_warnings(model: &Model, warnings: &mut Vec<Warning>) {
    let is_mutable = |sig: SigId| model[sig].qualifiers.mutable;
    let mut warn =
        |span: Span, message: String| warnings.push(Warning { kind: Kind::StaticAndVariable, span, message });
    for id in model.declared_sigs() {
        let sig = &model[id];
        let parents = match &sig.kind {
            SigKind::Subset { parents, .. } => parents.clone(),
            _ => sig.parent().into_iter().collect(),
        };
        for parent in parents.into_iter().filter(|&parent| parent != SigId::UNIV) {
            let outer = &model[parent].name;
            if is_mutable(parent) && !is_mutable(id) {
                warn(sig.span, format!("`{}` is not `var`, so its part of `{outer}` never changes", sig.name));
            } else if is_mutable(id) && !is_mutable(parent) && sig.parent().is_some() {
                warn(sig.span, format!("`var` does nothing for `{}`, as it extends the static `{outer}`", sig.name));
            }
        }
    }
    for field in model.fields.iter().filter(|field| !field.mutable && !field.defined) {
        let mentioned = model.reachable([field.bound]).into_iter().filter_map(|id| match model[id].op {
            Op::Sig(sig) => Some(sig),
            _ => None,
        });
        if let Some(sig) = [field.sig].into_iter().chain(mentioned).find(|&sig| is_mutable(sig)) {
            let name = &model[sig].name;
            warn(field.span, format!("`{}` is not `var`, so the atoms of `{name}` in it can never leave", field.name));
        }
    }
    for function in &model.functions {
        let Some(result) = function.result else { continue };
        let declared = &model[result].ty;
        let found = &model[function.body].ty;
        if declared.has_tuples() && found.has_tuples() && !found.overlaps(model, declared) {
            let message = format!(
                "the body of `{}` is {}, which has nothing in common with its result, {}",
                function.name,
                found.describe(model),
                declared.describe(model)
            );
            warnings.push(Warning { kind: Kind::WrongType, span: model[function.body].span, message });
        }
    }
}
