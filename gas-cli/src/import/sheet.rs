//! Tables written as CSV, by Unreal or by a spreadsheet.

use gas_core::{Diagnostic, Source};

use super::content::{Content, Text};
use super::table::{Decimals, add_row};

/// What stands above the names in a row of headings.
const CORNERS: [&str; 6] = ["---", "", "name", "rowname", "row name", "level"];

pub(super) fn read(source: &Source, content: &mut Content) -> Result<(), Diagnostic> {
    let delimiter = delimiter(source.text());
    let mut rows = rows(source, delimiter)?;
    // Spreadsheets pad a table with empty columns.
    let margin = rows.iter().filter_map(|row| row.iter().position(is_filled)).min();
    rows.iter_mut().for_each(|row| drop(row.drain(..margin.unwrap_or_default())));
    let decimals = decimals(&rows, delimiter);

    let mut rows = rows.iter().filter_map(|row| row.split_first());
    let (corner, headings) = loop {
        match rows.next() {
            None => {
                let message = format!("there is no table in {}", source.name());
                return Err(Diagnostic::unplaced(message)
                    .with_help("a curve table starts like `---,1,5,10`"));
            }
            Some((title, [])) if title.text.starts_with("sep=") => {}
            Some((title, [])) => content.leave_out("line", title, "it is above the table"),
            Some(headings) => break headings,
        }
    };
    if !CORNERS.contains(&corner.text.to_lowercase().as_str()) {
        let message = format!("expected the row of levels, found `{}`", corner.text);
        let help = "if this is that row, start it with `---`";
        return Err(Diagnostic::error(&corner.span, message).with_help(help));
    }
    for (name, values) in rows {
        if let Some(extra) = values.get(headings.len()..).and_then(<[Text]>::last) {
            content.report(Diagnostic::error(&extra.span, "this value has no level above it"));
        } else if values.is_empty() {
            content.leave_out("row", name, "it has no values");
        } else {
            let cells = headings.iter().zip(values);
            let cells: Vec<_> = cells.filter(|it| is_filled(it.0) || is_filled(it.1)).collect();
            add_row(name, &cells, decimals, content);
        }
    }
    Ok(())
}

fn is_filled(cell: &Text) -> bool {
    !cell.text.is_empty()
}

/// The separator that the most lines have. Commas lose a tie, as they may be in numbers.
fn delimiter(text: &str) -> u8 {
    let lines_with =
        |&mark: &u8| text.lines().take(100).filter(|it| it.as_bytes().contains(&mark)).count();
    [b',', b'|', b';', b'\t'].into_iter().max_by_key(lines_with).unwrap_or(b',')
}

/// A comma is decimal only when some number proves it: `1,250` alone could be over a thousand.
fn decimals(rows: &[Vec<Text>], delimiter: u8) -> Decimals {
    let proves = |cell: &Text| {
        let fraction = cell.text.split_once(',').map(|it| it.1);
        fraction.is_some_and(|it| it.len() != 3) && Decimals::Comma.parse(cell).is_ok()
    };
    let mut values = rows.iter().flat_map(|row| row.iter().skip(1));
    if delimiter != b',' && values.any(proves) { Decimals::Comma } else { Decimals::Point }
}

/// The rows that hold anything, without the empty cells at their ends.
fn rows(source: &Source, delimiter: u8) -> Result<Vec<Vec<Text>>, Diagnostic> {
    let text = source.text();
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let (mut rows, mut record) = (Vec::new(), csv::StringRecord::new());
    let unreadable =
        |error| Diagnostic::unplaced(format!("cannot read {}: {error}", source.name()));
    let mut at = 0;
    while reader.read_record(&mut record).map_err(unreadable)? {
        let end = reader.position().byte() as usize;
        let cell = |cell: &str| {
            // The reader knows only where rows are, so each cell is looked for after the last.
            let cell = cell.trim();
            let found = text.get(at..end).and_then(|rest| rest.find(cell));
            let start = at + found.unwrap_or_default();
            at = start + found.map_or(0, |_| cell.len());
            Text { text: cell.to_owned(), span: source.span(start..at) }
        };
        let mut row: Vec<Text> = record.iter().map(cell).collect();
        row.truncate(row.iter().rposition(is_filled).map_or(0, |last| last + 1));
        rows.extend(Some(row).filter(|row| !row.is_empty()));
        at = end;
    }
    Ok(rows)
}
