use std::collections::HashMap;
use std::sync::Arc;

use gas_tags::TagRegistry;

use super::Kind;

/// Names and their dense ids.
#[derive(Clone, Debug, Default)]
pub(crate) struct NameTable {
    names: Vec<Arc<str>>,
    ids: HashMap<Arc<str>, u32>,
}

impl NameTable {
    /// The name's id, which is the next one when the name is new.
    pub fn intern(&mut self, name: &str) -> u32 {
        self.find(name).unwrap_or_else(|| {
            let (id, name) = (self.len(), Arc::<str>::from(name));
            self.names.push(name.clone());
            self.ids.insert(name, id);
            id
        })
    }

    /// Lets an old name find an id.
    pub fn alias(&mut self, old: &str, id: u32) {
        self.ids.insert(old.into(), id);
    }

    pub fn find(&self, name: &str) -> Option<u32> {
        self.ids.get(name).copied()
    }

    pub fn name(&self, id: u32) -> Option<&str> {
        self.names.get(id as usize).map(|name| &**name)
    }

    pub fn len(&self) -> u32 {
        self.names.len() as u32
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(|name| &**name)
    }
}

/// Every name in a library.
#[derive(Clone, Debug, Default)]
pub(crate) struct Names {
    pub tags: TagRegistry,
    tables: [NameTable; Kind::ALL.len()],
}

impl Names {
    pub fn table(&self, kind: Kind) -> &NameTable {
        &self.tables[kind as usize]
    }

    pub fn table_mut(&mut self, kind: Kind) -> &mut NameTable {
        &mut self.tables[kind as usize]
    }

    pub fn find(&self, kind: Kind, name: &str) -> Option<u32> {
        self.table(kind).find(name)
    }
}
