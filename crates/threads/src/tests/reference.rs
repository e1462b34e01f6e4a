//! Interprets the generator's programs straight from their lines, and visits every state.

use std::collections::{BTreeSet, HashSet};

use super::generator::GLOBALS;

pub(super) struct Reference {
    lines: Vec<String>,
    /// For a line that opens or closes a brace, the line that does the other.
    partners: Vec<usize>,
    threads: Vec<usize>,
}

#[derive(Default)]
pub(super) struct Findings {
    pub failing_lines: BTreeSet<u32>,
    pub can_finish: bool,
    pub stuck: BTreeSet<Vec<String>>,
}

/// A thread's `t`, and its open calls: the line that each is at, and how many sections it has open.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Thread {
    local: i32,
    calls: Vec<(usize, usize)>,
}

type Globals = [i32; GLOBALS.len()];

/// `Err` is the line of a failing assertion.
type Successor = Result<(Globals, Thread), u32>;

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Checked,
    Unchecked,
    /// Nothing waits or fails.
    Alone,
}

impl Reference {
    pub fn read(text: &str) -> Self {
        let lines: Vec<String> = text.lines().map(|line| line.split("//").next().unwrap().trim().to_owned()).collect();
        let mut partners = vec![0; lines.len()];
        let mut open = Vec::new();
        for (index, line) in lines.iter().enumerate() {
            if line.ends_with('{') {
                open.push(index);
            } else if line == "}" {
                let partner = open.pop().unwrap();
                (partners[index], partners[partner]) = (partner, index);
            }
        }
        let threads = (0..lines.len()).filter(|&index| lines[index].starts_with("void thread")).collect();
        Self { lines, partners, threads }
    }

    pub fn explore(&self, checks_assertions: bool) -> Findings {
        let mode = if checks_assertions { Mode::Checked } else { Mode::Unchecked };
        let threads: Vec<Thread> =
            self.threads.iter().map(|&line| Thread { local: 0, calls: vec![(line + 1, 0)] }).collect();
        let mut findings = Findings::default();
        let mut seen = HashSet::new();
        let mut open = vec![(Globals::default(), threads)];
        while let Some(state) = open.pop() {
            if !seen.insert(state.clone()) {
                continue;
            }
            let (globals, threads) = state;
            let mut can_move = false;
            for (number, thread) in threads.iter().enumerate() {
                for successor in self.step(globals, thread, mode) {
                    can_move = true;
                    match successor {
                        Ok((globals, moved)) => {
                            open.push((globals, [&threads[..number], &[moved], &threads[number + 1..]].concat()))
                        }
                        Err(line) => _ = findings.failing_lines.insert(line),
                    }
                }
            }
            let left: Vec<String> =
                (0..threads.len()).filter(|&n| !threads[n].calls.is_empty()).map(|n| format!("thread{n}")).collect();
            findings.can_finish |= left.is_empty();
            findings.stuck.extend((!can_move && !left.is_empty()).then_some(left));
        }
        findings
    }

    /// For each thread and each of several first stores, the stores that it can end with.
    pub fn results_alone(&self) -> Vec<BTreeSet<(Globals, i32)>> {
        let stores = (0..81).step_by(7).map(|code| [code % 3, code / 3 % 3, code / 9 % 3, code / 27, 0]);
        let runs = stores.flat_map(|store| {
            self.threads.iter().map(move |&line| (store, Thread { local: 0, calls: vec![(line + 1, 0)] }))
        });
        let results = runs.map(|start| {
            let mut results = BTreeSet::new();
            let mut seen = HashSet::new();
            let mut open = vec![start];
            while let Some((globals, thread)) = open.pop() {
                results.extend(thread.calls.is_empty().then_some((globals, thread.local)));
                let successors = self.line(globals, thread, Mode::Alone).into_iter().flatten();
                open.extend(successors.filter(|next| seen.insert(next.clone())));
            }
            results
        });
        results.collect()
    }

    /// One line, or all the lines of an atomic section.
    fn step(&self, globals: Globals, thread: &Thread, mode: Mode) -> Vec<Successor> {
        let mut done = Vec::new();
        let mut seen = HashSet::new();
        let mut open = vec![(globals, thread.clone())];
        while let Some((globals, thread)) = open.pop() {
            for successor in self.line(globals, thread, mode) {
                match successor {
                    Ok(next) if next.1.calls.iter().any(|call| call.1 > 0) => {
                        open.extend(seen.insert(next.clone()).then_some(next))
                    }
                    other => done.push(other),
                }
            }
        }
        done
    }

    fn line(&self, mut globals: Globals, mut thread: Thread, mode: Mode) -> Vec<Successor> {
        let Some((at, sections)) = thread.calls.pop() else { return Vec::new() };
        let line = &*self.lines[at];
        let before = (globals, thread.local);
        let value = |word: &str| match GLOBALS.iter().position(|&name| name == word) {
            Some(index) => before.0[index],
            None => word.parse().unwrap_or(before.1),
        };
        let words: Vec<&str> = line.split([' ', '(', ')', ';', '{']).filter(|word| !word.is_empty()).collect();
        let holds = || match words[1..] {
            [left, "==", right] => value(left) == value(right),
            [left, "!=", right] => value(left) != value(right),
            [left, "<=", right] => value(left) <= value(right),
            _ => panic!("no condition in {line}"),
        };
        let mut targets = vec![at + 1];
        let mut sections = sections;
        let mut calls_helper = false;
        match words[..] {
            ["return"] => return vec![Ok((globals, thread))],
            ["}"] if self.lines[self.partners[at]].starts_with("void") => return vec![Ok((globals, thread))],
            ["}"] if self.lines[self.partners[at]].starts_with("while") => targets = vec![self.partners[at]],
            ["if" | "while", "nondet"] => targets.push(self.partners[at] + 1),
            ["if", ..] if !holds() => targets = vec![self.partners[at] + 1],
            ["assume", ..] if mode != Mode::Alone && !holds() => return Vec::new(),
            ["assert", ..] if mode == Mode::Checked && !holds() => return vec![Err(at as u32 + 1)],
            ["lock", _] if mode != Mode::Alone && value("m") != 0 => return Vec::new(),
            [verb @ ("lock" | "unlock"), _] => globals[GLOBALS.len() - 1] = (verb == "lock").into(),
            ["atomicBegin"] => sections += 1,
            ["atomicEnd"] => sections -= 1,
            ["helper"] => calls_helper = true,
            [target, "=", source, ..] | ["int", target, "=", source] => {
                let new = if line.contains('%') { (value(source) + 1) % 3 } else { value(source) };
                *GLOBALS
                    .iter()
                    .position(|&name| name == target)
                    .map_or(&mut thread.local, |index| &mut globals[index]) = new;
            }
            _ => assert!(matches!(words[0], "}" | "if" | "assume" | "assert"), "{line}"),
        }
        let helper = self.lines.iter().position(|line| line == "void helper() {").filter(|_| calls_helper);
        let successors = targets.into_iter().map(|target| {
            let calls =
                thread.calls.iter().copied().chain([(target, sections)]).chain(helper.map(|line| (line + 1, 0)));
            Ok((globals, Thread { local: thread.local, calls: calls.collect() }))
        });
        successors.collect()
    }
}
