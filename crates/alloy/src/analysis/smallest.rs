//! The instance that is easiest to read.

use super::{Analysis, Halt};
use crate::Instance;

impl Analysis<'_> {
    /// An instance with the fewest atoms and tuples, or else a trace with the fewest states. None may have been drawn yet.
    pub fn smallest_instance(mut self) -> Result<Option<Instance>, Halt> {
        let Some(mut smallest) = self.next_instance()? else { return Ok(None) };
        // Traces are searched from the shortest up.
        if self.lengths.is_some() {
            return Ok(Some(smallest));
        }
        let cells = self.algebra.primaries.clone();
        let size_of_last = |analysis: &Self| cells.iter().filter(|&&cell| analysis.solver.value(cell)).count();
        let more_than = {
            let size = size_of_last(&self);
            self.algebra.circuit.count_in_unary(&cells, size)
        };
        while let Some(less) = size_of_last(&self).checked_sub(1) {
            self.solver.assert(!more_than[less]);
            let Some(smaller) = self.next_instance()? else { break };
            smallest = smaller;
        }
        Ok(Some(smallest))
    }
}
