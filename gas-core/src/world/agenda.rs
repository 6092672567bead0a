//! Nothing is re-entered: what a change sets off is queued, and runs before whatever comes next.

use gas_tags::Tag;

use super::{Stage, clone_in_place};
use crate::ability::Signal;
use crate::list::push_with;
use crate::script::Opening;
use crate::{AbilityId, ActorId, Cause, Context, EndReason, Fault, GameplayEvent, Serial, limits};

/// How many links of a runaway chain its fault names.
const LINKS_NAMED: usize = 8;

/// A gameplay event's place in [`Agenda::heard`], which keeps jobs small.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Heard(pub u32);

#[derive(Clone, Copy, Debug)]
pub(crate) enum Job {
    Begin(Serial),
    Open(Opening),
    Signal(Serial, Signal),
    Ended(Serial),
    Passive(AbilityId),
    Deliver(Heard),
    Turn(Heard),
    Trigger { event: Heard, from_rank: u32, taken: bool },
    TagGained { tag: Tag, from_rank: u32 },
    TagLost(Tag),
    Resume(Serial),
    MontageInterrupted(Serial),
    Ring(Serial),
    Depart,
}

#[derive(Clone, Copy, Debug)]
struct Queued {
    actor: ActorId,
    job: Job,
    cause: Cause,
    depth: u32,
}

/// Between commands it is empty.
#[derive(Debug, Default)]
pub(crate) struct Agenda {
    /// The next job is last.
    stack: Vec<Queued>,
    /// What the job at hand has queued, in order.
    fresh: Vec<Queued>,
    /// Actors whose watched conditions must be read again.
    pub unsettled: Vec<ActorId>,
    /// Those that are being read.
    pub round: Vec<ActorId>,
    pub heard: Vec<GameplayEvent>,
    /// What led to the job at hand.
    path: Vec<Cause>,
    work: u32,
    cut: bool,
}

clone_in_place!(Agenda { stack, fresh, unsettled, round, heard, path, work, cut });

impl Agenda {
    /// Whether the job at hand has set nothing off.
    #[inline]
    pub fn is_quiet(&self) -> bool {
        self.fresh.is_empty() && self.unsettled.is_empty()
    }

    /// Counts a piece of work, and says whether the chain is past this multiple of its limits.
    #[inline]
    pub fn is_exhausted(&mut self, allowance: u32) -> bool {
        self.work += 1;
        self.path.len() as u32 > allowance * limits::CHAIN_DEPTH
            || self.work > allowance * limits::CHAIN_WORK
    }
}

impl Stage {
    #[inline(always)]
    pub fn queue(&mut self, actor: ActorId, job: Job) {
        let depth = self.agenda.path.len() as u32;
        push_with(&mut self.agenda.fresh, || Queued { actor, job, cause: self.cause, depth });
    }
}

impl Context<'_> {
    #[inline(always)]
    pub(crate) fn queue(&mut self, actor: ActorId, job: Job) {
        self.state.stage.queue(actor, job);
    }

    /// Goes on with the job at hand once all that it has set off, or will, has run.
    #[inline]
    pub(crate) fn continue_with(&mut self, actor: ActorId, job: Job) {
        let agenda = &mut self.state.stage.agenda;
        let depth = agenda.path.len().saturating_sub(1) as u32;
        agenda.stack.push(Queued { actor, job, cause: self.state.stage.cause, depth });
    }

    #[inline]
    pub(crate) fn unsettle(&mut self, actor: ActorId) {
        self.state.stage.agenda.unsettled.push(actor);
    }

    /// Runs everything that a command or a timer has set off.
    #[inline]
    pub(crate) fn settle(&mut self) {
        if !self.state.stage.agenda.is_quiet() {
            self.work_off();
        }
        self.state.stage.cause = Cause::Outside;
        self.state.stage.agenda.cut = false;
    }

    fn work_off(&mut self) {
        self.refresh_watchers();
        // One command may reach any number of actors, so each job that it queued has its own limits.
        let mut roots = self.state.stage.agenda.fresh.len();
        loop {
            let agenda = &mut self.state.stage.agenda;
            while let [_, .., last] = agenda.fresh[..] {
                agenda.stack.push(last);
                agenda.fresh.pop();
            }
            let next = if agenda.fresh.is_empty() { &mut agenda.stack } else { &mut agenda.fresh };
            let Some(Queued { actor, job, cause, depth }) = next.pop() else { break };
            if agenda.stack.len() < roots {
                (roots, agenda.work) = (agenda.stack.len(), 0);
            }
            agenda.path.truncate(depth as usize);
            agenda.path.push(cause);
            self.state.stage.cause = cause;
            self.perform(actor, job);
            self.refresh_watchers();
        }
        let agenda = &mut self.state.stage.agenda;
        agenda.heard.clear();
        agenda.path.clear();
        agenda.work = 0;
    }

    #[inline(always)]
    fn perform(&mut self, actor: ActorId, job: Job) {
        // Scripts stop at the limit. The rest gets as much again, so that a death at the end still counts.
        let exhausted = self.state.stage.agenda.is_exhausted(2);
        if exhausted {
            self.cut_chain(actor);
        }
        match job {
            Job::Ended(run) => self.conclude(actor, run),
            Job::Depart => self.depart(actor),
            Job::Open(opening) => self.resume_opening(actor, opening),
            Job::Resume(task) => self.resume(actor, task),
            Job::MontageInterrupted(montage) => self.interrupt_montage_waits(actor, montage),
            Job::TagLost(tag) => self.end_triggered_by(actor, tag),
            Job::Begin(run) if exhausted => self.end_run(actor, run, EndReason::Faulted),
            Job::Ring(alarm) if exhausted => self.disarm(actor, |set| set.serial == alarm),
            _ if exhausted => {}
            Job::Begin(run) => self.begin(actor, run),
            Job::Signal(run, signal) => self.signal(actor, run, signal),
            Job::Passive(ability) => self.start_passive(actor, ability),
            Job::Deliver(event) => self.deliver(actor, event),
            Job::Turn(event) => self.play_turn(actor, event),
            Job::Trigger { event, from_rank, taken } => {
                self.trigger_by_event(actor, event, from_rank, taken)
            }
            Job::TagGained { tag, from_rank } => self.trigger_by_tag(actor, tag, from_rank),
            Job::Ring(alarm) => self.ring(actor, alarm),
        }
    }

    /// Reports a runaway chain, once.
    #[cold]
    pub(crate) fn cut_chain(&mut self, actor: ActorId) {
        if std::mem::replace(&mut self.state.stage.agenda.cut, true) {
            return;
        }
        let mut links = Vec::new();
        for &cause in self.state.stage.agenda.path.iter().chain([&self.state.stage.cause]).rev() {
            if cause != Cause::Outside && !links.contains(&cause) && links.len() < LINKS_NAMED {
                links.insert(0, cause);
            }
        }
        self.fault(actor, Fault::Runaway(links));
    }
}
