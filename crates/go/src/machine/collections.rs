//! Slices and maps. A map is its length, then its keys and values in turn. Integers and strings are in order of their
//! words, so that the order of insertion leaves no mark in a state.

use smallscope_verb::schedule::{AccessKind, Event};
use smallvec::smallvec;

use super::builtins::Words;
use super::execute::Turn;
use super::heap::{Pointer, Word};
use super::inputs::require;
use super::{Executed, Machine, Trap, runtime_error};
use crate::program::{Builtin, Callee, Class, Op, Scalar, Type, TypeId};

/// Of one word each. Go panics at a larger slice, however much memory there is.
const MOST_ELEMENTS: i64 = 1 << 48;

/// `low`, `high` and `max`, checked against a capacity. `measure` is what a panic calls that.
pub(super) fn checked_bounds(bounds: &[Word], capacity: usize, measure: &str) -> Executed<[usize; 3]> {
    let [low, high, max] = [0, 1, 2].map(|index| bounds[index].int());
    if 0 <= low && low <= high && high <= max && max <= capacity as i64 {
        return Ok([low, high, max].map(|bound| bound as usize));
    }
    let fault = match max == capacity as i64 {
        true if high < 0 => format!("[:{high}]"),
        true if high > max => format!("[:{high}] with {measure} {capacity}"),
        true if low < 0 => format!("[{low}:]"),
        true => format!("[{low}:{high}]"),
        false if max < 0 => format!("[::{max}]"),
        false if max > capacity as i64 => format!("[::{max}] with {measure} {capacity}"),
        false if high < 0 => format!("[:{high}:]"),
        false if high > max => format!("[:{high}:{max}]"),
        false if low < 0 => format!("[{low}::]"),
        false => format!("[{low}:{high}:]"),
    };
    Err(runtime_error(&format!("slice bounds out of range {fault}")))
}

impl Machine<'_> {
    pub(super) fn slice_builtin(&mut self, builtin: Builtin, ty: TypeId, arguments: &[Word]) -> Executed<Words> {
        let Type::Slice(element) = self.program.types[ty] else { unreachable!("the compiler has checked the type") };
        let words = self.program.types.words(element) as usize;
        let class = Class::of_collection(ty);
        let size = |index: usize| usize::try_from(arguments[index].int()).unwrap_or(usize::MAX);
        if builtin == Builtin::MakeSlice {
            let most = MOST_ELEMENTS.checked_div(words as i64).unwrap_or(i64::MAX);
            let is_possible = |index: usize| (0..=most).contains(&arguments[index].int());
            if !is_possible(0) {
                return Err(runtime_error("makeslice: len out of range"));
            }
            if !is_possible(1) || arguments[0].int() > arguments[1].int() {
                return Err(runtime_error("makeslice: cap out of range"));
            }
            self.work += (size(1).saturating_mul(words) / 4).min(1 << 24) as u64;
            return Ok(smallvec![
                self.state.heap.allocate(class, size(1).saturating_mul(words))?.into(),
                arguments[0],
                arguments[1]
            ]);
        }
        let first = arguments[0].as_pointer();
        let length = size(1);
        let capacity = size(2);
        if builtin == Builtin::Reslice {
            let [low, high, max] = checked_bounds(&arguments[3..], capacity, "capacity")?;
            return Ok(smallvec![
                first.map_or(Word::ZERO, |first| first.plus(low * words).into()),
                (high - low).into(),
                (max - low).into()
            ]);
        }
        let count = if builtin == Builtin::Copy { length.min(size(4)) } else { size(4) };
        let unchanged = if builtin == Builtin::Copy { smallvec![count.into()] } else { arguments[..3].into() };
        let Some(source) = arguments[3].as_pointer().filter(|_| count > 0) else { return Ok(unchanged) };
        self.work += (count * words / 4) as u64;
        let kept = if builtin == Builtin::Copy { 0 } else { length };
        let needed = kept.saturating_add(count);
        if i64::try_from(needed).is_err() {
            return Err(runtime_error("growslice: len out of range"));
        }
        let (first, capacity) = match first {
            Some(first) if needed <= capacity => (first, capacity),
            _ => {
                let grown = needed.max(if capacity < 256 { 2 * capacity } else { capacity + capacity / 4 + 192 });
                let moved = self.state.heap.allocate(class, grown.saturating_mul(words))?;
                first.inspect(|old| self.state.heap.copy(moved, *old, length * words));
                (moved, grown)
            }
        };
        self.state.heap.copy(first.plus(kept * words), source, count * words);
        Ok(if builtin == Builtin::Copy { unchanged } else { smallvec![first.into(), needed.into(), capacity.into()] })
    }

    pub(super) fn map_builtin(
        &mut self,
        turn: &Turn,
        builtin: Builtin,
        ty: TypeId,
        arguments: &[Word],
    ) -> Executed<Words> {
        let Type::Map(key_type, value_type) = self.program.types[ty] else {
            unreachable!("the compiler has checked the type")
        };
        let [key_words, value_words] = [key_type, value_type].map(|part| self.program.types.words(part) as usize);
        if builtin == Builtin::MakeMap {
            return Ok(smallvec![self.state.heap.allocate(Class::of_collection(ty), 1)?.into()]);
        }
        let Some(map) = arguments[0].as_pointer() else {
            let is_assigned = builtin == Builtin::MapSet;
            return if is_assigned {
                Err(Trap::RuntimeError("assignment to entry in nil map".to_owned()))
            } else {
                Ok(Words::new())
            };
        };
        let length = self.state.heap.int(map, 0) as usize;
        let stride = key_words + value_words;
        if turn.is_granted {
            self.detect_collision(builtin, map, length)?;
        }
        let entry = |index: usize| map.plus(1 + index * stride);
        let place = match builtin {
            Builtin::MapGet | Builtin::MapSet | Builtin::MapDelete => {
                self.find_key(entry(0), length, stride, key_type, &arguments[1..=key_words])?
            }
            Builtin::MapTake => Ok(arguments[1].int() as usize),
            _ => Err(length),
        };
        self.work += (length / 4) as u64;
        let heap = &mut self.state.heap;
        let mut results = Words::new();
        match (builtin, place.ok().map(entry)) {
            (Builtin::MapLength, _) => results.push(length.into()),
            (Builtin::MapClone, _) => {
                let clone = heap.allocate(Class::of_collection(ty), 1 + length * stride)?;
                heap.copy(clone, map, 1 + length * stride);
                results.push(clone.into());
            }
            (Builtin::MapClear, _) => {
                heap.remove(entry(0), length * stride);
                heap.set_int(map, 0, 0);
            }
            (Builtin::MapGet, Some(entry)) => {
                results.extend_from_slice(heap.read(entry.plus(key_words), value_words));
                results.push(true.into());
            }
            (Builtin::MapSet, Some(entry)) => heap.write(entry, &arguments[1..]),
            (Builtin::MapSet, None) => {
                heap.insert(entry(place.unwrap_or_else(|free| free)), &arguments[1..])?;
                heap.set_int(map, 0, length as i64 + 1);
            }
            (_, Some(entry)) => {
                results.extend_from_slice(heap.read(entry, key_words));
                heap.remove(entry, stride);
                heap.set_int(map, 0, length as i64 - 1);
            }
            (_, None) => {}
        }
        Ok(results)
    }

    /// Go's runtime ends the program if a map is used during a write to it, which it can be if another goroutine has
    /// got as far as its own use. It does not guard `len`, nor a map that is and stays empty.
    fn detect_collision(&mut self, mine: Builtin, map: Pointer, length: usize) -> Executed {
        let writes = |builtin| match builtin {
            Builtin::MapSet | Builtin::MapDelete | Builtin::MapClear => Some(true),
            Builtin::MapGet | Builtin::MapClone => Some(false),
            _ => None,
        };
        let Some(i_write) = writes(mine) else { return Ok(()) };
        let rival = self.state.groups.iter().enumerate().find_map(|(index, group)| {
            let Op::Call { callee: Callee::Builtin(theirs, _), arguments, .. } = *group.op(self.program) else {
                return None;
            };
            let they_write = writes(theirs)?;
            let is_guarded = length > 0 || [mine, theirs].contains(&Builtin::MapSet);
            let collides = (i_write || they_write) && is_guarded && group.get(arguments.start) == map.into();
            collides.then_some((index, they_write))
        });
        let Some((index, they_write)) = rival else { return Ok(()) };
        let group = self.state.groups.remove(index);
        self.record(&group, |_| {
            Some(Event::Accesses { access: AccessKind::of(they_write), object: Some("at the same time".to_owned()) })
        });
        let uses = if i_write && they_write { "writes" } else { "read and map write" };
        Err(Trap::Fatal(format!("concurrent map {uses}")))
    }

    /// The index of a key's entry, or else that at which it belongs.
    fn find_key(
        &self,
        first: Pointer,
        length: usize,
        stride: usize,
        ty: TypeId,
        key: &[Word],
    ) -> Executed<Result<usize, usize>> {
        require(key)?;
        let entries = self.state.heap.read(first, length * stride);
        if let ([word], Some(Scalar::Signed(_) | Scalar::Unsigned(_) | Scalar::String)) =
            (key, self.program.types.scalar(ty))
        {
            let index = entries.iter().step_by(stride).take_while(|other| other.int() < word.int()).count();
            return Ok(if entries.get(index * stride) == Some(word) { Ok(index) } else { Err(index) });
        }
        // A key that cannot be hashed panics even in an empty map.
        let is_itself = self.are_equal(ty, key, key, 0);
        if let Ok(false) = is_itself {
            return Err(Trap::Limit("NaN as the key of a map"));
        }
        if let Err(trap) = is_itself {
            let held =
                if self.program.types.is_interface(ty) { self.dynamic(key).map_or(ty, |held| held.0) } else { ty };
            let unhashable = runtime_error(&format!("hash of unhashable type {}", self.program.types.show(held)));
            return Err(if matches!(trap, Trap::RuntimeError(_)) { unhashable } else { trap });
        }
        for index in 0..length {
            if self.are_equal(ty, &entries[index * stride..][..key.len()], key, 0)? {
                return Ok(Ok(index));
            }
        }
        Ok(Err(length))
    }
}
