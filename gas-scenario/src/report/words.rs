use std::collections::HashMap;

use serde::{Serialize, Serializer};

/// A text's place in [`Words`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub(super) struct Word(usize);

/// Every text of a page, once. A match repeats itself.
#[derive(Debug, Default)]
pub(super) struct Words(HashMap<String, Word>);

impl Words {
    pub fn of(&mut self, text: &str) -> Word {
        self.0.get(text).copied().unwrap_or_else(|| {
            let word = Word(self.0.len());
            self.0.insert(text.to_owned(), word);
            word
        })
    }
}

impl Serialize for Words {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut texts = vec![""; self.0.len()];
        self.0.iter().for_each(|(text, word)| texts[word.0] = text);
        texts.serialize(serializer)
    }
}
