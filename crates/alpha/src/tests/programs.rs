//! Random programs over lambda terms, with the predicates `p0` to `p2` of two arguments.

use fastrand::Rng;

use super::TERMS;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Style {
    /// Any recursion, and no control.
    Pure,
    /// No recursion, with cut, `not` and if-then-else.
    Control,
    /// No recursion, and no variable in a body that its head does not give a value.
    Decidable,
}

pub(super) struct Writer {
    pub random: Rng,
    style: Style,
    variables: Vec<String>,
    /// Names, and variables that stand for names.
    names: Vec<String>,
    is_head: bool,
}

impl Writer {
    pub fn new(seed: u64, style: Style) -> Self {
        Self { random: Rng::with_seed(seed), style, variables: Vec::new(), names: Vec::new(), is_head: false }
    }

    /// A variable from the given stock. A head notes those that it uses.
    fn variable(&mut self, stock: &[&str], is_name: bool) -> Option<String> {
        let known = if is_name { &mut self.names } else { &mut self.variables };
        if self.is_head || self.style != Style::Decidable && self.random.u32(..4) == 0 {
            known.push(self.random.choice(stock)?.to_string());
            return known.last().cloned();
        }
        self.random.choice(known.iter()).cloned()
    }

    fn term(&mut self, depth: u32) -> String {
        let term = match self.random.u32(if depth == 0 { 0..7 } else { 0..10 }) {
            0..5 => self.variable(&["X", "Y", "Z"], false),
            5 => None,
            6 => self.variable(&["A", "B"], true).map(|name| format!("var({name})")),
            7 | 8 => Some(format!("app({},{})", self.term(depth - 1), self.term(depth - 1))),
            _ => self.variable(&["F", "G"], false).filter(|_| self.is_head).map(|variable| {
                self.variables.pop();
                self.variables.push(format!("lam({variable})"));
                format!("lam({variable})")
            }),
        };
        term.filter(|term| term != "F" && term != "G").unwrap_or("c".to_owned())
    }

    pub fn ground(&mut self, depth: u32) -> String {
        let name = ["a", "b"][self.random.usize(..2)];
        match self.random.u32(if depth == 0 { 0..2 } else { 0..4 }) {
            0 => "c".to_owned(),
            1 => format!("var({name})"),
            2 => format!("app({},{})", self.ground(depth - 1), self.ground(depth - 1)),
            _ => format!("lam({name}\\{})", self.ground(depth - 1)),
        }
    }

    fn goal(&mut self, within: u32, depth: u32) -> String {
        let callable = if self.style == Style::Pure { 3 } else { within };
        let has_control = self.style == Style::Control;
        let abstraction =
            self.variables.iter().find_map(|known| known.strip_prefix("lam(")).map(|rest| rest[..1].to_owned());
        match (self.random.u32(if depth == 0 { 0..6 } else { 0..13 }), abstraction) {
            (0..4, _) if callable > 0 => format!("p{}({},{})", self.random.u32(..callable), self.term(1), self.term(0)),
            (4, _) if !self.names.is_empty() => format!("{} # {}", self.names[0].clone(), self.term(1)),
            (6, _) => format!("({} ; {})", self.goal(within, depth - 1), self.goal(within, depth - 1)),
            (7, _) => format!("({}, {})", self.goal(within, depth - 1), self.goal(within, depth - 1)),
            (8 | 9, Some(abstraction)) => {
                let outer = (self.variables.clone(), self.names.clone());
                self.variables.extend([0; 2].map(|_| format!("({abstraction}@n)")));
                self.names.push("n".to_owned());
                let goal = self.goal(within, 0);
                (self.variables, self.names) = outer;
                format!("(new n. {goal})")
            }
            (10, _) if has_control => "!".to_owned(),
            (11, _) if has_control => format!("not({})", self.goal(within, 0)),
            (12, _) if has_control => {
                format!(
                    "({} -> {} | {})",
                    self.goal(within, 0),
                    self.goal(within, depth - 1),
                    self.goal(within, depth - 1)
                )
            }
            _ => format!("{} = {}", self.term(0), self.term(1)),
        }
    }

    pub fn program(&mut self) -> String {
        let mut text = format!("{TERMS}pred p0(tm,tm). pred p1(tm,tm). pred p2(tm,tm).\n");
        for predicate in 0..3 {
            for _ in 0..self.random.u32(2..5) {
                self.variables = Vec::new();
                self.names = Vec::new();
                self.is_head = true;
                text += &format!("p{predicate}({},{})", self.term(2), self.term(1));
                self.is_head = false;
                let body: Vec<String> = (0..self.random.u32(..3)).map(|_| self.goal(predicate, 2)).collect();
                text += &if body.is_empty() { ".\n".to_owned() } else { format!(" :- {}.\n", body.join(", ")) };
            }
        }
        text
    }
}
