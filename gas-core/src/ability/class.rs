//! Ability types written in Rust.

use std::any::{Any, TypeId};
use std::marker::PhantomData;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Activation, ActivationId, Body, Reason, Timer};
use crate::module::Role;
use crate::read::Session;
use crate::world::Heard;
use crate::{
    AbilityId, ActorId, ActorRef, Cause, Check, Context, EndReason, GameplayEvent, MontageId, Node,
    Packed, Registry, Scope, Sections, Serial, Source,
};

/// An ability type. The implementing type is its config, read from `class: Name(..)`.
///
/// An activation lasts until a hook calls [`Activation::end`] or it is cancelled. Its timers, and
/// whatever it acquires as [`Activation::owner`], end with it.
///
/// ```
/// use gas_core::{AbilityClass, Activation, Loader, Registry, Seconds, Steps, Timer};
///
/// #[derive(serde::Deserialize)]
/// struct Fuse { delay: Seconds, then: Steps }
///
/// impl AbilityClass for Fuse {
///     const NAME: &'static str = "Fuse";
///     type State = ();
///
///     fn activate(&self, run: &mut Activation<'_>, _: &mut ()) {
///         let delay = run.duration(&self.delay);
///         run.set_timer(Timer(0), delay);
///     }
///
///     fn on_timer(&self, run: &mut Activation<'_>, _: &mut (), _: Timer) {
///         run.run_steps(self.then);
///         run.end();
///     }
/// }
///
/// Loader::new()
///     .module(|registry: &mut Registry| { registry.class::<Fuse>(); })
///     .text("bomb.ron", r#"(abilities: { "Bomb": (class: Fuse(delay: 3, then: [Despawn])) })"#)
///     .load()?;
/// # Ok::<(), gas_core::Diagnostics>(())
/// ```
#[expect(unused_variables, reason = "the names document the hooks")]
pub trait AbilityClass: DeserializeOwned + Send + Sync + 'static {
    /// How files spell it.
    const NAME: &'static str;

    /// An ability, in RON, that each one of this class extends.
    const DEFAULTS: &'static str = "()";

    /// Whether cost and cooldown are paid before [`activate`](Self::activate).
    /// If not, a hook calls [`Activation::commit`].
    const COMMITS_FIRST: bool = true;

    /// The parts of its actor and its target that [`on_change`](Self::on_change) hears of.
    const FOLLOWS: Sections = Sections::empty();

    /// What an activation remembers. A per-actor ability keeps it until the next life.
    type State: Serialize + DeserializeOwned + Default + 'static;

    /// Reports mistakes in the config at load.
    fn check(&self, check: &mut Check<'_>) {}

    /// Adds a condition of its own to activation.
    fn can_activate(
        &self,
        actor: ActorRef<'_>,
        ability: AbilityId,
        scope: &Scope,
    ) -> Result<(), Reason> {
        Ok(())
    }

    /// The activation begins.
    fn activate(&self, run: &mut Activation<'_>, state: &mut Self::State);

    /// One of its timers has fired.
    fn on_timer(&self, run: &mut Activation<'_>, state: &mut Self::State, timer: Timer) {}

    /// Its actor was sent a gameplay event.
    fn on_event(&self, run: &mut Activation<'_>, state: &mut Self::State, event: &GameplayEvent) {}

    /// Its input was pressed again, or released.
    fn on_input(&self, run: &mut Activation<'_>, state: &mut Self::State, pressed: bool) {}

    /// A montage that it played has ended.
    fn on_montage_end(
        &self,
        run: &mut Activation<'_>,
        state: &mut Self::State,
        montage: MontageId,
        interrupted: bool,
    ) {
    }

    /// What it [follows](Self::FOLLOWS) may have changed. It must write nothing when nothing has.
    fn on_change(&self, run: &mut Activation<'_>, state: &mut Self::State) {}

    /// The activation has ended, by any route, and what it owned is released.
    fn on_end(&self, run: &mut Activation<'_>, state: &mut Self::State, reason: EndReason) {}
}

/// Which hook to call.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Signal {
    Activate,
    Timer(Timer),
    Event(Heard),
    Input { pressed: bool },
    MontageEnded { montage: MontageId, interrupted: bool },
    Change,
    End(EndReason),
}

pub(crate) trait ErasedClass: Any + Send + Sync {
    fn check(&self, check: &mut Check<'_>);
    fn commits_first(&self) -> bool;
    fn follows(&self) -> Sections;
    fn can_activate(
        &self,
        actor: ActorRef<'_>,
        ability: AbilityId,
        scope: &Scope,
    ) -> Result<(), Reason>;
    /// Calls a hook with the state unpacked, and packs it again.
    fn call(
        &self,
        run: &mut Activation<'_>,
        state: Option<&Packed>,
        signal: Signal,
    ) -> Option<Packed>;
}

impl<C: AbilityClass> ErasedClass for C {
    fn check(&self, check: &mut Check<'_>) {
        AbilityClass::check(self, check);
    }

    fn commits_first(&self) -> bool {
        C::COMMITS_FIRST
    }

    fn follows(&self) -> Sections {
        C::FOLLOWS
    }

    fn can_activate(
        &self,
        actor: ActorRef<'_>,
        ability: AbilityId,
        scope: &Scope,
    ) -> Result<(), Reason> {
        AbilityClass::can_activate(self, actor, ability, scope)
    }

    fn call(
        &self,
        run: &mut Activation<'_>,
        packed: Option<&Packed>,
        signal: Signal,
    ) -> Option<Packed> {
        let state = &mut packed.and_then(Packed::unpack::<C::State>).unwrap_or_default();
        match signal {
            Signal::Activate => self.activate(run, state),
            Signal::Timer(timer) => self.on_timer(run, state, timer),
            Signal::Event(Heard(at)) => {
                self.on_event(run, state, &run.state.stage.agenda.heard[at as usize].clone())
            }
            Signal::Input { pressed } => self.on_input(run, state, pressed),
            Signal::MontageEnded { montage, interrupted } => {
                self.on_montage_end(run, state, montage, interrupted)
            }
            Signal::Change => self.on_change(run, state),
            Signal::End(reason) => self.on_end(run, state, reason),
        }
        let slot =
            packed.map(|it| it.slot).or_else(|| run.library.registry.slot(state_id::<C>()))?;
        Packed::in_slot(slot, state).or_else(|| {
            let actor = run.actor_id();
            run.fault_unregistered::<C::State>(actor);
            None
        })
    }
}

fn state_id<C: AbilityClass>() -> TypeId {
    struct StateOf<C>(PhantomData<C>);
    TypeId::of::<StateOf<C>>()
}

pub(crate) struct ClassEntry {
    pub name: &'static str,
    pub defaults: Source,
    pub read: fn(&Session<'_>, &Node) -> Option<Box<dyn ErasedClass>>,
}

impl Registry {
    /// Adds an ability class.
    pub fn class<C: AbilityClass>(&mut self) -> &mut Self {
        if self.claim("class", C::NAME) {
            let defaults = Source::new(format!("<defaults of {}>", C::NAME), C::DEFAULTS);
            let read = |session: &Session<'_>, node: &Node| {
                Some(Box::new(session.read_arguments::<C>(node)?) as Box<dyn ErasedClass>)
            };
            self.classes.push(ClassEntry { name: C::NAME, defaults, read });
            self.add_type_under::<C::State>(
                state_id::<C>(),
                &[C::NAME, "State"].concat(),
                Role::State,
            );
        }
        self
    }
}

impl Context<'_> {
    /// Calls a hook of an activation's class.
    pub(crate) fn signal(&mut self, actor: ActorId, serial: Serial, signal: Signal) {
        let library = self.library;
        let Some(run) = self.stored(actor).and_then(|it| it.abilities.run_even_ended(serial))
        else {
            return;
        };
        let Body::Class(class) = &library.abilities[run.ability].class else { return };
        let elsewhere =
            !self.view().is_authority() && !self.runs_here(actor, &library.abilities[run.ability]);
        let unheard = matches!(signal, Signal::Change) && class.follows().is_empty();
        if elsewhere
            || unheard
            || !run.begun
            || run.ended.is_some() != matches!(signal, Signal::End(_))
        {
            return;
        }
        let (ability, scope, before) = (run.ability, run.scope.clone(), run.state.clone());
        let (dice, outer) = (
            scope.dice,
            std::mem::replace(&mut self.state.stage.cause, Cause::Ability { actor, ability }),
        );
        let mut activation = Activation {
            world: self.reborrow(),
            id: ActivationId { actor, serial },
            ability,
            scope,
        };
        let after = (class.call(&mut activation, before.as_ref(), signal), activation.scope.dice);
        self.state.stage.cause = outer;
        if after != (before, dice)
            && let Some(run) =
                self.edit(actor, Sections::ABILITIES).and_then(|it| it.abilities.run_mut(serial))
        {
            (run.state, run.scope.dice) = after;
        }
        if matches!(signal, Signal::Activate) && !class.follows().is_empty() {
            self.unsettle(actor);
        }
    }
}

impl ActorRef<'_> {
    /// A copy of the state of an ability's newest activation, if it is running and its class is `C`.
    pub fn class_state<C: AbilityClass>(self, ability: AbilityId) -> Option<C::State> {
        self.view.library.class::<C>(ability)?;
        self.actor.abilities.live().rfind(|run| run.ability == ability)?.state.as_ref()?.unpack()
    }
}
