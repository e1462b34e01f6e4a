//! What the readers accept, and where they say that the faults are.

use smallscope_core::{Diagnostic, MAX_NESTING, STACK_BYTES, Sources};
use smallscope_traces::{Class, Generation, Kind, LogFormat, MAX_LIFELINES, Mapping, Method, read_logs, read_model};

use crate::{SIGNATURE, explain, model, sources, text_of, trace, try_config, try_model, try_trace};

/// `marked` has `^` where the fault is.
#[track_caller]
fn check_fault<T: std::fmt::Debug>(marked: &str, message: &str, read: impl Fn(&str) -> Result<T, Diagnostic>) {
    let fault = read(&marked.replace('^', "")).unwrap_err();
    assert_eq!(Some(fault.span.start as usize), marked.find('^'), "{marked}: {fault:?}");
    assert!(
        format!("{} {}", fault.message, fault.help.unwrap_or_default()).contains(message),
        "{marked}: {}",
        fault.message
    );
}

#[test]
fn faults_in_signatures_and_interactions() {
    for (marked, message) in [
        ("@^lifelines{a}", "did you mean `lifeline`"),
        ("@lifeline{a^,b}", "expected `;` or `}`, found `,`"),
        ("@lifeline{a} ^/* open", "never closed"),
    ] {
        check_fault(marked, message, |text| try_model(text, "o"));
    }
    for (marked, message) in [
        ("a -- ^x -> b", "the message `x` is not declared"),
        ("a -- m -> (b, ^d)", "the lifeline `d` is not declared"),
        ("a -- m -> (b, ^b)", "receives this message twice"),
        ("^seq(a -- m -> b)", "two operands or more"),
        ("^loopS(o, o)", "one operand"),
        ("^loop(o)", "the operators are"),
        ("^and(o, o)", "`and` has no traces"),
        ("seq(o, o^\n", "expected `,` or `)`, but the file ends here"),
        ("seq(o, ^)", "expected an interaction"),
        ("a ^- m -> b", "expected `--` or `->`"),
        ("coreg(^g)(o, o)", "the lifeline `g` is not declared"),
        ("o ^o", "expected"),
        ("^// note\no", "comments are written"),
        ("^", "no interaction"),
    ] {
        check_fault(marked, message, |text| try_model(SIGNATURE, text));
    }
}

#[test]
fn faults_in_multi_traces_and_options() {
    let model = model("o");
    for (marked, message) in [
        ("{[a] a!m; [b,^a] b?m}", "`a` is in two components"),
        ("{[a] a!m; [#any] ^a?m}", "`a` is in two components"),
        ("{[a] a!m.^b?m}", "`b` is not in this component"),
        ("{[a] a!m ^a!n}", "expected `.`, `;` or `}`"),
        ("a!m.^.a!m", "expected an action"),
        ("a!^x", "the message `x` is not declared"),
    ] {
        check_fault(marked, message, |text| try_trace(&model, text));
    }
    for (marked, message) in [
        ("@analyze_option{ ^analysis_knid = accept }", "did you mean `analysis_kind`"),
        ("@analyze_option{ analysis_kind = simulate[slice = ^yes] }", "`true` or `false`"),
        ("@explore_option{ filters = [max_depth = ^99999999999] }", "whole number"),
        ("@explore_option{ loggers = [tracegen[partition = {(a,b),(^b)}]] }", "two components"),
        ("@explore_option{ loggers = [tracegen[generation = ^modulo depth 0]] }", "no generation"),
    ] {
        check_fault(marked, message, |text| try_config(&model, text));
    }
}

#[test]
fn every_form_of_multi_trace() {
    let model = model("o");
    for (text, expected) in [
        ("", "{ [a,b,c] }"),
        ("{}", "{ [a]; [b]; [c] }"),
        ("a!m . c?m", "{ [a,b,c] a!m.c?m }"),
        ("{b?m, a!m}.a!n", "{ [a,b,c] {a!m,b?m}.a!n }"),
        ("\u{feff}{\r\n[#any] c!m /* é */;\r\n[#all] b?m;}", "{ [c] c!m; [a,b] b?m }"),
        ("{[#any]; [b]}", "{ [b]; [a]; [c] }"),
    ] {
        assert_eq!(text_of(&model, &trace(&model, text)), expected);
    }
}

#[test]
fn names_may_start_like_keywords_and_be_in_any_script() {
    let model =
        try_model("@message{o;seq;été} @lifeline{alt;сервер}", "seq(o -> alt, o, ∅, seq -> alt, alt -- été -> сервер)");
    assert_eq!(
        explain(&model.unwrap(), "alt?o.alt?seq.alt!été.сервер?été", Method::default()).class,
        Some(Class::Accepted)
    );
}

#[test]
fn options_of_every_version() {
    let model = model("o");
    for (options, kind) in [
        ("strategy = Depth First Search; ana_kind = accept; use_locfront = false; goal = None", Kind::Accept),
        ("analysis_kind = hide; local_analysis = true; priorities = [simu = -1];", Kind::Eliminate),
        ("analysis_kind = simulate[multi-slice]; loggers = [graphic[svg, draw_sd = ⊤,]]", Kind::SimulateSlice),
        ("analysis_kind = simulate[before = False, loop maxnum, act max num]; POR = TRUE", Kind::Simulate),
        ("local_analysis = [select = dirty, max depth = 3]; memoize = true", Kind::Prefix),
    ] {
        let config =
            try_config(&model, &format!("@canonize_option{{search_all}} @analyze_option{{{options}}}")).unwrap();
        assert_eq!(config.analysis.unwrap().kind(), kind);
    }
    for (options, generation) in [
        ("loggers = [tracegen[terminal]]; priorities = random", Generation::Terminal),
        ("loggers = [nfa, tracegen[generation = exact, prefix = t]]; priorities = rand", Generation::Accepted),
        (
            "loggers = [tracegen[generation = modulo depth 5]]; priorities = [randomize = true]",
            Generation::EveryDepth(5),
        ),
    ] {
        let text = format!("@explore_option{{{options}; filters = [max loop depth = 3]}}");
        let found = try_config(&model, &text).unwrap().exploration.unwrap();
        assert_eq!((found.generation, found.is_random, found.max_loops), (generation, true, Some(3)));
    }
}

#[test]
fn one_file_may_hold_everything() {
    let (sources, file) = sources("@analyze_option{analysis_kind = hide} @message{m} @lifeline{a;b} a -- m -> b");
    let model = read_model(&sources, file, None).unwrap();
    assert_eq!(explain(&model, "a!m.b?m", Method::default()).class, Some(Class::Accepted));
}

#[test]
fn limits_hold_on_both_sides() {
    let lifelines = |count: usize| {
        format!("@message{{m}} @lifeline{{{}}}", String::from_iter((1..=count).map(|n| format!("l{n};"))))
    };
    let widest = try_model(&lifelines(MAX_LIFELINES), "l1 -- m -> l127").unwrap();
    assert_eq!(explain(&widest, "{[l127] l127?m}", Method::default()).class, Some(Class::Multiprefix));
    assert!(try_model(&lifelines(MAX_LIFELINES + 1), "o").unwrap_err().message.contains("limit of 127"));

    let nested = |depth: usize| "par(c -- k -> |, seq(a -- m -> b, ".repeat(depth / 2) + "o" + &")".repeat(depth);
    let deep = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        assert_eq!(
            explain(&model(&nested(MAX_NESTING)), "{[b] b?m.b?m}", Method::default()).class,
            Some(Class::Multiprefix)
        );
        assert!(try_model(SIGNATURE, &nested(MAX_NESTING + 2)).unwrap_err().message.contains("nested more than 500"));
    });
    deep.unwrap().join().unwrap();
}

fn read_log(format: LogFormat, texts: &[&str]) -> Result<String, Diagnostic> {
    let model = model("o");
    let mut sources = Sources::default();
    let files: Vec<_> = texts.iter().map(|&text| (sources.add("log", text.to_owned()), format)).collect();
    Ok(text_of(&model, &read_logs(&sources, &files, &Mapping::default(), &model)?.trace))
}

#[test]
fn logs_as_people_save_them() {
    let csv = [
        "lifeline,direction,message\na,!,m\nb,?,m\n",
        "\u{feff}Time;Message;Lifeline;Direction\r\n1,5;m;a;Send\r\n\r\n;;;\r\n2;m;b;RECV",
        "Export of Monday\n\nlifeline\tdirection\tmessage\tnote\na\tout\tm\t\"two\nlines\"\n# a remark\nb\tin\tm\n",
        "\"lifeline\", \"direction\", \"message\"\r\"a\", \"sent\", \"m\"\r b , received , m \r",
    ];
    let json = "{\"Lifeline\":\"a\",\"direction\":\"tx\",\"message\":\"m\",\"at\":[1]}\r\n\n\
                {\"message\":\"m\",\n \"direction\":\"rx\", \"lifeline\":\"b\"}";
    for (format, text) in csv.map(|text| (LogFormat::Csv, text)).into_iter().chain([(LogFormat::JsonLines, json)]) {
        assert_eq!(read_log(format, &[text, ""]).unwrap(), "{ [a,b] a!m.b?m; [c] }", "{text}");
        assert_eq!(read_log(LogFormat::Either, &[text]).unwrap(), "{ [a,b] a!m.b?m; [c] }", "{text}");
    }
    let together = "lifeline,direction,message,simultaneous\na,!,m,7\nb,?,m,7\na,!,n,\na,!,n,\n";
    assert_eq!(read_log(LogFormat::Csv, &[together]).unwrap(), "{ [a,b] {a!m,b?m}.a!n.a!n; [c] }");
}

#[test]
fn faults_in_logs() {
    for (marked, message) in [
        ("^host,event\na,m", "no header names the columns"),
        ("^lifeline,direction,message,message\n", "two columns"),
        ("lifeline,direction,message\na,^up,m", "`up` is not a direction"),
        ("lifeline,direction,message\r\na,!,m\r\na,!,^x", "the message `x` is not declared"),
        ("lifeline,direction,message\n^a,!", "no `message`"),
        ("lifeline,direction,message,note\n^a,!,m,\"open\na,!,n,\n", "never closed"),
        ("lifeline,direction,message,note\n^a,!,m,\"open\na,!,n,shut\"\n", "never closed"),
        ("Monday\n^a,!,m\nlifeline,direction,message\na,!,n", "before the header"),
        ("lifeline,direction,message,time\n^a,!,m,12a,!,n,13", "two rows"),
        ("lifeline,direction,message,simultaneous\na,!,m,1\n^a,!,m,1", "twice among rows"),
        ("time,lifeline,direction,message\n# 1,a,!,m\n^#N/A,a,!,n", "may be an event"),
    ] {
        check_fault(marked, message, |text| read_log(LogFormat::Csv, &[text]));
    }
    let row = r#"{"lifeline":"a","direction":"!","message":"m"}"#;
    check_fault(&format!("{row}\n^{{\"lifeline\":"), "not a JSON object", |text| {
        read_log(LogFormat::JsonLines, &[text])
    });
    check_fault(&row.replace("\"a\"", "\"^a\""), "in two components", |text| {
        read_log(LogFormat::JsonLines, &[row, text])
    });
}
