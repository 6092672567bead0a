//! Applying the server's updates, each whole.

use std::collections::HashMap;

use gas_core::{ActorId, BadUpdate, Event, EventKind, Replica, Sections, Time};
use smallvec::SmallVec;

use super::{Client, ClientNotice, InputId};
use crate::limits;
use crate::patch::Patch;
use crate::wire::{Change, Item, LastRecords};

/// The bytes that the server's patches apply to.
#[derive(Debug, Default)]
pub(super) struct Baselines {
    actors: HashMap<ActorId, [Vec<u8>; Sections::all().bits().count_ones() as usize]>,
    shared: Vec<u8>,
    records: LastRecords,
    total: usize,
}

fn patch(patch: &Patch<'_>, bytes: &mut Vec<u8>, total: &mut usize) -> Result<(), BadUpdate> {
    *total = patch.length(*total).ok_or(BadUpdate("a patch does not fit"))?;
    if *total > limits::STATE_BYTES {
        return Err(BadUpdate("the state is over the limit"));
    }
    patch.apply(bytes).ok_or(BadUpdate("a patch does not fit"))
}

impl Client {
    pub(super) fn apply_update(&mut self, mut bytes: &[u8]) -> Result<(), BadUpdate> {
        while !bytes.is_empty() {
            let item;
            (item, bytes) =
                postcard::take_from_bytes(bytes).map_err(|_| BadUpdate("it cannot be decoded"))?;
            self.apply_item(item)?;
        }
        Ok(())
    }

    fn apply_item(&mut self, item: Item<'_>) -> Result<(), BadUpdate> {
        let Baselines { actors, shared, records, total } = &mut self.baselines;
        match item {
            Item::You(_) if self.actor.is_some() => {
                return Err(BadUpdate("it names a second actor to play"));
            }
            Item::You(actor) => {
                (self.actor, self.replica) =
                    (Some(actor), Replica::new(self.library.clone(), actor, limits::ACTORS));
                self.notices.push(ClientNotice::Joined(actor));
            }
            Item::At(time) => {
                self.confirmed = time;
                self.replica.begin(time);
            }
            Item::Applied(count) => {
                let applied =
                    (count.wrapping_sub(self.first_pending) as usize).min(self.pending.len());
                self.pending.drain(..applied);
                self.first_pending = self.first_pending.wrapping_add(applied as u32);
            }
            Item::Refused(input, why) => {
                self.refused = true;
                self.notices
                    .push(ClientNotice::Refused { input: InputId(input), why: why.to_owned() });
            }
            Item::Shared(change) => {
                patch(&change, shared, total)?;
                self.replica.write_shared(shared)?;
            }
            Item::Gone { actor, despawned } => {
                *total -= actors.remove(&actor).iter().flatten().map(Vec::len).sum::<usize>();
                self.replica.forget(actor, despawned);
            }
            Item::Actor(actor, changes) => self.apply_changes(actor, &changes)?,
            Item::Section(actor, change) => self.apply_changes(actor, &[change])?,
            Item::Introduce(actor) => self.replica.introduce(actor),
            Item::Record(shape, change) => {
                let bytes = records.of(shape);
                patch(&change, bytes, total)?;
                let mut event: Event = postcard::from_bytes(bytes)
                    .map_err(|_| BadUpdate("an event cannot be decoded"))?;
                if let (true, EventKind::Cue(cue, _), Ok(actor)) =
                    (shape.is_cue_here(), &mut event.kind, self.replica.view().actor(event.actor))
                {
                    cue.position = actor.position();
                }
                self.replica.hear(Event { at: self.confirmed - (event.at - Time::START), ..event });
            }
        }
        Ok(())
    }

    fn apply_changes(&mut self, actor: ActorId, changes: &[Change<'_>]) -> Result<(), BadUpdate> {
        let Baselines { actors, total, .. } = &mut self.baselines;
        let image = actors.entry(actor).or_default();
        for (place, change) in changes {
            let section = image.get_mut(usize::from(*place));
            patch(change, section.ok_or(BadUpdate("there is no such section"))?, total)?;
        }
        let sections = changes.iter().map(|&(place, _)| {
            (Sections::from_bits_retain(1 << place), image[usize::from(place)].as_slice())
        });
        self.replica.write(actor, &sections.collect::<SmallVec<[_; 4]>>())
    }
}
