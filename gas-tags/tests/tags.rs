//! Tags through the public API.

use gas_tags::{HasTags, Tag, TagCounts, TagError, TagQuery, TagRegistry, TagSet};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn registry(names: &[&str]) -> TagRegistry {
    let mut builder = TagRegistry::builder();
    names.iter().for_each(|name| builder.declare(name).unwrap());
    builder.build()
}

fn names(registry: &TagRegistry) -> Vec<&str> {
    registry.iter().map(|(_, name)| name).collect()
}

#[test]
fn declaring_a_tag_declares_its_parents_in_any_order_and_case() {
    let expected = ["A", "A.B", "A.B.c", "A b", "A-b"];
    assert_eq!(names(&registry(&["a.b.c", "A-b", "A b", "A.B"])), expected);
    assert_eq!(names(&registry(&["A.B", "A b", "A-b", "a.b.c"])), expected);
}

#[test]
fn any_script_and_spaces_around_dots_resolve() {
    let tags = registry(&["技能. 主动技能", "Λόγος.2 Fast"]);
    assert_eq!(tags.name(tags.get("技能.主动技能").unwrap()), Some("技能.主动技能"));
    assert_eq!(tags.name(tags.get("ΛΌΓΟΣ.2 fast").unwrap()), Some("Λόγος.2 Fast"));
    assert_eq!(tags.get(".技能"), None);
}

#[test]
fn malformed_names_are_refused() {
    let mut builder = TagRegistry::builder();
    for name in ["", "A..B", ".A", "A. "] {
        assert_eq!(builder.declare(name), Err(TagError::EmptySegment), "{name:?}");
    }
    assert_eq!(builder.declare("A,B"), Err(TagError::Character(',')));
    assert_eq!(builder.declare(&["A"; 33].join(".")), Err(TagError::TooDeep));
    assert_eq!(builder.build().iter().len(), 0);
}

#[test]
fn redirects_follow_chains_and_report_the_broken_ones() {
    let mut tags = registry(&["New", "Kept"]);
    let pairs = [("Oldest", "old"), ("Old", "New"), ("X", "Y"), ("Y", "X"), ("Kept", "New")];
    let faults = tags.redirect(&pairs);
    let expected = [(2, TagError::Dangling), (3, TagError::Dangling), (4, TagError::StillInUse)];
    assert_eq!(faults, expected);
    assert_eq!(tags.name(tags.get("oldest").unwrap()), Some("New"));
    assert_eq!(tags.name(tags.get("Kept").unwrap()), Some("Kept"));
}

#[test]
fn a_child_satisfies_its_parent_and_never_the_reverse() {
    let tags = registry(&["A.B.C", "AB"]);
    let [a, b, c, other] = ["A", "A.B", "A.B.C", "AB"].map(|name| tags.get(name).unwrap());
    let held = TagSet::from_iter([b]);
    assert_eq!([a, b, c, other].map(|tag| held.has(tag)), [true, true, false, false]);
    assert_eq!([a, b].map(|tag| held.has_exact(tag)), [false, true]);
}

#[test]
fn queries_nest_and_treat_nothing_as_documented() {
    let tags = registry(&["A.B", "C", "D"]);
    let [a, b, c, d] = ["A", "A.B", "C", "D"].map(|name| tags.get(name).unwrap());
    let held = TagSet::from_iter([b, c]);
    assert!(!TagQuery::any([]).matches(&held) && !held.has_any(&TagSet::new()));
    assert!(TagQuery::all([]).matches(&held) && held.has_all(&TagSet::new()));
    let either = TagQuery::Any(vec![TagQuery::HasExact(a), TagQuery::all([a, c])]);
    let query = TagQuery::All(vec![either, TagQuery::none([d])]);
    assert!(query.matches(&held));
    assert!(!query.matches(&TagSet::from_iter([b])));
    assert!(!query.matches(&TagSet::from_iter([b, c, d])));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..Default::default() })]

    #[test]
    fn counts_and_crossings_agree_with_a_list_of_names(
        changes in prop::collection::vec((any::<bool>(), 0..155u32), 0..80),
    ) {
        let leaves: Vec<_> = (0..125).map(|n| format!("{}.{}.{}", n / 25, n / 5 % 5, n % 5)).collect();
        let tags = registry(&leaves.iter().map(String::as_str).collect::<Vec<_>>());
        let count = |model: &[Tag], name: &str| {
            model.iter().filter(|&&held| tags.name(held).unwrap().starts_with(name)).count() as u32
        };
        let (mut counts, mut model) = (TagCounts::default(), Vec::new());
        for (add, index) in changes {
            let before = model.clone();
            let mut crossed = Vec::new();
            if add || model.is_empty() {
                let tag = tags.by_index(index).unwrap();
                counts.add(tag, &tags, |tag| crossed.push(tag));
                model.push(tag);
            } else {
                let tag = model.remove(index as usize % model.len());
                prop_assert!(counts.remove(tag, &tags, |tag| crossed.push(tag)));
            }
            for (tag, name) in tags.iter() {
                let now = count(&model, name);
                prop_assert_eq!(counts.count(tag), now);
                prop_assert_eq!(counts.has(tag), now > 0);
                prop_assert_eq!(crossed.contains(&tag), (now > 0) != (count(&before, name) > 0));
            }
        }
    }
}
