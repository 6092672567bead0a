//! A table's rows, each a curve or a tag, and tables written as JSON.

use std::collections::HashMap;

use gas_core::{Diagnostic, Entries, Source};
use serde_json::value::RawValue;

use super::content::{Content, Tag, Text};
use super::place;

pub(super) const EXPORT: &str = "export the asset from Unreal as CSV or JSON, and import that";

/// How a file writes fractions.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Decimals {
    Point,
    Comma,
}

impl Decimals {
    pub fn parse(self, cell: &Text) -> Result<f64, Diagnostic> {
        let text = cell.text.replace('−', "-");
        let number = match self {
            Self::Point => text.parse::<f64>().ok(),
            Self::Comma => text.replace(',', ".").parse().ok().filter(|_| !text.contains('.')),
        };
        number.filter(|it| it.is_finite()).ok_or_else(|| {
            let error = format!("expected a number, found `{}`", cell.text);
            let error = Diagnostic::error(&cell.span, error);
            match text.contains([',', '.', ' ', '\u{a0}']) {
                true => error.with_help("write numbers like `1234.5`, with no thousands separator"),
                false => error,
            }
        })
    }
}

/// Imports a row, given as each column's heading and value.
pub(super) fn add_row(name: &Text, cells: &[(&Text, &Text)], decimals: Decimals, to: &mut Content) {
    let is = |heading: &Text, name: &str| heading.text.eq_ignore_ascii_case(name);
    let column = |name| cells.iter().find(|it| is(it.0, name)).map(|it| it.1);
    if let Some(tag) = column("Tag") {
        let comment = column("DevComment").map(|it| it.text.clone()).unwrap_or_default();
        to.add_tag(Tag { name: tag.clone(), comment });
        for (heading, _) in cells.iter().filter(|it| !is(it.0, "Tag") && !is(it.0, "DevComment")) {
            to.leave_out("column", heading, "a tag has only a name and a comment");
        }
        return;
    } else if name.text.is_empty() {
        return to.report(Diagnostic::error(&name.span, "this curve has no name"));
    }
    let (mut points, mut seen) = (Vec::new(), HashMap::new());
    for &(heading, value) in cells {
        let Ok(level) = decimals.parse(heading) else {
            let message = format!("expected a level, found `{}`", heading.text);
            let help = "a curve table has a number above each column";
            to.report(Diagnostic::error(&heading.span, message).with_help(help));
            continue;
        };
        if let Some(first) = seen.insert((level + 0.0).to_bits(), &heading.span) {
            let error = Diagnostic::error(&heading.span, format!("level {level} is given twice"));
            to.report(error.with_related(first, "also here"));
        } else if value.text.is_empty() {
            to.leave_out(&format!("curve's point at {level}"), value, "it has no value");
        } else {
            match decimals.parse(value) {
                Ok(value) => points.push((level, value)),
                Err(error) => to.report(error),
            }
        }
    }
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    to.add_curve(name, points);
}

/// Reads `[{ "Name": "Row", "1": 5, .. }, ..]`.
pub(super) fn read_json(source: &Source, content: &mut Content) -> Result<(), Diagnostic> {
    let text = source.text();
    let whole: &RawValue = serde_json::from_str(text).map_err(|error| {
        let lines = text.split_inclusive('\n').take(error.line().saturating_sub(1));
        let at = lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
        let message = error.to_string();
        let cause = message.split(" at line ").next().unwrap_or_default();
        Diagnostic::error(&source.span(at..at), format!("this is not valid JSON: {cause}"))
    })?;
    let cell = |raw: &RawValue| {
        let text = serde_json::from_str::<Option<String>>(raw.get()).map(Option::unwrap_or_default);
        let text = text.as_deref().unwrap_or(raw.get()).trim().to_owned();
        Text { text, span: place(source, raw.get()) }
    };
    for row in serde_json::from_str::<Vec<&RawValue>>(whole.get()).unwrap_or(vec![whole]) {
        let fields = serde_json::from_str::<Entries<&RawValue, &RawValue>>(row.get());
        let fields = fields.unwrap_or_default();
        let mut cells: Vec<_> = fields.iter().map(|(key, it)| (cell(key), cell(it))).collect();
        let Some(at) = cells.iter().position(|it| it.0.text.eq_ignore_ascii_case("Name")) else {
            let message = r#"expected a row, as in `{ "Name": "Damage", "1": 5 }`"#;
            content.report(Diagnostic::error(&place(source, row.get()), message));
            continue;
        };
        let (_, name) = cells.remove(at);
        let cells: Vec<_> = cells.iter().map(|(key, value)| (key, value)).collect();
        add_row(&name, &cells, Decimals::Point, content);
    }
    Ok(())
}
