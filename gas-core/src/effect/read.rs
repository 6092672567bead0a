use gas_tags::TagSet;

use super::{ActiveEffect, EffectDef, EffectHandle};
use crate::formula::{Bindings, Env, Store, Uses};
use crate::{ActorId, ActorRef, Duration, EffectId, Key, Time, View};

/// A running effect, to read. With a `clock`, its times count turns as seconds.
#[derive(Clone, Copy, Debug)]
pub struct EffectRef<'a> {
    pub(crate) holder: ActorRef<'a>,
    pub(crate) active: &'a ActiveEffect,
}

impl<'a> EffectRef<'a> {
    /// Its handle.
    pub fn handle(self) -> EffectHandle {
        EffectHandle { actor: self.holder.id, serial: self.active.serial }
    }

    /// Which effect it is.
    pub fn id(self) -> EffectId {
        self.active.effect
    }

    /// That effect's definition.
    #[inline]
    pub fn def(self) -> &'a EffectDef {
        &self.holder.view.library.effects[self.active.effect]
    }

    /// Who applied it last.
    pub fn source(self) -> Option<ActorId> {
        self.active.source
    }

    /// Its level.
    pub fn level(self) -> f64 {
        self.active.level
    }

    /// Its stacks.
    pub fn stacks(self) -> u32 {
        self.active.stacks
    }

    /// Whether `active_while` has switched it off for now.
    pub fn is_inhibited(self) -> bool {
        self.active.inhibited
    }

    /// Whether its duration and period stand still.
    pub fn is_paused(self) -> bool {
        self.active.is_paused()
    }

    /// When it was first applied.
    pub fn started(self) -> Time {
        self.active.started
    }

    /// When its time runs out, or its last stack's. `None` for an infinite effect.
    pub fn ends(self) -> Option<Time> {
        self.remaining().map(|remaining| self.now() + remaining)
    }

    /// The time until [`ends`](Self::ends).
    pub fn remaining(self) -> Option<Duration> {
        let details = self.active.details();
        let ends = details.later_ends.last().copied().unwrap_or(self.active.ends);
        (ends != Time::NEVER).then(|| ends - details.paused_at.unwrap_or(self.now()))
    }

    /// The length of its latest application, for a progress bar.
    pub fn duration(self) -> Option<Duration> {
        self.remaining().map(|_| self.active.duration)
    }

    /// One of its variables.
    pub fn var(self, name: Key) -> Option<f64> {
        self.active.details().vars.get(name)
    }

    /// Its own tags, with those that its spec added.
    #[inline]
    pub fn tags(self) -> &'a TagSet {
        Some(&self.active.details().tags)
            .filter(|tags| !tags.is_empty())
            .unwrap_or(&self.def().tags)
    }

    #[inline]
    pub(crate) fn now(self) -> Time {
        self.holder.actor.time_on(self.def().clock, self.holder.now())
    }

    /// The stacks that its modifiers are scaled by.
    #[inline]
    pub(super) fn weight(self) -> u32 {
        self.def().weight(self.active.stacks)
    }

    /// What its formulas read.
    #[inline(always)]
    pub(crate) fn env(self) -> Env<'a> {
        let (view, owner, active) = (self.holder.view, self.holder.id, self.active);
        let bindings = Bindings {
            source: active.source,
            target: Some(owner),
            instigator: active.source,
            level: active.level,
            stacks: active.stacks,
            store: Store::Effect(active.serial),
            // So that `elapsed` counts on the effect's own clock.
            ..Bindings::of(owner, view.now() - (self.now() - active.started))
        };
        let env =
            Env { params: &active.details().params, tags: self.tags(), ..Env::new(view, bindings) };
        if self.def().uses.contains(Uses::RANDOM) {
            let stream = u64::from(active.serial.0) << 32 | u64::from(active.details().draws);
            env.dice.set(self.holder.actor.identity.dice.branch(stream));
        }
        env
    }
}

impl EffectDef {
    #[inline]
    pub(super) fn weight(&self, stacks: u32) -> u32 {
        if self.stacking.as_ref().is_some_and(|it| it.scales()) { stacks } else { 1 }
    }
}

impl<'a> ActorRef<'a> {
    /// Its running effects, oldest first.
    #[inline]
    pub fn effects(self) -> impl DoubleEndedIterator<Item = EffectRef<'a>> + Clone {
        self.actor.effects.active.iter().map(move |active| EffectRef { holder: self, active })
    }

    /// Its running instances of one effect.
    pub fn instances(self, effect: EffectId) -> impl DoubleEndedIterator<Item = EffectRef<'a>> {
        self.effects().filter(move |it| it.id() == effect)
    }
}

impl<'a> View<'a> {
    /// A running effect, or `None` once it has ended.
    #[inline]
    pub fn effect(self, handle: EffectHandle) -> Option<EffectRef<'a>> {
        let holder = self.actor(handle.actor).ok()?;
        Some(EffectRef { holder, active: holder.actor.effects.get(handle.serial)? })
    }
}
