//! The words of a formula: subjects, variables and functions.

use std::ops::Range;

use gas_tags::Tag;

use super::expr::{Binary, Operand, Unary, Variable};
use super::function::Takes;
use super::parse::{Parsed, is_word};
use super::{Compiled, Expr, Parser, Subject, Uses, is_true};
use crate::library::{AttributeId, CurveId, FormulaId, Key, Kind};
use crate::read::FactKind;
use crate::text::Diagnostic;

const SUBJECTS: [(&str, Subject); 4] = [
    ("self", Subject::Owner),
    ("source", Subject::Source),
    ("target", Subject::Target),
    ("instigator", Subject::Instigator),
];
const VARIABLES: [(&str, Variable, Uses); 6] = [
    ("level", Variable::Level, Uses::empty()),
    ("stacks", Variable::Stacks, Uses::empty()),
    ("elapsed", Variable::Elapsed, Uses::TIME),
    ("index", Variable::Index, Uses::empty()),
    ("value", Variable::Value, Uses::INTERCEPTED),
    ("original", Variable::Original, Uses::INTERCEPTED),
];
const UNARY: [(&str, Unary); 5] = [
    ("abs", Unary::Abs),
    ("floor", Unary::Floor),
    ("ceil", Unary::Ceil),
    ("round", Unary::Round),
    ("sqrt", Unary::Sqrt),
];
/// Functions that are part of the language, beside those in `UNARY`.
const FORMS: [&str; 9] =
    ["min", "max", "clamp", "pow", "if", "curve", "random", "base", "snapshot"];

impl<'a> Parser<'a> {
    /// The functions that are part of the language, and so cannot name a formula.
    pub fn own_functions() -> impl Iterator<Item = &'static str> {
        FORMS.into_iter().chain(UNARY.map(|(name, _)| name))
    }

    /// The words that have a meaning without brackets.
    pub fn own_words() -> impl Iterator<Item = &'static str> {
        ["and", "or", "not", "has", "true", "false"].into_iter().chain(VARIABLES.map(|it| it.0))
    }

    pub(super) fn word(&mut self) -> Parsed {
        let start = self.position();
        let (word, range) = self.name(is_word, "a value")?;
        if self.eat("(") {
            let call = self.call(word, range)?;
            return self.expect(")").map(|()| call);
        }
        let after = self.at;
        if self.eat(".") || self.eat("has") {
            let tested = self.text[after..self.at].ends_with("has");
            let read = self.member(word, range, tested)?;
            return self.reading(read.into(), start);
        }
        if let Some(index) = self.arguments.and_then(|names| names.iter().position(|it| it == word))
        {
            Ok(Expr::Argument(index as u8).into())
        } else if let Ok(truth) = word.parse::<bool>() {
            Ok(Expr::Number(truth.into()).into())
        } else if let Some((_, variable, uses)) = VARIABLES.into_iter().find(|it| it.0 == word) {
            self.uses(range, uses | Uses::MORE_THAN_ATTRIBUTES);
            self.reading(Expr::Variable(variable).into(), start)
        } else if self.session.names.find(Kind::Formula, word).is_some() {
            self.named(word, range, Vec::new())
        } else {
            self.unknown_word(word, range);
            Ok(Expr::UNREAD.into())
        }
    }

    fn unknown_word(&self, word: &str, range: Range<usize>) {
        let (session, span) = (self.session, self.span(range));
        let plain = if session.names.find(Kind::Attribute, word).is_some() {
            Some(format!("say whose attribute it is, as in `self.{word}`"))
        } else if SUBJECTS.iter().any(|it| it.0 == word) {
            Some(format!("say what to read, as in `{word}.Health` or `{word} has State.Stunned`"))
        } else {
            self.functions().any(|it| it == word).then(|| format!("it is a function: `{word}(..)`"))
        };
        if let Some(help) = plain {
            return session.report(Diagnostic::unknown("name", word, &span).with_help(help));
        }
        let arguments = self.arguments.unwrap_or_default().iter().map(String::as_str);
        let known = session.names.table(Kind::Formula).iter().chain(arguments);
        let help =
            || session.declares_var(word).then(|| format!("write `var.{word}` or `param.{word}`"));
        session.unknown("name", word, &span, help, known.chain(VARIABLES.map(|it| it.0)));
    }

    fn functions(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let registered = self.session.registry.functions.iter().map(|it| it.name);
        Self::own_functions().chain(registered).map(|name| -> &str { name })
    }

    /// What follows `word.` or `word has`.
    fn member(&mut self, word: &str, range: Range<usize>, tested: bool) -> Parsed<Expr> {
        if !matches!((word, tested), ("event", _) | ("param" | "var", false)) {
            let who = self.resolve_subject(word, range.clone());
            if !tested {
                let attribute = self.attribute(who, true)?;
                return Ok(Expr::Attribute(who, attribute));
            }
            self.uses(range, Uses::MORE_THAN_ATTRIBUTES);
            return Ok(Expr::Has(who, self.tag()?));
        }
        self.uses(range.clone(), Uses::MORE_THAN_ATTRIBUTES);
        if tested {
            return Ok(Expr::EventHas(self.tag()?));
        }
        let (name, at) = self.name(is_word, "a name")?;
        let key = || Key(self.session.resolve(Kind::Key, name, &self.span(at.clone())));
        match word {
            "param" => {
                self.note(range.start..at.end, FactKind::Param(key()));
                Ok(Expr::Param(key()))
            }
            "var" => {
                self.note(at.clone(), FactKind::Var(key()));
                Ok(Expr::Var(key()))
            }
            _ if name == "magnitude" => Ok(Expr::Variable(Variable::Magnitude)),
            _ => Err(self
                .error(at, format!("an event has no `{name}`"))
                .with_help(format!("use `event.magnitude` or `param.{name}`"))),
        }
    }

    /// The arguments of a call, up to the closing bracket.
    fn call(&mut self, name: &str, range: Range<usize>) -> Parsed {
        let start = range.start;
        if let Some((_, operator)) = UNARY.into_iter().find(|it| it.0 == name) {
            let [inner] = self.exactly(name, range)?;
            return self.unary(operator, inner, start);
        }
        match name {
            "min" | "max" => {
                let operator = if name == "min" { Binary::Min } else { Binary::Max };
                let first = self.expression(0)?;
                self.expect(",")?;
                let second = self.expression(0)?;
                let mut result = self.binary(operator, first, second, start)?;
                while self.eat(",") {
                    let next = self.expression(0)?;
                    result = self.binary(operator, result, next, start)?;
                }
                Ok(result)
            }
            "clamp" => {
                let [x, low, high] = self.exactly(name, range)?;
                self.binary(Binary::Max, self.binary(Binary::Min, x, high, start)?, low, start)
            }
            "pow" => {
                let [base, exponent] = self.exactly(name, range)?;
                self.binary(Binary::Pow, base, exponent, start)
            }
            "if" => {
                let [when, then, otherwise] = self.exactly(name, range)?;
                match when.expr {
                    Expr::Number(truth) => Ok(if is_true(truth) { then } else { otherwise }),
                    _ => self.combine([when, then, otherwise], start, |it| Expr::If(Box::new(it))),
                }
            }
            "curve" => {
                let curve = CurveId(self.id(Kind::Curve)?);
                self.expect(",")?;
                let x = self.expression(0)?;
                self.combine([x], start, |[x]| Expr::Curve(curve, Box::new(x)))
            }
            "random" => {
                let [] = self.exactly(name, range.clone())?;
                self.uses(range, Uses::RANDOM | Uses::MORE_THAN_ATTRIBUTES);
                self.reading(Expr::Random.into(), start)
            }
            "base" => {
                let who = self.subject()?;
                self.expect(".")?;
                let attribute = self.attribute(who, false)?;
                self.reading(Expr::Base(who, attribute).into(), start)
            }
            "snapshot" => self.snapshot(range),
            _ if self.session.names.find(Kind::Formula, name).is_some() => {
                let given = self.list()?;
                self.named(name, range, given)
            }
            _ => self.registered(name, range),
        }
    }

    fn snapshot(&mut self, range: Range<usize>) -> Parsed {
        if self.arguments.is_some() {
            let help = "wrap the call instead, as in `snapshot(bonus(2))`";
            return Err(self
                .error(range, "a named formula cannot take a snapshot")
                .with_help(help));
        }
        let outer = std::mem::replace(&mut self.in_snapshot, true);
        let first_fact = self.session.fact_count();
        let inner = self.expression(0);
        self.in_snapshot = outer;
        self.session.freeze_facts(first_fact);
        self.uses(range, Uses::MORE_THAN_ATTRIBUTES);
        inner
    }

    /// Inside `snapshot(..)` each read is captured alone, as source and target are read at different times.
    fn reading(&self, read: Compiled, start: usize) -> Parsed {
        if !self.in_snapshot {
            return Ok(read);
        }
        let key = self.session.capture(&read.expr);
        self.combine([read], start, |[live]| Expr::Snapshot(key, Box::new(live)))
    }

    fn named(&mut self, name: &str, range: Range<usize>, mut given: Vec<Compiled>) -> Parsed {
        let (start, span) = (range.start, self.span(range.clone()));
        let id = FormulaId(self.session.resolve(Kind::Formula, name, &span));
        let (arity, body) = self.session.named_formula(id, &span);
        if given.len() != arity {
            return Err(self.wrong_count(name, range, arity, given.len()));
        }
        if arity == 0 && matches!(body.expr, Expr::Number(_)) {
            return Ok(body);
        }
        given.push(body);
        let (depth, size) = self.measure(&given, start)?;
        given.pop();
        let expr = Expr::Named(id, given.into_iter().map(|part| part.expr).collect());
        self.reading(Compiled { expr, depth, size }, start)
    }

    fn registered(&mut self, name: &str, range: Range<usize>) -> Parsed {
        let functions = &self.session.registry.functions;
        let Some(index) = functions.iter().position(|function| function.name == name) else {
            let known = self.session.names.table(Kind::Formula).iter().chain(self.functions());
            self.session.unknown("function", name, &self.span(range), || None, known);
            // What its arguments mean is not known either, so the reading goes on after them.
            let mut open = 1;
            self.take_while(|c| {
                open += i32::from(c == '(') - i32::from(c == ')');
                open > 0
            });
            return Ok(Expr::UNREAD.into());
        };
        let (function, start) = (&functions[index], range.start);
        let (mut operands, mut numbers) = (Vec::new(), Vec::new());
        for (position, parameter) in function.parameters.iter().enumerate() {
            if self.rest().starts_with(')') {
                return Err(self.wrong_count(name, range, function.parameters.len(), position));
            } else if position > 0 {
                self.expect(",")?;
            }
            operands.push(match parameter.0 {
                Takes::Actor => Operand::Actor(self.subject()?),
                Takes::Tag => Operand::Tag(self.tag()?),
                Takes::Id(kind) => Operand::Id(self.id(kind)?),
                Takes::Number => {
                    let number = self.expression(0)?;
                    numbers.push(Compiled { expr: Expr::Random, ..number });
                    Operand::Number(number.expr)
                }
            });
        }
        if self.rest().starts_with(',') {
            let message = format!("`{name}` takes only {}", arguments(function.parameters.len()));
            return Err(self.error(range, message));
        }
        let pure = function.reads == super::Reads::NOTHING;
        self.uses(range.clone(), if pure { Uses::empty() } else { Uses::MORE_THAN_ATTRIBUTES });
        self.uses(range, if function.reads.time { Uses::TIME } else { Uses::empty() });
        let (depth, size) = self.measure(&numbers, start)?;
        self.reading(
            Compiled { expr: Expr::Call(index as u32, operands.into()), depth, size },
            start,
        )
    }

    fn list(&mut self) -> Parsed<Vec<Compiled>> {
        let mut given = Vec::new();
        while !self.rest().starts_with(')') && (given.is_empty() || self.eat(",")) {
            given.push(self.expression(0)?);
        }
        Ok(given)
    }

    fn exactly<const N: usize>(
        &mut self,
        name: &str,
        range: Range<usize>,
    ) -> Parsed<[Compiled; N]> {
        let given = self.list()?;
        if !self.rest().starts_with(')') {
            return Err(self.unexpected("`,` or `)`"));
        }
        given.try_into().map_err(|given: Vec<_>| self.wrong_count(name, range, N, given.len()))
    }

    fn wrong_count(
        &self,
        name: &str,
        range: Range<usize>,
        wanted: usize,
        given: usize,
    ) -> Diagnostic {
        self.error(range, format!("`{name}` takes {}, not {given}", arguments(wanted)))
    }

    fn subject(&mut self) -> Parsed<Subject> {
        let (word, range) = self.name(is_word, "an actor")?;
        Ok(self.resolve_subject(word, range))
    }

    fn resolve_subject(&self, word: &str, range: Range<usize>) -> Subject {
        let who = match (self.session.cast, SUBJECTS.into_iter().find(|it| it.0 == word)) {
            (Some(_), _) => Subject::Actor(self.session.actor(word, &self.span(range.clone()))),
            (None, Some((_, who))) => who,
            (None, None) => {
                let error = self
                    .error(range.clone(), format!("unknown actor `{word}`"))
                    .with_help("use `self`, `source`, `target` or `instigator`")
                    .suggesting(
                        word,
                        SUBJECTS.map(|it| it.0).into_iter().chain(["param", "var", "event"]),
                    );
                self.session.report(error);
                return Subject::Instigator;
            }
        };
        self.uses(range, who.uses());
        who
    }

    fn attribute(&mut self, who: Subject, current: bool) -> Parsed<AttributeId> {
        let start = self.position();
        let attribute = AttributeId(self.id(Kind::Attribute)?);
        self.note(start..self.at, FactKind::Attribute { who, attribute, current });
        Ok(attribute)
    }

    fn id(&mut self, kind: Kind) -> Parsed<u32> {
        let (name, range) =
            self.name(|c| is_word(c) || c == '.', &format!("the {}'s name", kind.noun()))?;
        Ok(self.session.resolve(kind, name, &self.span(range)))
    }

    fn tag(&mut self) -> Parsed<Tag> {
        let (name, range) = self.name(|c| is_word(c) || c == '.', "a tag")?;
        Ok(self.session.tag(name, &self.span(range)))
    }

    /// A run of the allowed characters, or anything in single quotes.
    fn name(&mut self, allowed: fn(char) -> bool, wanted: &str) -> Parsed<(&'a str, Range<usize>)> {
        let quoted = self.eat("'");
        let range = self.take_while(|c| if quoted { c != '\'' } else { allowed(c) });
        if range.is_empty() {
            return Err(self.unexpected(wanted));
        } else if quoted {
            self.expect("'")?;
        }
        Ok((&self.text[range.clone()], range))
    }

    fn uses(&self, range: Range<usize>, uses: Uses) {
        if !uses.is_empty() {
            self.note(range, FactKind::Uses(uses));
        }
    }
}

fn arguments(count: usize) -> String {
    format!("{count} argument{}", if count == 1 { "" } else { "s" })
}
