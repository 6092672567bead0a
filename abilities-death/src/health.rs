//! Damage and healing, and the report that health has run out.

use gas_core::{
    ActorData, ActorId, ActorRef, AttributeChange, AttributeHook, AttributeId, Context,
    GameplayEvent, Library, Origin, Scope, Tag, Time, Vec3,
};
use serde::{Deserialize, Serialize};

use crate::rules::Rules;
use crate::{Hit, score};

/// The last damaging hit in this life.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LastHit {
    /// Who dealt it.
    pub instigator: Option<ActorId>,
    /// The way that it travelled, from the instigator to the victim, at length one.
    pub direction: Option<Vec3>,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Vitality {
    /// Whether the death event has been sent.
    pub latched: bool,
    /// When an ability that the death event triggered brought health back.
    pub reprieved: Option<Time>,
    pub last_hit: LastHit,
}

impl ActorData for Vitality {
    const NAME: &'static str = "Vitality";
}

/// Hooks health and the shields.
pub(crate) struct Pools;

impl AttributeHook for Pools {
    fn attributes(&self, library: &Library) -> Vec<AttributeId> {
        Rules::of(library)
            .iter()
            .flat_map(|rules| rules.shields.iter().copied().chain([rules.health]))
            .collect()
    }

    fn base_only(&self) -> bool {
        true
    }

    fn limit(&self, actor: ActorRef<'_>, _: AttributeId, old: f64, new: f64) -> f64 {
        let fallen = |rules: &Rules| {
            [rules.tags.downed, rules.tags.dying, rules.tags.dead].iter().any(|&tag| actor.has(tag))
        };
        if new > old && Rules::of(actor.world().library()).is_some_and(fallen) { old } else { new }
    }

    fn changed(&self, world: &mut Context<'_>, change: &AttributeChange<'_>) {
        let Some(rules) =
            Rules::of(world.library()).filter(|rules| change.attribute == rules.health)
        else {
            return;
        };
        if change.new <= 0.0 {
            run_out(world, rules, change, change.old - change.new);
        } else if change.old <= 0.0 {
            let reprieved = world
                .actor(change.actor)
                .is_ok_and(|it| is_answering_death(it, rules))
                .then(|| world.now());
            world.update(change.actor, |vitality: &mut Vitality| {
                (vitality.latched, vitality.reprieved) = (false, reprieved)
            });
        }
    }
}

/// Whether an ability that is not of a death class, but has the same trigger, is running.
fn is_answering_death(actor: ActorRef<'_>, rules: &Rules) -> bool {
    let library = actor.world().library();
    let others = actor.activations().filter(|it| crate::Death::behind(library, it.1).is_none());
    others
        .filter_map(|it| library.ability(it.1))
        .any(|def| def.trigger_events().any(|tag| rules.events.death.matches(tag)))
}

/// Whether this death event has been answered already. One that was sent by hand has no magnitude.
pub(crate) fn is_reprieved(actor: ActorRef<'_>, event: &Scope) -> bool {
    event.magnitude() > 0.0 && actor.data::<Vitality>().reprieved == Some(actor.world().now())
}

/// Hooks the meta attributes.
pub(crate) struct Flows;

impl AttributeHook for Flows {
    fn attributes(&self, library: &Library) -> Vec<AttributeId> {
        Rules::of(library).iter().flat_map(|rules| [rules.damage, rules.healing]).collect()
    }

    fn changed(&self, world: &mut Context<'_>, change: &AttributeChange<'_>) {
        let Some(rules) = Rules::of(world.library()).filter(|_| change.new > 0.0) else { return };
        if change.attribute == rules.damage {
            hit(world, rules, change);
        } else {
            let _ = world.add_to_base(change.actor, rules.health, change.new, change.origin);
        }
    }
}

fn event(tag: Tag, change: &AttributeChange<'_>, magnitude: f64) -> GameplayEvent {
    let Origin { instigator, tags } = change.origin;
    GameplayEvent {
        instigator,
        target: Some(change.actor),
        magnitude,
        tags: tags.clone(),
        ..GameplayEvent::new(tag)
    }
}

fn hit(world: &mut Context<'_>, rules: &Rules, change: &AttributeChange<'_>) {
    let AttributeChange { actor, new: amount, origin, .. } = *change;
    let position = |actor| Some(world.actor(actor).ok()?.position());
    let direction =
        origin.instigator.and_then(|from| (position(actor)? - position(from)?).normalized());
    world.update(actor, |vitality: &mut Vitality| {
        vitality.last_hit = LastHit { instigator: origin.instigator, direction }
    });
    world.report(actor, &Hit { by: origin.instigator, amount });
    // Sent before health drops, so that the hit which downs is not heard while down.
    let _ = world.send(actor, event(rules.events.damage_taken, change, amount));
    if let Some(attacker) = origin.instigator {
        score::note_attacker(world, rules, actor, attacker);
        let _ = world.send(attacker, event(rules.events.damage_dealt, change, amount));
    }

    let mut left = amount;
    for &shield in &rules.shields {
        let absorbed =
            world.actor(actor).ok().and_then(|it| it.base(shield)).unwrap_or_default().min(left);
        if absorbed > 0.0 {
            let _ = world.add_to_base(actor, shield, -absorbed, origin);
            left -= absorbed;
        }
    }
    let health = |world: &Context<'_>| world.actor(actor).ok()?.base(rules.health);
    match health(world) {
        _ if left <= 0.0 => {}
        Some(before) if left < before => {
            drop(world.add_to_base(actor, rules.health, -left, origin))
        }
        Some(_) => {
            // Latched meanwhile, so that the event carries the whole hit and not just the health that was left.
            let latched = set_latch(world, actor, true);
            let _ = world.add_to_base(actor, rules.health, -left, origin);
            set_latch(world, actor, latched);
            if health(world).is_some_and(|after| after <= 0.0) {
                run_out(world, rules, change, amount);
            }
        }
        None => {}
    }
}

/// Returns what it was.
pub(crate) fn set_latch(world: &mut Context<'_>, actor: ActorId, latched: bool) -> bool {
    world.update(actor, |vitality: &mut Vitality| std::mem::replace(&mut vitality.latched, latched))
}

fn run_out(world: &mut Context<'_>, rules: &Rules, change: &AttributeChange<'_>, magnitude: f64) {
    // Death is never predicted.
    if !world.view().is_authority() || set_latch(world, change.actor, true) {
        return;
    }
    let instigator = change.origin.instigator;
    world.update(change.actor, |vitality: &mut Vitality| {
        vitality.reprieved = None;
        if vitality.last_hit.instigator != instigator {
            vitality.last_hit = LastHit { instigator, direction: None };
        }
    });
    let _ = world.send(change.actor, event(rules.events.death, change, magnitude));
    if let Some(attacker) = change.origin.instigator.filter(|&it| it != change.actor) {
        let _ = world.send(attacker, event(rules.events.takedown, change, magnitude));
    }
}

/// For a death that did not come through health, such as the event sent by hand.
pub(crate) fn empty(world: &mut Context<'_>, rules: &Rules, actor: ActorId, by: Option<ActorId>) {
    set_latch(world, actor, true);
    let _ = world.set_base(actor, rules.health, 0.0, Origin::by(by));
}
