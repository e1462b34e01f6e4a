//! The objects that exist from the start.

use smallscope_core::Diagnostic;

use super::Lowerer;
use crate::code::{Operand, Static, StaticKind};
use crate::pointer::{self, MOST_OBJECT_BYTES};
use crate::syntax::ast::{Expr, ExprKind, Item, Storage, VariableId};
use crate::syntax::constant::evaluate;

const PROGRAM_NAME: &str = "./a.out";

impl Lowerer<'_> {
    fn add_static(&mut self, kind: StaticKind, size: usize, bytes: Vec<u8>) -> u32 {
        self.code.statics.push(Static { kind, size: size as u32, bytes });
        self.code.statics.len() as u32 - 1
    }

    /// The number of its object, or why it can have none, as in "line 3 …".
    pub(super) fn static_object(&mut self, id: VariableId) -> Result<u32, String> {
        if let Some(&known) = self.statics.get(&id) {
            return Ok(known);
        }
        let variable = &self.unit[id];
        if !variable.is_defined {
            return Err(format!("uses `{}`, which is `extern` and is defined in none of the files", variable.name));
        }
        let size = self.unit.types.size(variable.ty).filter(|&size| size <= MOST_OBJECT_BYTES);
        let size = size.ok_or_else(|| format!("uses `{}`, which passes the limit of 32 MiB", variable.name))?;
        let kind = if variable.storage == Storage::Text { StaticKind::Text(id) } else { StaticKind::Variable(id) };
        let object = self.add_static(kind, size as usize, variable.text.clone());
        self.statics.insert(id, object);
        self.code.per_thread.extend((variable.storage == Storage::PerThread).then_some(object));
        Ok(object)
    }

    pub(super) fn argument_vector(&mut self, arguments: Option<&[String]>) -> Operand {
        let mut pointers = Vec::new();
        for word in [PROGRAM_NAME].into_iter().chain(arguments.into_iter().flatten().map(String::as_str)) {
            let object = self.add_static(StaticKind::Arguments, word.len() + 1, word.into());
            pointers.extend(pointer::to(object).to_le_bytes());
        }
        let object = match arguments {
            Some(_) => self.add_static(StaticKind::Arguments, pointers.len() + 8, pointers),
            None => self.add_static(StaticKind::UnknownArguments, pointers.len(), pointers),
        };
        Operand::Constant(pointer::to(object))
    }

    pub(super) fn fill_static(&mut self, object: usize) -> Result<(), Diagnostic> {
        let StaticKind::Variable(id) = self.code.statics[object].kind else { return Ok(()) };
        let unit = self.unit;
        let size = self.code.statics[object].size as usize;
        let mut bytes = vec![0; if unit[id].initial.is_empty() { 0 } else { size }];
        for Item { offset, bits, value } in &unit[id].initial {
            let length = unit.types.scalar(value.ty).map(|scalar| scalar.size().into()).or(unit.types.size(value.ty));
            let room = bytes.get_mut(*offset as usize..).and_then(|rest| rest.get_mut(..length? as usize));
            let room = room.ok_or_else(|| Diagnostic::new(value.span, "there is no room for this value"))?;
            if let (None, Some(text)) = (unit.types.scalar(value.ty), value.root()) {
                room.iter_mut().zip(&unit[text].text).for_each(|(byte, &given)| *byte = given);
                continue;
            }
            let number = evaluate(unit, value, &mut |place| self.locate(place));
            let number =
                number.ok_or_else(|| Diagnostic::new(value.span, "this has no address before the program runs"))?;
            let mask = bits.map_or(u64::MAX, |bits| u64::MAX >> (64 - bits.width.max(1)) << bits.shift);
            let number = number << bits.map_or(0, |bits| bits.shift);
            for ((byte, given), mask) in room.iter_mut().zip(number.to_le_bytes()).zip(mask.to_le_bytes()) {
                *byte = *byte & !mask | given & mask;
            }
        }
        self.code.statics[object].bytes = bytes;
        Ok(())
    }

    fn locate(&mut self, place: &Expr) -> Option<i64> {
        if let ExprKind::Function(function) = place.kind {
            let Operand::Constant(address) = self.function_address(function) else { return None };
            return Some(address);
        }
        let object = self.static_object(place.root()?).ok()?;
        self.exposed.insert(object);
        Some(pointer::to(object))
    }
}
