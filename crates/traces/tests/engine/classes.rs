//! Verdicts on small cases that each turn on one point of the semantics, and on large ones.

use smallscope_core::{Budget, Stop};
use smallscope_traces::{Analyser, Class, Doubt, Explanation, Method, Model, Verdict};

use crate::{explain, model, trace, try_config, try_model};

#[track_caller]
fn check(interaction: &str, logs: &str, class: Class) {
    let judgement = explain(&model(interaction), logs, Method::default());
    assert_eq!(judgement.class, Some(class));
    assert!(matches!(judgement.explanation, Explanation::Run(_) | Explanation::Conflict(_)));
}

fn configured(model: &Model, options: &str) -> Method {
    Method::Configured(try_config(model, &format!("@analyze_option{{{options}}}")).unwrap().analysis.unwrap())
}

#[test]
fn the_five_classes() {
    let exchange = "seq(a -- m -> b, b -- n -> a)";
    check(exchange, "{[a] a!m.a?n; [b] b?m.b!n}", Class::Accepted);
    check(exchange, "{[a] a!m; [b] b?m}", Class::Prefix);
    check(exchange, "{[a] a!m.a?n; [b] b?m}", Class::Multiprefix);
    check(exchange, "{[a] a?n; [b] b?m}", Class::Slice);
    check(exchange, "{[a] a?n.a!m}", Class::None);
}

#[test]
fn order_passes_through_a_lifeline_that_nobody_logs() {
    let model = "coreg(a)(a -- m -> b, b -- n -> c, c -- k -> a)";
    check(model, "{[a] a!m.a?k}", Class::Multiprefix);
    check(model, "{[a] a?k.a!m}", Class::None);
}

#[test]
fn only_a_weak_loop_lets_a_later_instance_start_first() {
    let logs = "c!k.a!m.b?m.b?k";
    check("loopW(alt(a -- m -> b, c -- k -> b))", logs, Class::Accepted);
    check("loopH(alt(a -- m -> b, c -- k -> b))", logs, Class::Slice);
}

#[test]
fn an_optional_step_that_nobody_logs_may_start_a_head_first_instance() {
    let model = "loopH(alt(a -- m -> b, seq(alt(c -- k -> |, o), b -- n -> |)))";
    check(model, "{[a,b] a!m.b?m.a!m.b!n.b?m}", Class::Multiprefix);
    check("loopH(seq(loopW(b -- n -> a), a -- n -> c))", "b!n.c?n.a!n", Class::Slice);
}

#[test]
fn any_number_of_instances_may_have_started_before_a_log() {
    let logs = format!("{{[a] a!n; [b] b?n{}}}", ".b?m".repeat(300));
    check("coreg(b)(loopW(a -- m -> b), a -- n -> b)", &logs, Class::Slice);
    check("seq(loopW(a -- m -> b), a -- n -> b)", &logs, Class::None);
}

#[test]
fn a_synchronous_message_is_one_step_of_all_its_components() {
    check("a -- <synch>m -> (b,c)", "{[a,b] {a!m,b?m}; [c] c?m}", Class::Accepted);
    check("a -- <synch>m -> b", "a!m.b?m", Class::None);
    check("seq(c -- n -> |, a -- <synch>m -> c, c -- k -> |)", "{[a] a!m; [c] c!n.c!k}", Class::None);
}

#[test]
fn a_prefix_needs_a_way_to_end_under_sync() {
    check("sync(b?m)(a -- m -> b, m -> b)", "a!m", Class::Prefix);
    check("sync(b?m)(a -- m -> b, c -- k -> |)", "a!m", Class::None);
}

#[test]
fn sync_may_leave_the_class_open() {
    let endless = model("sync(a!k)(loopP(seq(a -- m -> b, a -- k -> |)), seq(loopS(a -- k -> |), a -- n -> |))");
    let judgement = explain(&endless, "{[a] a!n.a!n}", Method::default());
    assert_eq!((judgement.verdict, judgement.class, judgement.doubt), (Verdict::Inconc, None, Some(Doubt::Sync)));
}

#[test]
fn a_conflict_names_the_events_and_what_was_allowed() {
    let model = model("loopS(seq(a -- m -> b, alt(b -- n -> a, b -- k -> a)))");
    let logs = "{[a] a!m.a?n.a!m.a?n; [b] b?m.b!n.b?m.b?m.b!k}";
    let Explanation::Conflict(conflict) = explain(&model, logs, Method::default()).explanation else { panic!() };
    assert_eq!((conflict.stretches, conflict.is_minimal), (vec![(1, 2..4)], true));
    assert_eq!(Vec::from_iter(conflict.allowed.iter().map(|event| model.signature().show(event))), ["b!n", "b!k"]);
}

#[test]
fn a_simulation_keeps_to_its_bounds() {
    let model = model("coreg(b)(loopW(a -- m -> b), a -- n -> b)");
    for (bounds, verdict) in [
        ("loop max depth", Verdict::WeakFail),
        ("loop num = 2", Verdict::WeakFail),
        ("loop num = 3", Verdict::WeakPass),
        ("loop max depth, multiply = true", Verdict::WeakPass),
        ("loop none, act num = 2", Verdict::WeakFail),
        ("loop none, act num = 3", Verdict::WeakPass),
        ("loop none", Verdict::WeakPass),
    ] {
        let method = configured(&model, &format!("analysis_kind = simulate[slice = true, {bounds}]"));
        let judgement = explain(&model, "{[a] a!n; [b] b?n.b?m.b?m.b?m}", method);
        assert_eq!((judgement.verdict, judgement.class), (verdict, Some(Class::Slice)), "{bounds}");
    }
}

#[test]
fn the_prefix_analysis_is_unsure_only_after_a_log_has_ended() {
    let model = model("a -- m -> b");
    let verdict = |logs, options| explain(&model, logs, configured(&model, options)).verdict;
    assert_eq!(verdict("{[b] b?m}", "analysis_kind = prefix"), Verdict::Inconc);
    assert_eq!(verdict("b?m", "analysis_kind = prefix"), Verdict::Fail);
    assert_eq!(verdict("{[b] b?m.b?m}", "local_analysis = true"), Verdict::Fail);
    assert_eq!(verdict("{[b] b?m.b?m}", "local_analysis = none"), Verdict::Inconc);
}

fn long_logs(rounds: usize, start: &str) -> String {
    format!("{{[a] {start}a!m{}; [b] b?m{}}}", ".a?n.a!m".repeat(rounds), ".b!n.b?m".repeat(rounds / 2))
}

#[test]
fn states_grow_in_step_with_the_logs() {
    let model = model("loopW(seq(a -- m -> b, b -- n -> a))");
    for (start, class) in [("", Class::Multiprefix), ("a?n.", Class::Slice)] {
        let judgement = explain(&model, &long_logs(10_000, start), Method::default());
        assert_eq!(judgement.class, Some(class));
        assert!(
            matches!(judgement.explanation, Explanation::Run(_)) && judgement.states < 200_000,
            "{}",
            judgement.states
        );
    }
}

#[test]
fn a_spent_budget_is_no_verdict() {
    let model = model("loopW(seq(a -- m -> b, b -- n -> a))");
    let logs = trace(&model, &long_logs(10_000, ""));
    let mut analyser = Analyser::new(&model);
    let mut judge = |budget| analyser.judge(&logs, Method::default(), &budget).map(|judgement| judgement.verdict);
    assert_eq!(judge(Budget::of_polls(3)), Err(Stop::Timeout));
    assert_eq!(judge(Budget::new(1 << 10, || None)), Err(Stop::Memory));
    assert_eq!(judge(Budget::unlimited()), Ok(Verdict::WeakPass));
}

#[test]
fn a_long_list_of_operands_is_not_nesting() {
    let names: Vec<String> = (0..10_000).map(|number| format!("m{number}")).collect();
    let signature = format!("@lifeline{{a;b}} @message{{{}}}", names.join(";"));
    let list = |pattern: &str, glue, names: &[String]| {
        Vec::from_iter(names.iter().map(|name| pattern.replace('*', name))).join(glue)
    };
    let all = list("a -- * -> b", ",", &names);
    for (operator, names, class) in [
        ("seq", &names[..], Class::Accepted),
        ("strict", &names[..100], Class::Prefix),
        ("seq", &names[9_990..], Class::Slice),
        ("alt", &names[7..8], Class::Accepted),
    ] {
        let model = try_model(&signature, &format!("{operator}({all})")).unwrap();
        let logs = format!("{{[a] {}; [b] {}}}", list("a!*", ".", names), list("b?*", ".", names));
        assert_eq!(explain(&model, &logs, Method::default()).class, Some(class), "{operator}");
    }
}

#[test]
fn messages_may_pile_up_by_the_thousand() {
    let mut rng = fastrand::Rng::with_seed(0);
    let messages: Vec<char> = (0..3000).map(|_| if rng.bool() { 'm' } else { 'n' }).collect();
    let all = |action: &str| Vec::from_iter(messages.iter().map(|message| format!("{action}{message}"))).join(".");
    let model = "loopW(alt(a -- m -> b, a -- n -> b))";
    check(model, &format!("{}.{}", all("a!"), all("b?")), Class::Accepted);
    check(model, &format!("{{[a] {}}}", all("a!")), Class::Prefix);
}

#[test]
fn a_result_does_not_depend_on_what_was_analysed_before() {
    let model = model("loopP(par(a -- m -> (b,c), alt(b -- n -> a, c -- k -> a)))");
    let logs = ["{[a] a?k.a?n; [c] c?m}", "{[b] b!n.b?m.b?m; [a] a!m}", "{[a,c] a?n.c?m.c!k}"];
    let mut shared = Analyser::new(&model);
    for text in logs {
        let after_others = shared.explain(&trace(&model, text), Method::default(), &Budget::unlimited()).unwrap();
        assert_eq!(format!("{after_others:?}"), format!("{:?}", explain(&model, text, Method::default())));
    }
}

/// The class, which must take few states for each event.
#[track_caller]
fn quick_class(interaction: &str, logs: &str) -> Class {
    let model = model(interaction);
    let logs = trace(&model, logs);
    let judgement = Analyser::new(&model).explain(&logs, Method::default(), &Budget::of_polls(20_000)).unwrap();
    assert!(judgement.states < 30 * logs.len() as u64, "{} states", judgement.states);
    assert!(matches!(judgement.explanation, Explanation::Run(_)));
    judgement.class.unwrap()
}

#[test]
fn which_messages_were_lost_is_not_guessed() {
    let lossy = |to| format!("loopP(alt(a -- m -> |, seq(a -- m -> {to}, alt({to} -- n -> |, {to} -- n -> a))))");
    let [sent, answered] = ["a!m.".repeat(900), "a?n.".repeat(300)];
    let logs = format!("{{[a] {sent}{answered}a!m; [b] {}b?m.b!n}}", "b?m.b!n.".repeat(500));
    assert_eq!(quick_class(&lossy('b'), &logs), Class::Accepted);
}

#[test]
fn a_run_that_has_only_begun_is_told_from_its_end() {
    let sessions = "loopP(seq(alt(a -- m -> |, o), loopS(a -- n -> |), a -- k -> |, alt(a -- ok -> |, o)))";
    assert_eq!(quick_class(sessions, &format!("{}a!m", "a!m.a!n.a!k.".repeat(200))), Class::Prefix);
}

#[test]
fn many_copies_of_an_instance_are_counted_exactly() {
    for count in 1..40 {
        let logs = |received: usize| format!("a!n{}{}", ".a!m".repeat(count), ".b?m".repeat(received));
        let model = "strict(a -- n -> |, loopP(a -- m -> b))";
        check(model, &logs(count - 1), Class::Prefix);
        check(model, &logs(count), Class::Accepted);
        check(model, &logs(count + 1), Class::None);
    }
}
