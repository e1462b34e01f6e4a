//! Addresses. One names its object, so that arithmetic on it never leads into another. From the top down it has a mark,
//! the object's number, and the offset plus half the room, which lets it point a little before the object too.

const OFFSET_BITS: u32 = 26;
const NUMBER_BITS: u32 = 18;
const LIVE: i64 = 0b101 << (OFFSET_BITS + NUMBER_BITS);
/// Set in every pointer to an object when that dies, so that its number can be used again.
const STALE: i64 = 0b010 << (OFFSET_BITS + NUMBER_BITS);
/// Programs keep tags above these bits.
const ADDRESS_BITS: u32 = 48;
const FIRST_ROUTINE: i64 = 0x40_0000;

pub(crate) const MOST_OBJECTS: usize = 1 << NUMBER_BITS;
pub(crate) const MOST_OBJECT_BYTES: u64 = (1 << (OFFSET_BITS - 1)) - 1;
/// What arithmetic gives that leaves its object far behind.
pub(crate) const WILD: i64 = 1 << (ADDRESS_BITS - 1);

pub(crate) const fn to(object: u32) -> i64 {
    LIVE | (object as i64) << OFFSET_BITS | 1 << (OFFSET_BITS - 1)
}

/// The object and the offset.
#[inline]
pub(crate) fn parts(address: i64) -> Option<(u32, i64)> {
    let object = (address ^ LIVE) as u64 >> OFFSET_BITS;
    (object < MOST_OBJECTS as u64).then(|| (object as u32, address - to(object as u32)))
}

/// The object of a value that may be a pointer, with or without a tag.
#[inline]
pub(crate) fn referent(value: i64) -> Option<u32> {
    parts(value & ((1 << ADDRESS_BITS) - 1)).map(|(object, _)| object)
}

pub(crate) fn stale(address: i64) -> i64 {
    address | STALE
}

/// The object that a stale pointer was to, and the offset.
pub(crate) fn former_parts(address: i64) -> Option<(u32, i64)> {
    parts(address ^ STALE)
}

#[inline]
pub(crate) fn moved(address: i64, bytes: i64) -> i64 {
    let result = address.wrapping_add(bytes);
    if (address ^ result) >> OFFSET_BITS != 0 && parts(address).is_some() { WILD } else { result }
}

pub(crate) fn to_routine(routine: u32) -> i64 {
    FIRST_ROUTINE + 16 * i64::from(routine)
}

pub(crate) fn routine(address: i64) -> Option<usize> {
    usize::try_from(address.checked_sub(FIRST_ROUTINE)?)
        .ok()
        .filter(|offset| offset % 16 == 0)
        .map(|offset| offset / 16)
}
