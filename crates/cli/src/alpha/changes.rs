//! Repairs and mutants as lines of text.

use smallscope_jobs::alpha::{AlphaMutants, AlphaRepair};
use smallscope_native::terminal::style::{ACCENT, DIM};
use smallscope_native::terminal::text::one_line;

use super::view::place;

pub fn repair_lines(repair: &AlphaRepair, own_file: &str) -> Vec<String> {
    // That of the job's own file is printed as every verb's is.
    if let (Some(change), Some(source)) = (&repair.change, &repair.source)
        && change.clause.file != own_file
    {
        return crate::diff::render(&change.clause.file, &change.given, source).lines().map(str::to_owned).collect();
    }
    if repair.change.is_some() || repair.blamed.is_empty() {
        return Vec::new();
    }
    let suspects = repair.blamed.iter();
    let suspects =
        suspects.map(|clause| format!("  {ACCENT}{}{ACCENT:#}: {}", place(clause, own_file), one_line(&clause.text)));
    [format!("{DIM}The counterexamples use these clauses, which few sound cases do:{DIM:#}")]
        .into_iter()
        .chain(suspects)
        .collect()
}

pub fn survivor_lines(mutants: &AlphaMutants, own_file: &str) -> Vec<String> {
    let survivors: Vec<_> = mutants.mutants.iter().filter(|mutant| mutant.killer.is_none()).collect();
    let mut lines = Vec::new();
    for group in survivors
        .chunk_by(|this, that| (&this.clause.file, this.clause.range) == (&that.clause.file, that.clause.range))
    {
        let clause = &group[0].clause;
        lines.push(format!("{ACCENT}{}{ACCENT:#}: {}", place(clause, own_file), one_line(&clause.text)));
        lines.extend(group.iter().map(|mutant| match mutant.text.as_str() {
            "" => format!("  {DIM}could be left out{DIM:#}"),
            text => format!("  {DIM}could be{DIM:#} {}", one_line(text)),
        }));
    }
    lines
}
