//! `extends`: each definition is laid over its parent before anything is typed.

use super::catalog::Written;
use super::order::{dependencies_first, describe_cycle};
use crate::library::Kind;
use crate::limits;
use crate::read::Session;
use crate::text::{Diagnostic, Node};

/// Each definition's whole body, with the id of the one that it extends.
pub(super) fn inherit(
    session: &Session<'_>,
    kind: Kind,
    written: &[Written],
) -> Vec<(Node, Option<u32>)> {
    let parent_of = |definition: &Written| {
        let parent = definition.body.field("extends")?;
        let name = session.read::<String>(parent).filter(|_| parent.as_str().is_some())?;
        Some(session.resolve(kind, &name, &parent.span)).filter(|&id| (id as usize) < written.len())
    };
    let parents: Vec<Option<u32>> = written.iter().map(parent_of).collect();
    session.take_facts();
    let order = dependencies_first(&Vec::from_iter(
        parents.iter().map(|it| Vec::from_iter(it.map(|id| id as usize))),
    ));
    let place = |index: usize| &written[index].body.nearest(&["extends"]).span;
    for cycle in &order.cycles {
        let names = describe_cycle(cycle, |index| written[index].key.as_str().unwrap_or_default());
        session.report(Diagnostic::error(
            place(cycle[0]),
            format!("`extends` goes in a cycle: {names}"),
        ));
    }

    let mut bodies: Vec<Node> = written.iter().map(|it| it.body.without("extends")).collect();
    let mut depths = vec![0; written.len()];
    for index in order.sorted {
        let Some(parent) = parents[index].map(|id| id as usize) else { continue };
        depths[index] = depths[parent] + 1;
        if depths[index] == limits::EXTENDS_DEPTH {
            let message = format!(
                "this chain of `extends` is longer than the limit of {}",
                limits::EXTENDS_DEPTH
            );
            session.report(Diagnostic::error(place(index), message));
        } else if depths[index] < limits::EXTENDS_DEPTH {
            bodies[index] = bodies[index].over(&bodies[parent]);
        }
    }
    bodies.into_iter().zip(parents).collect()
}
