//! Atomic operations. If all of a program's are `seq_cst` they work on memory itself, and else through `weak`, while
//! memory holds the value of each object's last write.

use super::execute::apply;
use super::footprint::{Access, Manner, Spot};
use super::memory::UNSET;
use super::thread::{Kind, Status, Value};
use super::{Fault, Halt, Machine, Note, Run};
use crate::code::{Action, Atomic, Intrinsic, Modification, Operand, Order};
use crate::integer::Operator;
use crate::pointer;
use crate::scalar::Scalar;
use crate::weak::{Graph, Weak};

const MOST_WRITES: usize = 128;
/// Additions whose results are not used commute with each other.
const ADDING: i64 = 2;

fn address_of(spot: Spot) -> i64 {
    pointer::to(spot.object) + i64::from(spot.offset)
}

impl Machine<'_> {
    pub(super) fn atomic(&mut self, which: Atomic, scalar: Scalar, arguments: &[Operand]) -> Run<Value> {
        let mut operands = [0; 5];
        for (operand, &argument) in operands.iter_mut().zip(arguments) {
            *operand = self.known(self.get(argument))?;
        }
        let [address, operand, desired, ..] = operands;
        let mut order = Order::numbered(operands[arguments.len() - 1]);
        if which == Atomic::Fence {
            if self.code.is_weak {
                self.change_weak(|weak, thread| weak.fence(thread, order), |graph, thread| graph.fence(thread, order));
            }
            return Ok(Value::default());
        }
        let (spot, is_shared) = self.locate(address, scalar.size().into(), which != Atomic::Load)?;
        if which == Atomic::Init {
            self.touch_spot(spot, is_shared, true, Manner::Plain, false)?;
            self.forget_history(spot);
            self.write(spot, Value::known(operand));
            return Ok(Value::default());
        }
        if is_shared || self.code.is_weak {
            self.synchronise(false)?;
        }
        let position = if self.code.is_weak { Some(self.choose_position(spot, scalar, which, operand)?) } else { None };
        let old = match position {
            _ if which == Atomic::Store => 0,
            Some(position) => self.weak().value(address, position).ok_or(Fault::Unset(spot))?,
            None => {
                self.log_read(spot);
                self.read(spot, scalar).and_then(|value| self.known(value))?
            }
        };
        let new = match which {
            Atomic::Store | Atomic::Modify { how: Modification::Replace, .. } => Some(operand),
            Atomic::Modify { how: Modification::Nand, .. } => Some(scalar.decode(!(old & operand))),
            Atomic::Modify { how: Modification::Apply(operator), .. } => {
                Some(apply(operator, scalar, old, operand)?.bits)
            }
            Atomic::CompareAndSwap if old == operand => {
                order = Order::numbered(operands[3]);
                Some(desired)
            }
            _ => None,
        };
        let adds = matches!(which, Atomic::Modify { how: Modification::Apply(Operator::Add | Operator::Subtract), .. });
        let commutes = adds && self.op.is_idle && position.is_none() && matches!(scalar, Scalar::Int(_));
        match position {
            Some(position) => self.weak_access(spot, position, (which != Atomic::Store).then_some(old), new, order)?,
            None if is_shared => self.note(
                spot,
                new.is_some(),
                Manner::Atomic,
                i64::from(commutes) * (ADDING | i64::from(spot.length) << 56),
            )?,
            None => {}
        }
        if let (Some(new), None) = (new, position) {
            self.write(spot, Value::known(new));
        }
        Ok(Value::known(if matches!(which, Atomic::Modify { gives_old_value: false, .. }) {
            new.unwrap_or(old)
        } else {
            old
        }))
    }

    fn weak(&self) -> &Weak {
        self.open_weak.as_ref().unwrap_or_else(|| &self.stored_weak.at(self.extras.weak)[0])
    }

    fn weak_mut(&mut self) -> &mut Weak {
        self.open_weak.get_or_insert_with(|| self.stored_weak.at(self.extras.weak)[0].clone())
    }

    /// Makes a change for the current thread, and in a replay records its event.
    fn change_weak<T>(&mut self, change: impl FnOnce(&mut Weak, u32) -> T, record: impl FnOnce(&mut Graph, u32)) -> T {
        let thread = self.current;
        if let Some(log) = &mut self.log {
            record(&mut log.graph, thread);
        }
        change(self.weak_mut(), thread)
    }

    /// The write that an access reads, or that a store comes directly after.
    fn choose_position(&mut self, spot: Spot, scalar: Scalar, which: Atomic, expected: i64) -> Run<usize> {
        let address = address_of(spot);
        let overlapping = self
            .weak()
            .places()
            .find(|&(start, length)| start < address + i64::from(spot.length) && address < start + i64::from(length));
        match overlapping {
            Some(place) if place == (address, spot.length) => {}
            Some(_) => {
                return Err(self.gap("makes atomic accesses of several sizes to one object, which is not modelled"));
            }
            None => {
                let is_set = !self.memory.copy_of(spot.object, spot.offset, spot.length).1.contains(&UNSET);
                let first = is_set.then(|| self.read(spot, scalar).and_then(|value| self.known(value))).transpose()?;
                let origin = self.log.as_ref().map_or(0, |log| log.graph.last_write(address));
                self.weak_mut().add_place(address, spot.length, first, origin);
            }
        }
        let writes = |value: Option<i64>| {
            which != Atomic::Load
                && (which != Atomic::CompareAndSwap || value.map(|it| scalar.decode(it)) == Some(expected))
        };
        let positions = self.weak().positions(self.current, address, writes);
        if positions.last().is_some_and(|&last| last >= MOST_WRITES) {
            return Err(self.gap(&format!(
                "passes the limit of {MOST_WRITES} writes to one atomic that some thread has not seen"
            )));
        }
        // The latest comes first, so that a schedule has a stale read only if it needs one.
        Ok(positions[positions.len() - 1 - self.choose(positions.len())?])
    }

    fn weak_access(
        &mut self,
        spot: Spot,
        position: usize,
        old: Option<i64>,
        new: Option<i64>,
        order: Order,
    ) -> Run<()> {
        let address = address_of(spot);
        let (earlier, is_latest) = self.weak().origin(address, position);
        if let Some(value) = old {
            if !self.change_weak(
                |weak, thread| weak.read(thread, address, position, order),
                |graph, thread| graph.read(thread, address, earlier, order),
            ) {
                return Err(Halt::Impossible);
            }
            self.log_note(|machine| {
                let write = machine.log.as_ref().and_then(|log| log.graph.source(earlier));
                Note::ReadsFrom { spot, value, write, is_latest }
            });
        }
        // After what the read acquires, and before what the write releases.
        self.note(spot, new.is_some(), Manner::Atomic, 0)?;
        let Some(value) = new else { return Ok(()) };
        let statement = if self.log.is_some() { self.stack().pop() } else { None };
        let thread = self.current;
        let origin = self
            .log
            .as_mut()
            .map_or(0, |log| log.graph.write(thread, address, earlier, order, old.is_some(), statement));
        let write =
            crate::weak::Write { value, order, is_update: old.is_some(), origin, is_traced: self.code.has_fences };
        if !self.weak_mut().write(thread, address, position, write) {
            return Err(Halt::Impossible);
        }
        if is_latest {
            self.write(spot, Value::known(value));
        } else {
            self.escape(Value::known(value));
            self.log_note(|_| Note::WritesEarly(spot, value));
        }
        Ok(())
    }

    /// Checks an access against those that it does not come after, and keeps it for later ones.
    pub(super) fn mark(&mut self, access: Access) -> Run<()> {
        if !self.rules.watched[access.site as usize] {
            return Ok(());
        }
        let access = Access { guard: 0, commutes: 0, ..access };
        let thread = self.current;
        let mut unknown = self.weak().marks_unknown_to(thread).map(|mark| self.names.marks[mark as usize]);
        if let Some((other, earlier)) = unknown.find(|(_, earlier)| earlier.races_with(&access)) {
            drop(unknown);
            self.log.iter_mut().for_each(|log| log.access(access));
            return Err(Fault::Unordered(Box::new((other, earlier, access))).into());
        }
        drop(unknown);
        let mark = self.names.mark(thread, access);
        let is_covered = |earlier: &Access| {
            access.writes
                && access.is_plain()
                && earlier.object == access.object
                && access.offset <= earlier.offset
                && earlier.offset + earlier.length <= access.offset + access.length
        };
        let outdated: Vec<u32> =
            self.weak().marks().filter(|&old| old == mark || is_covered(&self.names.marks[old as usize].1)).collect();
        self.weak_mut().add_mark(thread, mark, &outdated);
        Ok(())
    }

    /// A plain write makes the earlier writes to its bytes unreadable, since any later read comes after it or races.
    #[inline]
    pub(super) fn forget_history(&mut self, spot: Spot) {
        if !self.code.is_weak {
            return;
        }
        let range = address_of(spot)..address_of(spot) + i64::from(spot.length);
        self.log.iter_mut().for_each(|log| log.graph.forget(range.clone()));
        if self.weak().places().any(|(start, length)| start < range.end && range.start < start + i64::from(length)) {
            self.weak_mut().forget(range);
        }
    }

    pub(super) fn forget_object(&mut self, whole: Spot) {
        if !self.code.is_weak {
            return;
        }
        self.forget_history(whole);
        let marks: Vec<u32> =
            self.weak().marks().filter(|&mark| self.names.marks[mark as usize].1.object == whole.object).collect();
        let refers = |value: i64| pointer::referent(value) == Some(whole.object);
        if !marks.is_empty() || self.weak().mentions(refers) {
            self.weak_mut().bury(&marks, refers);
        }
    }

    pub(super) fn acquire(&mut self, object: i64) {
        if self.code.is_weak {
            self.change_weak(
                |weak, thread| weak.acquire(thread, object),
                |graph, thread| graph.acquire(thread, object),
            );
        }
    }

    pub(super) fn release_to(&mut self, object: i64) {
        if self.code.is_weak {
            self.change_weak(
                |weak, thread| weak.release(thread, object),
                |graph, thread| graph.release(thread, object),
            );
        }
    }

    /// All that one thread has done comes before what another does from now on.
    pub(super) fn hand_over(&mut self, from: u32, to: u32) {
        if self.code.is_weak {
            self.change_weak(|weak, _| weak.hand_over(from, to), |graph, _| graph.hand_over(from, to));
        }
    }

    /// The thread that one is about to join.
    fn joins(&self, number: u32) -> Option<u32> {
        let thread = self.thread(number);
        let top = thread.frames.last()?;
        let action = &self.code.routines[top.routine as usize].ops[top.at as usize].action;
        let Action::Intrinsic { which: Intrinsic::Join, arguments, .. } = action else { return None };
        let Operand::Register(handle) = arguments[0] else { return None };
        let handle = thread.registers[(top.base + handle) as usize];
        u32::try_from(handle.bits.wrapping_sub(1)).ok().filter(|_| handle.kind == Kind::Known)
    }

    /// Forgets what no thread can read or race with any more.
    pub(super) fn settle_weak(&mut self) {
        if !self.code.is_weak {
            return;
        }
        let headers = (0..self.thread_count()).filter_map(|thread| Some((thread, self.header(thread)?.status)));
        let (active, ended): (Vec<_>, Vec<_>) = headers.partition(|(_, status)| status.is_active());
        let active: Vec<(u32, Option<u32>)> =
            active.into_iter().map(|(thread, _)| (thread, self.joins(thread))).collect();
        let joinable: Vec<u32> =
            ended.into_iter().filter(|(_, status)| *status == Status::Finished).map(|(thread, _)| thread).collect();
        self.work += 100;
        self.weak_mut().settle(&active, &joinable);
    }
}
