//! Eight clients die and respawn over a bad link, and come and go meanwhile.

use std::collections::{BTreeMap, BTreeSet};

use abilities_death::{DeathEvent, DeathState, FinishIntro, KillFeed, Mortal, PlayerEvent};
use gas_core::{ActorId, ActorRef, EventKind, View, World};
use gas_net::{Link, Server, Simulation};

use crate::{game, hit, member, seconds, size};

/// A connected player waits 13 s for the respawn and at most 3 s for the weapon.
const STUCK_AFTER: f64 = 17.0;

/// Where in the loop a player is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Phase {
    Armed,
    Dying,
    Dead,
    Countdown,
    Intro,
}

fn phase(player: ActorRef<'_>) -> Phase {
    match player.death_state() {
        _ if player.respawns_at().is_some() => Phase::Countdown,
        DeathState::DeathStarted => Phase::Dying,
        DeathState::DeathFinished => Phase::Dead,
        DeathState::NotDead if player.inventory().equipped.is_some() => Phase::Armed,
        DeathState::NotDead => Phase::Intro,
    }
}

struct Arena {
    game: Simulation,
    players: Vec<ActorId>,
    rounds: u64,
    /// How long each has been connected and unarmed.
    waiting: BTreeMap<ActorId, f64>,
    /// How often each has equipped in this life: as the server tells it, and as the own client does.
    equips: BTreeMap<(ActorId, bool), u32>,
    left_in: BTreeSet<Phase>,
}

impl Arena {
    const ROUND: f64 = 0.5;

    fn new() -> Self {
        let library = game("arena");
        let mut world = World::new(library.clone(), 1);
        let teams = ["Team.Blue", "Team.Red"].repeat(4);
        let players = teams
            .iter()
            .map(|team| world.spawn(member(&library, "Fighter", team)).unwrap())
            .collect();
        let link = Link { latency_ms: 150, jitter_ms: 30, loss: 0.2, ..Link::default() };
        let game = Simulation::new(Server::new(world), link, 1).with_tick_rate(20);
        let (waiting, equips, left_in) = Default::default();
        Self { game, players, rounds: 0, waiting, equips, left_in }
    }

    fn view(&self) -> View<'_> {
        self.game.server().world().view()
    }

    /// Plays until everyone has died this often and is armed again, and then lets the traffic settle.
    fn play_to(&mut self, deaths: u32) {
        let done = |it: ActorRef<'_>| it.score().deaths == deaths && phase(it) == Phase::Armed;
        while !self.view().actors().all(done) {
            self.round(deaths, true);
        }
        (0..40).for_each(|_| self.round(deaths, false));
    }

    fn round(&mut self, deaths: u32, may_leave: bool) {
        self.rounds += 1;
        for (index, who) in self.players.clone().into_iter().enumerate() {
            let player = self.view().actor(who).unwrap();
            let (phase, died) = (phase(player), player.score().deaths);
            // Prime periods, so that leaving falls into every phase.
            let beat = self.rounds + 13 * index as u64;
            let waited = self.waiting.entry(who).or_default();
            *waited = if phase == Phase::Armed { 0.0 } else { *waited + Self::ROUND };
            assert!(*waited <= STUCK_AFTER, "{who} is stuck in {phase:?}");
            if self.game.client(who).is_none() {
                *waited = 0.0;
                if beat.is_multiple_of(7) {
                    self.game.join(who).unwrap();
                    self.equips.remove(&(who, true));
                }
            } else if may_leave && beat.is_multiple_of(71) {
                self.game.leave(who);
                self.left_in.insert(phase);
            }
            if phase == Phase::Armed && died < deaths && beat.is_multiple_of(5) {
                let killer = self.players[(index + 1) % self.players.len()];
                hit(self.game.server_mut().world_mut(), killer, who, 500.0);
            }
        }
        self.game.advance(seconds(Self::ROUND));
        self.listen();
    }

    fn listen(&mut self) {
        let Self { game, equips, .. } = self;
        let mut count = |world: View<'_>, event: &gas_core::Event, on_client| {
            let equipped = equips.entry((event.actor, on_client)).or_default();
            match event.module(world.library()) {
                Some(DeathEvent::WeaponEquipped { .. }) => *equipped += 1,
                Some(DeathEvent::Respawned) => assert_eq!(std::mem::take(equipped), 1),
                _ => assert!(!matches!(event.kind, EventKind::Fault(_)), "{event:?}"),
            }
        };
        game.server_mut().drain_notices().for_each(drop);
        game.server_mut().world_mut().drain_events(|world, event| count(world, &event, false));
        for who in game.players() {
            let (client, mut ready) = (game.client_mut(who).unwrap(), false);
            client.drain_notices().for_each(drop);
            client.drain_events(|world, event| {
                let private = event.module::<PlayerEvent>(world.library());
                assert!(private.is_none() || event.actor == who, "{who} heard {private:?}");
                ready |= matches!(private, Some(PlayerEvent::AvatarReady { .. }));
                if event.actor == who {
                    count(world, &event, true);
                }
            });
            if ready {
                client.run(&FinishIntro { who }).unwrap();
            }
        }
    }
}

fn eight_clients_die(deaths: u32) {
    let mut arena = Arena::new();
    arena.play_to(2);
    let early = size(arena.game.server().world());
    arena.play_to(deaths);

    assert_eq!(arena.left_in.len(), 5, "players left only in {:?}", arena.left_in);
    assert_eq!(arena.equips.values().collect::<Vec<_>>(), [&1; 16]);
    assert_eq!(size(arena.game.server().world()), early);
    assert_eq!(arena.view().audit(), Ok(()));
    let board = |world: View<'_>| {
        (world.actors().map(Mortal::score).collect::<Vec<_>>(), world.world_data::<KillFeed>())
    };
    assert!(board(arena.view()).0.iter().all(|row| row.kills == deaths));
    for &who in &arena.players {
        assert_eq!(board(arena.game.client(who).unwrap().view()), board(arena.view()));
        assert_eq!(arena.game.disagreement(who), None);
    }
}

#[test]
fn nobody_is_stuck_after_twelve_deaths_each() {
    eight_clients_die(12);
}

#[test]
#[ignore = "hours of game time: run it with --release"]
fn nobody_is_stuck_after_a_thousand_deaths_each() {
    eight_clients_die(1_000);
}
