//! Gameplay events and tags that start abilities.

use gas_tags::{Tag, TagSet};
use serde::{Deserialize, Serialize};

use super::{Activate, Body, Signal, Trigger};
use crate::formula::finite;
use crate::list::gather;
use crate::world::{Heard, Job};
use crate::{
    AbilityId, ActorId, CommandError, Context, EndReason, EventKind, EventKinds, FormulaError,
    Params,
};

/// A message to an actor. It triggers abilities, ends waits and counts turns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GameplayEvent {
    /// What it is. Those who listen for a parent hear it too.
    pub tag: Tag,
    /// Who caused it.
    pub instigator: Option<ActorId>,
    /// Whom it is about. The receiver, when it is sent with none.
    pub target: Option<ActorId>,
    /// `event.magnitude`.
    #[serde(default)]
    pub magnitude: f64,
    /// The `param` values.
    #[serde(default)]
    pub params: Params,
    /// The causing effect's tags, for `event has`.
    #[serde(default)]
    pub tags: TagSet,
}

impl GameplayEvent {
    /// An event that carries nothing but its tag.
    pub fn new(tag: Tag) -> Self {
        Self {
            tag,
            instigator: None,
            target: None,
            magnitude: 0.0,
            params: Params::new(),
            tags: TagSet::new(),
        }
    }
}

impl Context<'_> {
    /// Sends a gameplay event.
    pub fn send(&mut self, to: ActorId, mut event: GameplayEvent) -> Result<(), CommandError> {
        self.actor(to)?;
        event.tags.iter().chain([event.tag]).try_for_each(|tag| self.known(tag))?;
        finite(event.magnitude)
            .ok()
            .filter(|_| event.params.is_finite())
            .ok_or(FormulaError::NotFinite)?;
        event.target.get_or_insert(to);
        self.emit(to, EventKinds::GAMEPLAY, || EventKind::Gameplay(event.clone()));
        self.queue(to, Job::Deliver(Heard(self.state.stage.agenda.heard.len() as u32)));
        self.state.stage.agenda.heard.push(event);
        Ok(())
    }

    fn heard(&self, Heard(at): Heard) -> &GameplayEvent {
        &self.state.stage.agenda.heard[at as usize]
    }

    /// The turns that an event counts pass before it is heard.
    pub(crate) fn deliver(&mut self, actor: ActorId, event: Heard) {
        let (library, tag) = (self.library, self.heard(event).tag);
        let mut clocks = library.clocks.iter().filter(|&&clock| tag.matches(clock)).peekable();
        if clocks.peek().is_none() {
            return self.hear(actor, event);
        }
        clocks.for_each(|&clock| self.pass_turn(actor, clock));
        self.continue_with(actor, Job::Turn(event));
    }

    /// Those who were listening hear of it, and then it triggers abilities.
    pub(crate) fn hear(&mut self, actor: ActorId, event: Heard) {
        let (library, tag) = (self.library, self.heard(event).tag);
        let Ok(holder) = self.actor(actor).map(|it| it.actor) else { return };
        let classes = holder
            .abilities
            .live()
            .filter(|run| matches!(library.abilities[run.ability].class, Body::Class(_)));
        let listening = gather::<_, 4>(classes.map(|run| run.serial));
        if holder.scripts.awaits_event(tag) {
            self.end_event_waits(actor, &self.heard(event).clone());
        }
        listening.iter().for_each(|&run| self.queue(actor, Job::Signal(run, Signal::Event(event))));
        if self.state.stage.agenda.is_quiet() {
            self.trigger_by_event(actor, event, 0, false);
        } else {
            self.continue_with(actor, Job::Trigger { event, from_rank: 0, taken: false });
        }
    }

    /// The first granted ability with such a trigger, by priority, and the rank to go on from.
    fn next_triggered(
        &self,
        actor: ActorId,
        from_rank: u32,
        matches: impl Fn(Trigger) -> bool,
    ) -> Option<(AbilityId, u32)> {
        let granted =
            self.actor(actor).ok()?.abilities().map(|it| (it, &self.library.abilities[it]));
        let triggered = granted
            .filter(|(_, def)| def.rank >= from_rank && def.triggers.iter().any(|&it| matches(it)));
        triggered.map(|(ability, def)| (ability, def.rank + 1)).min_by_key(|it| it.1)
    }

    /// Of the abilities with `competes_for_event`, only the first that activates gets it. The others all hear it.
    pub(crate) fn trigger_by_event(
        &mut self,
        actor: ActorId,
        event: Heard,
        from_rank: u32,
        taken: bool,
    ) {
        let (library, tag) = (self.library, self.heard(event).tag);
        if library.tags().lineage(tag).all(|it| library.trigger_events.binary_search(&it).is_err())
        {
            return;
        }
        let matches = |trigger| matches!(trigger, Trigger::Event(wanted) if tag.matches(wanted));
        let Some((ability, from_rank)) = self.next_triggered(actor, from_rank, matches) else {
            return;
        };
        let def = &self.library.abilities[ability];
        if taken && def.competes_for_event {
            return self.continue_with(actor, Job::Trigger { event, from_rank, taken });
        }
        let heard = self.heard(event).clone();
        let activated = self.activate_or_report(
            actor,
            &Activate { target: heard.target, ..ability.into() },
            Some(&heard),
        );
        if !(activated && def.takes_event) {
            let taken = taken || (activated && def.competes_for_event);
            self.continue_with(actor, Job::Trigger { event, from_rank, taken });
        }
    }

    pub(crate) fn trigger_by_tag(&mut self, actor: ActorId, tag: Tag, from_rank: u32) {
        let present = self.actor(actor).is_ok_and(|it| it.has(tag));
        let matches = |trigger| {
            trigger == Trigger::TagGained(tag) || (present && trigger == Trigger::TagPresent(tag))
        };
        let Some((ability, from_rank)) = self.next_triggered(actor, from_rank, matches) else {
            return;
        };
        // One that was granted along with the tag is about to start by itself.
        if !self
            .stored(actor)
            .and_then(|it| it.abilities.grant(ability))
            .is_some_and(|grant| grant.starting)
        {
            self.activate_or_report(actor, &ability.into(), None);
        }
        self.continue_with(actor, Job::TagGained { tag, from_rank });
    }

    pub(crate) fn end_triggered_by(&mut self, actor: ActorId, tag: Tag) {
        self.end_activations(actor, EndReason::Cancelled, |_, def| {
            def.triggers.contains(&Trigger::TagPresent(tag))
        });
    }
}
