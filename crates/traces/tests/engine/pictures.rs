//! Diagrams, tables, statistics and plots.

use smallscope_traces::draw::{to_plantuml, to_svg};
use smallscope_traces::experiment::{Origin, Plot, Table, summarise};

use crate::{model, sources};

/// As HIBOU's experiment writes it.
const TABLE: &str = "\
name;kind;verdict;trace_length;hibou_time_tries;hibou_tries_quickest;hibou_time_median
t1;ACPT;Pass;10;[0.5, 1.5];['NO_LOC', 'SAME'];1.0
t1s1;SLIC;WeakPass;4;[2e-05];['WT_LOC'];2e-05
t1s2;SLIC;WeakFail;8;[0.1];['WT_LOC'];0.1
t1s3;SLIC;TIMEOUT;None;[];[];None
";

fn table(text: &str, title: &str) -> Result<Table, String> {
    let (sources, file) = sources(text);
    Table::read(&sources, file, title)
        .map_err(|fault| format!("{}: {}", &text[fault.span.start as usize..][..4], fault.message))
}

#[test]
fn diagrams_have_every_message_and_frame() {
    let model = model("seq(g -- m -> a, alt(a -- <synch>n -> (b,c), o), loopW(coreg(b)(b -- k -> |, b -- ok -> b)))");
    let expected = "\
@startuml
participant \"a\" as p0
participant \"b\" as p1
participant \"c\" as p2
[->> p0 : m [g]
alt
  p0 -> p1 : n
  p0 -> p2 : n
else
end
group loopW
  group coreg b
    p1 ->>] : k
  else
    p1 ->> p1 : ok
  end
end
@enduml
";
    assert_eq!(to_plantuml(&model), expected);
    let svg = to_svg(&model);
    let labels: Vec<&str> = svg.lines().filter_map(|line| line.strip_suffix("</text>")?.rsplit('>').next()).collect();
    assert_eq!(labels, ["m [g]", "n", "alt", "k", "ok", "coreg b", "loopW", "a", "b", "c"]);
}

#[test]
fn statistics_of_a_table() {
    let summaries = summarise(&table(TABLE, "").unwrap());
    assert_eq!(
        Vec::from_iter(summaries.iter().map(|one| one.origin)),
        [Some(Origin::Accepted), Some(Origin::Slice), None]
    );
    let all = &summaries[2];
    assert_eq!((all.verdicts, all.timeouts, all.slowest.as_deref()), ([1, 1, 0, 1, 0], 1, Some("t1")));
    let found = all.quartiles.into_iter().chain([all.mean, all.deviation]).map(|value| format!("{value:.5}"));
    assert_eq!(Vec::from_iter(found), ["0.00002", "0.05001", "0.10000", "0.55000", "1.00000", "0.36667", "0.55075"]);
}

#[test]
fn a_bad_table_says_where() {
    assert_eq!(
        table(&TABLE.replace(";0.1\n", ";0,1\n"), "").unwrap_err(),
        "t1s2: `0,1` is not a number of seconds, such as 0.25"
    );
    assert!(table("lifeline,message\n", "").unwrap_err().contains("it has no `name`"));
}

#[test]
fn a_point_is_found_where_it_is_drawn() {
    let tables = [table(TABLE, "first").unwrap(), table(&TABLE.replace("WeakFail", "Fail"), "<b>&").unwrap()];
    let plot = Plot::new(&tables);
    let svg = Plot::new(&tables).to_svg();
    assert!(svg.contains(">&lt;b&gt;&amp;</text>"));
    let cross = svg.lines().rfind(|line| line.contains("m-2-2")).unwrap();
    let (x, y) = cross.split(['M', 'm']).nth(1).unwrap().split_once(' ').unwrap();
    let (table, row) = plot.pick([x, y].map(|number| number.parse::<f64>().unwrap() + 2.0)).unwrap();
    assert_eq!((table.title.as_str(), row.name.as_str()), ("<b>&", "t1s2"));
    assert!(plot.pick([0.0, 0.0]).is_none());
}
