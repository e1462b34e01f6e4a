//! `subst` and `instantiate`, which exist in a program that does not declare them.

use smallscope_core::{Diagnostic, Span};

use super::inference::{Checked, Inference};
use super::terms::Calls;
use crate::derive::Deriver;
use crate::program::{Definitions, Goal, Symbol, Term, Type};
use crate::syntax::{Expression, Identifier, Kind};
use crate::{Action, Item};

impl Inference<'_> {
    /// The result of the call, if the undeclared identifier is one of the two.
    pub fn substitution(
        &mut self,
        name: &Identifier,
        written: &[Expression],
        (span, expected): (Span, &Type),
        calls: &mut Calls,
    ) -> Option<Checked<Term>> {
        let operands = match written {
            [Expression { kind: Kind::Commas(operands), .. }] => &operands[..],
            _ => &[],
        };
        let (form, usage) = match (name.text.as_str(), operands) {
            ("subst", [_, _]) => (Some(Symbol::SUBST_ALL), ""),
            ("subst", [_, _, _]) => (Some(Symbol::SUBST), ""),
            ("subst", _) => (None, "`subst(Term,Name,Value)` or `subst(Term,[(Name,Value),...])`"),
            ("instantiate", [_, _]) => (Some(Symbol::INSTANTIATE), ""),
            ("instantiate", [inner @ .., last]) if inner.len() > 1 => {
                let call = |operands| vec![Expression { kind: Kind::Commas(operands), span }];
                // The inner call has a place of its own, so that its type is not taken for that of the whole.
                let inner = Expression { kind: Kind::Apply(name.clone(), call(inner.to_vec())), span: name.span };
                return self.substitution(name, &call(vec![inner, last.clone()]), (span, expected), calls);
            }
            ("instantiate", _) => (None, "`instantiate(Abstraction,Value,...)`"),
            _ => return None,
        };
        let Some(form) = form else {
            return Some(Err(self.undeclared(name).with_help(format!("without a declaration, it is {usage}"))));
        };
        let types = self.instance(form);
        self.substitutions.push(types.clone());
        self.signature.has_substitutions = true;
        Some(self.apply(form, types, (name, written), (span, expected), calls))
    }

    /// Fills in what the uses leave open, where just one constructor of variables fits.
    pub fn default_substitutions(&mut self) -> Checked<()> {
        for types in std::mem::take(&mut self.substitutions) {
            let [within, name, by] = [0, 1, 2].map(|at| self.shallow(&types[at]));
            let fits = |wanted: &Type, ty: &Type| wanted.id().is_none() || wanted.id() == ty.id();
            let definitions = &self.signature.definitions;
            let constructors = definitions.variable_constructors();
            let constructors = constructors.filter(|(symbol, ..)| definitions[*symbol].parameters.is_empty());
            let mut fitting: Vec<_> = constructors.map(|(_, name, ty)| [name.clone(), ty.clone()]).collect();
            fitting.retain(|[of_name, ty]| fits(&name, of_name) && fits(&by, ty));
            if fitting.len() > 1 {
                fitting.retain(|[_, ty]| *ty == within);
            }
            if let [[of_name, ty]] = &fitting[..] {
                self.unify(&name, of_name)?;
                self.unify(&by, ty)?;
            }
            if let Type::Unknown(_) = self.shallow(&within) {
                self.unify(&within, &by)?;
            }
        }
        Ok(())
    }
}

/// Derives the substitutions of a program that has been read to its end. `last` is blamed for a derived clause.
pub(super) fn derive(definitions: &mut Definitions, items: &mut [Item], last: Span) -> Result<(), Diagnostic> {
    let schematic = definitions.schematic_symbols();
    let specialise = |definitions: &mut Definitions, goal: &mut Goal, span: Span| {
        let mut deriver = Deriver::new(definitions, false, span).with_schematic(&schematic);
        deriver.specialise(goal);
        deriver.finish()
    };
    for index in 0..definitions.clauses.len() {
        // The clause stays in place meanwhile, since its predicate may be copied.
        let mut body = definitions.clauses[index].body.clone();
        specialise(definitions, &mut body, definitions.clauses[index].span.unwrap_or(last))?;
        definitions.clauses[index].body = body;
    }
    for item in items {
        let goals = match &mut item.action {
            Action::Query(query) => vec![&mut query.goal],
            Action::Check(check) => {
                check.property.hypotheses.iter_mut().chain([&mut check.property.conclusion]).collect()
            }
            Action::Type(_) | Action::Help => Vec::new(),
        };
        goals.into_iter().try_for_each(|goal| specialise(definitions, goal, item.span))?;
    }
    Ok(())
}
