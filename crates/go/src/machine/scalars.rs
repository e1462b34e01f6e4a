//! Arithmetic, strings and equality.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::heap::Word;
use super::inputs::require;
use super::{Executed, Machine, Trap, runtime_error};
use crate::program::{Operator, Scalar, Source, Type, TypeId};

const MOST_STRING_BYTES: usize = 128 << 20;
/// What the table spends on a string besides its bytes.
const BYTES_PER_STRING: usize = 80;

/// Every string that any run has made. It only grows, so equal strings are equal words in all states.
#[derive(Default, Clone)]
pub(super) struct Strings {
    texts: Vec<Arc<[u8]>>,
    ids: FxHashMap<Arc<[u8]>, usize>,
    bytes: usize,
}

impl Strings {
    pub fn new(constants: &[Vec<u8>]) -> Self {
        let texts: Vec<Arc<[u8]>> = constants.iter().map(|text| text[..].into()).collect();
        Self { ids: texts.iter().cloned().zip(0..).collect(), texts, bytes: 0 }
    }

    pub fn len(&self) -> usize {
        self.texts.len()
    }

    pub fn get(&self, word: Word) -> &[u8] {
        &self.texts[word.int() as usize]
    }

    pub fn text(&self, word: Word) -> String {
        String::from_utf8_lossy(self.get(word)).into_owned()
    }

    pub fn intern(&mut self, text: &[u8]) -> Executed<Word> {
        if let Some(&id) = self.ids.get(text) {
            return Ok(id.into());
        }
        if self.bytes + text.len() > MOST_STRING_BYTES {
            return Err(Trap::Limit("more than 128 MiB of different strings"));
        }
        self.bytes += text.len() + BYTES_PER_STRING;
        self.texts.push(text.into());
        self.ids.insert(Arc::clone(&self.texts[self.texts.len() - 1]), self.texts.len() - 1);
        Ok((self.texts.len() - 1).into())
    }
}

pub(super) fn float(word: Word) -> f64 {
    f64::from_bits(word.int() as u64)
}

pub(super) fn convert(word: Word, source: Scalar, target: Scalar) -> Word {
    Word::Int(match (source, target) {
        (Scalar::Float(_), Scalar::Float(_)) => target.float_bits(float(word)),
        (Scalar::Float(_), Scalar::Unsigned(64)) => float(word) as u64 as i64,
        (Scalar::Float(_), _) => target.wrap(float(word) as i64),
        (Scalar::Unsigned(_), Scalar::Float(_)) => target.float_bits(word.int() as u64 as f64),
        (_, Scalar::Float(_)) => target.float_bits(word.int() as f64),
        _ => target.wrap(word.int()),
    })
    .marked(word.source())
}

fn float_operation(operator: Operator, scalar: Scalar, left: f64, right: f64) -> Word {
    Word::Int(match operator {
        Operator::Add => scalar.float_bits(left + right),
        Operator::Subtract => scalar.float_bits(left - right),
        Operator::Multiply => scalar.float_bits(left * right),
        Operator::Divide => scalar.float_bits(left / right),
        Operator::Equal => (left == right).into(),
        Operator::NotEqual => (left != right).into(),
        Operator::Less => (left < right).into(),
        _ => (left <= right).into(),
    })
}

#[inline]
fn integer_operation(operator: Operator, scalar: Scalar, left: i64, right: i64) -> Executed<Word> {
    let is_signed = matches!(scalar, Scalar::Signed(_));
    let unsigned_left = left as u64;
    let unsigned_right = right as u64;
    let count = u32::try_from(right).unwrap_or(u32::MAX);
    Ok(Word::Int(scalar.wrap(match operator {
        Operator::Add => left.wrapping_add(right),
        Operator::Subtract => left.wrapping_sub(right),
        Operator::Multiply => left.wrapping_mul(right),
        Operator::Divide | Operator::Remainder if right == 0 => return Err(runtime_error("integer divide by zero")),
        Operator::Divide if is_signed => left.wrapping_div(right),
        Operator::Divide => (unsigned_left / unsigned_right) as i64,
        Operator::Remainder if is_signed => left.wrapping_rem(right),
        Operator::Remainder => (unsigned_left % unsigned_right) as i64,
        Operator::And => left & right,
        Operator::Or => left | right,
        Operator::Xor => left ^ right,
        Operator::AndNot => left & !right,
        Operator::ShiftLeft | Operator::ShiftRight if right < 0 => return Err(runtime_error("negative shift amount")),
        Operator::ShiftLeft => left.unbounded_shl(count),
        Operator::ShiftRight if is_signed => left.unbounded_shr(count),
        Operator::ShiftRight => unsigned_left.unbounded_shr(count) as i64,
        Operator::Equal => (left == right).into(),
        Operator::NotEqual => (left != right).into(),
        Operator::Less => (if is_signed { left < right } else { unsigned_left < unsigned_right }).into(),
        Operator::LessOrEqual => (if is_signed { left <= right } else { unsigned_left <= unsigned_right }).into(),
    })))
}

impl Machine<'_> {
    #[inline]
    pub(super) fn operate(&mut self, operator: Operator, scalar: Scalar, left: Word, right: Word) -> Executed<Word> {
        if left.source().is_some() || right.source().is_some() {
            return self.operate_on_stand_in(operator, scalar, left, right);
        }
        Ok(match (scalar, operator) {
            (Scalar::Float(_), _) => float_operation(operator, scalar, float(left), float(right)),
            (_, Operator::Equal) => (left == right).into(),
            (_, Operator::NotEqual) => (left != right).into(),
            (Scalar::String, Operator::Less) => (self.strings.get(left) < self.strings.get(right)).into(),
            (Scalar::String, Operator::LessOrEqual) => (self.strings.get(left) <= self.strings.get(right)).into(),
            (Scalar::String, _) => {
                let joined = [self.strings.get(left), self.strings.get(right)].concat();
                self.work += joined.len() as u64 / 8;
                self.strings.intern(&joined)?
            }
            _ => integer_operation(operator, scalar, left.int(), right.int())?,
        })
    }

    /// The type and the words of the value in an interface, unless it is `nil`.
    pub(super) fn dynamic<'w>(&'w self, interface: &'w [Word]) -> Option<(TypeId, &'w [Word])> {
        let ty = Some(TypeId::from_index(interface[0].int() as usize)).filter(|ty| *ty != TypeId::NIL)?;
        Some(match self.program.types.words(ty) as usize {
            words @ (0 | 1) => (ty, &interface[1..=words]),
            words => (ty, self.state.heap.read(interface[1].as_pointer()?, words)),
        })
    }

    pub(super) fn are_equal(&self, ty: TypeId, left: &[Word], right: &[Word], depth: usize) -> Executed<bool> {
        for (first, second) in left.iter().zip(right) {
            if [first.source(), second.source()] != [Some(Source::DATE); 2] {
                require(&[*first, *second])?;
            }
        }
        let types = &self.program.types;
        let all_equal = |parts: &mut dyn Iterator<Item = TypeId>| {
            let mut start = 0;
            for part in parts {
                let range = start..start + types.words(part) as usize;
                start = range.end;
                if !self.are_equal(part, &left[range.clone()], &right[range], depth + 1)? {
                    return Ok(false);
                }
            }
            Ok(true)
        };
        match &types[ty] {
            _ if depth > smallscope_core::MAX_NESTING => Err(Trap::Limit("comparing values nested more than 500 deep")),
            Type::Basic(_, Scalar::Float(_)) => Ok(float(left[0]) == float(right[0])),
            Type::Complex(..) => all_equal(&mut std::iter::repeat_n(TypeId::FLOAT64, 2)),
            Type::Struct(fields) => all_equal(&mut fields.iter().map(|field| field.ty)),
            Type::Array(length, element) => all_equal(&mut std::iter::repeat_n(*element, *length as usize)),
            Type::Interface { .. } => match (self.dynamic(left), self.dynamic(right)) {
                (Some((ty, left)), Some((other, right))) if ty == other => self.are_equal(ty, left, right, depth + 1),
                _ => Ok(left[0] == right[0]),
            },
            Type::Slice(_) | Type::Map(..) | Type::Function(_) => {
                Err(runtime_error(&format!("comparing uncomparable type {}", types.show(ty))))
            }
            _ => Ok(left == right),
        }
    }
}
