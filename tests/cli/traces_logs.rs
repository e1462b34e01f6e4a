//! `smallscope traces` on diagrams, and on logs as programs write them.

use serde_json::{Value, json};

use crate::{Outcome, Scratch, as_saved_by_editors, assert_contains};

const README: &str = "# Cache\n\n```mermaid\nsequenceDiagram\n  participant c as The Client\n  loop concurrently\n    \
                      c->>Server: get(id)\n    Server-->>c: 2. Value (cached)\n  end\n```\n";
const RPC: &str =
    "@startuml\nloop concurrently\nclient -> server : ask(id)\nserver --> client : answer(id)\nend\n@enduml\n";
const CALL: &str = "sequenceDiagram\nfront->>back: GET /a\nback->>db: select\nback-->>front: 200\n";

/// Rows such as `client!ask 7`, with more columns after the id.
fn csv(columns: &str, rows: &str) -> String {
    let rows = rows.split(", ").map(|row| row.replace('!', ",send,").replace('?', ",recv,").replace(' ', ",") + "\n");
    format!("lifeline,direction,message,{columns}\n{}", rows.collect::<String>())
}

fn analyze(files: &[(&str, &str)], arguments: &str) -> Outcome {
    let models = [("README.md", README), ("rpc.puml", RPC), ("call.mmd", CALL)];
    Scratch::with(&[&models, files].concat()).run(&format!("traces analyze {arguments}"))
}

fn exchange(id: &str) -> String {
    format!("client!ask {id}, server?ask {id}, server!answer {id}, client?answer {id}")
}

#[test]
fn a_readme_is_a_model_and_its_labels_are_matched_loosely() {
    let log = csv("id", "the_client!get 1, server?GET 1, server!value 1, c?value-cached 1");
    let scratch = Scratch::with(&[("README.md", README), ("run.csv", &log)]);
    assert_eq!(scratch.run("run.csv README.md --whole --json").column("verdict"), ["Pass"]);
    assert_contains(&scratch.run("README.md --format mermaid").stdout, "_0->>Server: get(id)");
    assert_eq!(scratch.run("traces explore README.md --random 3 --out runs").code, 0);
    assert_contains(&scratch.read("runs/t1.htf"), "[\"The Client\"] \"The Client\"!get");
    assert_eq!(scratch.run("traces analyze README.md runs --whole").code, 0);
}

#[test]
fn whole_logs_point_at_what_is_lost_doubled_or_misaddressed() {
    let whole = "client!ask 1 s1, client!ask 2 s2, s2?ask 2 client, s1?ask 1 client, s1!answer 1 client, \
                 s2!answer 2 client, client?answer 2 s2, client?answer 1 s1";
    let mapping = "whole = true\nclock = 'lifeline'\nroles.server = 's\\d'";
    for (old, new, line, cause) in [
        (", client?answer 1 s1", "", 6, "no client?answer"),
        ("s2!answer 2 client, ", "", 7, "client?answer without server!answer"),
        ("s1!answer 1 client", "s1!answer 1 client, s1!answer 1 client", 7, "server!answer without server?ask"),
        ("s2!answer 2", "s2!answer 1", 7, "server!answer without server?ask"),
        ("client!ask 2 s2", "client!ask 2 s1", 4, "server?ask without client!ask"),
    ] {
        let log = csv("id,peer", &whole.replace(old, new));
        let outcome = analyze(&[("run.csv", &log), ("m.toml", mapping)], "rpc.puml run.csv m.toml --json");
        let report = &outcome.json()[0];
        assert_eq!((outcome.code, &report["cause"]), (1, &json!(cause)), "{old}");
        assert_eq!(report["breach"]["events"][0]["line"], line, "{old}");
    }
    assert_eq!(analyze(&[("run.csv", &csv("id,peer", whole)), ("m.toml", mapping)], "rpc.puml run.csv m.toml").code, 0);
}

#[test]
fn a_participant_without_a_log_must_be_named() {
    let files = [("run.csv", &*csv("id", "server?ask 1, server!answer 1")), ("late.csv", &*csv("id", "server?ask 1"))];
    let outcome = analyze(&files, "rpc.puml run.csv --whole");
    assert_eq!(outcome.code, 1);
    assert_contains(&outcome.stdout, "No log has an event of `client`. --unlogged");
    assert_eq!(analyze(&files, "rpc.puml run.csv --whole --unlogged client").code, 0);
    assert_eq!(analyze(&files, "rpc.puml late.csv --whole --unlogged client").code, 1);
    assert_contains(&analyze(&files, "rpc.puml run.csv --unlogged server").stderr, "said to keep no log");
    assert_contains(&analyze(&files, "rpc.puml run.csv --unlogged clint").stderr, "did you mean `client`");
}

#[test]
fn sessions_are_grouped_by_cause_on_any_number_of_threads() {
    let rows = (0..100).map(|number| match number % 10 {
        3 | 4 => format!("client!ask 1 s{number}"),
        7 => format!("server!answer 1 s{number}"),
        _ => exchange(&format!("{number} s{number}")),
    });
    let files = [("run.csv", &*csv("id,user", &rows.collect::<Vec<_>>().join(", ")))];
    let outcome = analyze(&files, "rpc.puml run.csv --by user --whole");
    let headings = outcome.stdout.lines().filter(|line| !line.starts_with(' '));
    let headings: Vec<String> = headings.map(|line| line.split_whitespace().take(2).collect()).collect();
    assert_eq!(headings, ["Fail20", "Fail10", "Pass70"]);
    assert_contains(&outcome.stdout, "The first of s3, s4, s13, s14, …:\n  client!ask(1) at run.csv:14:1");
    assert_eq!((outcome.code, outcome.stderr.as_str()), (1, "100 sessions: 70 Pass, 30 Fail\n"));
    let each = |threads| {
        let outcome = analyze(&files, &format!("rpc.puml run.csv --by user --whole --json --jobs {threads}"));
        outcome.json().iter().map(|report| [report["session"].clone(), report["cause"].clone()]).collect::<Vec<_>>()
    };
    assert_eq!((each(1).len(), each(1)), (100, each(3)));
}

#[test]
fn what_is_unknown_is_refused_or_counted() {
    let log = csv("id", &format!("{}, server!beat 1, cron!ask 1", exchange("1")));
    assert_contains(&analyze(&[("run.csv", &log)], "rpc.puml run.csv").stderr, "the diagram has no message `beat`");
    let outcome = analyze(&[("run.csv", &log)], "rpc.puml run.csv --whole --ignore-unknown");
    assert_eq!(outcome.code, 0);
    assert_contains(&outcome.stdout, "does not name `beat`, `cron`");
    assert_contains(&outcome.stdout, "2 events are not in the model, and were skipped, the first at run.csv:6");
    let misplaced = csv("id", &format!("{}, server!ask 1", exchange("1")));
    assert_eq!(analyze(&[("run.csv", &misplaced)], "rpc.puml run.csv --ignore-unknown").code, 1);
    assert_eq!(analyze(&[("run.csv", &csv("id", "cron!tick 1"))], "rpc.puml run.csv --ignore-unknown").code, 3);
    assert_contains(
        &analyze(&[("run.csv", &csv("id", &exchange("1")))], "rpc.puml run.csv --by user").stderr,
        "no `user`",
    );
}

const PATTERNS: &str = "line = '^(?<time>\\S+) '\nunlogged = 'client'\nwhole = true\nfields.lifeline = 'server'\n\
                        [[event]]\nmatch = 'asked (?<id>\\d+)'\nmessage = 'ask'\n\
                        [[event]]\nmatch = 'told (?<id>\\d+)'\nsend = 'answer'\n";

#[test]
fn text_logs_are_read_through_patterns_however_they_were_saved() {
    let log = "10:00:01 asked 1\n10:00:02 told 1\n";
    for (log, mapping) in as_saved_by_editors(log).iter().zip(&as_saved_by_editors(PATTERNS)) {
        assert_eq!(analyze(&[("messages", log), ("m.toml", mapping)], "rpc.puml messages --map m.toml").code, 0);
    }
    let noisy = format!("{log}10:00:03 tired\n");
    for (log, mapping, words) in [
        (&*noisy, PATTERNS, "a.log:3:1"),
        ("10:00:03 tired\n", &*format!("ignore_unknown = true\n{PATTERNS}"), "makes no event of any line"),
        (log, &*PATTERNS.replace("\\d+)", "\\d+"), "m.toml:6:9"),
        (log, &*PATTERNS.replace("whole", "hole"), "did you mean `whole`"),
        (log, &*format!("{PATTERNS}by = 'id'"), "move it above"),
    ] {
        let outcome = analyze(&[("a.log", log), ("m.toml", mapping)], "rpc.puml a.log m.toml");
        assert_eq!(outcome.code, 2, "{words}");
        assert_contains(&outcome.stderr, words);
    }
    let mapping = format!("{PATTERNS}peer = '{{whom}}'\n[[event]]\nmatch = 'never'\nskip = true");
    let outcome = analyze(&[("a.log", &noisy), ("m.toml", &mapping)], "rpc.puml a.log m.toml --ignore-unknown");
    for words in ["1 line matches no pattern", "No line has the field `whom`", "1 rule of the mapping matches no line"]
    {
        assert_contains(&outcome.stdout, words);
    }
}

#[test]
fn rotated_files_are_one_log_oldest_first() {
    let parts = ["1 asked 1\n", "2 told 1\n2 asked 2\n", "3 told 2\n"];
    for names in [
        ["a.log.10", "a.log.9", "a.log"],
        ["a.log-20240430", "a.log-20240501", "a.log"],
        ["a-2024-04-30.log", "a-2024-05-01.log", "a.log"],
    ] {
        let names = names.map(|name| format!("logs/{name}"));
        let files: Vec<_> = names.iter().map(String::as_str).zip(parts).chain([("m.toml", PATTERNS)]).collect();
        assert_eq!(analyze(&files, "rpc.puml logs m.toml").code, 0, "{names:?}");
    }
    let files = [("run-1.log", parts[0]), ("run-2.log", parts[1]), ("m.toml", PATTERNS)];
    assert_contains(&analyze(&files, "rpc.puml run-1.log run-2.log m.toml").stderr, "in two components");
}

#[test]
fn a_deadline_is_missed_only_if_no_pairing_keeps_it() {
    let mapping = format!("{PATTERNS}[[deadline]]\nfrom = 'server?ask'\nto = 'server!answer'\nwithin = '2s'");
    for (log, code) in [
        ("1 asked 1\n2 asked 2\n3 told 1\n4 told 2\n", 0),
        ("1 asked 1\n2 asked 2\n3 told 2\n4 told 1\n", 1),
        ("1 asked 1\n2 asked 1\n3 told 1\n4 told 1\n", 0),
        ("1 asked 1\n3 asked 1\n4 told 1\n4 told 1\n", 1),
        ("noon asked 1\n", 2),
    ] {
        let outcome = analyze(&[("a.log", log), ("m.toml", &mapping)], "rpc.puml a.log m.toml");
        assert_eq!(outcome.code, code, "{log}");
        assert_eq!(outcome.stdout.contains("A deadline of 2 s is missed: it took 3 s"), code == 1, "{log}");
    }
}

/// Each an id, its parent, a service, a kind, a name, a start and an end.
type Span = (&'static str, &'static str, &'static str, &'static str, &'static str, u64, u64);

/// The back's clock is behind.
const SPANS: [Span; 4] = [
    ("4", "3", "back", "client", "select", 20, 30),
    ("3", "2", "back", "internal", "think", 15, 35),
    ("2", "1", "back", "server", "GET /a", 10, 40),
    ("1", "", "front", "client", "GET", 100, 200),
];

fn exports(spans: &[Span]) -> [String; 3] {
    let peer = |name: &str| if name == "select" { "db" } else { "" };
    let zipkin = spans.iter().map(|&(id, parent, service, kind, name, start, end)| {
        json!({"traceId": "t", "id": id, "parentId": parent, "kind": kind.to_uppercase(), "name": name, "timestamp": start,
               "duration": end - start, "localEndpoint": {"serviceName": service}, "remoteEndpoint": {"serviceName": peer(name)}})
    });
    let jaeger = spans.iter().map(|&(id, parent, service, kind, name, start, end)| {
        json!({"traceID": "t", "spanID": id, "references": [{"refType": "CHILD_OF", "traceID": "t", "spanID": parent}],
               "operationName": name, "startTime": start, "duration": end - start, "processID": format!("p{service}"),
               "tags": [{"key": "span.kind", "value": kind}, {"key": "peer.service", "value": peer(name)}]})
    });
    let processes = json!({"pfront": {"serviceName": "front"}, "pback": {"serviceName": "back"}});
    let otlp = spans.iter().map(|&(id, parent, service, kind, name, start, end)| {
        let attribute = |key: &str, value: &str| json!([{"key": key, "value": {"stringValue": value}}]);
        let span = json!({"traceId": "t", "spanId": id, "parentSpanId": parent, "name": name,
                          "kind": format!("SPAN_KIND_{}", kind.to_uppercase()), "attributes": attribute("peer.service", peer(name)),
                          "startTimeUnixNano": start.to_string(), "endTimeUnixNano": end.to_string()});
        let resource = json!({"attributes": attribute("service.name", service)});
        json!({"resourceSpans": [{"resource": resource, "scopeSpans": [{"spans": [span]}]}]}).to_string() + "\n"
    });
    let jaeger = json!({"data": [{"traceID": "t", "spans": Value::from_iter(jaeger), "processes": processes}]});
    [Value::from_iter(zipkin).to_string(), jaeger.to_string(), otlp.collect()]
}

#[test]
fn spans_are_requests_and_replies_in_each_format() {
    let check = |export: &str| analyze(&[("spans.json", export)], "call.mmd spans.json --whole --unlogged db");
    for export in exports(&SPANS) {
        let outcome = check(&export);
        assert_eq!(outcome.code, 0, "{export}");
        assert_contains(&outcome.stdout, "front!\"GET /a\"→back back?\"GET /a\"←front back!select→db");
        assert_contains(&outcome.stdout, "1 span lies within one service");
        assert_contains(&outcome.stdout, "1 reply is not in the model");
        assert_contains(&check(&export[..export.len() - 30]).stderr, "this export is cut off");
    }
    for export in exports(&SPANS[..3]) {
        let outcome = check(&export);
        assert_eq!(outcome.code, 1);
        assert_contains(&outcome.stdout, "1 span has a parent that the export lacks");
    }
}

#[test]
fn a_draft_has_every_session_as_a_run() {
    let mut rng = fastrand::Rng::with_seed(0);
    let mut rows = Vec::new();
    for session in 0..60 {
        let mut waiting = Vec::new();
        for _ in 0..rng.usize(1..12) {
            let [from, to] = [(); 2].map(|()| ["a", "b", "end"][rng.usize(..3)]);
            let name = ["m", "n;#", "k"][rng.usize(..3)];
            rows.push(format!("{from}!{name} {session}"));
            waiting.push(format!("{to}?{name} {session}"));
            rows.extend(waiting.drain(..rng.usize(..=waiting.len())));
        }
    }
    let polls = csv("user", "a!hi 1, b?hi 1, a!poll 1, b?poll 1, a!poll 1, b?poll 1, a!hi 2, b?hi 2, b!no 2, a?no 2");
    let scratch = Scratch::with(&[("random.csv", &csv("user", &rows.join(", "))), ("polls.csv", &polls)]);
    for draft in ["draft.mmd", "draft.puml"] {
        assert_contains(&scratch.run(&format!("traces infer random.csv --by user --out {draft}")).stdout, "60 of 60");
        assert_eq!(scratch.run(&format!("traces analyze {draft} random.csv --by user --whole")).code, 0);
    }
    let draft = scratch.run("traces infer polls.csv --by user").stdout.split_whitespace().collect::<Vec<_>>().join(" ");
    assert_contains(&draft, "a->>b: hi alt b->>a: no else loop a->>b: poll end end");
    assert_contains(&scratch.run("traces infer polls.csv --out polls.csv").stderr, "names an input");
}

#[test]
fn the_examples_do_what_they_say() {
    let examples = format!("{}/../../examples/traces", env!("CARGO_MANIFEST_DIR"));
    for (example, arguments, causes, mend) in [
        ("gossip", "flow.puml nodes.log map.toml", "Listener!thanks without Listener?rumour", ["2 to amy", "2 to bob"]),
        (
            "replicas",
            "flow.mmd cluster.jsonl map.toml",
            "Primary?Written more than 100 ms after Primary!Write",
            ["100ms", "300ms"],
        ),
        (
            "sign-in",
            "flow.mmd gate.log gate.log.1 map.toml",
            "no run has Gate!refused Gate!\"open shell\"",
            ["Bad password for account 0", "Signed in"],
        ),
        (
            "storefront",
            "flow.mmd spans.json",
            "no run has \"Web shop\"?\"POST /charge reply\" \"Web shop\"!\"POST /charge\"",
            ["    pay-->>web: 200 OK\n", "pay-->>web: 200\nopt\nweb->>pay: POST /charge\npay-->>web: 200\nend\n"],
        ),
    ] {
        let scratch = Scratch::with(&[]);
        let run = |[old, new]: [&str; 2]| {
            for name in arguments.split(' ') {
                let text = std::fs::read_to_string(format!("{examples}/{example}/{name}")).unwrap();
                scratch.write(name, text.replace(old, new));
            }
            scratch.run(&format!("{arguments} --json"))
        };
        let found: Vec<Value> =
            run(["", ""]).json().iter().map(|report| report["cause"].clone()).filter(Value::is_string).collect();
        assert_eq!(found, [causes], "{example}");
        assert_eq!(run(mend).code, 0, "{example}");
    }
}

#[test]
fn spans_may_lack_names_and_a_log_with_their_keys_is_no_export() {
    let export = json!([
        {"traceId": "t", "id": "1", "name": "late tags"},
        {"traceId": "t", "id": "1", "kind": "SERVER", "name": "\n", "timestamp": 5, "localEndpoint": {"ipv4": "192.0.2.1"}},
    ]);
    let log = r#"{"lifeline": "client", "direction": "out", "message": "ask", "localEndpoint": "192.0.2.1:80"}"#;
    let scratch = Scratch::with(&[("spans.json", &export.to_string()), ("a.jsonl", log), ("rpc.puml", RPC)]);
    let draft = scratch.run("traces infer spans.json").stdout;
    assert!(draft.contains("as 192.0.2.1") && draft.contains(": unnamed"), "{draft}");
    assert_eq!(scratch.run("rpc.puml a.jsonl --json").column("verdict"), ["WeakPass"]);
}

#[test]
fn a_long_log_reads_the_same_on_any_number_of_threads() {
    let padding = "x".repeat(2000);
    let line = |(number, (host, direction)): (usize, (&str, &str))| {
        let event = json!({"lifeline": host, "direction": direction, "message": "m", "simultaneous": number / 2,
                           "user": number / 100, "padding": padding});
        format!("{event}\r\n").replace(",", ",\n")
    };
    let mut lines: Vec<String> =
        [("a", "out"), ("b", "in")].into_iter().cycle().take(600).enumerate().map(line).collect();
    lines.insert(590, line((590, ("a", "out"))).replace("295", "0"));
    for place in [400, 200] {
        lines.insert(place, "{\"level\": \"debug\"}\n".to_owned());
    }
    let model = "@lifeline{a; b} @message{m} loopS(a -- <synch>m -> b)";
    let log = lines.concat();
    let scratch = Scratch::with(&[("m.hsf", model), ("a.jsonl", &log), ("cut.jsonl", &format!("{log}{{\"user\":"))]);
    let reports = |threads| {
        let arguments = format!("m.hsf a.jsonl --by user --whole --ignore-unknown --json --jobs {threads}");
        let mut reports = scratch.run(&arguments).json();
        reports.iter_mut().for_each(|report| report["ms"] = Value::Null);
        reports
    };
    let alone = reports(1);
    assert_eq!(Vec::from_iter(alone.iter().map(|own| own["verdict"] == "Pass")), [true, true, true, true, true, false]);
    assert_contains(
        &alone[0]["notes"].to_string(),
        "2 rows are no events, and were skipped, the first at a.jsonl:1201",
    );
    assert_eq!(alone, reports(3));
    let fault = scratch.run("m.hsf cut.jsonl --ignore-unknown --jobs 3").stderr;
    assert_contains(&fault, &format!("cut.jsonl:{}:1", log.lines().count() + 1));
}
