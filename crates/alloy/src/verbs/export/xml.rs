//! The form that the Alloy Analyzer's visualiser and Sterling read.

use html_escape::encode_double_quoted_attribute as escaped;
use smallscope_alloy_syntax::ast::Multiplicity;

use super::Solution;
use crate::Tuples;
use crate::model::{ROOT_FILE, SigId, SigKind, Type};

pub(super) fn xml(solution: &Solution<'_>) -> String {
    let Solution { model, command, bounds, instance, .. } = *solution;
    let writer = Writer { solution, names: instance.atom_names(model, bounds), owners: instance.owners(model, bounds) };
    let steps = instance.lasso.as_ref().map(|_| command.scope.states());
    let (least, most) =
        steps.map_or((-1, -1), |(least, most)| (i64::from(least), i64::from(most).min(i32::MAX.into())));
    let length = instance.state_count();
    let start = solution.loop_start();
    let header = format!(
        "<instance bitwidth=\"{}\" maxseq=\"{}\" mintrace=\"{least}\" maxtrace=\"{most}\" command=\"{} {}\" filename=\"{}\" \
         tracelength=\"{length}\" looplength=\"{}\" backloop=\"{start}\">\n",
        bounds[SigId::INT].upper.len().checked_ilog2().unwrap_or(0),
        bounds[SigId::SEQ_INT].upper.len(),
        if command.is_check { "Check" } else { "Run" },
        escaped(&command.label),
        escaped(&model.sources[ROOT_FILE].name),
        length - start,
    );
    let states: String = (0..length).map(|state| format!("{header}{}</instance>\n", writer.state(state))).collect();
    let name = escaped(&model.sources[ROOT_FILE].name);
    let content = escaped(&model.sources[ROOT_FILE].text);
    // A parser would turn white space in an attribute into spaces, and refuse other control characters.
    let encode = |each: char| {
        if each < ' ' {
            format!("&#x{:04x};", if "\t\n\r".contains(each) { each } else { ' ' } as u32)
        } else {
            each.into()
        }
    };
    let content: String = content.trim_start_matches('\u{feff}').chars().map(encode).collect();
    format!("<alloy builddate=\"unknown\">\n{states}<source filename=\"{name}\" content=\"{content}\"/>\n</alloy>\n")
}

struct Writer<'a> {
    solution: &'a Solution<'a>,
    names: Vec<String>,
    owners: Vec<SigId>,
}

fn flags(flags: &[(&str, bool)]) -> String {
    flags.iter().filter(|flag| flag.1).map(|flag| format!(" {}=\"yes\"", flag.0)).collect()
}

fn type_of(sig: &SigId) -> String {
    format!(" <type ID=\"{}\"/>", if *sig == SigId::NONE { SigId::UNIV } else { *sig }.index())
}

impl Writer<'_> {
    /// Signatures are numbered first, then fields, then witnesses.
    fn state(&self, state: usize) -> String {
        let Solution { model, instance, .. } = *self.solution;
        let mut text = String::new();
        self.sig(SigId::UNIV, state, &mut text);
        model
            .declared_sigs()
            .filter(|&sig| model[sig].parent().is_none())
            .for_each(|sig| self.sig(sig, state, &mut text));
        for (id, (name, variable, value)) in
            (model.sigs.len() + model.fields.len()..).zip(instance.shown_witnesses(model))
        {
            text += &format!(
                "<skolem label=\"{}\" ID=\"{id}\">\n{}</skolem>\n",
                escaped(&name),
                self.relation(value, &model[variable].ty)
            );
        }
        text
    }

    /// Its children, then itself, then its fields.
    fn sig(&self, id: SigId, state: usize, text: &mut String) {
        let model = self.solution.model;
        let (sigs, fields) = self.solution.instance.state(state);
        let sig = &model[id];
        let qualifiers = model[id].qualifiers;
        sig.children.iter().for_each(|&child| self.sig(child, state, text));
        let has = |multiplicity| qualifiers.multiplicity == multiplicity;
        let attributes = flags(&[
            ("builtin", id.is_builtin()),
            ("abstract", qualifiers.is_abstract && !id.is_builtin()),
            ("one", has(Multiplicity::One)),
            ("lone", has(Multiplicity::Lone)),
            ("some", has(Multiplicity::Some)),
            ("private", qualifiers.private),
            ("meta", sig.is_meta),
            ("exact", matches!(sig.kind, SigKind::Subset { whole: true, .. })),
            ("enum", qualifiers.is_enum),
            ("var", qualifiers.mutable),
        ]);
        let parent = sig.parent().map(|parent| format!(" parentID=\"{}\"", parent.index())).unwrap_or_default();
        *text += &format!(
            "<sig label=\"{}\" ID=\"{}\"{parent}{attributes}>\n",
            escaped(&self.solution.label(id)),
            id.index()
        );
        let is_listed = |&&atom: &&u64| {
            id == SigId::STRING || !id.is_builtin() && (sig.parent().is_none() || self.owners[atom as usize] == id)
        };
        text.extend(
            sigs[id.index()]
                .tuples
                .iter()
                .filter(is_listed)
                .map(|&atom| format!("  {}\n", atom_of(&self.names[atom as usize]))),
        );
        if let SigKind::Subset { parents, .. } = &sig.kind {
            *text += &format!(" {}\n", parents.iter().map(type_of).collect::<String>());
        }
        *text += "</sig>\n";
        for (number, (field, value)) in
            (model.sigs.len()..).zip(model.fields.iter().zip(fields)).filter(|each| each.1.0.sig == id)
        {
            let attributes = flags(&[("private", field.private), ("meta", sig.is_meta), ("var", field.mutable)]);
            let label = escaped(&field.name);
            let content = self.relation(value, &field.ty);
            *text += &format!(
                "<field label=\"{label}\" ID=\"{number}\" parentID=\"{}\"{attributes}>\n{content}</field>\n",
                id.index()
            );
        }
    }

    fn relation(&self, value: &Tuples, ty: &Type) -> String {
        let tuple = |atoms: Vec<String>| {
            format!("  <tuple>{} </tuple>\n", atoms.iter().map(|name| atom_of(name)).collect::<String>())
        };
        let types = ty
            .products()
            .map(|product| format!("  <types>{} </types>\n", product.iter().map(type_of).collect::<String>()));
        value
            .tuples
            .iter()
            .map(|&each| tuple(self.solution.bounds.named(each, value.arity, &self.names)))
            .chain(types)
            .collect()
    }
}

fn atom_of(name: &str) -> String {
    format!(" <atom label=\"{}\"/>", escaped(name))
}
