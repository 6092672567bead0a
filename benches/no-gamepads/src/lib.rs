//! leafwing_abilities always turns Bevy's gamepad driver on, which needs libudev to build. No
//! benchmark adds that plugin, so one that does nothing takes its place.

#[derive(Default)]
pub struct GilrsPlugin;

impl bevy_app::Plugin for GilrsPlugin {
    fn build(&self, _: &mut bevy_app::App) {}
}
