//! The rules that a scenario cannot show. The others are scenarios in `data/rules`.

mod attribute_model;
mod classes;
mod constants;
mod events;
mod game;
mod handles;
mod hud;
mod replica;
mod slicing;
