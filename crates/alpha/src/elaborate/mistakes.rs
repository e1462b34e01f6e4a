//! Mistakes in a clause that type inference would blame on something else, or would let pass.

use rustc_hash::FxHashMap;
use smallscope_core::{Diagnostic, Span};

use super::signature::{Signature, is_variable};
use crate::program::{Type, TypeId};
use crate::syntax::{Expression, Kind};

/// A tuple with too few components still has a type, since its last may stand for the rest. So the fault shows
/// elsewhere: inside the call, or wherever that component is expected to be a tuple.
pub(super) fn miscounted(written: &Expression, fault: &Diagnostic, signature: &Signature) -> Option<Diagnostic> {
    written.walk().find_map(|call| {
        let Kind::Apply(name, arguments) = &call.kind else { return None };
        let info = &signature.definitions[signature.symbol(&name.text)?];
        let ([argument], [ty]) = (&arguments[..], &info.arguments[..]) else { return None };
        let given = if let Kind::Commas(components) = &argument.kind { &components[..] } else { &arguments[..] };
        let mut parts = 1;
        let mut rest = ty;
        let mut last_type = None;
        while let Type::Apply(TypeId::PAIR, sides) = rest {
            if parts == given.len() {
                last_type = Some(signature.definitions.show_type(rest, &info.parameters));
            }
            parts += 1;
            rest = &sides[1];
        }
        let is_miscounted = given.len() < info.width || (given.len() > parts && rest.id().is_some());
        let is_inside = call.span.start <= fault.span.start && fault.span.end <= call.span.end;
        let is_blamed = is_inside || last_type.is_some_and(|ty| fault.message.contains(&format!("`{ty}`")));
        (is_miscounted && is_blamed && info.width > 0).then(|| {
            let noun = if info.width == 1 { "argument" } else { "arguments" };
            let message = format!("`{}` takes {} {noun}, but has {}", name.text, info.width, given.len());
            let expected = signature.definitions.show_type(ty, &info.parameters);
            Diagnostic::new(call.span, message).with_help(format!("it expects `{expected}`"))
        })
    })
}

/// The variables that a clause has just once, in order, but for those that start with `_`.
pub(super) fn singletons(written: &Expression, signature: &Signature) -> Vec<Span> {
    let mut uses = FxHashMap::<&str, Option<Span>>::default();
    for term in written.walk() {
        let (Kind::Apply(name, _) | Kind::Quantified(_, name, ..)) = &term.kind else { continue };
        let is_meant = name.text.starts_with('_') || name.text.contains(' ');
        if is_variable(&name.text) && !is_meant && signature.symbol(&name.text).is_none() {
            uses.entry(&name.text).and_modify(|only| *only = None).or_insert(Some(name.span));
        }
    }
    let mut singletons: Vec<Span> = uses.into_values().flatten().collect();
    singletons.sort_by_key(|span| span.start);
    singletons
}
