use std::collections::BTreeSet;

use gas_tags::{HasTags, TagSet};
use serde::{Deserialize, Serialize};

use super::{Held, Owner};
use crate::{ActorId, ActorRef, CommandError, Context, Sections, View};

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

/// Who is in which party. It is an index, which only a server keeps.
#[derive(Debug, Default)]
pub(crate) struct Parties(BTreeSet<(PartyId, ActorId)>);

impl Parties {
    pub fn move_member(&mut self, actor: ActorId, from: Option<PartyId>, to: Option<PartyId>) {
        from.inspect(|&party| _ = self.0.remove(&(party, actor)));
        self.0.extend(to.map(|party| (party, actor)));
    }
}

impl Clone for Parties {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    fn clone_from(&mut self, source: &Self) {
        // Between two states of a world they seldom differ, and a copy allocates.
        if self.0 != source.0 {
            *self = source.clone();
        }
    }
}

impl<'a> View<'a> {
    /// The members of a party, in order of id.
    pub fn party_members(self, party: PartyId) -> impl Iterator<Item = ActorRef<'a>> {
        let entries = self.state.parties.0.range((party, ActorId::from_parts([0, 0]))..);
        let indexed =
            entries.take_while(move |it| it.0 == party).filter_map(move |it| self.actor(it.1).ok());
        let on_client = (!self.is_authority()).then(|| self.actors()).into_iter().flatten();
        indexed.chain(on_client.filter(move |it| it.party() == Some(party)))
    }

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
            member.identity.team = team.clone();
            let left = std::mem::replace(&mut member.identity.party, party);
            if self.view().is_authority() {
                self.state.parties.move_member(actor, left, party);
            }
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
