//! The functions that read the world. They are registered like any module's.

use gas_tags::Tag;

use super::Reads;
use crate::{
    AbilityId, ActorId, ActorRef, Attitude, EffectId, Key, MontageId, Registry, Sections, View,
};

/// A stale handle reads as zero.
fn of<'a, T: Default>(world: View<'a>, who: ActorId, read: impl FnOnce(ActorRef<'a>) -> T) -> T {
    world.actor(who).map(read).unwrap_or_default()
}

pub(crate) fn register_functions(registry: &mut Registry) {
    let [tags, effects, abilities, avatar, cues, montage, identity] = [
        Sections::TAGS,
        Sections::EFFECTS,
        Sections::ABILITIES,
        Sections::AVATAR,
        Sections::CUES,
        Sections::MONTAGE,
        Sections::IDENTITY,
    ]
    .map(Reads::actors);
    registry
        .function("count", tags, |world, (who, tag): (ActorId, Tag)| {
            of(world, who, |it| it.tags().count(tag))
        })
        .function("stacks", effects, |world, (who, effect): (ActorId, EffectId)| {
            of(world, who, |it| {
                it.instances(effect).map(|it| f64::from(it.stacks())).fold(0.0, |a, b| a + b)
            })
        })
        .function("instances", effects, |world, (who, effect): (ActorId, EffectId)| {
            of(world, who, |it| it.instances(effect).count() as u32)
        })
        .function("remaining", Reads::TIME, |world, (who, effect): (ActorId, EffectId)| {
            let longest =
                of(world, who, |it| it.instances(effect).filter_map(|it| it.remaining()).max());
            longest.unwrap_or_default().as_secs()
        })
        .function("active", abilities, |world, (who, ability): (ActorId, AbilityId)| {
            of(world, who, |it| it.is_active(ability))
        })
        .function("granted", abilities, |world, (who, ability): (ActorId, AbilityId)| {
            of(world, who, |it| it.is_granted(ability))
        })
        .function("var", abilities, |world, (who, ability, key): (ActorId, AbilityId, Key)| {
            of(world, who, |it| it.var(ability, key)).unwrap_or_default()
        })
        .function("cooldown", Reads::TIME, |world, (who, ability): (ActorId, AbilityId)| {
            of(world, who, |it| it.cooldown(ability).remaining.as_secs())
        })
        .function("charges", Reads::TIME, |world, (who, ability): (ActorId, AbilityId)| {
            of(world, who, |it| it.cooldown(ability).charges)
        })
        .function("distance", avatar, |world, (a, b): (ActorId, ActorId)| {
            match (world.actor(a), world.actor(b)) {
                (Ok(a), Ok(b)) => a.position().distance(b.position()),
                // Nobody is out of every range.
                _ => f64::from(f32::MAX),
            }
        })
        .function("exists", identity, |world, who: ActorId| world.actor(who).is_ok())
        .function("has_avatar", avatar, |world, who: ActorId| {
            of(world, who, |it| it.avatar().is_some())
        })
        .function("same", Reads::NOTHING, |_, (a, b): (ActorId, ActorId)| a == b)
        .function("friendly", identity, |world, (a, b)| world.attitude(a, b) == Attitude::Friendly)
        .function("hostile", identity, |world, (a, b)| world.attitude(a, b) == Attitude::Hostile)
        .function("cue", cues, |world, (who, tag): (ActorId, Tag)| {
            of(world, who, |it| it.cues().any(|cue| cue.tag.matches(tag)))
        })
        .function("playing", montage, |world, (who, montage): (ActorId, MontageId)| {
            of(world, who, |it| it.montage().is_some_and(|playing| playing.montage == montage))
        });
}
