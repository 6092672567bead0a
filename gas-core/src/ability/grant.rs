//! Having an ability. Holds are counted, and the grant lasts until the last one goes.

use gas_tags::{HasTags, Tag};

use super::{AbilityDef, Activate, ActivationPolicy, Grant, Trigger};
use crate::actor::{Held, Hold, Offered, WhenRevoked};
use crate::formula::{Env, Store, finite};
use crate::world::Job;
use crate::{
    AbilityId, ActorId, ActorRef, CommandError, Context, EndReason, EventKind, EventKinds, Fault,
    Key, Owner, Params, Sections,
};

impl Hold {
    pub(crate) fn offer(&self) -> Option<Offered> {
        if let Held::Ability(offered) = self.held { Some(offered) } else { None }
    }

    fn is_of(&self, ability: AbilityId) -> bool {
        self.offer().is_some_and(|it| it.ability == ability)
    }
}

impl ActorRef<'_> {
    /// Its abilities.
    pub fn abilities(self) -> impl Iterator<Item = AbilityId> {
        self.actor.abilities.grants.iter().filter(|grant| !grant.leaving).map(|grant| grant.ability)
    }

    /// Whether it has the ability.
    pub fn is_granted(self, ability: AbilityId) -> bool {
        self.actor.abilities.grant(ability).is_some_and(|grant| !grant.leaving)
    }

    /// The level of the ability's newest grant.
    pub fn ability_level(self, ability: AbilityId) -> Option<f64> {
        self.actor.abilities.grant(ability).map(|grant| grant.level)
    }

    /// A variable of a granted ability.
    pub fn var(self, ability: AbilityId, name: Key) -> Option<f64> {
        self.actor.abilities.grant(ability)?.vars.get(name)
    }

    fn starts_by_itself(self, def: &AbilityDef) -> bool {
        let present = |trigger: &Trigger| matches!(*trigger, Trigger::TagPresent(tag) if self.tags().has(tag));
        self.is_living()
            && (def.activation == ActivationPolicy::OnSpawn || def.triggers.iter().any(present))
    }
}

impl Context<'_> {
    /// Grants an ability until `owner` ends or [`revoke`](Self::revoke) takes it back.
    pub fn grant(
        &mut self,
        actor: ActorId,
        ability: AbilityId,
        owner: Owner,
    ) -> Result<(), CommandError> {
        self.grant_with(actor, ability, None, None, owner)
    }

    pub(crate) fn grant_with(
        &mut self,
        actor: ActorId,
        ability: AbilityId,
        level: Option<f64>,
        input: Option<Tag>,
        owner: Owner,
    ) -> Result<(), CommandError> {
        self.known(ability)?;
        input.map(|it| self.known(it)).transpose()?;
        level.map(finite).transpose()?;
        self.live(actor, owner)?;
        self.acquire(actor, owner, Held::Ability(Offered { level, input, ..ability.into() }));
        Ok(())
    }

    /// Takes back the newest grant of an ability that `owner` has.
    pub fn revoke(
        &mut self,
        actor: ActorId,
        ability: AbilityId,
        owner: Owner,
    ) -> Result<(), CommandError> {
        self.actor(actor)?;
        self.release_newest(actor, |hold| hold.owner == owner && hold.is_of(ability))
            .then_some(())
            .ok_or(CommandError::NotGranted)
    }

    /// Takes back a loose grant, or else one from the archetype or a set, until the next life.
    pub(crate) fn revoke_loose(
        &mut self,
        actor: ActorId,
        ability: AbilityId,
    ) -> Result<(), CommandError> {
        self.revoke(actor, ability, Owner::Actor).or_else(|refusal| {
            self.actor(actor)?;
            self.release_newest(actor, |hold| hold.owner.is_restored() && hold.is_of(ability))
                .then_some(())
                .ok_or(refusal)
        })
    }

    /// Changes the level of the grant that `owner` has.
    pub(crate) fn level_grant(
        &mut self,
        actor: ActorId,
        ability: AbilityId,
        owner: Owner,
        level: f64,
    ) {
        let differs = |hold: &Hold| {
            hold.owner == owner
                && hold.offer().is_some_and(|it| it.ability == ability && it.level != Some(level))
        };
        if let Some(at) = self.stored(actor).and_then(|it| it.holds.iter().position(differs))
            && let Some(Held::Ability(offered)) =
                self.edit(actor, Sections::HOLDS).map(|it| &mut it.holds[at].held)
        {
            offered.level = Some(level);
            self.sync_grant(actor, ability, WhenRevoked::Cancel);
        }
    }

    /// Sets a variable of a granted ability.
    pub fn set_var(
        &mut self,
        actor: ActorId,
        ability: AbilityId,
        name: Key,
        value: f64,
    ) -> Result<(), CommandError> {
        let grant =
            self.actor(actor)?.actor.abilities.grant(ability).ok_or(CommandError::NotGranted)?;
        if grant.vars.get(name).ok_or(CommandError::NoSuchVariable)? != finite(value)?
            && let Some(grant) =
                self.edit(actor, Sections::ABILITIES).and_then(|it| it.abilities.grant_mut(ability))
        {
            grant.vars.set(name, value);
        }
        Ok(())
    }

    /// Brings the grant in line with the holds, after one has come or gone.
    pub(crate) fn sync_grant(&mut self, actor: ActorId, ability: AbilityId, on_end: WhenRevoked) {
        let Some(holder) = self.edit(actor, Sections::ABILITIES) else { return };
        let newest = holder.holds.iter().rfind(|hold| hold.is_of(ability)).and_then(Hold::offer);
        let running = holder.abilities.live().any(|run| run.ability == ability);
        match (newest.map(|it| it.level.unwrap_or(1.0)), holder.abilities.position(ability)) {
            (Some(level), Ok(at)) => {
                (holder.abilities.grants[at].level, holder.abilities.grants[at].leaving) =
                    (level, false)
            }
            (Some(level), Err(at)) => {
                let grant = Grant {
                    ability,
                    level,
                    vars: Params::new(),
                    state: None,
                    leaving: false,
                    starting: false,
                };
                holder.abilities.grants.insert(at, grant);
                self.emit(actor, EventKinds::GRANTS, || EventKind::AbilityGranted(ability));
                self.reset_grant(actor, ability);
                self.queue_passive(actor, ability);
            }
            (None, Ok(at)) if on_end == WhenRevoked::Keep && !holder.is_departed() => {
                let level = Some(holder.abilities.grants[at].level);
                self.acquire(
                    actor,
                    Owner::Actor,
                    Held::Ability(Offered { level, ..ability.into() }),
                );
            }
            (None, Ok(at)) if on_end == WhenRevoked::Finish && running => {
                holder.abilities.grants[at].leaving = true
            }
            (None, Ok(_)) => self.drop_grant(actor, ability),
            (None, Err(_)) => {}
        }
    }

    pub(super) fn drop_grant(&mut self, actor: ActorId, ability: AbilityId) {
        self.end_activations(actor, EndReason::Revoked, |run, _| run.ability == ability);
        let Some(abilities) = self.edit(actor, Sections::ABILITIES).map(|it| &mut it.abilities)
        else {
            return;
        };
        let Ok(grant) = abilities.position(ability).map(|at| abilities.grants.remove(at)) else {
            return;
        };
        abilities
            .runs
            .iter_mut()
            .filter(|run| run.ability == ability)
            .for_each(|run| run.scope.locals.inherit(&grant.vars));
        self.bequeath_vars(actor, Store::Ability(ability), &grant.vars);
        self.state.stage.spares.states.recycle(grant.state);
        self.emit(actor, EventKinds::GRANTS, || EventKind::AbilityRevoked(ability));
    }

    /// Gives a grant its first variables, each of which may read those before it.
    pub(crate) fn reset_grant(&mut self, actor: ActorId, ability: AbilityId) {
        let library = self.library;
        let Ok(holder) = self.actor(actor) else { return };
        let (mut vars, mut fault) = (Params::new(), None);
        for (name, first) in library.abilities[ability].vars.iter() {
            let env = Env { locals: &vars, ..Env::new(holder.view, holder.bindings_of(ability)) };
            env.dice.set(holder.view.scope(actor).dice.branch(vars.iter().len() as u64));
            let value =
                env.number(first).inspect_err(|&error| fault = Some(error)).unwrap_or_default();
            vars.set(*name, value);
        }
        if let Some(grant) =
            self.edit(actor, Sections::ABILITIES).and_then(|it| it.abilities.grant_mut(ability))
        {
            grant.vars = vars;
            let spent = grant.state.take();
            self.state.stage.spares.states.recycle(spent);
        }
        fault.into_iter().for_each(|error| self.fault(actor, Fault::Ability(ability, error)));
    }

    /// For a new life: variables start afresh, and input that was held does not fire.
    pub(crate) fn reset_abilities(&mut self, actor: ActorId) {
        self.release_all_input(actor);
        self.each_grant(actor, Self::reset_grant);
    }

    /// Starts the on-spawn abilities that are not running.
    pub fn start_passive_abilities(&mut self, actor: ActorId) {
        self.each_grant(actor, Self::queue_passive);
    }

    fn each_grant(&mut self, actor: ActorId, act: fn(&mut Self, ActorId, AbilityId)) {
        let mut granted: smallvec::SmallVec<[_; 16]> =
            self.actor(actor).into_iter().flat_map(ActorRef::abilities).collect();
        granted.sort_by_key(|&ability| self.library.abilities[ability].rank);
        granted.into_iter().for_each(|ability| act(self, actor, ability));
    }

    pub(crate) fn queue_passive(&mut self, actor: ActorId, ability: AbilityId) {
        if self.actor(actor).is_ok_and(|it| it.starts_by_itself(&self.library.abilities[ability]))
            && let Some(grant) =
                self.state.actors.unstamped(actor).and_then(|it| it.abilities.grant_mut(ability))
        {
            grant.starting = true;
            self.queue(actor, Job::Passive(ability));
        }
    }

    pub(crate) fn start_passive(&mut self, actor: ActorId, ability: AbilityId) {
        let grant =
            self.state.actors.unstamped(actor).and_then(|it| it.abilities.grant_mut(ability));
        if grant.is_some_and(|grant| std::mem::take(&mut grant.starting))
            && self.actor(actor).is_ok_and(|it| {
                !it.is_active(ability) && it.starts_by_itself(&self.library.abilities[ability])
            })
        {
            self.activate_or_report(actor, &Activate::new(ability), None);
        }
    }
}
