use std::fmt;

use super::State;
use crate::actor::Actor;
use crate::{
    ActorId, ActorRef, CommandError, EventKind, EventKinds, Fault, Library, Named, Narrate,
    Narrator, StaleActor, Time,
};

/// A world, to read.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub(crate) library: &'a Library,
    pub(crate) state: &'a State,
}

impl<'a> View<'a> {
    /// Its content.
    #[inline]
    pub fn library(self) -> &'a Library {
        self.library
    }

    /// The present.
    #[inline]
    pub fn now(self) -> Time {
        self.state.stage.now
    }

    /// One actor.
    #[inline]
    pub fn actor(self, id: ActorId) -> Result<ActorRef<'a>, StaleActor> {
        self.state
            .actors
            .get(id)
            .map(|actor| ActorRef { view: self, id, actor })
            .ok_or(StaleActor(id))
    }

    /// Whether it has been despawned, and is kept only for its last values.
    #[inline]
    pub(crate) fn is_departed(self, actor: Option<ActorId>) -> bool {
        let stored = actor.and_then(|it| self.state.actors.get_even_departed(it));
        stored.is_some_and(|it| it.is_departed())
    }

    /// Every actor, in order of id.
    pub fn actors(self) -> impl Iterator<Item = ActorRef<'a>> {
        let present = self.state.actors.iter().filter(|(_, actor)| !actor.is_departed());
        present.map(move |(id, actor)| ActorRef { view: self, id, actor })
    }

    /// An event or an error as a sentence.
    pub fn narrate(self, what: &impl Narrate) -> String {
        what.narrate(&Narrator::new(self))
    }
}

impl fmt::Debug for View<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "World at {} s with {} actors", self.now().as_secs(), self.actors().count())
    }
}

/// A world, to change from inside a hook.
///
/// What a change sets off, such as a triggered ability, runs after the hook has returned.
pub struct Context<'a> {
    pub(crate) library: &'a Library,
    pub(crate) state: &'a mut State,
}

impl<'a> Context<'a> {
    /// The world, to read.
    #[inline]
    pub fn view(&self) -> View<'_> {
        View { library: self.library, state: self.state }
    }

    /// Its content, which can be kept while the world changes.
    #[inline]
    pub fn library(&self) -> &'a Library {
        self.library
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

    /// Reports a mistake that could only show at run time.
    #[cold]
    pub fn fault(&mut self, actor: ActorId, fault: Fault) {
        tracing::warn!(actor = %Narrator::new(self.view()).actor(actor), "{}", self.view().narrate(&fault));
        self.emit(actor, EventKinds::FAULTS, || EventKind::Fault(fault));
    }

    pub(crate) fn reborrow(&mut self) -> Context<'_> {
        Context { library: self.library, state: self.state }
    }

    /// An actor's state, also after it has departed.
    #[inline]
    pub(crate) fn stored(&self, actor: ActorId) -> Option<&Actor> {
        self.state.actors.get_even_departed(actor)
    }

    /// Refuses an id from another library.
    pub(crate) fn known(&self, id: impl Named) -> Result<(), CommandError> {
        id.name(self.library).map(drop).ok_or(CommandError::UnknownId)
    }

    #[inline(always)]
    pub(crate) fn emit(
        &mut self,
        actor: ActorId,
        group: EventKinds,
        kind: impl FnOnce() -> EventKind,
    ) {
        if self.state.stage.machine.writes(actor) {
            self.state.stage.emit(actor, group, kind);
        }
    }
}
