use crate::{ActorId, Time};

/// How handles and times change when a saved actor moves to another world. The default changes nothing.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Relocation {
    /// Its old and its new handle. Every other handle goes stale.
    pub actor: Option<(ActorId, ActorId)>,
    /// The present there and here.
    pub time: Option<(Time, Time)>,
}

impl Relocation {
    pub fn actor(self, id: ActorId) -> ActorId {
        self.actor.map_or(id, |(old, new)| if id == old { new } else { ActorId::default() })
    }

    pub fn time(self, time: Time) -> Time {
        self.time
            .filter(|_| time != Time::NEVER)
            .map_or(time, |(there, here)| here + (time - there) - (there - time))
    }
}
