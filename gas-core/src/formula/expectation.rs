use serde::{Deserialize, Deserializer};

use super::expr::{Binary, Unary, is_true};
use super::{Bindings, Env, Expr, Flavour};
use crate::read::receive;
use crate::{ActorId, Narrate, Narrator, View};

/// A condition that can say why it does not hold. Scenarios use it for `Expect`.
#[derive(Clone, Debug)]
pub struct Expectation(Expr);

impl<'de> Deserialize<'de> for Expectation {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        receive(deserializer, Flavour::Expectation.marker()).map(Self)
    }
}

impl Expectation {
    /// Fails with a line for each part that is to blame, giving the values on both sides.
    pub fn check(&self, world: View<'_>) -> Result<(), Vec<String>> {
        let env = Env::new(world, Bindings::of(ActorId::default(), crate::Time::START));
        let mut lines = Vec::new();
        match env.eval(&self.0, &[]) {
            Ok(value) if is_true(value) => return Ok(()),
            Ok(_) => blame(&env, &self.0, "", false, &mut lines),
            Err(error) => lines.push(error.narrate(&Narrator::new(world))),
        }
        Err(lines)
    }
}

/// Explains why `expr`, written as `text`, came out as `outcome`.
fn blame(env: &Env<'_>, expr: &Expr, text: &str, outcome: bool, lines: &mut Vec<String>) {
    let value = |part| env.eval(part, &[]).unwrap_or(f64::NAN);
    match expr {
        Expr::Quoted(quoted) => blame(env, &quoted.1, &quoted.0, outcome, lines),
        Expr::Unary(Unary::Not, inner) => blame(env, inner, text, !outcome, lines),
        Expr::Binary(Binary::And | Binary::Or, parts) => {
            for part in parts.iter().filter(|part| is_true(value(part)) == outcome) {
                blame(env, part, text, outcome, lines);
            }
        }
        Expr::Binary(operator, sides) if operator.compares() => {
            // Nine places show any difference that is large enough to count.
            let [left, right] =
                sides.each_ref().map(|side| crate::narrate::rounded(value(side), 9));
            lines.push(format!(
                "`{text}` is {outcome}: the left side is {left}, the right side is {right}"
            ));
        }
        _ => lines.push(format!("`{text}` is {outcome}, expected {}", !outcome)),
    }
}
