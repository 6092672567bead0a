//! Where a replay parts from its recording, told for the one who has to find out why.

use std::fmt;

use gas_core::{Library, Time};

use super::entry::Content;

/// The first thing in which a replay is not as recorded.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// When.
    pub at: Time,
    /// What.
    pub mismatch: Mismatch,
    /// The commands and events that led up to it, as lines of a timeline.
    pub before: Vec<String>,
    /// What the recording holds and the content has no place for.
    pub lost: Vec<String>,
    /// The definitions that are not as they were, such as `effect Burn`.
    pub changes: Vec<(Change, String)>,
}

/// What differs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mismatch {
    /// An event, each as a sentence and then as RON. `None` is no event.
    Event {
        /// The recording's.
        expected: Option<[String; 2]>,
        /// The replay's.
        actual: Option<[String; 2]>,
    },
    /// The state, although every event so far is the same.
    State,
}

/// What has become of a definition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Change {
    Changed,
    Removed,
    Added,
}

pub(super) fn changes(then: &Content, library: &Library) -> Vec<(Change, String)> {
    let now = Content::of(library).definitions;
    let known = then.definitions.iter().filter_map(|(name, hash)| match now.get(name) {
        None => Some((Change::Removed, name)),
        Some(current) => (current != hash).then_some((Change::Changed, name)),
    });
    let added = now.keys().filter(|name| !then.definitions.contains_key(*name));
    let mut changes: Vec<_> = known
        .chain(added.map(|name| (Change::Added, name)))
        .map(|(change, name)| (change, name.clone()))
        .collect();
    changes.sort();
    changes
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const LISTED: usize = 20;
        let mut lines = vec![format!("the replay differs at {}", self.at - Time::START)];
        match &self.mismatch {
            Mismatch::State => {
                lines.push("  every event is as recorded, but the state is not".into())
            }
            Mismatch::Event { expected, actual } => {
                let sides = [("expected", expected), ("  actual", actual)];
                lines.extend(sides.map(|(side, event)| {
                    format!("  {side}: {}", event.as_ref().map_or("no event", |it| &it[0]))
                }));
                lines.push("in full:".into());
                lines.extend(
                    sides.iter().filter_map(|(side, event)| {
                        Some(format!("  {side}: {}", event.as_ref()?[1]))
                    }),
                );
            }
        }
        let changes =
            self.changes.iter().map(|(change, name)| format!("{change:?}: {name}")).collect();
        let sections = [
            ("what led up to it:", &self.before),
            ("left out:", &self.lost),
            ("definitions since the recording:", &changes),
        ];
        for (heading, items) in sections.into_iter().filter(|it| !it.1.is_empty()) {
            lines.push(heading.into());
            lines.extend(items.iter().take(LISTED).map(|item| format!("  {item}")));
            lines.extend(
                (items.len() > LISTED).then(|| format!("  and {} more", items.len() - LISTED)),
            );
        }
        if self.changes.is_empty() {
            lines.push(
                "no definition has changed, so look at the code and at modules' sections".into(),
            );
        }
        // Names come from files, and must not steer the terminal.
        let lines: Vec<_> = lines.iter().map(|line| line.replace(char::is_control, " ")).collect();
        f.write_str(&lines.join("\n"))
    }
}

impl std::error::Error for Difference {}
