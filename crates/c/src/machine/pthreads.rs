//! Threads, mutexes and condition variables.

use super::execute::INT;
use super::footprint::{Manner, Phase, Spot};
use super::names::Role;
use super::thread::{Header, Status, Value};
use super::{Blocker, Fault, Halt, Machine, Note, Run};
use crate::pointer;

/// The children of one thread that a search follows at once, and all threads that it does.
const MOST_CHILDREN: u32 = 63;
const MOST_THREADS: usize = 128;
const MOST_GENERATIONS: u32 = 100;
const MOST_THREADS_IN_A_RUN: u32 = 50_000;
/// A count that gets this far stays there, so that states stay few if a thread frees mutexes that it holds.
const MOST_COUNTED_LOCKS: u16 = 8;

/// The words of a mutex. The first holds its owner's handle, and that of a condition how many wait.
const DEPTH: i64 = 4;
const KIND: i64 = 16;
const DESTROYED: i64 = -1;
const RECURSIVE: i64 = 1;
const CHECKED: i64 = 2;

const EPERM: i64 = 1;
const EBUSY: i64 = 16;
const EDEADLK: i64 = 35;

impl Machine<'_> {
    pub(super) fn handle(&self) -> i64 {
        i64::from(self.current) + 1
    }

    fn next_rank(&mut self) -> Run<u32> {
        let Header { spawned, children, .. } = self.own.header;
        if self.rules.is_single_run {
            return if self.thread_count() < MOST_THREADS_IN_A_RUN { Ok(spawned) } else { Err(Halt::Discard) };
        }
        let rank = if spawned < MOST_CHILDREN { spawned } else { children.trailing_ones() };
        if rank >= MOST_CHILDREN
            || self.threads.iter().filter(|&&position| position != 0).count() >= MOST_THREADS
            || self.names.threads[self.current as usize].generation >= MOST_GENERATIONS
        {
            return Err(self.gap(&format!("starts threads past the limit of {MOST_CHILDREN}")));
        }
        self.names.reuses_ranks |= spawned >= MOST_CHILDREN;
        Ok(rank)
    }

    /// `start` is the function and its argument.
    pub(super) fn spawn(&mut self, handle: i64, mut start: [Value; 2], is_detached: Value) -> Run<()> {
        let routine = self.routine_at(start[0])?;
        let is_detached = self.truth(is_detached)?;
        self.synchronise(false)?;
        let rank = self.next_rank()?;
        let spot = self.touch(handle, 8, true, false)?;
        let child = self.names.child(self.current, rank);
        self.write(spot, Value::known(i64::from(child) + 1));
        self.escape(start[1]);
        let callee = &self.code.routines[routine as usize];
        // Threads that differ only in an argument that does not matter are alike.
        if self.log.is_none() && (callee.parameters == 0 || !callee.is_live(0, 0)) {
            start[1] = Value::default();
        }
        let header = &mut self.own.header;
        let joined = header.spawned - header.children.count_ones();
        header.spawned = header.spawned.max(rank + 1);
        header.children |= 1u64.checked_shl(rank).unwrap_or(0);
        let mut thread = self.fresh_thread(self.code.thread_start, &start);
        thread.header.is_detached = is_detached;
        self.put_thread(child, Some(&thread));
        self.names.threads[child as usize].birth.get_or_insert((self.threads[child as usize], joined));
        self.hand_over(self.current, child);
        self.step.roused.push(child);
        self.log_note(|_| Note::Starts { thread: child, routine });
        Ok(())
    }

    /// The thread of a handle, which must be neither joined nor detached.
    fn claim(&mut self, handle: i64) -> Run<(u32, Header)> {
        let thread = u32::try_from(handle.wrapping_sub(1)).map_err(|_| Fault::BadJoin)?;
        let header = if thread == self.current { Some(self.own.header) } else { self.header(thread) };
        let header = header.filter(|header| !header.is_detached).ok_or(Fault::BadJoin)?;
        self.depend_on(thread, Role::Handle, 0).map(|_| (thread, header))
    }

    pub(super) fn join(&mut self, handle: i64) -> Run<Value> {
        // Weak memory forgets more if it can see that the thread does nothing before the join.
        if self.code.is_weak && self.step.ops > 0 && self.step.regions == 0 {
            return Err(Halt::Pause);
        }
        self.synchronise(true)?;
        self.log_note(|_| Note::Synchronises);
        let (thread, header) = self.claim(handle)?;
        if thread == self.current {
            return Err(Fault::Misuse("can make a thread join itself".into()).into());
        }
        if header.status != Status::Finished {
            return Err(Halt::Blocked(Blocker::Join(thread)));
        }
        let result = self.thread(thread).registers[0];
        self.put_thread(thread, None);
        let lineage = self.names.threads[thread as usize];
        if lineage.parent == self.current {
            self.own.header.children &= !1u64.checked_shl(lineage.rank).unwrap_or(0);
        }
        self.hand_over(thread, self.current);
        self.step.joined = Some(thread);
        Ok(result)
    }

    pub(super) fn detach(&mut self, handle: i64) -> Run<()> {
        self.synchronise(false)?;
        self.log_note(|_| Note::Synchronises);
        match self.claim(handle)? {
            (thread, _) if thread == self.current => self.own.header.is_detached = true,
            (thread, Header { status: Status::Finished, .. }) => self.put_thread(thread, None),
            (thread, _) => self.change_header(thread, |header| header.is_detached = true),
        }
        Ok(())
    }

    fn change_header(&mut self, number: u32, change: impl FnOnce(&mut Header)) {
        let mut thread = self.thread(number);
        change(&mut thread.header);
        self.put_thread(number, Some(&thread));
    }

    pub(super) fn finish(&mut self, result: Value) -> Halt {
        self.escape(result);
        self.step.result = Some(result);
        self.end_thread(Status::Finished, Some(result));
        Halt::Ended
    }

    /// The first word of a mutex or a condition, and where that is.
    fn first_word(&mut self, address: i64, writes: bool) -> Run<(Spot, i64)> {
        let (spot, _) = self.locate(address, 4, true)?;
        self.step.is_leisurely = true;
        self.note(spot, writes, Manner::Atomic, 0)?;
        self.log_note(|_| Note::Synchronises);
        self.log_read(spot);
        match self.read(spot, INT).and_then(|word| self.known(word))? {
            DESTROYED => Err(Fault::Destroyed.into()),
            word => Ok((spot, word)),
        }
    }

    fn word(&mut self, mutex: i64, offset: i64) -> Run<(Spot, i64)> {
        let (spot, _) = self.locate(pointer::moved(mutex, offset), 4, true)?;
        self.read(spot, INT).and_then(|word| self.known(word)).map(|word| (spot, word))
    }

    /// Gives the error number.
    pub(super) fn lock(&mut self, mutex: i64, waits: bool) -> Run<i64> {
        self.synchronise(waits)?;
        let (spot, owner) = self.first_word(mutex, true)?;
        if owner != 0 {
            return match self.word(mutex, KIND)?.1 {
                RECURSIVE if owner == self.handle() => self.word(mutex, DEPTH).map(|(spot, depth)| {
                    self.write(spot, Value::known(depth + 1));
                    0
                }),
                _ if !waits => Ok(EBUSY),
                CHECKED if owner == self.handle() => Ok(EDEADLK),
                _ => {
                    // It only looks, and so holds nobody up.
                    self.footprint.last_mut().into_iter().for_each(|attempt| attempt.writes = false);
                    Err(Halt::Blocked(Blocker::Mutex(owner as u32 - 1)))
                }
            };
        }
        self.write(spot, Value::known(self.handle()));
        self.acquire(mutex);
        self.own.header.locks = (self.own.header.locks + 1).min(MOST_COUNTED_LOCKS);
        if !self.code.tries_locks && self.step.regions == 0 {
            self.step.closes = false;
            self.step.phase = Phase::Section;
            self.step.guard = mutex;
        }
        Ok(0)
    }

    pub(super) fn unlock(&mut self, mutex: i64) -> Run<i64> {
        if self.code.tries_locks {
            self.synchronise(false)?;
        }
        self.step.closes |= self.step.regions == 0;
        let (spot, owner) = self.first_word(mutex, true)?;
        let kind = self.word(mutex, KIND)?.1;
        if owner != self.handle() {
            return if kind == 0 { Err(Fault::MutexNotHeld.into()) } else { Ok(EPERM) };
        }
        if kind == RECURSIVE
            && let (spot, depth @ 1..) = self.word(mutex, DEPTH)?
        {
            self.write(spot, Value::known(depth - 1));
            return Ok(0);
        }
        self.write(spot, Value::known(0));
        self.release_to(mutex);
        if self.own.header.locks < MOST_COUNTED_LOCKS {
            self.own.header.locks = self.own.header.locks.saturating_sub(1);
        }
        if self.step.guard == mutex {
            self.step.guard = 0;
            if !self.code.is_weak {
                self.complete_section(spot);
            }
        }
        Ok(0)
    }

    fn waiters(&self, condition: i64) -> Vec<(u32, Header)> {
        let headers = (0..self.thread_count()).filter_map(|thread| Some((thread, self.header(thread)?)));
        headers.filter(|&(thread, header)| header.condition == condition && thread != self.current).collect()
    }

    /// A spurious wake-up is chosen beforehand, by not joining the waiters, so that it never hides a lost signal.
    pub(super) fn sleep(&mut self, condition: i64, mutex: i64, is_timed: bool) -> Run<i64> {
        self.synchronise(false)?;
        let is_spurious = self.rules.wakes_spuriously && self.choose(2)? == 1;
        let (spot, count) = self.first_word(condition, !is_spurious)?;
        if count > 0 && self.waiters(condition).iter().any(|(_, header)| header.mutex != mutex) {
            return Err(Fault::MixedMutexes.into());
        }
        let error = self.unlock(mutex)?;
        if is_spurious {
            self.step.wakes_spuriously = true;
            self.log_note(|_| Note::WakesSpuriously);
        } else if error == 0 {
            self.write(spot, Value::known(count + 1));
            let status = if is_timed { Status::Dozing } else { Status::Sleeping };
            self.own.header = Header { status, condition, mutex, ..self.own.header };
        }
        Ok(error)
    }

    /// Tells whether the time ran out.
    pub(super) fn wake(&mut self) -> Run<bool> {
        let Header { status, condition, .. } = self.own.header;
        if status == Status::Running {
            return Ok(false);
        }
        self.synchronise(true)?;
        if status == Status::Sleeping {
            self.log_note(|_| Note::Synchronises);
            if let Some((object, offset)) = pointer::parts(condition) {
                self.note(Spot { object, offset: offset as u32, length: 4 }, false, Manner::Hidden, 0)?;
            }
            return Err(Halt::Blocked(Blocker::Other));
        }
        let (spot, count) = self.first_word(condition, true)?;
        self.write(spot, Value::known(count - 1));
        awaken(&mut self.own.header);
        self.log_note(|_| Note::TimesOut);
        Ok(true)
    }

    pub(super) fn signal(&mut self, condition: i64, wakes_all: bool) -> Run<()> {
        self.synchronise(false)?;
        let (spot, count) = self.first_word(condition, false)?;
        let mut waiters = if count > 0 { self.waiters(condition) } else { Vec::new() };
        if waiters.is_empty() {
            return Ok(());
        }
        if !wakes_all {
            waiters = vec![waiters[self.choose(waiters.len())?]];
        }
        self.note(spot, true, Manner::Atomic, 0)?;
        self.write(spot, Value::known(count - waiters.len() as i64));
        for (thread, _) in waiters {
            self.change_header(thread, awaken);
            self.step.roused.push(thread);
        }
        Ok(())
    }
}

fn awaken(header: &mut Header) {
    *header = Header { status: Status::Running, condition: 0, mutex: 0, ..*header };
}
