//! Step lists: the body of a `Script` ability, and what effects and classes hang on their moments.

mod act;
mod custom;
mod flow;
mod opening;
mod request;
mod runner;
mod select;
mod step;
mod task;
mod vars;
mod wait;

use gas_tags::Tag;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

pub use custom::CustomStep;
pub(crate) use custom::StepEntry;
pub(crate) use opening::Opening;
pub use request::{RequestId, TargetData};
pub(crate) use step::{Answerer, Step};
pub use step::{Steps, Who};
pub(crate) use task::Start;

use crate::library::BlockId;
use crate::list::find_serial;
use crate::module::SetAlarm;
use crate::world::clone_in_place;
use crate::{ActorId, Cause, Key, Library, Owner, Scope, Serial, Time};

/// An actor's running step lists and its modules' timers.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Scripts {
    /// Oldest first, and so sorted by serial.
    pub tasks: Vec<Task>,
    pub alarms: Vec<SetAlarm>,
    pub numbered: Serial,
    /// Apart from the rest, so that the server's own timers change nothing that a client sees.
    pub alarms_numbered: Serial,
}

clone_in_place!(Scripts { tasks, alarms, numbered, alarms_numbered });

impl Scripts {
    #[inline(always)]
    fn position(&self, serial: Serial) -> Option<usize> {
        find_serial(&self.tasks, serial, |task| task.serial)
    }

    #[inline(always)]
    pub fn task(&self, serial: Serial) -> Option<&Task> {
        self.tasks.get(self.position(serial)?)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct TaskId {
    actor: ActorId,
    serial: Serial,
}

/// A step list on its way: where it has come to, and what it is waiting for.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Task {
    pub serial: Serial,
    /// The first task of its script. They share variables, and `End` stops them all.
    pub family: Serial,
    pub role: Role,
    pub owner: Owner,
    pub bond: Bond,
    pub scope: Scope,
    /// The source of the effects that it applies.
    pub agent: Option<ActorId>,
    pub cause: Cause,
    /// Innermost last.
    pub frames: SmallVec<[Frame; 2]>,
    pub wait: Wait,
    pub deadline: Time,
}

clone_in_place!(Task {
    serial,
    family,
    role,
    owner,
    bond,
    scope,
    agent,
    cause,
    frames,
    wait,
    deadline
});

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Role {
    Steps,
    /// An activation, which ends with it.
    Body(Serial),
    /// Part of this task's `Race` or `All`.
    Branch(Serial),
    /// `on_result` of this task's request.
    Result(Serial),
    /// Only holds a detached request open.
    Request,
}

/// How closely a task is tied to its owner.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Bond {
    /// It stops the moment that its owner ends.
    Strict,
    /// It goes on up to its next wait.
    Loose,
    /// It outlives even its actor.
    Detached,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Frame {
    pub block: BlockId,
    pub next: u32,
    pub kind: FrameKind,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum FrameKind {
    Once,
    Repeat {
        times: Option<u32>,
        round: u32,
        outer_index: u32,
    },
    /// The actors still to come are in reverse.
    Each {
        rest: Vec<ActorId>,
        outer_target: Option<ActorId>,
        outer_index: u32,
    },
    With(Serial),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Wait {
    /// Its next step is on the agenda.
    Nothing,
    Time,
    Until,
    Event(Tag),
    Press(Tag),
    Release(Tag),
    /// A point in the montage with this number.
    Montage(Serial),
    Request {
        request: Serial,
        name: Key,
    },
    /// This many more branches.
    Branches(u32),
}

impl Task {
    /// The step that it took last, and so the one that it is waiting in.
    fn current<'a>(&self, library: &'a Library) -> Option<&'a Step> {
        self.frames.last()?.current(library)
    }
}

impl Frame {
    fn current<'a>(&self, library: &'a Library) -> Option<&'a Step> {
        library.blocks.get(self.block)?.get(self.next.checked_sub(1)? as usize)
    }
}
