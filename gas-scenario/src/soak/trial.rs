//! One match on three worlds, which must never differ.

use gas_core::plain::Plain;
use gas_core::{
    ActorId, ArchetypeId, Command, Control, Duration, Event, EventKind, Fault, Save, Spawn, Tag,
    Vec3, World,
};

use super::finding::{Broken, Finding, catching};
use super::{Soak, Summary};

/// One thing that a match does.
pub(super) enum Act {
    Enter(Entrant),
    Give(Command),
    /// Compares the worlds' states, and saves and loads one of them.
    Reload,
}

/// A spawn that a scenario can spell.
#[derive(Clone, Debug)]
pub(super) struct Entrant {
    pub name: String,
    pub archetype: ArchetypeId,
    pub team: Option<Tag>,
    pub at: Vec3,
    pub control: Control,
}

impl Entrant {
    pub fn spawn(&self) -> Spawn {
        let spawn = Spawn::new(self.archetype).named(&*self.name).at(self.at).control(self.control);
        self.team.into_iter().fold(spawn, Spawn::team)
    }
}

/// How often the costly checks are made.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Care {
    Sampled,
    Every,
}

pub(super) struct Trial<'a> {
    soak: &'a Soak,
    care: Care,
    world: World,
    /// Takes its time in smaller steps.
    twin: World,
    /// Is saved and loaded now and then.
    restored: World,
    newest: Option<ActorId>,
    given: u64,
    pub summary: Summary,
}

impl<'a> Trial<'a> {
    pub fn new(soak: &'a Soak, world: World, care: Care) -> Self {
        let (twin, restored) = (world.clone(), world.clone());
        Self {
            soak,
            care,
            world,
            twin,
            restored,
            newest: None,
            given: 0,
            summary: Summary::default(),
        }
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    /// The actor that the last command added, if it was a spawn.
    pub fn newest(&self) -> Option<ActorId> {
        self.newest
    }

    /// Says whether it was accepted.
    pub fn act(&mut self, act: &Act) -> Result<bool, Finding> {
        match act {
            Act::Enter(entrant) => self.give(&Command::Spawn(entrant.spawn())),
            Act::Give(command) => self.give(command),
            Act::Reload => self.reload().map(|()| true),
        }
    }

    pub fn give(&mut self, command: &Command) -> Result<bool, Finding> {
        (self.newest, self.given) = (None, self.given + 1);
        catching(|| {
            let accepted = match command {
                Command::Spawn(spawn) => {
                    self.world.spawn(spawn.clone()).map(|it| self.newest = Some(it))
                }
                _ => self.world.execute(command),
            }
            .is_ok();
            let twin_accepted = match *command {
                Command::Advance(whole) => {
                    let part = Duration::from_units(whole.units() / 3);
                    [part, part, whole - part * 2].into_iter().for_each(|it| self.twin.advance(it));
                    true
                }
                _ => self.twin.execute(command).is_ok(),
            };
            let restored_accepted = self.restored.execute(command).is_ok();
            self.compare(Broken::Determinism, &self.twin, [accepted, twin_accepted])?;
            self.compare(Broken::Save, &self.restored, [accepted, restored_accepted])?;
            self.note_events()?;
            let audited = self.care == Care::Every || self.given.is_multiple_of(8);
            check_invariants(self.soak, &self.world, audited).map(|()| accepted)
        })
    }

    pub fn reload(&mut self) -> Result<(), Finding> {
        // A save is of a settled state.
        if self.world.is_in_batch() {
            return Ok(());
        }
        catching(|| {
            audit(&self.world, Broken::Runtime)?;
            let digest = self.world.view().digest();
            self.compare_state(Broken::Determinism, &self.twin, digest)?;

            let failed = |error: gas_core::SaveError| Finding::new(Broken::Save, error.to_string());
            let mut save =
                Save::from_bytes(&self.restored.view().save().to_bytes()).map_err(failed)?;
            if self.care == Care::Every || digest.is_multiple_of(8) {
                save = Save::from_ron(&save.to_ron()).map_err(failed)?;
            }
            self.restored = World::load(self.soak.library.clone(), &save).map_err(failed)?.0;
            audit(&self.restored, Broken::Save)?;
            self.compare_state(Broken::Save, &self.restored, digest)
        })
    }

    fn compare(&self, broken: Broken, other: &World, accepted: [bool; 2]) -> Result<(), Finding> {
        let (own, others) = (self.world.events(), other.events());
        if let Some(at) = (0..own.len().max(others.len())).find(|&at| own.get(at) != others.get(at))
        {
            let [own, others] = [own, others].map(|events| self.spell(events.get(at)));
            return Err(Finding::new(broken, format!("it reports {others}\nin place of {own}")));
        }
        match accepted {
            [true, false] => Err(Finding::new(broken, "it refuses the last command")),
            [false, true] => Err(Finding::new(broken, "it accepts the last command")),
            _ => Ok(()),
        }
    }

    fn spell(&self, event: Option<&Event>) -> String {
        event.map_or("nothing".to_owned(), |it| Plain::of(&self.soak.library, it).to_string())
    }

    fn compare_state(&self, broken: Broken, other: &World, digest: u64) -> Result<(), Finding> {
        if other.view().digest() == digest {
            return Ok(());
        }
        let [own, others] = [&self.world, other].map(|it| it.view().save().to_ron());
        let (own, others) =
            own.lines().zip(others.lines()).find(|(a, b)| a != b).unwrap_or_default();
        Err(Finding::new(
            broken,
            format!("its state has {}\nin place of {}", others.trim(), own.trim()),
        ))
    }

    fn note_events(&mut self) -> Result<(), Finding> {
        self.twin.drain_events(|_, _| {});
        self.restored.drain_events(|_, _| {});
        let mut outcome = Ok(());
        self.world.drain_events(|world, event| {
            self.summary.events += 1;
            let EventKind::Fault(fault) = &event.kind else { return };
            // A chain's links name actors, which would make each one a fault of its own.
            let told = match fault {
                Fault::Runaway(_) if !self.soak.strict => "a runaway chain was cut".to_owned(),
                _ => world.narrate(fault),
            };
            if outcome.is_ok() && (self.soak.strict || matches!(fault, Fault::Unregistered(_))) {
                outcome = Err(Finding::new(Broken::Content, &told));
            }
            *self.summary.faults.entry(told).or_default() += 1;
        });
        outcome
    }
}

pub(super) fn check_invariants(
    soak: &Soak,
    world: &World,
    runtime_too: bool,
) -> Result<(), Finding> {
    if world.is_in_batch() {
        return Ok(());
    } else if runtime_too {
        audit(world, Broken::Runtime)?;
    }
    let outcome = soak.invariants.iter().try_for_each(|holds| holds(world.view()));
    outcome.map_err(|why| Finding::new(Broken::Invariant, why))
}

fn audit(world: &World, broken: Broken) -> Result<(), Finding> {
    world.view().audit().map_err(|why| Finding::new(broken, why))
}
