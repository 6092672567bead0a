//! One match on a server with clients. It is played as a scenario's steps, so a file does just the same.

use gas_core::{ActorId, Source, World};
use gas_net::Link;

use super::finding::{Broken, Finding, catching};
use super::{Soak, trial};
use crate::scenario::Run;

/// The step that stands where a match without clients would save and load.
pub(super) const AGREE: &str = "ExpectAgreement";

pub(super) struct Networked<'a> {
    soak: &'a Soak,
    run: Run,
}

impl<'a> Networked<'a> {
    pub fn new(soak: &'a Soak, seed: u64) -> Self {
        let server = gas_net::Server::new(World::new(soak.library.clone(), seed));
        Self { soak, run: Run::new(gas_net::Simulation::new(server, Link::default(), seed), None) }
    }

    pub fn world(&self) -> &World {
        self.run.world()
    }

    pub fn actor(&self, name: &str) -> Option<ActorId> {
        self.run.cast.get(name).copied()
    }

    pub fn events(&self) -> u64 {
        self.run.timeline.lines().filter(|it| !it.is_step && it.machine.is_none()).count() as u64
    }

    /// Says whether the step was accepted where it was given. `None` when it names nobody who is there.
    pub fn take(&mut self, step: &str) -> Result<Option<bool>, Finding> {
        let Ok(node) = Source::new("step", step).parse() else { return Ok(None) };
        catching(|| {
            self.run.refused = false;
            self.run.steps(std::slice::from_ref(&node));
            match std::mem::take(&mut self.run.failures).first() {
                Some(failure) if step == AGREE => {
                    Err(Finding::new(Broken::Clients, failure.help().unwrap_or_default()))
                }
                Some(_) => Ok(None),
                None => Ok(Some(!self.run.refused)),
            }
            .and_then(|taken| {
                trial::check_invariants(self.soak, self.run.world(), true).map(|()| taken)
            })
        })
    }
}
