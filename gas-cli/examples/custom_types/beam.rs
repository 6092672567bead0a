//! An ability class: a config, a state and a timer.

use gas_core::{AbilityClass, Activation, Check, CommitPart, Seconds, Steps, Timer};

/// Pulses while its input is held, and pays its cost for each pulse.
#[derive(serde::Deserialize)]
pub struct Beam {
    interval: Seconds,
    pulses: u32,
    on_pulse: Steps,
}

impl AbilityClass for Beam {
    const NAME: &'static str = "Beam";
    const DEFAULTS: &'static str = "(group: Replaceable, class: Beam(interval: 0.5))";
    /// How many pulses it has fired.
    type State = u32;

    fn check(&self, check: &mut Check<'_>) {
        if self.pulses == 0 {
            check.error(&["pulses"], "a beam needs at least one pulse");
        }
    }

    fn activate(&self, run: &mut Activation<'_>, fired: &mut u32) {
        *fired = 0;
        let interval = run.duration(&self.interval);
        run.set_timer(Timer(0), interval);
    }

    fn on_timer(&self, run: &mut Activation<'_>, fired: &mut u32, timer: Timer) {
        run.run_steps_with(self.on_pulse, |scope| scope.with_index(*fired));
        *fired += 1;
        if *fired < self.pulses && run.commit(Some(CommitPart::Cost)) {
            let interval = run.duration(&self.interval);
            run.set_timer(timer, interval);
        } else {
            run.end();
        }
    }

    fn on_input(&self, run: &mut Activation<'_>, _: &mut u32, pressed: bool) {
        if !pressed {
            run.end();
        }
    }
}
