//! Cooldowns and charges. They are worked out from the time, so an untagged one needs no timer.

use gas_tags::Tag;
use serde::{Deserialize, Serialize};

use super::AbilityDef;
use crate::actor::Actor;
use crate::formula::Env;
use crate::list::push_sparingly;
use crate::world::{Due, Editor};
use crate::{
    AbilityId, ActorId, ActorRef, CommandError, Context, Duration, FormulaError, Sections, Serial,
    Time,
};

/// An ability's cooldown, for a HUD. With a `clock`, its times count turns as seconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cooldown {
    /// The time until it can be used. Zero while it has a charge.
    pub remaining: Duration,
    /// How often it can be used now.
    pub charges: u32,
    /// How many charges it has when full.
    pub capacity: u32,
    /// When the next charge began to come back, and when it will be back.
    pub recharging: Option<(Time, Time)>,
}

/// A change to a running cooldown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum CooldownChange<T = Duration> {
    /// Gives back every charge.
    #[default]
    Reset,
    /// Takes time off, which carries over from one charge to the next.
    Reduce(T),
    /// Gives back one charge.
    Refund,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Pool {
    Own(AbilityId),
    Shared(Tag),
}

/// Charges that are on their way back.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Recharge {
    pub pool: Pool,
    pub clock: Option<Tag>,
    spent: u32,
    capacity: u32,
    next: Time,
    length: Duration,
    /// Whether it holds its shared tag, as it does while no charge is left.
    pub tagged: bool,
}

/// The place of a pool's entry.
#[inline(always)]
fn find(cooldowns: &[Recharge], pool: Pool) -> Option<usize> {
    cooldowns.iter().position(|entry| entry.pool == pool)
}

impl Recharge {
    /// As it is when its clock reads `now`.
    #[inline(always)]
    fn at(mut self, now: Time) -> Self {
        self.catch_up(now);
        self
    }

    #[inline(always)]
    fn catch_up(&mut self, now: Time) {
        match self.spent {
            _ if self.next > now => {}
            0 => {}
            1 => (self.spent, self.next) = (0, self.next + self.length),
            spent => {
                let further = (now - self.next).units() / self.length.units().max(1);
                let back = further.saturating_add(1).min(spent.into()) as u32;
                (self.spent, self.next) = (spent - back, self.next + self.length * back);
            }
        }
    }

    /// With as long to go from `now` as it had from `then`.
    pub fn rebased(self, then: Time, now: Time) -> Self {
        let current = self.at(then);
        Self { next: now + (current.next - then), ..current }
    }

    pub fn deadline(&self) -> Time {
        if self.tagged && self.clock.is_none() { self.next } else { Time::NEVER }
    }
}

impl AbilityDef {
    #[inline]
    fn pool(&self, ability: AbilityId) -> Pool {
        self.cooldown_tag.map_or(Pool::Own(ability), Pool::Shared)
    }

    #[inline]
    pub(super) fn capacity(&self, env: &Env<'_>) -> Result<u32, FormulaError> {
        self.charges.as_ref().map_or(Ok(1), |charges| env.count(charges))
    }
}

impl Actor {
    #[inline(always)]
    pub(super) fn cooldown(
        &self,
        ability: AbilityId,
        def: &AbilityDef,
        capacity: u32,
        now: Time,
    ) -> Cooldown {
        let full = Cooldown { charges: capacity, capacity, ..Cooldown::default() };
        let Some(at) = find(&self.abilities.cooldowns, def.pool(ability)) else { return full };
        let entry = &self.abilities.cooldowns[at];
        let now = self.time_on(entry.clock, now);
        let Recharge { spent, next, length, .. } = entry.at(now);
        if spent == 0 {
            return full;
        }
        let remaining =
            spent.checked_sub(capacity).map_or(Duration::ZERO, |owed| next - now + length * owed);
        Cooldown {
            remaining,
            charges: capacity.saturating_sub(spent),
            capacity,
            recharging: Some((next - length, next)),
        }
    }
}

impl ActorRef<'_> {
    /// An ability's cooldown and charges. They last through revoke and regrant.
    pub fn cooldown(self, ability: AbilityId) -> Cooldown {
        let Some(def) = self.view.library.ability(ability) else { return Cooldown::default() };
        let capacity = def.capacity(&Env::new(self.view, self.bindings_of(ability))).unwrap_or(1);
        self.actor.cooldown(ability, def, capacity, self.now())
    }
}

impl Editor<'_> {
    #[inline(always)]
    pub(super) fn spend_charge(
        &mut self,
        ability: AbilityId,
        def: &AbilityDef,
        length: Duration,
        capacity: u32,
    ) {
        let (pool, clock, now) = (def.pool(ability), def.clock, self.stage.now);
        let next = self.time_on(clock, now) + length;
        let holder = self.edit(Sections::ABILITIES);
        match find(&holder.abilities.cooldowns, pool) {
            None => {
                let fresh =
                    Recharge { pool, clock, spent: 1, capacity, next, length, tagged: false };
                push_sparingly(&mut holder.abilities.cooldowns, fresh);
            }
            Some(at) => {
                let now = holder.time_on(holder.abilities.cooldowns[at].clock, now);
                let entry = &mut holder.abilities.cooldowns[at];
                entry.catch_up(now);
                if entry.spent == 0 {
                    (entry.clock, entry.next) = (clock, next);
                }
                (entry.spent, entry.capacity, entry.length) =
                    (entry.spent.saturating_add(1), capacity, length);
            }
        }
        if def.cooldown_tag.is_some() {
            self.update_cooldown_tags();
        }
    }

    /// Grants and takes back the tags of shared cooldowns.
    fn update_cooldown_tags(&mut self) {
        for at in 0..self.abilities.cooldowns.len() {
            let before = self.edit(Sections::ABILITIES).abilities.cooldowns[at];
            let Pool::Shared(tag) = before.pool else { continue };
            let mut entry = before.at(self.time_on(before.clock, self.stage.now));
            entry.tagged = entry.spent >= entry.capacity.max(1);
            self.edit(Sections::ABILITIES).abilities.cooldowns[at] = entry;
            self.stage.schedule(self.id, entry.deadline(), Due::Cooldown, Serial::default());
            match (before.tagged, entry.tagged) {
                (false, true) => self.count_tag(tag),
                (true, false) => self.uncount_tag(tag),
                _ => {}
            }
        }
    }
}

impl Context<'_> {
    /// Resets, reduces or refunds an ability's cooldown, and so those that share it.
    pub fn change_cooldown(
        &mut self,
        actor: ActorId,
        ability: AbilityId,
        change: CooldownChange,
    ) -> Result<(), CommandError> {
        let pool = self.library.ability(ability).ok_or(CommandError::UnknownId)?.pool(ability);
        let holder = self.actor(actor)?.actor;
        let Some(at) = find(&holder.abilities.cooldowns, pool) else {
            return Ok(());
        };
        let now = holder.time_on(holder.abilities.cooldowns[at].clock, self.now());
        let mut entry = holder.abilities.cooldowns[at].at(now);
        match change {
            CooldownChange::Reset => entry.spent = 0,
            CooldownChange::Refund => entry.spent = entry.spent.saturating_sub(1),
            CooldownChange::Reduce(time) => {
                entry = entry.at(now + time);
                entry.next = entry.next - time;
            }
        }
        if let Some(holder) = self.edit(actor, Sections::ABILITIES) {
            holder.abilities.cooldowns[at] = entry;
        }
        self.update_cooldown_tags(actor);
        Ok(())
    }

    /// Moves a running cooldown to the tag that new content has its ability share.
    pub(crate) fn share_cooldowns(&mut self, actor: ActorId) {
        let library = self.library;
        let Some(holder) = self.edit(actor, Sections::ABILITIES) else { return };
        let cooldowns = &mut holder.abilities.cooldowns;
        for at in 0..cooldowns.len() {
            if let Pool::Own(ability) = cooldowns[at].pool
                && let pool = library.abilities[ability].pool(ability)
                && cooldowns.iter().all(|it| it.pool != pool)
            {
                cooldowns[at].pool = pool;
            }
        }
        self.update_cooldown_tags(actor);
    }

    pub(crate) fn update_cooldown_tags(&mut self, actor: ActorId) {
        self.open(actor).into_iter().for_each(|mut holder| holder.update_cooldown_tags());
    }
}
