use gas_core::{
    AbilityClass, AbilityId, Activation, ActorRef, Check, EffectId, EndReason, Key, Library,
    MontageId, Reason, Scope, Seconds, Steps, Tag, TagSet,
};
use serde::{Deserialize, Serialize};

use crate::fate::{Fall, Phase};
use crate::respawn::{Policy, SpawnRule};
use crate::rules::Rules;
use crate::{Downed, health};

/// The defaults of both classes that take the death event, around those of the class itself.
macro_rules! takes_death {
    ($($class:expr),*) => {
        concat!(
            r#"(triggers: [Event("GameplayEvent.Death")], competes_for_event: true, ignores_blocks: true, "#,
            "cancellable: false, net: ServerInitiated, class: ", $($class,)* ")"
        )
    };
}

pub(crate) use takes_death;

/// The class `Death`: the actor dies as soon as its health runs out.
#[derive(Deserialize)]
pub struct Death {
    pub(crate) montage: Option<MontageId>,
    pub(crate) fallback_duration: Seconds,
    /// Left out, it is on when there is a `ragdoll_notify`.
    pub(crate) ragdoll: Option<bool>,
    pub(crate) ragdoll_delay: Seconds,
    pub(crate) ragdoll_notify: Option<Key>,
    pub(crate) ragdoll_duration: Seconds,
    pub(crate) ragdoll_cue: Tag,
    pub(crate) ragdoll_profile: String,
    pub(crate) camera: Camera,
    #[serde(default)]
    pub(crate) on_death_started: Steps,
    /// Left out, it is `Prompt` for players and `Never` for bots.
    pub(crate) respawn: Option<Policy>,
    pub(crate) lives: Option<u32>,
    pub(crate) spawn_at: SpawnRule,
    pub(crate) spawn_protection: Option<EffectId>,
    pub(crate) respawn_effect: Option<EffectId>,
    pub(crate) clear_tags: Option<TagSet>,
    #[serde(default)]
    pub(crate) corpse_linger: Seconds,
}

/// How the owner's camera should watch its own death.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Camera {
    /// The bone that the arm hangs from.
    pub follow: String,
    /// The bone to look at.
    pub look_at: String,
    /// In metres.
    pub arm_length: f64,
    /// How quickly it catches up.
    pub lag_speed: f64,
    /// Whether the player still turns it.
    pub control_rotation: bool,
}

impl Death {
    /// The death settings of an ability of either class.
    pub(crate) fn behind(library: &Library, ability: AbilityId) -> Option<&Self> {
        library
            .class(ability)
            .or_else(|| library.class::<Downed>(ability).map(|downed| &downed.death))
    }

    /// The ability that an actor is falling under, or else its first death ability.
    pub(crate) fn ability_of(actor: ActorRef<'_>) -> Option<AbilityId> {
        match Phase::of(actor) {
            Phase::Standing => actor
                .abilities()
                .find(|&ability| Self::behind(actor.world().library(), ability).is_some()),
            Phase::Downed(downing) => Some(downing.fall.ability),
            Phase::Dead(dying) => Some(dying.fall.ability),
        }
    }

    pub(crate) fn of(actor: ActorRef<'_>) -> Option<&Self> {
        Self::behind(actor.world().library(), Self::ability_of(actor)?)
    }

    /// The effect that refills the actor and the tags to clear: the policy's, or else these, or else the game's.
    pub(crate) fn renewal<'a>(
        config: Option<&'a Self>,
        rules: &'a Rules,
    ) -> (EffectId, &'a TagSet) {
        let (effect, tags) =
            config.and_then(|it| it.respawn.as_ref()).map(Policy::renewal).unwrap_or_default();
        (
            effect.or_else(|| config?.respawn_effect).unwrap_or(rules.respawn_effect),
            tags.or_else(|| config?.clear_tags.as_ref()).unwrap_or(&rules.clear_tags),
        )
    }

    /// `within` is the path to these settings from the class.
    pub(crate) fn check_within(&self, check: &mut Check<'_>, within: &[&str]) {
        let path = |field| [within, &[field]].concat();
        let has_notify = |notify| {
            self.montage.and_then(|it| check.library().montage(it)?.notify(notify)).is_some()
        };
        if self.ragdoll_notify.is_some_and(|notify| !has_notify(notify)) {
            check.warning(
                &path("ragdoll_notify"),
                "the death montage has no such notify, so there will be no ragdoll",
            );
        }
        if self.lives == Some(0) {
            check.error(
                &path("lives"),
                "an actor has at least one life; leave `lives` out for no limit",
            );
        }
        for (field, effect) in [
            ("respawn_effect", self.respawn_effect),
            ("respawn", self.respawn.as_ref().and_then(|it| it.renewal().0)),
            ("spawn_protection", self.spawn_protection),
        ] {
            effect.into_iter().for_each(|effect| check.applies(&path(field), effect, &[]));
        }
    }
}

/// An actor falls once: a death ability cannot start while it is down or dead, whatever its tags.
///
/// Nor can it when an ability that heard the same event earlier has brought health back.
pub(crate) fn can_fall(actor: ActorRef<'_>, event: &Scope) -> Result<(), Reason> {
    match (Phase::of(actor), Rules::of(actor.world().library())) {
        (Phase::Standing, _) if health::is_reprieved(actor, event) => Err(Reason::Condition),
        (Phase::Standing, _) | (_, None) => Ok(()),
        (_, Some(rules)) => Err(Reason::Gate(rules.tags.is_dead)),
    }
}

impl AbilityClass for Death {
    const NAME: &'static str = "Death";
    const DEFAULTS: &'static str = takes_death!("Death", include_str!("../content/dying.ron"));
    type State = ();

    fn check(&self, check: &mut Check<'_>) {
        self.check_within(check, &[]);
    }

    fn can_activate(&self, actor: ActorRef<'_>, _: AbilityId, scope: &Scope) -> Result<(), Reason> {
        can_fall(actor, scope)
    }

    fn activate(&self, run: &mut Activation<'_>, (): &mut ()) {
        if let Some(fall) = Fall::begin(run) {
            let (actor, now) = (run.actor_id(), run.now());
            self.start(run, actor, fall, None, now, Steps::default());
        }
    }

    fn on_montage_end(&self, run: &mut Activation<'_>, (): &mut (), _: MontageId, _: bool) {
        super::montage_ended(run);
    }

    fn on_end(&self, run: &mut Activation<'_>, (): &mut (), reason: EndReason) {
        super::activation_ended(run, reason);
    }
}
