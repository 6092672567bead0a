//! Text that comes and goes: the kill feed, and a banner for the game's own news.

use std::collections::VecDeque;

use abilities_death::DeathEvent;
use bevy::prelude::*;
use bevy::sprite::Anchor;
use gas_bevy::{Gas, GasEvent};

use crate::arena::{BLOOD, GOLD};
use crate::canvas::Canvas;

const FEED_LINES: usize = 6;
const SECONDS_SHOWN: f32 = 6.0;

/// Each line with the seconds that it has left.
#[derive(Resource, Default)]
pub struct Feed(VecDeque<(String, f32)>);

#[derive(Resource, Default)]
pub struct Banner {
    text: String,
    seconds_left: f32,
}

impl Banner {
    pub fn show(&mut self, text: impl Into<String>) {
        *self = Self { text: text.into(), seconds_left: SECONDS_SHOWN };
    }

    /// Shows a problem until the next news.
    pub fn stick(&mut self, text: impl Into<String>) {
        *self = Self { text: text.into(), seconds_left: f32::INFINITY };
    }
}

pub fn listen(gas: Res<Gas>, mut events: MessageReader<GasEvent>, mut feed: ResMut<Feed>) {
    for message in events.read() {
        let name = |actor| gas_core::Narrator::new(gas.view()).actor(actor);
        let (by, verb) = match message.module() {
            Some(DeathEvent::Downed { by, .. }) => (by, "downed"),
            Some(DeathEvent::Revived { by }) => (by, "revived"),
            Some(DeathEvent::Killed(kill)) if kill.finisher.is_some() => {
                (kill.finisher, "finished off")
            }
            Some(DeathEvent::Killed(kill)) => (kill.killer, "killed"),
            _ => continue,
        };
        let victim = message.event.actor;
        let line = match by.filter(|&by| by != victim && gas.view().actor(by).is_ok()) {
            Some(by) => format!("{} {verb} {}", name(by), name(victim)),
            None => format!("{} was {verb}", name(victim)),
        };
        feed.0.push_front((line, SECONDS_SHOWN));
        feed.0.truncate(FEED_LINES);
    }
}

pub fn draw(
    time: Res<Time>,
    mut feed: ResMut<Feed>,
    mut banner: ResMut<Banner>,
    mut canvas: ResMut<Canvas>,
) {
    for (place, (line, left)) in feed.0.iter_mut().enumerate() {
        *left -= time.delta_secs();
        let at = Vec2::new(616.0, 320.0 - 20.0 * place as f32);
        canvas.text(
            at,
            Anchor::TOP_RIGHT,
            15,
            Color::WHITE.with_alpha(left.clamp(0.0, 1.0)),
            &*line,
        );
    }
    feed.0.retain(|it| it.1 > 0.0);
    banner.seconds_left -= time.delta_secs();
    if banner.seconds_left > 0.0 {
        let color = if banner.seconds_left.is_finite() { GOLD } else { BLOOD };
        canvas.text(Vec2::new(-616.0, 320.0), Anchor::TOP_LEFT, 13, color, &banner.text);
    }
}
