//! A failed match as a scenario's steps. Those call actors by name, so any of them can be left out.

use std::collections::BTreeMap;

use gas_core::plain::Plain;
use gas_core::{ActorId, Cast, Command, Library, Reader, Source, Vec3, World};

use super::networked::{AGREE, Networked};
use super::trial::{Act, Care, Entrant, Trial};
use super::{Failure, Finding, Soak};

#[derive(Clone)]
pub(super) enum Step {
    Enter(Entrant),
    Command(String),
    Reload,
}

pub(super) struct Script {
    pub seed: u64,
    pub steps: Vec<Step>,
}

impl Script {
    /// Beside each act is the actor that it added.
    pub fn of(library: &Library, seed: u64, acts: &[(Act, Option<ActorId>)]) -> Self {
        let mut names = BTreeMap::new();
        let step = |(act, added): &(Act, Option<ActorId>)| {
            if let Act::Enter(entrant) = act {
                names.extend(added.map(|it| (it, entrant.name.clone())));
            }
            Step::of(library, act, &names)
        };
        Self { seed, steps: acts.iter().map(step).collect() }
    }

    /// Leaves out ever smaller runs of steps, as long as the same promise is broken.
    pub fn shrunk(mut self, soak: &Soak, mut finding: Finding) -> Failure {
        let mut run = self.steps.len();
        loop {
            let (before, mut at) = (self.steps.len(), 0);
            while at < self.steps.len() {
                let rest = self.steps.get(at + run..).unwrap_or_default();
                match self.play(soak, &[&self.steps[..at], rest].concat()) {
                    Some((found, taken)) if found.broken == finding.broken => {
                        (finding, self.steps) = (found, taken)
                    }
                    _ => at += run,
                }
            }
            if run == 1 && self.steps.len() == before {
                break;
            }
            run = run.div_ceil(2);
        }
        let steps = self.steps.iter().filter_map(|step| step.spell(soak)).collect();
        Failure { finding, seed: self.seed, steps }
    }

    /// What the steps break, with those that were taken up to there.
    fn play(&self, soak: &Soak, steps: &[Step]) -> Option<(Finding, Vec<Step>)> {
        if soak.clients > 0 {
            return self.play_with_clients(soak, steps);
        }
        let mut trial = Trial::new(soak, World::new(soak.library.clone(), self.seed), Care::Every);
        let (mut cast, mut taken) = (Cast::new(), Vec::new());
        for step in steps {
            let Some(act) = step.read(Reader::new(&soak.library).with_cast(&cast)) else {
                continue;
            };
            taken.push(step.clone());
            if let Err(finding) = trial.act(&act) {
                return Some((finding, taken));
            }
            if let Step::Enter(entrant) = step {
                cast.extend(trial.newest().map(|it| (entrant.name.clone(), it)));
            }
        }
        None
    }

    fn play_with_clients(&self, soak: &Soak, steps: &[Step]) -> Option<(Finding, Vec<Step>)> {
        let (mut game, mut taken) = (Networked::new(soak, self.seed), Vec::new());
        for step in steps {
            let outcome = game.take(&step.spell(soak)?);
            taken.extend((outcome != Ok(None)).then(|| step.clone()));
            if let Err(finding) = outcome {
                return Some((finding, taken));
            }
        }
        None
    }
}

impl Step {
    pub fn of(library: &Library, act: &Act, names: &BTreeMap<ActorId, String>) -> Self {
        match act {
            Act::Enter(entrant) => Self::Enter(entrant.clone()),
            Act::Give(command) => Self::Command(
                Plain::of(library, command).naming_actors(|it| names.get(&it).cloned()).to_string(),
            ),
            Act::Reload => Self::Reload,
        }
    }

    /// `None` when it names an actor whose spawn was left out.
    fn read(&self, reader: Reader<'_>) -> Option<Act> {
        match self {
            Self::Enter(entrant) => Some(Act::Enter(entrant.clone())),
            Self::Command(text) => {
                reader.read::<Command>(&Source::new("step", text).parse().ok()?).ok().map(Act::Give)
            }
            Self::Reload => Some(Act::Reload),
        }
    }

    pub fn spell(&self, soak: &Soak) -> Option<String> {
        let library = &soak.library;
        match self {
            Self::Enter(Entrant { name, archetype, team, at: Vec3 { x, y, z }, control }) => {
                let team =
                    team.map(|it| format!(", team: {:?}", library.name(it))).unwrap_or_default();
                let archetype = library.name(*archetype);
                Some(format!(
                    "Spawn({name:?}, (archetype: {archetype:?}{team}, at: ({x}, {y}, {z}), control: {control:?}))"
                ))
            }
            Self::Command(text) => Some(
                text.strip_prefix("Advance(").map_or(text.clone(), |rest| format!("Wait({rest}")),
            ),
            // Without clients, `Soak::recheck` reloads after every step.
            Self::Reload => (soak.clients > 0).then(|| AGREE.to_owned()),
        }
    }
}
