//! Well-typed formulas over some declarations, with every operator and binder.

use fastrand::Rng;

use super::{Declarations, multiplicity, pick};

pub struct Formulas<'a> {
    rng: &'a mut Rng,
    /// Names and variables in scope, with their arities.
    relations: Vec<(String, usize)>,
    integers: Vec<String>,
    /// How often, out of 10, an atomic formula compares numbers.
    numeracy: u8,
    /// Whether `p` and `f` have been declared.
    may_call: bool,
}

impl<'a> Formulas<'a> {
    pub fn new(rng: &'a mut Rng, declarations: &Declarations) -> Self {
        let relations = declarations.names.iter().map(|&(name, arity)| (name.to_owned(), arity)).collect();
        let integers = declarations.integers.iter().map(|&name| name.to_owned()).collect();
        let numeracy = if declarations.integers.is_empty() { 1 } else { 7 };
        Self { rng, relations, integers, numeracy, may_call: false }
    }

    /// A predicate and a function, which later formulas may call.
    pub fn paragraphs(&mut self) -> String {
        let (_, condition) = self.with_variable(1, |this| this.formula(1));
        let (x, value) = self.with_variable(1, |this| this.relation(1, 2));
        self.may_call = true;
        format!("pred p[{x}: set univ] {{ {condition} }}\nfun f[{x}: set univ]: set univ {{ {value} }}\n")
    }

    pub fn formula(&mut self, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.atomic() };
        match self.rng.u8(..12) {
            0 => self.atomic(),
            1 => format!("(not {})", self.formula(depth)),
            2..=4 => {
                let connective = self.pick(&["and", "or", "implies", "iff"]);
                format!("({} {connective} {})", self.formula(depth), self.formula(depth))
            }
            5 => format!("({} implies {} else {})", self.atomic(), self.formula(depth), self.formula(depth)),
            6 => {
                let arity = self.rng.usize(1..3);
                let value = self.relation(arity, 1);
                let (x, body) = self.with_variable(arity, |this| this.formula(depth));
                format!("(let {x} = {value} | {body})")
            }
            _ => self.quantified(depth),
        }
    }

    fn quantified(&mut self, depth: u32) -> String {
        let word = self.pick(&["all", "all", "some", "some", "no", "one", "lone"]);
        if self.rng.u8(..20) < self.numeracy {
            let (x, body) = self.with_variable(1, |this| {
                this.integers.push(this.relations[this.relations.len() - 1].0.clone());
                let body = this.formula(depth);
                this.integers.pop();
                body
            });
            return format!("({word} {x}: Int | {body})");
        }
        let bound = self.relation(1, 1);
        let form = self.rng.u8(..6);
        let (x, rest) = self.with_variable(1, |this| {
            if form > 2 {
                return format!(": {bound} | {}", this.formula(depth));
            }
            let second = this.relation(1, 1);
            let (y, body) = this.with_variable(1, |this| this.formula(depth));
            if form == 2 { format!(": {bound}, {y}: {second} | {body}") } else { format!(", {y}: {bound} | {body}") }
        });
        format!("({word} {}{x}{rest})", if form == 0 { "disj " } else { "" })
    }

    fn atomic(&mut self) -> String {
        if self.rng.u8(..10) < self.numeracy {
            let comparison = self.pick(&["=", "!=", "<", ">", "=<", ">=", "not <", "in"]);
            return format!("({} {comparison} {})", self.number(2), self.number(1));
        }
        let arity = [1, 1, 1, 2, 2, 3][self.rng.usize(..6)];
        match self.rng.u8(..12) {
            0 if self.may_call => format!("p[{}]", self.relation(1, 1)),
            1 => format!("disj[{}, {}, {}]", self.relation(1, 0), self.relation(1, 1), self.relation(1, 1)),
            2 => {
                let arrow = format!("{} -> {}", multiplicity(self.rng), multiplicity(self.rng));
                format!("({} in {} {arrow} {})", self.relation(2, 1), self.relation(1, 1), self.relation(1, 1))
            }
            3..=6 => format!("({} {})", self.pick(&["no", "some", "one", "lone"]), self.relation(arity, 2)),
            _ => {
                let comparison = self.pick(&["in", "in", "not in", "=", "!="]);
                format!("({} {comparison} {})", self.relation(arity, 2), self.relation(arity, 1))
            }
        }
    }

    fn relation(&mut self, arity: usize, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.leaf(arity) };
        match (self.rng.u8(..20), arity) {
            (0..=4, _) => {
                let operator = self.pick(&["+", "+", "-", "&", "++"]);
                format!("({} {operator} {})", self.relation(arity, depth), self.relation(arity, depth))
            }
            (5..=6, _) => format!("({}.{})", self.relation(arity, depth), self.relation(2, depth)),
            (7, 1..=2) => format!("({}[{}])", self.relation(arity + 1, depth), self.relation(1, depth)),
            (8, _) => format!("({} <: {})", self.relation(1, depth), self.relation(arity, depth)),
            (9, _) => format!("({} :> {})", self.relation(arity, depth), self.relation(1, depth)),
            (10, _) => {
                let then = self.relation(arity, depth);
                let otherwise = self.relation(arity, depth);
                format!("(some {} implies {then} else {otherwise})", self.relation(1, 0))
            }
            (11..=14, 2) => format!("({}{})", self.pick(&["~", "^", "^", "*"]), self.relation(2, depth)),
            (15, 2..) => format!("({} -> {})", self.relation(1, depth), self.relation(arity - 1, depth)),
            (11, 1) if self.may_call => format!("(f[{}])", self.relation(1, depth)),
            (12, 1) if self.numeracy > 1 => format!("({} + {})", self.leaf(1), self.number(1)),
            (16, 1) => {
                let bound = self.leaf(1);
                let (x, body) = self.with_variable(1, Self::atomic);
                format!("{{ {x}: {bound} | {body} }}")
            }
            (16, 2) => {
                let first = self.leaf(1);
                let second = self.leaf(1);
                let (x, (y, body)) = self.with_variable(1, |this| this.with_variable(1, Self::atomic));
                format!("{{ {x}: {first}, {y}: {second} | {body} }}")
            }
            _ => self.leaf(arity),
        }
    }

    fn leaf(&mut self, arity: usize) -> String {
        let names: Vec<&String> = self.relations.iter().filter(|name| name.1 == arity).map(|name| &name.0).collect();
        match (self.rng.u8(..16), arity) {
            (0, 1) => pick(self.rng, &["univ", "none"]).to_owned(),
            (0, 2) => "iden".to_owned(),
            _ if names.is_empty() => format!("({} -> {})", self.leaf(1), self.leaf(arity - 1)),
            // The later of two, so that variables are used.
            _ => names[self.rng.usize(..names.len()).max(self.rng.usize(..names.len()))].clone(),
        }
    }

    fn number(&mut self, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else {
            return match self.rng.choice(&self.integers) {
                Some(name) if self.rng.u8(..3) > 0 => format!("({name})"),
                _ => format!("({})", self.pick(&["0", "0", "1", "1", "-1", "-2", "2", "3"])),
            };
        };
        match self.rng.u8(..12) {
            0..=2 => {
                let function = self.pick(&["plus", "minus", "mul", "div", "rem"]);
                format!("({function}[{}, {}])", self.number(depth), self.number(depth))
            }
            3 => {
                let operator = self.pick(&["<<", ">>", ">>>", "fun/add", "+"]);
                format!("({} {operator} {})", self.number(depth), self.number(depth))
            }
            4..=6 => {
                let arity = self.rng.usize(1..3);
                format!("(#{})", self.relation(arity, depth))
            }
            7 => {
                let bound = self.leaf(1);
                let (x, term) = self.with_variable(1, |this| this.number(depth));
                format!("(sum {x}: {bound} | {term})")
            }
            8 => format!("(some {} implies {} else {})", self.leaf(1), self.number(depth), self.number(depth)),
            _ => self.number(0),
        }
    }

    fn with_variable<T>(&mut self, arity: usize, body: impl FnOnce(&mut Self) -> T) -> (String, T) {
        let name = format!("x{}", self.relations.len());
        self.relations.push((name.clone(), arity));
        let body = body(self);
        self.relations.pop();
        (name, body)
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        pick(self.rng, choices)
    }
}
