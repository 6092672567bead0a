//! Taking a scenario's steps, one after another.

use std::collections::BTreeMap;

use gas_core::{
    ActorId, Cast, Command, Diagnostic, Duration, Expectation, Narrator, Node, Reader, World,
};

use super::cast::Member;
use super::stage::Stage;
use super::step::{Direction, Step, inner};
use super::{Options, Outcome, Scenario, limits};
use crate::{Line, Timeline};

pub(super) fn run(scenario: &Scenario, options: Options) -> Outcome {
    let mut world = World::new(scenario.library.clone(), options.seed.unwrap_or(scenario.seed));
    world.set_journal(options.journal);
    let (cast, names, parties, timeline, failures) = Default::default();
    let mut run = Run {
        stage: Stage::new(world, scenario.link),
        cast,
        names,
        parties,
        timeline,
        failures,
        expectations: 0,
        recent: 0,
    };
    for (name, member) in &scenario.members {
        if let Err(why) = run.spawn(name, member) {
            run.failures.push(Diagnostic::unplaced(format!("{name} cannot be spawned: {why}")));
        }
    }
    run.drain();
    run.steps(&scenario.steps);
    let Run { stage, cast, timeline, failures, expectations, .. } = run;
    Outcome {
        timeline,
        failures: failures.into_iter().collect(),
        expectations,
        world: stage.into_world(),
        cast,
    }
}

struct Run {
    stage: Stage,
    cast: Cast,
    names: BTreeMap<ActorId, String>,
    parties: Vec<String>,
    timeline: Timeline,
    failures: Vec<Diagnostic>,
    expectations: u64,
    /// How many lines the last step that acted has led to.
    recent: usize,
}

impl Run {
    fn steps(&mut self, steps: &[Node]) {
        for node in steps {
            match self.read(node) {
                _ if self.failures.len() >= limits::FAILURES => return,
                Some(Step::Direction(direction)) => self.direct(node, direction),
                Some(Step::Command(command)) => {
                    drop(self.act(node, |run| run.stage.command(&command)))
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
            Direction::Wait(duration) | Direction::Outage(duration) => self.wait(duration),
            Direction::Expect(expected)
            | Direction::ExpectOn(_, expected)
            | Direction::ExpectEverywhere(expected) => self.expect(node, &expected),
            Direction::ExpectEvent { text, times, on } => self.expect_event(node, &text, times, on),
            Direction::Refused(_) => {
                if let Some(Step::Command(command)) =
                    inner(node).first().and_then(|it| self.read(it))
                {
                    let accepted = self.act(node, |run| run.stage.command(&command));
                    self.judge(
                        node,
                        accepted
                            .then(|| "expected a refusal, but the command succeeded".to_owned()),
                    );
                }
            }
            Direction::Repeat { times, .. } => (0..times).for_each(|_| self.steps(inner(node))),
            Direction::Batch { .. } => {
                let _ = self.stage.command(&Command::BeginBatch);
                self.steps(inner(node));
                let _ = self.stage.command(&Command::EndBatch);
                self.drain();
            }
            Direction::Spawn(name, member) => drop(self.act(node, |run| run.spawn(&name, &member))),
            Direction::Join(who) => drop(self.act(node, |run| run.stage.join(who))),
            Direction::Leave(who) => drop(self.act(node, |run| run.stage.leave(who))),
        }
    }

    fn spawn(&mut self, name: &str, member: &Member) -> Result<(), String> {
        let spawned = self.stage.world_mut().spawn(member.spawn(name, &mut self.parties));
        self.cast.insert(name.to_owned(), spawned.clone().unwrap_or_default());
        self.names.insert(spawned.map_err(|error| error.to_string())?, name.to_owned());
        Ok(())
    }

    /// Shows a step with what came of it, and says whether it was accepted.
    fn act(&mut self, node: &Node, act: impl FnOnce(&mut Self) -> Result<(), String>) -> bool {
        self.show(node, "");
        self.recent = 0;
        let outcome = act(self);
        if let Err(why) = &outcome {
            self.note(Line {
                is_step: false,
                ..Line::step(self.stage.world().now(), format!("refused: {why}"))
            });
        }
        self.drain();
        outcome.is_ok()
    }

    /// In slices, so that a long wait does not pile up its events.
    fn wait(&mut self, mut left: Duration) {
        self.recent = 0;
        while left > Duration::ZERO {
            let slice = left.min(Duration::SECOND * 60);
            self.stage.advance(slice);
            self.drain();
            left = left - slice;
        }
    }

    fn expect(&mut self, node: &Node, expected: &Expectation) {
        let failure = expected.check(self.stage.world().view()).err().map(|lines| lines.join("\n"));
        self.show(node, if failure.is_some() { " FAILED" } else { "" });
        self.judge(node, failure);
    }

    fn expect_event(&mut self, node: &Node, text: &str, times: Option<usize>, on: Option<ActorId>) {
        let machine = on.and_then(|it| self.names.get(&it));
        let recent = self.timeline.lines().rev().filter(|line| !line.is_step).take(self.recent);
        let seen = recent
            .filter(|line| line.machine.as_ref() == machine && line.text.contains(text))
            .count();
        let wanted = times.map_or("at least 1".to_owned(), |times| times.to_string());
        let failure = (!times.map_or(seen > 0, |times| seen == times)).then(|| {
            format!("{seen} events since the last command or wait say {text:?}, expected {wanted}")
        });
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

    fn note(&mut self, line: Line) {
        self.timeline.push(line);
        self.recent += 1;
    }

    fn drain(&mut self) {
        let Self { stage, names, timeline, recent, .. } = self;
        stage.drain(|world, event| {
            timeline.push(Line::event(&event, &Narrator::new(world).remembering(names)));
            *recent += 1;
        });
    }
}
