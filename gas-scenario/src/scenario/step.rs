//! A scenario's steps. Each is read when its turn comes, as a number in it may be a formula over the world.

use gas_core::{
    ActorId, Cast, Command, Diagnostic, Diagnostics, Duration, Expectation, Library, Node, Reader,
};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::cast::Member;
use super::limits;

/// The steps that are not commands.
#[derive(Deserialize)]
pub(super) enum Direction {
    Wait(Duration),
    Expect(Expectation),
    ExpectOn(ActorId, Expectation),
    ExpectEverywhere(Expectation),
    /// Time passes on a perfect link until each client has had just the server's state.
    ExpectAgreement,
    /// Some line of the timeline since the last step that acted must contain this.
    ExpectEvent {
        text: String,
        times: Option<usize>,
        on: Option<ActorId>,
    },
    Refused(IgnoredAny),
    Repeat {
        times: u32,
        #[serde(rename = "steps")]
        _steps: IgnoredAny,
    },
    Batch {
        #[serde(rename = "steps")]
        _steps: IgnoredAny,
    },
    Spawn(String, Member),
    Join(ActorId),
    Leave(ActorId),
    /// Every packet is lost for this long. It does not wait.
    Outage(Duration),
    Link(gas_net::Link),
}

const DIRECTIONS: [&str; 15] = [
    "Wait",
    "Expect",
    "ExpectOn",
    "ExpectEverywhere",
    "ExpectAgreement",
    "ExpectEvent",
    "Refused",
    "Repeat",
    "Batch",
    "Spawn",
    "Join",
    "Leave",
    "Outage",
    "Link",
    "From",
];

#[derive(Deserialize)]
enum Forced {
    From(ActorId, Command),
}

pub(super) enum Step {
    Direction(Direction),
    /// With the player whose machine must send it, whatever it is.
    Command(Command, Option<ActorId>),
}

impl Step {
    pub fn read(reader: Reader<'_>, node: &Node) -> Result<Self, Diagnostics> {
        if node.name() == Some("From") {
            reader
                .read(node)
                .map(|Forced::From(player, command)| Self::Command(command, Some(player)))
        } else if node.name().is_some_and(|name| DIRECTIONS.contains(&name)) {
            reader.read(node).map(Self::Direction)
        } else {
            Ok(match reader.suggesting(&DIRECTIONS).read(node)? {
                Command::Advance(duration) => Self::Direction(Direction::Wait(duration)),
                command => Self::Command(command, None),
            })
        }
    }
}

/// The steps inside a `Repeat` or a `Batch`, or the command inside a `Refused`.
pub(super) fn inner(node: &Node) -> &[Node] {
    node.argument("steps", usize::from(node.name() == Some("Repeat")))
        .map(Node::items)
        .unwrap_or_default()
}

/// Every mistake in the steps, before any of them runs.
pub(super) fn check<'a>(
    library: &Library,
    names: impl Iterator<Item = &'a str>,
    steps: &[Node],
) -> Vec<Diagnostic> {
    let mut checker = Checker {
        library,
        cast: names.map(|name| (name.to_owned(), ActorId::default())).collect(),
        found: Vec::new(),
        steps: 0,
        time: Duration::ZERO,
    };
    checker.list(steps, 1);
    checker.found
}

struct Checker<'a> {
    library: &'a Library,
    cast: Cast,
    found: Vec<Diagnostic>,
    steps: u64,
    time: Duration,
}

impl Checker<'_> {
    fn list(&mut self, steps: &[Node], rounds: u32) {
        for node in steps {
            let within_limits = self.steps <= limits::STEPS && self.time <= limits::TIME;
            self.steps += u64::from(rounds);
            match Step::read(Reader::new(self.library).with_cast(&self.cast), node) {
                Err(mistakes) => self.found.extend(mistakes),
                Ok(Step::Direction(direction)) => self.direction(node, direction, rounds),
                Ok(Step::Command(..)) => {}
            }
            if within_limits
                && self.found.is_empty()
                && (self.steps > limits::STEPS || self.time > limits::TIME)
            {
                let message = format!(
                    "the scenario goes past the limit of {} steps or 30 days here",
                    limits::STEPS
                );
                self.found.push(Diagnostic::error(node.span(), message));
            }
        }
    }

    fn direction(&mut self, node: &Node, direction: Direction, rounds: u32) {
        match direction {
            Direction::Wait(duration) => self.time = self.time + duration * rounds,
            Direction::Repeat { times, .. } => {
                self.steps += u64::from(times) * u64::from(inner(node).is_empty());
                self.list(inner(node), rounds.saturating_mul(times));
            }
            Direction::Batch { .. } => self.list(inner(node), rounds),
            Direction::Spawn(name, _) => drop(self.cast.insert(name, ActorId::default())),
            Direction::Refused(_) => match inner(node) {
                [command]
                    if command
                        .name()
                        .is_none_or(|name| name == "From" || !DIRECTIONS.contains(&name)) =>
                {
                    self.list(inner(node), rounds)
                }
                _ => self.found.push(Diagnostic::error(node.span(), "`Refused` takes one command")),
            },
            _ => {}
        }
    }
}
