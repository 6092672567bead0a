//! bevy_gameplay_tag depends on all of Bevy, renderer and audio included, and uses only these
//! parts. Standing in for the `bevy` facade saves compiling hundreds of crates. The code that is
//! timed is the same.

pub use bevy_app as app;
pub use bevy_ecs as ecs;
pub use bevy_ecs::prelude;
pub use bevy_platform as platform;
pub use tracing as log;
