//! The parts of a written clause, and edits of them that keep the rest of its text.

use smallscope_core::{Edit, Span};

use crate::program::{Sort, Type, TypeId, WrittenClause};
use crate::syntax::{Expression, Kind};

/// A term in a clause.
pub(super) struct Site<'a> {
    pub expression: &'a Expression,
    pub ty: &'a Type,
    pub text: &'a str,
    pub is_in_head: bool,
    pub is_variable: bool,
}

pub(super) struct ClauseText<'a> {
    /// Of the whole file.
    text: &'a str,
    pub written: &'a WrittenClause,
    head: &'a Expression,
    body: Option<&'a Expression>,
    /// Every term but the tuples.
    pub sites: Vec<Site<'a>>,
}

/// Whether a term of one type may do where the other is declared, whose parameters stand for anything.
pub(super) fn fits(declared: &Type, actual: &Type) -> bool {
    match (declared, actual) {
        (Type::Apply(this, these), Type::Apply(that, those)) => {
            this == that && these.iter().zip(those.iter()).all(|(this, that)| fits(this, that))
        }
        (Type::Apply(..), Type::Parameter(_)) => false,
        _ => true,
    }
}

/// The types of the components that a declaration lists.
pub(super) fn components(mut ty: &Type, width: usize) -> Vec<&Type> {
    let mut components = Vec::new();
    while components.len() + 1 < width
        && let Type::Apply(TypeId::PAIR, sides) = ty
    {
        components.push(&sides[0]);
        ty = &sides[1];
    }
    components.push(ty);
    components
}

impl<'a> ClauseText<'a> {
    /// Absent for a grammar rule, whose parts are not where its text is.
    pub fn new(written: &'a WrittenClause, text: &'a str) -> Option<Self> {
        let whole = &written.expression;
        if written.is_grammar_rule() {
            return None;
        }
        let (head, body) = match &whole.kind {
            Kind::Implies(sides) => (&sides[1], Some(&sides[0])),
            _ => (whole, None),
        };
        let is_variable = |name: &str| written.scope.0.iter().any(|local| *local.text == *name);
        let site = |expression: &'a Expression| {
            let text = &text[expression.span.range()];
            let is_in_string = matches!(expression.kind, Kind::Char(_)) && !text.starts_with('\'');
            if is_in_string || matches!(expression.kind, Kind::Commas(_)) {
                return None;
            }
            Some(Site {
                expression,
                ty: &written.types.iter().find(|(span, _)| *span == expression.span)?.1,
                text,
                is_in_head: encloses(head.span, expression.span),
                is_variable: text != "_" && is_variable(text),
            })
        };
        let mut sites: Vec<Site<'a>> = whole.walk().filter_map(site).collect();
        sites.sort_by_key(|site| site.expression.span.start);
        Some(Self { text, written, head, body, sites })
    }

    /// The variables and names that may have a type.
    pub fn variables(&self, ty: &Type) -> Vec<&'a str> {
        let locals = self.written.scope.0.iter().filter(|local| local.sort != Sort::Unnamed);
        let mut variables: Vec<&str> = locals.filter(|local| fits(ty, &local.ty)).map(|local| &*local.text).collect();
        variables.dedup();
        variables
    }

    /// A variable that the clause does not have.
    pub fn new_variable(&self) -> String {
        let spellings = ["X", "Y", "Z"].map(str::to_owned).into_iter().chain((1..).map(|number| format!("X{number}")));
        let mut unused = spellings.filter(|text| self.written.scope.0.iter().all(|local| *local.text != **text));
        unused.next().expect("there is no end")
    }

    pub fn replace(&self, site: &Site<'_>, text: &str) -> Edit {
        let span = site.expression.span;
        let is_delimited = self.text[..span.start as usize].trim_end().ends_with(['(', ',', '[', '|', '=', '\\']);
        let is_atomic = text.starts_with('[') || !text.contains(['(', ' ']);
        Edit { span, text: if is_delimited || is_atomic { text.to_owned() } else { format!("({text})") } }
    }

    /// The premises in the order of the text, those under a quantifier too.
    fn premises(&self) -> Vec<&'a Expression> {
        let mut premises = Vec::new();
        let mut pending = Vec::from_iter(self.body);
        while let Some(goal) = pending.pop() {
            match goal.kind {
                Kind::Commas(_) | Kind::Quantified(..) => pending.extend(goal.parts().into_iter().rev()),
                _ => premises.push(goal),
            }
        }
        premises
    }

    /// Adds a premise as soon as its variables have all been mentioned.
    pub fn add_premise(&self, premise: &str, variables: &[&str]) -> Edit {
        let insert = |span: Span, at: u32, text: String| Edit { span: Span { start: at, end: at, ..span }, text };
        let Some(body) = self.body else {
            return insert(self.head.span, self.written.span.end - 1, format!(" :- {premise}"));
        };
        let is_late = |variable: &&&str| !self.sites.iter().any(|site| site.is_in_head && site.text == **variable);
        let first_use =
            |variable: &&str| self.sites.iter().find(|site| site.text == *variable).map(|it| it.expression.span);
        let premises = self.premises();
        let place = variables.iter().filter(is_late).map(|variable| {
            let place = first_use(variable).and_then(|first| premises.iter().position(|it| encloses(it.span, first)));
            place.unwrap_or(premises.len() - 1)
        });
        match place.max() {
            Some(place) => {
                insert(body.span, premises[place].span.with_parentheses(self.text).end, format!(", {premise}"))
            }
            None => insert(body.span, body.span.with_parentheses(self.text).start, format!("{premise}, ")),
        }
    }

    /// One edit for each premise.
    pub fn drop_premises(&self) -> Vec<Edit> {
        let Some(body) = self.body else { return Vec::new() };
        let is_goal = |goal: &&Expression| self.written.types.iter().all(|(span, _)| *span != goal.span);
        let conjunctions = body.walk().filter(|goal| matches!(goal.kind, Kind::Commas(_))).filter(is_goal);
        let spans = |goal: &Expression| {
            goal.parts().iter().map(|part| part.span.with_parentheses(self.text)).collect::<Vec<_>>()
        };
        let mut edits: Vec<Edit> = conjunctions.flat_map(|conjunction| drop_each(&spans(conjunction))).collect();
        if self.premises().len() == 1 {
            let [head, body] = [self.head, body].map(|part| part.span.with_parentheses(self.text));
            edits.push(if head.start < body.start {
                drop_each(&[head, body]).remove(1)
            } else {
                drop_each(&[body, head]).remove(0)
            });
        }
        edits
    }
}

pub(super) fn encloses(outer: Span, inner: Span) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

/// For each item of a list of several, the edit that deletes it with a separator.
pub(super) fn drop_each(items: &[Span]) -> Vec<Edit> {
    let span = |at: usize| match items.get(at + 1) {
        Some(next) => Span { end: next.start, ..items[at] },
        None => Span { start: items[at - 1].end, ..items[at] },
    };
    (0..items.len()).filter(|_| items.len() > 1).map(|at| Edit { span: span(at), text: String::new() }).collect()
}
