//! Taking a scenario's steps, one after another.

use gas_core::{
    ActorId, Cast, Command, Control, Diagnostic, Duration, Expectation, Node, Reader, World,
};
use gas_net::{Server, Simulation};

use super::cast::{Member, Seat};
use super::stage::Stage;
use super::step::{Direction, Step, inner};
use super::{Options, Outcome, Scenario, limits};
use crate::{Line, Report, Timeline};

pub(super) fn run(scenario: &Scenario, options: Options) -> Outcome {
    let seed = options.seed.unwrap_or(scenario.seed);
    let mut world = World::new(scenario.library.clone(), seed);
    world.set_journal(options.journal);
    let server = Server::new(world).with_effects(scenario.server.effects);
    let game = Simulation::new(
        if scenario.server.cheats { server.with_cheats() } else { server },
        scenario.link,
        seed,
    );
    let mut run =
        Run::new(options.carrier.into_iter().fold(game, Simulation::with_carrier), options.report);
    // All are spawned before any client is seated, so that each starts with the whole cast.
    let spawned: Vec<_> =
        scenario.members.iter().map(|(name, member)| run.spawn(name, member)).collect();
    for ((name, member), actor) in scenario.members.iter().zip(spawned) {
        if let Err(why) = actor.and_then(|actor| run.seat(actor, member)) {
            run.failures.push(Diagnostic::unplaced(format!("{name} cannot be spawned: {why}")));
        }
    }
    run.pass(Duration::ZERO);
    run.steps(&scenario.steps);
    let Run { mut stage, cast, timeline, failures, expectations, .. } = run;
    Outcome {
        timeline,
        failures: failures.into_iter().collect(),
        expectations,
        report: stage.report.take(),
        world: stage.into_world(),
        cast,
    }
}

pub(crate) struct Run {
    stage: Stage,
    pub cast: Cast,
    parties: Vec<String>,
    pub timeline: Timeline,
    pub failures: Vec<Diagnostic>,
    /// Whether the last step that acted was refused where it was given.
    pub refused: bool,
    expectations: u64,
    /// How many lines the last command or wait has led to.
    recent: usize,
}

impl Run {
    pub fn new(game: Simulation, report: Option<Report>) -> Self {
        let (cast, parties, timeline, failures, refused, expectations, recent) = Default::default();
        Self {
            stage: Stage::new(game, report),
            cast,
            parties,
            timeline,
            failures,
            refused,
            expectations,
            recent,
        }
    }

    pub fn world(&self) -> &World {
        self.stage.world()
    }

    pub fn steps(&mut self, steps: &[Node]) {
        for node in steps {
            for comment in node.span().comment() {
                self.timeline.push(Line::step(
                    self.stage.world().now(),
                    format!("{}{comment}", Line::COMMENT),
                ));
            }
            match self.read(node) {
                _ if self.failures.len() >= limits::FAILURES => return,
                Some(Step::Direction(direction)) => self.direct(node, direction),
                Some(Step::Command(command, from)) => {
                    _ = self.act(node, |run| run.stage.command(command, from, false))
                }
                None => {}
            }
        }
    }

    fn read(&mut self, node: &Node) -> Option<Step> {
        let world = self.stage.world().view();
        let step =
            Step::read(Reader::new(world.library()).with_cast(&self.cast).with_world(world), node);
        step.map_err(|mistakes| self.failures.extend(mistakes)).ok()
    }

    fn direct(&mut self, node: &Node, direction: Direction) {
        match direction {
            Direction::Wait(duration) => {
                self.recent = 0;
                self.pass(duration);
            }
            Direction::Expect(expected) => self.expect(node, &expected, &[None]),
            Direction::ExpectOn(player, expected) => self.expect(node, &expected, &[Some(player)]),
            Direction::ExpectEverywhere(expected) => {
                self.expect(
                    node,
                    &expected,
                    &Vec::from_iter(
                        [None].into_iter().chain(self.stage.players().into_iter().map(Some)),
                    ),
                );
            }
            Direction::ExpectAgreement => self.expect_agreement(node),
            Direction::ExpectEvent { text, times, on } => self.expect_event(node, &text, times, on),
            Direction::Refused(_) => {
                if let Some(Step::Command(command, from)) =
                    inner(node).first().and_then(|it| self.read(it))
                {
                    let accepted = self.act(node, |run| run.stage.command(command, from, true));
                    self.judge(
                        node,
                        accepted
                            .then(|| "expected a refusal, but the command succeeded".to_owned()),
                    );
                }
            }
            Direction::Repeat { times, .. } => (0..times).for_each(|_| self.steps(inner(node))),
            Direction::Batch { .. } => {
                let _ = self.stage.command(Command::BeginBatch, None, false);
                self.steps(inner(node));
                let _ = self.stage.command(Command::EndBatch, None, false);
                self.pass(Duration::ZERO);
            }
            Direction::Spawn(name, member) => {
                _ = self.act(node, |run| {
                    Ok(run.spawn(&name, &member).and_then(|it| run.seat(it, &member))?)
                })
            }
            Direction::Join(who) => {
                _ = self.act(node, |run| {
                    Ok(run.stage.game().join(who).map_err(|error| error.to_string())?)
                })
            }
            Direction::Leave(who) => {
                self.act(node, |run| {
                    run.stage.game().leave(who);
                    run.stage.command(
                        Command::SetControl { who, control: Control::Away },
                        None,
                        false,
                    )
                });
            }
            Direction::Outage(duration) => {
                self.show(node, "");
                self.stage.game().outage(duration);
            }
            Direction::Link(link) => {
                self.show(node, "");
                self.stage.game().set_link(link);
            }
        }
    }

    fn spawn(&mut self, name: &str, member: &Member) -> Result<ActorId, String> {
        let spawned =
            self.stage.game().server_mut().world_mut().spawn(member.spawn(name, &mut self.parties));
        self.cast.insert(name.to_owned(), spawned.clone().unwrap_or_default());
        spawned
            .inspect(|&actor| drop(self.stage.names.insert(actor, name.to_owned())))
            .map_err(|error| error.to_string())
    }

    fn seat(&mut self, actor: ActorId, member: &Member) -> Result<(), String> {
        if member.control == Seat::Client {
            self.stage.game().seat(actor).map_err(|error| error.to_string())
        } else {
            Ok(())
        }
    }

    /// Shows a step with what came of it, and says whether it was accepted.
    fn act(
        &mut self,
        node: &Node,
        act: impl FnOnce(&mut Self) -> Result<(), Option<String>>,
    ) -> bool {
        self.show(node, "");
        self.recent = 0;
        let outcome = act(self);
        if let Err(Some(why)) = &outcome {
            self.stage.lines.push(Line {
                is_step: false,
                ..Line::step(self.stage.world().now(), format!("refused: {why}"))
            });
        }
        self.pass(Duration::ZERO);
        self.refused = outcome.is_err();
        outcome.is_ok()
    }

    fn pass(&mut self, mut left: Duration) {
        loop {
            left = left - self.stage.advance(left);
            self.recent += self.stage.lines.len();
            self.stage.lines.drain(..).for_each(|line| self.timeline.push(line));
            if left == Duration::ZERO {
                break;
            }
        }
    }

    /// `None` among the machines is the server.
    fn expect(&mut self, node: &Node, expected: &Expectation, machines: &[Option<ActorId>]) {
        let mut reasons = Vec::new();
        for &machine in machines {
            let world =
                machine.map_or(Ok(self.stage.world().view()), |player| self.stage.view_of(player));
            let place = match machine {
                None if machines.len() == 1 => String::new(),
                None => "on the server, ".to_owned(),
                Some(player) => format!("on {}'s machine, ", self.stage.name(player)),
            };
            let lines =
                world.map_err(|why| vec![why]).and_then(|world| expected.check(world)).err();
            reasons.extend(lines.into_iter().flatten().map(|line| format!("{place}{line}")));
        }
        self.conclude(node, (!reasons.is_empty()).then(|| reasons.join("\n")));
    }

    /// A player's own actor runs ahead of the server, so with anything periodic they agree only at times.
    fn expect_agreement(&mut self, node: &Node) {
        let link = self.stage.game().link();
        self.stage.game().set_link(gas_net::Link::default());
        self.stage.game().outage(Duration::ZERO);
        let (deadline, mut players) = (self.world().now() + limits::SETTLING, self.stage.players());
        let mut reasons = Vec::new();
        while !players.is_empty() && self.world().now() < deadline {
            self.pass(Duration::tick(60));
            reasons.clear();
            players.retain(|&player| {
                let game = self.stage.game();
                let left = game.client(player).is_none_or(|client| client.farewell().is_some());
                let why = game.disagreement(player).filter(|_| !left);
                reasons.extend(
                    why.iter()
                        .map(|why| format!("on {}'s machine, {why}", self.stage.name(player))),
                );
                why.is_some()
            });
        }
        self.stage.game().set_link(link);
        self.conclude(node, (!reasons.is_empty()).then(|| reasons.join("\n")));
    }

    fn expect_event(&mut self, node: &Node, text: &str, times: Option<usize>, on: Option<ActorId>) {
        let machine = on.filter(|&it| self.stage.is_remote(it)).map(|it| self.stage.name(it));
        let recent = self.timeline.lines().rev().filter(|line| !line.is_step).take(self.recent);
        let seen =
            recent.filter(|line| line.machine == machine && line.text.contains(text)).count();
        let wanted = times.map_or("at least 1".to_owned(), |times| times.to_string());
        let failed = !times.map_or(seen > 0, |times| seen == times);
        self.conclude(
            node,
            failed.then(|| {
                format!(
                    "{seen} events since the last command or wait say {text:?}, expected {wanted}"
                )
            }),
        );
    }

    fn conclude(&mut self, node: &Node, failure: Option<String>) {
        self.show(node, if failure.is_some() { " FAILED" } else { "" });
        self.judge(node, failure);
    }

    fn judge(&mut self, node: &Node, failure: Option<String>) {
        self.expectations += 1;
        let at = self.stage.world().now() - gas_core::Time::START;
        self.failures.extend(failure.map(|why| {
            Diagnostic::error(node.span(), format!("expectation failed at {at}")).with_help(why)
        }));
    }

    fn show(&mut self, node: &Node, verdict: &str) {
        let written = node.span().text().split_whitespace().collect::<Vec<_>>().join(" ");
        self.timeline.push(Line::step(self.stage.world().now(), written + verdict));
    }
}
