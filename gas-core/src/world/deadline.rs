//! An entry of the timer queue, and the order in which timers fire.

use std::cmp::Ordering;

use crate::{ActorId, Serial, Time};

/// What is due. At one instant, an actor's timers fire in this order, and then oldest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Due {
    Cooldown,
    EffectTick,
    EffectEnd,
    Task,
    Alarm,
    Montage,
    Input,
    /// After every other timer at its instant, on all actors.
    LastAlarm,
}

/// They are sorted far more often than they are read, so all that breaks a tie is one number.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Deadline {
    pub at: Time,
    /// From the top: 1 bit for "last", 28 for the actor's index, 3 for what is due, 32 for its serial.
    tie: u64,
    actor: ActorId,
}

impl Deadline {
    #[inline]
    pub fn new(actor: ActorId, at: Time, due: Due, serial: Serial) -> Self {
        let rank =
            u64::from(due == Due::LastAlarm) << 31 | (actor.index() as u64) << 3 | due as u64;
        Self { at, tie: rank << 32 | u64::from(serial.0), actor }
    }

    #[inline]
    pub fn actor(self) -> ActorId {
        self.actor
    }

    #[inline]
    pub fn due(self) -> Due {
        match (self.tie >> 32) % 8 {
            0 => Due::Cooldown,
            1 => Due::EffectTick,
            2 => Due::EffectEnd,
            3 => Due::Task,
            4 => Due::Alarm,
            5 => Due::Montage,
            6 => Due::Input,
            _ => Due::LastAlarm,
        }
    }

    #[inline]
    pub fn serial(self) -> Serial {
        Serial(self.tie as u32)
    }

    #[inline]
    fn key(&self) -> u128 {
        u128::from((self.at - Time::START).units()) << 64 | u128::from(self.tie)
    }
}

impl PartialEq for Deadline {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Deadline {}

impl PartialOrd for Deadline {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }

    #[inline]
    fn lt(&self, other: &Self) -> bool {
        self.key() < other.key()
    }

    #[inline]
    fn le(&self, other: &Self) -> bool {
        self.key() <= other.key()
    }
}

impl Ord for Deadline {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.key().cmp(&other.key())
    }
}

#[cfg(test)]
mod tests {
    use super::Due::*;
    use super::*;

    #[test]
    fn ties_go_by_actor_then_kind_then_serial_and_last_alarms_after_all() {
        let actors = [[1, 7], [2, 0], [1_000_000, 3]].map(ActorId::from_parts);
        let ordinary = [Cooldown, EffectTick, EffectEnd, Task, Alarm, Montage, Input];
        let mut in_order = Vec::new();
        for kinds in [&ordinary[..], &[LastAlarm]] {
            for actor in actors {
                for &due in kinds {
                    for serial in [0, 1, u32::MAX].map(Serial) {
                        let made = Deadline::new(actor, Time::START, due, serial);
                        assert_eq!((made.actor(), made.due(), made.serial()), (actor, due, serial));
                        in_order.push(made);
                    }
                }
            }
        }
        assert!(in_order.is_sorted_by(|a, b| a < b));
    }
}
