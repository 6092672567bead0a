//! What has been imported so far, and its RON.

use std::collections::{HashMap, HashSet};
use std::fmt;

use gas_core::{Diagnostic, Span, TagRegistry};
use gas_tags::TagError;

use crate::output::counted;

/// A piece of text, without its quotes and escapes, and where it was written.
#[derive(Clone)]
pub(super) struct Text {
    pub text: String,
    pub span: Span,
}

pub(super) struct Tag {
    pub name: Text,
    pub comment: String,
}

pub(super) struct Redirect {
    pub old: Text,
    pub new: Text,
}

#[derive(Default)]
pub(super) struct Content {
    tags: Vec<Tag>,
    redirects: Vec<Redirect>,
    curves: Vec<(String, Vec<(f64, f64)>)>,
    curve_places: HashMap<String, Span>,
    found: Vec<Diagnostic>,
}

fn fault(name: &Text) -> Option<TagError> {
    TagRegistry::builder().declare(&name.text).err()
}

impl Content {
    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.found.push(diagnostic);
    }

    pub fn take_diagnostics(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.found)
    }

    /// Everything imported or reported.
    pub fn entries_met(&self) -> usize {
        self.tags.len() + self.redirects.len() + self.curves.len() + self.found.len()
    }

    pub fn add_tag(&mut self, tag: Tag) {
        match fault(&tag.name) {
            Some(why) => self.leave_out("tag", &tag.name, why),
            None => self.tags.push(tag),
        }
    }

    pub fn add_redirect(&mut self, redirect: Redirect) {
        let faulty =
            [&redirect.old, &redirect.new].into_iter().find_map(|it| Some((it, fault(it)?)));
        match faulty {
            Some((name, why)) => self.leave_out("redirect", name, why),
            None => self.redirects.push(redirect),
        }
    }

    pub fn add_curve(&mut self, name: &Text, points: Vec<(f64, f64)>) {
        if let Some(first) = self.curve_places.insert(name.text.clone(), name.span.clone()) {
            let message = format!("the curve `{}` is defined twice", name.text);
            self.report(Diagnostic::error(&name.span, message).with_related(&first, "also here"));
        } else if points.is_empty() {
            self.leave_out("row", name, "it has no values");
        } else {
            self.curves.push((name.text.clone(), points));
        }
    }

    pub fn leave_out(&mut self, what: &str, at: &Text, why: impl fmt::Display) {
        self.report(Diagnostic::warning(&at.span, format!("this {what} is left out: {why}")));
    }

    /// Makes every redirect lead to a declared tag, or leaves it out.
    pub fn settle_redirects(&mut self) {
        let olds: HashSet<_> = self.redirects.iter().map(|it| it.old.text.to_lowercase()).collect();
        let mut declared = HashSet::new();
        for (index, fault) in self.redirect_faults() {
            let name = self.redirects[index].new.clone();
            let folded = name.text.to_lowercase();
            if fault == TagError::Dangling && !olds.contains(&folded) && declared.insert(folded) {
                let message = format!("no file declares `{}`, so it is declared here", name.text);
                let help = "it may be a native tag, or come from a tag table";
                self.report(Diagnostic::warning(&name.span, message).with_help(help));
                self.tags.push(Tag { name, comment: "The end of a redirect.".into() });
            }
        }
        let faults: HashMap<_, _> = self.redirect_faults().into_iter().collect();
        for (index, redirect) in std::mem::take(&mut self.redirects).into_iter().enumerate() {
            match faults.get(&index) {
                Some(why) => self.leave_out("redirect", &redirect.old, why),
                None => self.redirects.push(redirect),
            }
        }
    }

    fn redirect_faults(&self) -> Vec<(usize, TagError)> {
        let mut builder = TagRegistry::builder();
        // Each name was validated when it was added.
        self.tags.iter().for_each(|tag| drop(builder.declare(&tag.name.text)));
        let pairs: Vec<_> =
            self.redirects.iter().map(|it| (&*it.old.text, &*it.new.text)).collect();
        builder.build().redirect(&pairs)
    }

    pub fn summary(&self) -> String {
        let tags = counted(self.tags.len(), "tag");
        let redirects = counted(self.redirects.len(), "redirect");
        format!("{tags}, {redirects}, {}", counted(self.curves.len(), "curve"))
    }
}

/// Unlike `{:?}`, this leaves the marks of other scripts readable.
fn quoted(text: &str) -> String {
    let escaped = text.chars().map(|c| match c {
        _ if c.is_control() || c == '"' || c == '\\' => c.escape_default().to_string(),
        _ => c.to_string(),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

fn section(
    f: &mut fmt::Formatter<'_>,
    [open, close]: [&str; 2],
    lines: impl ExactSizeIterator<Item = String>,
) -> fmt::Result {
    if lines.len() == 0 {
        return Ok(());
    }
    writeln!(f, "    {open}")?;
    lines.into_iter().try_for_each(|line| writeln!(f, "        {line}"))?;
    writeln!(f, "    {close},")
}

impl fmt::Display for Content {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tags = self.tags.iter().map(|Tag { name, comment }| {
            // A line break would end the comment, and turn the rest into content.
            match comment.replace(char::is_control, " ").trim() {
                "" => format!("{},", quoted(&name.text)),
                comment => format!("{}, // {comment}", quoted(&name.text)),
            }
        });
        let redirects = self
            .redirects
            .iter()
            .map(|Redirect { old, new }| format!("{}: {},", quoted(&old.text), quoted(&new.text)));
        let curves = self.curves.iter().map(|(name, points)| {
            let points: Vec<_> = points.iter().map(|(x, y)| format!("({x}, {y})")).collect();
            format!("{}: [{}],", quoted(name), points.join(", "))
        });
        writeln!(f, "(")?;
        section(f, ["tags: [", "]"], tags)?;
        section(f, ["redirects: {", "}"], redirects)?;
        section(f, ["curves: {", "}"], curves)?;
        write!(f, ")")
    }
}
