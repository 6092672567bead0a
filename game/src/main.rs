//! A squad against waves of enemies. The rules are in `data/waves`; this moves bodies and draws.

mod arena;
mod bots;
mod canvas;
mod feed;
mod hud;
mod input;
mod movement;
mod names;
mod network;
mod recording;
mod waves;

use std::path::PathBuf;

use bevy::prelude::*;
use clap::Parser;
use gas_bevy::{Axes, GasPlugin, GasSystems};
use gas_core::Loader;

use names::Names;

/// Fight waves with a squad of bots. Edit the content while it runs.
#[derive(Parser, Resource)]
struct Options {
    /// The game's folder, which holds `content/`
    #[arg(long, value_name = "DIR", value_parser = |it: &str| std::fs::canonicalize(it))]
    #[arg(default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/../data/waves"))]
    data: PathBuf,
    /// Let other copies of the game on this computer join
    #[arg(long)]
    host: bool,
    /// Take a bot's place in the game that is hosted from the same folder
    #[arg(long, conflicts_with = "host")]
    join: bool,
}

fn main() -> AppExit {
    let options = Options::parse();
    let window = Window { title: "gas: waves".into(), ..default() };
    let engine = DefaultPlugins
        .set(AssetPlugin { file_path: options.data.display().to_string(), ..default() })
        .set(WindowPlugin { primary_window: Some(window), ..default() });
    let loader = Loader::new().module(abilities_death::register);
    let gas = GasPlugin::new(loader).content("content").seed(rand::random()).axes(Axes::Flat);

    let mut app = App::new();
    app.add_plugins((engine, gas, canvas::plugin));
    if let Err(error) = network::add(&mut app, &options) {
        error!("cannot host from {}: {error}", options.data.display());
        return AppExit::error();
    }
    let playing = resource_exists::<Names>;
    let decides = |options: Res<Options>| !options.join;
    app.insert_resource(options)
        .insert_resource(Time::<Fixed>::from_hz(60.0))
        .init_resource::<feed::Feed>()
        .init_resource::<feed::Banner>()
        .init_resource::<hud::Overlay>()
        .register_required_components::<gas_bevy::Actor, movement::Heading>()
        .add_observer(arena::flash)
        .add_systems(PreUpdate, names::look_up.after(GasSystems::Load))
        .add_systems(
            FixedUpdate,
            (
                (movement::steer, movement::walk).chain().in_set(GasSystems::Move).run_if(decides),
                (waves::muster, waves::send, bots::think)
                    .chain()
                    .in_set(GasSystems::Act)
                    .run_if(decides),
                (feed::listen, hud::listen).in_set(GasSystems::React),
            )
                .run_if(playing),
        )
        .add_systems(
            Update,
            (
                (input::abilities, input::interactions, recording::keep).run_if(playing),
                (arena::draw, arena::draw_flashes, hud::draw).chain().run_if(playing),
                feed::draw,
            )
                .chain(),
        )
        .run()
}
