//! The wrong answers to each goal, in groups that make the same mistake.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;

use smallscope_core::{in_parallel, order_by};

#[cfg(feature = "alloy")]
use crate::alloy::class::{self, Meaning, Meanings};
use crate::attempt::Attempt;
use crate::engine::Engine;
use crate::marking::{Answer, Group, Mark, Mistakes};
use crate::runner::Runner;
use crate::setting::Exercise;

pub(crate) struct Class {
    /// Indices into what was grouped.
    pub members: Vec<usize>,
    /// False if a limit ended its comparison, so that another class may mean the same.
    pub is_compared: bool,
}

/// One answer's failure of one goal.
struct Miss<'a> {
    answer: usize,
    goal: usize,
    /// The student's code that bears on the goal.
    code: String,
    /// How it fails, for where no meaning can be compared.
    symptom: &'a str,
    #[cfg(feature = "alloy")]
    meaning: Option<Arc<Meaning>>,
}

impl<'a> Miss<'a> {
    fn new(answer: usize, goal: usize, code: String, symptom: &'a str) -> Self {
        Self {
            answer,
            goal,
            code,
            symptom,
            #[cfg(feature = "alloy")]
            meaning: None,
        }
    }
}

/// The items with equal keys, in the order of their first members.
pub(crate) fn grouped<T, K: Hash + Eq>(items: impl IntoIterator<Item = T>, key: impl Fn(&T) -> K) -> Vec<Vec<T>> {
    let mut places = HashMap::new();
    let mut groups: Vec<Vec<T>> = Vec::new();
    for item in items {
        let place = *places.entry(key(&item)).or_insert(groups.len());
        groups.resize_with(groups.len().max(place + 1), Vec::new);
        groups[place].push(item);
    }
    groups
}

pub(crate) fn mistakes(
    exercise: &Exercise,
    goals: &[String],
    answers: &[Answer],
    runner: &Runner<'_>,
) -> Vec<Mistakes> {
    #[cfg(feature = "alloy")]
    let meanings = Meanings::default();
    let misses = in_parallel(runner.workers, answers.iter().enumerate(), |(index, answer)| {
        let missed = Vec::from_iter(answer.marks.iter().enumerate().filter_map(|(goal, mark)| match mark {
            Mark::Missed(symptom) => Some((goal, &**symptom)),
            _ => None,
        }));
        if missed.is_empty() {
            return Vec::new();
        }
        let Ok(attempt) = Attempt::new(exercise, &answer.files, runner) else { return Vec::new() };
        #[cfg(feature = "alloy")]
        if let Engine::Alloy(_) = exercise.engine {
            let meant = meanings.of(&attempt, &Vec::from_iter(missed.iter().map(|miss| miss.0))).unwrap_or_default();
            let miss = |((goal, symptom), (meaning, code))| Miss {
                meaning: str::is_empty(symptom).then_some(meaning),
                ..Miss::new(index, goal, code, symptom)
            };
            return missed.into_iter().zip(meant).map(miss).collect();
        }
        missed.into_iter().map(|(goal, symptom)| Miss::new(index, goal, attempt.open_code(), symptom)).collect()
    });
    let of_goal = |(number, goal): (usize, &String)| {
        let misses: Vec<&Miss<'_>> = misses.iter().flatten().filter(|miss| miss.goal == number).collect();
        let mut groups = groups(exercise, &misses, runner);
        order_by(&mut groups, |group| (Reverse(group.members.len()), group.members[0]));
        Mistakes { goal: goal.clone(), groups }
    };
    goals.iter().enumerate().map(of_goal).collect()
}

fn groups(exercise: &Exercise, misses: &[&Miss<'_>], runner: &Runner<'_>) -> Vec<Group> {
    let mut groups = Vec::new();
    let mut others = misses.to_vec();
    #[cfg(feature = "alloy")]
    if let Engine::Alloy(options) = &exercise.engine {
        let (meant, meanings): (Vec<&Miss<'_>>, Vec<&Meaning>) =
            misses.iter().filter_map(|&miss| Some((miss, miss.meaning.as_deref()?))).unzip();
        for Class { members, is_compared } in class::classes(&meanings, options, runner) {
            groups.push(group(members.into_iter().map(|member| meant[member]).collect(), is_compared));
        }
        others.retain(|miss| miss.meaning.is_none());
    }
    groups.extend(grouped(others, |miss| miss.symptom).into_iter().map(|alike| group(alike, true)));
    groups
}

/// Its typical answer is in the commonest spelling, and of several such in the one of median length.
fn group(mut misses: Vec<&Miss<'_>>, is_compared: bool) -> Group {
    order_by(&mut misses, |miss| miss.answer);
    let spelling = |miss: &&Miss<'_>| miss.code.split_whitespace().collect::<String>();
    let mut spellings = grouped(misses.iter().copied(), spelling);
    let most = spellings.iter().map(Vec::len).max();
    spellings.retain(|alike| Some(alike.len()) == most);
    order_by(&mut spellings, |alike| spelling(&alike[0]).len());
    let typical = spellings[(spellings.len() - 1) / 2][0];
    let members = misses.iter().map(|miss| miss.answer as u32).collect();
    Group { members, typical: typical.answer as u32, code: typical.code.clone(), is_compared }
}
