//! Writing to one actor, which is looked up once for any number of changes.

use std::ops::Deref;

use super::stage::{Spares, Stage};
use crate::actor::{Actor, Actors};
use crate::{ActorId, Cause, Context, EventKind, EventKinds, Library, Sections};

/// An actor that this machine may write. It reads as the [`Actor`].
///
/// It sees no other actor, so it can neither evaluate a formula nor call a hook. What needs either
/// is a method of [`Context`].
pub(crate) struct Editor<'a> {
    pub library: &'a Library,
    pub id: ActorId,
    pub stage: &'a mut Stage,
    actor: &'a mut Actor,
    /// The stage's, if it has just set that. Reading it back so soon would stall the processor.
    cause: Option<Cause>,
}

impl Context<'_> {
    /// An actor to write, also after it has departed.
    #[inline(always)]
    pub(crate) fn open(&mut self, id: ActorId) -> Option<Editor<'_>> {
        Editor::new(self.library, &mut self.state.stage, &mut self.state.actors, id)
    }

    /// The same, unless it has departed.
    #[inline(always)]
    pub(crate) fn open_present(&mut self, id: ActorId) -> Option<Editor<'_>> {
        self.open(id).filter(|it| !it.is_departed())
    }

    /// An actor, for one write.
    #[inline(always)]
    pub(crate) fn edit(&mut self, actor: ActorId, section: Sections) -> Option<&mut Actor> {
        let mut editor = self.open(actor)?;
        editor.edit(section);
        Some(editor.actor)
    }

    pub(crate) fn edit_all(&mut self, actor: ActorId) -> Option<&mut Actor> {
        for section in Sections::all() {
            self.edit(actor, section);
        }
        self.state.actors.unstamped(actor)
    }
}

impl<'a> Editor<'a> {
    #[inline(always)]
    pub fn new(
        library: &'a Library,
        stage: &'a mut Stage,
        actors: &'a mut Actors,
        id: ActorId,
    ) -> Option<Self> {
        let actor = actors.unstamped(id).filter(|_| stage.machine.writes(id))?;
        actor.watch.catch_up(stage.revision);
        Some(Self { library, id, stage, actor, cause: None })
    }

    /// The only way to write an actor: it stamps the section, and tells those who follow it.
    #[inline(always)]
    pub fn edit(&mut self, section: Sections) -> &mut Actor {
        self.edit_on_stage(section).0
    }

    /// The same, for a write that reports as it goes.
    #[inline(always)]
    pub fn edit_on_stage(&mut self, section: Sections) -> (&mut Actor, &mut Stage) {
        self.actor.watch.write(section, &mut self.stage.agenda.unsettled);
        (self.actor, self.stage)
    }

    /// The same, for adding or removing an activation or a task.
    #[inline(always)]
    pub fn edit_with_spares(&mut self, section: Sections) -> (&mut Actor, &mut Spares) {
        let (actor, stage) = self.edit_on_stage(section);
        (actor, &mut stage.spares)
    }

    /// Says what is running from here on.
    #[inline(always)]
    pub fn set_cause(&mut self, cause: Cause) {
        (self.stage.cause, self.cause) = (cause, Some(cause));
    }

    #[inline(always)]
    pub fn emit(&mut self, group: EventKinds, kind: impl FnOnce() -> EventKind) {
        self.stage.emit_for(self.cause.unwrap_or(self.stage.cause), self.id, group, kind);
    }
}

impl Deref for Editor<'_> {
    type Target = Actor;

    #[inline(always)]
    fn deref(&self) -> &Actor {
        self.actor
    }
}
