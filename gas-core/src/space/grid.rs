//! A hashed grid of avatars. It is an index: it can be rebuilt, and its order decides nothing.

use std::ops::ControlFlow;

use super::Vec3;
use crate::ActorId;
use crate::list::make_room;

/// The side of a cell, in metres.
const CELL: f64 = 8.0;

/// Index 0 belongs to no actor, so it can end a list.
const END: u32 = 0;

type Cell = [i32; 3];

/// Lists are linked through one array, so moving allocates nothing and copying is one `memcpy`.
#[derive(Debug, Default)]
pub(crate) struct Grid {
    heads: Vec<u32>,
    /// By actor index.
    links: Vec<Link>,
}

crate::world::clone_in_place!(Grid { heads, links });

#[derive(Clone, Copy, Debug, Default)]
struct Link {
    actor: Option<ActorId>,
    position: Vec3,
    cell: Cell,
    previous: u32,
    next: u32,
}

#[inline]
fn cell_of(point: Vec3) -> Cell {
    let floor =
        |value: f64| (value as i32).saturating_sub((f64::from(value as i32) > value).into());
    [point.x, point.y, point.z].map(|it| floor(it / CELL + 0.5))
}

impl Grid {
    /// Adds an avatar, or moves it.
    pub fn place(&mut self, actor: ActorId, position: Vec3) {
        let index = actor.index();
        if self.links.len() <= index {
            make_room(&mut self.links);
            self.links.resize(index + 1, Link::default());
        }
        if self.heads.len() < self.links.len() {
            self.heads = vec![END; (2 * self.links.len()).next_power_of_two()];
            (0..self.links.len()).for_each(|index| self.link(index));
        }
        let (link, cell) = (&mut self.links[index], cell_of(position));
        if link.actor == Some(actor) && link.cell == cell {
            link.position = position;
        } else {
            self.remove(actor);
            self.links[index] =
                Link { actor: Some(actor), position, cell, previous: END, next: END };
            self.link(index);
        }
    }

    /// Asks the processor for what a query around an actor reads first.
    #[inline(always)]
    pub fn preload(&self, actor: ActorId) {
        self.links.get(actor.index()).into_iter().for_each(|link| crate::actor::fetch(link, 2));
    }

    pub fn remove(&mut self, actor: ActorId) {
        let Some(link) = self.links.get_mut(actor.index()).filter(|link| link.actor.is_some())
        else {
            return;
        };
        let Link { cell, previous, next, .. } = std::mem::take(link);
        let bucket = self.bucket(cell);
        match previous {
            END => self.heads[bucket] = next,
            _ => self.links[previous as usize].next = next,
        }
        self.links[next as usize].previous = previous;
    }

    /// Visits each avatar that may be within `radius`, once, until `visit` breaks.
    pub fn candidates(
        &self,
        centre: Vec3,
        radius: f64,
        mut visit: impl FnMut(ActorId, Vec3) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let reach = Vec3::new(radius, radius, radius);
        let (low, high) = (cell_of(centre - reach), cell_of(centre + reach));
        let cells: f64 = (0..3)
            .map(|axis| (f64::from(high[axis]) - f64::from(low[axis]) + 1.0).max(1.0))
            .product();
        let mut offer = |link: &Link| match link.actor {
            Some(actor) => visit(actor, link.position),
            None => ControlFlow::Continue(()),
        };
        if cells >= self.links.len() as f64 {
            return self.links.iter().try_for_each(offer);
        }
        for x in low[0]..=high[0] {
            for y in low[1]..=high[1] {
                for z in low[2]..=high[2] {
                    let mut index = self.heads[self.bucket([x, y, z])];
                    while index != END {
                        let link = &self.links[index as usize];
                        if link.cell == [x, y, z] {
                            offer(link)?;
                        }
                        index = link.next;
                    }
                }
            }
        }
        ControlFlow::Continue(())
    }

    fn link(&mut self, index: usize) {
        if self.links[index].actor.is_some() {
            let bucket = self.bucket(self.links[index].cell);
            let next = std::mem::replace(&mut self.heads[bucket], index as u32);
            (self.links[index].previous, self.links[index].next) = (END, next);
            self.links[next as usize].previous = index as u32;
        }
    }

    fn bucket(&self, cell: Cell) -> usize {
        let mixed = cell.iter().fold(0u64, |hash, &it| {
            (hash.rotate_left(21) ^ u64::from(it as u32)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        });
        (mixed >> 32) as usize & (self.heads.len() - 1)
    }
}
