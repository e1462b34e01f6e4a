//! Parts of a circuit as straight-line programs of two-input gates.

use rustc_hash::FxHashMap;
use smallscope_sat::{Circuit, Lit};

use super::word::{Logic, Word};

/// The nodes that depend on the instance alone, numbered densely. Number 0 is true, and the inputs come next.
pub(crate) struct Fixed {
    pub inputs: Vec<Lit>,
    numbers: FxHashMap<usize, u32>,
    gates: Vec<[Lit; 2]>,
}

/// Appends gates for the conjunction of `operands`, of which the first is numbered `base + gates.len()`.
fn conjoin(gates: &mut Vec<[Lit; 2]>, base: usize, operands: impl Iterator<Item = Lit>) -> u32 {
    let last = operands.reduce(|left, right| {
        gates.push([left, right]);
        Lit::positive(base + gates.len() - 1)
    });
    last.map_or(0, |lit| lit.variable() as u32)
}

fn renumbered(numbers: &FxHashMap<usize, u32>, lit: Lit) -> Lit {
    Lit::positive(numbers[&lit.variable()] as usize).negated_if(lit.is_negated())
}

fn read(registers: &[Word], lit: Lit) -> Word {
    registers[lit.variable()].negated_if(lit.is_negated())
}

impl Fixed {
    pub fn new(inputs: Vec<Lit>) -> Self {
        let numbers = [Lit::TRUE].iter().chain(&inputs).map(|input| input.variable()).zip(0..).collect();
        Self { inputs, numbers, gates: Vec::new() }
    }

    fn has(&self, node: Lit) -> bool {
        self.numbers.contains_key(&node.variable())
    }

    fn add(&mut self, circuit: &Circuit, node: Lit) {
        let operands = circuit.operands(node).iter().map(|&operand| renumbered(&self.numbers, operand));
        let number = conjoin(&mut self.gates, 1 + self.inputs.len(), operands);
        self.numbers.insert(node.variable(), number);
    }

    /// Extends `words`, which starts with true and the inputs, to every fixed node.
    #[inline]
    pub fn simulate(&self, words: &mut Vec<Word>) {
        for &[a, b] in &self.gates[words.len() - 1 - self.inputs.len()..] {
            words.push(read(words, a) & read(words, b));
        }
    }
}

/// Its registers are its arguments, then the fixed nodes that it reads, then its gates.
pub(crate) struct Program {
    pub(super) arguments: usize,
    pub(super) fixed: Vec<u32>,
    pub(super) gates: Vec<[Lit; 2]>,
    pub(super) outputs: Vec<Lit>,
    /// Holds where the outputs cannot be relied on.
    pub(super) doubt: Lit,
}

/// Where the arguments of each run come from: `width` words at each of `per_run` offsets.
pub(crate) struct Gather {
    pub width: usize,
    pub per_run: usize,
    pub offsets: Vec<u32>,
}

impl Program {
    /// `None` if an output depends on an input that is neither an argument nor part of the instance.
    pub fn new(circuit: &Circuit, fixed: &mut Fixed, arguments: &[Lit], outputs: &[Lit], doubt: Lit) -> Option<Self> {
        let mut registers: FxHashMap<usize, u32> = arguments.iter().map(|lit| lit.variable()).zip(0..).collect();
        let roots = || outputs.iter().copied().chain([doubt]);
        let mut varying = Vec::new();
        for node in circuit.cone(roots(), |node| fixed.has(node)) {
            if fixed.has(node) || registers.contains_key(&node.variable()) {
                continue;
            }
            match circuit.operands(node) {
                [] => return None,
                operands if operands.iter().all(|&operand| fixed.has(operand)) => fixed.add(circuit, node),
                _ => varying.push(node),
            }
        }
        let mut read = Vec::new();
        let mut gates = Vec::new();
        for lit in varying.iter().flat_map(|&node| circuit.operands(node)).copied().chain(roots()) {
            if let Some(&number) = fixed.numbers.get(&lit.variable()) {
                registers.entry(lit.variable()).or_insert_with(|| {
                    read.push(number);
                    (arguments.len() + read.len() - 1) as u32
                });
            }
        }
        for node in varying {
            let operands = circuit.operands(node).iter().map(|&operand| renumbered(&registers, operand));
            let register = conjoin(&mut gates, arguments.len() + read.len(), operands);
            registers.insert(node.variable(), register);
        }
        let outputs = outputs.iter().map(|&output| renumbered(&registers, output)).collect();
        Some(Self { arguments: arguments.len(), fixed: read, gates, outputs, doubt: renumbered(&registers, doubt) })
    }

    /// Roughly the nanoseconds of one run.
    pub fn cost(&self) -> usize {
        self.arguments + self.gates.len() + self.outputs.len() + 4
    }
}
