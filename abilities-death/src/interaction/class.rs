//! The two classes that act on a downed target. They differ only in what they do at the end.

use gas_core::{
    AbilityClass, AbilityId, Activation, ActorId, ActorRef, Attitude, Context, Duration, EndReason,
    MontageId, Reason, Scope, Seconds, Sections, Serial, Timer,
};
use serde::{Deserialize, Serialize};

use super::{DEPENDS_ON, Hands, Interacting, qualifies};
use crate::{DeathError, DeathEvent, downed};

#[derive(Deserialize)]
pub(crate) struct Handler {
    pub attitudes: Vec<Attitude>,
    #[serde(default)]
    hold: Seconds,
    #[serde(default)]
    pauses_bleed_out: bool,
    montage: Option<MontageId>,
}

/// What a hold remembers.
#[derive(Default, Serialize, Deserialize)]
pub struct Hold {
    /// The target's activation, while this holds its timer still.
    pausing: Option<Serial>,
    announced: bool,
}

type Action = fn(&mut Context<'_>, ActorId, Option<ActorId>) -> Result<(), DeathError>;

/// The target, while the activation's actor still qualifies to act on it.
fn valid_target(run: &Activation<'_>) -> Option<ActorId> {
    let actor = run.actor(run.actor_id()).ok()?;
    run.scope().target().filter(|&target| qualifies(actor, target, run.ability()).is_ok())
}

impl Handler {
    fn begin(&self, run: &mut Activation<'_>, state: &mut Hold, action: Action) {
        let hold = run.duration(&self.hold);
        let Some(target) = valid_target(run).filter(|_| hold > Duration::ZERO) else {
            return complete(run, action);
        };
        let (actor, started) = (run.actor_id(), run.now());
        let held = Interacting { option: run.ability(), target, started, ends: started + hold };
        run.update(actor, |Hands(hands)| *hands = Some(held));
        run.report(actor, &held.started_event());
        run.set_timer(Timer(0), hold);
        let _ = self.montage.map(|montage| run.play_montage(montage));
        let pausing = downed::downed(run, target)
            .ok()
            .filter(|_| self.pauses_bleed_out)
            .map(|(downing, _)| downing.fall.run);
        *state = Hold { pausing, announced: true };
        pausing.into_iter().for_each(|serial| downed::pause(run, target, serial, true));
    }

    fn end(&self, run: &mut Activation<'_>, state: Hold, reason: EndReason) {
        let (actor, option) = (run.actor_id(), run.ability());
        if state.announced {
            run.update(actor, |Hands(hands)| hands.take_if(|held| held.option == option));
            run.report(
                actor,
                &DeathEvent::InteractionEnded { option, completed: reason == EndReason::Completed },
            );
        }
        if run
            .actor(actor)
            .ok()
            .and_then(|it| it.montage())
            .is_some_and(|playing| Some(playing.montage) == self.montage)
        {
            run.stop_montage(actor);
        }
        if let Some((target, serial)) = run.scope().target().zip(state.pausing) {
            downed::pause(run, target, serial, false);
        }
    }
}

/// Checks once more, pays, and acts.
fn complete(run: &mut Activation<'_>, action: Action) {
    let Some(target) = valid_target(run) else { return run.abort() };
    if run.commit(None) {
        // Ended first, as the target's getting up takes this ability back.
        run.end();
        let by = Some(run.actor_id());
        let _ = action(run, target, by);
    }
}

macro_rules! handlers {
    ($($(#[$doc:meta])* $class:ident: $attitudes:literal, $action:path;)*) => {$(
        $(#[$doc])*
        #[derive(Deserialize)]
        #[serde(transparent)]
        pub struct $class(pub(crate) Handler);

        impl AbilityClass for $class {
            const NAME: &'static str = stringify!($class);
            const DEFAULTS: &'static str = concat!("(net: ServerInitiated, class: ", stringify!($class), "(attitudes: ", $attitudes, "))");
            const COMMITS_FIRST: bool = false;
            const FOLLOWS: Sections = DEPENDS_ON;
            type State = Hold;

            fn can_activate(&self, actor: ActorRef<'_>, ability: AbilityId, scope: &Scope) -> Result<(), Reason> {
                scope.target().and_then(|target| qualifies(actor, target, ability).ok()).ok_or(Reason::Target)
            }

            fn activate(&self, run: &mut Activation<'_>, state: &mut Hold) {
                self.0.begin(run, state, $action);
            }

            fn on_timer(&self, run: &mut Activation<'_>, _: &mut Hold, _: Timer) {
                complete(run, $action);
            }

            fn on_input(&self, run: &mut Activation<'_>, _: &mut Hold, pressed: bool) {
                if !pressed {
                    run.abort();
                }
            }

            fn on_change(&self, run: &mut Activation<'_>, _: &mut Hold) {
                if valid_target(run).is_none() {
                    run.abort();
                }
            }

            fn on_end(&self, run: &mut Activation<'_>, state: &mut Hold, reason: EndReason) {
                self.0.end(run, std::mem::take(state), reason);
            }
        }
    )*};
}

handlers! {
    /// The class `ReviveDowned`: an option that brings a downed actor up.
    ReviveDowned: "[Friendly, Neutral]", downed::revive;
    /// The class `FinishOffDowned`: an option that ends a downed actor.
    FinishOffDowned: "[Hostile]", downed::finish_off;
}
