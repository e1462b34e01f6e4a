//! The slips that people make in a rule, as edits, and what each costs.
//!
//! The edits follow the types of the clause's terms. Some are still ill-typed or out of scope, and reading rejects those.

use smallscope_core::Edit;

use super::clause::{ClauseText, Site, components, drop_each, encloses, fits};
use super::{Change, Slip};
use crate::program::{Definitions, Role, Symbol, SymbolInfo, Type, TypeId, WrittenClause};
use crate::syntax::{Grammar, Kind, is_operator_character};

/// The ways to give arguments to one new premise or call, and the constants tried in one place.
const MOST_FILLINGS: usize = 60;
const MOST_CONSTANTS: usize = 12;
/// A clause with more terms is a table, not a rule.
const MOST_SITES: usize = 200;

/// A variable for another, two arguments exchanged, or a constructor for another of its type.
const LIKELY: u32 = 10;
/// A term for another that is close to it, or a side condition.
const PLAUSIBLE: u32 = 20;
/// More than a few tokens, or a change that only makes the rule say less.
const UNLIKELY: u32 = 30;

struct Slips<'a> {
    definitions: &'a Definitions,
    clause: ClauseText<'a>,
    changes: Vec<Change>,
}

/// The changes that may undo a slip. With `only_head`, those that can make the clause fit other calls.
pub(super) fn corrections(
    definitions: &Definitions,
    written: &WrittenClause,
    text: &str,
    only_head: bool,
) -> Vec<Change> {
    let Some(mut slips) = Slips::new(definitions, written, text) else { return Vec::new() };
    let sites = std::mem::take(&mut slips.clause.sites);
    for site in sites.iter().filter(|site| site.is_in_head || !only_head) {
        slips.other_variables(site, &sites);
        slips.other_terms(site, &sites);
        slips.swaps(site, &sites);
        slips.wrappings(site, only_head);
    }
    slips.clause.sites = sites;
    slips.other_symbols(usize::MAX);
    if !only_head {
        slips.premises();
        slips.dropped_premises();
    }
    slips.changes
}

/// The likeliest slips in a clause that is right.
pub(super) fn mistakes(definitions: &Definitions, written: &WrittenClause, text: &str) -> Vec<Change> {
    let edits = vec![Edit { span: written.span, text: String::new() }];
    let dropped = Change { slip: Slip::DroppedClause, clause: written.span, edits, cost: UNLIKELY };
    let Some(mut slips) = Slips::new(definitions, written, text) else { return vec![dropped] };
    slips.changes.push(dropped);
    slips.dropped_premises();
    let sites = std::mem::take(&mut slips.clause.sites);
    for site in sites.iter().filter(|site| site.is_variable) {
        slips.other_variables(site, &[]);
        slips.swaps(site, &sites);
    }
    slips.other_symbols(1);
    slips.changes.retain(|change| change.cost == LIKELY || change.edits[0].text.is_empty());
    slips.changes
}

pub(super) fn dropped_frames(grammar: &Grammar) -> Vec<Change> {
    let frames: Vec<_> = grammar.frames.iter().map(|frame| frame.span).collect();
    let change = |(edit, &clause)| Change { slip: Slip::DroppedClause, clause, edits: vec![edit], cost: UNLIKELY };
    drop_each(&frames).into_iter().zip(&frames).map(change).collect()
}

/// Each way to take one of each list of choices, as far as [`MOST_FILLINGS`]. No variable is taken twice.
fn fillings(choices: &[Vec<String>]) -> Vec<Vec<String>> {
    choices.iter().fold(vec![Vec::new()], |so_far, choices| {
        let longer = so_far.iter().flat_map(|taken| {
            let is_free = |choice: &&String| !choice.starts_with(char::is_uppercase) || !taken.contains(*choice);
            choices.iter().filter(is_free).map(|choice| [taken, std::slice::from_ref(choice)].concat())
        });
        longer.take(MOST_FILLINGS).collect()
    })
}

impl<'a> Slips<'a> {
    fn new(definitions: &'a Definitions, written: &'a WrittenClause, text: &'a str) -> Option<Self> {
        let clause = (written.types.len() <= MOST_SITES).then(|| ClauseText::new(written, text))??;
        Some(Self { definitions, clause, changes: Vec::new() })
    }

    fn add(&mut self, slip: Slip, cost: u32, edits: Vec<Edit>) {
        self.changes.push(Change { slip, clause: self.clause.written.span, edits, cost });
    }

    fn replace(&mut self, slip: Slip, cost: u32, site: &Site<'_>, text: &str) {
        if text != site.text {
            self.add(slip, cost, vec![self.clause.replace(site, text)]);
        }
    }

    /// Those that a user can write, by their own names.
    fn symbols(&self) -> impl Iterator<Item = &'a SymbolInfo> + use<'a> {
        let definitions = self.definitions;
        let is_derived = move |index: usize| definitions.derived.values().any(|derived| derived.index() == index);
        let symbols = definitions.symbols.iter().enumerate().skip(Symbol::INSTANTIATE.index() + 1);
        symbols.filter(move |(index, _)| !is_derived(*index)).map(|(_, info)| info)
    }

    fn constants(&self, ty: &Type) -> Vec<String> {
        let constants = self.definitions.constructors(ty).into_iter().filter(|(_, types)| types.is_empty());
        constants.take(MOST_CONSTANTS).map(|(symbol, _)| self.definitions[symbol].name.clone()).collect()
    }

    /// The variables of a type, and if it is one of pairs, the pairs of variables.
    fn operands(&self, ty: &Type) -> Vec<String> {
        let mut operands: Vec<String> = self.clause.variables(ty).into_iter().map(str::to_owned).collect();
        if let Type::Apply(TypeId::PAIR, sides) = ty {
            let pairs = fillings(&[self.operands(&sides[0]), self.operands(&sides[1])]);
            operands.extend(pairs.iter().map(|pair| format!("({})", pair.join(","))));
        }
        operands
    }

    fn other_variables(&mut self, site: &Site<'_>, sites: &[Site<'_>]) {
        let is_leaf = site.expression.parts().is_empty();
        // A variable that stands alone was meant to be used, rather than to go.
        let cost = if site.is_variable {
            LIKELY + u32::from(sites.iter().filter(|other| other.text == site.text).count() == 1)
        } else if is_leaf {
            LIKELY + 2
        } else {
            PLAUSIBLE
        };
        for variable in self.clause.variables(site.ty) {
            self.replace(Slip::Variable, cost, site, variable);
        }
    }

    fn other_terms(&mut self, site: &Site<'_>, sites: &[Site<'_>]) {
        let is_leaf = site.expression.parts().is_empty();
        let is_constant = is_leaf && !site.is_variable && site.text != "_";
        for constant in self.constants(site.ty) {
            let cost = if is_constant {
                LIKELY + 1
            } else if is_leaf {
                PLAUSIBLE + 5
            } else {
                UNLIKELY + 5
            };
            self.replace(Slip::Constructor, cost, site, &constant);
        }
        if let Kind::Int(number) = site.expression.kind {
            for other in [number.saturating_add(1), number.saturating_sub(1)] {
                self.replace(Slip::Constructor, LIKELY + 1, site, &other.to_string());
            }
        }
        if site.is_variable && sites.iter().filter(|other| other.text == site.text).count() > 1 {
            self.replace(Slip::Variable, UNLIKELY + 5, site, "_");
        }
        // A variable that was forgotten in one place has often become `_` in the other.
        let is_partner = |other: &&Site<'_>| other.ty == site.ty && other.expression.parts().is_empty();
        for other in sites.iter().filter(is_partner).filter(|_| site.text == "_") {
            if other.text != "_" || other.expression.span.start > site.expression.span.start {
                let variable = self.clause.new_variable();
                self.add(Slip::Variable, PLAUSIBLE, [site, other].map(|it| self.clause.replace(it, &variable)).into());
            }
        }
    }

    fn swaps(&mut self, site: &Site<'_>, sites: &[Site<'_>]) {
        let span = site.expression.span;
        for other in sites.iter().filter(|other| other.expression.span.start >= span.end) {
            if other.ty != site.ty || other.text == site.text {
                continue;
            }
            let has_both = |parts: Vec<&crate::syntax::Expression>| {
                [span, other.expression.span].iter().all(|span| parts.iter().any(|part| part.span == *span))
            };
            let are_siblings = self.clause.written.expression.walk().any(|parent| has_both(parent.parts()));
            let are_leaves = [site, other].iter().all(|it| it.expression.parts().is_empty());
            if are_siblings || are_leaves {
                let edits = vec![self.clause.replace(site, other.text), self.clause.replace(other, site.text)];
                self.add(Slip::Swap, if are_siblings { LIKELY } else { LIKELY + 5 }, edits);
            }
        }
    }

    fn wrappings(&mut self, site: &Site<'_>, only_unary: bool) {
        let span = site.expression.span;
        let text = |inner: smallscope_core::Span| {
            &site.text[(inner.start - span.start) as usize..(inner.end - span.start) as usize]
        };
        let inner = self.clause.written.types.iter();
        for (inner, _) in inner.filter(|(inner, ty)| ty == site.ty && encloses(span, *inner)) {
            self.replace(Slip::Wrapping, PLAUSIBLE - 2, site, text(*inner));
        }
        if site.text == "_" {
            return;
        }
        let is_rich = site.is_variable && !only_unary;
        for info in self.symbols().filter(|info| matches!(info.role, Role::Constructor | Role::Function)) {
            let [argument] = &info.arguments[..] else { continue };
            let types = components(argument, info.width);
            if !fits(&info.result, site.ty) || (types.len() > 1 && !is_rich) {
                continue;
            }
            for place in (0..types.len()).filter(|&place| fits(types[place], site.ty)) {
                let mut choices: Vec<_> = types.iter().map(|ty| self.operands(ty)).collect();
                choices[place] = vec![site.text.to_owned()];
                let is_call = info.role == Role::Function;
                let cost = if types.len() == 1 {
                    PLAUSIBLE - 2
                } else if is_call {
                    PLAUSIBLE + 2
                } else {
                    UNLIKELY + 5
                };
                for operands in fillings(&choices) {
                    self.replace(Slip::Wrapping, cost, site, &format!("{}({})", info.name, operands.join(",")));
                }
            }
        }
        if let (true, Type::Apply(TypeId::LIST, element)) = (is_rich, site.ty) {
            for element in self.operands(&element[0]) {
                self.replace(Slip::Wrapping, PLAUSIBLE + 2, site, &format!("[{element}|{}]", site.text));
            }
        }
    }

    /// For each constructor, predicate, function and operator, the next `most` that have the same type.
    fn other_symbols(&mut self, most: usize) {
        let symbols: Vec<&SymbolInfo> = self.symbols().collect();
        for term in self.clause.written.expression.walk() {
            let Kind::Apply(name, arguments) = &term.kind else { continue };
            let Some(own) = symbols.iter().rposition(|info| info.name == name.text) else { continue };
            // A correction finds other constants by the type of their place.
            if arguments.is_empty() && most == usize::MAX {
                continue;
            }
            let kind =
                |info: &'a SymbolInfo| (&info.arguments, &info.result, info.name.starts_with(is_operator_character));
            let others = symbols[own + 1..].iter().chain(&symbols[..own]);
            for other in others.filter(|other| kind(other) == kind(symbols[own])).take(most) {
                self.add(Slip::Constructor, LIKELY, vec![Edit { span: name.span, text: other.name.clone() }]);
            }
        }
    }

    fn premises(&mut self) {
        let scope = &self.clause.written.scope.0;
        let locals = || scope.iter().filter(|local| &*local.text != "_");
        for (at, name) in locals().enumerate().filter(|(_, local)| self.definitions.is_name_type(&local.ty)) {
            // Between two names, freshness is the same either way round.
            let others =
                locals().enumerate().filter(|(other, local)| if local.ty == name.ty { *other > at } else { true });
            for (_, other) in others.filter(|(_, local)| self.definitions.may_hold_names(&local.ty)) {
                let edit =
                    self.clause.add_premise(&format!("{} # {}", name.text, other.text), &[&name.text, &other.text]);
                self.add(Slip::AddedFreshness, LIKELY + 4, vec![edit]);
            }
        }
        for info in self.symbols().filter(|info| info.role == Role::Predicate && !info.clauses.is_empty()) {
            let types = if let [only] = &info.arguments[..] {
                components(only, info.width)
            } else {
                info.arguments.iter().collect()
            };
            let choices = |ty: &&Type| {
                let fillers = self.constants(ty).into_iter().chain(["_".to_owned()]).filter(|_| types.len() > 2);
                self.operands(ty).into_iter().chain(fillers).collect()
            };
            for operands in fillings(&types.iter().map(choices).collect::<Vec<_>>()) {
                let words = operands.iter().flat_map(|operand| operand.split(['(', ',', ')']));
                let variables: Vec<&str> = words.filter(|word| locals().any(|local| *local.text == **word)).collect();
                let fillers = operands.len().saturating_sub(variables.len()) as u32;
                if variables.is_empty() || fillers > 1 {
                    continue;
                }
                let arguments = operands.join(if info.arguments.len() == 1 { "," } else { ")(" });
                let edit = self.clause.add_premise(&format!("{}({arguments})", info.name), &variables);
                self.add(Slip::AddedPremise, PLAUSIBLE - 4 + operands.len() as u32 + 3 * fillers, vec![edit]);
            }
        }
    }

    fn dropped_premises(&mut self) {
        for edit in self.clause.drop_premises() {
            self.add(Slip::DroppedPremise, UNLIKELY, vec![edit]);
        }
    }
}
