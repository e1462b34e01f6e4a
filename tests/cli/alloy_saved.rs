//! Instances saved as XML and opened again, and the metamodel.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::{Scratch, as_saved_by_editors, assert_contains, on_model};

/// As Alloy 6.0 writes one on Windows.
const FOREIGN: &str = include_str!("../fuzz/seeds/instance.xml");

const SHOP: &str = "\
open parts/stock
open parts/shelf
open util/ordering[Item]
var sig Sold in Item {}
fun selling: set Item { Sold' - Sold }
fact Opening { no Sold and Item.tag = \"a \\\"<b>\\\"\" }
check Kept { always all i: Item | i not in Sold } for 1 but 3 steps
";

/// Two files spell the path to `shelf` in two ways.
fn shop() -> Scratch {
    let scratch = Scratch::with(&[
        ("models/shop.als", SHOP),
        ("models/parts/stock.als", "open shelf\nsig Item { on: Shelf, tag: String }"),
        ("models/parts/shelf.als", "sig Shelf {}"),
    ]);
    assert_eq!(scratch.run("alloy run models/shop.als --format xml --out saved").code, 1);
    scratch
}

#[test]
fn functions_and_witnesses_are_in_every_format() {
    let scratch = shop();
    for format in ["text", "table", "json", "xml", "dot"] {
        let printed = scratch.run(&format!("alloy run models/shop.als --format {format}")).stdout;
        assert!(printed.contains("$selling") && printed.contains("$Kept_i"), "{printed}");
    }
    let values = scratch.run("alloy eval models/shop.als --json $Kept_i $Kept_i' $selling").column("message");
    assert_eq!(values, ["{}", "{stock/Item$0}", "{stock/Item$0}"]);
    let bare = scratch.run("alloy run models/shop.als --bare").stdout;
    assert!(bare.contains("Sold") && !bare.contains("$selling") && !bare.contains("$Kept_i"), "{bare}");
}

#[test]
fn sources_are_embedded_where_the_analyzer_looks_for_them() {
    let xml = shop().read("saved/Kept-solution-0.xml");
    assert_contains(&xml, r#"command="Check Kept" filename="/smallscope/shop.als""#);
    assert_contains(&xml, r#"<source filename="/smallscope/shop.als" content="open parts/stock&#x000a;"#);
    assert_contains(&xml, r#"<source filename="parts/stock" content="open parts/shelf&#x000a;"#);
    assert_contains(&xml, r#"<source filename="parts/shelf" content="sig Shelf {}""#);
    assert_contains(&xml, r#"<atom label="&quot;a &quot;&lt;b&gt;&quot;&quot;"/>"#);
}

#[test]
fn a_saved_instance_opens_alone_as_it_was_found() {
    let scratch = shop();
    let found = &scratch.run("alloy run models/shop.als --json").json()[0]["solutions"][0];
    let elsewhere = Scratch::with(&[("i.xml", &scratch.read("saved/Kept-solution-0.xml"))]);
    let shown = &elsewhere.run("i.xml --json").json()[0];
    assert_eq!((&shown["has_model"], &shown["notes"]), (&json!(true), &json!([])));
    // The XML has subset signatures last, and strings without their escapes.
    let states = |instance: &Value| {
        [&instance["relations"], &instance["trace"]["later"][0]].map(|state| {
            let relations = state.as_array().unwrap().iter();
            relations.map(|relation| relation.to_string().replace('\\', "")).collect::<BTreeSet<_>>()
        })
    };
    assert_eq!(states(&shown["instance"]), states(found));
    assert_eq!(shown["instance"]["trace"]["loop_start"], found["trace"]["loop_start"]);
    let values = elsewhere.run("alloy eval i.xml --json --state 1 $Kept_i.on first #Item.tag").column("message");
    assert_eq!(values, ["{shelf/Shelf$0}", "{stock/Item$0}", "1"]);
}

#[test]
fn an_instance_is_held_against_another_model() {
    let scratch = shop();
    let show = || scratch.run("alloy show saved/Kept-solution-0.xml --model models/shop.als");
    scratch.write("models/shop.als", format!("{SHOP}fact Closed {{ always no Sold }}"));
    assert_contains(&show().stdout, "It breaks the fact `Closed`, at models/shop.als:8.");
    scratch.write("models/shop.als", format!("{SHOP}sig Till {{}}"));
    assert_eq!(show().code, 2);
    assert_contains(&show().stderr, "no value for `Till`");
}

#[test]
fn the_analyzers_files_open_however_they_were_saved() {
    for text in as_saved_by_editors(FOREIGN).into_iter().take(3) {
        let scratch = Scratch::with(&[("i.xml", &text)]);
        let shown = scratch.run("alloy show i.xml").stdout;
        for part in ["Run go for 2", "Spot$0, Lamp$7", "Spot$0 -> -1", "$bright  Lamp$7", "then state 1 again"] {
            assert_contains(&shown, part);
        }
        assert!(!shown.contains("note"), "{shown}");
        let values = scratch.run("alloy eval i.xml --json --state 5 $bright.watts Lamp$7&Lit hall");
        assert_eq!(values.column("message"), ["{3}", "{Lamp$7}", "{\"hall\"}"]);
    }
    let without_model = Scratch::with(&[("i.xml", &FOREIGN.replace("<source", "<other"))]);
    assert_contains(
        &without_model.run("alloy show i.xml --format dot").stdout,
        r#""1:Lamp$7" -> "1:3" [label="watts"]"#,
    );
    assert_contains(&without_model.run("alloy eval i.xml Lit").stderr, "embeds no model");
}

#[test]
fn a_damaged_file_is_refused_at_its_fault() {
    for (old, new, line, cause) in [
        ("</alloy>", "", 28, "not well-formed"),
        ("alloy", "project", 1, "no Alloy instance"),
        (r#"bitwidth="3""#, r#"bitwidth="x""#, 2, "whole number"),
        (r#"tracelength="2""#, r#"tracelength="3""#, 2, "has only 2"),
        (r#"backloop="1""#, r#"backloop="2""#, 2, "does not lead back"),
        (r#"ID="5" parentID="2""#, r#"ID="5" parentID="4""#, 5, "its own ancestor"),
        (r#"ID="6" parentID="5""#, r#"ID="6" parentID="9""#, 7, "no signature has"),
        (r#"<atom label="3"/>"#, "", 19, "has 2 column(s)"),
    ] {
        let result = &Scratch::with(&[("i.xml", &FOREIGN.replace(old, new))]).run("alloy show i.xml --json").json()[0];
        assert_contains(result["message"].as_str().unwrap(), cause);
        assert_eq!(result["diagnostics"][0]["line"], line, "{cause}");
    }
    assert_contains(&Scratch::with(&[("i.xml", FOREIGN)]).run("alloy run i.xml").stderr, "`alloy show`");
}

#[test]
fn the_metamodel_has_the_hierarchy_and_the_fields() {
    let text = "open util/ordering[Node]\nabstract sig Node { size: Int, var link: Node ->\n  lone Marked }
        one sig Root extends Node {} var sig Marked in Node {}";
    let listed = on_model(text, "alloy metamodel m.als").stdout;
    let expected =
        ["abstract Node", "size: Int", "var link: Node -> lone Marked", "one Root extends Node", "var Marked in Node"];
    assert_eq!(listed.lines().skip(1).map(str::trim).collect::<Vec<_>>(), expected);
    let graph = on_model(text, "alloy metamodel m.als --dot").stdout;
    assert_contains(&graph, r#""Node" -> "Marked" [label="var link: Node -> lone Marked"]"#);
    assert_contains(&graph, r#""Node" -> "Root" [label="extends""#);
}
