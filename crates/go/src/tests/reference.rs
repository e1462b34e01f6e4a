//! The search, against one that is slow and plain: every action in every state, a turn for every access to shared
//! memory and for every unlock, no reduction, nothing forgotten, and only the timings that are exact.

use std::collections::{BTreeSet, HashSet};

use fastrand::Rng;

use super::{machine, name_of, outcome_with, program, verdict};
use crate::compile_alone as compile;
use crate::machine::{Encoder, Halt, Machine, Role, Timing};
use crate::verbs::GoCheckOptions;

fn has_race(machine: &Machine) -> bool {
    let members = machine.state.groups.iter().enumerate().flat_map(|(index, group)| vec![index; group.count as usize]);
    let mut accesses = Vec::new();
    members.into_iter().any(|group| {
        let earlier = accesses.len();
        machine.pending_accesses(group, &mut accesses);
        accesses[earlier..].iter().any(|access| accesses[..earlier].iter().any(|other| other.conflicts_with(access)))
    })
}

/// Every kind of bug that a program without endless loops has.
pub(crate) fn bugs(text: &str) -> BTreeSet<&'static str> {
    let slack = 5_000_000_000;
    let mut found = bugs_under(text, Timing::Late(slack));
    if text.contains("Sleep") {
        found.extend(bugs_under(text, Timing::Sleepless(slack)).take("race"));
    }
    found
}

fn bugs_under(text: &str, timing: Timing) -> BTreeSet<&'static str> {
    let mut program = compile(text, &GoCheckOptions::default()).unwrap();
    program.observes_locks = true;
    let mut machine = machine(&program, timing);
    let mut encoder = Encoder::default();
    let mut initial = Vec::new();
    machine.writes.assume_all();
    encoder.encode(&program, &mut machine.state, &mut initial);
    let mut seen = HashSet::new();
    let mut open = vec![initial];
    let mut found = BTreeSet::new();
    while let Some(state) = open.pop() {
        if !seen.insert(state.clone()) {
            continue;
        }
        machine.state.decode(&program, &state);
        let mut steps = Vec::new();
        for group in 0..machine.state.groups.len() {
            let mut actions = Vec::new();
            machine.state.actions(&program, group, &mut actions);
            steps.extend(actions.into_iter().map(|action| (group, action)));
        }
        found.extend(has_race(&machine).then_some("race"));
        if let (Some(first), []) = (machine.state.groups.first(), &steps[..]) {
            found.insert("leak");
            found.extend((first.role == Role::Entry).then_some("deadlock"));
        }
        for (group, action) in steps {
            machine.state.decode(&program, &state);
            match machine.step(group, action) {
                Ok(_) => {
                    open.push(Vec::new());
                    encoder.encode(&program, &mut machine.state, open.last_mut().unwrap());
                }
                Err(Halt::Crash(..)) => drop(found.insert("panic")),
                Err(limit) => panic!("{limit:?}"),
            }
        }
    }
    found
}

/// Mostly harmless statements, so that whether there is a bug turns on the schedule.
fn statement(random: &mut Rng, depth: u32) -> String {
    let variable = ["x", "y", "*z"][random.usize(..3)];
    let channel = ["c", "d"][random.usize(..2)];
    let lock = ["m", "n"][random.usize(..2)];
    let value = random.u8(..3);
    let time = format!("{} * time.Second", [1, 3, 60][random.usize(..3)]);
    let choice = random.u8(..if depth == 0 { 10 } else { 18 });
    let mut inner = || statement(random, depth - 1);
    match choice {
        0 | 1 => format!("{variable} = {value}"),
        2 => format!("{variable}++"),
        3 => "x = y".to_owned(),
        4 => format!("select {{ case {channel} <- {variable}: default: }}"),
        5 => format!("select {{ case {variable} = <-{channel}: case <-time.After({time}): }}"),
        6 => format!("if {variable} == 2 {{ panic(0) }}"),
        7 => format!("if x + y == {value} + 1 {{ <-{channel} }}"),
        8 => format!("if {variable} == 2 {{ stop() }}; if ctx.Err() != nil {{ y = {value} }}"),
        9 => format!("time.Sleep({time})"),
        10 | 16 => format!("{lock}.Lock(); {}; {lock}.Unlock()", inner()),
        11 => format!("n.RLock(); {}; n.RUnlock()", inner()),
        12 => format!("if {variable} == {value} {{ {} }}", inner()),
        13 => format!("o.Do(func() {{ {} }})", inner()),
        14 => format!("{{ e := make(chan int); go func() {{ {}; e <- 1 }}(); <-e }}", inner()),
        15 => format!("{{ t := time.AfterFunc({time}, func() {{ {} }}); t.Stop() }}", inner()),
        _ => format!("{{ var w sync.WaitGroup; w.Go(func() {{ {} }}); w.Wait() }}", inner()),
    }
}

fn random_program(random: &mut Rng) -> String {
    let mut text =
        "x, z := 0, new(int); c, d := make(chan int), make(chan int, 1); var m sync.Mutex; var n sync.RWMutex\n\
        var o sync.Once; ctx, stop := context.WithCancel(context.TODO())\n"
            .to_owned();
    for _ in 0..random.u8(1..3) {
        let body = [(); 2].map(|()| statement(random, 2)).join("; ");
        text += &format!("for range {} {{ go func() {{ {body} }}() }}\n", 1 + random.u8(..6) / 5);
    }
    program(&format!("var y int\nfunc main() {{\n{text}{}; {}\n}}", statement(random, 2), statement(random, 1)))
}

/// Beside more goroutines than a word has bits, which all differ and are meant to stay.
fn verdict_in_crowd(text: &str) -> &'static str {
    let crowd = "\nfunc init() { for range 64 { go func() { <-make(chan int) }() } }";
    let options = GoCheckOptions { max_states: 200_000, background: vec!["init".into()], ..GoCheckOptions::default() };
    name_of(&outcome_with(&format!("{text}{crowd}"), &options))
}

#[test]
fn the_search_agrees_with_a_plain_one() {
    let mut random = Rng::with_seed(7);
    let mut safe = 0;
    let mut racy = 0;
    let rounds = std::env::var("SMALLSCOPE_ROUNDS").map_or(150, |rounds| rounds.parse().unwrap());
    for round in 0..rounds {
        let text = random_program(&mut random);
        let found = if round % 8 == 0 { verdict_in_crowd(&text) } else { verdict(&text) };
        let expected = bugs(&text);
        let agrees = match found {
            "safe" => expected.is_empty(),
            "race" => expected == BTreeSet::from(["race"]),
            // A goroutine may be stuck before another panics.
            "deadlock" | "leak" => expected.contains(found) || expected.contains("panic"),
            _ => expected.contains(found) || found == "unknown",
        };
        assert!(agrees, "found {found}, expected {expected:?} in\n{text}");
        safe += usize::from(found == "safe");
        racy += usize::from(found == "race");
    }
    assert!((rounds / 5..rounds * 9 / 10).contains(&(safe + racy)), "{safe} + {racy} of {rounds} do not fail");
    assert!(safe.min(racy) >= rounds / 20, "{safe} of {rounds} are safe, and {racy} race");
}
