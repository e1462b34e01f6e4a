//! `alloy metamodel`.

use std::convert::Infallible;

use serde::{Deserialize, Serialize};
use smallscope_alloy_syntax::ast::{Binary, Multiplicity, Unary};
use smallscope_svg::dot_string as quoted;
use smallscope_verb::{Options, Runner, Status, Usage, Verb, Verdict};

use super::{Case, MODELS};
use crate::model::{ExprId, Model, Op, SigId, SigKind};

const EXAMPLES: &str = "\
Examples:
  smallscope alloy metamodel model.als                           List the signatures and their fields
  smallscope alloy metamodel model.als --dot | dot -Tsvg >m.svg  Draw them with Graphviz";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Options)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
#[non_exhaustive]
pub struct MetamodelOptions {
    /// Print a graph for Graphviz; the rest then goes to standard error.
    pub dot: bool,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Metamodel {
    /// Those that an instance shows, in the same order.
    pub sigs: Vec<DeclaredSig>,
    /// With `dot`.
    pub export: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct DeclaredSig {
    pub name: String,
    /// Such as `var`, `abstract` and `one`.
    pub qualifiers: Vec<String>,
    /// `extends`, `in` or `=`.
    pub link: String,
    /// A top-level signature has none.
    pub parents: Vec<String>,
    pub fields: Vec<DeclaredField>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct DeclaredField {
    /// As in `var owner: lone Person`.
    pub declaration: String,
    /// The declared signatures of its last column. Numbers and strings have none.
    pub targets: Vec<String>,
}

pub struct MetamodelVerb;

impl Verb for MetamodelVerb {
    type Options = MetamodelOptions;
    type Result = Metamodel;
    type Progress = Infallible;

    const USAGE: Usage =
        Usage { is_batchable: false, ..Usage::new("Show a model's signatures and fields", MODELS, EXAMPLES) };

    fn run(options: &MetamodelOptions, runner: &Runner<'_, Self::Result, Self::Progress>) {
        Case::open(runner, |case| {
            let model = case.model;
            let shown = model.declared_sigs().filter(|&sig| model.is_shown(sig));
            let sigs: Vec<DeclaredSig> = shown.map(|sig| declared(model, sig)).collect();
            let fields: usize = sigs.iter().map(|sig| sig.fields.len()).sum();
            let counted = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
            let message = format!("{} and {}.", counted(sigs.len(), "signature"), counted(fields, "field"));
            let export = options.dot.then(|| dot(&sigs));
            runner.report(case.report(Verdict::Ok, Status::Success, message).with(Metamodel { sigs, export }));
        });
    }
}

fn declared(model: &Model, id: SigId) -> DeclaredSig {
    let qualifiers = model[id].qualifiers;
    let words = [
        ("private", qualifiers.private),
        ("var", qualifiers.mutable),
        ("enum", qualifiers.is_enum),
        ("abstract", qualifiers.is_abstract && !qualifiers.is_enum),
        ("one", qualifiers.multiplicity == Multiplicity::One),
        ("lone", qualifiers.multiplicity == Multiplicity::Lone),
        ("some", qualifiers.multiplicity == Multiplicity::Some),
    ];
    let (link, parents) = match &model[id].kind {
        SigKind::Subset { parents, whole } => (if *whole { "=" } else { "in" }, parents.clone()),
        _ => ("extends", Vec::from_iter(model[id].parent().filter(|&parent| parent != SigId::UNIV))),
    };
    let fields = model.fields.iter().filter(|field| field.sig == id).map(|field| {
        let bound: Vec<&str> = model.sources.text(model[field.bound].span).split_whitespace().collect();
        let prefix = if field.mutable { "var " } else { "" };
        let sign = if field.defined { " =" } else { ":" };
        let mut targets = last_column(model, field.bound);
        targets.retain(|&sig| !sig.is_builtin() && model.is_shown(sig));
        targets.sort_unstable();
        targets.dedup();
        let declaration = format!("{prefix}{}{sign} {}", field.name, bound.join(" "));
        DeclaredField { declaration, targets: targets.into_iter().map(|sig| model[sig].label()).collect() }
    });
    DeclaredSig {
        name: model[id].label(),
        qualifiers: words.into_iter().filter(|word| word.1).map(|word| word.0.to_owned()).collect(),
        link: link.to_owned(),
        parents: parents.into_iter().map(|parent| model[parent].label()).collect(),
        fields: fields.collect(),
    }
}

/// As far as it can, by the names that are written, since a type has no subset signatures.
fn last_column(model: &Model, bound: ExprId) -> Vec<SigId> {
    let operands = &model[bound].operands;
    match model[bound].op {
        Op::Sig(sig) => vec![sig],
        Op::Declared(_) | Op::Unary(Unary::SetOf | Unary::SeqOf) | Op::Binary(Binary::Product(..)) => {
            last_column(model, operands[operands.len() - 1])
        }
        Op::Binary(Binary::Union) => operands.iter().flat_map(|&operand| last_column(model, operand)).collect(),
        _ => model[bound].ty.products().map(|product| product[product.len() - 1]).collect(),
    }
}

/// A parent stands above its children. A field that leads to no declared signature is a line in its owner's box.
fn dot(sigs: &[DeclaredSig]) -> String {
    let mut text = "digraph metamodel {\n  node [shape=box]\n".to_owned();
    for sig in sigs {
        let node = quoted(&sig.name);
        let mut lines = vec![sig.name.clone()];
        lines.extend((!sig.qualifiers.is_empty()).then(|| sig.qualifiers.join(" ")));
        lines.extend(sig.fields.iter().filter(|field| field.targets.is_empty()).map(|field| field.declaration.clone()));
        text += &format!("  {node} [label={}]\n", quoted(&lines.join("\n")));
        for parent in &sig.parents {
            let looks = "dir=back arrowtail=empty style=dashed";
            text += &format!("  {} -> {node} [label={} {looks}]\n", quoted(parent), quoted(&sig.link));
        }
        for field in &sig.fields {
            for target in &field.targets {
                text += &format!("  {node} -> {} [label={}]\n", quoted(target), quoted(&field.declaration));
            }
        }
    }
    text + "}\n"
}
