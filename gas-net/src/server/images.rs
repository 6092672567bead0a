//! The world as onlookers see it. Each change is encoded once, for all of them.

use std::collections::BTreeMap;
use std::ops::Range;

use gas_core::{
    ActorId, ActorRef, Control, Event, EventKind, Revision, Sections, Sight, Time, Vec3, View,
    World,
};
use smallvec::SmallVec;

use super::EffectReplication;
use crate::patch::Patch;
use crate::wire::{self, Item, Shape};

/// One actor's sections, as they were last sent.
#[derive(Default)]
pub(super) struct Image([Vec<u8>; Sections::all().bits().count_ones() as usize]);

impl Image {
    /// Takes the sections that were written again, and appends what has changed in them, if anything.
    pub fn update(
        &mut self,
        actor: ActorRef<'_>,
        written: Sections,
        sight: Sight,
        out: &mut Vec<u8>,
    ) {
        let mut before = SmallVec::<[(u8, Vec<u8>); 4]>::new();
        for ((section, bytes), place) in
            Sections::all().iter().zip(&mut self.0).zip(0..).filter(|it| written.contains(it.0.0))
        {
            let mut fresh = Vec::with_capacity(bytes.len());
            actor.write_section(section, sight, &mut fresh);
            if fresh != *bytes {
                before.push((place, std::mem::replace(bytes, fresh)));
            }
        }
        if !before.is_empty() {
            let patches = before
                .iter()
                .map(|(place, old)| (*place, Patch::between(old, &self.0[usize::from(*place)])));
            wire::put(&Item::changes(actor.id(), patches.collect()), out);
        }
    }

    /// Appends all of it, for a client that has none.
    pub fn write_whole(&self, actor: ActorId, out: &mut Vec<u8>) {
        let patches = self
            .0
            .iter()
            .zip(0..)
            .filter(|it| !it.0.is_empty())
            .map(|(bytes, place)| (place, Patch::between(&[], bytes)));
        wire::put(&Item::Actor(actor, patches.collect()), out);
    }
}

/// An event, encoded for its actor's player and for the others, as far as they hear it.
pub(super) struct Record {
    pub actor: ActorId,
    pub for_owner: Option<(Shape, Range<usize>)>,
    pub for_others: Option<(Shape, Range<usize>)>,
}

#[derive(Default)]
pub(super) struct Images {
    pub actors: BTreeMap<ActorId, Image>,
    pub shared: Vec<u8>,
    /// The checkpoints before and after the latest changes.
    pub since: Revision,
    until: Option<Revision>,
    content: u64,
    pub effects: EffectReplication,

    // The latest changes. Ranges point into `items`.
    pub items: Vec<u8>,
    pub changed: Vec<(ActorId, Range<usize>)>,
    pub shared_changed: Range<usize>,
    pub records: Vec<Record>,
    /// The actors whose spawn is among the records, sorted.
    pub spawned: Vec<ActorId>,
    pub roster_changed: bool,
    events: Vec<Event>,
}

impl EffectReplication {
    pub(super) fn sight(self, owner: bool) -> Sight {
        Sight { owner, effects: self == Self::Full || (owner && self == Self::Mixed) }
    }
}

impl Images {
    pub fn refresh(&mut self, world: &mut World, effects: EffectReplication) {
        let (content, checkpoint) = (world.library().fingerprint(), world.checkpoint());
        world.take_outgoing(&mut self.events);
        // After a reload, or a rollback to an earlier state, stamps and ids say nothing of what was sent.
        if content != self.content {
            *self = Self { content, ..Self::default() };
        }
        self.since =
            self.until.replace(checkpoint).filter(|&last| last < checkpoint).unwrap_or_default();
        (self.effects, self.roster_changed) = (effects, false);
        self.items.clear();
        self.changed.clear();

        let (world, mut present) = (world.view(), 0);
        for actor in world.actors() {
            present += 1;
            let written = actor.changed_since(self.since);
            if !written.is_empty() {
                let start = self.items.len();
                let image = self.actors.entry(actor.id()).or_insert_with(|| {
                    self.roster_changed = true;
                    Image::default()
                });
                image.update(actor, written, effects.sight(false), &mut self.items);
                self.changed.extend(
                    (self.items.len() > start).then_some((actor.id(), start..self.items.len())),
                );
            }
        }
        if present < self.actors.len() {
            self.actors.retain(|&actor, _| world.actor(actor).is_ok());
            self.roster_changed = true;
        }

        let (start, mut shared) = (self.items.len(), Vec::with_capacity(self.shared.len()));
        world.write_shared(&mut shared);
        if shared != self.shared {
            wire::put(&Item::Shared(Patch::between(&self.shared, &shared)), &mut self.items);
            self.shared = shared;
        }
        self.shared_changed = start..self.items.len();
        self.encode_records(world);
    }

    fn encode_records(&mut self, world: View<'_>) {
        self.records.clear();
        self.spawned.clear();
        for event in self.events.drain(..) {
            self.spawned
                .extend(matches!(event.kind, EventKind::Spawned { .. }).then_some(event.actor));
            let actor = world.actor(event.actor).ok();
            let [for_owner, for_others] = [true, false].map(|owner| {
                if owner && actor.is_some_and(|it| it.control() != Control::Client) {
                    return None;
                }
                let mut heard = event.for_viewer(world.library(), self.effects.sight(owner))?;
                heard.at = Time::START + (world.now() - heard.at);
                let (start, mut cue_here) = (self.items.len(), false);
                // The owner may have predicted another position.
                if let EventKind::Cue(cue, _) = &mut heard.kind
                    && !owner
                    && actor.is_some_and(|it| it.position() == cue.position)
                {
                    (cue.position, cue_here) = (Vec3::ZERO, true);
                }
                wire::put(&heard, &mut self.items);
                let bytes = start..self.items.len();
                Some((Shape::of(&heard, bytes.len(), cue_here), bytes))
            });
            if for_owner.is_some() || for_others.is_some() {
                self.records.push(Record { actor: event.actor, for_owner, for_others });
            }
        }
        self.spawned.sort_unstable();
    }
}
