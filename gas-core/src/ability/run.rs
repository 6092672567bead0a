//! Starting an activation.

use gas_tags::{HasTags, Tag, TagSet};
use serde::{Deserialize, Serialize};

use super::def::{Group, Instancing};
use super::price::Price;
use super::{AbilityDef, Activate, Body, Reason, Refusal, Run, Signal};
use crate::actor::Actor;
use crate::list::push_with;
use crate::script::Opening;
use crate::world::{Job, Subscriptions};
use crate::{
    AbilityId, ActorId, ActorRef, Cause, CommitPart, Context, EndReason, EventKind, EventKinds,
    Fault, GameplayEvent, Narrator, Scope, Sections, Serial, Steps,
};

/// One activation. It goes stale when that ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ActivationId {
    /// Whose it is.
    pub actor: ActorId,
    /// Its number on that actor.
    pub serial: Serial,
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
            if !def.watches {
                continue;
            }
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
        holder.actor.preload_itself();
        let Some(def) = self.library.ability(ability) else {
            return Err(self.refuse(actor, ability, Reason::NotGranted.into()));
        };
        if let Some(target) = activate.target.and_then(|it| self.stored(it)) {
            target.preload_as_target();
        }
        holder.actor.preload_abilities(def);
        if !self.runs_here(actor, def) {
            return Err(Reason::Elsewhere.into());
        }
        let Some(level) = holder.granted(ability) else {
            return Err(self.refuse(actor, ability, Reason::NotGranted.into()));
        };
        // It is large, so it is made and examined in the memory that it will run in.
        let (mut candidate, mut quoted) = (self.state.stage.spares.runs.take(), None);
        let holder = self.actor(actor)?;
        push_with(&mut candidate, || Run {
            serial: Serial::default(),
            ability,
            scope: holder.scope_for(activate, level),
            input,
            begun: false,
            committed: false,
            cancellable: def.cancellable.unwrap_or(true),
            ended: None,
            state: None,
        });
        match holder.examine(def, activate, event, &mut candidate[0].scope, &mut quoted) {
            Ok(price) => {
                Ok(ActivationId { actor, serial: self.start_run(actor, def, candidate, price) })
            }
            Err(refusal) => {
                self.state.stage.spares.runs.give(candidate);
                Err(self.refuse(actor, ability, refusal))
            }
        }
    }

    #[inline(never)]
    fn refuse(&mut self, actor: ActorId, ability: AbilityId, refusal: Refusal) -> Refusal {
        if tracing::enabled!(tracing::Level::DEBUG) {
            self.trace_activation(actor, ability, Err(&refusal));
        }
        // A roll is used up whatever came of it, or the next one would come out the same.
        if self.library.ability(ability).is_some_and(|def| def.rolls_dice)
            && let Some(holder) = self.edit(actor, Sections::ABILITIES)
        {
            holder.abilities.numbered.next();
        }
        refusal
    }

    #[cold]
    fn trace_activation(
        &self,
        actor: ActorId,
        ability: AbilityId,
        admitted: Result<Option<ActorId>, &Refusal>,
    ) {
        let names = Narrator::new(self.view());
        let (actor, ability) = (names.actor(actor), names.of(ability));
        match admitted {
            Ok(target) => {
                tracing::debug!(%actor, %ability, target = %names.phrase("", target), "ability activated")
            }
            Err(refusal) => {
                tracing::debug!(%actor, %ability, reason = %self.view().narrate(refusal), "ability refused")
            }
        }
    }

    /// Starts the one run in the list.
    #[inline(always)]
    fn start_run(
        &mut self,
        actor: ActorId,
        def: &AbilityDef,
        mut admitted: Vec<Run>,
        price: &Price,
    ) -> Serial {
        let Run { ability, ref scope, .. } = admitted[0];
        let (target, quiet) = (scope.target(), self.state.stage.agenda.is_quiet());
        if tracing::enabled!(tracing::Level::DEBUG) {
            self.trace_activation(actor, ability, Ok(target));
        }
        if def.retrigger && def.instancing == Instancing::PerActor {
            self.end_activations(actor, EndReason::Cancelled, |run, _| run.ability == ability);
        }
        let Some(mut editor) = self.open(actor) else { return Serial::default() };
        let (Actor { abilities, .. }, spares) = editor.edit_with_spares(Sections::ABILITIES);
        let serial = abilities.numbered.next();
        admitted[0].serial = serial;
        spares.runs.append(&mut abilities.runs, admitted);
        editor.emit(EventKinds::ABILITIES, || EventKind::AbilityActivated {
            ability,
            run: serial,
            target,
        });

        let outer = std::mem::replace(&mut editor.stage.cause, Cause::Ability { actor, ability });
        def.owns_tags.iter().for_each(|tag| editor.count_tag(tag));
        if !def.cancels.is_empty() || def.group != Group::Independent {
            self.end_activations(actor, EndReason::Cancelled, |run, other| {
                run.serial != serial && run.cancellable && def.displaces(other)
            });
        }
        // With nothing between the check and the commit, the price that was just quoted stands.
        if def.commits_first
            && def.owns_tags.is_empty()
            && quiet
            && self.state.stage.agenda.is_quiet()
        {
            self.pay(actor, serial, ability, def, price);
        }
        if def.watches {
            self.unsettle(actor);
        }
        self.queue(actor, Job::Begin(serial));
        self.state.stage.cause = outer;
        serial
    }

    #[inline(always)]
    pub(crate) fn begin(&mut self, actor: ActorId, serial: Serial) {
        let Some(run) = self.stored(actor).and_then(|it| it.abilities.run(serial)) else { return };
        let (ability, def, committed) =
            (run.ability, &self.library.abilities[run.ability], run.committed);
        let _span;
        if tracing::enabled!(tracing::Level::DEBUG) {
            _span = self.enter_span(actor, ability);
        }
        if !committed && def.commits_first && !self.commit_or_end(actor, serial, None) {
            return;
        }
        let Some(mut holder) = self.open(actor) else { return };
        let (Actor { abilities, .. }, spares) = holder.edit_with_spares(Sections::ABILITIES);
        let kept = abilities.grant_mut(ability).and_then(|grant| grant.state.take());
        let Some(run) = abilities.run_mut(serial) else { return };
        run.begun = true;
        if kept.is_some() {
            run.state = kept.as_deref().cloned();
            spares.states.recycle(kept);
        }
        match def.class {
            Body::Class(_) => self.signal(actor, serial, Signal::Activate),
            Body::Script(Steps(None)) => self.end_run(actor, serial, EndReason::Completed),
            Body::Script(Steps(Some(block))) => {
                let dice = run.scope.dice;
                let task = holder.edit(Sections::SCRIPTS).scripts.numbered.next();
                self.run_opening(
                    actor,
                    ability,
                    block,
                    Opening { run: serial, task, next: 0, dice },
                );
            }
        }
    }

    #[cold]
    fn enter_span(&self, actor: ActorId, ability: AbilityId) -> tracing::span::EnteredSpan {
        let (actor, name) = (Narrator::new(self.view()).actor(actor), self.library.name(ability));
        tracing::debug_span!("ability", %actor, %name).entered()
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
}

impl AbilityDef {
    /// Whether starting this one cancels the other.
    #[inline]
    pub(crate) fn displaces(&self, other: &Self) -> bool {
        other.tags.has_any(&self.cancels)
            || (self.group != Group::Independent && other.group == Group::Replaceable)
    }
}
