//! Chooses commands: mostly ones that a world will take, and now and then anything at all.

use gas_core::{
    AbilityId, ActorId, ArchetypeId, Choices, Command, Control, Duration, EffectId, Global, Key,
    Library, Params, Tag, TagSet, TargetData, Vec3, World,
};

use super::Soak;
use super::dice::Dice;
use super::finding::catching;
use super::trial::{Act, Entrant};

/// How often each built-in command comes up.
const WEIGHTS: [(&str, u32); 30] = [
    ("Advance", 200),
    ("Activate", 140),
    ("Apply", 140),
    ("Press", 50),
    ("Release", 40),
    ("Move", 30),
    ("Answer", 40),
    ("Send", 30),
    ("Spawn", 12),
    ("Despawn", 8),
    ("Cancel", 15),
    ("Remove", 15),
    ("Adjust", 12),
    ("Grant", 10),
    ("Revoke", 5),
    ("GrantSet", 3),
    ("RevokeSet", 3),
    ("AddTag", 4),
    ("RemoveTag", 8),
    ("RemoveTagged", 4),
    ("SetBase", 8),
    ("Cooldown", 10),
    ("SetVar", 3),
    ("SetTeam", 3),
    ("SetControl", 5),
    ("ActivateTagged", 4),
    ("GrantToAll", 1),
    ("RevokeFromAll", 2),
    ("PlayMontage", 2),
    ("StopMontage", 2),
];
const RARE: [&str; 2] = ["BeginBatch", "EndBatch"];
/// Shared among the modules' commands.
const MODULE_WEIGHT: u32 = 150;

/// Few actors, close together, meet often.
const MOST_ACTORS: u32 = 8;

/// Made-up commands that are tried on a copy of the world, in search of one that is accepted.
const TRIES: u32 = 40;

pub(super) struct Player<'a> {
    library: &'a Library,
    dice: Dice,
    /// Each name as often as its weight says.
    deck: Vec<&'a str>,
    archetypes: Vec<ArchetypeId>,
    effects: Vec<EffectId>,
    keys: Vec<Key>,
    teams: Vec<Tag>,
    /// What abilities listen for.
    events: Vec<Tag>,
    present: Vec<ActorId>,
    /// An actor of a moment ago, whose handle may be stale by now.
    remembered: ActorId,
    crowd: usize,
    clients: usize,
    entered: u32,
    scratch: Option<World>,
}

impl<'a> Player<'a> {
    pub fn new(soak: &'a Soak, mut dice: Dice) -> Self {
        let (library, clients) = (&*soak.library, usize::from(soak.clients));
        let share = (MODULE_WEIGHT / library.module_commands().count().max(1) as u32).clamp(1, 50);
        let weights = WEIGHTS
            .into_iter()
            .chain(RARE.map(|it| (it, 3)))
            .chain(library.module_commands().map(|it| (it, share)));
        // Each match leaves some commands out, so that those which undo others do not hide them.
        let kept = weights.filter(|it| it.1 > 100 || !dice.one_in(4));
        // Who plays an actor is the server's to say.
        let kept = kept.filter(|it| clients == 0 || it.0 != "SetControl");
        let deck =
            kept.flat_map(|(name, weight)| std::iter::repeat_n(name, weight as usize)).collect();
        let abilities = library.all::<AbilityId>().filter_map(|it| library.ability(it));
        Self {
            deck,
            archetypes: library.all().collect(),
            effects: library.all().collect(),
            keys: library.all().collect(),
            teams: library.hostile_teams().map(|pair| pair.0).collect(),
            events: abilities.flat_map(|it| it.trigger_events()).collect(),
            present: Vec::new(),
            remembered: ActorId::default(),
            crowd: (2 + dice.below(MOST_ACTORS - 1) as usize).max(clients + 1),
            clients,
            entered: 0,
            scratch: None,
            library,
            dice,
        }
    }

    pub fn wants_reload(&mut self) -> bool {
        self.dice.one_in(if self.clients == 0 { 300 } else { 50 })
    }

    /// Now and then something for the network, as a scenario's steps.
    pub fn mishap(&mut self, world: &World, first: bool) -> Vec<String> {
        let remote = |it: &gas_core::ActorRef<'_>| it.control() == Control::Client;
        let dice = &mut self.dice;
        match dice.below(100) {
            roll if first || roll == 0 => {
                let (latency, loss) = (dice.below(300), f64::from(dice.below(30)) / 100.0);
                let jitter = latency / 4;
                vec![format!(
                    "Link(latency_ms: {latency}, jitter_ms: {jitter}, loss: {loss}, duplication: 0.1, reordering: 0.1)"
                )]
            }
            1 => vec![format!("Outage({})", 1 + dice.below(4))],
            2 => {
                let player =
                    self.among(world.view().actors().filter(remote).filter_map(|it| it.name()));
                player
                    .into_iter()
                    .flat_map(|it| [format!("Leave({it:?})"), format!("Join({it:?})")])
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    /// The next act, and its command's name.
    pub fn choose(&mut self, world: &World) -> (&'a str, Act) {
        self.present.clear();
        self.present.extend(world.view().actors().map(|it| it.id()));
        if self.dice.one_in(50) || self.remembered == ActorId::default() {
            self.remembered = self.dice.pick(&self.present).unwrap_or_default();
        }
        loop {
            let name = match self.dice.pick(&self.deck).unwrap_or("Advance") {
                _ if self.present.len() < self.crowd && self.dice.one_in(2) => "Spawn",
                "Spawn" if self.present.len() > self.crowd => "Despawn",
                name => name,
            };
            let act = match name {
                "Spawn" => self.entrant(world).map(Act::Enter),
                "Advance" => {
                    // With clients, time passes tick by tick.
                    let longest = Duration::SECOND * if self.clients == 0 { 60 } else { 2 };
                    Some(Act::Give(Command::Advance(self.dice.duration().min(longest))))
                }
                _ if self.present.is_empty() => None,
                _ if self.dice.one_in(10) => self.library.invent_command(name, self).map(Act::Give),
                _ => self.likely(name, world).map(Act::Give),
            };
            if let Some(act) = act.filter(|it| !self.is_futile(it)) {
                return (name, act);
            }
        }
    }

    /// An effect for all has no parameters, so one that needs them would only fill the list of faults.
    fn is_futile(&self, act: &Act) -> bool {
        let Act::Give(Command::GrantToAll(Global::Effect(effect))) = act else { return false };
        self.library.effect(*effect).is_some_and(|it| !it.parameters().is_empty())
    }

    fn entrant(&mut self, world: &World) -> Option<Entrant> {
        let seated = world
            .view()
            .actors()
            .filter(|it| matches!(it.control(), Control::Client | Control::Away))
            .count();
        let archetype = self.dice.pick(&self.archetypes)?;
        self.entered += 1;
        Some(Entrant {
            name: format!("a{}", self.entered),
            archetype,
            team: self.dice.pick(&self.teams).filter(|_| !self.dice.one_in(8)),
            at: self.place(),
            control: match self.dice.below(2) {
                _ if seated < self.clients => Control::Client,
                0 => Control::Host,
                _ => Control::Bot,
            },
        })
    }

    /// A command that fits the state that the world is in.
    fn likely(&mut self, name: &str, world: &World) -> Option<Command> {
        let (who, library) = (self.dice.pick(&self.present)?, self.library);
        let actor = world.actor(who).ok()?;
        let other = Some(self.actor()).filter(|_| !self.dice.one_in(8));
        let inputs = || actor.abilities().filter_map(|it| library.ability(it)?.input());
        Some(match name {
            "Move" => Command::Move { who, to: self.place(), facing: self.place().normalized() },
            "Activate" => Command::Activate {
                who,
                ability: self.among(actor.abilities())?,
                target: other,
                aim: self.aim(),
                with: self.params(&[]),
            },
            "Press" => {
                Command::Press { who, input: self.among(inputs())?, target: other, aim: self.aim() }
            }
            "Release" => Command::Release {
                who,
                input: self.among(inputs().filter(|&it| actor.is_holding(it)))?,
            },
            "Cancel" => Command::Cancel { who, ability: self.among(actor.activations())?.1 },
            "RemoveTag" => Command::RemoveTag { who, tag: self.among(actor.tags().iter())?.0 },
            "Apply" => {
                // Those with parameters are the ones that a game applies from outside, such as damage.
                let takes =
                    |it: &EffectId| library.effect(*it).map_or(&[][..], |it| it.parameters());
                let outside =
                    Vec::from_iter(self.effects.iter().copied().filter(|it| !takes(it).is_empty()));
                let effect = self
                    .dice
                    .pick(&outside)
                    .filter(|_| self.dice.one_in(2))
                    .or(self.dice.pick(&self.effects))?;
                let level = self.dice.one_in(8).then(|| f64::from(1 + self.dice.below(20)));
                Command::Apply {
                    effect,
                    to: who,
                    from: other,
                    with: self.params(takes(&effect)),
                    level,
                    tags: TagSet::new(),
                    captured: false,
                }
            }
            "Send" => Command::Send {
                event: self
                    .dice
                    .pick(&self.events)
                    .filter(|_| self.dice.one_in(3))
                    .or_else(|| self.among(library.all()))?,
                to: who,
                from: other,
                target: None,
                magnitude: self.dice.number(),
                with: self.params(&[]),
                tags: TagSet::new(),
            },
            "Answer" => {
                let (id, request) = self.among(world.view().requests())?;
                let (point, direction) = (Some(self.place()), self.place().normalized());
                let more = self.dice.one_in(3);
                Command::Answer {
                    who: id.actor,
                    request,
                    actors: Vec::from_iter(other),
                    point,
                    direction,
                    tags: TagSet::new(),
                    more,
                    instance: None,
                }
            }
            _ => return self.accepted(name, world),
        })
    }

    /// Makes up commands until a copy of the world takes one, or panics, or the tries are used up.
    fn accepted(&mut self, name: &str, world: &World) -> Option<Command> {
        let mut scratch = self.scratch.take().unwrap_or_else(|| world.clone());
        scratch.clone_from(world);
        let mut command = None;
        for _ in 0..TRIES {
            command = self.library.invent_command(name, self);
            let Some(command) = &command else { continue };
            if catching(|| Ok(scratch.execute(command).is_ok())) != Ok(false) {
                break;
            }
        }
        self.scratch = Some(scratch);
        command
    }

    fn among<T: Copy>(&mut self, options: impl Iterator<Item = T>) -> Option<T> {
        self.dice.pick(&Vec::from_iter(options))
    }

    fn place(&mut self) -> Vec3 {
        let reach = if self.dice.one_in(6) { 40 } else { 2 };
        let mut coordinate =
            || (f64::from(self.dice.below(2 * reach + 1)) - f64::from(reach)) / 2.0;
        Vec3::new(coordinate(), coordinate(), 0.0)
    }

    fn aim(&mut self) -> Option<Box<TargetData>> {
        self.dice.one_in(4).then(|| {
            let (actors, point) = (vec![self.actor()], Some(self.place()));
            Box::new(TargetData {
                actors,
                point,
                direction: self.place().normalized(),
                tags: TagSet::new(),
            })
        })
    }

    fn params(&mut self, needed: &[Key]) -> Params {
        let extra = self.dice.pick(&self.keys).filter(|_| self.dice.one_in(8));
        needed.iter().copied().chain(extra).map(|key| (key, self.dice.number())).collect()
    }
}

impl Choices for Player<'_> {
    fn below(&mut self, count: u32) -> u32 {
        self.dice.below(count)
    }

    fn actor(&mut self) -> ActorId {
        self.dice.pick(&self.present).filter(|_| !self.dice.one_in(30)).unwrap_or(self.remembered)
    }

    fn number(&mut self) -> f64 {
        self.dice.number()
    }

    fn duration(&mut self) -> Duration {
        self.dice.duration()
    }
}
