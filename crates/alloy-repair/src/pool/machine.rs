//! Runs programs on words. Most of a search's time is spent here.

use multiversion::multiversion;
use smallscope_sat::Lit;

use super::program::{Gather, Program};
use super::word::{Logic, Word};

/// Runs that go through the gates together, so that each gate is decoded once for all. Most scopes are 3.
const ABREAST: usize = 3;

/// The memory that runs work in.
pub(crate) struct Machine<L> {
    registers: Vec<L>,
}

impl<L> Default for Machine<L> {
    fn default() -> Self {
        Self { registers: Vec::new() }
    }
}

impl<L: Logic> Machine<L> {
    /// Runs a program `runs` times, leaves the outputs in `results`, and returns the lanes that are in doubt.
    #[inline]
    pub fn run<'a>(
        &mut self,
        program: &Program,
        runs: usize,
        sources: impl Iterator<Item = (&'a Gather, &'a [L])> + Clone,
        fixed: &[Word],
        results: &mut Vec<L>,
    ) -> Word
    where
        L: 'a,
    {
        let size = runs.min(ABREAST) * (program.arguments + program.fixed.len() + program.gates.len());
        if self.registers.len() < size {
            self.registers.resize(size, Word::ZERO.into());
        }
        execute(program, runs, sources, fixed, &mut self.registers, results)
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn execute<'a, L: Logic + 'a, S: Iterator<Item = (&'a Gather, &'a [L])> + Clone>(
    program: &Program,
    runs: usize,
    sources: S,
    fixed: &[Word],
    registers: &mut [L],
    results: &mut Vec<L>,
) -> Word {
    results.resize(runs * program.outputs.len(), Word::ZERO.into());
    let whole = runs - runs % ABREAST;
    let mut doubt = Word::ZERO;
    if whole > 0 {
        doubt |= abreast::<L, ABREAST>(program, 0..whole, sources.clone(), fixed, registers, results);
    }
    if whole < runs {
        doubt |= abreast::<L, 1>(program, whole..runs, sources, fixed, registers, results);
    }
    doubt
}

#[inline(always)]
fn abreast<'a, L: Logic + 'a, const N: usize>(
    program: &Program,
    runs: std::ops::Range<usize>,
    sources: impl Iterator<Item = (&'a Gather, &'a [L])> + Clone,
    fixed: &[Word],
    registers: &mut [L],
    results: &mut [L],
) -> Word {
    let (registers, _) = registers.as_chunks_mut::<N>();
    for (register, &number) in registers[program.arguments..].iter_mut().zip(&program.fixed) {
        *register = [fixed[number as usize].into(); N];
    }
    let first_gate = program.arguments + program.fixed.len();
    let width = program.outputs.len();
    let mut doubt = Word::ZERO;
    for first in runs.step_by(N) {
        let mut next = 0;
        for (gather, words) in sources.clone() {
            for row in 0..gather.per_run {
                let arguments = &mut registers[next..][..gather.width];
                for run in 0..N {
                    let offset = gather.offsets[(first + run) * gather.per_run + row] as usize;
                    for (argument, &word) in arguments.iter_mut().zip(&words[offset..][..gather.width]) {
                        argument[run] = word;
                    }
                }
                next += gather.width;
            }
        }
        for (index, &[a, b]) in program.gates.iter().enumerate() {
            let mut values = read(registers, a);
            let others = read(registers, b);
            for run in 0..N {
                values[run] = values[run].and(others[run]);
            }
            registers[first_gate + index] = values;
        }
        for run in 0..N {
            for (result, output) in results[(first + run) * width..][..width].iter_mut().zip(&program.outputs) {
                *result = registers[output.variable()][run].negated_if(output.is_negated());
            }
        }
        for value in read(registers, program.doubt) {
            doubt |= value.possibly();
        }
    }
    doubt
}

#[inline(always)]
fn read<L: Logic, const N: usize>(registers: &[[L; N]], lit: Lit) -> [L; N] {
    let mut values = registers[lit.variable()];
    for value in &mut values {
        *value = value.negated_if(lit.is_negated());
    }
    values
}
