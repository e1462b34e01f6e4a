//! Changes of declarations: multiplicities, `disj`, `abstract` and `var`. They are made in the text, since no term stands
//! for a declaration, and each is judged by reading that text anew.

use smallscope_alloy::model::Module;
use smallscope_alloy::warnings::{self, Kind as WarningKind};
use smallscope_alloy::{Halt, Model};
use smallscope_alloy_syntax::ast::{self, Binary, Decl, Expr, ExprKind, Multiplicity, Unary};
use smallscope_alloy_syntax::{marks, name_around};
use smallscope_core::{Diagnostic, Edit, Span};

use crate::cost::{Cost, FAR_MULTIPLICITY, IN_MODULE, NEAR_MULTIPLICITY, QUALIFIER};
use crate::paragraphs::is_oracle;
use crate::problem::{Problem, TAR_NAME, is_shared};
use crate::splice::{self, Patch};
use crate::{Options, Strategy};

const MULTIPLICITIES: [Multiplicity; 4] =
    [Multiplicity::Lone, Multiplicity::Some, Multiplicity::One, Multiplicity::Set];

/// The places of all marks in the user's texts.
pub(crate) fn written_marks(model: &Model) -> Vec<Span> {
    let sites = model.modules.iter().flat_map(|module| marks(&module.syntax, &model.sources[module.file].text));
    sites.map(|site| site.mark.header.to(site.mark.extent)).collect()
}

/// Refuses a mark at which nothing can be changed.
pub(crate) fn check_marks(model: &Model, options: &Options) -> Result<(), Halt> {
    let written = written_marks(model);
    for &mark in &written {
        let is_nested = written.iter().any(|&other| other != mark && other.contains(mark));
        if is_nested || model.marks.iter().any(|known| mark.contains(known.header)) {
            continue;
        }
        let fields = model.modules.iter().flat_map(|module| &module.syntax.sigs).flat_map(|sig| &sig.fields);
        let is_in_field = fields.filter(|decl| !decl.defined).any(|decl| decl.bound.span.contains(mark));
        let help = match options.strategy {
            Strategy::Best if is_in_field => continue,
            Strategy::Best => "mark an expression in a fact, predicate, function or assertion, or the type of a field",
            Strategy::Beafix => "BeAFix's mutations change only facts, predicates, functions and assertions",
        };
        return Err(Halt::Invalid(Diagnostic::new(mark, "nothing can be changed at this mark").with_help(help)));
    }
    Ok(())
}

/// Of the marked declarations, or of all if the text has no marks.
pub(crate) fn changes(problem: &Problem<'_>, failing: &[usize]) -> Vec<Patch> {
    let model = problem.given;
    if problem.options.strategy != Strategy::Best || model.functions.iter().any(|function| function.name == TAR_NAME) {
        return Vec::new();
    }
    let marks = written_marks(model);
    let wants = |instance: bool| failing.iter().any(|&command| problem.obligations[command].wants_instance == instance);
    let primed = warnings::of_model(model).into_iter().filter(|warning| warning.kind == WarningKind::PrimedConstant);
    let primed: Vec<&str> = primed.map(|warning| model.sources.text(warning.span)).collect();
    let mut patches = Vec::new();
    for module in model.modules.iter().filter(|module| !is_shared(model, module)) {
        let may_loosen = wants(true);
        let may_tighten = wants(false);
        let mut changer = Changer { model, module, may_loosen, may_tighten, primed: &primed, found: Vec::new() };
        for sig in &module.syntax.sigs {
            if is_oracle(model, &problem.options.oracle, &sig.name.text, sig.name.span) || sig.qualifiers.test_only {
                continue;
            }
            if marks.is_empty() {
                changer.sig(sig);
            }
            let is_suspect =
                |decl: &&Decl| marks.is_empty() || marks.iter().any(|&mark| decl.bound.span.contains(mark));
            sig.fields.iter().filter(|decl| !decl.defined).filter(is_suspect).for_each(|decl| changer.field(decl));
            for (cost, shown, edit) in changer.found.drain(..) {
                let surcharge = if module.path.is_empty() { 0 } else { IN_MODULE };
                let patch = splice::of_declaration(model, &sig.name.text, shown, edit, cost + surcharge);
                // `sig A, B { .. }` has its fields twice.
                patches.extend(patches.iter().all(|known: &Patch| known.edits != patch.edits).then_some(patch));
            }
        }
    }
    patches
}

struct Changer<'a> {
    model: &'a Model,
    module: &'a Module,
    /// Some command lacks an instance.
    may_loosen: bool,
    /// Some command has an instance too many.
    may_tighten: bool,
    /// The expressions that have a prime and are not `var`.
    primed: &'a [&'a str],
    /// Each edit with its cost and the stretch that shows it.
    found: Vec<(Cost, Span, Edit)>,
}

fn keyword(multiplicity: Multiplicity) -> String {
    multiplicity.test().map_or("set".to_owned(), |word| word.to_string())
}

/// Whether it asks for at least one, and whether it allows at most one.
fn demands(multiplicity: Multiplicity) -> [bool; 2] {
    use Multiplicity::{Lone, One, Some};
    [matches!(multiplicity, Some | One), matches!(multiplicity, Lone | One)]
}

impl Changer<'_> {
    fn text(&self) -> &str {
        &self.model.sources[self.module.file].text
    }

    fn add(&mut self, cost: Cost, shown: Span, range: std::ops::Range<usize>, text: String) {
        self.found.push((cost, shown, Edit { span: Span::new(self.module.file, range), text }));
    }

    /// The multiplicities that could help in place of `given`, each with its cost.
    fn others(&self, given: Multiplicity) -> Vec<(Multiplicity, Cost)> {
        let priced = MULTIPLICITIES.into_iter().filter_map(|other| {
            let differences = || demands(given).into_iter().zip(demands(other)).filter(|(old, new)| old != new);
            let could_help =
                differences().any(|(_, is_added)| if is_added { self.may_tighten } else { self.may_loosen });
            could_help.then(|| (other, if differences().count() == 1 { NEAR_MULTIPLICITY } else { FAR_MULTIPLICITY }))
        });
        priced.collect()
    }

    fn is_primed(&self, name: &ast::Name) -> bool {
        self.primed
            .iter()
            .any(|text| text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name.text))
    }

    fn field(&mut self, decl: &Decl) {
        let shown = decl.names[0].span.to(decl.bound.span);
        let start = shown.range().start;
        let bound = decl.bound.as_mark().map_or(&decl.bound, |mark| &mark.body);
        let at = bound.span.range().start;
        if !decl.mutable && !decl.disjoint && decl.names.iter().any(|name| self.is_primed(name)) {
            self.add(NEAR_MULTIPLICITY, shown, start..start, "var ".to_owned());
        }
        if self.may_tighten && !decl.disjoint && decl.names.len() > 1 {
            self.add(QUALIFIER, shown, start..start, "disj ".to_owned());
        }
        // Hardly anyone keeps whole relations apart, and to do so would forbid a state to stay as it is.
        let is_arrow = matches!(bound.kind, ExprKind::Binary(Binary::Product(..), ..));
        let head = &self.text()[..decl.bound.span.range().start];
        if let Some(before) = head.trim_end().strip_suffix("disj").filter(|_| decl.disjoint_images && self.may_loosen) {
            self.add(QUALIFIER, shown, before.len()..head.len(), String::new());
        } else if self.may_tighten && !decl.disjoint_images && !is_arrow {
            self.add(QUALIFIER, shown, head.len()..head.len(), "disj ".to_owned());
        }
        let (given, length) = match &bound.kind {
            ExprKind::Binary(Binary::Product(..), ..) => return self.arrows(bound, shown),
            ExprKind::Unary(Unary::SeqOf, _) => return,
            ExprKind::Unary(Unary::SetOf, _) => (Multiplicity::Set, "set".len()),
            ExprKind::Counted(word, _) => (word.multiplicity().unwrap_or_default(), word.to_string().len()),
            _ => (Multiplicity::One, 0),
        };
        for (other, cost) in self.others(given) {
            self.add(cost, shown, at..at + length, keyword(other) + if length == 0 { " " } else { "" });
        }
    }

    fn arrows(&mut self, bound: &Expr, shown: Span) {
        let ExprKind::Binary(Binary::Product(before, after), left, right) = &bound.kind else { return };
        let gap = left.span.range().end..right.span.range().start;
        let written = &self.text()[gap.clone()];
        let start = gap.end - written.trim_start_matches([')', ' ']).len();
        let end = gap.start + written.trim_end_matches(['(', ' ']).len();
        let lefts = self.others(*before).into_iter().map(|(other, cost)| ([other, *after], cost));
        let rights = self.others(*after).into_iter().map(|(other, cost)| ([*before, other], cost));
        for (ends, cost) in rights.chain(lefts) {
            let [left, right] = ends.map(|end| end.test().map(|word| format!(" {word} ")).unwrap_or_default());
            let padded = format!("{left}->{right}");
            let text = if self.text()[..start].ends_with(' ') { padded.trim_start() } else { &padded };
            let text = if self.text()[end..].starts_with(' ') { text.trim_end() } else { text };
            self.add(cost, shown, start..end, text.to_owned());
        }
        self.arrows(left, shown);
        self.arrows(right, shown);
    }

    /// Only the first name of `sig A, B` has the keyword before it, and a change there is one of both.
    fn sig(&mut self, sig: &ast::Sig) {
        let text = &self.model.sources[self.module.file].text;
        let Some(head) = text[..sig.name.span.range().start].trim_end().strip_suffix("sig") else { return };
        let keyword_at = head.len();
        let mut words = Vec::new();
        let mut start = keyword_at;
        while let range = name_around(text, text[..start].trim_end_matches([' ', '\t']).len())
            && range.end < start
            && ["abstract", "one", "lone", "some", "var", "private"].contains(&&text[range.clone()])
        {
            words.push((&text[range.clone()], range.start..start));
            start = range.start;
        }
        let place_of =
            |word: &str| words.iter().find(|each| each.0 == word).map_or(keyword_at..keyword_at, |each| each.1.clone());
        let shown = Span::new(self.module.file, start..sig.name.span.range().end);
        let qualifiers = sig.qualifiers;
        if !qualifiers.mutable && self.is_primed(&sig.name) {
            self.add(NEAR_MULTIPLICITY, shown, start..start, "var ".to_owned());
        }
        let has_children = self.model.sigs.iter().any(|each| each.span == sig.name.span && !each.children.is_empty());
        if has_children && if qualifiers.is_abstract { self.may_loosen } else { self.may_tighten } {
            let word = if qualifiers.is_abstract { "" } else { "abstract " };
            self.add(NEAR_MULTIPLICITY, shown, place_of("abstract"), word.to_owned());
        }
        for (other, cost) in self.others(qualifiers.multiplicity) {
            let word = other.test().map(|word| format!("{word} ")).unwrap_or_default();
            // `one` is the qualifier that people write, and so the one that they forget.
            let is_usual = [other, qualifiers.multiplicity].contains(&Multiplicity::One);
            let cost = if is_usual { QUALIFIER } else { cost + NEAR_MULTIPLICITY };
            self.add(cost, shown, place_of(&keyword(qualifiers.multiplicity)), word);
        }
    }
}
