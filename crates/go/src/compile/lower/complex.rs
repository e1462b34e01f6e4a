//! Complex numbers, which are two floating-point words.

use super::Lowerer;
use crate::fault::Result;
use crate::program::{Op, Operator, Registers, Scalar};

impl Lowerer<'_> {
    /// `part` is the kind of both numbers' parts.
    pub(super) fn compute_complex(
        &mut self,
        operator: Operator,
        part: Scalar,
        left: Registers,
        right: Registers,
    ) -> Result<Registers> {
        let function = match operator {
            Operator::Multiply => "complexProduct",
            Operator::Divide => "complexQuotient",
            _ => {
                let result = self.registers(2)?;
                for index in 0..2 {
                    let [to, left, right] = [result, left, right].map(|number| number.start + index);
                    self.emit(Op::Binary { to, operator, scalar: part, left, right });
                }
                return Ok(result);
            }
        };
        let wide = self.call_prelude(function, &[left, right], 2)?;
        self.convert_complex(wide, part)
    }

    pub(super) fn convert_complex(&mut self, number: Registers, target: Scalar) -> Result<Registers> {
        let result = self.registers(2)?;
        for index in 0..2 {
            self.emit(Op::Convert {
                to: result.start + index,
                from: number.start + index,
                source: Scalar::Float(64),
                target,
            });
        }
        Ok(result)
    }
}
