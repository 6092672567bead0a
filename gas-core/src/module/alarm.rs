//! Timers of classes and modules.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Packed, Role};
use crate::ability::Signal;
use crate::actor::{Actor, Serial};
use crate::list::push_sparingly;
use crate::world::{Due, Editor, Job};
use crate::{ActorId, Context, Duration, Owner, Sections, Time, Timer};

/// Something that a module does later, for an actor, on the server. Set it with [`Context::set_alarm`].
pub trait Alarm: Serialize + DeserializeOwned + 'static {
    /// Its name in saves.
    const NAME: &'static str;

    /// Runs when the time has come.
    fn ring(self, world: &mut Context<'_>, actor: ActorId);
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct SetAlarm {
    pub serial: Serial,
    pub at: Time,
    /// Whether it waits for every other timer at its instant, on all actors.
    pub last: bool,
    pub owner: Owner,
    pub wake: Wake,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Wake {
    Class(Timer),
    Module(Packed),
}

impl Context<'_> {
    /// Rings `alarm` after `delay`, unless its owner ends first. It replaces an equal alarm.
    ///
    /// With no delay it rings before the command at hand returns.
    pub fn set_alarm<A: Alarm>(
        &mut self,
        actor: ActorId,
        owner: Owner,
        delay: Duration,
        alarm: &A,
    ) {
        if let Some(packed) = self.pack(actor, alarm) {
            self.arm(actor, owner, delay, false, Wake::Module(packed));
        }
    }

    /// The same, but it rings after every ordinary timer of its instant, on all actors.
    pub fn set_last_alarm<A: Alarm>(
        &mut self,
        actor: ActorId,
        owner: Owner,
        delay: Duration,
        alarm: &A,
    ) {
        if let Some(packed) = self.pack(actor, alarm) {
            self.arm(actor, owner, delay, true, Wake::Module(packed));
        }
    }

    /// Calls off the actor's alarm that equals this one.
    pub fn clear_alarm<A: Alarm>(&mut self, actor: ActorId, alarm: &A) {
        if let Some(wake) = self.pack(actor, alarm).map(Wake::Module) {
            self.disarm(actor, |set| set.wake == wake);
        }
    }

    pub(crate) fn arm(
        &mut self,
        actor: ActorId,
        owner: Owner,
        delay: Duration,
        last: bool,
        wake: Wake,
    ) {
        let server_only = matches!(wake, Wake::Module(_)) && !self.view().is_authority();
        let is_open = |it: &Editor<'_>| !server_only && it.is_live(owner);
        let Some(mut holder) = self.open_present(actor).filter(is_open) else { return };
        let (Actor { scripts, .. }, stage) = holder.edit_on_stage(Sections::SCRIPTS);
        let is_replaced = |set: &SetAlarm| {
            set.wake == wake && (set.owner == owner || matches!(wake, Wake::Module(_)))
        };
        scripts.alarms.retain(|set| !is_replaced(set));
        let (serial, at) = (scripts.alarms_numbered.next(), stage.now + delay.coarse());
        push_sparingly(&mut scripts.alarms, SetAlarm { serial, at, last, owner, wake });
        if delay == Duration::ZERO {
            stage.queue(actor, Job::Ring(serial));
        } else {
            stage.schedule(actor, at, if last { Due::LastAlarm } else { Due::Alarm }, serial);
        }
    }

    pub(crate) fn disarm(&mut self, actor: ActorId, matches: impl Fn(&SetAlarm) -> bool) {
        if self.stored(actor).is_some_and(|it| it.scripts.alarms.iter().any(&matches))
            && let Some(holder) = self.edit(actor, Sections::SCRIPTS)
        {
            holder.scripts.alarms.retain(|set| !matches(set));
        }
    }

    pub(crate) fn ring(&mut self, actor: ActorId, serial: Serial) {
        let Some(holder) = self.edit(actor, Sections::SCRIPTS) else { return };
        let Some(at) = holder.scripts.alarms.iter().position(|set| set.serial == serial) else {
            return;
        };
        let SetAlarm { owner, wake, .. } = holder.scripts.alarms.remove(at);
        match (wake, owner) {
            (Wake::Class(timer), Owner::Activation(run)) => {
                self.signal(actor, run, Signal::Timer(timer))
            }
            (Wake::Class(_), _) => {}
            (Wake::Module(packed), _) => {
                if let Some(Role::Alarm(ring)) = self.library.registry.role(&packed) {
                    ring(&packed, self, actor);
                }
            }
        }
    }
}
