//! One actor over time: bars for what it holds, and each attribute's values with their reasons.

use gas_core::{ActorRef, AttributeId, Narrate, Narrator, Sections, Serial, Tag, Time};
use serde::{Serialize, Serializer};

use super::words::{Word, Words};

/// A time on the page.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub(super) struct Millis(u64);

impl Millis {
    pub fn of(time: Time) -> Self {
        Self((time.as_secs() * 1000.0).round() as u64)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Row {
    Life,
    Ability,
    Effect,
    Tag,
}

impl Serialize for Row {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u8(*self as u8)
    }
}

/// Where, what, a note on it, from when, and until when if it has ended.
#[derive(Debug, Serialize)]
struct Bar(Row, Word, Word, Millis, Option<Millis>);

/// Something that an actor has now.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Held {
    row: Row,
    serial: Serial,
    label: Word,
    /// `None` keeps the note that the bar began with.
    note: Option<Word>,
}

/// When, the value, the base, and the modifiers and bounds as lines.
#[derive(Debug, Serialize)]
struct Point(Millis, Rounded, Rounded, Word);

#[derive(Clone, Copy, Debug, PartialEq)]
struct Rounded(f64);

impl Serialize for Rounded {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            whole if whole == whole as i32 as f64 => serializer.serialize_i32(whole as i32),
            huge if huge.abs() > 1e12 => serializer.serialize_f64(huge),
            value => serializer.serialize_f64((value * 1000.0).round() / 1000.0),
        }
    }
}

#[derive(Debug, Serialize)]
struct Plot {
    #[serde(skip)]
    attribute: AttributeId,
    name: Word,
    points: Vec<Point>,
}

#[derive(Debug, Serialize)]
pub(super) struct Lane {
    name: String,
    archetype: String,
    bars: Vec<Bar>,
    plots: Vec<Plot>,
    /// With the place of each one's bar.
    #[serde(skip)]
    open: Vec<(Held, usize)>,
    #[serde(skip)]
    present: bool,
}

impl Lane {
    pub fn new(name: String, archetype: String) -> Self {
        Self {
            name,
            archetype,
            bars: Vec::new(),
            plots: Vec::new(),
            open: Vec::new(),
            present: false,
        }
    }

    /// Says whether the actor was absent.
    pub fn enter(&mut self) -> bool {
        !std::mem::replace(&mut self.present, true)
    }

    pub fn leave(&mut self, at: Millis) {
        self.present = false;
        self.close(at, |_| true);
    }

    /// An activation that ends at once is never seen in the state.
    pub fn activated(&mut self, at: Millis, serial: Serial, label: Word, cause: Word) {
        let held = Held { row: Row::Ability, serial, label, note: None };
        if !self.open.iter().any(|open| open.0 == held) {
            self.begin(at, held, cause);
        }
    }

    pub fn sample(
        &mut self,
        at: Millis,
        actor: ActorRef<'_>,
        changed: Sections,
        life_tag: Tag,
        names: &Narrator<'_>,
        words: &mut Words,
    ) {
        let held = holdings(actor, life_tag, names, words);
        self.close(at, |open| !held.contains(open));
        for held in held {
            if !self.open.iter().any(|open| open.0 == held) {
                self.begin(at, held, held.note.unwrap_or_else(|| words.of("")));
            }
        }
        if changed.contains(Sections::ATTRIBUTES) {
            actor
                .attributes()
                .for_each(|(attribute, _)| self.plot(at, actor, attribute, names, words));
        }
    }

    fn begin(&mut self, at: Millis, held: Held, note: Word) {
        self.open.push((held, self.bars.len()));
        self.bars.push(Bar(held.row, held.label, note, at, None));
    }

    fn close(&mut self, at: Millis, mut ended: impl FnMut(&Held) -> bool) {
        self.open
            .extract_if(.., |open| ended(&open.0))
            .for_each(|(_, bar)| self.bars[bar].4 = Some(at));
    }

    fn plot(
        &mut self,
        at: Millis,
        actor: ActorRef<'_>,
        attribute: AttributeId,
        names: &Narrator<'_>,
        words: &mut Words,
    ) {
        let Some(explained) = actor.explain(attribute) else { return };
        let mut reasons: Vec<String> =
            explained.modifiers.iter().map(|it| it.narrate(names)).collect();
        // A bound is a reason only while it holds the value.
        let bounds = [(explained.min, "at its minimum"), (explained.max, "at its maximum")];
        reasons.extend(
            bounds.iter().filter(|it| it.0 == Some(explained.current)).map(|it| it.1.to_owned()),
        );
        let point = Point(
            at,
            Rounded(explained.current),
            Rounded(explained.base),
            words.of(&reasons.join("\n")),
        );

        let index =
            self.plots.iter().position(|it| it.attribute == attribute).unwrap_or_else(|| {
                self.plots.push(Plot {
                    attribute,
                    name: words.of(names.of(attribute)),
                    points: Vec::new(),
                });
                self.plots.len() - 1
            });
        let points = &mut self.plots[index].points;
        points.pop_if(|last| last.0 == at);
        if points.last().is_none_or(|last| (last.1, last.2, last.3) != (point.1, point.2, point.3))
        {
            points.push(point);
        }
    }
}

fn holdings(
    actor: ActorRef<'_>,
    life_tag: Tag,
    names: &Narrator<'_>,
    words: &mut Words,
) -> Vec<Held> {
    let mut held = Vec::new();
    let mut hold = |row, serial, label: &str, note: Option<&str>| {
        held.push(Held { row, serial, label: words.of(label), note: note.map(|it| words.of(it)) });
    };
    let state = actor.tags().iter().filter(|it| it.0.matches(life_tag)).last();
    let life = match state.and_then(|(tag, _)| names.of(tag).rsplit('.').next()) {
        Some(state) => state,
        None if actor.is_living() => "alive",
        None => "between lives",
    };
    hold(Row::Life, Serial::default(), life, Some(&format!("life {}", actor.life())));
    for (activation, ability) in actor.activations() {
        hold(Row::Ability, activation.serial, names.of(ability), None);
    }
    for effect in actor.effects() {
        let stacks =
            if effect.stacks() > 1 { format!(" ×{}", effect.stacks()) } else { String::new() };
        let state = if effect.is_inhibited() { " (inhibited)" } else { "" };
        let label = format!("{}{stacks}{state}", names.of(effect.id()));
        hold(
            Row::Effect,
            effect.handle().serial,
            &label,
            Some(&names.phrase("from ", effect.source())),
        );
    }
    for (tag, _) in actor.tags().iter().filter(|it| !it.0.matches(life_tag)) {
        hold(Row::Tag, Serial::default(), names.of(tag), None);
    }
    held
}
