//! Marking and unmarking as the editor does it. In these texts `«` and `»` enclose the selection.

use smallscope_alloy_syntax::{marks, parse, toggle_mark};
use smallscope_core::{Sources, Span, apply_edits};

fn toggled(text: &str, selection: std::ops::Range<usize>) -> Option<String> {
    let mut sources = Sources::default();
    let file = sources.add("model.als", text.to_owned());
    let module = parse(file, &sources[file]).unwrap_or_else(|fault| panic!("{text}: {}", fault.message));
    Some(apply_edits(text, &toggle_mark(&module, text, Span::new(file, selection)).ok()?))
}

fn toggled_at_selection(selected: &str) -> Option<String> {
    let start = selected.find('«').unwrap();
    let end = selected.find('»').unwrap() - '«'.len_utf8();
    toggled(&selected.replace(['«', '»'], ""), start..end)
}

#[test]
fn the_smallest_expression_around_the_selection_is_marked() {
    let cases = [
        ("fact { «a in b.c» and d }", "fact { {#m#() a in b.c} and d }"),
        ("fact { a in «b.»c }", "fact { a in {#m#() b.c} }"),
        ("fact { a i«»n b }", "fact { {#m#() a in b} }"),
        ("pred p { «q»[a] }", "pred p { {#m#() q[a]} }"),
        ("fact { a «b c» }", "fact { a {#m#() { b c }} }"),
        ("sig A {} { «some A» }", "sig A {} { {#m#() some A} }"),
    ];
    for (selected, marked) in cases {
        assert_eq!(toggled_at_selection(selected).as_deref(), Some(marked));
    }
    assert_eq!(toggled_at_selection("«sig A» {} fact { a }"), None);
    assert_eq!(toggled_at_selection("fact { «a } fact { b» }"), None);
}

#[test]
fn unmarking_keeps_the_meaning() {
    let cases = [
        ("fact { {#m#(x) a «»in b} }", "fact { a in b }"),
        ("fact { some a.{#m#() «b» + c} }", "fact { some a.(b + c) }"),
        ("fact { some{#m#() «a»} }", "fact { some a }"),
        ("fact { all x: A {#m#() «some x»} }", "fact { all x: A {some x} }"),
    ];
    for (selected, unmarked) in cases {
        assert_eq!(toggled_at_selection(selected).as_deref(), Some(unmarked));
    }
}

#[test]
fn any_selection_gives_one_mark_that_can_be_taken_away() {
    let text =
        "pred p[a: A] { all x: a.r - b | (x in ^r[a] or no x) implies let y = #x | y > 1 else q[x, { z: A | z }] }";
    let body = text.find("all").unwrap()..text.len() - 2;
    for (start, end) in body.clone().flat_map(|start| (start + 1..=body.end).map(move |end| (start, end))) {
        let Some(marked) = toggled(text, start..end) else { continue };
        let mut sources = Sources::default();
        let file = sources.add("model.als", marked.clone());
        let module = parse(file, &sources[file]).unwrap_or_else(|fault| panic!("{marked}: {}", fault.message));
        let [site] = &marks(&module, &marked)[..] else { panic!("{marked} has not one mark") };
        let unmarked = toggled(&marked, site.mark.header.range()).unwrap();
        assert_eq!(unmarked.replace(['(', ')'], ""), text.replace(['(', ')'], ""), "from {marked}");
    }
}
