use gas_tags::{HasTags, TagSet};
use serde::{Deserialize, Serialize};

use super::{Held, Owner};
use crate::{ActorId, CommandError, Context, Sections, View};

/// A party, by a number that the game chooses. Its members are friendly across teams.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct PartyId(pub u64);

/// How one actor regards another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Attitude {
    /// Itself, a shared team tag, or the same party.
    Friendly,
    /// Neither of the others.
    Neutral,
    /// Teams that content lists as `hostile`.
    Hostile,
}

impl View<'_> {
    /// How `from` regards `toward`. Team tags match exactly. Toward nobody it is neutral.
    pub fn attitude(self, from: ActorId, toward: ActorId) -> Attitude {
        let identity = |actor| self.state.actors.get_even_departed(actor).map(|it| &it.identity);
        let Some((a, b)) = identity(from).zip(identity(toward)) else { return Attitude::Neutral };
        let opposed = |own| {
            b.team.iter().any(|other| self.library.hostile.binary_search(&(own, other)).is_ok())
        };
        if from == toward
            || (a.party.is_some() && a.party == b.party)
            || a.team.iter().any(|it| b.team.has_exact(it))
        {
            Attitude::Friendly
        } else if a.team.iter().any(opposed) {
            Attitude::Hostile
        } else {
            Attitude::Neutral
        }
    }
}

impl Context<'_> {
    /// Moves an actor to other teams and another party. It holds its team tags as tags too.
    pub fn set_team(
        &mut self,
        actor: ActorId,
        team: &TagSet,
        party: Option<PartyId>,
    ) -> Result<(), CommandError> {
        team.iter().try_for_each(|tag| self.known(tag))?;
        let before = self.actor(actor)?.team().clone();
        if let Some(member) = self.edit(actor, Sections::IDENTITY) {
            (member.identity.team, member.identity.party) = (team.clone(), party);
        }
        for tag in team.iter().filter(|&tag| !before.has_exact(tag)) {
            self.acquire(actor, Owner::Team, Held::Tag(tag));
        }
        self.release_holds(actor, |hold| {
            hold.owner == Owner::Team && matches!(hold.held, Held::Tag(tag) if !team.has_exact(tag))
        });
        Ok(())
    }
}
