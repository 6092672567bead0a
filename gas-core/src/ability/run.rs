//! An activation from its start to its end.

use gas_tags::{HasTags, Tag, TagSet};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::def::{Group, Instancing};
use super::price::Price;
use super::{AbilityDef, Activate, Body, Reason, Refusal, Run, Signal};
use crate::formula::Env;
use crate::list::push_with;
use crate::script::Start;
use crate::world::{Job, Subscriptions};
use crate::{
    AbilityId, ActorId, ActorRef, Cause, CommandError, CommitPart, Context, EventKind, EventKinds,
    Fault, FormulaError, GameplayEvent, Narrator, Owner, Scope, Sections, Serial,
};

/// One activation. It goes stale when that ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ActivationId {
    /// Whose it is.
    pub actor: ActorId,
    /// Its number on that actor.
    pub serial: Serial,
}

/// Why an activation ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum EndReason {
    /// It ran its course.
    Completed,
    /// A call, another ability, a condition or an interrupted montage stopped it.
    Cancelled,
    /// It could not pay when it came to commit.
    CommitFailed,
    /// Its last grant ended.
    Revoked,
    /// Its actor was despawned.
    Despawned,
    /// A formula had no value, or it was part of a runaway chain.
    Faulted,
}

impl ActorRef<'_> {
    /// Whether the ability is running.
    pub fn is_active(self, ability: AbilityId) -> bool {
        self.actor.abilities.live().any(|run| run.ability == ability)
    }

    /// Its running activations, oldest first.
    pub fn activations(self) -> impl Iterator<Item = (ActivationId, AbilityId)> {
        self.actor
            .abilities
            .live()
            .map(move |run| (ActivationId { actor: self.id, serial: run.serial }, run.ability))
    }

    pub(crate) fn subscribe_runs(self, subscriptions: &mut Subscriptions) {
        let library = self.view.library;
        for Run { ability, scope, .. } in self.actor.abilities.live() {
            let def = &library.abilities[*ability];
            def.cancel_when
                .iter()
                .for_each(|condition| subscriptions.follow(library, condition, &scope.bindings));
            if let Body::Class(class) = &def.class
                && !class.follows().is_empty()
            {
                [Some(self.id), scope.target()]
                    .into_iter()
                    .for_each(|who| subscriptions.add(who, class.follows()));
            }
        }
    }
}

impl crate::View<'_> {
    /// The scope of an activation, or its actor's plain scope once it has ended.
    pub fn scope_of(self, activation: ActivationId) -> Scope {
        let plain = self.scope(activation.actor);
        match self
            .state
            .actors
            .get(activation.actor)
            .and_then(|it| it.abilities.run_even_ended(activation.serial))
        {
            Some(run) => Scope { dice: plain.dice, ..run.scope.clone() },
            None => plain,
        }
    }
}

impl Context<'_> {
    /// Activates an ability. Its body runs once the hook at hand has returned.
    #[inline]
    pub fn activate(
        &mut self,
        actor: ActorId,
        activate: &Activate,
    ) -> Result<ActivationId, Refusal> {
        self.activate_by(actor, activate, None, None)
    }

    /// Activates each granted ability whose own tags match, by priority. It fails when none did.
    pub fn activate_tagged(
        &mut self,
        actor: ActorId,
        tags: &TagSet,
        target: Option<ActorId>,
    ) -> Result<(), Refusal> {
        let abilities = &self.library.abilities;
        let mut matching: Vec<_> =
            self.actor(actor)?.abilities().filter(|&it| abilities[it].tags.has_any(tags)).collect();
        matching.sort_by_key(|&it| abilities[it].rank);
        let outcomes = matching
            .into_iter()
            .map(|ability| self.activate(actor, &Activate { target, ..ability.into() }).map(drop));
        outcomes.reduce(Result::or).unwrap_or(Err(Reason::NotGranted.into()))
    }

    /// For callers that have nobody to hand a refusal to.
    pub(crate) fn activate_or_report(
        &mut self,
        actor: ActorId,
        activate: &Activate,
        event: Option<&GameplayEvent>,
    ) -> bool {
        let outcome = self.activate_by(actor, activate, event, None);
        outcome.map_err(|refusal| self.report_refusal(actor, activate.ability, refusal)).is_ok()
    }

    fn report_refusal(&mut self, actor: ActorId, ability: AbilityId, refusal: Refusal) {
        match refusal
            .reasons()
            .iter()
            .find_map(|it| if let Reason::Formula(error) = it { Some(*error) } else { None })
        {
            Some(error) => self.fault(actor, Fault::Ability(ability, error)),
            None if refusal.reasons() == [Reason::Elsewhere] => {}
            None => self.emit(actor, EventKinds::REFUSALS, || EventKind::AbilityRefused {
                ability,
                refusal,
            }),
        }
    }

    pub(super) fn activate_by(
        &mut self,
        actor: ActorId,
        activate: &Activate,
        event: Option<&GameplayEvent>,
        input: Option<Tag>,
    ) -> Result<ActivationId, Refusal> {
        let (ability, holder) = (activate.ability, self.actor(actor)?);
        if self.library.ability(ability).is_some_and(|def| !self.runs_here(actor, def)) {
            return Err(Reason::Elsewhere.into());
        }
        let mut price = Price::default();
        let mut scope = holder.scope_for(activate);
        let admitted = holder.admit(activate, event, &mut scope, &mut price);
        if tracing::enabled!(tracing::Level::DEBUG) {
            self.trace_activation(actor, ability, admitted.as_ref().map(|()| &scope));
        }
        match admitted {
            Ok(()) => Ok(self.start_run(actor, ability, scope, input, &price)),
            Err(refusal) => {
                // A roll is used up whatever came of it, or the next one would come out the same.
                if self.library.ability(ability).is_some_and(|def| def.rolls_dice)
                    && let Some(holder) = self.edit(actor, Sections::ABILITIES)
                {
                    holder.abilities.numbered.next();
                }
                Err(refusal)
            }
        }
    }

    #[cold]
    fn trace_activation(
        &self,
        actor: ActorId,
        ability: AbilityId,
        admitted: Result<&Scope, &Refusal>,
    ) {
        let names = Narrator::new(self.view());
        let (actor, ability) = (names.actor(actor), names.of(ability));
        match admitted {
            Ok(scope) => {
                tracing::debug!(%actor, %ability, target = %names.phrase("", scope.target()), "ability activated")
            }
            Err(refusal) => {
                tracing::debug!(%actor, %ability, reason = %self.view().narrate(refusal), "ability refused")
            }
        }
    }

    #[inline]
    fn start_run(
        &mut self,
        actor: ActorId,
        ability: AbilityId,
        scope: Scope,
        input: Option<Tag>,
        price: &Price,
    ) -> ActivationId {
        let (def, target, quiet) =
            (&self.library.abilities[ability], scope.target(), self.state.agenda.is_quiet());
        if def.retrigger && def.instancing == Instancing::PerActor {
            self.end_activations(actor, EndReason::Cancelled, |run, _| run.ability == ability);
        }
        let Some(abilities) = self.edit(actor, Sections::ABILITIES).map(|it| &mut it.abilities)
        else {
            return ActivationId { actor, serial: Serial::default() };
        };
        let (serial, cancellable) = (abilities.numbered.next(), def.cancellable.unwrap_or(true));
        push_with(&mut abilities.runs, || Run {
            serial,
            ability,
            scope,
            input,
            begun: false,
            committed: false,
            cancellable,
            ended: None,
            state: None,
        });
        self.emit(actor, EventKinds::ABILITIES, || EventKind::AbilityActivated {
            ability,
            run: serial,
            target,
        });

        let outer = std::mem::replace(&mut self.state.cause, Cause::Ability { actor, ability });
        def.owns_tags.iter().for_each(|tag| self.count_tag(actor, tag));
        if !def.cancels.is_empty() || def.group != Group::Independent {
            self.end_activations(actor, EndReason::Cancelled, |run, other| {
                run.serial != serial && run.cancellable && def.displaces(other)
            });
        }
        // With nothing between the check and the commit, the price that was just quoted stands.
        if def.commits_first() && def.owns_tags.is_empty() && quiet && self.state.agenda.is_quiet()
        {
            self.pay(actor, serial, ability, price);
        }
        if def.watches() {
            self.unsettle(actor);
        }
        self.queue(actor, Job::Begin(serial));
        self.state.cause = outer;
        ActivationId { actor, serial }
    }

    pub(crate) fn begin(&mut self, actor: ActorId, serial: Serial) {
        let Some(run) = self.stored(actor).and_then(|it| it.abilities.run(serial)) else { return };
        let (ability, def) = (run.ability, &self.library.abilities[run.ability]);
        let _span = tracing::debug_span!("ability", actor = %Narrator::new(self.view()).actor(actor), name = %self.library.name(ability)).entered();
        if def.commits_first() && !run.committed && !self.commit_or_end(actor, serial, None) {
            return;
        }
        let Some(abilities) = self.edit(actor, Sections::ABILITIES).map(|it| &mut it.abilities)
        else {
            return;
        };
        let kept = abilities.grant_mut(ability).and_then(|grant| grant.state.take());
        let Some(run) = abilities.run_mut(serial) else { return };
        (run.begun, run.state) = (true, kept.map(|it| *it));
        match def.class {
            Body::Class(_) => self.signal(actor, serial, Signal::Activate),
            Body::Script(steps) => {
                let (scope, cause) = (run.scope.clone(), Cause::Ability { actor, ability });
                self.run_body(
                    Start {
                        steps,
                        scope,
                        owner: Owner::Activation(serial),
                        agent: Some(actor),
                        cause,
                    },
                    serial,
                );
            }
        }
    }

    /// Commits, or else ends the activation. It says which.
    pub(crate) fn commit_or_end(
        &mut self,
        actor: ActorId,
        serial: Serial,
        only: Option<CommitPart>,
    ) -> bool {
        let Err(refusal) = self.commit(actor, serial, only) else { return true };
        if let Some(ability) =
            self.stored(actor).and_then(|it| it.abilities.run(serial)).map(|run| run.ability)
        {
            self.report_refusal(actor, ability, refusal);
            self.end_run(actor, serial, EndReason::CommitFailed);
        }
        false
    }

    /// Cancels an ability's activations.
    pub fn cancel(&mut self, actor: ActorId, ability: AbilityId) -> Result<(), CommandError> {
        let runs = self.actor(actor)?.actor.abilities.live().filter(|run| run.ability == ability);
        match runs.map(|run| run.cancellable).max() {
            None => Err(CommandError::NotActive),
            Some(false) => Err(CommandError::Uncancellable),
            Some(true) => {
                self.cancel_where(actor, |id, _| id == ability);
                Ok(())
            }
        }
    }

    /// Cancels each activation that matches and lets itself be cancelled.
    pub fn cancel_where(
        &mut self,
        actor: ActorId,
        matches: impl Fn(AbilityId, &AbilityDef) -> bool,
    ) {
        self.end_activations(actor, EndReason::Cancelled, |run, def| {
            run.cancellable && matches(run.ability, def)
        });
    }

    /// Ends an activation, cancellable or not. A stale id does nothing.
    pub fn end_activation(&mut self, activation: ActivationId, reason: EndReason) {
        self.end_run(activation.actor, activation.serial, reason);
    }

    pub(crate) fn end_activations(
        &mut self,
        actor: ActorId,
        reason: EndReason,
        matches: impl Fn(&Run, &AbilityDef) -> bool,
    ) {
        let live = self.stored(actor).into_iter().flat_map(|it| it.abilities.live());
        let doomed: SmallVec<[_; 8]> = live
            .filter(|run| matches(run, &self.library.abilities[run.ability]))
            .map(|run| run.serial)
            .collect();
        doomed.into_iter().for_each(|serial| self.end_run(actor, serial, reason));
    }

    pub(crate) fn end_run(&mut self, actor: ActorId, serial: Serial, reason: EndReason) {
        let (library, authority) = (self.library, self.view().is_authority());
        let Some(holder) = self.edit(actor, Sections::ABILITIES) else { return };
        let Some(run) = holder.abilities.run_mut(serial).filter(|run| run.ended.is_none()) else {
            return;
        };
        run.ended = Some(reason);
        let (ability, def) = (run.ability, &library.abilities[run.ability]);
        let has_last_words = run.begun
            && (authority || def.net() != crate::NetPolicy::ServerInitiated)
            && (!def.on_end.is_empty() || matches!(def.class, Body::Class(_)));
        if !has_last_words {
            holder.abilities.runs.retain(|run| run.serial != serial);
        }
        let abilities = &holder.abilities;
        let deserted = abilities.grant(ability).is_some_and(|it| it.leaving)
            && !abilities.live().any(|run| run.ability == ability);
        let breaks_montage = reason != EndReason::Completed
            && holder.montage.is_some_and(|it| it.run == Some(serial));

        self.emit(actor, EventKinds::ABILITIES, || EventKind::AbilityEnded {
            ability,
            run: serial,
            reason,
        });
        self.release(actor, Owner::Activation(serial));
        def.owns_tags.iter().for_each(|tag| self.uncount_tag(actor, tag));
        if breaks_montage {
            self.stop_montage(actor);
        }
        if has_last_words {
            self.queue(actor, Job::Ended(serial));
        }
        if deserted {
            self.drop_grant(actor, ability);
        }
        if def.watches() {
            self.unsettle(actor);
        }
    }

    /// Tells an activation's class of its end, and starts `on_end`.
    pub(crate) fn conclude(&mut self, actor: ActorId, serial: Serial) {
        let Some(reason) =
            self.stored(actor).and_then(|it| it.abilities.run_even_ended(serial)?.ended)
        else {
            return;
        };
        self.signal(actor, serial, Signal::End(reason));
        let library = self.library;
        let Some(abilities) = self.edit(actor, Sections::ABILITIES).map(|it| &mut it.abilities)
        else {
            return;
        };
        let Some(Run { ability, scope, state, .. }) =
            abilities.runs.extract_if(.., |run| run.serial == serial).next()
        else {
            return;
        };
        let def = &library.abilities[ability];
        if let Some(grant) =
            abilities.grant_mut(ability).filter(|_| def.instancing == Instancing::PerActor)
        {
            grant.state = state.filter(|it| !it.bytes.is_empty()).map(Box::new);
        }
        let cause = Cause::Ability { actor, ability };
        self.start_steps(Start {
            steps: def.on_end,
            scope,
            owner: Owner::Activation(serial),
            agent: Some(actor),
            cause,
        });
    }

    /// Reads `cancel_when` again, and tells the classes that follow the world.
    pub(crate) fn refresh_runs(&mut self, actor: ActorId) {
        let library = self.library;
        let live = self.stored(actor).into_iter().flat_map(|it| it.abilities.live());
        let watching: SmallVec<[_; 8]> = live
            .filter(|run| {
                library.abilities[run.ability].watches()
                    && (self.view().is_authority()
                        || self.can_follow(actor, &library.abilities[run.ability]))
            })
            .map(|run| run.serial)
            .collect();
        for serial in watching {
            let Some(run) = self.stored(actor).and_then(|it| it.abilities.run(serial)) else {
                continue;
            };
            let (ability, condition) =
                (run.ability, library.abilities[run.ability].cancel_when.as_ref());
            match condition.map_or(Ok(false), |it| Env::of(self.view(), &run.scope).holds(it)) {
                Ok(true) => {
                    self.state.cause = Cause::Ability { actor, ability };
                    self.end_run(actor, serial, EndReason::Cancelled);
                }
                Ok(false) | Err(FormulaError::UnsetVariable(_)) => {
                    self.signal(actor, serial, Signal::Change)
                }
                Err(error) => {
                    self.fault(actor, Fault::Ability(ability, error));
                    self.end_run(actor, serial, EndReason::Faulted);
                }
            }
        }
    }
}

impl AbilityDef {
    /// Whether starting this one cancels the other.
    #[inline]
    pub(crate) fn displaces(&self, other: &Self) -> bool {
        other.tags.has_any(&self.cancels)
            || (self.group != Group::Independent && other.group == Group::Replaceable)
    }

    #[inline]
    fn commits_first(&self) -> bool {
        !self.has_commit_step
            && !matches!(&self.class, Body::Class(class) if !class.commits_first())
    }
}
