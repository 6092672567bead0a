//! What the game has been shown of the client's own actor, so that nothing plays twice.
//!
//! An event is known by what it is and what caused it, never by its time. The nth of a kind that is
//! predicted stands for the nth that the server confirms.

use std::mem::Discriminant;

use super::open::{Open, Phase, Topic};
use crate::actor::Actor;
use crate::plain::Plain;
use crate::{
    AbilityId, Cause, Cue, CuePhase, Duration, Event, EventKind, Library, MontageId, Serial, Time,
};

/// How much later than predicted the server may still do something, as when an input was late.
pub(super) const PATIENCE: Duration = Duration::from_millis(250);

#[derive(Clone, Debug, PartialEq)]
struct Identity {
    kind: Discriminant<EventKind>,
    about: About,
    cause: Cause,
}

#[derive(Clone, Debug, PartialEq)]
enum About {
    Ability(AbilityId),
    Cue(gas_tags::Tag, Discriminant<CuePhase>),
    Named(u32),
    /// Without its numbers, which may be times or amounts that a correction changes.
    Module(Plain),
}

impl Identity {
    /// `None` for what is never predicted.
    fn of(library: &Library, event: &Event) -> Option<Self> {
        let mut cause = event.cause;
        let about = match event.kind {
            EventKind::AbilityActivated { ability, .. }
            | EventKind::AbilityCommitted { ability, .. }
            | EventKind::AbilityEnded { ability, .. } => {
                cause = Cause::Ability { actor: event.actor, ability };
                About::Ability(ability)
            }
            EventKind::Cue(cue, phase) => About::Cue(cue.tag, std::mem::discriminant(&phase)),
            EventKind::MontageStarted { montage, .. } | EventKind::MontageEnded { montage, .. } => {
                About::Named(montage.0)
            }
            EventKind::EffectApplied { effect, source, instance: None }
                if source.is_none_or(|it| it == event.actor) =>
            {
                About::Named(effect.0)
            }
            EventKind::Requested { name, .. } | EventKind::RequestClosed { name, .. } => {
                About::Named(name.0)
            }
            EventKind::Gameplay(ref heard)
                if heard.instigator.is_none_or(|it| it == event.actor) =>
            {
                About::Named(heard.tag.index())
            }
            EventKind::Module(ref packed) => {
                About::Module(Plain::of(library, packed).without_numbers())
            }
            _ => return None,
        };
        // Whatever ends a cue or a montage, it ends once.
        let ends = matches!(
            event.kind,
            EventKind::Cue(_, CuePhase::Removed(_)) | EventKind::MontageEnded { .. }
        );
        Some(Self {
            kind: std::mem::discriminant(&event.kind),
            about,
            cause: if ends { Cause::Outside } else { cause },
        })
    }
}

#[derive(Debug)]
struct Guess {
    identity: Identity,
    at: Time,
    /// Whether the latest prediction still has it.
    stands: bool,
    part_of: Option<(Topic, Phase, Serial)>,
}

#[derive(Debug, Default)]
pub(super) struct Ledger {
    /// Shown, and not confirmed yet. Oldest first.
    guesses: Vec<Guess>,
    /// The persistent cues that are showing, under numbers of the client's own, which no correction changes.
    cues: Vec<(Serial, Cue)>,
    cues_numbered: Serial,
    montage: Option<MontageId>,
    pub open: Open,
}

impl Ledger {
    /// Shows an event from the server, unless it was predicted.
    pub fn confirm(&mut self, library: &Library, event: Event, out: &mut Vec<Event>) {
        match Identity::of(library, &event)
            .and_then(|it| self.guesses.iter().position(|guess| guess.identity == it))
        {
            Some(at) => drop(self.guesses.remove(at)),
            None => self.show(event, out),
        }
    }

    /// Takes all events of a new prediction, and shows those that no earlier one had.
    pub fn predict(
        &mut self,
        library: &Library,
        events: impl Iterator<Item = Event>,
        out: &mut Vec<Event>,
    ) {
        self.guesses.iter_mut().for_each(|guess| guess.stands = false);
        for mut event in events {
            let Some(identity) = Identity::of(library, &event) else { continue };
            if let Some(guess) =
                self.guesses.iter_mut().find(|guess| !guess.stands && guess.identity == identity)
            {
                (guess.stands, guess.at) = (true, event.at);
            } else {
                let part_of = Topic::of(&mut event.kind)
                    .map(|(topic, phase, &mut number)| (topic, phase, number));
                self.guesses.push(Guess { identity, at: event.at, stands: true, part_of });
                self.show(event, out);
            }
        }
    }

    /// Gives up on the guesses that the server has passed by, and lists the activations among them.
    /// After a refusal there is no doubt, and so no waiting.
    pub fn give_up(
        &mut self,
        confirmed: Time,
        refused: bool,
        wrong: &mut Vec<AbilityId>,
        mut report: impl FnMut(EventKind),
    ) {
        let is_lost = |guess: &Guess| !guess.stands && (refused || guess.at + PATIENCE < confirmed);
        while let Some(at) = self.guesses.iter().position(is_lost) {
            let Some((topic, Phase::Begins, number)) = self.guesses.remove(at).part_of else {
                continue;
            };
            if let Topic::Activation(ability) = topic {
                wrong.push(ability);
            }
            let is_its_end = |guess: &Guess| {
                !guess.stands
                    && guess.part_of.is_some_and(|it| (it.0, it.1) == (topic, Phase::Ends))
            };
            match self.guesses[at..].iter().position(is_its_end) {
                Some(later) => drop(self.guesses.remove(at + later)),
                None => self.open.abandon(topic, number).into_iter().for_each(&mut report),
            }
        }
    }

    /// Starts and stops cues and the montage until they agree with the actor, once no guess is in doubt.
    pub fn reconcile(&mut self, actor: &Actor, mut report: impl FnMut(EventKind)) {
        if self.guesses.iter().any(|guess| !guess.stands) {
            return;
        }
        let mut missing: smallvec::SmallVec<[Cue; 4]> =
            actor.cues.active.iter().map(|it| it.cue).collect();
        let unwanted = |shown: &mut (Serial, Cue)| {
            missing
                .iter()
                .position(|it| it.tag == shown.1.tag)
                .map(|at| missing.remove(at))
                .is_none()
        };
        self.cues
            .extract_if(.., unwanted)
            .for_each(|(serial, cue)| report(EventKind::Cue(cue, CuePhase::Removed(serial))));
        for cue in missing {
            self.cues.push((self.cues_numbered.next(), cue));
            report(EventKind::Cue(cue, CuePhase::WhileActive(self.cues_numbered)));
        }
        let (shown, playing) = (self.montage, actor.montage.map(|it| it.montage));
        if shown != playing {
            self.montage = playing;
            shown
                .into_iter()
                .for_each(|montage| report(EventKind::MontageEnded { montage, interrupted: true }));
            actor.montage.into_iter().for_each(|it| {
                report(EventKind::MontageStarted { montage: it.montage, rate: it.rate })
            });
        }
    }

    pub fn show(&mut self, mut event: Event, out: &mut Vec<Event>) {
        if !self.open.admit(&mut event.kind) {
            return;
        }
        let mut report = |kind| out.push(Event { kind, ..event });
        match event.kind {
            EventKind::Cue(cue, CuePhase::OnActive(_)) => {
                let serial = self.cues_numbered.next();
                self.cues.push((serial, cue));
                [CuePhase::OnActive(serial), CuePhase::WhileActive(serial)]
                    .into_iter()
                    .for_each(|phase| report(EventKind::Cue(cue, phase)));
            }
            EventKind::Cue(_, CuePhase::WhileActive(_)) => {}
            EventKind::Cue(cue, CuePhase::Removed(_)) => {
                if let Some((serial, cue)) = self
                    .cues
                    .iter()
                    .position(|it| it.1.tag == cue.tag)
                    .map(|at| self.cues.remove(at))
                {
                    report(EventKind::Cue(cue, CuePhase::Removed(serial)));
                }
            }
            EventKind::MontageStarted { montage, .. } => {
                self.montage.replace(montage).into_iter().for_each(|montage| {
                    report(EventKind::MontageEnded { montage, interrupted: true })
                });
                out.push(event);
            }
            EventKind::MontageEnded { montage, .. } => {
                out.extend(self.montage.take_if(|it| *it == montage).map(|_| event))
            }
            _ => out.push(event),
        }
    }
}
