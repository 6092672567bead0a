//! The compact form: a stream of values in which each short word is spelled only once.

use std::collections::HashMap;
use std::convert::Infallible;

use serde::{Deserialize, Serialize};

use super::{Append, Plain, Token, Word};

/// Longer texts are spelled each time, so that a small file cannot stand for a huge value.
const LONGEST_KEPT: usize = 96;

#[derive(Serialize, Deserialize)]
enum Spelling<'a> {
    New(&'a str),
    Known(u32),
}

/// Writes values one after another. Only a [`Decoder`] that has read the earlier ones can read the next.
#[derive(Debug, Default)]
pub struct Encoder {
    known: HashMap<Word, u32, foldhash::fast::RandomState>,
}

impl Encoder {
    /// Adds a value to `out`.
    pub fn encode(&mut self, plain: &Plain, out: &mut Vec<u8>) {
        // Writing these types to memory cannot fail. It is a sequence, with no list made for it.
        let mut writer = postcard::Serializer { output: Append(out) };
        let _ = plain.0.len().serialize(&mut writer);
        for token in &plain.0 {
            let Ok(token) = token.try_map(|word| Ok::<_, Infallible>(self.spell(word)));
            let _ = token.serialize(&mut writer);
        }
    }

    /// How many words it has learnt. A decoder may skip a value that has added none.
    pub fn words(&self) -> usize {
        self.known.len()
    }

    #[inline]
    fn spell<'a>(&mut self, word: &'a Word) -> Spelling<'a> {
        if let Some(&number) = self.known.get(word) {
            return Spelling::Known(number);
        } else if word.len() <= LONGEST_KEPT {
            self.known.insert(word.clone(), self.known.len() as u32);
        }
        Spelling::New(word)
    }
}

/// Reads what an [`Encoder`] wrote.
#[derive(Debug, Default)]
pub struct Decoder {
    known: Vec<Word>,
}

/// Why bytes are not a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Undecodable {
    /// They end in the middle of it.
    #[error("it is cut short")]
    CutShort,
    /// No encoder wrote them.
    #[error("it is damaged")]
    Damaged,
}

impl Decoder {
    /// Takes one value off the front of `bytes`.
    pub fn decode(&mut self, bytes: &mut &[u8]) -> Result<Plain, Undecodable> {
        let (tokens, rest): (Vec<Token<Spelling<'_>>>, _) = postcard::take_from_bytes(bytes)
            .map_err(|error| match error {
                postcard::Error::DeserializeUnexpectedEnd => Undecodable::CutShort,
                _ => Undecodable::Damaged,
            })?;
        *bytes = rest;
        let mut plain = Vec::with_capacity(tokens.len());
        for token in &tokens {
            plain.push(token.try_map(|spelling| self.word(spelling))?);
        }
        Ok(Plain(plain))
    }

    #[inline]
    fn word(&mut self, spelling: &Spelling<'_>) -> Result<Word, Undecodable> {
        match *spelling {
            Spelling::Known(number) => {
                self.known.get(number as usize).cloned().ok_or(Undecodable::Damaged)
            }
            Spelling::New(word) => {
                self.known.extend((word.len() <= LONGEST_KEPT).then(|| Word::new(word)));
                Ok(Word::new(word))
            }
        }
    }
}
