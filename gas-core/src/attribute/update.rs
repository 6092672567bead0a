//! Writing a base, and working out what follows from it.

use std::cmp::Reverse;

use super::{AttributeChange, AttributeDef, Bounds, Ceiling, OnMaxChange, Origin, Slot};
use crate::effect::{FollowUps, Intercepted, Passing};
use crate::formula::{Bindings, DUST, Env, finite};
use crate::list::search;
use crate::world::{Editor, clone_in_place};
use crate::{
    ActorId, ActorRef, AttributeId, Cause, CommandError, Context, Fault, FormulaError, Sections,
    limits,
};

impl ActorRef<'_> {
    /// An attribute's current value, or `None` when the actor does not have it.
    #[inline]
    pub fn attribute(self, attribute: AttributeId) -> Option<f64> {
        self.actor.attributes.get(attribute).map(|slot| slot.current)
    }

    /// An attribute's value before lasting modifiers.
    #[inline]
    pub fn base(self, attribute: AttributeId) -> Option<f64> {
        self.actor.attributes.get(attribute).map(|slot| slot.base)
    }

    /// Each attribute that it has, with its current value.
    pub fn attributes(self) -> impl Iterator<Item = (AttributeId, f64)> {
        self.actor.attributes.slots.iter().map(|slot| (slot.attribute, slot.current))
    }

    pub(crate) fn env(&self) -> Env<'_> {
        Env::new(self.view, Bindings::of(self.id, self.view.now()))
    }

    /// The base that was asked for as derivation, a changed maximum and hooks leave it, and the bounds.
    #[inline]
    fn rebased(
        &self,
        def: &AttributeDef,
        slot: &Slot,
        mut base: f64,
    ) -> Result<(f64, Bounds), FormulaError> {
        let bounds = self.bounds(def)?;
        if let Some(derived) = &def.derived {
            base = self.number(derived)?;
        } else if slot.max != bounds.max
            && let Some((old, new)) = slot.max.get().zip(bounds.max.get())
        {
            base = match def.on_max_change {
                OnMaxChange::KeepRatio if old.abs() > DUST => finite(base * new / old)?,
                OnMaxChange::KeepRatio => new,
                OnMaxChange::KeepMissing => finite(base + (new - old))?,
                OnMaxChange::KeepValue => base,
            };
        }
        Ok((self.limited(def, slot, base)?, bounds))
    }

    #[inline]
    fn limited(self, def: &AttributeDef, slot: &Slot, base: f64) -> Result<f64, FormulaError> {
        let hooks = def.hooks.iter().map(|&hook| &self.view.library.registry.attribute_hooks[hook]);
        finite(hooks.fold(base, |base, hook| hook.limit(self, slot.attribute, slot.base, base)))
    }
}

impl Context<'_> {
    /// Sets an attribute's base, within its bounds. Interceptors do not see it.
    pub fn set_base(
        &mut self,
        actor: ActorId,
        attribute: AttributeId,
        base: f64,
        origin: Origin<'_>,
    ) -> Result<(), CommandError> {
        self.writable(actor, attribute, base)?;
        self.write_base(actor, attribute, base, origin);
        Ok(())
    }

    /// Adds to an attribute's base, by way of the instigator's and the actor's interceptors.
    pub fn add_to_base(
        &mut self,
        actor: ActorId,
        attribute: AttributeId,
        amount: f64,
        origin: Origin<'_>,
    ) -> Result<(), CommandError> {
        let base = self.writable(actor, attribute, amount)?;
        if !self.library.attributes[attribute].intercepted {
            self.write_base(actor, attribute, finite(base + amount)?, origin);
            return Ok(());
        }
        let (mut tags, mut follow_ups) = (origin.tags.clone(), FollowUps::new());
        let passing =
            Passing { what: Intercepted::Attribute(attribute), from: origin.instigator, to: actor };
        let amount = self.view().intercept(passing, amount, &mut tags, &mut follow_ups)?;
        self.write_base(actor, attribute, finite(base + amount)?, Origin { tags: &tags, ..origin });
        self.follow_up(&follow_ups, &tags);
        Ok(())
    }

    fn writable(
        &self,
        actor: ActorId,
        attribute: AttributeId,
        value: f64,
    ) -> Result<f64, CommandError> {
        finite(value)?;
        let base = self
            .actor(actor)?
            .base(attribute)
            .filter(|_| self.library.attributes[attribute].derived.is_none());
        base.ok_or(CommandError::NoSuchAttribute(attribute))
    }

    pub(crate) fn write_base(
        &mut self,
        actor: ActorId,
        attribute: AttributeId,
        base: f64,
        origin: Origin<'_>,
    ) {
        if self.state.stage.batch.depth == 0 && !self.library.attributes[attribute].meta {
            self.recompute(actor, attribute, Some(base), origin);
        } else {
            self.hand_over(actor, attribute, base, origin);
        }
    }

    /// Passes a base on to a meta attribute's hooks, or to the end of the batch.
    #[inline(never)]
    fn hand_over(&mut self, actor: ActorId, attribute: AttributeId, base: f64, origin: Origin<'_>) {
        let def = &self.library.attributes[attribute];
        let Ok(holder) = self.actor(actor) else { return };
        if def.meta {
            match holder.bounds(def).map(|bounds| bounds.clamp(base)) {
                Ok(new) if new.abs() > DUST => self
                    .run_hooks(def, &AttributeChange { actor, attribute, old: 0.0, new, origin }),
                Ok(_) => {}
                Err(error) => self.fault(actor, Fault::Attribute(attribute, error)),
            }
        } else if let Some(Ok(base)) =
            holder.actor.attributes.get(attribute).map(|slot| holder.limited(def, slot, base))
        {
            if let Some(slot) = self
                .edit(actor, Sections::ATTRIBUTES)
                .and_then(|it| it.attributes.get_mut(attribute))
            {
                slot.base = base;
            }
            self.mark_stale(actor, attribute, origin.instigator);
        }
    }

    /// Works out the upper bounds, which a client is not sent, without applying them.
    pub(crate) fn remember_bounds(&mut self, actor: ActorId) {
        for at in 0..self.stored(actor).map_or(0, |it| it.attributes.slots.len()) {
            let Ok(holder) = self.actor(actor) else { return };
            let max = holder
                .bounds(&self.library.attributes[holder.actor.attributes.slots[at].attribute])
                .map_or(Ceiling::NONE, |it| it.max);
            self.state
                .actors
                .unstamped(actor)
                .into_iter()
                .for_each(|it| it.attributes.slots[at].max = max);
        }
    }

    /// Runs `change`, and works attributes out once, at its end.
    #[inline(always)]
    pub fn batched<T>(&mut self, change: impl FnOnce(&mut Self) -> T) -> T {
        self.state.stage.batch.depth += 1;
        let result = change(self);
        self.state.stage.batch.depth -= 1;
        self.flush_attributes();
        result
    }

    pub(crate) fn mark_stale(
        &mut self,
        actor: ActorId,
        attribute: AttributeId,
        instigator: Option<ActorId>,
    ) {
        let (stage, rank) = (&mut self.state.stage, self.library.attributes[attribute].rank);
        stage.batch.note((actor, rank, attribute), instigator, stage.cause);
    }

    #[inline(always)]
    pub(crate) fn flush_attributes(&mut self) {
        let batch = &self.state.stage.batch;
        if !batch.stale.is_empty() && batch.depth == 0 && !batch.flushing {
            self.recompute_stale();
        }
    }

    fn recompute_stale(&mut self) {
        self.state.stage.batch.flushing = true;
        let outer = self.state.stage.cause;
        while let Some((Reverse((actor, _, attribute)), instigator, cause)) =
            self.state.stage.batch.stale.pop()
        {
            self.state.stage.cause = cause;
            self.recompute(actor, attribute, None, Origin::by(instigator));
        }
        self.state.stage.cause = outer;
        self.state.stage.batch.flushing = false;
    }

    #[inline(always)]
    fn recompute(
        &mut self,
        actor: ActorId,
        attribute: AttributeId,
        base: Option<f64>,
        origin: Origin<'_>,
    ) {
        if let Some(mut holder) = self.open_present(actor)
            && let Some(write) = holder.prepare(attribute, |before| base.unwrap_or(before))
        {
            if holder.store(write, origin.instigator) {
                self.flush_attributes();
            }
        } else {
            self.recompute_in_world(actor, attribute, base, origin);
        }
    }

    /// With formulas for bounds, and with those that follow the attribute and its hooks.
    #[inline(never)]
    fn recompute_in_world(
        &mut self,
        actor: ActorId,
        attribute: AttributeId,
        base: Option<f64>,
        origin: Origin<'_>,
    ) {
        let def = &self.library.attributes[attribute];
        if def.reads_secrets && !self.view().is_authority() {
            return;
        }
        let Ok(holder) = self.actor(actor) else { return };
        let attributes = &holder.actor.attributes;
        let Some(at) = attributes.position(attribute) else { return };
        let before = &attributes.slots[at];
        let rebased = holder.rebased(def, before, base.unwrap_or(before.base));
        let settled =
            rebased.and_then(|(base, it)| Ok((attributes.settled(at, base, &it)?, it.max)));
        let (write, max) = match settled {
            Ok((it, max))
                if (it.base, it.current, max) == (before.base, before.current, before.max) =>
            {
                return;
            }
            Ok(settled) => settled,
            Err(error) => return self.fault(actor, Fault::Attribute(attribute, error)),
        };
        let (old, new, instigator) = (before.current, write.current, origin.instigator);
        if let Some(mut holder) = self.open(actor) {
            holder.edit(Sections::ATTRIBUTES).attributes.slots[at].max = max;
            holder.store(write, instigator);
        }
        def.dependents.iter().for_each(|&dependent| self.mark_stale(actor, dependent, instigator));
        self.flush_attributes();
        if !def.hooks.is_empty() && old != new {
            self.run_hooks(def, &AttributeChange { actor, attribute, old, new, origin });
        }
    }

    #[inline(never)]
    fn run_hooks(&mut self, def: &AttributeDef, change: &AttributeChange<'_>) {
        if self.state.stage.batch.hooks_running >= limits::HOOK_DEPTH {
            return self.cut_chain(change.actor);
        }
        self.state.stage.batch.hooks_running += 1;
        // What a hook writes is worked out at once, also when this change is part of a flush.
        let flushing = std::mem::take(&mut self.state.stage.batch.flushing);
        let hooks = &self.library.registry.attribute_hooks;
        def.hooks.iter().for_each(|&hook| hooks[hook].changed(self, change));
        self.state.stage.batch.flushing = flushing;
        self.state.stage.batch.hooks_running -= 1;
    }
}

impl Editor<'_> {
    /// Notes that an attribute must be worked out again.
    #[inline]
    pub fn mark_stale(&mut self, attribute: AttributeId, instigator: Option<ActorId>) {
        let rank = self.library.attributes[attribute].rank;
        self.stage.batch.note((self.id, rank, attribute), instigator, self.stage.cause);
    }
}

type StaleAttribute = (Reverse<(ActorId, u32, AttributeId)>, Option<ActorId>, Cause);

/// Attribute work that is put off until a batch ends. Between commands there is none.
#[derive(Debug, Default)]
pub(crate) struct Batch {
    pub depth: u32,
    stale: Vec<StaleAttribute>,
    flushing: bool,
    hooks_running: u32,
}

clone_in_place!(Batch { depth, stale, flushing, hooks_running });

impl Batch {
    /// Whether a write would be worked out at once, and with nothing else.
    #[inline(always)]
    pub fn is_idle(&self) -> bool {
        self.depth == 0 && self.stale.is_empty()
    }

    #[inline]
    fn note(
        &mut self,
        key: (ActorId, u32, AttributeId),
        instigator: Option<ActorId>,
        cause: Cause,
    ) {
        // Sorted from last to first, so that the next one is popped off the end.
        let (key, stale) = (Reverse(key), &mut self.stale);
        match search(stale, key, |it| it.0) {
            Ok(at) => stale[at] = (key, instigator.or(stale[at].1), cause),
            Err(at) => stale.insert(at, (key, instigator, cause)),
        }
    }
}
