//! Once a world's buffers have grown to its load, a tick allocates nothing.

use gas_benches::table::{Row, rows};

fn allocations(name: &str, extra_warm_up_cycles: u32, counted_cycles: u32) -> u64 {
    let row = rows().into_iter().find(|row| row.name == name).unwrap();
    let row = Row { actors: 100, ..row };
    let mut workload = row.warmed_up(row.ours);
    (0..extra_warm_up_cycles * row.cycle).for_each(|_| _ = workload.tick());
    let heap = allocation_counter::measure(|| {
        (0..counted_cycles * row.cycle).for_each(|_| _ = workload.tick())
    });
    workload.check();
    heap.count_total
}

macro_rules! allocate_nothing {
    ($($workload:ident),*) => {$(
        #[test]
        fn $workload() {
            assert_eq!(allocations(stringify!($workload), 0, 2), 0);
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
    hud,
    clone_from
);

/// Its lists grow until each actor has been through all that can happen to it, which takes minutes.
#[test]
fn battle() {
    assert_eq!(allocations("battle", 600, 32), 0);
}
