//! Saves: the whole state by names, so that it loads after the content has changed.

mod adapt;
mod audit;
mod file;
mod prune;
mod restore;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_64;

pub use file::write_atomically;

use crate::actor::Actor;
use crate::library::Kind;
use crate::plain::{Encoder, Plain, Writer};
use crate::{
    ActorId, ActorRef, Diagnostics, EventKinds, Global, Library, Packed, Serial, Time, View,
};

/// The version of the format that this build writes, and the newest that it reads.
const FORMAT: u64 = 1;

/// A world, or one actor, as it was at an instant.
///
/// ```
/// # use gas_core::{Loader, Save, Spawn, World};
/// # let library = Loader::new().text("", r#"(archetypes: { "Crate": () })"#).load()?;
/// # let mut world = World::new(library.clone(), 1);
/// # world.spawn(Spawn::new(library.id("Crate")?))?;
/// let text = world.view().save().to_ron();
///
/// let (loaded, dropped) = World::load(library, &Save::from_ron(&text)?)?;
/// assert!(dropped.is_empty());
/// assert_eq!(loaded.view().digest(), world.view().digest());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Save(Plain);

/// Why a save cannot be read or written. Nothing has changed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SaveError {
    /// A later version of gas wrote it.
    #[error("the save is in format {0}, and this version of gas reads only up to format {FORMAT}")]
    Newer(u64),
    /// It is not a save, or not a whole one.
    #[error("the save is damaged: {0}")]
    Damaged(String),
    /// Its text has mistakes.
    #[error("the save is damaged:\n{0}")]
    Unreadable(#[from] Diagnostics),
    /// It is over [`limits::SAVE_BYTES`](crate::limits::SAVE_BYTES).
    #[error("the save is over the limit of {} MiB", crate::limits::SAVE_BYTES >> 20)]
    TooLarge,
    /// It was to hold one actor whose archetype still exists, and does not.
    #[error("the save does not hold exactly one actor of a known archetype")]
    NotOneActor,
    /// The file cannot be read or written.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

/// What a save held that the content no longer has, or no longer has in the same form.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Dropped(BTreeSet<Loss>);

/// One entry of [`Dropped`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are named for what they are")]
pub enum Loss {
    /// Everything that depended on this name is gone.
    #[error("the {noun} `{name}` is gone")]
    Name { noun: &'static str, name: String },
    /// An actor is gone with its archetype.
    #[error("the actor {0} is gone with its archetype")]
    Actor(ActorId),
    /// An activation was cancelled, as its ability has changed.
    #[error("`{ability}` has changed, and was cancelled on {actor}")]
    Activation { actor: ActorId, ability: String },
    /// A running effect was removed, as it can no longer last in the way that it did.
    #[error("`{effect}` has changed, and was removed from {actor}")]
    Effect { actor: ActorId, effect: String },
    /// A running effect was removed, as its modifiers read a source that has left no last values.
    #[error("`{effect}` has lost its source, and was removed from {actor}")]
    Source { actor: ActorId, effect: String },
}

impl Dropped {
    /// Whether everything was kept.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each loss, once.
    pub fn iter(&self) -> impl Iterator<Item = &Loss> {
        self.0.iter()
    }
}

impl fmt::Display for Dropped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.iter().try_for_each(|loss| writeln!(f, "{loss}"))
    }
}

/// The layout of a save. `A` is an actor, borrowed for writing.
#[derive(Serialize, Deserialize)]
struct Saved<A> {
    format: u64,
    content: Content,
    world: Shared,
    actors: BTreeMap<ActorId, A>,
}

/// Enough of the content to tell what has changed since.
#[derive(Default, Serialize, Deserialize)]
struct Content {
    fingerprint: u64,
    /// The hash of each ability that is running.
    abilities: BTreeMap<String, u64>,
    /// The hash of each archetype and ability set that is in use.
    kits: BTreeMap<String, u64>,
}

/// The state that belongs to no actor.
#[derive(Serialize, Deserialize)]
struct Shared {
    now: Time,
    seed: u64,
    spawned: u64,
    free: Vec<ActorId>,
    globals: Vec<(Serial, Global)>,
    globals_numbered: Serial,
    data: Vec<Packed>,
    listening: EventKinds,
}

impl Library {
    /// Each definition's kind, name and hash. Layout, comments and its name do not change the hash.
    pub fn definition_hashes(&self) -> impl Iterator<Item = (&'static str, &str, u64)> {
        self.hashes.iter().flat_map(|(&kind, hashes)| {
            self.names
                .table(kind)
                .iter()
                .zip(hashes)
                .map(move |(name, &hash)| (kind.noun(), name, hash))
        })
    }

    fn hash_of(&self, kind: Kind, id: impl Into<usize>) -> Option<(String, u64)> {
        let id = id.into();
        Some((
            self.names.table(kind).name(id as u32)?.to_owned(),
            *self.hashes.get(&kind)?.get(id)?,
        ))
    }

    /// The hashes of the definitions that give an actor its kit, under keys that tell the kinds apart.
    fn kit_hashes(&self, actor: &Actor) -> Vec<(String, u64)> {
        let sets = actor.holds.iter().filter_map(|hold| {
            if let crate::actor::Held::Set(set, _) = hold.held { Some(set) } else { None }
        });
        let sets = sets
            .filter_map(|set| self.hash_of(Kind::AbilitySet, set))
            .map(|(name, hash)| (format!("set {name}"), hash));
        sets.chain(
            self.hash_of(Kind::Archetype, actor.identity.archetype)
                .map(|(name, hash)| (format!("archetype {name}"), hash)),
        )
        .collect()
    }
}

impl<'a> View<'a> {
    /// The whole world. Events that have not been drained are no part of it.
    ///
    /// A batch that is open is saved as if it had ended.
    pub fn save(self) -> Save {
        if self.state.stage.batch.depth > 0 {
            let mut state = self.state.clone();
            state.stage.batch.depth = 0;
            let mut copy = crate::Context { library: self.library, state: &mut state };
            copy.flush_attributes();
            copy.settle();
            return copy.view().save();
        }
        self.save_with(self.shared(), self.state.actors.iter().collect())
    }

    /// A hash of the whole state. It goes by names, so content that is not in use does not change it.
    pub fn digest(self) -> u64 {
        let (mut encoder, mut hasher, mut bytes) =
            (Encoder::default(), XxHash3_64::new(), Vec::new());
        let mut absorb = |plain: Plain| {
            bytes.clear();
            encoder.encode(&plain, &mut bytes);
            std::hash::Hasher::write(&mut hasher, &bytes);
        };
        absorb(Plain::of(self.library, &Shared { listening: EventKinds::all(), ..self.shared() }));
        self.state
            .actors
            .iter()
            .for_each(|entry| absorb(Writer::new(self.library).for_digest().write(&entry)));
        std::hash::Hasher::finish(&hasher)
    }

    fn shared(self) -> Shared {
        let state = self.state;
        Shared {
            now: state.stage.now,
            seed: state.seed,
            spawned: state.spawned,
            free: state.actors.free.clone(),
            globals: state.globals.clone(),
            globals_numbered: state.globals_numbered,
            data: state.data.clone(),
            listening: self.listening(),
        }
    }

    fn save_with(self, world: Shared, actors: BTreeMap<ActorId, &Actor>) -> Save {
        let library = self.library;
        let mut content = Content { fingerprint: library.fingerprint, ..Content::default() };
        for actor in actors.values() {
            content.abilities.extend(
                actor
                    .abilities
                    .runs
                    .iter()
                    .filter_map(|run| library.hash_of(Kind::Ability, run.ability)),
            );
            content.kits.extend(library.kit_hashes(actor));
        }
        Save(Plain::of(library, &Saved { format: FORMAT, content, world, actors }))
    }
}

impl ActorRef<'_> {
    /// This actor alone, for [`World::bring`](crate::World::bring).
    pub fn save(self) -> Save {
        let mut actor = self.actor.clone();
        actor.rebase_times(self.view.library, self.view.now());
        let world = Shared {
            free: Vec::new(),
            globals: Vec::new(),
            data: Vec::new(),
            ..self.view.shared()
        };
        self.view.save_with(world, [(self.id, &actor)].into())
    }
}

impl Actor {
    /// Restates every time that runs apart from the world's clock as if it ran on it, from `now` on.
    /// Moving to a younger world can then shift all times alike, and lose none that matters.
    fn rebase_times(&mut self, library: &Library, now: Time) {
        let clocks = std::mem::take(&mut self.identity.clocks);
        let present = |clock| {
            clocks
                .iter()
                .find(|it| Some(it.0) == clock)
                .map_or(clock.map_or(now, |_| Time::START), |it| it.1)
        };
        for effect in &mut self.effects.active {
            let then =
                effect.details().paused_at.unwrap_or(present(library.effects[effect.effect].clock));
            let rebase = |time: Time| if time == Time::NEVER { time } else { now + (time - then) };
            effect.move_ends(rebase);
            (effect.next_tick, effect.started) =
                (rebase(effect.next_tick), now - (then - effect.started));
            effect
                .details
                .iter_mut()
                .for_each(|details| details.paused_at = details.paused_at.map(|_| now));
        }
        self.abilities
            .cooldowns
            .iter_mut()
            .for_each(|entry| *entry = entry.rebased(present(entry.clock), now));
        *self.identity.clocks = library.clocks.iter().map(|&clock| (clock, now)).collect();
    }
}
