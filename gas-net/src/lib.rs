//! Multiplayer for `gas-core`: the server decides, every machine agrees, and the owner never waits.
//!
//! [`Server`] and [`Client`] do no I/O. Bytes and time go in, bytes and events come out, over any
//! transport that delivers a packet whole or not at all. [`Simulation`] joins them by a seeded bad link.
//!
//! ```
//! use gas_core::{Command, Duration, Loader, Spawn, World};
//! use gas_net::{Link, Server, Simulation};
//!
//! let library = Loader::new().text("game.ron", r#"(
//!     tags: ["Input.Cast"],
//!     attribute_sets: { "Caster": { "Mana": (base: 100) } },
//!     abilities: { "Spark": (input: "Input.Cast", cost: { "Mana": 25 }) },
//!     archetypes: { "Mage": (attribute_sets: ["Caster"], abilities: ["Spark"]) },
//! )"#).load()?;
//! let (mana, input) = (library.id("Mana")?, library.id("Input.Cast")?);
//! let mut world = World::new(library.clone(), 1);
//! let ann = world.spawn(Spawn::new(library.id("Mage")?))?;
//!
//! let mut game = Simulation::new(Server::new(world), Link { latency_ms: 80, loss: 0.1, ..Link::default() }, 1);
//! game.seat(ann)?;
//! let client = game.client_mut(ann).unwrap();
//! client.send(Command::Press { who: ann, input, target: None, aim: None })?;
//! assert_eq!(client.view().actor(ann)?.attribute(mana), Some(75.0));
//! assert_eq!(game.server().world().actor(ann)?.attribute(mana), Some(100.0));
//!
//! game.advance(Duration::SECOND);
//! assert_eq!(game.server().world().actor(ann)?.attribute(mana), Some(75.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod client;
pub mod limits;
mod link;
mod patch;
#[cfg(feature = "quic")]
pub mod quic;
mod server;
mod simulation;
mod stream;
mod wire;

pub use client::{Client, ClientNotice, InputId, SendError};
pub use link::Link;
pub use server::{ClientId, EffectReplication, JoinError, Server, ServerNotice};
pub use simulation::{Carrier, Direction, Simulation, Traffic};
pub use wire::{BadPacket, Farewell};
