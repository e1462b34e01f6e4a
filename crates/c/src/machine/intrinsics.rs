//! What the library asks of the machine, and atomic regions.

use super::footprint::Manner;
use super::memory::{SET, UNSET};
use super::names::Role;
use super::thread::{Kind, Status, Value};
use super::{Blocker, Fault, Halt, Machine, Note, Run};
use crate::code::{Intrinsic, MATHS, Operand};
use crate::pointer;
use crate::scalar::Scalar;
use crate::syntax::LIBRARY;

impl Machine<'_> {
    pub(super) fn intrinsic(&mut self, which: Intrinsic, arguments: &[Operand]) -> Run<Value> {
        let value = |machine: &Self, position: usize| {
            arguments.get(position).map_or(Value::known(0), |&it| machine.operand(it))
        };
        let known = |machine: &mut Self, position: usize| machine.known(value(machine, position));
        let number = match which {
            Intrinsic::Maths(_) | Intrinsic::Between | Intrinsic::Opaque if self.skips() => 0,
            Intrinsic::Maths(index) => match [value(self, 0), value(self, 1)] {
                operands if operands.iter().any(|operand| operand.kind != Kind::Known) => return Ok(Value::OPAQUE),
                [x, y] => Scalar::Double
                    .of_real(MATHS[index as usize].1(Scalar::Double.to_real(x.bits), Scalar::Double.to_real(y.bits))),
            },
            Intrinsic::Between if !self.op.is_idle => {
                let least = known(self, 0)?;
                let greatest = known(self, 1)?;
                return self
                    .any_in((least.into(), if greatest < least { (greatest as u64).into() } else { greatest.into() }));
            }
            Intrinsic::Opaque if self.rules.samples => return Ok(value(self, 0)),
            Intrinsic::Between | Intrinsic::Opaque => return Ok(Value::OPAQUE),
            Intrinsic::Choose => known(self, 0).and_then(|count| self.choose(count as usize))? as i64,
            Intrinsic::Allocate => {
                return known(self, 0).and_then(|size| self.allocate(size as u64, value(self, 1).bits != 0));
            }
            Intrinsic::Free => known(self, 0).and_then(|address| self.free(address)).map(|()| 0)?,
            Intrinsic::SizeOf => known(self, 0).and_then(|address| self.allocation(address))?.1.into(),
            Intrinsic::Copy | Intrinsic::Fill => {
                let to = known(self, 0)?;
                let from = known(self, 1)?;
                let length = known(self, 2)? as u64;
                if which == Intrinsic::Copy {
                    self.copy(to, from, length)?
                } else {
                    self.fill(to, u8::try_from(from).ok(), length)?
                }
                0
            }
            Intrinsic::IsSet => {
                let spot = known(self, 0).and_then(|address| self.touch(address, 4, false, false))?;
                i64::from(!self.memory.copy_of(spot.object, spot.offset, 4).1.contains(&UNSET))
            }
            Intrinsic::Print { .. } => return self.print(arguments),
            Intrinsic::Format => {
                let room = known(self, 1)?;
                let Some(mut text) = self.format_list(value(self, 2), value(self, 3))? else {
                    return if room < 0 { Ok(Value::OPAQUE) } else { self.known(Value::OPAQUE).map(Value::known) };
                };
                let length = text.len() as i64;
                if room < 0 {
                    self.log_output(&text);
                } else if room > 0 {
                    text.truncate(room as usize - 1);
                    text.push(0);
                    let target = known(self, 0).and_then(|to| self.touch(to, text.len() as u64, true, false))?;
                    self.write_block(target, &text, &vec![SET; text.len()]);
                }
                length
            }
            Intrinsic::Fail(failure) => return Err(Fault::Failed(failure).into()),
            Intrinsic::Misuse | Intrinsic::Unmodelled => {
                let text = self.text(value(self, 0).bits, usize::MAX)?.unwrap_or_default();
                let text = String::from_utf8_lossy(&text);
                return Err(if which == Intrinsic::Misuse {
                    Fault::Misuse(text.into()).into()
                } else {
                    self.gap(&text)
                });
            }
            Intrinsic::Discard => return Err(Halt::Discard),
            Intrinsic::Exit if self.step.regions > 0 => return Err(Halt::Discard),
            Intrinsic::Exit => {
                self.end_thread(Status::Exited, None);
                return Err(Halt::Ended);
            }
            Intrinsic::Enter => known(self, 0).and_then(|object| self.enter_region(object)).map(|()| 0)?,
            Intrinsic::Leave => self.leave_region().map(|()| 0)?,
            Intrinsic::Await => self.await_truth(value(self, 0)).map(|()| 0)?,
            Intrinsic::Rest => i64::from(std::mem::replace(&mut self.step.is_leisurely, true)),
            Intrinsic::Own => {
                self.step.names_itself = true;
                self.handle()
            }
            Intrinsic::Spawn => known(self, 0)
                .and_then(|handle| self.spawn(handle, [value(self, 1), value(self, 2)], value(self, 3)))
                .map(|()| 0)?,
            Intrinsic::Join => return known(self, 0).and_then(|handle| self.join(handle)),
            Intrinsic::Detach => known(self, 0).and_then(|handle| self.detach(handle)).map(|()| 0)?,
            Intrinsic::Unwind => self.unwind().map(|()| 0)?,
            Intrinsic::Finish => return Err(self.finish(value(self, 0))),
            Intrinsic::Lock | Intrinsic::TryLock => {
                known(self, 0).and_then(|mutex| self.lock(mutex, which == Intrinsic::Lock))?
            }
            Intrinsic::Unlock => known(self, 0).and_then(|mutex| self.unlock(mutex))?,
            Intrinsic::Sleep => {
                let condition = known(self, 0)?;
                known(self, 1).and_then(|mutex| self.sleep(condition, mutex, value(self, 2).bits != 0))?
            }
            Intrinsic::Wake => self.wake()?.into(),
            Intrinsic::Signal => {
                known(self, 0).and_then(|condition| self.signal(condition, value(self, 1).bits != 0)).map(|()| 0)?
            }
        };
        Ok(Value::known(number))
    }

    /// The object is 0 for a region of the program's own.
    fn enter_region(&mut self, mut object: i64) -> Run<()> {
        self.synchronise(true)?;
        self.step.closes = false;
        if self.step.regions == 0 {
            self.step.region_start = self.footprint.len();
            if self.code.is_weak {
                match pointer::parts(object) {
                    Some(_) => {
                        self.locate(object, 1, true).and_then(|(spot, _)| self.note(spot, true, Manner::Hidden, 0))?
                    }
                    None => object = pointer::to(self.depend_on(0, Role::Regions, 0)?),
                }
                self.acquire(object);
            }
            self.step.region_object = object;
            self.step.is_leisurely = true;
            self.log_note(|_| Note::Synchronises);
        }
        self.step.regions += 1;
        Ok(())
    }

    fn leave_region(&mut self) -> Run<()> {
        let unopened = || Fault::Misuse("can end an atomic section that has not begun".into());
        self.step.regions = self.step.regions.checked_sub(1).ok_or_else(unopened)?;
        if self.step.regions == 0 {
            self.release_to(self.step.region_object);
            self.step.closes = true;
        }
        Ok(())
    }

    fn await_truth(&mut self, holds: Value) -> Run<()> {
        if self.op.span.file != LIBRARY {
            let reads = self.footprint[self.step.region_start..].iter_mut().filter(|access| !access.writes);
            reads.for_each(|access| access.manner = Manner::Awaiting);
        }
        if self.truth(holds)? { Ok(()) } else { Err(Halt::Blocked(Blocker::Other)) }
    }
}
