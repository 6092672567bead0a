//! Once a world's buffers have grown to its load, a tick allocates nothing.

use gas_benches::table::{Row, rows};

fn allocations(name: &str) -> u64 {
    let row = rows().into_iter().find(|row| row.name == name).unwrap();
    let row = Row { actors: 100, ..row };
    let mut workload = row.warmed_up(row.ours);
    // In a battle, it takes minutes until each actor has been through all that can happen to it.
    (0..if name == "battle" { 600 * row.cycle } else { 0 }).for_each(|_| _ = workload.tick());
    let heap = allocation_counter::measure(|| (0..2 * row.cycle).for_each(|_| _ = workload.tick()));
    workload.check();
    heap.count_total
}

macro_rules! allocate_nothing {
    ($($workload:ident),*) => {$(
        #[test]
        fn $workload() {
            assert_eq!(allocations(stringify!($workload)), 0);
        }
    )*};
}

allocate_nothing!(
    idle,
    periodic,
    periodic_dense,
    churn,
    instant,
    activate,
    has_tag,
    tag_query,
    full_activation,
    battle,
    hud,
    clone_from
);
