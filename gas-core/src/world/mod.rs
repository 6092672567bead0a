//! The state machine's front: commands and time go in, events and readable state come out.

mod agenda;
mod command;
mod context;
mod deadline;
mod editor;
mod error;
mod lookahead;
mod methods;
mod stage;
mod stamps;
mod state;
mod timers;
mod watch;
mod wheel;

use std::any::Any;
use std::fmt;
use std::sync::Arc;

pub(crate) use agenda::{Heard, Job};
pub use command::Command;
pub use context::{Context, View};
pub(crate) use deadline::Due;
pub(crate) use editor::Editor;
pub use error::CommandError;
pub(crate) use stage::Stage;
pub(crate) use stamps::Watch;
pub(crate) use state::{State, clone_in_place};
pub(crate) use watch::Subscriptions;

use crate::{ActorId, ActorRef, Event, Library, Revision, StaleActor, Time};

/// Actors, and time. It is plain data: a clone continues exactly as the original does.
///
/// Every change is a [`Command`], which has taken its whole course when it returns.
/// Events pile up until [`drain_events`](Self::drain_events) takes them.
pub struct World {
    pub(crate) library: Arc<Library>,
    pub(crate) state: State,
    pub(crate) journal: Option<Box<dyn Journal>>,
}

/// Sees every command that a world is given. Recorders implement it.
///
/// The world that it is shown holds no undrained events, so a copy of it costs only its state.
pub trait Journal: Any + Send + Sync {
    /// A command has run, or was refused, and made these events. `world` is as it left it.
    fn note(&mut self, world: &World, command: Command, events: &[Event]);

    /// The journal has been attached, or the world's state or content was replaced whole: by a copy,
    /// a reload or an actor brought in.
    fn restart(&mut self, world: &World);
}

impl World {
    /// An empty world at [`Time::START`]. All chance in it follows from `seed`.
    pub fn new(library: Arc<Library>, seed: u64) -> Self {
        Self {
            library,
            state: State {
                seed,
                stage: Stage { revision: Revision(1), ..Stage::default() },
                ..State::default()
            },
            journal: None,
        }
    }

    /// Its content.
    #[inline]
    pub fn library(&self) -> &Arc<Library> {
        &self.library
    }

    /// Everything that can be read.
    #[inline]
    pub fn view(&self) -> View<'_> {
        View { library: &self.library, state: &self.state }
    }

    /// The present.
    #[inline]
    pub fn now(&self) -> Time {
        self.state.stage.now
    }

    /// One actor, to read.
    #[inline]
    pub fn actor(&self, actor: ActorId) -> Result<ActorRef<'_>, StaleActor> {
        self.view().actor(actor)
    }

    /// The events that have not been drained, in causal order.
    #[inline]
    pub fn events(&self) -> &[Event] {
        &self.state.stage.events
    }

    /// Forgets the events. Reading [`events`](Self::events) and then this is the quickest way to drain them.
    #[inline]
    pub fn clear_events(&mut self) {
        self.state.stage.events.clear();
    }

    /// Takes the events, and gives the world beside them for looking things up.
    #[inline]
    pub fn drain_events(&mut self, mut each: impl FnMut(View<'_>, Event)) {
        let mut events = std::mem::take(&mut self.state.stage.events);
        events.drain(|event| each(self.view(), event));
        self.state.stage.events = events;
    }

    /// Takes the events as a list, so that the world can be changed while they are read.
    pub fn take_events(&mut self) -> Vec<Event> {
        self.state.stage.events.edit(std::mem::take)
    }

    /// Marks the present for [`ActorRef::changed_since`].
    pub fn checkpoint(&mut self) -> Revision {
        let Revision(current) = self.state.stage.revision;
        std::mem::replace(&mut self.state.stage.revision, Revision(current.saturating_add(1)))
    }

    /// Attaches a journal, or none, and returns the one that was attached. A clone has none.
    pub fn set_journal(&mut self, journal: Option<Box<dyn Journal>>) -> Option<Box<dyn Journal>> {
        let detached = std::mem::replace(&mut self.journal, journal);
        self.restart_journal();
        detached
    }

    /// The attached journal, if it is a `J`.
    pub fn journal<J: Journal>(&self) -> Option<&J> {
        (self.journal.as_deref()? as &dyn Any).downcast_ref()
    }

    /// Runs any command.
    pub fn execute(&mut self, command: &Command) -> Result<(), CommandError> {
        self.perform(|| command.clone(), |world| world.obey(command))
    }

    pub(crate) fn context(&mut self) -> Context<'_> {
        Context { library: &self.library, state: &mut self.state }
    }

    /// Does what `command` stands for. The command itself is made only for a journal.
    #[inline(always)]
    fn perform<T>(
        &mut self,
        command: impl FnOnce() -> Command,
        act: impl FnOnce(&mut Context<'_>) -> T,
    ) -> T {
        let first_event = self.state.stage.events.len();
        self.state.remote_events.clear();
        let mut world = self.context();
        let outcome = act(&mut world);
        world.settle();
        world.run_until(world.now());
        if self.state.outgoing.is_some() || !self.state.remote_events.is_empty() {
            self.keep_outgoing(first_event);
        }
        if self.journal.is_some() {
            self.note(command(), first_event);
        }
        outcome
    }

    #[inline(never)]
    fn note(&mut self, command: Command, first_event: usize) {
        self.show_journal(|journal, world, events| {
            journal.note(world, command, &events[first_event..]);
        });
    }

    /// Takes over another world's content and state. Every actor counts as written.
    pub(crate) fn replace_with(&mut self, other: Self) {
        let (revision, outgoing) = (self.state.stage.revision, self.state.outgoing.take());
        let same_ids = self.library.fingerprint() == other.library.fingerprint();
        (self.library, self.state) = (other.library, other.state);
        self.state.stage.revision = revision;
        self.state.outgoing = outgoing.map(|events| if same_ids { events } else { Vec::new() });
        let mut world = self.context();
        world.listen(world.state.listening);
        for actor in world.state.actors.iter().map(|it| it.0).collect::<Vec<_>>() {
            world
                .state
                .actors
                .unstamped(actor)
                .into_iter()
                .for_each(|it| it.watch.stamp_all(revision));
        }
        self.restart_journal();
    }

    fn restart_journal(&mut self) {
        self.show_journal(|journal, world, _| journal.restart(world));
    }

    #[inline]
    fn show_journal(&mut self, show: impl FnOnce(&mut dyn Journal, &Self, &[Event])) {
        let Some(mut journal) = self.journal.take() else { return };
        let events = std::mem::take(&mut self.state.stage.events);
        show(&mut *journal, self, &events);
        (self.journal, self.state.stage.events) = (Some(journal), events);
    }
}

impl View<'_> {
    /// The kinds of events that are being reported.
    pub fn listening(self) -> crate::EventKinds {
        self.state.listening
    }
}

impl Clone for World {
    fn clone(&self) -> Self {
        Self { library: self.library.clone(), state: self.state.clone(), journal: None }
    }

    /// Copies into this world's memory, for rollback.
    fn clone_from(&mut self, source: &Self) {
        self.library.clone_from(&source.library);
        self.state.clone_from(&source.state);
        self.restart_journal();
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.view().fmt(f)
    }
}
