//! Extension by registration. What a module registers is checked, saved and replayed like the rest.

mod alarm;
mod data;
mod packed;
mod registry;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use alarm::Alarm;
pub(crate) use alarm::{SetAlarm, Wake};
pub use packed::Packed;
pub(crate) use packed::{Bytes, Scratch};
pub use registry::Registry;
pub(crate) use registry::Role;

use crate::library::Kind;
use crate::{AbilityId, ActorId, ArchetypeId, CommandError, Context, EffectId, Narrate};

/// A bundle of extensions. A function that takes a [`Registry`] is one.
///
/// ```
/// use gas_core::{Loader, Reads, Registry};
///
/// fn maths(registry: &mut Registry) {
///     registry.function("double", Reads::NOTHING, |_, x: f64| 2.0 * x);
/// }
/// let content = r#"(effects: { "Long": (duration: "double(level)") })"#;
/// Loader::new().module(maths).text("game.ron", content).load()?;
/// # Ok::<(), gas_core::Diagnostics>(())
/// ```
pub trait Module: Send + Sync + 'static {
    /// Adds everything that the module brings.
    fn register(&self, registry: &mut Registry);
}

impl<F: Fn(&mut Registry) + Send + Sync + 'static> Module for F {
    fn register(&self, registry: &mut Registry) {
        self(registry);
    }
}

/// Which machines may see something.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Visibility {
    /// Every machine.
    #[default]
    Everyone,
    /// The machine of the player who controls the actor. For state, the server has it too.
    Owner,
    /// The server alone.
    Server,
}

/// A module's state on each actor. It starts as `Default`, and lasts as long as the actor.
pub trait ActorData: Serialize + DeserializeOwned + Default + 'static {
    /// Its name in saves.
    const NAME: &'static str;
    /// Who may see it.
    const VISIBLE_TO: Visibility = Visibility::Everyone;
}

/// A module's state for the whole world. It starts as `Default`.
pub trait WorldData: Serialize + DeserializeOwned + Default + 'static {
    /// Its name in saves.
    const NAME: &'static str;
    /// Who may see it. The world has no owner, so `Owner` is the same as `Server`.
    const VISIBLE_TO: Visibility = Visibility::Everyone;
}

/// A report to the game. [`Event::module`](crate::Event::module) reads it back.
pub trait ModuleEvent: Serialize + DeserializeOwned + Narrate + 'static {
    /// Its name in recordings.
    const NAME: &'static str;
    /// Who hears of it. `Owner` events are not reported for bots.
    const AUDIENCE: Visibility = Visibility::Everyone;

    /// Whether a timeline that only tells the story leaves it out.
    fn is_bookkeeping(&self) -> bool {
        false
    }
}

/// A command of a module's own, given to [`World::run`](crate::World::run) or written in a scenario.
pub trait ModuleCommand: Serialize + DeserializeOwned + 'static {
    /// How scenarios and recordings spell it.
    const NAME: &'static str;

    /// Whether a server takes it from a client only with cheats on.
    const CHEAT: bool = false;

    /// Why it can be refused.
    type Error: Narrate + From<CommandError>;

    /// Validates, then writes. A refused command must change nothing.
    fn run(self, world: &mut Context<'_>) -> Result<(), Self::Error>;

    /// The actor whose player may send this from a client. By default no client may.
    fn sender(&self) -> Option<ActorId> {
        None
    }
}

/// A top-level section of content files, read with [`Library::section`](crate::Library::section).
///
/// Parts in several files are joined, and a game's fields override those of the built-in content.
pub trait Section: DeserializeOwned + Send + Sync + 'static {
    /// How files spell it.
    const NAME: &'static str;
}

/// A field that a module adds to a kind of definition, read with [`Library::field`](crate::Library::field).
pub trait DefinitionField: DeserializeOwned + Send + Sync + 'static {
    /// How files spell it.
    const NAME: &'static str;
    /// The kind of definition, by its id.
    type On: Defined;
}

/// The ids of definitions that can take a [`DefinitionField`].
#[expect(private_bounds, reason = "sealed")]
pub trait Defined: Into<usize> + OfKind {}

trait OfKind {
    const KIND: Kind;
}

macro_rules! defined {
    ($($id:ty => $kind:ident),*) => {$(
        impl Defined for $id {}

        impl OfKind for $id {
            const KIND: Kind = Kind::$kind;
        }
    )*};
}

defined!(AbilityId => Ability, ArchetypeId => Archetype, EffectId => Effect);

/// Hears of actors coming and going.
#[expect(unused_variables, reason = "the names document the hooks")]
pub trait Observer: Send + Sync + 'static {
    /// An actor has been spawned. Its on-spawn abilities have not run yet.
    fn spawned(&self, world: &mut Context<'_>, actor: ActorId) {}

    /// An actor is about to be despawned, and can still be read.
    fn despawning(&self, world: &mut Context<'_>, actor: ActorId) {}

    /// Another machine, or none, controls the actor now.
    fn control_changed(&self, world: &mut Context<'_>, actor: ActorId) {}

    /// The actor was loaded under changed content, or brought from another world. A module's data
    /// that named something gone is back at its default, and here the module can make sense of that.
    fn restored(&self, world: &mut Context<'_>, actor: ActorId) {}

    /// On a client, an actor that was spawned earlier has become known: by a late join, or by
    /// becoming relevant. Report the events that a viewer needs in order to catch up.
    fn introduced(&self, world: &mut Context<'_>, actor: ActorId) {}
}

/// Any RON value, kept for the game to read: an icon, a description, a colour.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename = "GasOpaque")]
pub struct Opaque(String);

impl Opaque {
    /// The value as RON.
    pub fn as_ron(&self) -> &str {
        &self.0
    }

    /// The value as a type of the game's own.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, ron::error::SpannedError> {
        ron::Options::default()
            .with_default_extension(ron::extensions::Extensions::IMPLICIT_SOME)
            .from_str(&self.0)
    }
}
