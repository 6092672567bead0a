//! The grammar of formulas: operators, brackets and literals. `names` resolves the words.

use std::ops::Range;

use super::Expr;
use super::expr::{Binary, Unary};
use crate::limits;
use crate::read::{FactKind, Session};
use crate::text::{Diagnostic, Node, Span};

/// How tightly each operator binds. Longer spellings come before their prefixes.
const OPERATORS: [(&str, Binary, u8); 13] = [
    ("or", Binary::Or, 1),
    ("and", Binary::And, 2),
    ("==", Binary::Equal, COMPARISON),
    ("!=", Binary::NotEqual, COMPARISON),
    ("<=", Binary::LessOrEqual, COMPARISON),
    (">=", Binary::GreaterOrEqual, COMPARISON),
    ("<", Binary::Less, COMPARISON),
    (">", Binary::Greater, COMPARISON),
    ("+", Binary::Add, 5),
    ("-", Binary::Subtract, 5),
    ("*", Binary::Multiply, 6),
    ("/", Binary::Divide, 6),
    ("%", Binary::Remainder, 6),
];
/// What people write by habit, and what is meant.
const SLIPS: [(&str, &str); 15] = [
    ("&&", "and"),
    ("||", "or"),
    ("AND", "and"),
    ("OR", "or"),
    ("!", "not"),
    ("=", "=="),
    ("^", "pow(a, b)"),
    (",", "."),
    ("×", "*"),
    ("÷", "/"),
    ("−", "-"),
    ("–", "-"),
    ("≤", "<="),
    ("≥", ">="),
    ("≠", "!="),
];
const NOT: u8 = 3;
const COMPARISON: u8 = 4;
const NEGATION: u8 = 7;

pub(super) type Parsed<T = Compiled> = Result<T, Diagnostic>;

/// An expression with the measures that the limits are checked against.
#[derive(Clone, Debug)]
pub(crate) struct Compiled {
    pub expr: Expr,
    pub depth: u32,
    pub size: u32,
}

impl From<Expr> for Compiled {
    fn from(expr: Expr) -> Self {
        Self { expr, depth: 0, size: 1 }
    }
}

pub(crate) struct Parser<'a> {
    pub(super) session: &'a Session<'a>,
    pub(super) node: &'a Node,
    pub(super) text: &'a str,
    pub(super) at: usize,
    /// The argument names, inside a named formula.
    pub(super) arguments: Option<&'a [String]>,
    pub(super) in_snapshot: bool,
    quoting: bool,
    nesting: u32,
}

impl<'a> Parser<'a> {
    pub fn new(session: &'a Session<'a>, node: &'a Node) -> Self {
        let text = node.as_str().unwrap_or_default();
        Self {
            session,
            node,
            text,
            at: 0,
            arguments: None,
            in_snapshot: false,
            quoting: false,
            nesting: 0,
        }
    }

    pub fn with_arguments(self, arguments: &'a [String]) -> Self {
        Self { arguments: Some(arguments), ..self }
    }

    /// Keeps the text of each part, for expectations.
    pub fn quoting(self, quoting: bool) -> Self {
        Self { quoting, ..self }
    }

    pub fn parse(mut self) -> Parsed {
        let whole = self.expression(0)?;
        if self.rest().is_empty() { Ok(whole) } else { Err(self.unexpected("an operator")) }
    }

    pub(super) fn expression(&mut self, tightest_outside: u8) -> Parsed {
        self.nesting += 1;
        let start = self.position();
        self.refuse_beyond_limits(self.nesting, 0, start)?;
        let mut left = self.operand()?;
        let mut compared = false;
        loop {
            left = self.quoted(left, start);
            let before = self.position();
            let next = OPERATORS
                .into_iter()
                .find(|&(word, _, power)| power > tightest_outside && self.eat(word));
            let Some((_, operator, power)) = next else { break };
            if std::mem::replace(&mut compared, operator.compares()) && operator.compares() {
                return Err(self
                    .error(before..self.at, "comparisons cannot be chained")
                    .with_help("join them with `and`"));
            }
            let right = self.expression(power)?;
            left = self.binary(operator, left, right, start)?;
        }
        self.nesting -= 1;
        Ok(left)
    }

    fn quoted(&self, mut part: Compiled, start: usize) -> Compiled {
        if self.quoting && !matches!(part.expr, Expr::Quoted(_)) {
            part.expr =
                Expr::Quoted(Box::new((self.text[start..self.at].trim().to_owned(), part.expr)));
        }
        part
    }

    fn operand(&mut self) -> Parsed {
        let start = self.position();
        if self.eat("not") {
            let inner = self.expression(NOT)?;
            self.unary(Unary::Not, inner, start)
        } else if self.eat("-") {
            let inner = self.expression(NEGATION)?;
            self.unary(Unary::Negate, inner, start)
        } else if self.eat("+") {
            self.expression(NEGATION)
        } else if self.eat("(") {
            let inner = self.expression(0)?;
            self.expect(")").map(|()| inner)
        } else if self.rest().starts_with(|c: char| c.is_ascii_digit() || c == '.') {
            self.number()
        } else {
            self.word()
        }
    }

    fn number(&mut self) -> Parsed {
        let mut previous = ' ';
        let written = self.take_while(|c| {
            let signed_exponent = matches!((previous, c), ('e' | 'E', '+' | '-'));
            previous = c;
            is_word(c) || c == '.' || signed_exponent
        });
        match self.text[written.clone()].replace('_', "").parse() {
            Ok(value) => self.constant(value, written.start),
            Err(_) => {
                Err(self
                    .error(written.clone(), format!("`{}` is not a number", &self.text[written])))
            }
        }
    }

    fn constant(&self, value: f64, start: usize) -> Parsed {
        if !value.is_finite() {
            return Err(self.error(start..self.at, "this does not give a finite number"));
        }
        Ok(Expr::Number(value).into())
    }

    pub(super) fn unary(&self, operator: Unary, inner: Compiled, start: usize) -> Parsed {
        match inner.expr {
            Expr::Number(x) => self.constant(operator.apply(x), start),
            _ => self.combine([inner], start, |[inner]| Expr::Unary(operator, Box::new(inner))),
        }
    }

    pub(super) fn binary(
        &self,
        operator: Binary,
        left: Compiled,
        right: Compiled,
        start: usize,
    ) -> Parsed {
        match (&left.expr, &right.expr) {
            (_, Expr::Number(0.0)) if matches!(operator, Binary::Divide | Binary::Remainder) => {
                Err(self.error(start..self.at, "this divides by zero"))
            }
            (Expr::Number(a), Expr::Number(b)) => self.constant(operator.apply(*a, *b), start),
            _ => {
                self.combine([left, right], start, |parts| Expr::Binary(operator, Box::new(parts)))
            }
        }
    }

    pub(super) fn combine<const N: usize>(
        &self,
        parts: [Compiled; N],
        start: usize,
        build: impl FnOnce([Expr; N]) -> Expr,
    ) -> Parsed {
        let (depth, size) = self.measure(&parts, start)?;
        Ok(Compiled { expr: build(parts.map(|part| part.expr)), depth, size })
    }

    /// The depth and size of an operation on these parts.
    pub(super) fn measure(&self, parts: &[Compiled], start: usize) -> Parsed<(u32, u32)> {
        let depth = 1 + parts.iter().map(|part| part.depth).max().unwrap_or_default();
        let size = parts.iter().fold(1u32, |size, part| size.saturating_add(part.size));
        self.refuse_beyond_limits(depth, size, start).map(|()| (depth, size))
    }

    fn refuse_beyond_limits(&self, depth: u32, size: u32, start: usize) -> Parsed<()> {
        let message = if depth > limits::FORMULA_DEPTH {
            format!("the formula is nested deeper than the limit of {}", limits::FORMULA_DEPTH)
        } else if size > limits::FORMULA_SIZE {
            format!("the formula has more than the limit of {} operations", limits::FORMULA_SIZE)
        } else {
            return Ok(());
        };
        Err(self.error(start..self.at, message))
    }

    pub(super) fn note(&self, range: Range<usize>, fact: FactKind) {
        self.session.note(self.span(range), fact);
    }

    pub(super) fn span(&self, range: Range<usize>) -> Span {
        self.node.span_within(range)
    }

    pub(super) fn error(&self, range: Range<usize>, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(&self.span(range), message)
    }

    pub(super) fn unexpected(&mut self, wanted: &str) -> Diagnostic {
        let rest = self.rest();
        let word = rest.find(|c| !is_word(c)).unwrap_or(rest.len());
        let length = word.max(rest.chars().next().map_or(0, char::len_utf8));
        let found = if rest.is_empty() {
            "the end of the formula".into()
        } else {
            format!("`{}`", &rest[..length])
        };
        let slip = SLIPS.into_iter().find(|&(slip, _)| {
            let decimal = rest[length..].starts_with(|c: char| c.is_ascii_digit());
            rest.starts_with(slip) && slip.len() >= length && (slip != "," || decimal)
        });
        let help = slip.map(|(slip, meant)| format!("write `{meant}` instead of `{slip}`"));
        let percent = self.text[..self.at].trim_end().ends_with('%');
        self.error(self.at..self.at + length, format!("expected {wanted}, found {found}"))
            .with_any_help(percent.then_some(
                "`%` is the remainder; write 50% as `0.5`, or in a `Percent` modifier as `50`",
            ))
            .with_any_help(help)
    }

    /// Where the next token starts.
    pub(super) fn position(&mut self) -> usize {
        self.at = self.text.len() - self.text[self.at..].trim_start().len();
        self.at
    }

    pub(super) fn rest(&mut self) -> &'a str {
        let at = self.position();
        &self.text[at..]
    }

    pub(super) fn eat(&mut self, token: &str) -> bool {
        let rest = self.text[self.at..].trim_start();
        let Some(after) = rest.strip_prefix(token) else { return false };
        let found = !(token.starts_with(is_word) && after.starts_with(is_word));
        if found {
            self.at = self.text.len() - after.len();
        }
        found
    }

    pub(super) fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { Err(self.unexpected(&format!("`{token}`"))) }
    }

    pub(super) fn take_while(&mut self, mut wanted: impl FnMut(char) -> bool) -> Range<usize> {
        let rest = self.rest();
        let start = self.at;
        self.at += rest.find(|c| !wanted(c)).unwrap_or(rest.len());
        start..self.at
    }
}

/// Letters of any script, with their marks, digits and `_`.
pub(crate) fn is_word(c: char) -> bool {
    let sign = matches!(c, '×' | '÷' | '−' | '–' | '≤' | '≥' | '≠');
    c.is_ascii_alphanumeric() || c == '_' || !(c.is_ascii() || c.is_whitespace() || sign)
}
