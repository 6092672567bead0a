//! Puts things after what they depend on.

/// An order of `0..count`, and the circles that were in its way.
pub(super) struct Order {
    pub sorted: Vec<usize>,
    /// Each begins with the item that the last one depends on.
    pub cycles: Vec<Vec<usize>>,
}

/// Depth first, with a stack of its own, as content can chain any number of items.
pub(super) fn dependencies_first(needs: &[Vec<usize>]) -> Order {
    const CYCLES_LISTED: usize = 100;
    #[derive(Clone, Copy, PartialEq)]
    enum Mark {
        New,
        OnPath(usize),
        Done,
    }
    let mut marks = vec![Mark::New; needs.len()];
    let mut order = Order { sorted: Vec::with_capacity(needs.len()), cycles: Vec::new() };
    let mut path: Vec<(usize, std::slice::Iter<'_, usize>)> = Vec::new();
    for root in 0..needs.len() {
        let mut next = Some(root);
        loop {
            match next.and_then(|item| Some((item, *marks.get(item)?))) {
                Some((item, Mark::New)) => {
                    marks[item] = Mark::OnPath(path.len());
                    path.push((item, needs[item].iter()));
                }
                Some((_, Mark::OnPath(start))) if order.cycles.len() < CYCLES_LISTED => {
                    order.cycles.push(path[start..].iter().map(|step| step.0).collect());
                }
                _ => {}
            }
            let Some((item, rest)) = path.last_mut() else { break };
            next = rest.next().copied();
            if next.is_none() {
                marks[*item] = Mark::Done;
                order.sorted.push(*item);
                path.pop();
            }
        }
    }
    order
}

/// "A → B → A", shortened when long.
pub(super) fn describe_cycle<'a>(cycle: &[usize], name: impl Fn(usize) -> &'a str) -> String {
    const SHOWN: usize = 12;
    let shown = cycle.iter().take(SHOWN).map(|&item| name(item));
    let elided = (cycle.len() > SHOWN).then_some("…");
    shown.chain(elided).chain(cycle.first().map(|&item| name(item))).collect::<Vec<_>>().join(" → ")
}
