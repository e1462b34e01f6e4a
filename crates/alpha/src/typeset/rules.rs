//! Clauses as inference rules, in the user's own words.

use smallscope_core::Span;

use crate::Program;
use crate::syntax::{Expression, Kind, Quantifier, Relation, tokens};

#[derive(Debug)]
#[non_exhaustive]
pub struct Rule {
    /// The predicate, function or context that it is for.
    pub subject: String,
    pub premises: Vec<String>,
    pub conclusion: String,
    pub span: Span,
}

impl Program {
    /// The text on one line, without its comments.
    pub(crate) fn plain(&self, span: Span) -> String {
        let text = self.sources.text(span);
        let mut plain = String::new();
        let mut end = 0;
        for (_, token) in tokens(span.file, text).unwrap_or_default() {
            if token.start > end && end > 0 {
                plain.push(' ');
            }
            plain += &text[token.range()];
            end = token.end;
        }
        plain
    }

    fn add_premises(&self, goal: &Expression, premises: &mut Vec<String>) {
        match &goal.kind {
            Kind::Commas(goals) => goals.iter().for_each(|goal| self.add_premises(goal, premises)),
            Kind::Quantified(quantifier @ (Quantifier::New | Quantifier::Exists), name, _, goal) => {
                if *quantifier == Quantifier::New {
                    premises.push(format!("{} fresh", name.text));
                }
                self.add_premises(goal, premises);
            }
            Kind::Or(_) | Kind::If(_) => premises.push(format!("({})", self.plain(goal.span))),
            _ => premises.push(self.plain(goal.span)),
        }
    }

    fn add_rules(&self, clause: &Expression, span: Span, mut premises: Vec<String>, rules: &mut Vec<Rule>) {
        match &clause.kind {
            Kind::Implies(sides) => {
                self.add_premises(&sides[0], &mut premises);
                self.add_rules(&sides[1], span, premises, rules);
            }
            Kind::Commas(heads) => heads.iter().for_each(|head| self.add_rules(head, span, premises.clone(), rules)),
            Kind::Quantified(.., head) => self.add_rules(head, span, premises, rules),
            _ => rules.extend(subject(clause).map(|subject| Rule {
                subject,
                premises,
                conclusion: self.plain(clause.span),
                span,
            })),
        }
    }

    /// Those of the user's files, in the order of the text. The program must have been read with its syntax.
    pub fn rules(&self) -> Vec<Rule> {
        let mut rules = Vec::new();
        for clause in &self.written.clauses {
            let first = rules.len();
            self.add_rules(&clause.expression, clause.span, Vec::new(), &mut rules);
            for rule in rules[first..].iter_mut().filter(|_| clause.is_grammar_rule()) {
                rule.premises.clear();
                rule.conclusion = self.plain(clause.expression.span);
            }
        }
        for grammar in &self.written.grammars {
            let subject = grammar.name.text.clone();
            let frames: String = grammar.frames.iter().map(|frame| format!(" | {}", self.plain(frame.span))).collect();
            let conclusion = format!("{subject} ::= [ ]{frames}");
            rules.push(Rule { subject, premises: Vec::new(), conclusion, span: grammar.name.span });
        }
        rules.sort_by_key(|rule| (rule.span.file, rule.span.start));
        rules
    }
}

fn subject(head: &Expression) -> Option<String> {
    match &head.kind {
        Kind::Relation(Relation::Equal, sides) => subject(&sides[0]),
        Kind::Apply(name, _) => Some(name.text.clone()),
        _ => None,
    }
}
