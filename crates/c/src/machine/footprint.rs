//! What a step touches, and where it has to end.
//!
//! A step is some plain accesses and then one operation that synchronises. Without a data race nobody can tell when the
//! plain ones happen, and a race shows as two steps from one state whose accesses conflict. If the operation locks a
//! mutex, the step may go on with plain accesses and one more operation that cannot wait; and any step may go on to
//! unlock mutexes (Lipton, "Reduction", 1975). An access that is known to race counts as synchronising.

use super::memory::ESCAPED;
use super::names::Role;
use super::{Fault, Halt, Machine, Run};
use crate::code::StaticKind;
use crate::pointer;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Manner {
    Plain,
    /// The end of an object's life.
    Discarding,
    /// Also in an atomic region, and of a mutex or the like.
    Atomic,
    /// In the condition of an `assume`. What conflicts with it is a step of its own, but no race.
    Awaiting,
    /// It only makes steps depend on each other.
    Hidden,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Access {
    pub object: u32,
    pub offset: u32,
    pub length: u32,
    pub writes: bool,
    pub manner: Manner,
    pub site: u32,
    /// The mutex that the step has locked before it, or 0.
    pub guard: i64,
    /// Two accesses with the same number here, other than 0, have the same effect in either order.
    pub commutes: i64,
}

impl Access {
    pub fn is_plain(&self) -> bool {
        matches!(self.manner, Manner::Plain | Manner::Discarding)
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.object == other.object
            && self.offset.max(other.offset) < (self.offset + self.length).min(other.offset + other.length)
    }

    /// If different threads make them with nothing to order them.
    pub fn races_with(&self, other: &Self) -> bool {
        self.overlaps(other)
            && (self.writes || other.writes)
            && (self.is_plain() || other.is_plain())
            && self.manner != Manner::Hidden
            && other.manner != Manner::Hidden
            && (self.guard == 0 || self.guard != other.guard)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Phase {
    #[default]
    Open,
    /// It has just locked a mutex.
    Section,
    /// It has synchronised, and goes on only as long as no other thread could tell.
    Closing,
}

/// A range within an object that is alive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Spot {
    pub object: u32,
    pub offset: u32,
    pub length: u32,
}

/// How many of the latest accesses a new one may be merged with.
const MERGED: usize = 6;

impl Machine<'_> {
    /// Also tells whether other threads may know the object.
    #[inline]
    pub(super) fn locate(&mut self, address: i64, length: u64, writes: bool) -> Run<(Spot, bool)> {
        let Some((object, offset)) = pointer::parts(address) else {
            let is_named = |&(object, _): &(u32, i64)| (object as usize) < self.names.objects.len();
            let (object, offset) = pointer::former_parts(address).filter(is_named).ok_or(Fault::BadPointer)?;
            // Had it come earlier it would have been an access, and perhaps a race.
            let spot = Spot { object, offset: offset.max(0) as u32, length: 1 };
            self.note(spot, writes, Manner::Hidden, 0)?;
            return Err(Fault::Dead(spot).into());
        };
        let (size, flags) = self.memory.describe(object).ok_or(Fault::BadPointer)?;
        let kind = self.code.statics.get(object as usize).map(|known| known.kind);
        if offset < 0 || length > size.into() || offset as u64 + length > size.into() {
            if kind == Some(StaticKind::UnknownArguments) {
                return Err(self.gap("reads the program's arguments, which `--args` would give"));
            }
            return Err(Fault::Overrun(object).into());
        }
        if writes && matches!(kind, Some(StaticKind::Text(_))) {
            return Err(Fault::WritesText.into());
        }
        if flags & ESCAPED == 0 && kind.is_none() && self.names.objects[object as usize].0 != self.current {
            return Err(self.gap("uses an address that was passed to its thread in disguise, which is not modelled"));
        }
        Ok((Spot { object, offset: offset as u32, length: length as u32 }, flags & ESCAPED != 0))
    }

    /// A plain access is about to be made.
    #[inline]
    pub(super) fn touch(&mut self, address: i64, length: u64, writes: bool, commutes: bool) -> Run<Spot> {
        let (spot, is_shared) = self.locate(address, length, writes)?;
        self.touch_spot(spot, is_shared, writes, Manner::Plain, commutes).map(|()| spot)
    }

    #[inline]
    pub(super) fn touch_spot(
        &mut self,
        spot: Spot,
        is_shared: bool,
        writes: bool,
        manner: Manner,
        commutes: bool,
    ) -> Run<()> {
        // Under weak memory, an object may be published in a way that orders nothing.
        if !is_shared && !self.code.is_weak {
            return Ok(());
        }
        if self.step.regions > 0 {
            return self.note(spot, writes, Manner::Atomic, 0);
        }
        if is_shared && self.rules.racy[self.op.site as usize] {
            self.synchronise(false)?;
            self.step.lingers = !self.rules.is_fine;
        } else if is_shared && self.step.phase == Phase::Closing {
            return Err(Halt::Pause);
        }
        let commutes =
            if commutes && self.step.guard != 0 { self.step.guard ^ i64::from(spot.length) << 56 } else { 0 };
        self.note(spot, writes, manner, commutes)
    }

    /// The current op is about to synchronise.
    pub(super) fn synchronise(&mut self, may_wait: bool) -> Run<()> {
        match self.step.phase {
            _ if self.step.regions > 0 => return Ok(()),
            Phase::Closing => return Err(Halt::Pause),
            Phase::Section if may_wait => return Err(Halt::Pause),
            // Else a choice that leads to waiting for ever would look like one that cannot be made.
            Phase::Open if may_wait && self.step.chose_at.is_some() => return Err(Halt::Pause),
            _ => self.step.closes = true,
        }
        Ok(())
    }

    pub(super) fn note(
        &mut self,
        Spot { object, offset, length }: Spot,
        writes: bool,
        manner: Manner,
        commutes: i64,
    ) -> Run<()> {
        let access =
            Access { object, offset, length, writes, manner, site: self.op.site, guard: self.step.guard, commutes };
        if self.code.is_weak && manner != Manner::Hidden {
            self.mark(access)?;
        }
        if let Some(log) = &mut self.log {
            log.access(access);
            if self.step.goal.is_some_and(|goal| goal.site == access.site && goal.overlaps(&access)) {
                return Err(Halt::Arrived);
            }
        }
        let recent = self.footprint.len().saturating_sub(MERGED);
        let adjoins = |earlier: &&mut Access| {
            access.is_plain()
                && (earlier.offset..=earlier.offset + earlier.length).contains(&offset)
                && Access { offset, length, ..**earlier } == access
        };
        match self.footprint[recent..].iter_mut().find(adjoins) {
            Some(earlier) => earlier.length = earlier.length.max(offset + length - earlier.offset),
            None => self.footprint.push(access),
        }
        Ok(())
    }

    /// An access to something that has no bytes.
    pub(super) fn depend_on(&mut self, thread: u32, role: Role, commutes: i64) -> Run<u32> {
        let object = self.name(thread, role)?;
        self.note(Spot { object, offset: 0, length: 1 }, true, Manner::Hidden, commutes).map(|()| object)
    }

    /// The step has unlocked the mutex that it locked, so to other such steps it has left it as it was.
    pub(super) fn complete_section(&mut self, mutex: Spot) {
        self.step.is_whole_section = true;
        for access in self.footprint.iter_mut().filter(|access| access.manner == Manner::Atomic) {
            access.writes &= (access.object, access.offset) != (mutex.object, mutex.offset);
        }
    }
}
