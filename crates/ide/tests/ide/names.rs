//! References and renaming.

use smallscope_core::{Edit, FileId, Position, Source, Span, apply_edits};
use smallscope_ide::{Cursor, ItemKind, Project, complete, contents, describe, references, rename};

use super::{Texts, read, sound_models};

fn source(text: &str) -> Source {
    Source { name: String::new(), text: text.replace('‸', "").into() }
}

fn cursor_in(files: Texts<'_>) -> Cursor {
    let (file, text) = files.iter().find(|(_, text)| text.contains('‸')).unwrap();
    let Position { line, column } = source(text).locate(&[text.find('‸').unwrap() as u32])[0];
    Cursor { file: (*file).to_owned(), line, column }
}

fn in_project<T>(files: Texts<'_>, ask: impl FnOnce(&Cursor, Project<'_>) -> T) -> T {
    let models = &|| files.iter().map(|file| file.0.to_owned()).collect();
    ask(&cursor_in(files), Project { lookup: &|name| read(files, name), models })
}

/// The text of each file afterwards.
fn renamed_in(files: Texts<'_>, name: &str) -> Result<Vec<String>, String> {
    let edited = in_project(files, |cursor, project| rename(cursor, name, project))?;
    let texts = files.iter().map(|&(file, text)| {
        let source = source(text);
        let edits = edited.iter().filter(|each| each.file == file).flat_map(|each| &each.edits).map(|edit| {
            let start = source.offset(Position { line: edit.range.line, column: edit.range.column });
            let end = source.offset(Position { line: edit.range.end_line, column: edit.range.end_column });
            Edit { span: Span::new(FileId::from_index(0), start..end), text: edit.text.clone() }
        });
        apply_edits(&source.text, &edits.collect::<Vec<_>>())
    });
    Ok(texts.collect())
}

fn renamed(text: &str, name: &str) -> Result<String, String> {
    renamed_in(&[("m.als", text)], name).map(|texts| texts.concat())
}

/// `NEW` stands where the name at the cursor, `old`, is to change.
#[track_caller]
fn check(old: &str, marked: &str) {
    assert_eq!(renamed(&marked.replace("NEW", old), "NEW"), Ok(marked.replace('‸', "")));
}

#[test]
fn every_kind_of_name_is_renamed_wherever_it_stands() {
    check("A", "open util/ordering[NEW] sig ‸NEW {} sig B extends NEW { f: this/NEW } // A\nrun {} for 2 NEW");
    check("A", "sig ‸NEW {} fun NEW.self: NEW { this } fact { some \"A\" }");
    check("f", "sig A, B { NEW: A } { some NEW and some A.@NEW‸ }");
    check("p", "pred NEW[a: univ] {} fact { ‸NEW[univ] and univ.NEW } run NEW");
    check("a", "assert NEW {} pred a {} check ‸NEW run a");
    check("m", "let NEW[x] = x fact { some ‸NEW[univ] }");
    check("e", "enum E { NEW } fact { some ‸NEW }");
    check("x", "sig x {} fact { all NEW: x | {#m#(NEW) some ‸NEW} } fact { all x: x | some x }");
    check("s'", "sig A {} pred p[s, NEW: A] { s = ‸NEW } pred q[s': A] {}");
}

#[test]
fn overloading_is_respected() {
    check("f", "sig A { ‸NEW: A } sig B { f: B } fact { A.NEW = A and B.f = B and some (A <: NEW) }");
    check("next", "open util/ordering[B] sig A { ‸NEW: A } sig B {} fact { some A.NEW and some B.next }");
    check(
        "g",
        "sig A {} sig B {} fun ‸NEW[a: A]: B { B } fun g[b: B]: A { A } fact { some g[NEW[A]] and some B.g.NEW }",
    );
    check("f", "sig A { ‸NEW: A } sig B { f: B } let twice[r] = A.r.r fact { some twice[NEW] }");
}

#[test]
fn a_rename_reaches_the_models_that_open_the_file() {
    let files = [
        ("lib/shapes.als", "module lib/shapes[Tag] sig ‸Circle { tag: Tag }"),
        ("near.als", "open lib/shapes[Int] as s fact { some s/Circle }"),
        ("far.als", "open near fact { some Circle }"),
        ("other.als", "sig Circle {} // open shapes"),
        ("broken.als", "open near fact {"),
    ];
    let texts = renamed_in(&files, "Disc").unwrap();
    assert_eq!(
        texts.iter().map(|text| text.contains("Circle")).collect::<Vec<_>>(),
        [false, false, false, true, false]
    );
    assert_eq!(texts[1], "open lib/shapes[Int] as s fact { some s/Disc }");
}

#[test]
fn a_parameter_is_not_its_argument() {
    let files = [("m.als", "open list[‸Node] sig Node {}"), ("list.als", "module list[Node] sig L { n: Node }")];
    assert_eq!(renamed_in(&files, "N").unwrap(), ["open list[N] sig N {}", files[1].1]);
    let files = [("m.als", "open list[Node] sig Node {}"), ("list.als", "module list[Node] sig L { n: ‸Node }")];
    assert_eq!(renamed_in(&files, "N").unwrap(), [files[0].1, "module list[N] sig L { n: N }"]);
}

#[test]
fn a_rename_that_would_change_the_meaning_is_refused() {
    for (text, name, cause) in [
        ("sig A {} fact { all ‸a: A | all b: A | a = b }", "b", "would say something else"),
        ("sig ‸A {} sig B {} fact { all x: B | x in A }", "x", "would say something else"),
        ("sig A { ‸f: A } fact { some f }", "before", "would say something else"),
        ("sig ‸A {} sig B {}", "B", "already declared"),
        ("sig ‸A {}", "sig", "would make an error at m.als:1"),
        ("sig ‸A {}", "B, C", "is not a name"),
        ("sig ‸A {}", "", "is not a name"),
        ("sig ‸A {} fact { some A. }", "B", "Mend the errors of m.als first"),
        ("open util/boolean fact { some ‸True }", "Yes", "built-in library"),
        ("fact { some ‸Int }", "Z", "not declared in this model"),
        ("sig A {} // ‸A", "B", "no name here"),
    ] {
        let refusal = renamed(text, name).expect_err(text);
        assert!(refusal.contains(cause), "{text}: {refusal}");
    }
}

#[test]
fn references_are_found_in_a_faulty_model() {
    let text = "sig A { f: A }\nfact { some A.‸f }\nfact { some ( }\nfact { no Typo.f }\npred p[f: A] { some f }";
    let found = in_project(&[("m.als", text)], references);
    let found: Vec<_> = found.iter().map(|each| (each.place.range.line, each.is_declaration)).collect();
    assert_eq!(found, [(1, true), (2, false), (4, false)]);
}

#[test]
fn comments_get_no_help() {
    for text in
        ["sig A { f: A } fact { some A // A.‸\n}", "sig A {} fact { some A + /* ‸A */ A }", "fact { some univ /‸ }"]
    {
        let files = [("m.als", text)];
        let lookup = &|name: &str| read(&files, name);
        assert!(complete("m.als", &cursor_in(&files), lookup).is_none(), "{text}");
        assert!(describe("m.als", &cursor_in(&files), lookup).is_none(), "{text}");
    }
}

/// A name that nothing else has can always be given, except where the meta model spells the old one.
#[test]
fn any_declared_name_can_be_renamed_and_renamed_back() {
    let mut count = 0;
    for model in sound_models().iter().filter(|model| !model.contains('$')) {
        let source = source(model);
        for item in contents("m.als", model) {
            if matches!(item.kind, ItemKind::Run | ItemKind::Check | ItemKind::Fact) {
                continue;
            }
            let offset = source.offset(Position { line: item.heading.line, column: item.heading.column });
            let marked = format!("{}‸{}", &model[..offset], &model[offset..]);
            let text = renamed(&marked, "Unheard").unwrap_or_else(|refusal| panic!("{refusal}\n{marked}"));
            assert_eq!(text.replace("Unheard", &item.name), *model);
            assert_eq!(renamed(&text.replacen("Unheard", "‸Unheard", 1), &item.name).as_ref(), Ok(model));
            count += 1;
        }
    }
    assert!(count > 100, "{count}");
}
