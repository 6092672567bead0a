//! When a dead actor comes back: on its player's word, after a countdown, or never.

use std::sync::LazyLock;

use gas_core::{ActorId, Context, Control, Duration, EffectId, Formula, Owner, Seconds, TagSet};
use serde::{Deserialize, Serialize};

use crate::alarm::Due;
use crate::fate::{Awaiting, Dying, Phase, set_phase};
use crate::{Death, DeathError, Inventory, PlayerEvent};

#[derive(Deserialize)]
pub(crate) enum Policy {
    Prompt(Prompted),
    Timed(Timed),
    Never(Never),
}

impl Policy {
    /// Its own `respawn_effect` and `clear_tags`.
    pub fn renewal(&self) -> (Option<EffectId>, Option<&TagSet>) {
        match self {
            Self::Prompt(Prompted { respawn_effect, clear_tags, .. })
            | Self::Timed(Timed { respawn_effect, clear_tags, .. }) => {
                (*respawn_effect, clear_tags.as_ref())
            }
            Self::Never(_) => (None, None),
        }
    }
}

/// The respawn prompt. A game shows it as it likes, or a screen of its own instead.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Prompt {
    /// How long until the button works.
    pub button_delay: Duration,
    /// The heading.
    pub header: String,
    /// The text below it.
    pub body: String,
    /// The text on the button.
    pub button_text: String,
}

#[derive(Deserialize)]
#[serde(default)]
pub(crate) struct Prompted {
    button_delay: Seconds,
    header: String,
    body: String,
    button_text: String,
    respawn_effect: Option<EffectId>,
    clear_tags: Option<TagSet>,
}

impl Default for Prompted {
    fn default() -> Self {
        Self {
            button_delay: Seconds::default(),
            respawn_effect: None,
            clear_tags: None,
            header: "You died".into(),
            body: "Get back in the fight.".into(),
            button_text: "Respawn".into(),
        }
    }
}

#[derive(Deserialize)]
#[serde(default)]
pub(crate) struct Timed {
    death_timeout: Seconds,
    /// `None` or zero: no countdown.
    respawn_delay: Option<Seconds>,
    pub corpse_linger: Option<Seconds>,
    unknown_killer: String,
    respawn_effect: Option<EffectId>,
    clear_tags: Option<TagSet>,
}

impl Default for Timed {
    fn default() -> Self {
        let seconds = |value| Seconds(Formula::constant(value));
        Self {
            death_timeout: seconds(8.0),
            respawn_delay: Some(seconds(5.0)),
            corpse_linger: None,
            respawn_effect: None,
            clear_tags: None,
            unknown_killer: "Unknown".into(),
        }
    }
}

#[derive(Deserialize)]
#[serde(default)]
pub(crate) struct Never {
    /// How long a dead bot can still be read, unless the game or the pool takes it first.
    despawn_after: Option<Duration>,
}

impl Default for Never {
    fn default() -> Self {
        Self { despawn_after: Some(Duration::SECOND * 600) }
    }
}

/// A dead actor's state, who plays it, and the policy that follows from that and its lives.
pub(super) fn standing_of<'a>(
    world: &Context<'a>,
    actor: ActorId,
) -> Option<(Dying, Control, &'a Policy)> {
    static NEVER: LazyLock<Policy> = LazyLock::new(|| Policy::Never(Never::default()));
    static PROMPT: LazyLock<Policy> = LazyLock::new(|| Policy::Prompt(Prompted::default()));
    let dead = world.actor(actor).ok()?;
    let (dying, control) = (Phase::of(dead).dying()?, dead.control());
    let config = Death::behind(world.library(), dying.fall.ability)?;
    let policy = match &config.respawn {
        _ if config.lives.is_some_and(|lives| dead.life() >= lives) => &*NEVER,
        Some(policy) => policy,
        None if control == Control::Bot => &NEVER,
        None => &PROMPT,
    };
    Some((dying, control, policy))
}

/// Sets a dead actor's way back afresh: when death starts or finishes, and when its player leaves or returns.
pub(crate) fn plan(world: &mut Context<'_>, actor: ActorId) {
    let Some((dying, control, policy)) = standing_of(world, actor) else { return };
    for alarm in [Due::Countdown, Due::Respawn, Due::Despawn] {
        world.clear_alarm(actor, &alarm);
    }
    let mut awaiting = Awaiting::Nothing;
    match policy {
        _ if control == Control::Away => {}
        Policy::Timed(timed) => {
            let fires = dying.since + dying.fall.duration(world, actor, &timed.death_timeout);
            world.set_alarm(actor, Owner::Afterlife, fires - world.now(), &Due::Countdown);
        }
        _ if !dying.finished => {}
        Policy::Prompt(prompt) => {
            let delay = dying.fall.duration(world, actor, &prompt.button_delay);
            match control {
                Control::Bot => world.set_alarm(actor, Owner::Afterlife, delay, &Due::Respawn),
                _ => awaiting = Awaiting::Answer { from: world.now() + delay, delay },
            }
        }
        Policy::Never(never) if control == Control::Bot => {
            world.return_to_pool(actor);
            never
                .despawn_after
                .into_iter()
                .for_each(|delay| world.set_alarm(actor, Owner::Afterlife, delay, &Due::Despawn));
        }
        Policy::Never(_) => {}
    }
    wait_for(world, actor, Dying { awaiting, ..dying });
}

pub(crate) fn after_death(world: &mut Context<'_>, actor: ActorId) {
    // A timed respawn has been on its way since death started, and keeps the avatar until then.
    if !matches!(standing_of(world, actor), Some((_, _, Policy::Timed(_)))) {
        world.remove_avatar(actor);
        world.update(actor, std::mem::take::<Inventory>);
        plan(world, actor);
    }
}

pub(crate) fn count_down(world: &mut Context<'_>, actor: ActorId) {
    let Some((dying, _, Policy::Timed(timed))) = standing_of(world, actor) else { return };
    let delay = timed
        .respawn_delay
        .as_ref()
        .map_or(Duration::ZERO, |delay| dying.fall.duration(world, actor, delay));
    if delay > Duration::ZERO {
        wait_for(
            world,
            actor,
            Dying { awaiting: Awaiting::Countdown { ends: world.now() + delay }, ..dying },
        );
    }
    world.set_alarm(actor, Owner::Afterlife, delay, &Due::Respawn);
}

fn wait_for(world: &mut Context<'_>, actor: ActorId, dying: Dying) {
    set_phase(world, actor, Phase::Dead(dying));
    announce(world, actor);
}

/// Tells the player what the respawn is waiting for.
pub(crate) fn announce(world: &mut Context<'_>, actor: ActorId) {
    let Some((dying, _, policy)) = standing_of(world, actor) else { return };
    match (dying.awaiting, policy) {
        (Awaiting::Answer { delay, .. }, Policy::Prompt(prompt)) => {
            world.report_with(actor, |_| {
                let [header, body, button_text] =
                    [&prompt.header, &prompt.body, &prompt.button_text].map(String::clone);
                PlayerEvent::Prompt(Prompt { button_delay: delay, header, body, button_text })
            })
        }
        (Awaiting::Countdown { ends }, Policy::Timed(timed)) => world.report_with(actor, |world| {
            let name = dying.fall.by.and_then(|it| world.actor(it).ok()?.name());
            let killer = name.unwrap_or(&timed.unknown_killer).to_owned();
            PlayerEvent::Countdown { delay: ends - world.now(), killer }
        }),
        _ => {}
    }
}

pub(crate) fn answer_prompt(
    world: &mut Context<'_>,
    actor: ActorId,
    confirmed: bool,
) -> Result<(), DeathError> {
    let Some(Awaiting::Answer { from, .. }) =
        Phase::of(world.actor(actor)?).dying().map(|it| it.awaiting)
    else {
        return Err(DeathError::NoPrompt);
    };
    let early = from - world.now();
    if confirmed && early > Duration::ZERO {
        return Err(DeathError::TooEarly(early));
    }
    world.set_alarm(actor, Owner::Afterlife, early, &Due::Respawn);
    Ok(())
}
