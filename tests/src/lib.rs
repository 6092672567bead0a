//! The manual's Rust examples, as doctests.

macro_rules! pages {
    ($($name:ident: $path:literal,)*) => {$(
        #[cfg(doctest)]
        #[doc = include_str!(concat!("../../", $path))]
        pub struct $name;
    )*};
}

pages! {
    Checking: "docs/checking.md",
    Multiplayer: "docs/multiplayer.md",
    Saves: "docs/saves.md",
    Readme: "README.md",
    Unreal: "docs/unreal.md",
    Concepts: "docs/concepts.md",
    Death: "docs/death.md",
    CustomTypes: "docs/custom-types.md",
    Testing: "docs/testing.md",
    Tutorial: "docs/tutorial.md",
}
