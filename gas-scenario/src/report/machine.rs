//! What one machine saw: its actors' lanes, and a log of events with their causes.

use std::collections::BTreeMap;

use gas_core::plain::Plain;
use gas_core::{
    ActorId, Cause, Duration, Event, EventKind, Narrate, Narrator, Revision, Sections, Tag, Time,
    View,
};
use serde::{Serialize, Serializer};

use super::lane::{Lane, Millis};
use super::words::{Word, Words};
use crate::{Detail, Line};

/// How a line of the log looks.
#[derive(Clone, Copy, Debug)]
pub(super) enum Tone {
    Story,
    Detail,
    Step,
    Failure,
    /// The story of a module, which is marked on the actor's life.
    Milestone,
}

impl Serialize for Tone {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u8(*self as u8)
    }
}

/// When, on which lane, what, why, and how it looks.
#[derive(Debug, Serialize)]
struct Logged(Millis, Option<usize>, Word, Option<Word>, Tone);

#[derive(Debug, Serialize)]
pub(super) struct Machine {
    pub name: String,
    start: Option<Millis>,
    end: Millis,
    lanes: Vec<Lane>,
    log: Vec<Logged>,
    /// Added to the world's time, so that the page goes on forwards after a rollback.
    #[serde(skip)]
    shift: Duration,
    #[serde(skip)]
    latest: Time,
    #[serde(skip)]
    lane_of: BTreeMap<ActorId, usize>,
    #[serde(skip)]
    present: Vec<ActorId>,
    #[serde(skip)]
    names: BTreeMap<ActorId, String>,
}

impl Machine {
    pub fn new(name: &str) -> Self {
        let (start, end, lanes, log, shift, latest, lane_of, present, names) = Default::default();
        Self {
            name: name.to_owned(),
            start,
            end,
            lanes,
            log,
            shift,
            latest,
            lane_of,
            present,
            names,
        }
    }

    pub fn lines(&self) -> usize {
        self.log.len()
    }

    /// The world was replaced by one whose clock says `now`.
    pub fn rewind(&mut self, now: Time) {
        if self.lanes.is_empty() {
            self.start = None;
        }
        self.shift = self.shift + (self.latest - now);
        self.latest = now;
    }

    /// A command, with actors' names in place of their handles.
    pub fn with_names(&self, command: Plain) -> String {
        command.naming_actors(|actor| self.names.get(&actor).cloned()).to_string()
    }

    pub fn remark(&mut self, at: Time, text: &str, tone: Tone, words: &mut Words) {
        self.log.push(Logged(Millis::of(at + self.shift), None, words.of(text), None, tone));
    }

    /// `outside` is what to give as the cause when no ability or effect was running.
    pub fn event(
        &mut self,
        at: Time,
        world: View<'_>,
        event: &Event,
        outside: &str,
        words: &mut Words,
    ) {
        let at = self.reach(at);
        let lane = self.lane(world, event.actor);
        let names = Narrator::new(world).remembering(&self.names);
        let cause = match event.cause {
            Cause::Outside => words.of(outside),
            cause => words.of(&cause.narrate(&names)),
        };
        let tone = match (&event.kind, Line::detail_of(event, world.library())) {
            (EventKind::Fault(_), _) => Tone::Failure,
            (EventKind::Module(_), _) => Tone::Milestone,
            (_, Detail::Story) => Tone::Story,
            (_, Detail::Everything) => Tone::Detail,
        };
        self.log.push(Logged(
            at,
            Some(lane),
            words.of(&event.kind.narrate(&names)),
            Some(cause),
            tone,
        ));
        if let EventKind::AbilityActivated { ability, run, .. } = event.kind {
            self.lanes[lane].activated(at, run, words.of(names.of(ability)), cause);
        }
    }

    /// Reads the actors that were written after `since`.
    pub fn sample(
        &mut self,
        at: Time,
        world: View<'_>,
        since: Revision,
        life_tag: Option<&str>,
        words: &mut Words,
    ) {
        let at = self.reach(at);
        let life_tag =
            life_tag.and_then(|name| world.library().tags().get(name)).unwrap_or(Tag::UNDECLARED);
        let shown = Sections::IDENTITY
            | Sections::ATTRIBUTES
            | Sections::TAGS
            | Sections::EFFECTS
            | Sections::ABILITIES;
        for actor in world.actors() {
            let changed = if since == Revision::default() {
                shown
            } else {
                actor.changed_since(since) & shown
            };
            if !changed.is_empty() {
                let lane = self.lane(world, actor.id());
                let names = Narrator::new(world).remembering(&self.names);
                self.lanes[lane].sample(at, actor, changed, life_tag, &names, words);
            }
        }
        self.present.retain(|&actor| {
            let present = world.actor(actor).is_ok();
            if !present {
                self.lanes[self.lane_of[&actor]].leave(at);
            }
            present
        });
    }

    fn reach(&mut self, at: Time) -> Millis {
        self.latest = self.latest.max(at);
        self.end = Millis::of(self.latest + self.shift);
        self.start.get_or_insert(self.end);
        self.end
    }

    fn lane(&mut self, world: View<'_>, actor: ActorId) -> usize {
        let lane = *self.lane_of.entry(actor).or_insert_with(|| {
            let name = Narrator::new(world).actor(actor);
            let archetype =
                world.actor(actor).map_or("", |it| world.library().name(it.archetype()));
            self.names.insert(actor, name.clone());
            self.lanes.push(Lane::new(name, archetype.to_owned()));
            self.lanes.len() - 1
        });
        if self.lanes[lane].enter() {
            self.present.push(actor);
        }
        lane
    }
}
