use serde::{Deserialize, Serialize};

bitflags::bitflags! {
    /// The parts of an actor. Every write stamps its part as changed.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct Sections: u16 {
        /// Name, team, party, control, life and turn clocks.
        const IDENTITY = 1;
        /// The avatar and its pose.
        const AVATAR = 1 << 1;
        /// Attribute values and lasting modifiers.
        const ATTRIBUTES = 1 << 2;
        /// Tag counts.
        const TAGS = 1 << 3;
        /// Running effects.
        const EFFECTS = 1 << 4;
        /// Granted abilities, activations, cooldowns and input.
        const ABILITIES = 1 << 5;
        /// Who owns which loose tag, grant and scoped effect.
        const HOLDS = 1 << 6;
        /// Running step lists, requests and timers.
        const SCRIPTS = 1 << 7;
        /// Persistent cues.
        const CUES = 1 << 8;
        /// The montage that is playing.
        const MONTAGE = 1 << 9;
        /// Modules' data.
        const DATA = 1 << 10;
    }
}

impl Sections {
    pub(crate) const COUNT: usize = Self::all().bits().count_ones() as usize;
}

/// A point in a world's history of writes. [`World::checkpoint`](crate::World::checkpoint) makes one.
///
/// The default comes before every write.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Revision(pub(crate) u32);
