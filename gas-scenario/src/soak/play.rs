//! One match, from its number.

use std::collections::BTreeMap;

use gas_core::World;

use super::dice::Dice;
use super::networked::Networked;
use super::player::Player;
use super::script::{Script, Step};
use super::trial::{Act, Care, Trial};
use super::{Finding, Soak, Summary, Tally};

type Played = Result<Summary, (Script, Finding)>;

#[derive(Default)]
struct Tallies<'a>(BTreeMap<&'a str, Tally>);

impl<'a> Tallies<'a> {
    fn count(&mut self, name: &'a str, accepted: bool) {
        let tally = self.0.entry(name).or_default();
        tally.given += 1;
        tally.accepted += u64::from(accepted);
    }

    fn into_summary(self, rest: Summary) -> Summary {
        let commands = self.0.into_iter().map(|(name, tally)| (name.to_owned(), tally)).collect();
        Summary { commands, ..rest }
    }
}

pub(super) fn play(soak: &Soak, number: u64, length: u64) -> Played {
    let mut dice = Dice::new(soak.seed, number);
    let seed = u64::from(dice.below(u32::MAX));
    let play = if soak.clients == 0 { alone } else { with_clients };
    play(soak, Player::new(soak, dice), seed, length)
}

fn alone(soak: &Soak, mut player: Player<'_>, seed: u64, length: u64) -> Played {
    let mut trial = Trial::new(soak, World::new(soak.library.clone(), seed), Care::Sampled);
    let (mut acts, mut tallies) = (Vec::with_capacity(length as usize + 16), Tallies::default());
    for count in 1..=length {
        let (name, act) = player.choose(trial.world());
        let mut outcome = trial.act(&act).map(|accepted| tallies.count(name, accepted));
        acts.push((act, trial.newest()));
        if outcome.is_ok() && (count == length || player.wants_reload()) {
            outcome = trial.reload();
            acts.push((Act::Reload, None));
        }
        outcome.map_err(|finding| (Script::of(&soak.library, seed, &acts), finding))?;
    }
    Ok(tallies.into_summary(trial.summary))
}

fn with_clients(soak: &Soak, mut player: Player<'_>, seed: u64, length: u64) -> Played {
    let (mut game, mut tallies) = (Networked::new(soak, seed), Tallies::default());
    let (mut steps, mut names) = (Vec::new(), BTreeMap::new());
    let mut take = |game: &mut Networked<'_>, step: Step| {
        let outcome = game.take(&step.spell(soak).unwrap_or_default());
        steps.push(step);
        outcome.map_err(|finding| (Script { seed, steps: std::mem::take(&mut steps) }, finding))
    };
    for count in 1..=length {
        for mishap in player.mishap(game.world(), count == 1) {
            take(&mut game, Step::Command(mishap))?;
        }
        let (name, act) = player.choose(game.world());
        tallies.count(name, take(&mut game, Step::of(&soak.library, &act, &names))? == Some(true));
        if let Act::Enter(entrant) = act {
            names.extend(game.actor(&entrant.name).map(|it| (it, entrant.name)));
        }
        if count == length || player.wants_reload() {
            take(&mut game, Step::Reload)?;
        }
    }
    Ok(tallies.into_summary(Summary { events: game.events(), ..Summary::default() }))
}
