use std::fmt;

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};
use serde::Serialize;

use super::{Span, closest};

/// Whether a [`Diagnostic`] stops a load.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// The content cannot be used.
    Error,
    /// The content works, but probably not as meant.
    Warning,
}

/// A place in a file, as editors count: from 1, in characters.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Location {
    /// The file's name, as it was given.
    pub file: String,
    /// The line of the first character.
    pub line: usize,
    /// The column of the first character.
    pub column: usize,
    /// The column after the last character on that line.
    pub end_column: usize,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

impl Span {
    /// Where this is, for people and editors.
    pub fn location(&self) -> Location {
        let (range, text) = (self.range(), self.source().text());
        let (line, whole) = self.source().line_at(range.start);
        let column = text[whole.start..range.start].chars().count() + 1;
        let width = text[range.start..range.end.min(whole.end).max(range.start)].chars().count();
        Location { file: self.source().name().to_owned(), line, column, end_column: column + width }
    }

    fn snippet<'a>(&'a self, kind: AnnotationKind, label: Option<&'a str>) -> Element<'a> {
        const LONGEST_LINE_SHOWN: usize = 4_000;
        let (line, whole) = self.source().line_at(self.range().start);
        if whole.len() > LONGEST_LINE_SHOWN {
            let origin = Origin::path(self.source().name());
            return origin.line(line).char_column(self.location().column).into();
        }
        let within = |at: usize| at.min(whole.end) - whole.start;
        let marked = within(self.range().start)..within(self.range().end);
        Snippet::source(&self.source().text()[whole.clone()])
            .line_start(line)
            .path(self.source().name())
            .annotation(kind.span(marked).label(label))
            .into()
    }
}

/// One mistake or doubt about a file. It prints like a compiler's, and serializes for editors.
#[derive(Clone, Debug)]
pub struct Diagnostic(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    severity: Severity,
    message: String,
    span: Option<Span>,
    related: Option<(Span, String)>,
    help: Option<String>,
    unknown_name: bool,
}

impl Diagnostic {
    /// An error at a place.
    pub fn error(span: &Span, message: impl Into<String>) -> Self {
        let mut diagnostic = Self::unplaced(message);
        diagnostic.0.span = Some(span.clone());
        diagnostic
    }

    /// A warning at a place.
    pub fn warning(span: &Span, message: impl Into<String>) -> Self {
        let mut diagnostic = Self::error(span, message);
        diagnostic.0.severity = Severity::Warning;
        diagnostic
    }

    /// An error that has no place inside a file, such as a file that cannot be opened.
    pub fn unplaced(message: impl Into<String>) -> Self {
        let message = message.into();
        Self(Box::new(Details {
            severity: Severity::Error,
            message,
            span: None,
            related: None,
            help: None,
            unknown_name: false,
        }))
    }

    /// Adds advice on the fix.
    #[must_use]
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    #[must_use]
    pub(crate) fn with_any_help(self, help: Option<impl Into<String>>) -> Self {
        help.into_iter().fold(self, Self::with_help)
    }

    /// Points at a second place.
    #[must_use]
    pub fn with_related(mut self, span: &Span, label: impl Into<String>) -> Self {
        self.0.related = Some((span.clone(), label.into()));
        self
    }

    /// Adds "did you mean", when one of `known` is close to `written`.
    #[must_use]
    pub fn suggesting<'a>(self, written: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        match closest(written, known) {
            Some(name) => self.with_help(format!("did you mean `{name}`?")),
            None => self,
        }
    }

    /// Whether this stops a load.
    pub fn severity(&self) -> Severity {
        self.0.severity
    }

    /// What is wrong, in one line.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Where it is wrong.
    pub fn location(&self) -> Option<Location> {
        self.0.span.as_ref().map(Span::location)
    }

    /// A second place that explains the first, with its label.
    pub fn related(&self) -> Option<(Location, &str)> {
        self.0.related.as_ref().map(|(span, label)| (span.location(), label.as_str()))
    }

    /// Advice on the fix.
    pub fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }

    /// The text of [`Display`](fmt::Display), with ANSI colours.
    pub fn styled(&self) -> String {
        self.render(&Renderer::styled())
    }

    /// The error for a name that no file defines.
    pub(crate) fn unknown(noun: &str, name: &str, span: &Span) -> Self {
        let mut error = Self::error(span, format!("unknown {noun} `{name}`"));
        error.0.unknown_name = true;
        error
    }

    pub(crate) fn is_unknown_name(&self) -> bool {
        self.0.unknown_name
    }

    /// The error for a name defined twice, showing both places.
    pub(crate) fn duplicate(what: &str, again: &Span, first: &Span) -> Self {
        Self::error(again, format!("{what} is defined twice"))
            .with_related(first, "first defined here")
    }

    /// The error for a field or a key that is given twice, showing both places.
    pub(crate) fn repeated(name: &str, again: &Span, first: &Span) -> Self {
        Self::error(again, format!("`{name}` is given twice"))
            .with_related(first, "first given here")
    }

    pub(crate) fn has_related(&self) -> bool {
        self.0.related.is_some()
    }

    pub(crate) fn span(&self) -> Option<&Span> {
        self.0.span.as_ref()
    }

    fn render(&self, renderer: &Renderer) -> String {
        let level = match self.0.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let related = self.0.related.iter();
        let group = Group::with_title(level.primary_title(self.message()))
            .elements(self.0.span.iter().map(|span| span.snippet(AnnotationKind::Primary, None)))
            .elements(
                related.map(|(span, label)| span.snippet(AnnotationKind::Context, Some(label))),
            )
            .elements(self.help().map(|help| Level::HELP.message(help)));
        renderer.render(&[group])
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(&Renderer::plain()))
    }
}

impl std::error::Error for Diagnostic {}

impl Serialize for Diagnostic {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Placed<'a> {
            message: &'a str,
            #[serde(flatten)]
            location: Option<Location>,
        }
        #[derive(Serialize)]
        struct Flat<'a> {
            severity: Severity,
            #[serde(flatten)]
            placed: Placed<'a>,
            help: Option<&'a str>,
            related: Option<Placed<'a>>,
        }
        let placed = Placed { message: self.message(), location: self.location() };
        let related = self.related().map(|(at, message)| Placed { message, location: Some(at) });
        Flat { severity: self.severity(), placed, help: self.help(), related }.serialize(serializer)
    }
}

/// Everything that one load found, in order of file and place.
#[derive(Clone, Default, Serialize)]
pub struct Diagnostics(Vec<Diagnostic>);

impl Diagnostics {
    /// Errors and warnings.
    pub fn iter(&self) -> std::slice::Iter<'_, Diagnostic> {
        self.0.iter()
    }

    /// Only the errors.
    pub fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.iter().filter(|found| found.severity() == Severity::Error)
    }

    /// Only the warnings.
    pub fn warnings(&self) -> impl Iterator<Item = &Diagnostic> {
        self.iter().filter(|found| found.severity() == Severity::Warning)
    }
}

impl FromIterator<Diagnostic> for Diagnostics {
    fn from_iter<I: IntoIterator<Item = Diagnostic>>(found: I) -> Self {
        fn order(found: &Diagnostic) -> (bool, Option<(&str, usize)>, &str) {
            let place = found.span().map(|span| (span.source().name(), span.range().start));
            (place.is_none(), place, found.message())
        }
        let mut found = Vec::from_iter(found);
        found.sort_by(|a, b| (order(a), a.has_related()).cmp(&(order(b), b.has_related())));
        // A mistake in an inherited field is found once for each heir.
        found.dedup_by(|a, b| order(a) == order(b));
        Self(found)
    }
}

impl From<Diagnostic> for Diagnostics {
    fn from(only: Diagnostic) -> Self {
        Self(vec![only])
    }
}

impl IntoIterator for Diagnostics {
    type Item = Diagnostic;
    type IntoIter = std::vec::IntoIter<Diagnostic>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.iter().try_for_each(|found| writeln!(f, "{found}"))
    }
}

/// Prints the messages, so that `?` in `main` and `unwrap` in a test stay readable.
impl fmt::Debug for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for Diagnostics {}
