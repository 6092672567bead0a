//! Reading conditions again when what they depend on is written.

use super::stamps::Links;
use crate::formula::Bindings;
use crate::list::{gather, search};
use crate::{ActorId, Context, EffectHandle, Formula, Library, Sections, limits};

/// Whose state one actor's effects, abilities and waits depend on.
#[derive(Default)]
pub(crate) struct Subscriptions(Links);

impl Subscriptions {
    pub fn add(&mut self, actor: Option<ActorId>, sections: Sections) {
        let Some(actor) = actor else { return };
        // Whatever is read of an actor changes when it is despawned.
        let sections = if sections.is_empty() { sections } else { sections | Sections::IDENTITY };
        match search(&self.0, actor, |it| it.0) {
            Ok(at) => self.0[at].1 |= sections,
            Err(at) => self.0.insert(at, (actor, sections)),
        }
    }

    pub fn follow(&mut self, library: &Library, formula: &Formula, bindings: &Bindings) {
        formula.0.reads(library, &mut |who, sections| self.add(bindings.id(who), sections));
    }

    /// Keeps an actor's last values readable after it is despawned.
    pub fn keep(&mut self, actor: Option<ActorId>) {
        self.add(actor, Sections::empty());
    }
}

impl Context<'_> {
    /// Reads watched conditions again, until they agree with the state.
    #[inline(always)]
    pub(super) fn refresh_watchers(&mut self) {
        if !self.state.stage.agenda.unsettled.is_empty() {
            self.refresh_in_rounds();
        }
    }

    fn refresh_in_rounds(&mut self) {
        let cause = self.state.stage.cause;
        let mut round = std::mem::take(&mut self.state.stage.agenda.round);
        for _ in 0..limits::CHAIN_DEPTH {
            std::mem::swap(&mut round, &mut self.state.stage.agenda.unsettled);
            if round.is_empty() {
                break;
            }
            round.sort_unstable();
            round.dedup();
            round.drain(..).for_each(|actor| self.refresh(actor));
        }
        self.state.stage.agenda.round = round;
        if let Some(&actor) = self.state.stage.agenda.unsettled.first() {
            self.cut_chain(actor);
            // They never came to rest, so their abilities have not been looked at yet.
            self.state
                .stage
                .agenda
                .unsettled
                .clone()
                .into_iter()
                .for_each(|it| self.refresh_abilities(it));
            std::mem::take(&mut self.state.stage.agenda.unsettled)
                .into_iter()
                .for_each(|actor| self.subscribe(actor));
        }
        self.state.stage.cause = cause;
    }

    fn refresh(&mut self, actor: ActorId) {
        self.subscribe(actor);
        let Some(holder) = self.stored(actor) else { return };
        if holder.is_departed() && !holder.watch.is_followed() && holder.scripts.tasks.is_empty() {
            return self.state.actors.remove(actor);
        }
        let watching =
            holder.effects.active.iter().filter(|it| self.library.effects[it.effect].watches);
        let mut spent =
            gather::<_, 16>(watching.map(|it| EffectHandle { actor, serial: it.serial }));
        // From the last entry on, as an actor is not noted twice in a row.
        let noted = self.state.stage.agenda.unsettled.len().saturating_sub(1);
        let is_steady =
            |world: &Self| !world.state.stage.agenda.unsettled[noted..].contains(&actor);
        // One effect may switch off as another switches on, and no bound must bite in between.
        self.batched(|world| spent.retain(|handle| world.refresh_effect(*handle)));
        // What cannot be undone is decided only once the modifiers and tags agree with each other.
        if !spent.is_empty() && is_steady(self) {
            self.batched(|world| spent.into_iter().for_each(|handle| world.remove_spent(handle)));
        }
        if is_steady(self) {
            self.refresh_abilities(actor);
        }
    }

    fn refresh_abilities(&mut self, actor: ActorId) {
        self.refresh_runs(actor);
        self.refresh_waits(actor);
        self.refresh_inputs(actor);
    }

    /// Brings the index in line with what the actor depends on now. It changes no state.
    pub(crate) fn subscribe(&mut self, actor: ActorId) {
        let Some(holder) = self.stored(actor) else { return };
        let mut wanted = Subscriptions::default();
        if let Ok(holder) = self.actor(actor) {
            holder
                .effects()
                .filter(|it| it.def().watches)
                .for_each(|effect| effect.subscribe(&mut wanted));
            holder.subscribe_runs(&mut wanted);
            holder.subscribe_inputs(&mut wanted);
        }
        holder.scripts.subscribe(self.view(), &mut wanted);
        let mut wanted = wanted.0;
        // A departed actor must not keep itself.
        wanted.retain(|it| it.0 != actor || !it.1.is_empty());
        if holder.watch.follows() == wanted.as_slice() {
            return;
        }
        let before = Links::from_slice(holder.watch.follows());
        for (other, _) in
            before.into_iter().filter(|old| wanted.binary_search_by_key(&old.0, |it| it.0).is_err())
        {
            self.link(actor, other, None);
        }
        wanted.iter().for_each(|&(other, sections)| self.link(actor, other, Some(sections)));
        if let Some(holder) = self.state.actors.unstamped(actor) {
            holder.watch.follow(&wanted);
        }
    }

    fn link(&mut self, follower: ActorId, followed: ActorId, sections: Option<Sections>) {
        let Some(other) = self.state.actors.unstamped(followed) else { return };
        other.watch.set_follower(follower, sections);
        if !other.watch.is_followed() && other.is_departed() {
            self.unsettle(followed);
        }
    }
}
