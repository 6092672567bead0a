//! The start of a lasting effect, once nothing can refuse it any more.

use gas_tags::TagSet;

use super::application::Lasting;
use super::{ActiveEffect, Details, EffectDef, EffectHandle, EffectSpec};
use crate::list::push_with;
use crate::world::Due;
use crate::{ActorId, Context, EventKinds, Sections, Time};

/// What an effect starts with.
#[derive(Clone, Copy)]
pub(super) struct Outset<'a> {
    pub def: &'a EffectDef,
    pub spec: &'a EffectSpec,
    pub lasting: &'a Lasting,
    /// Its own, with the spec's.
    pub tags: &'a TagSet,
    /// Whether `active_while` holds.
    pub is_active: bool,
}

impl Context<'_> {
    #[inline(never)]
    pub(super) fn start_effect(
        &mut self,
        actor: ActorId,
        Outset { def, spec, lasting, tags, is_active }: Outset<'_>,
        details: Option<Box<Details>>,
    ) -> Option<EffectHandle> {
        let mut holder = self.open(actor)?;
        let now = holder.time_on(def.clock, holder.stage.now);
        let [ends, next_tick] =
            [lasting.duration, lasting.period].map(|it| it.map_or(Time::NEVER, |it| now + it));
        let effects = &mut holder.edit(Sections::EFFECTS).effects;
        let serial = effects.numbered.next();
        push_with(&mut effects.active, || ActiveEffect {
            serial,
            effect: spec.effect,
            source: spec.source,
            level: spec.level,
            stacks: 1,
            inhibited: true,
            started: now,
            ends,
            duration: lasting.duration.unwrap_or_default(),
            next_tick,
            period: lasting.period.unwrap_or_default(),
            details,
        });
        if def.clock.is_none() {
            holder.stage.schedule(actor, next_tick, Due::EffectTick, serial);
            holder.stage.schedule(actor, ends, Due::EffectEnd, serial);
        }
        holder.emit(EventKinds::EFFECTS, || spec.applied(Some(serial)));

        let handle = EffectHandle { actor, serial };
        self.batched(|world| {
            match is_active {
                true => world.switch_on(handle, def, &lasting.terms),
                false => world.report_effect_change(handle),
            }
            world.remove_opposed(actor, def, Some(serial));
        });
        if def.watches {
            self.unsettle(actor);
        }
        self.follow_up(&lasting.follow_ups, tags);
        if def.execute_on_apply && def.period.is_some() {
            self.execute_periodic(handle);
        }
        self.start_effect_steps(handle, def.on_apply);
        Some(handle)
    }
}
