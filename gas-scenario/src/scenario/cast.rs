use gas_core::{ArchetypeId, Control, PartyId, Spawn, TagSet, Vec3};
use serde::Deserialize;

/// An entry of `actors`.
#[derive(Clone, Debug, Deserialize)]
pub(super) struct Member {
    archetype: ArchetypeId,
    #[serde(default)]
    team: TagSet,
    party: Option<String>,
    #[serde(default)]
    at: Vec3,
    facing: Option<Vec3>,
    #[serde(default)]
    pub control: Seat,
}

/// Who plays a member of the cast.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub(super) enum Seat {
    #[default]
    Bot,
    Host,
    /// Connected from the start.
    Client,
    /// Connects at a `Join`.
    LateClient,
}

impl Member {
    /// `parties` numbers the party names as they come up.
    pub fn spawn(&self, name: &str, parties: &mut Vec<String>) -> Spawn {
        let control = match self.control {
            Seat::Bot => Control::Bot,
            Seat::Host => Control::Host,
            Seat::Client => Control::Client,
            Seat::LateClient => Control::Away,
        };
        let party = self.party.as_ref().map(|party| {
            parties.iter().position(|it| it == party).unwrap_or_else(|| {
                parties.push(party.clone());
                parties.len() - 1
            })
        });
        let spawn = self
            .team
            .iter()
            .fold(Spawn::new(self.archetype).named(name).control(control).at(self.at), Spawn::team);
        let spawn = self.facing.into_iter().fold(spawn, Spawn::facing);
        party.into_iter().fold(spawn, |spawn, party| spawn.party(PartyId(party as u64)))
    }
}
