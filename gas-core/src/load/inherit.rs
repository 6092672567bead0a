//! `extends`: each definition is laid over its parent before anything is typed.

use super::catalog::Written;
use super::order::{dependencies_first, describe_cycle};
use crate::library::Kind;
use crate::limits;
use crate::read::Session;
use crate::text::{Diagnostic, Name, Node, Source};

/// A definition with what it inherits.
pub(super) struct Heir {
    pub body: Node,
    pub parent: Option<u32>,
    /// Whether a mistake keeps it from inheriting all that it should.
    pub cut_off: bool,
}

pub(super) fn inherit(session: &Session<'_>, kind: Kind, written: &[Written]) -> Vec<Heir> {
    let parent_of = |definition: &Written| {
        let parent = sole_field(session, &definition.body, "extends")?;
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

    let heir = |(definition, parent): (&Written, _)| Heir {
        body: definition.body.without("extends"),
        parent,
        cut_off: definition.body.field("extends").is_some(),
    };
    let mut heirs: Vec<Heir> = written.iter().zip(parents).map(heir).collect();
    let mut depths = vec![0; written.len()];
    let base = Name(Source::new("", "base").span(0..4));
    for index in order.sorted {
        let Some(parent) = heirs[index].parent.map(|id| id as usize) else { continue };
        depths[index] = depths[parent] + 1;
        if depths[index] == limits::EXTENDS_DEPTH {
            let message = format!(
                "this chain of `extends` is longer than the limit of {}",
                limits::EXTENDS_DEPTH
            );
            session.report(Diagnostic::error(place(index), message));
        } else if depths[index] < limits::EXTENDS_DEPTH {
            let inherited = &heirs[parent].body;
            // An attribute can be written as its base alone.
            let spelled_out = (kind == Kind::Attribute && !inherited.is_struct())
                .then(|| inherited.with_fields(None, [(base.clone(), inherited.clone())].into()));
            heirs[index].body = heirs[index].body.over(spelled_out.as_ref().unwrap_or(inherited));
            heirs[index].cut_off = heirs[parent].cut_off;
        }
    }
    heirs
}

/// A field that the loader reads itself, and so must see is not given twice.
pub(super) fn sole_field<'a>(
    session: &Session<'_>,
    body: &'a Node,
    name: &str,
) -> Option<&'a Node> {
    let mut given = body.fields().iter().filter(|(field, _)| field.as_str() == name);
    let (first, value) = given.next()?;
    given.for_each(|(again, _)| session.report(Diagnostic::repeated(name, &again.0, &first.0)));
    Some(value)
}
