//! Making a world from a save. It is built apart and audited, so a bad save changes nothing.

use std::cell::RefCell;
use std::sync::Arc;

use super::{Dropped, Loss, Save, SaveError, Saved};
use crate::actor::{Actor, Presence};
use crate::plain::Plain;
use crate::read::{Relocation, Session};
use crate::world::Watch;
use crate::{
    ActorId, Context, Diagnostics, EventKind, EventKinds, Library, Node, Owner, Time, World,
};

impl Save {
    fn node(&self) -> Result<Node, SaveError> {
        Ok(self.0.to_node("<save>").map_err(Diagnostics::from)?)
    }
}

/// Reads a part of a save. A name that is gone is listed, and becomes an id that no table has.
fn read<T: serde::de::DeserializeOwned>(
    library: &Library,
    node: &Node,
    relocation: Relocation,
    dropped: &mut Dropped,
) -> Result<T, SaveError> {
    let missing = RefCell::default();
    let mut session = Session::over(library);
    (session.restoring, session.missing) = (Some(relocation), Some(&missing));
    let value = session.finish(node)?;
    dropped
        .0
        .extend(missing.into_inner().into_iter().map(|(noun, name)| Loss::Name { noun, name }));
    Ok(value)
}

fn damaged(why: impl Into<String>) -> SaveError {
    SaveError::Damaged(why.into())
}

impl World {
    /// A world that continues exactly as the saved one would have.
    ///
    /// If the content has changed, ids are remapped, derived values are worked out again, activations
    /// of changed abilities are cancelled, and whatever could not be kept is listed.
    pub fn load(library: Arc<Library>, save: &Save) -> Result<(Self, Dropped), SaveError> {
        let mut dropped = Dropped::default();
        let Saved::<Actor> { content, world: shared, actors, .. } =
            read(&library, &save.node()?, Relocation::default(), &mut dropped)?;

        // Each place has been handed out, so there are no gaps: a file cannot ask for a huge table.
        let mut places: Vec<usize> =
            actors.keys().chain(&shared.free).map(|id| id.index()).collect();
        places.sort_unstable();
        if !places.iter().copied().eq(1..=places.len())
            || shared.spawned > u64::MAX / 2
            || shared.now == Time::NEVER
        {
            return Err(damaged(
                "its actors do not add up; to add a save of one actor to a world, use `bring`",
            ));
        }
        let mut world = Self::new(library.clone(), shared.seed);
        world.context().listen(shared.listening);
        let state = &mut world.state;
        (state.stage.now, state.spawned, state.globals_numbered) =
            (shared.now, shared.spawned, shared.globals_numbered);
        (state.actors.free, state.actors.highest) = (shared.free, places.len() as u32);
        (state.globals, state.data) = (shared.globals, shared.data);
        state.prune(&library);
        for (id, mut actor) in actors {
            let known = actor.prune(&library);
            state.actors.put(id, actor);
            if !known {
                state.actors.remove(id);
                dropped.0.insert(Loss::Actor(id));
            }
        }

        let mut context = world.context();
        let ids: Vec<ActorId> = context.state.actors.iter().map(|it| it.0).collect();
        ids.iter().for_each(|&id| context.index_actor(id));
        context.view().audit_shapes().map_err(damaged)?;
        ids.iter().for_each(|&id| context.subscribe(id));
        context.index_timers();
        if content.fingerprint != library.fingerprint || !dropped.is_empty() {
            ids.iter().for_each(|&id| context.adapt(id, &content, &mut dropped));
            context.settle();
        }
        world.view().audit().map_err(damaged)?;
        Ok((world, dropped))
    }

    /// Swaps in new content while the world runs. It takes the same path as a save and a load.
    ///
    /// Handles stay valid. Ids do not: look them up again in the new library.
    pub fn reload(&mut self, library: Arc<Library>) -> Result<Dropped, SaveError> {
        let (mut world, dropped) = Self::load(library, &self.view().save())?;
        let carried = self
            .state
            .stage
            .events
            .iter()
            .filter_map(|event| Plain::of(&self.library, event).read(&world.library).ok());
        let carried: Vec<_> = carried.collect();
        world.state.stage.events.edit(|events| drop(events.splice(..0, carried)));
        self.replace_with(world);
        Ok(dropped)
    }

    /// Adds an actor that [`ActorRef::save`](crate::ActorRef::save) saved in any world.
    ///
    /// Its timers go on from the present. Other actors that it knew of count as gone.
    pub fn bring(&mut self, save: &Save) -> Result<(ActorId, Dropped), SaveError> {
        let (library, node, mut dropped) = (self.library.clone(), save.node()?, Dropped::default());
        let first: Saved<serde::de::IgnoredAny> =
            read(&library, &node, Relocation::default(), &mut dropped)?;
        let (Some(&old), 1) = (first.actors.keys().next(), first.actors.len()) else {
            return Err(SaveError::NotOneActor);
        };

        let mut world = self.clone();
        let id = world.state.actors.next_id();
        let relocation =
            Relocation { actor: Some((old, id)), time: Some((first.world.now, self.now())) };
        let Saved::<Actor> { content, mut actors, .. } =
            read(&library, &node, relocation, &mut dropped)?;
        let mut actor =
            actors.remove(&id).filter(|it| !it.is_departed()).ok_or(SaveError::NotOneActor)?;
        if !actor.prune(&library) {
            return Err(SaveError::NotOneActor);
        }
        let (archetype, avatar) = (actor.identity.archetype, actor.avatar);
        world.state.actors.add(actor);

        let mut context = world.context();
        context.index_actor(id);
        context.view().audit_shapes().map_err(damaged)?;
        context.index_timers();
        context.emit(id, EventKinds::LIFECYCLE, || EventKind::Spawned { archetype, reuses: None });
        if let Some(id_of_avatar) = avatar.id {
            context.emit(id, EventKinds::LIFECYCLE, || EventKind::AvatarSpawned {
                avatar: id_of_avatar,
                pose: avatar.pose,
            });
        }
        context.release_holds(id, |hold| matches!(hold.owner, Owner::Global(_)));
        context.top_up_globals(id);
        context.adapt(id, &content, &mut dropped);
        context.settle();
        world.view().audit().map_err(damaged)?;
        self.replace_with(world);
        Ok((id, dropped))
    }
}

impl Context<'_> {
    /// Works out what an actor's state implies, and enters it in the world's indexes.
    fn index_actor(&mut self, id: ActorId) {
        let (library, state) = (self.library, &mut *self.state);
        let Some(actor) = state.actors.unstamped(id) else { return };
        actor.tags = actor.granted_tags(library);
        actor.effects.guarding = actor.guards(library);
        actor.watch = Watch::written_at(state.stage.revision);
        if actor.avatar.id.is_some() {
            state.grid.place(id, actor.avatar.pose.position);
        }
        state.parties.move_member(id, None, actor.identity.party.filter(|_| !actor.is_departed()));
        if actor.identity.presence == Presence::Pooled {
            state.pool.insert((actor.identity.archetype, id));
        }
    }
}
