//! The RON blocks of the README and the manual: a scenario must pass, and content must load.

mod excerpts;
mod reference;

use std::path::{Path, PathBuf};

use gas_core::{Loader, Source};
use gas_scenario::{Detail, Scenario};

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

fn pages() -> Vec<PathBuf> {
    let manual = std::fs::read_dir(root().join("docs")).into_iter().flatten();
    let mut pages: Vec<_> = manual.map(|entry| entry.unwrap().path()).collect();
    pages.retain(|page| page.extension().is_some_and(|it| it == "md"));
    pages.push(root().join("README.md"));
    pages.sort();
    pages
}

/// Each block is padded with blank lines, so that messages give the page's line numbers.
fn ron_blocks(page: &str) -> Vec<String> {
    let (mut blocks, mut lines) = (Vec::new(), page.lines().enumerate());
    while let Some((fence, _)) = lines.find(|(_, line)| line.trim() == "```ron") {
        let body = lines.by_ref().map(|(_, line)| line).take_while(|line| line.trim() != "```");
        blocks.push("\n".repeat(fence + 1) + &body.collect::<Vec<_>>().join("\n"));
    }
    blocks
}

/// What is wrong with a page. A block may use the content blocks above it.
fn mistakes(name: &str, page: &str) -> Vec<String> {
    let bare = Loader::new().module(abilities_death::register);
    let mut so_far = bare.clone();
    let mut check = |block: String| -> Result<(), String> {
        let source = Source::new(name, block);
        let file = source.parse().map_err(|it| format!("{it}\nmark a fragment as ```text"))?;
        if file.field("steps").is_some() {
            // Content that it names and that does not exist is the page's own.
            let own = file.field("content").filter(|it| {
                let beside = |folder| Path::new(name).with_file_name(folder);
                it.items().iter().all(|it| it.as_str().is_some_and(|it| !beside(it).exists()))
            });
            return match own {
                Some(folders) => play(&so_far, &without(&source, folders.span().text())),
                None => play(&bare, &source).or_else(|_| play(&so_far, &source)),
            };
        }
        let added = so_far.clone().source(source.clone());
        let alone = bare.clone().source(source);
        so_far = match added.load() {
            Ok(_) => added,
            Err(mistakes) => alone.load().map(|_| alone).map_err(|_| mistakes.to_string())?,
        };
        Ok(())
    };
    ron_blocks(page).into_iter().filter_map(|block| check(block).err()).collect()
}

fn without(source: &Source, folders: &str) -> Source {
    Source::new(source.name(), source.text().replacen(folders, "[]", 1))
}

fn play(loader: &Loader, source: &Source) -> Result<(), String> {
    let outcome = Scenario::parse(loader, source).map_err(|it| it.to_string())?.run();
    let report = || format!("{}\n{}", outcome.timeline.render(Detail::Story), outcome.failures);
    outcome.passed().then_some(()).ok_or_else(report)
}

#[test]
fn every_ron_block_loads_or_passes() {
    let of =
        |page: &PathBuf| mistakes(&page.to_string_lossy(), &std::fs::read_to_string(page).unwrap());
    let found: Vec<_> = pages().iter().flat_map(of).collect();
    assert!(found.is_empty(), "{}", found.join("\n\n"));
}

#[test]
fn a_wrong_block_is_reported_at_its_line_in_the_page() {
    let page = r#"# Page
```ron
(archetypes: { "Hero": (attribute_sets: ["Vitals"]) })
```
```ron
(content: ["../nowhere"], actors: { "a": (archetype: "Hero") }, steps: [Expect("a.Health == 100")])
```
```ron
(actors: { "a": (archetype: "Hero") }, steps: [Expect("a.Health == 99")])
```
```ron
(effects: { "Burn": (durration: 1) })
```
"#;
    let found = mistakes("page.md", page);
    assert_eq!(found.len(), 2, "{found:?}");
    assert!(found[0].contains("page.md:9:") && found[1].contains("page.md:12:"), "{found:?}");
}
