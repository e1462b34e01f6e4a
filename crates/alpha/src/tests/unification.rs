//! Nominal unification against α-equivalence by de Bruijn indices.

use fastrand::Rng;

use super::{TERMS, answers, count_proofs, queries, read};

const NAMES: [char; 3] = ['a', 'b', 'd'];

#[derive(Clone)]
enum Term {
    Name(char),
    /// `var(N)`, for the one variable that stands for a name.
    NameVariable,
    Variable(usize),
    App(Box<[Term; 2]>),
    Lam(char, Box<Term>),
    Swap(char, char, Box<Term>),
}

#[derive(Debug, PartialEq)]
enum Nameless {
    Free(char),
    Bound(usize),
    App(Box<[Nameless; 2]>),
    Lam(Box<Nameless>),
}

fn name(random: &mut Rng) -> char {
    NAMES[random.usize(..NAMES.len())]
}

fn term(random: &mut Rng, depth: u32, is_open: bool) -> Term {
    match random.u32(if depth == 0 { 0..4 } else { 0..10 }) {
        0 | 1 if is_open => Term::Variable(random.usize(..2)),
        2 if is_open => Term::NameVariable,
        0..4 => Term::Name(name(random)),
        4 | 5 => Term::App(Box::new([(); 2].map(|()| term(random, depth - 1, is_open)))),
        6..9 => Term::Lam(name(random), Box::new(term(random, depth - 1, is_open))),
        _ => Term::Swap(name(random), name(random), Box::new(term(random, depth - 1, is_open))),
    }
}

/// A term of much the same form, so that the two often unify.
fn sibling(random: &mut Rng, of: &Term) -> Term {
    match of {
        Term::App(parts) => Term::App(Box::new(parts.each_ref().map(|part| sibling(random, part)))),
        Term::Lam(_, body) => Term::Lam(name(random), Box::new(sibling(random, body))),
        Term::Swap(.., inner) => sibling(random, inner),
        leaf if random.bool() => leaf.clone(),
        _ => term(random, 0, true),
    }
}

struct Values {
    terms: [Term; 2],
    name: char,
}

impl Term {
    fn text(&self) -> String {
        match self {
            Self::Name(name) => format!("var({name})"),
            Self::NameVariable => "var(N)".to_owned(),
            Self::Variable(number) => format!("X{number}"),
            Self::App(parts) => format!("app({},{})", parts[0].text(), parts[1].text()),
            Self::Lam(name, body) => format!("lam({name}\\{})", body.text()),
            Self::Swap(a, b, inner) => format!("({a}~{b})({})", inner.text()),
        }
    }

    /// `swaps` and `binders` are those around it, the outermost first.
    fn nameless(&self, values: &Values, swaps: &[(char, char)], binders: &[char]) -> Nameless {
        let swap = |name, &(a, b): &(char, char)| {
            if name == a {
                b
            } else if name == b {
                a
            } else {
                name
            }
        };
        let moved = |name: char| swaps.iter().rfold(name, swap);
        match self {
            Self::Name(name) => binders
                .iter()
                .rev()
                .position(|bound| *bound == moved(*name))
                .map_or(Nameless::Free(moved(*name)), Nameless::Bound),
            Self::NameVariable => Self::Name(values.name).nameless(values, swaps, binders),
            Self::Variable(number) => values.terms[*number].nameless(values, swaps, binders),
            Self::App(parts) => {
                Nameless::App(Box::new(parts.each_ref().map(|part| part.nameless(values, swaps, binders))))
            }
            Self::Lam(name, body) => {
                Nameless::Lam(Box::new(body.nameless(values, swaps, &[binders, &[moved(*name)]].concat())))
            }
            Self::Swap(a, b, inner) => inner.nameless(values, &[swaps, &[(*a, *b)]].concat(), binders),
        }
    }
}

impl Nameless {
    fn has_free(&self, name: char) -> bool {
        match self {
            Self::Free(free) => *free == name,
            Self::Bound(_) => false,
            Self::App(parts) => parts.iter().any(|part| part.has_free(name)),
            Self::Lam(body) => body.has_free(name),
        }
    }
}

/// Solving a constraint and then giving its variables values must agree with giving the values first. That holds of all
/// values only if the solution is correct and most general.
#[test]
fn unifiers_and_freshness_agree_with_de_bruijn_terms() {
    let mut random = Rng::with_seed(1);
    let mut held = 0;
    for _ in 0..2500 {
        let left = term(&mut random, 3, true);
        let right = sibling(&mut random, &left);
        let values = Values { terms: [0, 1].map(|depth| term(&mut random, depth, false)), name: name(&mut random) };
        let [this, that] = [&left, &right].map(|side| side.nameless(&values, &[], &[]));
        let mut given = [
            format!("X0 = {}", values.terms[0].text()),
            format!("X1 = {}", values.terms[1].text()),
            format!("N = {}", values.name),
        ];
        random.shuffle(&mut given);
        let left = left.text();
        let right = right.text();
        let given = given.join(", ");
        let text = format!(
            "{TERMS}? {left} = {right}, {given}.\n? {given}, {left} = {right}.\n? a # {left}, {given}.\n? N # {left}, {given}.\n"
        );
        let program = read(&text);
        let expected = [this == that, this == that, !this.has_free('a'), !this.has_free(values.name)];
        for (query, expected) in queries(&program).zip(expected.map(usize::from)) {
            assert_eq!(answers(&program, query, None).answers.len(), expected, "{text}");
            assert_eq!(count_proofs(&program, query, 1), Some(expected), "{text}");
        }
        held += usize::from(this == that);
    }
    assert!((250..2250).contains(&held), "{held}");
}
