//! The end of an activation, by every route.

use serde::{Deserialize, Serialize};

use super::def::Instancing;
use super::{AbilityDef, ActivationId, Body, Run, Signal};
use crate::actor::Actor;
use crate::formula::Env;
use crate::list::gather;
use crate::script::Start;
use crate::world::Job;
use crate::{
    AbilityId, ActorId, Cause, CommandError, Context, EventKind, EventKinds, Fault, FormulaError,
    Owner, Sections, Serial,
};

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

impl Context<'_> {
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
        let Some(holder) = self.stored(actor) else { return };
        let doomed = holder
            .abilities
            .live()
            .filter(|run| matches(run, &self.library.abilities[run.ability]));
        for &serial in gather::<_, 8>(doomed.map(|run| run.serial)).iter() {
            self.end_run(actor, serial, reason);
        }
    }

    pub(crate) fn end_run(&mut self, actor: ActorId, serial: Serial, reason: EndReason) {
        let (library, authority) = (self.library, self.view().is_authority());
        let Some(mut editor) = self.open(actor) else {
            return;
        };
        let (holder, spares) = editor.edit_with_spares(Sections::ABILITIES);
        let runs = &mut holder.abilities.runs;
        let Some(at) = runs.iter().rposition(|run| run.serial == serial && run.ended.is_none())
        else {
            return;
        };
        let run = &mut runs[at];
        run.ended = Some(reason);
        let (ability, def) = (run.ability, &library.abilities[run.ability]);
        let has_last_words = run.begun
            && (authority || def.net() != crate::NetPolicy::ServerInitiated)
            && (!def.on_end.is_empty() || matches!(def.class, Body::Class(_)));
        if !has_last_words {
            spares.runs.remove(runs, at);
        }
        let abilities = &holder.abilities;
        let deserted = abilities.grant(ability).is_some_and(|it| it.leaving)
            && !abilities.live().any(|run| run.ability == ability);
        let breaks_montage = reason != EndReason::Completed
            && holder.montage.is_some_and(|it| it.run == Some(serial));

        editor.emit(EventKinds::ABILITIES, || EventKind::AbilityEnded {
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
        if def.watches {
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
        let Some(mut holder) = self.open(actor) else { return };
        let (Actor { abilities, .. }, spares) = holder.edit_with_spares(Sections::ABILITIES);
        let Some(Run { ability, scope, state, .. }) =
            abilities.runs.extract_if(.., |run| run.serial == serial).next()
        else {
            return;
        };
        let def = &library.abilities[ability];
        if let Some(grant) =
            abilities.grant_mut(ability).filter(|_| def.instancing == Instancing::PerActor)
        {
            spares.states.recycle(grant.state.take());
            grant.state = state.filter(|it| !it.bytes.is_empty()).map(|it| spares.states.boxed(it));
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
        let Some(holder) = self.stored(actor) else { return };
        let watching = holder.abilities.live().filter(|run| {
            let def = &library.abilities[run.ability];
            def.watches && (self.view().is_authority() || self.can_follow(actor, def))
        });
        for &serial in gather::<_, 8>(watching.map(|run| run.serial)).iter() {
            let Some(run) = self.stored(actor).and_then(|it| it.abilities.run(serial)) else {
                continue;
            };
            let (ability, condition) =
                (run.ability, library.abilities[run.ability].cancel_when.as_ref());
            match condition.map_or(Ok(false), |it| Env::of(self.view(), &run.scope).holds(it)) {
                Ok(true) => {
                    self.state.stage.cause = Cause::Ability { actor, ability };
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
