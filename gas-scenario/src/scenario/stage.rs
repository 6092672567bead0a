//! The machines that a scenario plays on.

use std::collections::BTreeMap;

use gas_core::{ActorId, Command, Control, Duration, EventKind, Narrator, Sight, View, World};
use gas_net::{ClientNotice, InputId, Simulation};

use crate::{Detail, Line, Report};

/// How long `Refused` waits for the server's verdict on a client's input.
const PATIENCE: Duration = Duration::from_millis(10_000);

pub(super) struct Stage {
    game: Simulation,
    pub names: BTreeMap<ActorId, String>,
    /// What has happened since the lines were last taken.
    pub lines: Vec<Line>,
    pub report: Option<Report>,
    /// The input whose verdict is being waited for, and whether it was refused.
    awaited: Option<(ActorId, InputId, bool)>,
}

impl Stage {
    pub fn new(game: Simulation, report: Option<Report>) -> Self {
        Self { game, names: BTreeMap::new(), lines: Vec::new(), report, awaited: None }
    }

    pub fn world(&self) -> &World {
        self.game.server().world()
    }

    pub fn game(&mut self) -> &mut Simulation {
        &mut self.game
    }

    pub fn into_world(self) -> World {
        self.game.into_server().into_world()
    }

    pub fn name(&self, actor: ActorId) -> String {
        Narrator::new(self.world().view()).remembering(&self.names).actor(actor)
    }

    /// Whether an actor is played from another machine, connected or not.
    pub fn is_remote(&self, player: ActorId) -> bool {
        self.game.client(player).is_some()
            || self
                .world()
                .actor(player)
                .is_ok_and(|it| matches!(it.control(), Control::Client | Control::Away))
    }

    /// The world on a player's machine. The host's and the bots' is the server's.
    pub fn view_of(&self, player: ActorId) -> Result<View<'_>, String> {
        match self
            .game
            .client(player)
            .filter(|client| client.actor().is_some() && client.farewell().is_none())
        {
            Some(client) => Ok(client.view()),
            None if self.is_remote(player) => {
                Err(format!("{} is not connected", self.name(player)))
            }
            None => Ok(self.world().view()),
        }
    }

    pub fn players(&self) -> Vec<ActorId> {
        self.game.players()
    }

    /// Gives a command where it belongs: a client's input on its machine, and all else on the server.
    /// With `await_verdict`, an input counts as accepted only once the server has said so.
    pub fn command(
        &mut self,
        command: Command,
        from: Option<ActorId>,
        await_verdict: bool,
    ) -> Result<(), Option<String>> {
        let sender = command
            .sender(self.world().library())
            .filter(|it| !it.cheat && !matches!(command, Command::Answer { .. }));
        let Some(player) = from.or(sender.map(|it| it.actor)).filter(|&it| self.is_remote(it))
        else {
            let outcome = self.game.server_mut().world_mut().execute(&command);
            return outcome.map_err(|error| {
                Some(gas_core::Narrate::narrate(
                    &error,
                    &Narrator::new(self.world().view()).remembering(&self.names),
                ))
            });
        };
        self.view_of(player)?;
        let sent = self.game.client_mut(player).map(|client| client.send(command)).ok_or(None)?;
        let input = sent.map_err(|error| error.to_string())?;
        if !await_verdict {
            return Ok(());
        }
        self.awaited = Some((player, input, false));
        let deadline = self.world().now() + PATIENCE;
        self.advance(Duration::ZERO);
        while self.game.client(player).is_some_and(|client| client.is_pending(input))
            && self.world().now() < deadline
        {
            self.advance(Duration::tick(60));
        }
        // The timeline has the server's reason already.
        if self.awaited.take().is_some_and(|it| it.2) { Err(None) } else { Ok(()) }
    }

    /// Lets at most this much time pass, and says how much did: a tick with clients, a minute without.
    pub fn advance(&mut self, most: Duration) -> Duration {
        let step = most.min(if self.game.players().is_empty() {
            Duration::SECOND * 60
        } else {
            Duration::tick(60)
        });
        self.collect();
        // A batch is one change, so clients are not sent its parts.
        if step > Duration::ZERO || !self.world().is_in_batch() {
            self.game.advance(step);
        }
        self.collect();
        step
    }

    fn collect(&mut self) {
        let (now, Self { game, names, lines, report, awaited }) = (self.world().now(), self);
        let server = game.server_mut();
        server.drain_notices().for_each(drop);
        server.world_mut().drain_events(|world, event| {
            lines.push(Line::event(&event, &Narrator::new(world).remembering(names)))
        });
        for player in game.players() {
            let (Some(client), machine) = (game.client_mut(player), names.get(&player)) else {
                continue;
            };
            let mut heard = Vec::new();
            client.drain_events(|world, event| {
                heard.extend(report.is_some().then(|| event.clone()));
                // The story has what the server did. Of a client, it adds what only that player gets.
                let private = event
                    .for_viewer(world.library(), Sight { owner: false, effects: true })
                    .is_none();
                let own_story = private
                    && matches!(
                        event.kind,
                        EventKind::Module(_) | EventKind::AbilityActivated { .. }
                    );
                let line = Line::event(&event, &Narrator::new(world).remembering(names));
                lines.push(Line {
                    at: now,
                    machine: machine.cloned(),
                    detail: if own_story { line.detail } else { Detail::Everything },
                    ..line
                });
            });
            if let Some((report, machine)) = report.as_mut().zip(machine) {
                report.observe(machine, now, client.view(), &heard);
            }
            for notice in client.drain_notices().collect::<Vec<_>>() {
                let text = match notice {
                    ClientNotice::Joined(_) => "has joined".to_owned(),
                    ClientNotice::Left(why) => format!("has left: {why}"),
                    ClientNotice::Mispredicted(ability) => {
                        format!("mispredicted {}", client.view().library().name(ability))
                    }
                    ClientNotice::Refused { input, why } => {
                        awaited.iter_mut().for_each(|it| it.2 |= (it.0, it.1) == (player, input));
                        format!("refused: {why}")
                    }
                };
                lines.push(Line {
                    machine: machine.cloned(),
                    is_step: false,
                    ..Line::step(now, text)
                });
            }
        }
    }
}
