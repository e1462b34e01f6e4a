//! What has become of each thread where no schedule leads on.

use smallscope_core::Span;

use crate::machine::{Blocker, Machine, Outcome, Role, Status};

/// A thread that waits for ever.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Stuck {
    pub thread: u32,
    /// Whether it goes round a loop, rather than stand still.
    pub spins: bool,
    pub statement: Option<Span>,
}

#[derive(Clone, Default)]
struct Motion {
    moves: bool,
    serves: bool,
    /// Whether it ever does more than poll.
    acts: bool,
    blocker: Option<(Blocker, Option<Span>)>,
}

/// What each thread does in the states of an end.
#[derive(Default)]
pub(super) struct Motions(Vec<Motion>);

impl Motions {
    /// Adds what the threads can do in the machine's state.
    pub fn observe(&mut self, machine: &mut Machine<'_>) {
        self.0.resize(self.0.len().max(machine.thread_count() as usize), Motion::default());
        for (thread, motion) in (0..).zip(&mut self.0) {
            machine.choices.set(&[]);
            loop {
                match machine.take_step(thread) {
                    Outcome::Moved | Outcome::Failed(_) => {
                        motion.moves = true;
                        motion.serves |= machine.step.serves;
                        let is_local =
                            |object: u32| matches!(machine.names.objects[object as usize].1, Role::Local { .. });
                        let mut writes = machine.footprint.iter().filter(|access| access.writes && access.is_plain());
                        motion.acts |= machine.step.is_leisurely || writes.any(|write| !is_local(write.object));
                    }
                    // A value that is not among the samples might let it go on.
                    Outcome::Blocked(_) if machine.rules.samples && !machine.choices.taken().is_empty() => {
                        motion.blocker = Some((Blocker::Excused, None));
                    }
                    Outcome::Blocked(blocker) => _ = motion.blocker.get_or_insert((blocker, machine.stack().pop())),
                    Outcome::Impossible | Outcome::Arrived => {}
                }
                machine.roll_back();
                if !machine.choices.advance() {
                    break;
                }
            }
        }
    }

    pub fn any_moves(&self) -> bool {
        self.0.iter().any(|motion| motion.moves)
    }

    fn blocker(&self, thread: u32) -> Option<Blocker> {
        let motion = &self.0[thread as usize];
        motion.blocker.filter(|_| !motion.moves).map(|(blocker, _)| blocker)
    }

    /// The machine is in one of the states.
    pub fn stuck(&self, machine: &mut Machine<'_>) -> Vec<Stuck> {
        let status = |thread: u32| machine.header(thread).map(|header| header.status);
        let threads = || 0..machine.thread_count();
        if threads()
            .any(|thread| status(thread) == Some(Status::Halted) || self.blocker(thread) == Some(Blocker::Excused))
        {
            return Vec::new();
        }
        let has_exited = threads().any(|thread| status(thread) == Some(Status::Exited));
        let mut is_stuck: Vec<bool> = threads().map(|thread| status(thread).is_some_and(Status::is_active)).collect();
        let is_excused = |thread: u32, is_stuck: &[bool]| {
            let motion = &self.0[thread as usize];
            let goes_on =
                |other: u32| status(other).is_some_and(|it| it != Status::Finished) && !is_stuck[other as usize];
            match self.blocker(thread) {
                _ if motion.serves => true,
                // The end of the process may well find threads waiting, but not for a lock that nobody could release.
                Some(Blocker::Mutex(owner)) if has_exited => goes_on(owner),
                None if has_exited => motion.acts,
                Some(Blocker::Join(other)) => has_exited || goes_on(other),
                _ => has_exited,
            }
        };
        while let Some(thread) = threads().find(|&thread| is_stuck[thread as usize] && is_excused(thread, &is_stuck)) {
            is_stuck[thread as usize] = false;
        }
        let stuck = threads().filter(|&thread| is_stuck[thread as usize]).map(|thread| {
            let motion = &self.0[thread as usize];
            let statement = motion
                .blocker
                .filter(|_| !motion.moves)
                .map_or_else(|| machine.stack_of(thread).pop(), |blocked| blocked.1);
            Stuck { thread, spins: motion.moves, statement }
        });
        let stuck: Vec<Stuck> = stuck.collect();
        if let (Some(first), true) = (stuck.first(), machine.is_doubtful()) {
            machine.doubt_waiting(first.statement);
            return Vec::new();
        }
        stuck
    }
}
