//! The form that the Alloy Analyzer's visualiser and Sterling read.

use html_escape::encode_double_quoted_attribute;
use smallscope_alloy_syntax::ast::Multiplicity;

use super::Solution;
use crate::load::bundle::{Bundled, bundle};
use crate::model::{Model, ROOT_FILE, SigId, SigKind, Type};
use crate::saved::string_atom_name;
use crate::{Role, Tuples};

/// The Analyzer finds the root among the embedded sources only under its absolute path, as its own machine spells
/// that. So the root is said to be in a folder of this name, and is embedded under both spellings.
const FOLDER: &str = "/smallscope/";
const FOLDER_ON_WINDOWS: &str = "C:\\smallscope\\";

pub(super) fn xml(solution: &Solution<'_>) -> String {
    let Solution { model, command, scene, .. } = *solution;
    let instance = &scene.instance;
    let bounds = &scene.bounds;
    let atoms = scene.atoms.iter().map(|name| format!(" <atom label=\"{}\"/>", escaped(&string_atom_name(name))));
    let writer = Writer { solution, atoms: atoms.collect(), owners: instance.owners(model, bounds) };
    let length = instance.state_count();
    let start = solution.loop_start();
    let steps = instance.lasso.as_ref().map(|_| command.scope.states());
    let (least, most) = steps
        .map_or((-1, -1), |(least, most)| (i64::from(least), i64::from(most.max(length as u32)).min(i32::MAX.into())));
    let root = model.sources[ROOT_FILE].name.rsplit(['/', '\\']).next().unwrap_or_default();
    let header = format!(
        "<instance bitwidth=\"{}\" maxseq=\"{}\" mintrace=\"{least}\" maxtrace=\"{most}\" command=\"{} {}\" \
         filename=\"{FOLDER}{}\" tracelength=\"{length}\" looplength=\"{}\" backloop=\"{start}\">\n",
        bounds[SigId::INT].upper.len().checked_ilog2().unwrap_or(0),
        bounds[SigId::SEQ_INT].upper.len(),
        if command.is_check { "Check" } else { "Run" },
        escaped(&command.label),
        escaped(root),
        length - start,
    );
    let states: String = (0..length).map(|state| format!("{header}{}</instance>\n", writer.state(state))).collect();
    format!("<alloy builddate=\"unknown\">\n{states}{}</alloy>\n", sources(model, root))
}

/// `path` and `original` are for smallscope, which reads the files again as they were.
fn sources(model: &Model, root: &str) -> String {
    let mut elements = String::new();
    let attribute = |name: &str, text: &str| format!(" {name}=\"{}\"", escaped(text.trim_start_matches('\u{feff}')));
    for Bundled { source, key, text } in bundle(&model.sources) {
        let content = attribute("content", &text);
        let path = attribute("path", &source.name);
        let original = if text == source.text { String::new() } else { attribute("original", &source.text) };
        let name = attribute("filename", key.as_ref().unwrap_or(&format!("{FOLDER}{root}")));
        elements += &format!("<source{name}{content}{path}{original}/>\n");
        if key.is_none() {
            elements +=
                &format!("<source{}{content}/>\n", attribute("filename", &format!("{FOLDER_ON_WINDOWS}{root}")));
        }
    }
    elements
}

/// A parser would turn white space in an attribute into spaces, and refuse other control characters.
fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for character in encode_double_quoted_attribute(text).chars() {
        match character {
            '\t' | '\n' | '\r' => escaped += &format!("&#x{:04x};", character as u32),
            ..' ' | '\u{fffe}' | '\u{ffff}' => escaped.push(' '),
            _ => escaped.push(character),
        }
    }
    escaped
}

struct Writer<'a> {
    solution: &'a Solution<'a>,
    /// The element of each atom.
    atoms: Vec<String>,
    owners: Vec<SigId>,
}

fn flags(flags: &[(&str, bool)]) -> String {
    flags.iter().filter(|flag| flag.1).map(|flag| format!(" {}=\"yes\"", flag.0)).collect()
}

fn type_of(sig: &SigId) -> String {
    format!(" <type ID=\"{}\"/>", if *sig == SigId::NONE { SigId::UNIV } else { *sig }.index())
}

impl Writer<'_> {
    /// Signatures are numbered first, then fields, then skolems. As in the Analyzer, a function's number follows an `m`.
    fn state(&self, state: usize) -> String {
        let Solution { model, scene, .. } = *self.solution;
        let mut text = String::new();
        self.sig(SigId::UNIV, state, &mut text);
        model
            .declared_sigs()
            .filter(|&sig| model[sig].parent().is_none())
            .for_each(|sig| self.sig(sig, state, &mut text));
        for (id, derived) in (model.sigs.len() + model.fields.len()..).zip(&scene.derived) {
            text += &format!(
                "<skolem label=\"{}\" ID=\"{}{id}\">\n{}</skolem>\n",
                escaped(&derived.name),
                if derived.role == Role::Function { "m" } else { "" },
                self.relation(&derived.values[state], &derived.ty)
            );
        }
        text
    }

    /// Its children, then itself, then its fields.
    fn sig(&self, id: SigId, state: usize, text: &mut String) {
        let model = self.solution.model;
        let (sigs, fields) = self.solution.scene.instance.state(state);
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
            sigs[id.index()].tuples.iter().filter(is_listed).map(|&atom| format!("  {}\n", self.atoms[atom as usize])),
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
        let tuple = |&tuple: &u64| {
            format!(
                "  <tuple>{} </tuple>\n",
                self.solution.scene.bounds.named(tuple, value.arity, &self.atoms).concat()
            )
        };
        let types = ty
            .products()
            .map(|product| format!("  <types>{} </types>\n", product.iter().map(type_of).collect::<String>()));
        value.tuples.iter().map(tuple).chain(types).collect()
    }
}
