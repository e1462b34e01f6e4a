//! Small random models, as text.

mod formulas;
pub mod temporal;

use fastrand::Rng;
pub use formulas::Formulas;

/// Declarations, a scope for them, and the names that they bring with their arities.
pub struct Declarations {
    pub text: String,
    pub scope: String,
    pub names: Vec<(&'static str, usize)>,
    /// Expressions that are sets of integers.
    pub integers: Vec<&'static str>,
}

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

fn multiplicity(rng: &mut Rng) -> &'static str {
    pick(rng, &["set", "set", "lone", "one", "some"])
}

/// A hierarchy under `A`, perhaps a second signature and a subset, and some fields.
pub fn relational(rng: &mut Rng) -> Declarations {
    let mut names = vec![("A", 1), ("r", 2)];
    let mut scopes = vec![pick(rng, &["2 A", "2 A", "exactly 2 A", "3 A", "exactly 3 A"]).to_owned()];
    let mut text = format!("{} sig A {{ r: {} A }}\n", pick(rng, &["", "", "abstract", "some"]), multiplicity(rng));
    let children = [("C", "A"), ("D", pick(rng, &["A", "A", "C"]))];
    for (child, parent) in children.into_iter().take(rng.usize(..3)) {
        let qualifier = pick(rng, &["", "", "", "abstract", "one", "lone", "some"]);
        text += &format!("{qualifier} sig {child} extends {parent} {{}}\n");
        names.push((child, 1));
        if rng.u8(..3) == 0 && qualifier != "one" {
            scopes.push(format!("{} 1 {child}", pick(rng, &["", "exactly"])));
        }
    }
    if rng.bool() {
        let (qualifier, scope) = [("", "1 B"), ("one", "1 B"), ("lone", "1 B"), ("", "2 B")][rng.usize(..4)];
        let (arity, bound) = match rng.u8(..4) {
            0 => (3, format!("A {} -> {} A", multiplicity(rng), multiplicity(rng))),
            1 => (2, format!("{} (A + B)", multiplicity(rng))),
            _ => (2, format!("{} {} A", pick(rng, &["", "", "disj"]), multiplicity(rng))),
        };
        text += &format!("{qualifier} sig B {{ s: {bound} }}\n");
        names.extend([("B", 1), ("s", arity)]);
        scopes.push(scope.to_owned());
    }
    if rng.u8(..3) == 0 {
        let sets: Vec<&str> = names.iter().filter(|name| name.1 == 1).map(|name| name.0).collect();
        let parents = format!("{} + {}", pick(rng, &sets), pick(rng, &sets));
        text += &format!("{} sig S {} {parents} {{}}\n", pick(rng, &["", "", "lone"]), pick(rng, &["in", "in", "="]));
        names.push(("S", 1));
    }
    scopes.push("2 Int".to_owned());
    Declarations { text, scope: scopes.join(", "), names, integers: Vec::new() }
}

/// Few atoms and narrow integers, so that sums and counts overflow often.
pub fn numeric(rng: &mut Rng) -> Declarations {
    let (text, scope) = match rng.u8(..3) {
        0 => (format!("sig A {{ n: {} Int }}", pick(rng, &["one", "lone"])), "2 A, 2 Int"),
        1 => (format!("one sig A {{ n: {} Int }}", pick(rng, &["one", "lone"])), "1 A, 3 Int"),
        _ => ("lone sig A { n: set Int }".to_owned(), "1 A, 2 Int"),
    };
    let text = text + "\nsig B {}\n";
    let scope = format!("{scope}, 2 B");
    Declarations { text, scope, names: vec![("A", 1), ("B", 1), ("n", 2)], integers: vec!["A.n"] }
}
