//! Draws the fight: bodies from readable state, and flashes from cues.

use abilities_death::Mortal;
use bevy::prelude::*;
use gas_bevy::{Actor, CueEvent, Gas};
use gas_core::{ActorRef, CuePhase, EffectRef, HasTags};

use crate::canvas::Canvas;
use crate::movement::{ARENA, position, radius};
use crate::names::Names;

const PIXELS_PER_METRE: f32 = 32.0;

pub const HEALTHY: Color = Color::srgb(0.4, 0.85, 0.45);
pub const BLOOD: Color = Color::srgb(0.95, 0.3, 0.3);
pub const GOLD: Color = Color::srgb(1.0, 0.85, 0.35);
pub const SHADE: Color = Color::srgba(0.0, 0.0, 0.0, 0.85);
const SQUAD: Color = Color::srgb(0.3, 0.55, 0.95);
const HORDE: Color = Color::srgb(0.85, 0.42, 0.22);

fn on_screen(at: Vec2) -> Vec2 {
    at * PIXELS_PER_METRE + Vec2::new(0.0, 36.0)
}

pub fn health_fraction(actor: ActorRef<'_>, names: &Names) -> f64 {
    let [health, most] = [names.health, names.max_health].map(|it| actor.attribute(it));
    health.unwrap_or(0.0) / most.unwrap_or(1.0).max(1.0)
}

/// The effects that have an icon: each with its colour and the part of its time that is left.
pub fn icons<'a>(
    actor: ActorRef<'a>,
    names: &Names,
) -> impl Iterator<Item = (EffectRef<'a>, Color, f64)> {
    actor.effects().filter_map(|effect| {
        let timing = effect.remaining().zip(effect.duration());
        let left = timing.map_or(1.0, |(left, whole)| left.as_secs() / whole.as_secs());
        Some((effect, names.effects.get(&effect.id())?.color(), left))
    })
}

pub fn draw(
    gas: Res<Gas>,
    names: Res<Names>,
    bodies: Query<(Entity, &Transform), With<Actor>>,
    mut canvas: ResMut<Canvas>,
) {
    let floor = (ARENA + 0.7) * 2.0 * PIXELS_PER_METRE;
    canvas.rectangle(on_screen(Vec2::ZERO), floor, Color::srgb(0.11, 0.13, 0.16));
    let seen = bodies.iter().filter_map(|(entity, transform)| {
        let actor = gas.actor(entity).filter(|it| it.avatar().is_some())?;
        Some((
            actor,
            on_screen(transform.translation.truncate()),
            radius(actor, &names) * PIXELS_PER_METRE,
        ))
    });
    let (seen, player) = (seen.collect::<Vec<_>>(), gas.player().map(ActorRef::id));
    for &(actor, at, size) in &seen {
        if actor.cues().any(|cue| cue.tag == names.cues.wind_up) {
            canvas.disc(at, size * 3.0, BLOOD.with_alpha(0.05));
        }
        let color = if actor.team().has(names.squad) { SQUAD } else { HORDE };
        canvas.disc(at, size, color.with_alpha(if actor.is_alive() { 1.0 } else { 0.2 }));
        if player == Some(actor.id()) {
            canvas.ring(at, size + 4.0, Color::WHITE);
        }
    }
    for (actor, at, size) in seen.into_iter().filter(|it| !it.0.is_dead()) {
        draw_status(actor, at, size, &names, &mut canvas);
    }
}

fn draw_status(actor: ActorRef<'_>, at: Vec2, size: f32, names: &Names, canvas: &mut Canvas) {
    let (now, above) = (actor.world().now(), at + Vec2::Y * (size + 9.0));
    let (fraction, color) = match actor.bleed_out() {
        Some(timer) => (timer.fraction(now), BLOOD),
        None => (health_fraction(actor, names), HEALTHY),
    };
    canvas.bar(above, Vec2::new(2.2 * size, 4.0), fraction, color);
    for (place, (_, color, left)) in icons(actor, names).enumerate() {
        canvas.pie(above + Vec2::new(place as f32 * 12.0 - size + 4.0, 10.0), 5.0, left, color);
    }
    if actor.is_downed() {
        canvas.ring(at, size, BLOOD);
    }
    if let Some(hold) = actor.interacting()
        && let Ok(target) = actor.world().actor(hold.target)
    {
        canvas.line(at, on_screen(position(target)), GOLD);
        canvas.pie(at, size * 0.7, hold.progress(now), GOLD);
    }
    if let Some(name) = actor.name().filter(|_| actor.team().has(names.squad)) {
        canvas.label(at - Vec2::Y * (size + 13.0), 13, Color::WHITE, name);
    }
}

/// What a one-off cue leaves on the screen for a moment.
#[derive(Component)]
pub struct Flash {
    at: Vec2,
    look: Look,
    fade: Timer,
}

enum Look {
    Number(f64, Color),
    Tracer { from: Vec2 },
    Blast { radius: f32 },
}

pub fn flash(event: On<CueEvent>, gas: Res<Gas>, names: If<Res<Names>>, mut commands: Commands) {
    let CueEvent { cue, phase: CuePhase::Executed, .. } = *event else { return };
    let source = cue.instigator.and_then(|it| gas.view().actor(it).ok());
    let (look, seconds) = match (cue.tag, source) {
        (tag, _) if tag == names.cues.hit => (Look::Number(cue.magnitude, GOLD), 0.6),
        (tag, _) if tag == names.cues.heal => (Look::Number(cue.magnitude, HEALTHY), 0.6),
        (tag, _) if tag == names.cues.blast => (Look::Blast { radius: cue.magnitude as f32 }, 0.5),
        (tag, Some(source)) if tag == names.cues.tracer => {
            (Look::Tracer { from: on_screen(position(source)) }, 0.25)
        }
        _ => return,
    };
    let at = on_screen(gas_bevy::to_bevy(cue.position).truncate());
    commands.spawn(Flash { at, look, fade: Timer::from_seconds(seconds, TimerMode::Once) });
}

pub fn draw_flashes(
    time: Res<Time>,
    mut flashes: Query<(Entity, &mut Flash)>,
    mut canvas: ResMut<Canvas>,
    mut commands: Commands,
) {
    for (entity, mut flash) in &mut flashes {
        let (at, left) = (flash.at, flash.fade.fraction_remaining());
        match flash.look {
            Look::Number(amount, color) => {
                let risen = at + Vec2::new(30.0, 36.0 - 40.0 * left);
                canvas.label(risen, 15, color.with_alpha(left), format!("{amount:.0}"));
            }
            Look::Tracer { from } => canvas.line(from, at, Color::WHITE.with_alpha(left)),
            Look::Blast { radius } => {
                canvas.disc(at, radius * PIXELS_PER_METRE, Color::WHITE.with_alpha(0.05 * left));
            }
        }
        if flash.fade.tick(time.delta()).is_finished() {
            commands.entity(entity).despawn();
        }
    }
}
