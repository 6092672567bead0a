//! What holds after any sequence of commands in the co-op game.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, LazyLock};

use abilities_death::{
    AnswerPrompt, DeathEvent, FinishOff, ForceRespawn, GiveUp, Interact, Mortal, Revive,
    StopInteracting,
};
use gas_core::{
    Activate, ActorId, Command, Control, Duration, EffectSpec, Event, EventKind, GameplayEvent,
    Library, Vec3, World,
};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::{game, hit, member};

static COOP: LazyLock<Arc<Library>> = LazyLock::new(|| game("coop"));

const CAST: [(&str, &str, Control); 6] = [
    ("Player", "Team.Squad", Control::Host),
    ("Player", "Team.Squad", Control::Bot),
    ("Veteran", "Team.Squad", Control::Client),
    ("Grunt", "Team.Horde", Control::Bot),
    ("Brute", "Team.Horde", Control::Bot),
    ("Bystander", "Team.Town", Control::Bot),
];

/// Something that one member of the cast does to another.
#[derive(Clone, Debug)]
enum Deed {
    Wait(u64),
    Hit(f64),
    Apply(&'static str),
    Activate(&'static str),
    Interact(&'static str),
    Move(f64),
    Control(Control),
    Revoke(&'static str),
    LetGo,
    SelfRevive,
    Revive,
    FinishOff,
    GiveUp,
    Answer(bool),
    ForceRespawn,
    Replace,
    Despawn,
}

type Turn = (Deed, usize, usize);

fn turns() -> impl Strategy<Value = Vec<Turn>> {
    use Deed::*;
    let plain = vec![
        LetGo,
        SelfRevive,
        Revive,
        FinishOff,
        GiveUp,
        Answer(true),
        Answer(false),
        ForceRespawn,
        Replace,
        Despawn,
    ];
    let deed = prop_oneof![
        5 => select(vec![1, 250, 500, 1_000, 2_000, 3_000, 15_000]).prop_map(Wait),
        6 => select(vec![5.0, 60.0, 200.0]).prop_map(Hit),
        2 => select(vec!["SecondWind", "Bleeding", "Curse", "Armour", "Bandage"]).prop_map(Apply),
        2 => select(vec!["Shoot", "Adrenaline", "Claw", "Maul"]).prop_map(Activate),
        6 => select(vec!["Revive", "FirstAid", "FinishOff"]).prop_map(Interact),
        1 => select(vec![0.0, 2.0, 3.0]).prop_map(Move),
        1 => select(vec![self::Control::Client, self::Control::Away, self::Control::Bot]).prop_map(Control),
        1 => select(vec!["PlayerDowned", "EnemyDeath", "Revive"]).prop_map(Revoke),
        4 => select(plain),
    ];
    prop::collection::vec((deed, 0..CAST.len(), 0..CAST.len()), 0..120)
}

#[derive(Clone)]
struct Match {
    world: World,
    cast: Vec<ActorId>,
    /// The longest step in which time passes.
    slice: Duration,
}

impl Match {
    fn new(slice: Duration) -> Self {
        let mut game = Self { world: World::new(COOP.clone(), 1), cast: Vec::new(), slice };
        game.cast = (0..CAST.len()).map(|role| game.spawn(role)).collect();
        game
    }

    fn whole() -> Self {
        Self::new(Duration::SECOND * 60)
    }

    fn spawn(&mut self, role: usize) -> ActorId {
        let (archetype, team, control) = CAST[role];
        self.world.spawn(member(&COOP, archetype, team).control(control)).unwrap()
    }

    /// Says whether it was accepted.
    fn take(&mut self, &(ref deed, doer, other): &Turn) -> bool {
        let (world, who, target) = (&mut self.world, self.cast[doer], self.cast[other]);
        let ability = |name| COOP.id(name).unwrap();
        match *deed {
            Deed::Wait(millis) => {
                let end = world.now() + Duration::from_millis(millis);
                while world.now() < end {
                    world.advance(self.slice.min(end - world.now()));
                }
                true
            }
            Deed::Hit(amount) => hit(world, who, target, amount),
            Deed::Apply(effect) => world
                .apply_effect(target, &EffectSpec::new(COOP.id(effect).unwrap()).from(who))
                .is_ok(),
            Deed::Activate(name) => {
                world.activate(who, Activate::new(ability(name)).at(target)).is_ok()
            }
            Deed::Interact(name) => {
                world.run(Interact { who, target, option: ability(name) }).is_ok()
            }
            Deed::Move(x) => world
                .execute(&Command::Move { who, to: Vec3::new(x, 0.0, 0.0), facing: None })
                .is_ok(),
            Deed::Control(control) => world.execute(&Command::SetControl { who, control }).is_ok(),
            Deed::Revoke(name) => world.revoke(who, ability(name)).is_ok(),
            Deed::LetGo => world.run(StopInteracting { who }).is_ok(),
            Deed::SelfRevive => world
                .send(who, GameplayEvent::new(COOP.id("GameplayEvent.Downed.SelfRevive").unwrap()))
                .is_ok(),
            Deed::Revive => world.run(Revive { who: target, by: Some(who) }).is_ok(),
            Deed::FinishOff => world.run(FinishOff { who: target, by: Some(who) }).is_ok(),
            Deed::GiveUp => world.run(GiveUp { who }).is_ok(),
            Deed::Answer(confirmed) => world.run(AnswerPrompt { who, confirmed }).is_ok(),
            Deed::ForceRespawn => world.run(ForceRespawn { who }).is_ok(),
            Deed::Despawn => world.despawn(who).is_ok(),
            Deed::Replace => {
                self.cast[doer] = self.spawn(doer);
                true
            }
        }
    }

    fn play(&mut self, turns: &[Turn]) -> (Vec<bool>, Vec<Event>, u64) {
        let accepted = turns.iter().map(|turn| self.take(turn)).collect();
        (accepted, self.world.take_events(), self.world.view().digest())
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 32, failure_persistence: None, ..Default::default() })]

    #[test]
    fn time_can_be_sliced_in_any_way(turns in turns(), rate in select(vec![7, 30, 64])) {
        prop_assert_eq!(Match::whole().play(&turns), Match::new(Duration::tick(rate)).play(&turns));
    }

    #[test]
    fn a_clone_continues_identically(before in turns(), after in turns()) {
        let mut game = Match::whole();
        game.play(&before);
        prop_assert_eq!(game.clone().play(&after), game.play(&after));
    }

    #[test]
    fn tag_counts_equal_live_grants_and_nobody_is_both_downed_and_dead(turns in turns()) {
        let mut game = Match::whole();
        let statuses = ["Downed", "Dying", "Dead"].map(|it| COOP.id(&format!("Status.Death.{it}")).unwrap());
        for turn in &turns {
            game.take(turn);
            prop_assert_eq!(game.world.view().audit(), Ok(()));
            for actor in game.world.view().actors() {
                let [downed, dying, dead] = statuses.map(|tag| actor.has(tag));
                prop_assert!([downed, dying, dead].iter().filter(|&&it| it).count() <= 1);
                prop_assert_eq!((downed, dying || dead), (actor.is_downed(), actor.is_dead()));
                prop_assert_eq!(actor.is_dead(), !actor.is_living());
                prop_assert!(actor.is_alive() || actor.attribute(COOP.id("Health").unwrap()) == Some(0.0));
            }
        }
    }

    #[test]
    fn a_life_has_at_most_one_death_which_starts_before_it_finishes(turns in turns()) {
        let mut told: BTreeMap<ActorId, u32> = BTreeMap::new();
        for event in Match::whole().play(&turns).1 {
            let stage = told.entry(event.actor).or_default();
            match (&event.kind, event.module(&COOP)) {
                (EventKind::Fault(fault), _) => prop_assert!(false, "{fault:?}"),
                (EventKind::LifeBegan { .. }, _) => prop_assert_ne!(std::mem::take(stage), 1),
                (_, Some(DeathEvent::Downed { .. })) => prop_assert_eq!(*stage, 0),
                (_, Some(DeathEvent::DeathStarted)) => prop_assert_eq!(std::mem::replace(stage, 1), 0),
                (_, Some(DeathEvent::DeathFinished)) => prop_assert_eq!(std::mem::replace(stage, 2), 1),
                _ => {}
            }
        }
    }

    #[test]
    fn a_refused_command_changes_nothing(turns in turns()) {
        let mut game = Match::whole();
        for turn in &turns {
            game.world.take_events();
            let before = game.world.checkpoint();
            if !game.take(turn) {
                prop_assert_eq!(game.world.events(), []);
                prop_assert!(game.world.view().actors().all(|it| it.changed_since(before).is_empty()), "{turn:?}");
            }
        }
    }

    #[test]
    fn nothing_is_left_once_everyone_is_despawned(turns in turns()) {
        let mut game = Match::whole();
        let mut events = game.play(&turns).1;
        for actor in game.world.view().actors().map(|it| it.id()).collect::<Vec<_>>() {
            game.world.despawn(actor).unwrap();
        }
        events.extend(game.world.take_events());

        // The audit fails on an actor that is kept although nothing reads it.
        prop_assert_eq!((game.world.view().actors().count(), game.world.view().audit()), (0, Ok(())));
        game.world.advance(Duration::SECOND * 3_600);
        prop_assert_eq!(game.world.events(), []);

        let (mut avatars, mut runs) = (BTreeSet::new(), BTreeSet::new());
        for Event { actor, kind, .. } in events {
            prop_assert!(match kind {
                EventKind::AvatarSpawned { avatar, .. } => avatars.insert((actor, avatar)),
                EventKind::AvatarRemoved { avatar, .. } => avatars.remove(&(actor, avatar)),
                EventKind::AbilityActivated { run, .. } => runs.insert((actor, run)),
                EventKind::AbilityEnded { run, .. } => runs.remove(&(actor, run)),
                _ => true,
            }, "unpaired");
        }
        prop_assert!(avatars.is_empty() && runs.is_empty(), "{avatars:?} {runs:?}");
    }
}
