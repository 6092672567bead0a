//! One client's update: what has changed among the actors that it knows, and who has come and gone.

use gas_core::{ActorId, Duration, Sections, Time, View};

use super::Relevance;
use super::connection::Connection;
use super::images::{Image, Images};
use crate::patch::Patch;
use crate::wire::{self, Item, LastRecords};

const RELEVANCE_INTERVAL: Duration = Duration::from_millis(250);

/// What a client has been sent.
#[derive(Default)]
pub(super) struct Knowledge {
    welcomed: bool,
    /// Sorted.
    actors: Vec<ActorId>,
    /// A bit for each of them, by index. Most actors of a large world are ruled out by it alone.
    sieve: [u64; 32],
    own: Image,
    records: LastRecords,
    inputs_applied: u32,
    next_survey: Time,
}

fn place_in_sieve(actor: ActorId) -> (usize, u64) {
    (actor.index() / 64 % 32, 1 << (actor.index() % 64))
}

impl Knowledge {
    pub fn knows(&self, actor: ActorId) -> bool {
        let (word, bit) = place_in_sieve(actor);
        self.sieve[word] & bit != 0 && self.actors.binary_search(&actor).is_ok()
    }

    /// It is also due when the world has been put back.
    fn is_survey_due(&self, now: Time) -> bool {
        now >= self.next_survey || now + RELEVANCE_INTERVAL < self.next_survey
    }

    /// Brings the list of actors up to date, and returns the one from before if it may have changed.
    fn survey(
        &mut self,
        world: View<'_>,
        own: ActorId,
        images: &Images,
        relevance: Option<&Relevance>,
    ) -> Option<Vec<ActorId>> {
        let mut actors = Vec::new();
        match (relevance, world.actor(own)) {
            (Some(relevant), Ok(viewer)) if self.is_survey_due(world.now()) => {
                // Clients that joined together take their turns in different ticks.
                let stagger = if self.welcomed {
                    0
                } else {
                    own.index() as u64 * 37 % wire::millis(RELEVANCE_INTERVAL)
                };
                self.next_survey =
                    world.now() + (RELEVANCE_INTERVAL - Duration::from_millis(stagger));
                relevant(viewer, &mut actors);
                actors.push(own);
                actors.sort_unstable();
                actors.dedup();
            }
            _ if self.welcomed && !images.roster_changed => return None,
            (Some(_), _) => actors.clone_from(&self.actors),
            (None, _) => actors.extend(images.actors.keys()),
        }
        actors.retain(|&actor| world.actor(actor).is_ok());
        self.sieve.fill(0);
        actors.iter().copied().map(place_in_sieve).for_each(|(word, bit)| self.sieve[word] |= bit);
        Some(std::mem::replace(&mut self.actors, actors))
    }
}

impl Connection {
    /// Adds an update to the outbox, unless there is nothing to tell.
    pub fn queue_update(
        &mut self,
        world: View<'_>,
        images: &Images,
        relevance: Option<&Relevance>,
        out: &mut Vec<u8>,
    ) {
        let (own, knowledge) = (self.actor, &mut self.knowledge);
        let before = knowledge.survey(world, own, images, relevance);
        let first = !std::mem::replace(&mut knowledge.welcomed, true);
        out.clear();
        if first {
            wire::put(&Item::You(own), out);
        }
        wire::put(&Item::At(world.now()), out);
        let empty = out.len();
        if std::mem::replace(&mut knowledge.inputs_applied, self.inputs.applied)
            != self.inputs.applied
        {
            wire::put(&Item::Applied(self.inputs.applied), out);
        }
        self.inputs
            .refusals
            .drain(..)
            .for_each(|(input, why)| wire::put(&Item::Refused(input, &why), out));
        match first {
            true => wire::put(&Item::Shared(Patch::between(&[], &images.shared)), out),
            false => out.extend_from_slice(&images.items[images.shared_changed.clone()]),
        }

        let mut despawned = Vec::new();
        for &actor in before.iter().flatten().filter(|&&it| !knowledge.knows(it)) {
            despawned.extend(world.actor(actor).is_err().then_some(actor));
            wire::put(&Item::Gone { actor, despawned: despawned.last() == Some(&actor) }, out);
        }
        let is_new = |actor: &ActorId| {
            before.as_ref().is_some_and(|before| before.binary_search(actor).is_err())
        };
        let new: Vec<ActorId> =
            before.iter().flat_map(|_| &knowledge.actors).copied().filter(is_new).collect();
        new.iter()
            .filter(|&&it| it != own)
            .filter_map(|it| images.actors.get_key_value(it))
            .for_each(|(&actor, image)| image.write_whole(actor, out));
        for (_, change) in images
            .changed
            .iter()
            .filter(|(actor, _)| *actor != own && knowledge.knows(*actor) && !is_new(actor))
        {
            out.extend_from_slice(&images.items[change.clone()]);
        }
        if let Some(actor) = world.actor(own).ok().filter(|_| knowledge.knows(own)) {
            let mut written = actor.changed_since(images.since);
            // It is also new when a rollback has brought it back.
            if is_new(&own) {
                (knowledge.own, written) = (Image::default(), Sections::all());
            }
            knowledge.own.update(actor, written, images.effects.sight(true), out);
        }

        // The state of an actor that is introduced already holds all that its events would tell.
        let is_introduced = |actor: &ActorId| {
            is_new(actor) && (first || images.spawned.binary_search(actor).is_err())
        };
        new.iter()
            .filter(|it| is_introduced(it))
            .for_each(|&actor| wire::put(&Item::Introduce(actor), out));
        // One that came and went between two updates has no state to send, but it may have played a cue.
        let was_fleeting = |actor: ActorId| {
            !first && relevance.is_none() && images.spawned.binary_search(&actor).is_ok()
        };
        for record in &images.records {
            let heard = (knowledge.knows(record.actor) && !is_introduced(&record.actor))
                || despawned.binary_search(&record.actor).is_ok()
                || was_fleeting(record.actor);
            let version = if record.actor == own { &record.for_owner } else { &record.for_others };
            if let Some((shape, range)) = version.clone().filter(|_| heard) {
                let (last, bytes) = (knowledge.records.of(shape), &images.items[range]);
                wire::put(&Item::Record(shape, Patch::between(last, bytes)), out);
                bytes.clone_into(last);
            }
        }
        if out.len() > empty {
            self.allowance += if first { out.len() } else { 0 };
            self.outbox.push(out);
        }
    }
}
