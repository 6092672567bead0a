//! Starting an activation.

use gas_tags::{HasTags, Tag, TagSet};
use serde::{Deserialize, Serialize};

use super::def::{Group, Instancing};
use super::price::Price;
use super::{AbilityDef, Activate, Body, Reason, Refusal, Run, Signal};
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
        holder.actor.preload_itself();
        activate.target.and_then(|it| self.stored(it)).inspect(|it| it.preload_hot());
        holder.actor.preload_abilities();
        let Some(level) = holder.granted(ability) else {
            return Err(self.refuse(actor, ability, Reason::NotGranted.into()));
        };
        let (def, mut quoted) = (&self.library.abilities[ability], None);
        let mut scope = holder.scope_for(activate, level);
        let price = match holder.examine(def, activate, event, &mut scope, &mut quoted) {
            Ok(price) => price,
            Err(refusal) => return Err(self.refuse(actor, ability, refusal)),
        };
        if tracing::enabled!(tracing::Level::DEBUG) {
            self.trace_activation(actor, ability, Ok(scope.target()));
        }
        Ok(self.start_run(actor, ability, scope, input, price))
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

    #[inline(always)]
    fn start_run(
        &mut self,
        actor: ActorId,
        ability: AbilityId,
        scope: Scope,
        input: Option<Tag>,
        price: &Price,
    ) -> ActivationId {
        let (def, target, quiet) =
            (&self.library.abilities[ability], scope.target(), self.state.stage.agenda.is_quiet());
        if def.retrigger && def.instancing == Instancing::PerActor {
            self.end_activations(actor, EndReason::Cancelled, |run, _| run.ability == ability);
        }
        let Some(mut editor) = self.open(actor) else {
            return ActivationId { actor, serial: Serial::default() };
        };
        let (holder, spares) = editor.edit_with_spares(Sections::ABILITIES);
        let abilities = &mut holder.abilities;
        let (serial, cancellable) = (abilities.numbered.next(), def.cancellable.unwrap_or(true));
        spares.runs.push_with(&mut abilities.runs, || Run {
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
        if def.commits_first()
            && def.owns_tags.is_empty()
            && quiet
            && self.state.stage.agenda.is_quiet()
        {
            self.pay(actor, serial, ability, price);
        }
        if def.watches() {
            self.unsettle(actor);
        }
        self.queue(actor, Job::Begin(serial));
        self.state.stage.cause = outer;
        ActivationId { actor, serial }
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
        if !committed && def.commits_first() && !self.commit_or_end(actor, serial, None) {
            return;
        }
        let Some(mut holder) = self.open(actor) else { return };
        let abilities = &mut holder.edit(Sections::ABILITIES).abilities;
        let kept = match def.class {
            Body::Class(_) => abilities.grant_mut(ability).and_then(|grant| grant.state.take()),
            Body::Script(_) => None,
        };
        let Some(run) = abilities.run_mut(serial) else { return };
        run.begun = true;
        if let Some(kept) = kept {
            run.state = Some(*kept);
        }
        match def.class {
            Body::Class(_) => self.signal(actor, serial, Signal::Activate),
            Body::Script(Steps(None)) => self.end_run(actor, serial, EndReason::Completed),
            Body::Script(Steps(Some(block))) => {
                let dice = run.scope.dice;
                let task = holder.edit(Sections::SCRIPTS).scripts.numbered.next();
                self.run_opening(
                    actor,
                    Opening { run: serial, ability, task, block, next: 0, dice },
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

    #[inline]
    fn commits_first(&self) -> bool {
        !self.has_commit_step
            && !matches!(&self.class, Body::Class(class) if !class.commits_first())
    }
}
