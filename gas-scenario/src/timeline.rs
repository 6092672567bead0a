//! What happened in a run, as a designer reads it.

use std::fmt::Write;

use gas_core::{ActivationPolicy, CuePhase, Event, EventKind, Narrate, Narrator, NetPolicy, Time};

use crate::limits;

/// How much of a timeline to show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// Commands, expectations, and the events that tell the story.
    Story,
    /// Also the bookkeeping: tags, grants, commits, gameplay events.
    Everything,
}

/// One line of a timeline.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    /// When, in the server's time.
    pub at: Time,
    /// The player at whose machine it happened. `None` is the server.
    pub machine: Option<String>,
    /// Whether it is one of the scenario's own steps, as opposed to an event.
    pub is_step: bool,
    /// The least detail at which it is shown.
    pub detail: Detail,
    /// What happened.
    pub text: String,
}

/// The lines of a run. Past [`limits::TIMELINE_LINES`], the earliest are dropped.
#[derive(Clone, Debug, Default)]
pub struct Timeline {
    lines: std::collections::VecDeque<Line>,
    dropped: u64,
}

impl Timeline {
    /// In order of time.
    pub fn lines(&self) -> impl DoubleEndedIterator<Item = &Line> {
        self.lines.iter()
    }

    /// As text, with the time wherever it has moved on.
    pub fn render(&self, detail: Detail) -> String {
        let mut text = if self.dropped > 0 {
            format!("({} earlier lines are left out)\n", self.dropped)
        } else {
            String::new()
        };
        let mut shown = None;
        for line in self.lines().filter(|line| line.detail <= detail) {
            let time = if shown.replace(line.at) == Some(line.at) {
                String::new()
            } else {
                format!("{:.3}", line.at.as_secs())
            };
            let machine =
                line.machine.as_ref().map(|name| format!("[{name}] ")).unwrap_or_default();
            // Names come from files, and must not steer the terminal.
            let told = format!("{machine}{}", line.text).replace(char::is_control, " ");
            let _ = writeln!(text, "{time:>9}  {}{told}", line.margin());
        }
        text
    }

    pub(crate) fn push(&mut self, line: Line) {
        if self.lines.len() == limits::TIMELINE_LINES {
            self.lines.pop_front();
            self.dropped += 1;
        }
        self.lines.push_back(line);
    }
}

impl Line {
    /// How a scenario's own comments begin, among its steps.
    pub(crate) const COMMENT: &str = "// ";

    fn margin(&self) -> &'static str {
        match self.is_step {
            true if self.text.starts_with(Self::COMMENT) => "",
            true => "> ",
            false => "    ",
        }
    }

    pub(crate) fn step(at: Time, text: String) -> Self {
        Self { at, machine: None, is_step: true, detail: Detail::Story, text }
    }

    pub(crate) fn event(event: &Event, names: &Narrator<'_>) -> Self {
        let detail = Self::detail_of(event, names.library());
        Self { at: event.at, machine: None, is_step: false, detail, text: event.narrate(names) }
    }

    pub(crate) fn detail_of(event: &Event, library: &gas_core::Library) -> Detail {
        // What such an ability does is told anyway.
        let starts_itself = |ability| {
            library.ability(ability).is_some_and(|def| {
                def.activation() == ActivationPolicy::OnSpawn
                    || def.net() == NetPolicy::ServerInitiated && def.input().is_none()
            })
        };
        match event.kind {
            EventKind::TagGained(_)
            | EventKind::TagLost(_)
            | EventKind::AbilityGranted(_)
            | EventKind::AbilityRevoked(_)
            | EventKind::AbilityCommitted { .. }
            | EventKind::AbilityEnded { reason: gas_core::EndReason::Completed, .. }
            | EventKind::AvatarSpawned { avatar: gas_core::AvatarId(1), .. }
            | EventKind::Gameplay(_)
            | EventKind::LifeBegan { .. }
            | EventKind::LifeEnded
            | EventKind::RequestClosed { .. }
            | EventKind::MontageEnded { .. }
            | EventKind::EffectApplied { instance: None, .. }
            | EventKind::EffectChanged { stacks: 1, ends: None, .. }
            | EventKind::Cue(_, CuePhase::WhileActive(_)) => Detail::Everything,
            EventKind::AbilityActivated { ability, .. } if starts_itself(ability) => {
                Detail::Everything
            }
            EventKind::Module(ref packed) if packed.is_bookkeeping(library) => Detail::Everything,
            _ => Detail::Story,
        }
    }
}
