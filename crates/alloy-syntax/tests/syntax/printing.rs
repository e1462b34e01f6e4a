//! Printing and parsing are inverse.

use fastrand::Rng;
use smallscope_alloy_syntax::ast::{Expr, ExprKind};
use smallscope_alloy_syntax::{Dialect, parse, parse_expression};
use smallscope_core::{FileId, Source};

fn parsed(text: &str) -> Option<Expr> {
    parse_expression(FileId::from_index(0), text, Dialect::Alloy6).ok()
}

/// The parts of a formula that the Alloy Analyzer wants in parentheses.
fn unbracketed(formula: &str) -> Vec<String> {
    let source = Source { name: "m.als".to_owned(), text: format!("fact {{ {formula} }}").into() };
    let module = parse(FileId::from_index(0), &source).unwrap();
    module.unbracketed.iter().map(|span| source.text[span.range()].to_owned()).collect()
}

/// The tree without its spans, written by other means than the printer.
fn shape(expr: &Expr) -> String {
    let mut children = Vec::new();
    expr.for_each_child(|child| children.push(shape(child)));
    let head = match &expr.kind {
        ExprKind::Unary(operator, _) => format!("{operator:?}"),
        ExprKind::Counted(word, _) => format!("{word:?}"),
        ExprKind::Binary(operator, ..) => format!("{operator:?}"),
        ExprKind::List(list, _) => format!("{list:?}"),
        ExprKind::IfElse(_) => "IfElse".to_owned(),
        ExprKind::Apply(..) => "Apply".to_owned(),
        ExprKind::Let(name, ..) => format!("Let {}", name.text),
        ExprKind::Bind(binder, decls, _) => {
            format!("{binder:?} {:?}", decls.iter().map(|decl| (decl.disjoint, decl.names.len())).collect::<Vec<_>>())
        }
        leaf => format!("{leaf:?}"),
    };
    format!("({head} {})", children.join(" "))
}

/// Each `_` is a place for an operand.
const FORMS: &str = "_ ; _#_ or _#_ or _ or _#_ iff _#_ implies _#_ implies _ else _#_ and _#_ until _#_ since _#not _#\
    always _#once _#_ in _#_ not in _#_ = _#_ != _#_ < _#_ !>= _#no _#some _#lone _#one _#_ << _#_ >>> _#_ + _#_ - _#\
    _ fun/add _#_ fun/mul _#sum _#_ ++ _#_ & _#_ -> _#_ one -> lone _#_ -> some _#_ <: _#_ :> _#_._#_[_]#_[_, _]#_'#\
    ~_#^_#*_#all x: _ | _#some disj x, y: _ | _#one x: _, y: set _ | _#sum x: _ | _#{ x: _ | _ }#let x = _ | _#{ _ _ }";

/// An expression with parentheses around every operand.
fn random_text(rng: &mut Rng, depth: u32) -> String {
    if depth == 0 || rng.u8(..6) == 0 {
        return rng
            .choice(["a", "b/c", "@f", "this", "iden", "none", "3", "-2", "\"s\"", "fun/max"])
            .unwrap()
            .to_owned();
    }
    let form = rng.choice(FORMS.split('#').chain(["#_"]).collect::<Vec<_>>()).unwrap();
    let fill = |c| if c == '_' { format!("({})", random_text(rng, depth - 1)) } else { String::from(c) };
    form.chars().map(fill).collect()
}

#[test]
fn a_printed_tree_parses_to_itself() {
    for seed in 0..20_000 {
        let text = random_text(&mut Rng::with_seed(seed), 2 + seed as u32 % 3);
        let tree = parsed(&text).unwrap_or_else(|| panic!("{text} does not parse"));
        let printed = tree.to_string();
        assert_eq!(parsed(&printed).as_ref().map(shape), Some(shape(&tree)), "{text} prints as {printed}");
        assert_eq!(unbracketed(&printed), [""; 0], "in {printed}");
    }
}

#[test]
fn precedence_is_alloys() {
    let cases = [
        ("a or b and c", "a or (b and c)"),
        ("a iff b or c", "(a iff b) or c"),
        ("a implies b implies c else d", "a implies (b implies c else d)"),
        ("not a in b and c", "(not (a in b)) and c"),
        ("no a + b", "no (a + b)"),
        ("#a & b + #c", "(#(a & b)) + (#c)"),
        ("a - b - c", "(a - b) - c"),
        ("a & b -> c -> d", "a & (b -> (c -> d))"),
        ("a <: b :> c.d", "a <: (b :> (c.d))"),
        ("a.b[c].d", "((a.b)[c]).d"),
        ("~a[b]", "(~a)[b]"),
        ("a.b'", "a.(b')"),
        ("a and all x: b | c or d", "a and (all x: b | (c or d))"),
        ("{ all x: a | b c }", "{ (all x: a | b) c }"),
    ];
    for (bare, bracketed) in cases {
        assert_eq!(parsed(bracketed).unwrap().to_string(), bare);
        assert_eq!(shape(&parsed(bare).unwrap()), shape(&parsed(bracketed).unwrap()), "{bare}");
    }
}

#[test]
fn synonyms_give_one_tree() {
    let symbols = parsed("! a && b || c => d <=> e <= f::g && 0x0A ! = 0b11 -1").unwrap();
    let words = parsed("not a and b or c implies d iff e =< f.g and 10 != 3 - 1").unwrap();
    assert_eq!(shape(&symbols), shape(&words));
}

/// Each was tried on the Analyzer's own parser.
#[test]
fn the_analyzers_grammar_is_known() {
    for read in [
        "a and b or all x: A | c",
        "a implies b and all x: A | c",
        "a implies not all x: A | c",
        "a implies b else all x: A | c",
        "a or all x: A { c }",
        "a or b and (all x: A | c)",
        "a = b + sum x: A | c",
        "all x: A | a ; b",
        "some a = b",
    ] {
        assert_eq!(unbracketed(read), [""; 0], "in {read}");
    }
    for (refused, part) in [
        ("a or b and all x: A | c", "all x: A | c"),
        ("a or b implies let x = A | c", "let x = A | c"),
        ("a and not all x: A | c", "all x: A | c"),
        ("a iff always some x: A | c", "some x: A | c"),
        ("a implies all x: A | b else c", "all x: A | b"),
        ("all x: A { c } or a", "all x: A { c }"),
        ("a = sum x: A | c", "sum x: A | c"),
        ("a & #b", "#b"),
        ("no no a", "no a"),
        ("f[a]' = b", "f[a]"),
    ] {
        assert_eq!(unbracketed(refused), [part]);
        assert_eq!(unbracketed(&parsed(refused).unwrap().to_string()), [""; 0], "{refused}");
    }
    assert_eq!(unbracketed("a' - 1 = b"), ["1"]);
}
