//! Hashes of content that ignore how it was spelled.

use twox_hash::XxHash3_64;

use crate::read::{FactKind, Facts};
use crate::text::{Arguments, Node, Value};

/// Hashes values without their layout, the order of their fields, the spelling of their numbers or
/// the letter case of their tags.
#[derive(Default)]
pub(super) struct Digest(Vec<u8>);

impl Digest {
    pub fn text(&mut self, text: &str) -> &mut Self {
        self.0.extend(text.as_bytes());
        // UTF-8 never holds this byte.
        self.0.push(0xff);
        self
    }

    pub fn number(&mut self, number: u64) -> &mut Self {
        self.0.extend(number.to_le_bytes());
        self
    }

    /// `facts` tell which parts of its strings are tags.
    pub fn node(&mut self, node: &Node, facts: &Facts) -> &mut Self {
        match &node.value {
            Value::Literal => match (node.span.text().parse::<i128>(), node.as_number()) {
                // Only whole numbers that a float would round need their digits.
                (Ok(whole), Some(number)) if number as i128 != whole => self.text(node.span.text()),
                (_, Some(number)) => self.text("number").number((number + 0.0).to_bits()),
                (_, None) => self.text(node.span.text()),
            },
            Value::Text(_) => self.text("text").string(node, facts),
            Value::Call(_, Arguments::Named(fields)) => {
                self.text("(").text(node.name().unwrap_or_default());
                let mut sorted = Vec::from_iter(fields.iter());
                sorted.sort_by_key(|(name, _)| name.as_str());
                for (name, value) in sorted {
                    self.text(name.as_str()).node(value, facts);
                }
                self.text(")")
            }
            Value::Call(_, Arguments::Positional(items)) | Value::List(items) => {
                self.text("[").text(node.name().unwrap_or_default());
                items.iter().fold(self, |this, item| this.node(item, facts)).text("]")
            }
            Value::Map(entries) => entries
                .iter()
                .fold(self.text("{"), |this, (key, value)| this.node(key, facts).node(value, facts))
                .text("}"),
        }
    }

    fn string(&mut self, node: &Node, facts: &Facts) -> &mut Self {
        let (text, mut done) = (node.span.source().text(), node.span.range().start);
        for fact in facts.within(Some(node)) {
            if fact.kind == FactKind::Tag && fact.span.range().start >= done {
                self.text(&text[done..fact.span.range().start]);
                self.text(&fact.span.text().to_uppercase().to_lowercase());
                done = fact.span.range().end;
            }
        }
        self.text(&text[done..node.span.range().end])
    }

    /// The hash of what was added since the last one.
    pub fn finish(&mut self) -> u64 {
        let hash = XxHash3_64::oneshot(&self.0);
        self.0.clear();
        hash
    }
}
