//! Memory that one actor no longer needs, for whichever needs some next.

use crate::list::push_with;

/// Past this many, memory is not passed on. Rollbacks would otherwise pile it up.
const KEPT: usize = 64;

/// Lists that have run empty.
///
/// Most activations end at once. Passing their memory on keeps it in the processor's cache, and
/// leaves an actor at rest with none.
#[derive(Debug)]
pub(crate) struct SpareLists<T>(Vec<Vec<T>>);

impl<T> SpareLists<T> {
    /// An empty list, most often with memory.
    #[inline(always)]
    pub fn take(&mut self) -> Vec<T> {
        self.0.pop().unwrap_or_else(|| Vec::with_capacity(1))
    }

    /// Empties a list, and keeps its memory.
    #[inline(always)]
    pub fn give(&mut self, mut list: Vec<T>) {
        list.clear();
        if self.0.len() < KEPT {
            push_with(&mut self.0, || list);
        }
    }

    /// Moves the items of a list that was [taken](Self::take) to the end of another.
    #[inline(always)]
    pub fn append(&mut self, list: &mut Vec<T>, mut taken: Vec<T>) {
        if list.capacity() == 0 {
            *list = taken;
        } else {
            list.append(&mut taken);
            self.give(taken);
        }
    }

    /// As [`push_with`], in spare memory if the list has none.
    #[inline(always)]
    pub fn push_with(&mut self, list: &mut Vec<T>, make: impl FnOnce() -> T) {
        if list.capacity() == 0 {
            *list = self.take();
        }
        push_with(list, make);
    }

    /// As `remove`, but the value is dropped where it is.
    #[inline(always)]
    pub fn remove(&mut self, list: &mut Vec<T>, at: usize) {
        if at + 1 < list.len() {
            return drop(list.remove(at));
        }
        list.truncate(at);
        if at == 0 && self.0.len() < KEPT {
            push_with(&mut self.0, || std::mem::take(list));
        }
    }
}

impl<T> Default for SpareLists<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

/// Boxes whose values are no longer needed.
#[derive(Debug)]
pub(crate) struct SpareBoxes<T>(Vec<Box<T>>);

impl<T> SpareBoxes<T> {
    pub fn boxed(&mut self, value: T) -> Box<T> {
        let Some(mut spare) = self.0.pop() else { return Box::new(value) };
        *spare = value;
        spare
    }

    pub fn recycle(&mut self, spent: Option<Box<T>>) {
        self.0.extend(spent.filter(|_| self.0.len() < KEPT));
    }
}

impl<T> Default for SpareBoxes<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}
