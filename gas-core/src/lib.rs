//! A gameplay ability system as one deterministic state machine over plain data.
//!
//! Its goals, most important first:
//!
//! 1. **The same input gives the same bits**, on every platform and however time is sliced.
//! 2. **Content is data, checked like code.** A mistake is reported at load, with its place.
//! 3. **Nothing is left over.** Whatever is acquired has an owner, and goes with it.
//! 4. **Speed.** Names are resolved at load, and an actor with nothing due costs nothing.
//!
//! A [`Loader`] compiles RON into a [`Library`]. A [`World`] takes commands and time, and gives
//! [`Event`]s and readable state. A [`Module`] adds ability classes, steps, functions and data.
//!
//! ```
//! use gas_core::{Duration, EffectSpec, Loader, Spawn, World};
//!
//! let library = Loader::new().text("game.ron", r#"(
//!     attribute_sets: { "Stats": { "Speed": (base: 6) } },
//!     effects: { "Haste": (duration: 2, modifiers: [Percent("Speed", 50)]) },
//!     archetypes: { "Runner": (attribute_sets: ["Stats"]) },
//! )"#).load()?;
//! let speed = library.id("Speed")?;
//!
//! let mut world = World::new(library.clone(), 1);
//! let runner = world.spawn(Spawn::new(library.id("Runner")?))?;
//! world.apply_effect(runner, &EffectSpec::new(library.id("Haste")?))?;
//! assert_eq!(world.actor(runner)?.attribute(speed), Some(9.0));
//!
//! world.advance(Duration::from_secs(2.0));
//! assert_eq!(world.actor(runner)?.attribute(speed), Some(6.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod ability;
mod actor;
mod attribute;
mod cue;
mod effect;
mod event;
mod formula;
mod lazy;
mod library;
pub mod limits;
mod list;
mod load;
mod module;
mod montage;
mod narrate;
pub mod plain;
mod read;
mod replica;
mod save;
mod script;
mod space;
mod spare;
mod text;
mod time;
mod world;

pub use ability::{
    AbilityClass, AbilityDef, Activate, Activation, ActivationId, ActivationPolicy, CommitPart,
    Cooldown, CooldownChange, EndReason, GameplayEvent, NetPolicy, PressOutcome, Reason, Refusal,
    Resource, Timer,
};
pub use actor::{
    ActorId, ActorRef, Archetype, Attitude, AvatarId, Control, Global, Owner, PartyId, Revision,
    Sections, Serial, Spawn, StaleActor,
};
pub use attribute::{AttributeChange, AttributeHook, Contribution, Explanation, Operation, Origin};
pub use cue::{Cue, CueHandlers, CuePhase};
pub use effect::{
    Adjustment, Applied, ApplyError, EffectDef, EffectHandle, EffectRef, EffectSpec, RemovalReason,
};
pub use event::{Cause, Event, EventKind, EventKinds, Fault};
pub use formula::{
    Argument, Arguments, Condition, Expectation, Formula, FormulaError, Fraction, Params, Reads,
    Scope, Seconds,
};
pub use gas_tags::{HasTags, Tag, TagCounts, TagQuery, TagRegistry, TagSet};
pub use library::{
    AbilityId, AbilitySetId, ArchetypeId, AttributeId, AttributeSetId, CurveId, EffectId, Key,
    Library, MontageId, Named, UnknownName,
};
pub use load::{Check, Checked, Loader};
pub use module::{
    ActorData, Alarm, Defined, DefinitionField, Module, ModuleCommand, ModuleEvent, Observer,
    Opaque, Packed, Registry, Section, Visibility, WorldData,
};
pub use montage::{Montage, Playing};
pub use narrate::{Narrate, Narrator};
pub use read::{Cast, Choices, Entries, Reader};
pub use replica::{BadAnswer, BadUpdate, Forecast, Replica, Sender, Sight};
pub use save::{Dropped, Loss, Save, SaveError, write_atomically};
pub use script::{CustomStep, RequestId, Steps, TargetData, Who};
pub use space::{Pose, Vec3};
pub use text::{Diagnostic, Diagnostics, Location, Node, Severity, Source, Span, ron_files};
pub use time::{Duration, Time};
pub use world::{Command, CommandError, Context, Journal, View, World};
