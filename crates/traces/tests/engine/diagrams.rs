//! PlantUML and Mermaid diagrams as models.

use fastrand::Rng;
use smallscope_core::{Budget, Diagnostic, Sources};
use smallscope_traces::draw::{to_mermaid, to_plantuml};
use smallscope_traces::generate::explore;
use smallscope_traces::{Class, Diagrams, Exploration, Method, Model, read_diagrams};

use crate::reference::Term;
use crate::{explain, model};

const INCLUDED: [(&str, &str); 3] = [
    ("docs/parts/hello.iuml", "@startuml\na -> b : hello\n!startsub BYE\nb -> a : bye\n!endsub\n@enduml"),
    ("docs/style.iuml", "skinparam monochrome true\n!define SERVER b"),
    ("docs/again.iuml", "!include_many again.iuml"),
];

fn read_as(name: &str, text: &str, chosen: Option<usize>) -> Result<Diagrams, Diagnostic> {
    let mut sources = Sources::default();
    let file = sources.add(name, text.to_owned());
    let files = |path: &str| INCLUDED.iter().find(|(own, _)| *own == path).map(|(_, text)| Ok(text.to_string()));
    read_diagrams(&mut sources, file, chosen, &files)
}

fn read(text: &str) -> Result<Diagrams, Diagnostic> {
    read_as("docs/flow.puml", text, None)
}

/// The statements that it is drawn as, without those of participants.
#[track_caller]
fn drawn(diagrams: Result<Diagrams, Diagnostic>) -> String {
    let text = to_mermaid(&diagrams.unwrap().model);
    let lines = text.lines().skip(1).map(str::trim).filter(|line| !line.starts_with("participant"));
    lines.collect::<Vec<_>>().join("; ")
}

#[test]
fn plantuml_arrows_and_frames() {
    for (text, expected) in [
        ("a->b:m\nb <-- a : n\na -[#red]>> b ++ #gold : k", "a->>b: m; a-->>b: n; a->>b: k"),
        ("[-> a : in\na ->] : out\n?<- a : far", "outside->>a: in; a->>outside: out; a->>outside: far"),
        ("a ->x b : m\na x<- b : n\na -x b : k\na ->xb : j", "a-xb: m; b-xa: n; a-xb: k; a->>xb: j"),
        ("a <-> b : m\na <-> a : n\na -[hidden]> b", "par; a->>b: m; and; b->>a: m; end; a->>a: n"),
        ("a -> b : m\n& a -> c : n", "par; a->>b: m; and; a->>c: n; end"),
        (
            "actor \"Shop\" as s #red\nparticipant Bank as b\ns -> b : <b>pay</b> **now**\\n//x",
            "Shop->>Bank: pay now //x",
        ),
        ("a -> b ++ : m\nb -> c : n\nactivate c\nreturn r\nreturn s", "a->>b: m; b->>c: n; c-->>b: r; b-->>a: s"),
        (
            "alt#red ok\na -> b : m\nelse\na -> b : n\nend\nalt\na -> b : k\nend alt",
            "alt; a->>b: m; else; a->>b: n; end; opt; a->>b: k; end",
        ),
        (
            "group Set-up\nloop in parallel\na -> b : get(id, key)\nend\nend",
            "loop concurrently; a->>b: get(id, key); end",
        ),
        ("a -> b : one \\\ntwo\\\n\nb -> a : n", "a->>b: one two; b->>a: n"),
    ] {
        assert_eq!(drawn(read(text)), expected, "{text}");
    }
}

#[test]
fn what_only_decorates_is_ignored() {
    let plantuml = "\
        Words before.\n@startuml name\n/' x -> y : no\n'/\n' x -> y : no\ntitle\nx -> y\nend title\nautonumber 10\n\
        skinparam sequence {\nArrow {\nColor red\n}\n}\n<style>\nx { }\n</style>\nbox \"Inside\" #eee\nparticipant a\n\
        end box\n== Start ==\na -> b : m /' why '/\nnote over a, b #red\nclass x\nx -> y : no\nend note\n\
        hnote left : x -> y\n...later...\n|||\ndeactivate b\ndestroy b\nlegend right\nx -> y\nendlegend\n@enduml\nx -> y";
    let mermaid = "\
        ---\ntitle: T\n---\n%%{init: {\n'theme': 'dark'}}%%\nsequenceDiagram\n%% x->>y: no; x\n% y->>x: no\nautonumber\n\
        box Aqua Inside\nactor a\nend\naccDescr {\nx->>y: no\n}\nrect rgb(0, 0, 9)\na->>+b: m\nend\n\
        Note over a,b: x->>y: no\ndeactivate b\nlink a: Home @ https://example.org/#top";
    for text in [plantuml, mermaid] {
        for saved in [text.to_owned(), format!("\u{feff}{}", text.replace('\n', "\r\n")), text.replace('\n', "\r")] {
            assert!(read(&saved).unwrap().warnings.is_empty());
            assert_eq!(drawn(read(&saved)), "a->>b: m");
        }
    }
}

#[test]
fn mermaid_arrows_and_frames() {
    for (text, expected) in [
        ("a->b: m; b--)-a: n#59; o\na--xb: k", "a->>b: m; b-->>a: n#59; o; a--xb: k"),
        ("w->>api-x: GET /a:b<br/>c\nparticipant w as Web\nparticipant api-x as Api", "Web->>Api: GET /a:b c"),
        ("PAR one\na->>b: m\nand two\nb->>a: n\nend", "par; a->>b: m; and; b->>a: n; end"),
        ("critical\na->>b: m\noption\na->>a: n\nend", "a->>b: m; opt; a->>a: n; end"),
        ("create participant c as Cache\noptions->>c: m", "options->>Cache: m"),
    ] {
        assert_eq!(drawn(read(&format!("sequenceDiagram\n{text}"))), expected, "{text}");
    }
}

#[test]
fn includes_variables_macros_and_conditions() {
    for (text, expected) in [
        ("!include ./style.iuml\n!include parts/hello.iuml\na -> SERVER : m", "a->>b: hello; b->>a: bye; a->>b: m"),
        ("!includesub parts/hello.iuml!BYE", "b->>a: bye"),
        (
            "!$v = \"2\"\n!$v ?= \"3\"\n!if ($v == 1)\na -> b : x\n!elseif $v != 3 && %true()\na -> b : v$v\n!else\nb -> a\n!endif",
            "a->>b: v2",
        ),
        ("!ifdef NO\n!if %odd()\n!endif\n!else\na -> b : m\n!endif", "a->>b: m"),
        (
            "!procedure $ask($to, $what=\"m\")\na -> $to : $what\n!endprocedure\n$ask(b)\n$ask(c, \"n, o\")",
            "a->>b: m; a->>c: n, o",
        ),
    ] {
        assert_eq!(drawn(read(text)), expected, "{text}");
    }
}

#[test]
fn a_document_allows_each_of_its_sequence_diagrams() {
    let text = "# Title\n```mermaid\ngraph TD\nA-->B\n```\n```plantuml\nclass A\nA --> B\n```\n\
                > ```mermaid\n> sequenceDiagram\n> participant c as Client\n> c->>s: m\n> ```\n\
                Text -> more: words\n~~~plantuml\n@startuml\nClient -> s : n\n@enduml\n~~~\n";
    assert_eq!(drawn(read_as("README.md", text, None)), "alt; Client->>s: m; else; Client->>s: n; end");
    assert_eq!(drawn(read_as("README.md", text, Some(2))), "Client->>s: n");
    assert!(read_as("README.md", text, Some(3)).unwrap_err().message.contains("the file has 2"));
    assert!(read_as("README.md", "a -> b : m", None).unwrap_err().message.contains("no sequence diagram"));
}

#[test]
fn faults_and_what_has_no_meaning_are_placed() {
    let deep = format!("{}^opt\na -> b", "opt\n".repeat(100));
    for (marked, words, is_error) in [
        ("a -> b\n^a => b", "no statement", true),
        ("a -> b\n^end", "no frame to end", true),
        ("a -> b\n^note left\nwords", "never closed", true),
        ("^!include absent.iuml", "`docs/absent.iuml` cannot be included", true),
        ("^!while $i < 3", "`!while` is beyond", true),
        ("^!if $i < 3", "this condition", true),
        ("!definelong go()\ngo()\ngo()\n!enddefinelong\n^go()", "nest too deep", true),
        ("sequenceDiagram\n^a->>b: one; two", "no statement", true),
        (&deep, "may nest 100 frames", true),
        ("a -> b\n^ref over a : Log in", "`ref` has no meaning", false),
        ("^group neg\na -> b\nend", "`neg` has no meaning", false),
        ("^!include https://example.org/x.puml\na -> b", "no local file", false),
        ("^loop\na -> b", "no `end`", false),
    ] {
        let result = read(&marked.replace('^', ""));
        assert_eq!(result.is_err(), is_error, "{marked}");
        let found = result.map_or_else(|fault| fault, |mut diagrams| diagrams.warnings.remove(0));
        assert_eq!(Some(found.span.start as usize), marked.find('^'), "{marked}");
        assert!(found.message.contains(words), "{marked}: {}", found.message);
    }
    assert!(read("!include again.iuml").unwrap_err().message.contains("nest too deep"));
}

#[test]
fn a_break_leaves_its_loop_or_else_the_diagram() {
    for (text, complete, others) in [
        ("a ->] : m\nopt\nbreak\na ->] : x\nend\nend\na ->] : n", ["m n", "m x"], ["m x n", "m"]),
        ("loop\na ->] : m\nbreak\na ->] : x\nend\na ->] : n\nend\na ->] : k", ["m n m x k", "k"], ["m x m n k", "m x"]),
        ("loop concurrently\na ->] : m\nbreak\na ->] : x\nend\na ->] : n\nend", ["m x m n", "m m x x"], ["m x n", "m"]),
        ("par\nbreak\na ->] : x\nend\nelse\na ->] : m\nend\na ->] : n", ["x m", "m n"], ["x", "m x n"]),
    ] {
        let model = read(text).unwrap().model;
        let is_complete = |run: &str| {
            explain(&model, &format!("a!{}", run.replace(' ', ".a!")), Method::default()).class == Some(Class::Accepted)
        };
        assert_eq!([complete.map(is_complete), others.map(is_complete)], [[true; 2], [false; 2]], "{text}");
    }
}

/// The global traces of a few steps.
fn traces(model: &Model) -> Vec<String> {
    let mut options = Exploration::default();
    options.max_depth = Some(4);
    options.partition = smallscope_traces::Partition::trivial(model.signature());
    let explored = explore(model, &options, 0, usize::MAX, &Budget::unlimited());
    let shown = explored.traces.iter().map(|trace| {
        trace
            .logs(model.signature())
            .flat_map(|(_, events)| events)
            .map(|event| model.signature().show(event))
            .collect()
    });
    shown.collect::<std::collections::BTreeSet<String>>().into_iter().collect()
}

#[test]
fn what_is_drawn_reads_back_with_the_same_runs() {
    let mut compared = 0;
    for seed in 0..600 {
        let text =
            format!("seq(a -- k -> b, c -- k -> |, {})", Term::random(&mut Rng::with_seed(seed), 5, false).text());
        // A diagram has no one arrow for these.
        let is_to_self = |own| ["m", "n"].iter().any(|name| text.contains(&format!("{own} -- {name} -> ({own})")));
        if ["a", "b", "c"].into_iter().any(is_to_self)
            || text.contains("<synch>")
            || text.split("-> (").skip(1).any(|rest| rest.as_bytes()[1] == b',')
        {
            continue;
        }
        let original = model(&text);
        for drawing in [to_mermaid(&original), to_plantuml(&original)] {
            assert_eq!(traces(&read(&drawing).unwrap().model), traces(&original), "{text}\n{drawing}");
        }
        compared += 1;
    }
    assert!(compared > 100, "{compared}");
}

#[test]
fn free_text_stays_text() {
    let label = "a#59; #35;1 #60;b#62; 5%date() #42;#42;x#42;#42; #92;n [#91;y]] _#95;z_#95; #38;lt#59;";
    let first = read(&format!("sequenceDiagram\nparticipant e as end\ne->>e: {label}")).unwrap().model;
    let name = r#"end!"a; #1 <b> 5%date() **x** \n [[y]] __z__ &lt;""#;
    for drawing in [to_mermaid(&first), to_plantuml(&first)] {
        assert_eq!(
            explain(&read(&drawing).unwrap().model, name, Method::default()).class,
            Some(Class::Accepted),
            "{drawing}"
        );
    }
}
