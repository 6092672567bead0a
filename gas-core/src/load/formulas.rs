//! Named formulas. They are compiled before everything else, callees first.

use super::catalog::Written;
use super::order::{dependencies_first, describe_cycle};
use crate::formula::{Expr, Parser, is_word};
use crate::library::Kind;
use crate::limits::FORMULA_ARGUMENTS;
use crate::read::{FactKind, Session, Signature};
use crate::text::Diagnostic;

pub(super) fn compile(session: &mut Session<'_>, written: &[Written]) -> Vec<Expr> {
    let arguments: Vec<Vec<String>> =
        written.iter().map(|it| argument_names(session, it)).collect();
    session.signatures =
        arguments.iter().map(|it| Signature { arity: it.len(), ..Signature::default() }).collect();
    let parse = |session: &Session<'_>, index: usize| {
        let body = &written[index].body;
        let parsed = match body.as_str() {
            Some(_) => Parser::new(session, body)
                .with_arguments(&arguments[index])
                .parse()
                .map_err(|it| session.report(it))
                .ok(),
            None => session.read(body).map(|number| Expr::Number(number).into()),
        };
        (parsed, session.take_facts())
    };

    // The first reading only finds out who calls whom.
    let callees = |index| {
        let called = |kind| {
            if let FactKind::Names(Kind::Formula, id) = kind { Some(id as usize) } else { None }
        };
        parse(session, index).1.into_iter().filter_map(|fact| called(fact.kind)).collect()
    };
    let calls: Vec<Vec<usize>> = (0..written.len()).map(callees).collect();
    let order = dependencies_first(&calls);
    for cycle in &order.cycles {
        let names = describe_cycle(cycle, |index| {
            session.names.table(Kind::Formula).name(index as u32).unwrap_or_default()
        });
        session.report(Diagnostic::error(
            &written[cycle[0]].body.span,
            format!("formulas call each other in a cycle: {names}"),
        ));
    }

    let mut bodies = vec![Expr::UNREAD; written.len()];
    let mut done = vec![false; written.len()];
    for index in order.sorted {
        // Leaving out the call that closes a cycle keeps every walk over the bodies finite.
        let closes_cycle = calls[index].iter().any(|&callee| !done[callee]);
        done[index] = true;
        let (Some(body), facts) = parse(session, index) else { continue };
        if closes_cycle {
            continue;
        }
        let signature = &mut session.signatures.to_mut()[index];
        (signature.depth, signature.size) = (body.depth, body.size);
        if let Expr::Number(value) = body.expr {
            signature.constant = Some(value);
        }
        for fact in facts.iter().filter(|fact| fact.kind != FactKind::Tag) {
            if !signature.facts.contains(&fact.kind) {
                signature.facts.push(fact.kind.clone());
            }
        }
        bodies[index] = body.expr;
    }
    bodies
}

/// The `x` and `armour` of `"mitigate(x, armour)"`.
fn argument_names(session: &Session<'_>, formula: &Written) -> Vec<String> {
    let heading = formula.key.as_str().unwrap_or_default().trim();
    let (name, list) = heading
        .split_once('(')
        .map_or((heading, Some("")), |(name, rest)| (name.trim(), rest.strip_suffix(')')));
    let names: Vec<&str> = list
        .filter(|list| !list.trim().is_empty())
        .into_iter()
        .flat_map(|list| list.split(','))
        .map(str::trim)
        .collect();
    let is_name =
        |word: &str| word.starts_with(|c: char| !c.is_ascii_digit()) && word.chars().all(is_word);
    let mut functions =
        Parser::own_functions().chain(session.registry.functions.iter().map(|it| it.name));
    let fault = if list.is_none() || !is_name(name) || !names.iter().all(|it| is_name(it)) {
        "expected a formula's name and arguments, as in \"mitigate(x, armour)\"".to_owned()
    } else if names.len() > FORMULA_ARGUMENTS {
        format!("a formula takes at most {FORMULA_ARGUMENTS} arguments")
    } else if let Some((_, twice)) =
        names.iter().enumerate().find(|&(at, it)| names[..at].contains(it))
    {
        format!("the argument `{twice}` is named twice")
    } else if functions.any(|it| it == name) {
        format!("`{name}` is already a function")
    } else if Parser::own_words().any(|it| it == name) {
        format!("`{name}` already has a meaning in formulas")
    } else {
        return names.into_iter().map(str::to_owned).collect();
    };
    session.report(Diagnostic::error(&formula.key.span, fault));
    names.into_iter().take(FORMULA_ARGUMENTS).map(str::to_owned).collect()
}
