//! The little reflection that `errors.As`, `sort.Slice` and `reflect.DeepEqual` need. The library describes each
//! builtin.

use smallvec::smallvec;

use super::accesses::Touch;
use super::builtins::Words;
use super::channels::LENGTH;
use super::execute::checked_index;
use super::heap::Word;
use super::{Executed, Machine};
use crate::program::{Class, ReflectBuiltin, Scalar, Type, TypeId};

/// The library's constant of the same name has each one's number.
enum Kind {
    Nil,
    Plain,
    Pointer,
    Slice,
    Array,
    Map,
    Struct,
    Function,
    Channel,
}

impl Machine<'_> {
    pub(super) fn reflect(&mut self, builtin: ReflectBuiltin, arguments: &[Word]) -> Executed<Words> {
        let types = &self.program.types;
        let (ty, words) = self.dynamic(arguments).unwrap_or((TypeId::NIL, &[Word::ZERO]));
        let answer: Word = match (builtin, &types[ty]) {
            (ReflectBuiltin::Kind, other) => (kind_of(other) as usize).into(),
            (ReflectBuiltin::BasicName, Type::Basic(name, _) | Type::Complex(name, _)) => {
                self.strings.intern(name.as_bytes())?
            }
            (ReflectBuiltin::SameType, _) => (arguments[0] == arguments[2]).into(),
            (ReflectBuiltin::IsComparable, _) => types.is_comparable(ty).into(),
            (ReflectBuiltin::IsNil, other) => {
                (!matches!(kind_of(other), Kind::Plain | Kind::Array | Kind::Struct) && words[0] == Word::ZERO).into()
            }
            (ReflectBuiltin::Parts, _) => {
                let parts = self.parts(ty, words);
                return self.interfaces_of(&parts);
            }
            (ReflectBuiltin::Assign, &Type::Pointer(target)) => {
                let pointer = words[0].dereference()?;
                let value = match self.dynamic(&arguments[2..]) {
                    Some((found, _)) if types.is_interface(target) && self.implements(found, target) => &arguments[2..],
                    Some((found, value)) if found == target => value,
                    _ => return Ok(Words::new()),
                };
                let value = value.to_vec();
                self.state.heap.write(pointer, &value);
                true.into()
            }
            (ReflectBuiltin::Swap, &Type::Slice(element)) => {
                let size = types.words(element) as usize;
                let start = words[0].dereference()?;
                let first = start.plus(size * checked_index(arguments[2], words[1].int() as usize)?);
                let second = start.plus(size * checked_index(arguments[3], words[1].int() as usize)?);
                let kept = self.state.heap.read(first, size).to_vec();
                self.state.heap.copy(first, second, size);
                self.state.heap.write(second, &kept);
                Word::ZERO
            }
            _ => Word::ZERO,
        };
        Ok(smallvec![answer])
    }

    pub(super) fn implements(&self, ty: TypeId, interface: TypeId) -> bool {
        let has = |method: &_| self.program.methods.contains_key(&(ty, *method));
        ty != TypeId::NIL && self.program.interfaces.get(&interface).is_some_and(|methods| methods.iter().all(has))
    }

    /// The memory behind the value that a builtin is given.
    pub(super) fn reflected_memory(&self, builtin: ReflectBuiltin, arguments: &[Word]) -> Option<Touch> {
        let types = &self.program.types;
        let (ty, words) = self.dynamic(arguments)?;
        let len = match types[ty] {
            Type::Pointer(target) => types.words(target) as usize,
            Type::Slice(element) => types.words(element) as usize * words[1].int() as usize,
            Type::Map(..) => 1,
            _ => return None,
        };
        match builtin {
            ReflectBuiltin::Parts => Some(Touch::reading(words[0].as_pointer()?, len)),
            ReflectBuiltin::Assign | ReflectBuiltin::Swap => Some(Touch::writing(words[0].as_pointer()?, len)),
            _ => None,
        }
    }

    fn parts(&self, ty: TypeId, words: &[Word]) -> Vec<(TypeId, Vec<Word>)> {
        let types = &self.program.types;
        let heap = &self.state.heap;
        let size = |part: TypeId| types.words(part) as usize;
        let pointer = words.first().and_then(|word| word.as_pointer());
        let (parts, mut rest): (Vec<TypeId>, &[Word]) = match (&types[ty], pointer) {
            (Type::Basic(_, scalar), _) => (vec![widest(*scalar)], words),
            (Type::Complex(..), _) => (vec![TypeId::COMPLEX128], words),
            (Type::Array(length, element), _) => (vec![*element; *length as usize], words),
            (Type::Struct(fields), _) => (fields.iter().map(|field| field.ty).collect(), words),
            (Type::Pointer(target), Some(pointer)) => (vec![*target], heap.read(pointer, size(*target))),
            (Type::Slice(element), _) => {
                (vec![*element; words[1].int() as usize], self.elements(words, size(*element)))
            }
            (Type::Map(key, value), Some(map)) => {
                ([*key, *value].repeat(heap.int(map, 0) as usize), &heap.contents(map.object)[1..])
            }
            (Type::Channel(..), Some(channel)) => (vec![TypeId::NIL; heap.int(channel, LENGTH) as usize], &[]),
            _ => return Vec::new(),
        };
        parts.into_iter().map(|part| (part, rest.split_off(..size(part)).unwrap_or_default().to_vec())).collect()
    }

    /// A new `[]any`.
    pub(super) fn interfaces_of(&mut self, values: &[(TypeId, Vec<Word>)]) -> Executed<Words> {
        let class = Class::of_collection(TypeId::NIL);
        let heap = &mut self.state.heap;
        let first = heap.allocate(class, 2 * values.len())?;
        for (index, (ty, words)) in values.iter().enumerate() {
            let interface = match words[..] {
                [dynamic, data] if self.program.types.is_interface(*ty) => [dynamic, data],
                [] => [ty.index().into(), Word::ZERO],
                [only] => [ty.index().into(), only],
                _ => [ty.index().into(), heap.add(class, false, words.iter().copied()).into()],
            };
            heap.write(first.plus(2 * index), &interface);
        }
        self.work += 20 + values.len() as u64;
        Ok(smallvec![first.into(), values.len().into(), values.len().into()])
    }
}

fn kind_of(ty: &Type) -> Kind {
    match ty {
        Type::Nil => Kind::Nil,
        Type::Pointer(_) => Kind::Pointer,
        Type::Slice(_) => Kind::Slice,
        Type::Array(..) => Kind::Array,
        Type::Map(..) => Kind::Map,
        Type::Struct(_) => Kind::Struct,
        Type::Function(_) => Kind::Function,
        Type::Channel(..) => Kind::Channel,
        _ => Kind::Plain,
    }
}

fn widest(scalar: Scalar) -> TypeId {
    let name = match scalar {
        Scalar::Bool => "bool",
        Scalar::Signed(_) => "int64",
        Scalar::Unsigned(_) => "uint64",
        Scalar::Float(_) => "float64",
        Scalar::String => "string",
    };
    TypeId::predeclared(name).expect("Go has that type")
}
