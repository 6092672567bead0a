//! A block under `<!-- from PATH -->` quotes that file, one paragraph at a time.

use std::fs::read_to_string;

use crate::{pages, root};

fn words(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn every_excerpt_is_still_in_its_file() {
    let mut quoted = 0;
    for page in pages() {
        let text = read_to_string(&page).unwrap().replace("\r\n", "\n");
        for marked in text.split("<!-- from ").skip(1) {
            let (path, rest) = marked.split_once(" -->\n```").unwrap();
            let (block, _) = rest.split_once('\n').unwrap().1.split_once("\n```").unwrap();
            let file = words(&read_to_string(root().join(path)).unwrap());
            for paragraph in block.split("\n\n") {
                assert!(
                    file.contains(&words(paragraph)),
                    "{page:?}: {path} no longer has\n{paragraph}"
                );
            }
            quoted += 1;
        }
    }
    assert!(quoted > 0);
}
