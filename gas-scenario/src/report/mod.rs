//! A match as one self-contained HTML page.

mod lane;
mod machine;
mod words;

use std::sync::Arc;

use gas_core::plain::Plain;
use gas_core::{Command, Duration, Event, EventKinds, Library, Revision, Time, View, World};
use serde::Serialize;

use crate::recording::Cue;
use crate::{Recording, RecordingError};
use machine::{Machine, Tone};
use words::Words;

/// A page with a lane per actor, and a cursor that shows the state at any instant with its reasons.
///
/// ```
/// use gas_core::{Loader, Spawn, World};
/// use gas_scenario::{Record, Report};
///
/// let library = Loader::new().text("game.ron", r#"(archetypes: { "Mage": () })"#).load()?;
/// let mut world = World::new(library.clone(), 1);
/// world.record();
/// world.spawn(Spawn::new(library.id("Mage")?).named("ann"))?;
///
/// let mut report = Report::new("First match");
/// report.play(&library, &world.recording().unwrap())?;
/// assert!(report.to_html().contains("ann"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Serialize)]
pub struct Report {
    title: String,
    #[serde(skip)]
    life_tag: Option<String>,
    /// The server is the first.
    machines: Vec<Machine>,
    words: Words,
    /// Whether the match went on past [`Report::EVENTS`].
    cut: bool,
}

impl Report {
    /// Events that a page holds. A longer match is shown up to there, and the page says so.
    pub const EVENTS: usize = 3_000_000;

    /// An empty report.
    pub fn new(title: impl Into<String>) -> Self {
        let machines = vec![Machine::new("server")];
        Self { title: title.into(), life_tag: None, machines, words: Words::default(), cut: false }
    }

    /// Shows the tags below this one, such as `Status.Death`, as states of an actor's life.
    #[must_use]
    pub fn life_states(self, tag: impl Into<String>) -> Self {
        Self { life_tag: Some(tag.into()), ..self }
    }

    /// Gives a recording's commands to this content, and shows what comes of them on the server.
    pub fn play(
        &mut self,
        library: &Arc<Library>,
        recording: &Recording,
    ) -> Result<(), RecordingError> {
        let mut cues = recording.cues(library.clone()).without_events();
        let mut player = Player {
            world: World::new(library.clone(), 0),
            seen: Revision::default(),
            report: self,
        };
        while !player.report.cut {
            match cues.next_cue()? {
                Some(Cue::Start(world, _)) => player.start(*world),
                Some(Cue::Command(command)) => player.give(&command),
                Some(_) => {}
                None => break,
            }
        }
        player.sample();
        Ok(())
    }

    /// Shows what a player's machine knows at the server's time `at`, and the events that led there.
    pub(crate) fn observe(&mut self, machine: &str, at: Time, world: View<'_>, events: &[Event]) {
        let known = self.machines.iter().skip(1).position(|it| it.name == machine);
        let index = known.map_or(self.machines.len(), |index| index + 1);
        if known.is_none() {
            self.machines.push(Machine::new(machine));
        }
        let (machine, words) = (&mut self.machines[index], &mut self.words);
        machine.sample(at, world, Revision::default(), self.life_tag.as_deref(), words);
        events
            .iter()
            .for_each(|event| machine.event(at, world, event, "the server or a prediction", words));
    }

    /// Adds a line of the caller's own, such as an expectation, which stands out if it `failed`.
    pub fn remark(&mut self, at: Time, text: &str, failed: bool) {
        let tone = if failed { Tone::Failure } else { Tone::Step };
        self.machines[0].remark(at, text, tone, &mut self.words);
    }

    /// The page. It loads nothing from anywhere.
    pub fn to_html(&self) -> String {
        // With no `<` in the data, no name can end its element.
        let data = serde_json::to_string(self).unwrap_or_default().replace('<', "\\u003c");
        format!(
            "{}<style>\n{}</style>\n<script id=\"data\" type=\"application/json\">{data}</script>\n<script>\n{}{}{}</script>\n",
            include_str!("page/page.html"),
            include_str!("page/page.css"),
            include_str!("page/model.js"),
            include_str!("page/lanes.js"),
            include_str!("page/panel.js"),
        )
    }
}

/// Plays commands, and stops at every instant at which something can change.
struct Player<'a> {
    world: World,
    seen: Revision,
    report: &'a mut Report,
}

impl Player<'_> {
    fn start(&mut self, world: World) {
        self.sample();
        (self.world, self.seen) = (world, Revision::default());
        self.world.listen(EventKinds::all());
        self.report.machines[0].rewind(self.world.now());
        self.sample();
    }

    fn give(&mut self, command: &Command) {
        match command {
            Command::Advance(duration) => self.advance(*duration),
            Command::Listen(_) => {}
            Command::Move { .. } => {
                let _ = self.world.execute(command);
                self.tell("a move");
            }
            _ => {
                let Report { machines, words, .. } = &mut *self.report;
                let mut text = machines[0].with_names(Plain::of(self.world.library(), command));
                let cause = format!("the command {}", text.split('(').next().unwrap_or_default());
                if let Err(error) = self.world.execute(command) {
                    text = format!("{text} is refused: {}", self.world.view().narrate(&error));
                }
                machines[0].remark(self.world.now(), &text, Tone::Step, words);
                self.tell(&cause);
            }
        }
    }

    fn advance(&mut self, duration: Duration) {
        let end = self.world.now() + duration;
        // Ends an open batch, whose timers are not set before that.
        self.world.advance(Duration::ZERO);
        self.tell("the end of a batch");
        while !self.report.cut {
            self.sample();
            let (before, next) = (self.world.now(), self.world.view().next_deadline().min(end));
            self.world.advance(next - before);
            self.tell("time passing");
            if next == end || self.world.now() == before {
                break;
            }
        }
    }

    fn tell(&mut self, outside: &str) {
        let Report { machines, words, cut, .. } = &mut *self.report;
        self.world.drain_events(|world, event| {
            machines[0].event(event.at, world, &event, outside, words)
        });
        *cut = machines[0].lines() > Report::EVENTS;
    }

    fn sample(&mut self) {
        let Report { machines, words, life_tag, .. } = &mut *self.report;
        machines[0].sample(
            self.world.now(),
            self.world.view(),
            self.seen,
            life_tag.as_deref(),
            words,
        );
        self.seen = self.world.checkpoint();
    }
}
