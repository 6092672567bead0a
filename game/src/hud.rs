//! What only the player sees: abilities, effects, the bleed-out readout and the respawn prompt.

use abilities_death::{Mortal, PlayerEvent, Prompt, Readout};
use bevy::prelude::*;
use bevy::sprite::Anchor;
use gas_bevy::{Gas, GasEvent};
use gas_core::ActorRef;

use crate::arena::{BLOOD, GOLD, HEALTHY, SHADE, health_fraction, icons};
use crate::canvas::Canvas;
use crate::input::offer;
use crate::names::Names;
use crate::waves;

const DIM: Color = Color::srgb(0.6, 0.65, 0.7);
const KEYS: &str = "WASD  move\nE     hold to revive or finish off\nR     save the last minute";

#[derive(Resource, Default)]
pub enum Overlay {
    #[default]
    None,
    Readout(Readout),
    /// With the time from which its button works.
    Prompt(Prompt, gas_core::Time),
}

pub fn listen(gas: Res<Gas>, mut events: MessageReader<GasEvent>, mut overlay: ResMut<Overlay>) {
    let player = gas.player().map(ActorRef::id);
    for message in events.read().filter(|it| Some(it.event.actor) == player) {
        *overlay = match message.module() {
            Some(PlayerEvent::ReadoutShown(readout)) => Overlay::Readout(readout),
            Some(PlayerEvent::Prompt(prompt)) => {
                let ready = message.event.at + prompt.button_delay;
                Overlay::Prompt(prompt, ready)
            }
            Some(PlayerEvent::ReadoutEnded | PlayerEvent::AvatarReady { .. }) => Overlay::None,
            _ => continue,
        };
    }
}

pub fn draw(gas: Res<Gas>, names: Res<Names>, overlay: Res<Overlay>, mut canvas: ResMut<Canvas>) {
    let Some(player) = gas.player() else { return };
    let wave =
        waves::current(gas.view(), &names).map_or("Get ready".into(), |it| format!("Wave {it}"));
    let score = player.score();
    let title = format!("{wave}   {} kills   {} revives", score.kills, score.revives);
    canvas.text(Vec2::new(-628.0, 356.0), Anchor::TOP_LEFT, 18, Color::WHITE, title);
    canvas.text(Vec2::new(340.0, -310.0), Anchor::CENTER_LEFT, 13, DIM, KEYS);

    if !player.is_dead() {
        draw_vitals(player, &names, &mut canvas);
        draw_abilities(player, &names, &mut canvas);
    }
    if let Some((target, option)) = offer(player)
        && let Ok(target) = gas.view().actor(target)
    {
        let hint = format!("Hold E: {} {target}", gas.library().name(option));
        canvas.label(Vec2::new(0.0, -235.0), 18, GOLD, hint);
    }
    draw_overlay(player, &overlay, &mut canvas);
}

fn draw_vitals(player: ActorRef<'_>, names: &Names, canvas: &mut Canvas) {
    let (at, health) = (Vec2::new(-470.0, -336.0), player.attribute(names.health).unwrap_or(0.0));
    canvas.bar(at, Vec2::new(300.0, 18.0), health_fraction(player, names), HEALTHY.darker(0.3));
    canvas.label(at, 15, Color::WHITE, format!("{player}  {}", health.ceil()));
    for (place, (effect, color, left)) in icons(player, names).enumerate() {
        let at = Vec2::new(-595.0 + 70.0 * place as f32, -285.0);
        canvas.disc(at, 14.0, color.with_alpha(0.15));
        canvas.pie(at, 14.0, left, color);
        let name = player.world().library().name(effect.id());
        let stacks = if effect.stacks() > 1 { format!(" {}", effect.stacks()) } else { default() };
        canvas.label(at - Vec2::Y * 25.0, 13, DIM, format!("{name}{stacks}"));
    }
}

fn draw_abilities(player: ActorRef<'_>, names: &Names, canvas: &mut Canvas) {
    let world = player.world();
    for (place, &(_, input, key)) in names.skills.iter().enumerate() {
        let Some(ability) = player.bound_to(input) else { continue };
        let (at, cooldown) =
            (Vec2::new(90.0 * place as f32 - 135.0, -298.0), player.cooldown(ability));
        let color = names.abilities.get(&ability).map_or(DIM, |ui| ui.color());
        canvas.disc(at, 30.0, color.with_alpha(if player.is_alive() { 0.4 } else { 0.05 }));
        if let Some((since, until)) = cooldown.recharging {
            let left = (until - world.now()).as_secs() / (until - since).as_secs();
            canvas.pie(at, 30.0, left, SHADE);
        }
        canvas.ring(at, 32.0, color);
        canvas.label(at, 15, Color::WHITE, key);
        let charges =
            if cooldown.capacity > 1 { format!(" {}", cooldown.charges) } else { default() };
        canvas.label(
            at - Vec2::Y * 45.0,
            13,
            DIM,
            format!("{}{charges}", world.library().name(ability)),
        );
    }
}

fn draw_overlay(player: ActorRef<'_>, overlay: &Overlay, canvas: &mut Canvas) {
    // It goes in the half of the arena that the player is not in.
    let at = Vec2::Y * if player.position().y > 0.0 { -150.0 } else { 250.0 };
    let now = player.world().now();
    let (header, body, hint) = match (overlay, player.bleed_out()) {
        (Overlay::Readout(readout), Some(timer)) => {
            (&readout.title, readout.countdown(timer.remaining(now)), "G: give up".into())
        }
        (Overlay::Prompt(prompt, ready), _) => {
            let button =
                if now < *ready { default() } else { format!("Enter: {}", prompt.button_text) };
            (&prompt.header, prompt.body.clone(), button)
        }
        _ => return,
    };
    canvas.rectangle(at, Vec2::new(340.0, 124.0), SHADE);
    canvas.label(at + Vec2::Y * 36.0, 28, BLOOD, header);
    canvas.label(at + Vec2::Y * 4.0, 18, Color::WHITE, body);
    canvas.label(at - Vec2::Y * 44.0, 15, GOLD, hint);
    if let Some(timer) = player.bleed_out() {
        canvas.bar(at - Vec2::Y * 20.0, Vec2::new(300.0, 10.0), timer.fraction(now), BLOOD);
    }
}
