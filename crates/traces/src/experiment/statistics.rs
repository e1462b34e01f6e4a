//! Summary statistics, defined as R's `summary` and `sd` define them.

use super::{Origin, Row, Table};
use crate::analysis::Verdict;

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Summary {
    /// Absent for the whole table.
    pub origin: Option<Origin>,
    /// In the order of [`Verdict::ALL`].
    pub verdicts: [usize; 5],
    pub timeouts: usize,
    /// The least time, the three quartiles and the greatest, in seconds.
    pub quartiles: [f64; 5],
    pub mean: f64,
    pub deviation: f64,
    /// The name of the case that took longest.
    pub slowest: Option<String>,
}

/// One summary for each origin that the table has, then one of all.
pub fn summarise(table: &Table) -> Vec<Summary> {
    let origins = Origin::ALL.into_iter().map(Some).chain([None]);
    let has_cases = |summary: &Summary| summary.slowest.is_some() || summary.timeouts > 0;
    origins.map(|origin| summary(table, origin)).filter(has_cases).collect()
}

fn summary(table: &Table, origin: Option<Origin>) -> Summary {
    let is_wanted = |own: Origin| origin.is_none_or(|origin| origin == own);
    let rows: Vec<&Row> = table.rows.iter().filter(|row| is_wanted(row.origin)).collect();
    let times = sorted(rows.iter().map(|row| row.seconds).collect());
    let mean = times.iter().sum::<f64>() / times.len().max(1) as f64;
    let squares: f64 = times.iter().map(|time| (time - mean).powi(2)).sum();
    Summary {
        origin,
        verdicts: Verdict::ALL.map(|verdict| rows.iter().filter(|row| row.verdict == verdict).count()),
        timeouts: table.timeouts.iter().filter(|&&own| is_wanted(own)).count(),
        quartiles: [0.0, 0.25, 0.5, 0.75, 1.0].map(|share| quantile(&times, share)),
        mean,
        deviation: (squares / (times.len().max(2) - 1) as f64).sqrt(),
        slowest: rows
            .iter()
            .max_by(|first, second| first.seconds.total_cmp(&second.seconds))
            .map(|row| row.name.clone()),
    }
}

pub fn median(values: &[f64]) -> f64 {
    quantile(&sorted(values.to_vec()), 0.5)
}

fn sorted(mut values: Vec<f64>) -> Vec<f64> {
    values.sort_unstable_by(f64::total_cmp);
    values
}

/// Zero if there are no values.
fn quantile(sorted: &[f64], share: f64) -> f64 {
    let Some(last) = sorted.len().checked_sub(1) else { return 0.0 };
    let place = share * last as f64;
    let below = sorted[place.floor() as usize];
    let above = sorted[place.ceil() as usize];
    below + (above - below) * place.fract()
}
