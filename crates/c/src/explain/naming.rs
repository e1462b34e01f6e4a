//! Threads, objects and values as a reader knows them.

use rustc_hash::FxHashMap;
use smallscope_verb::schedule::ScheduleValue;

use crate::code::StaticKind;
use crate::integer::Int;
use crate::machine::{Log, Names, Role, SET, Shown, Spot, UNSET};
use crate::pointer;
use crate::scalar::Scalar;
use crate::search::Subject;
use crate::syntax::LIBRARY;
use crate::syntax::ast::{Storage, VariableId};
use crate::syntax::types::{Length, Type, TypeId};

/// Of one write, so many parts are shown.
const MOST_PARTS: usize = 8;

pub(super) struct Namer<'n> {
    subject: &'n Subject<'n>,
    names: &'n Names,
    log: &'n Log,
    threads: FxHashMap<u32, String>,
    /// Each with its place among the allocations, and its size.
    allocations: FxHashMap<u32, (usize, u32)>,
}

/// A part of an object that is shown as one value.
struct Part {
    name: String,
    ty: TypeId,
    offset: u64,
}

impl<'n> Namer<'n> {
    pub fn new(subject: &'n Subject<'n>, names: &'n Names, log: &'n Log) -> Self {
        let mut totals: FxHashMap<u32, usize> = FxHashMap::default();
        log.started.iter().for_each(|&(_, routine)| *totals.entry(routine).or_default() += 1);
        let mut counts: FxHashMap<u32, usize> = FxHashMap::default();
        let mut threads = FxHashMap::from_iter([(0, "main".to_owned())]);
        for &(thread, routine) in &log.started {
            let count = counts.entry(routine).and_modify(|count| *count += 1).or_insert(1);
            let name = subject.routine_name(routine);
            threads.insert(thread, if totals[&routine] > 1 { format!("{name}#{count}") } else { name.to_owned() });
        }
        let allocations = (1..).zip(&log.allocated).map(|(number, &(object, size))| (object, (number, size))).collect();
        Self { subject, names, log, threads, allocations }
    }

    pub fn thread(&self, thread: u32) -> String {
        self.threads.get(&thread).cloned().unwrap_or_else(|| "?".to_owned())
    }

    pub fn variable(&self, object: u32) -> Option<VariableId> {
        let template = match self.names.objects.get(object as usize)?.1 {
            Role::Local { variable, .. } => return Some(variable),
            Role::PerThread(template) => template,
            _ => object,
        };
        match self.subject.code.statics.get(template as usize)?.kind {
            StaticKind::Variable(variable) | StaticKind::Text(variable) => Some(variable),
            _ => None,
        }
    }

    pub fn global_mutex(&self, spot: Spot) -> Option<VariableId> {
        let unit = &self.subject.unit;
        let is_mutex =
            |&id: &VariableId| unit.types.record(unit[id].ty).is_some_and(|record| record.name == "pthread_mutex_t");
        self.variable(spot.object)
            .filter(|&id| spot.offset == 0 && unit[id].storage == Storage::Static)
            .filter(is_mutex)
    }

    pub fn object_name(&self, object: u32) -> String {
        match (self.variable(object).map(|variable| &self.subject.unit[variable]), self.allocations.get(&object)) {
            (Some(variable), _) if !variable.name.is_empty() => variable.name.clone(),
            (Some(variable), _) if variable.span.file != LIBRARY => self.subject.program.excerpt(variable.span),
            (None, Some((number, _))) => format!("heap{number}"),
            (None, None) => "argv".to_owned(),
            _ => "a temporary".to_owned(),
        }
    }

    /// Whether it is the program's own, with a name and a type.
    pub fn is_shown(&self, object: u32) -> bool {
        let variable = self.variable(object).map(|variable| &self.subject.unit[variable]);
        variable.map_or(self.log.types.contains_key(&object), |variable| {
            variable.span.file != LIBRARY && !variable.name.is_empty()
        })
    }

    /// What the name of a thread's own variable starts with.
    pub fn prefix(&self, object: u32) -> String {
        match self.names.objects[object as usize] {
            (thread, Role::Local { .. } | Role::PerThread(_)) => self.thread(thread) + ":",
            _ => String::new(),
        }
    }

    /// The name of the part at an offset.
    pub fn spot(&self, spot: Spot) -> String {
        self.parts(Spot { length: 1, ..spot }, None)
            .pop()
            .map_or_else(|| self.object_name(spot.object), |part| part.name)
    }

    /// Those that a range has a byte of. One of the type `whole` is not taken apart.
    fn parts(&self, spot: Spot, whole: Option<TypeId>) -> Vec<Part> {
        let unit = &self.subject.unit;
        let name = self.object_name(spot.object);
        let mut parts = Vec::new();
        match (self.variable(spot.object), self.log.types.get(&spot.object), self.allocations.get(&spot.object)) {
            (Some(variable), ..) => {
                self.gather(Part { name, ty: unit[variable].ty, offset: 0 }, spot, whole, &mut parts)
            }
            (_, Some(&ty), Some(&(_, size))) if self.repeats(ty, size) => {
                self.gather_elements(&Part { name, ty, offset: 0 }, u64::MAX, spot, whole, &mut parts);
            }
            (_, Some(&ty), _) => self.gather(Part { name, ty, offset: 0 }, spot, whole, &mut parts),
            _ => {}
        }
        parts
    }

    /// Whether an allocation is an array of a type.
    fn repeats(&self, ty: TypeId, size: u32) -> bool {
        let types = &self.subject.unit.types;
        let last = types.record(ty).and_then(|record| record.fields.last());
        let is_flexible =
            last.is_some_and(|field| matches!(types[field.ty], Type::Array(_, Length::Open | Length::Fixed(0))));
        !is_flexible && types.size(ty).is_some_and(|one| 2 * one <= size.into())
    }

    fn gather(&self, part: Part, spot: Spot, whole: Option<TypeId>, parts: &mut Vec<Part>) {
        let types = &self.subject.unit.types;
        let start = u64::from(spot.offset);
        let end = part.offset.saturating_add(types.size(part.ty).unwrap_or(u64::MAX));
        if parts.len() >= MOST_PARTS || end <= start || part.offset >= start + u64::from(spot.length) {
            return;
        }
        match (&types[part.ty], types.record(part.ty)) {
            _ if whole == Some(part.ty) && part.offset == start => parts.push(part),
            (Type::Array(TypeId::CHAR, _), _) if part.offset >= start && spot.length > 1 => parts.push(part),
            (&Type::Array(ty, length), _) => {
                let count = if let Length::Fixed(count) = length { count } else { u64::MAX };
                self.gather_elements(&Part { ty, ..part }, count, spot, whole, parts);
            }
            (_, Some(record)) if !is_primitive(&record.name) => {
                let fields = record.fields.iter().filter(|field| field.bits.is_none() || spot.length == 1);
                let before = parts.len();
                for field in fields {
                    let name =
                        if field.name.is_empty() { part.name.clone() } else { format!("{}.{}", part.name, field.name) };
                    self.gather(Part { name, ty: field.ty, offset: part.offset + field.offset }, spot, whole, parts);
                    if record.is_union && parts.len() > before {
                        break;
                    }
                }
            }
            _ => parts.push(part),
        }
    }

    /// `first` has the name of the array and the type of its elements.
    fn gather_elements(&self, first: &Part, count: u64, spot: Spot, whole: Option<TypeId>, parts: &mut Vec<Part>) {
        let Some(size @ 1..) = self.subject.unit.types.size(first.ty) else { return };
        let least = u64::from(spot.offset).saturating_sub(first.offset) / size;
        for index in (least..count).take(MOST_PARTS) {
            let name = format!("{}[{index}]", first.name);
            self.gather(
                Part { name, ty: first.ty, offset: first.offset.saturating_add(index.saturating_mul(size)) },
                spot,
                whole,
                parts,
            );
        }
    }

    /// The parts that start in a range, with their values and without their threads.
    pub fn values(&self, spot: Spot, bytes: &[u8], shadows: &[u8]) -> Vec<ScheduleValue> {
        let types = &self.subject.unit.types;
        let parts = if self.is_shown(spot.object) { self.parts(spot, None) } else { Vec::new() };
        let values = parts.into_iter().filter_map(|Part { name, ty, offset }| {
            let start = usize::try_from(offset.checked_sub(spot.offset.into())?).ok()?;
            if matches!(types[ty], Type::Array(..)) {
                let room = bytes
                    .get(start..)?
                    .iter()
                    .zip(&shadows[start..])
                    .take(types.size(ty).unwrap_or(u32::MAX.into()) as usize);
                let text: Vec<u8> =
                    room.take_while(|&(&byte, &shadow)| byte != 0 && shadow == SET).map(|(&byte, _)| byte).collect();
                return Some(ScheduleValue { name, value: format!("{:?}", String::from_utf8_lossy(&text)) });
            }
            let scalar = types.scalar(ty).unwrap_or(Scalar::Int(Int::INT));
            let range = start..start + scalar.size() as usize;
            let bits = bytes.get(range.clone())?.iter().rev().fold(0, |bits, &byte| bits << 8 | i64::from(byte));
            let value = match &shadows[range] {
                shadows if shadows.contains(&UNSET) => "(no value)".to_owned(),
                shadows if shadows.iter().all(|&shadow| shadow == SET) => {
                    self.value(ty, Shown::Known(scalar.decode(bits)))
                }
                _ => self.value(ty, Shown::Opaque),
            };
            Some(ScheduleValue { name, value })
        });
        values.collect()
    }

    pub fn value(&self, ty: TypeId, shown: Shown) -> String {
        let types = &self.subject.unit.types;
        let bits = match shown {
            Shown::Known(bits) => bits,
            Shown::Between(least, greatest) if least == greatest => least as i64,
            Shown::Between(least, greatest) if greatest - least < i128::from(i32::MAX) => {
                return format!("({least} to {greatest})");
            }
            _ => return "(any)".to_owned(),
        };
        match (types.record(ty).map(|record| &*record.name), types.target(ty), types.scalar(ty), bits) {
            (Some(_), .., -1) => "destroyed".to_owned(),
            (Some("pthread_mutex_t"), .., 0) => "free".to_owned(),
            (Some("pthread_mutex_t"), ..) => format!("held by {}", self.thread((bits as u32).wrapping_sub(1))),
            (Some("pthread_cond_t"), .., 0) => "not awaited".to_owned(),
            (Some("pthread_cond_t"), ..) => format!("awaited by {bits}"),
            (Some("pthread_rwlock_t"), ..) => format!("read by {bits}"),
            (_, Some(target), ..) => self.pointer(target, bits),
            (.., Some(Scalar::Int(Int::SIZE)), _) => (bits as u64).to_string(),
            (.., Some(Scalar::Float), _) => format!("{:?}", f32::from_bits(bits as u32)),
            (.., Some(Scalar::Double | Scalar::Extended), _) => format!("{:?}", f64::from_bits(bits as u64)),
            _ => bits.to_string(),
        }
    }

    fn pointer(&self, target: TypeId, address: i64) -> String {
        let exists = |&(object, _): &(u32, i64)| (object as usize) < self.names.objects.len();
        if let Some((object, offset)) = pointer::parts(address).filter(exists) {
            let name = self.object_name(object);
            let part = u32::try_from(offset)
                .ok()
                .and_then(|offset| self.parts(Spot { object, offset, length: 1 }, Some(target)).pop());
            return match part.filter(|part| part.offset as i64 == offset) {
                _ if offset == 0 && name.starts_with('"') => name,
                Some(part) if offset != 0 || target != TypeId::VOID => format!("&{}{}", self.prefix(object), part.name),
                _ if offset == 0 => format!("&{}{name}", self.prefix(object)),
                _ => format!("&{}{name} {offset:+} bytes", self.prefix(object)),
            };
        }
        match pointer::routine(address).filter(|&routine| routine < self.subject.code.routines.len()) {
            Some(routine) => self.subject.routine_name(routine as u32).to_owned(),
            None if pointer::former_parts(address).is_some() => "(dangling)".to_owned(),
            None if address == 0 => "NULL".to_owned(),
            None => address.to_string(),
        }
    }
}

/// Whether a record is one of the library's, which is shown by its first word.
fn is_primitive(name: &str) -> bool {
    name == "sem_t" || (name.starts_with("pthread_") && name.ends_with("_t"))
}
