use gas_core::{
    AbilityClass, AbilityId, Activation, ActorId, ActorRef, Check, Condition, Context, Duration,
    EndReason, Formula, Fraction, GameplayEvent, MontageId, Reason, Scope, Seconds, Sections,
    Steps, Tag, TagSet,
};
use serde::{Deserialize, Serialize};

use crate::death::{self, takes_death};
use crate::fate::{Downing, Fall, Phase};
use crate::rules::Rules;
use crate::{Death, DeathEvent, PlayerEvent};

/// The class `Downed`: the actor bleeds out before it dies, and can be revived meanwhile.
#[derive(Deserialize)]
pub struct Downed {
    pub(crate) duration: Seconds,
    /// Multiplies the duration for each earlier down in this life.
    pub(crate) duration_scale: Fraction,
    pub(crate) max_downs: Option<u32>,
    pub(crate) damage_penalty: Seconds,
    pub(crate) grace: Seconds,
    pub(crate) die_when: Option<Condition>,
    #[serde(default)]
    pub(crate) squad_wipe: bool,
    #[serde(default)]
    pub(crate) give_up: bool,
    pub(crate) revive_health: Fraction,
    #[serde(default)]
    pub(crate) revive_blocked_by: TagSet,
    pub(crate) options: Vec<AbilityId>,
    pub(crate) radius: Formula,
    pub(crate) self_revive_event: Option<Tag>,
    #[serde(default)]
    pub(crate) self_revive_tags: TagSet,
    pub(crate) self_revive_delay: Seconds,
    pub(crate) consume: bool,
    pub(crate) downed_montage: Option<MontageId>,
    pub(crate) get_up_montage: Option<MontageId>,
    status_slot: Tag,
    title: String,
    countdown_format: String,
    update_interval: Duration,
    #[serde(default)]
    pub(crate) on_downed: Steps,
    #[serde(default)]
    pub(crate) on_revived: Steps,
    #[serde(default)]
    pub(crate) on_finished_off: Steps,
    /// Beside `death`'s own, so that all four moments can be written together.
    #[serde(default)]
    pub(crate) on_death_started: Steps,
    pub(crate) death: Death,
}

/// How the owner's HUD should show the bleed-out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Readout {
    /// Where in the HUD it goes.
    pub slot: Tag,
    /// Its heading.
    pub title: String,
    /// The countdown's text, in which `{seconds}` stands for the time left.
    pub countdown_format: String,
    /// How often to redraw it.
    pub update_interval: Duration,
}

impl Readout {
    /// The countdown's text, with the seconds rounded up.
    pub fn countdown(&self, remaining: Duration) -> String {
        self.countdown_format
            .replace("{seconds}", &remaining.units().div_ceil(Duration::SECOND.units()).to_string())
    }
}

impl Downed {
    /// An actor's state and settings, while it is down.
    pub(crate) fn of(actor: ActorRef<'_>) -> Option<(Downing, &Self)> {
        let downing = Phase::of(actor).downing()?;
        Some((downing, actor.world().library().class(downing.fall.ability)?))
    }

    pub(crate) fn announce(&self, world: &mut Context<'_>, actor: ActorId, downing: Downing) {
        world.report(
            actor,
            &DeathEvent::Downed {
                by: downing.fall.by,
                timer: downing.timer,
                radius: downing.radius,
            },
        );
        world.report_with(actor, |_| {
            PlayerEvent::ReadoutShown(Readout {
                slot: self.status_slot,
                title: self.title.clone(),
                countdown_format: self.countdown_format.clone(),
                update_interval: self.update_interval,
            })
        });
    }
}

/// The actor's state, if it is down under this activation.
fn downing_under(run: &Activation<'_>) -> Option<Downing> {
    Phase::at(run, run.actor_id()).downing().filter(|downing| downing.fall.run == run.id().serial)
}

impl AbilityClass for Downed {
    const NAME: &'static str = "Downed";
    const DEFAULTS: &'static str = takes_death!(
        r#"Downed(
            duration: 30,
            duration_scale: 1,
            damage_penalty: 2,
            grace: 0,
            revive_health: 0.3,
            options: ["Revive", "FinishOff"],
            radius: 2,
            self_revive_event: "GameplayEvent.Downed.SelfRevive",
            self_revive_delay: 0,
            consume: true,
            status_slot: "HUD.Slot.Downed",
            title: "Downed",
            countdown_format: "{seconds}",
            update_interval: 0.1,
            death: "#,
        include_str!("../content/dying.ron"),
        ")"
    );
    const FOLLOWS: Sections = Sections::TAGS;
    type State = ();

    fn check(&self, check: &mut Check<'_>) {
        self.death.check_within(check, &["death"]);
        if self.revive_health.as_constant() == Some(0.0) {
            check.error(&["revive_health"], "a revive must give some health");
        }
        if self.radius.as_constant().is_some_and(|radius| radius < 0.0) {
            check.error(&["radius"], "a radius cannot be negative");
        }
    }

    fn can_activate(&self, actor: ActorRef<'_>, _: AbilityId, scope: &Scope) -> Result<(), Reason> {
        death::can_fall(actor, scope)
    }

    fn activate(&self, run: &mut Activation<'_>, (): &mut ()) {
        if let Some(fall) = Fall::begin(run) {
            let (actor, fatal) =
                (run.actor_id(), self.die_when.as_ref().is_some_and(|it| run.holds(it)));
            self.enter(run, actor, fall, fatal);
        }
    }

    fn on_event(&self, run: &mut Activation<'_>, (): &mut (), event: &GameplayEvent) {
        let (Some(downing), Some(rules), actor) =
            (downing_under(run), Rules::of(run.library()), run.actor_id())
        else {
            return;
        };
        if event.tag.matches(rules.events.damage_taken) {
            self.take_hit(run, actor, downing, event);
        } else if self.self_revive_event.is_some_and(|tag| event.tag.matches(tag)) {
            let _ = super::revive(run, actor, event.instigator.or(Some(actor)));
        }
    }

    fn on_change(&self, run: &mut Activation<'_>, (): &mut ()) {
        if let (Some(downing), actor) = (downing_under(run), run.actor_id()) {
            self.follow_self_revive_tags(run, actor, downing);
        }
    }

    fn on_montage_end(&self, run: &mut Activation<'_>, (): &mut (), _: MontageId, _: bool) {
        death::montage_ended(run);
    }

    fn on_end(&self, run: &mut Activation<'_>, (): &mut (), reason: EndReason) {
        // With its ability gone, nothing could bring the actor up again.
        if let (Some(_), actor) = (downing_under(run), run.actor_id()) {
            let _ = super::finish_off(run, actor, None);
        }
        death::activation_ended(run, reason);
    }
}
