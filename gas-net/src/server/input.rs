//! A client's input, and every check that it must pass.

use std::collections::VecDeque;

use gas_core::{Command, CommandError, Duration, Reason, Time, View, World};

use super::connection::Connection;
use crate::limits;
use crate::wire::Input;

#[derive(Default)]
pub(super) struct Inputs {
    /// Each with when to apply it, which never goes backwards.
    waiting: VecDeque<(Time, Input)>,
    pub received: u32,
    pub applied: u32,
    /// Since the last update.
    pub refusals: Vec<(u32, String)>,
    /// When the inputs so far would have been through, at the allowed rate.
    paid_until: Time,
}

impl Inputs {
    /// Takes those of a packet's inputs that are next in line, as far as there is room.
    pub fn accept(&mut self, first: u32, inputs: Vec<Input>, now: Time) {
        let room = limits::PENDING_INPUTS.saturating_sub(self.waiting.len() + self.refusals.len());
        for input in inputs.into_iter().skip(self.received.wrapping_sub(first) as usize).take(room)
        {
            // One that is too far ahead is refused at once, and holds nothing up.
            let due = if input.at > now + limits::INPUT_AHEAD { now } else { input.at.max(now) };
            self.waiting
                .push_back((self.waiting.back().map_or(due, |last| last.0.max(due)), input));
            self.received = self.received.wrapping_add(1);
        }
    }

    pub fn due(&self, until: Time) -> impl Iterator<Item = Time> {
        // Input is that far ahead only when the world has been put back, and must not hold up the rest.
        let due = move |at| if at > until + limits::INPUT_AHEAD { until } else { at };
        self.waiting.iter().map(move |it| due(it.0)).take_while(move |&at| at <= until)
    }
}

/// Why a server does not even try a client's command.
#[derive(Debug, thiserror::Error)]
enum Rejection {
    #[error("this is not a command that the client may send for this actor")]
    NotYours,
    #[error("cheats are off")]
    Cheat,
    #[error("it is for a life that is over")]
    PastLife,
    #[error("its time is too far from the server's")]
    FarTime,
    #[error("inputs come faster than the limit of {} a second", limits::INPUTS_A_SECOND)]
    TooFrequent,
    #[error("it aims at an actor that the client has not been told of")]
    UnknownTarget,
    #[error(transparent)]
    BadAnswer(#[from] gas_core::BadAnswer),
}

impl Connection {
    pub fn apply_input(&mut self, world: &mut World, cheats: bool) {
        let Some((_, mut input)) = self.inputs.waiting.pop_front() else { return };
        // The client's own number for a request may be a guess, so it answers the oldest of that name.
        if let Command::Answer { instance, .. } = &mut input.command {
            *instance = None;
        }
        let refusal = match self
            .screen(world.view(), &input, cheats)
            .map(|()| world.execute(&input.command))
        {
            Ok(Ok(())) => None,
            Ok(Err(CommandError::Ability(refusal))) if refusal.reasons() == [Reason::Elsewhere] => {
                None
            }
            Ok(Err(CommandError::Ability(refusal))) => {
                Some(world.view().narrate(&refusal.for_owner(world.library())))
            }
            Ok(Err(error)) => Some(world.view().narrate(&error)),
            Err(rejection) => Some(rejection.to_string()),
        };
        self.inputs.refusals.extend(refusal.map(|why| (self.inputs.applied, why)));
        self.inputs.applied = self.inputs.applied.wrapping_add(1);
    }

    fn screen(
        &mut self,
        world: View<'_>,
        Input { at, life, command }: &Input,
        cheats: bool,
    ) -> Result<(), Rejection> {
        let sender = command
            .sender(world.library())
            .filter(|it| it.actor == self.actor)
            .ok_or(Rejection::NotYours)?;
        let (now, actor) = (world.now(), world.actor(self.actor).map_err(|_| Rejection::NotYours)?);
        // A release that is lost would leave the input held, and it can end only what a press began.
        if matches!(command, Command::Release { .. }) {
            return Ok(());
        }
        let owed =
            Some(self.inputs.paid_until).filter(|&it| it > now && it <= now + Duration::SECOND);
        let paid_until = owed.unwrap_or(now) + Duration::tick(limits::INPUTS_A_SECOND);
        if paid_until > now + Duration::SECOND {
            return Err(Rejection::TooFrequent);
        }
        self.inputs.paid_until = paid_until;
        let (target, aimed) = match command {
            Command::Press { target, aim, .. } => {
                (*target, aim.as_ref().map_or(&[][..], |aim| &aim.actors))
            }
            Command::Answer { actors, .. } => (None, actors.as_slice()),
            _ => (None, &[][..]),
        };
        let checks = [
            (sender.cheat && !cheats, Rejection::Cheat),
            (*life != actor.life(), Rejection::PastLife),
            (
                *at > now + limits::INPUT_AHEAD || *at + limits::INPUT_BEHIND < now,
                Rejection::FarTime,
            ),
            (
                !aimed.iter().chain(&target).all(|&it| self.knowledge.knows(it)),
                Rejection::UnknownTarget,
            ),
        ];
        checks
            .into_iter()
            .find(|check| check.0)
            .map_or_else(|| Ok(world.check_answer(command)?), |check| Err(check.1))
    }
}
