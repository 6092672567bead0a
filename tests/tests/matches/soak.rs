//! Each planted fault is a module's command with one mistake in it.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicU32, Ordering};

use abilities_death::Mortal;
use gas_core::{
    ActorData, ActorId, CommandError, Context, Loader, ModuleCommand, Registry, Source,
};
use gas_scenario::{Broken, Failure, Scenario, Soak};
use serde::{Deserialize, Serialize};

use crate::{GAME, data, game, loader};

#[derive(Default, Serialize, Deserialize)]
struct Count(u32);

impl ActorData for Count {
    const NAME: &'static str = "Count";
}

/// Each time that it is read, it grows.
#[derive(Default, Serialize, Deserialize)]
#[serde(from = "u32")]
struct Drifting(u32);

impl From<u32> for Drifting {
    fn from(saved: u32) -> Self {
        Self(saved + 1)
    }
}

impl ActorData for Drifting {
    const NAME: &'static str = "Drifting";
}

macro_rules! planted {
    ($name:ident, |$world:ident, $who:ident| $mistake:expr) => {
        #[derive(Serialize, Deserialize)]
        struct $name {
            who: ActorId,
        }

        impl ModuleCommand for $name {
            const NAME: &'static str = stringify!($name);
            type Error = CommandError;

            fn run(self, $world: &mut Context<'_>) -> Result<(), CommandError> {
                let $who = $world.actor(self.who)?.id();
                $mistake;
                Ok(())
            }
        }
    };
}

static HIDDEN: AtomicU32 = AtomicU32::new(0);

planted!(Taunt, |world, who| assert!(!world.actor(who)?.is_downed(), "nobody taunts lying down"));
planted!(Roll, |world, who| world
    .update(who, |it: &mut Count| it.0 = HIDDEN.fetch_add(1, Ordering::Relaxed)));
planted!(Drift, |world, who| world.update(who, |it: &mut Drifting| it.0 += 1));
planted!(Tally, |world, who| world.update(who, |it: &mut Count| it.0 += 1));

/// What a soak finds, after checking that its scenario finds the same.
fn found(plant: fn(&mut Registry), set_up: fn(Soak) -> Soak) -> Failure {
    let loader: Loader = loader().module(plant).text("game.ron", GAME);
    let soak =
        set_up(Soak::new(loader.load().unwrap()).commands(50_000).threads(NonZeroUsize::MIN));
    let failure = soak.run().unwrap_err();
    let scenario =
        Scenario::parse(&loader, &Source::new("failure.ron", failure.to_scenario(&[]))).unwrap();
    assert_eq!(soak.recheck(&scenario).unwrap_err().broken, failure.finding.broken);
    failure
}

fn names(failure: &Failure) -> Vec<&str> {
    failure.steps.iter().map(|step| step.split('(').next().unwrap()).collect()
}

#[test]
fn a_panic_in_a_rare_state_is_found_and_shrunk() {
    let failure = found(|it| _ = it.command::<Taunt>(), |it| it);
    assert_eq!(failure.finding.broken, Broken::Panic);
    assert!(failure.finding.detail.starts_with("nobody taunts lying down at "), "{failure}");
    assert!(failure.steps.len() <= 5 && names(&failure).ends_with(&["Taunt"]), "{failure}");
}

#[test]
fn state_outside_the_world_is_found() {
    let failure = found(|it| _ = it.command::<Roll>().actor_data::<Count>(), |it| it);
    assert_eq!(
        (failure.finding.broken, names(&failure)),
        (Broken::Determinism, vec!["Spawn", "Roll"])
    );
}

#[test]
fn state_that_a_save_changes_is_found() {
    let failure = found(|it| _ = it.command::<Drift>().actor_data::<Drifting>(), |it| it);
    assert_eq!((failure.finding.broken, names(&failure)), (Broken::Save, vec!["Spawn", "Drift"]));
}

#[test]
fn a_type_that_was_not_registered_is_found() {
    let failure = found(|it| _ = it.command::<Tally>(), |it| it);
    assert_eq!(
        (failure.finding.broken, names(&failure)),
        (Broken::Content, vec!["Spawn", "Tally"])
    );
}

#[test]
fn a_games_own_invariant_is_checked() {
    let failure = found(
        |it| _ = it.command::<Tally>().actor_data::<Count>(),
        |soak| {
            soak.invariant(|world| {
                world
                    .actors()
                    .all(|it| it.data::<Count>().0 < 3)
                    .then_some(())
                    .ok_or("three".into())
            })
        },
    );
    assert_eq!(
        (failure.finding.broken, names(&failure)),
        (Broken::Invariant, vec!["Spawn", "Tally", "Tally", "Tally"])
    );
}

#[test]
fn a_fault_of_the_content_is_counted_or_when_strict_a_failure() {
    let soak = Soak::new(game(&[("Wait(0.5)", r#"Wait("1 / self.Shield")"#)])).commands(2_000);
    assert!(soak.run().unwrap().faults.keys().any(|it| it.contains("not a finite number")));
    assert_eq!(soak.strict(true).run().unwrap_err().finding.broken, Broken::Content);
}

#[test]
fn the_result_follows_the_seed_and_not_the_threads() {
    let run = |seed, threads| {
        Soak::new(game(&[]))
            .commands(2_500)
            .seed(seed)
            .threads(NonZeroUsize::new(threads).unwrap())
            .run()
            .unwrap()
    };
    let summary = run(1, 1);
    assert_eq!(summary.commands.values().map(|it| it.given).sum::<u64>(), 2_500);
    assert_eq!(summary, run(1, 3));
    assert_ne!(summary, run(2, 1));
}

#[test]
fn the_sample_games_hold_and_every_death_command_is_taken() {
    let mut untaken: Vec<String> = game(&[]).module_commands().map(str::to_owned).collect();
    for name in ["coop", "arena"] {
        let summary =
            Soak::new(loader().path(data(name)).load().unwrap()).commands(8_000).run().unwrap();
        untaken.retain(|command| summary.commands.get(command).is_none_or(|it| it.accepted == 0));
    }
    assert_eq!(untaken, [""; 0]);
}

#[test]
fn clients_of_the_sample_games_come_to_agree_with_their_server() {
    for name in ["coop", "arena"] {
        let summary = Soak::new(loader().path(data(name)).load().unwrap())
            .clients(2)
            .commands(200)
            .run()
            .unwrap();
        assert!(summary.events > 100);
    }
}
