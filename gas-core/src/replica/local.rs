//! `LocalOnly` abilities. They run in a small world of their own, which no correction touches.

use std::sync::Arc;

use gas_tags::TagCounts;

use super::Machine;
use crate::ability::Pool;
use crate::actor::{Actor, Held, Hold};
use crate::world::Watch;
use crate::{
    AbilityId, ActorId, ActorRef, Command, EndReason, Event, Library, NetPolicy, Owner, Reason,
    Sections, Time, World,
};

pub(super) struct Local {
    world: World,
    own: ActorId,
    /// The tags that were copied in from the predicted actor.
    borrowed: TagCounts,
}

fn is_local(library: &Library, ability: AbilityId) -> bool {
    library.abilities[ability].net() == NetPolicy::LocalOnly
}

/// The local world does not have the other running abilities, so it cannot tell by itself.
fn is_blocked(predicted: ActorRef<'_>, ability: AbilityId) -> bool {
    let by_another = |reason: &Reason| matches!(*reason, Reason::BlockedByAbility { ability, .. } | Reason::Group(ability) if !is_local(predicted.view.library, ability));
    predicted.can_activate(ability).is_err_and(|refusal| refusal.reasons().iter().any(by_another))
}

impl Local {
    /// `None` when the content has no such ability.
    pub fn new(library: &Arc<Library>, own: ActorId, actor: &Actor, now: Time) -> Option<Self> {
        library.all().find(|&ability| is_local(library, ability))?;
        let mut world = World::new(library.clone(), 0);
        (world.state.stage.machine, world.state.stage.now) = (Machine::Cosmetic(own), now);
        world.state.actors.put(own, Actor::new(actor.identity.clone(), Watch::default()));
        Some(Self { world, own, borrowed: TagCounts::default() })
    }

    /// Passes on input that is for a local ability, and gameplay events. There is nobody else to aim at.
    pub fn execute(&mut self, predicted: ActorRef<'_>, command: &Command) {
        let library = predicted.view.library;
        let _ = match *command {
            Command::Press { input, .. }
                if predicted
                    .bound_to(input)
                    .is_some_and(|it| !is_local(library, it) || is_blocked(predicted, it)) =>
            {
                return;
            }
            Command::Press { who, input, .. } => {
                self.world.execute(&Command::Press { who, input, target: None, aim: None })
            }
            Command::Release { .. } | Command::Answer { .. } | Command::Send { .. } => {
                self.world.execute(command)
            }
            _ => return,
        };
    }

    /// Cancels what gives way to an ability that has started elsewhere.
    pub fn make_way_for(&mut self, started: AbilityId) {
        let mut world = self.world.context();
        if let Some(started) = world.library.ability(started) {
            world.cancel_where(self.own, |_, running| started.displaces(running));
            world.settle();
        }
    }

    /// Catches up with the predicted actor's time, attributes, tags and grants.
    pub fn follow(&mut self, predicted: &Actor, now: Time) -> Vec<Event> {
        self.world.advance(now - self.world.now());
        let (own, mut world) = (self.own, self.world.context());
        let library = world.library;
        let Some(actor) = world.edit(own, Sections::ATTRIBUTES) else { return Vec::new() };
        let reborn = actor.identity.life != predicted.identity.life;
        (actor.identity, actor.avatar) = (predicted.identity.clone(), predicted.avatar);
        actor.attributes.slots.clone_from(&predicted.attributes.slots);
        let held = actor.holds.clone();

        for (tag, count) in predicted.tags.iter() {
            (self.borrowed.count_exact(tag)..count).for_each(|_| world.count_tag(own, tag));
        }
        for (tag, count) in self.borrowed.iter() {
            (predicted.tags.count_exact(tag)..count).for_each(|_| world.uncount_tag(own, tag));
        }
        self.borrowed.clone_from(&predicted.tags);

        let offers = predicted
            .holds
            .iter()
            .filter_map(Hold::offer)
            .filter(|it| is_local(library, it.ability));
        let wanted: Vec<Hold> =
            offers.map(|it| Hold { owner: Owner::Actor, held: Held::Ability(it) }).collect();
        world.release_holds(own, |hold| hold.offer().is_some() && !wanted.contains(hold));
        wanted
            .iter()
            .filter(|hold| !held.contains(hold))
            .for_each(|hold| world.acquire(own, hold.owner, hold.held));

        // What a gate, such as death's, would not let start does not go on either.
        let barred = |actor: ActorRef<'_>, ability| {
            library
                .registry
                .gates
                .iter()
                .any(|gate| gate(actor, &library.abilities[ability]).is_some())
        };
        let runs = world
            .actor(own)
            .into_iter()
            .flat_map(|it| it.activations().filter(move |run| barred(it, run.1)));
        runs.collect::<Vec<_>>()
            .into_iter()
            .for_each(|(id, _)| world.end_activation(id, EndReason::Cancelled));
        if reborn {
            world.reset_abilities(own);
            world.start_passive_abilities(own);
        }
        world.settle();
        self.world.take_events()
    }

    /// Adds what is local to the actor that the game reads. Nothing runs on the result.
    pub fn overlay(&self, onto: &mut Actor) {
        let (library, Ok(local)) =
            (&*self.world.library, self.world.actor(self.own).map(|it| it.actor))
        else {
            return;
        };
        for (tag, count) in local.tags.iter() {
            (self.borrowed.count_exact(tag)..count)
                .for_each(|_| onto.tags.add(tag, library.tags(), |_| ()));
        }
        for grant in &local.abilities.grants {
            onto.abilities
                .grant_mut(grant.ability)
                .into_iter()
                .for_each(|it| it.vars = grant.vars.clone());
        }
        onto.abilities.runs.extend(local.abilities.runs.iter().cloned());
        let own_pools = local
            .abilities
            .cooldowns
            .iter()
            .filter(|it| matches!(it.pool, Pool::Own(_)) || it.tagged);
        onto.abilities.cooldowns.splice(..0, own_pools.copied());
        onto.cues.active.extend(&local.cues.active);
        *onto.montage = onto.montage.or(*local.montage);
    }
}
