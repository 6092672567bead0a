use crate::gas;

/// The RON on one line, and the warnings. What is imported must also pass `gas check`.
#[track_caller]
fn import<T: AsRef<[u8]>>(files: &[(&str, T)]) -> (String, String) {
    let names = files.iter().map(|it| it.0);
    let ran = gas(&Vec::from_iter(["import"].into_iter().chain(names)), files);
    assert_eq!(ran.code, 0, "{}", ran.err);
    assert_eq!(gas(&["check", "out.ron"], &[("out.ron", &ran.out)]).code, 0);
    (ran.out.lines().map(str::trim).collect::<Vec<_>>().join(" "), ran.err)
}

#[track_caller]
fn refuses(name: &str, text: &str, says: &[&str]) {
    let ran = gas(&["import", name], &[(name, text)]);
    assert_eq!((ran.code, ran.out.as_str()), (2, ""));
    assert!(says.iter().all(|it| ran.err.contains(it)), "{}", ran.err);
}

#[test]
fn both_dialects_of_tag_list_import_with_their_comments() {
    let settings = r#";METADATA=(Diff=true)
        [/Script/GameplayTags.GameplayTagsSettings]
        +GameplayTagList=(Tag="Spell.Ice Wall",DevComment="Can\'t pass (\"ever\"), friend")
        +gameplaytaglist = ( tag = 法术.3连击 ) ; typed by hand"#;
    let list = "\u{feff}[/Script/GameplayTags.GameplayTagsList]\r\n\
        GameplayTagList=(Tag=\"A\",DevComment=\"\")\r\nRestrictedGameplayTagList=(Tag=\"B\")\r\n";
    let (ron, warnings) = import(&[("Default.ini", settings), ("List.INI", list)]);
    let tags = r#""Spell.Ice Wall", // Can't pass ("ever"), friend "法术.3连击", "A", "B","#;
    assert_eq!(ron, format!("( tags: [ {tags} ], )"));
    assert_eq!(warnings, "4 tags, 0 redirects, 0 curves, 0 warnings\n");
}

#[test]
fn a_list_in_utf16_imports() {
    let text = "\u{feff}+GameplayTagList=(Tag=\"É\")".encode_utf16().flat_map(u16::to_le_bytes);
    assert_eq!(import(&[("a.ini", Vec::from_iter(text))]).0, r#"( tags: [ "É", ], )"#);
}

#[test]
fn later_lines_can_clear_and_remove_tags() {
    let text = "+GameplayTagList=(Tag=A)\n!GameplayTagList=ClearArray\n+GameplayTagList=(Tag=B)\n\
        +GameplayTagList=(Tag=C)\n-GameplayTagList=(Tag=b)\n-GameplayTagList=(Tag=C)\n\
        .GameplayTagList=(Tag=C)";
    assert_eq!(import(&[("a.ini", text)]).0, r#"( tags: [ "C", ], )"#);
}

#[test]
fn redirects_import_in_chains_and_always_lead_to_a_tag() {
    let pairs =
        [("A", "B"), ("B", "C"), ("Old", "Native"), ("X", "Y"), ("Y", "X"), ("C", "Native")];
    let line = |(old, new)| format!("+GameplayTagRedirects=(OldTagName={old},NewTagName={new})\n");
    let (ron, warnings) =
        import(&[("a.ini", pairs.map(line).concat() + "+GameplayTagList=(Tag=C)")]);
    let tags = r#"tags: [ "C", "Native", // The end of a redirect. ],"#;
    assert_eq!(
        ron,
        format!(r#"( {tags} redirects: {{ "A": "B", "B": "C", "Old": "Native", }}, )"#)
    );
    assert!(warnings.contains("no file declares `Native`"), "{warnings}");
    assert_eq!(warnings.matches("this redirect is left out").count(), 3, "{warnings}");
}

#[test]
fn whatever_is_left_out_is_reported_with_its_place() {
    let text = "FastReplication=True\n+GameplayTagTableList=/Game/Tags.Tags\n\
        +GameplayTagList=(Tag=\"A..B\")\n+GameplayTagList=(Tag=A,bNew=True)";
    let (ron, warnings) = import(&[("a.ini", text)]);
    assert_eq!(ron, r#"( tags: [ "A", ], )"#);
    for says in ["FastReplication, bNew", "binary asset", "a.ini:2:23", "every dot", "a.ini:3:23"] {
        assert!(warnings.contains(says), "{warnings}");
    }
}

#[test]
fn every_broken_line_of_a_list_is_an_error() {
    let text = "+GameplayTagList=(Tag=\"A)\n+GameplayTagList(Tag=B)\n+GameplayTagList=(Tog=C)\nD";
    refuses("a.ini", text, &["a.ini:1:23", "a.ini:2:1", "`Tag` is missing", "a.ini:4:1"]);
    refuses("a.ini", "[Audio]\nVolume=1", &["no tags or curves in a.ini"]);
    refuses("a.uasset", "", &["export the asset"]);
}

const CURVES: &str = r#"( curves: { "Ice.Damage": [(1, 4), (2.5, -0.25)], }, )"#;

#[test]
fn a_curve_table_imports_however_it_was_saved() {
    for (name, text) in [
        ("a.csv", "---,1,2.5\nIce.Damage,4,-0.25"),
        ("a.csv", "\u{feff}\"Name\",\"1.0\",\"2.5\"\r\n\r\n\"Ice.Damage\", 4.000 ,−.25,,\r\n"),
        ("a.csv", "sep=;\n---;1;2,5\nIce.Damage;4;-0,25\n;;"),
        ("a.csv", ",Frost,,\n,,,\n,,1,2.5\n,Ice.Damage,4,-0.25"),
        ("a.txt", "---\t2.5\t1\nIce.Damage\t-0.25\t4"),
        ("a.json", r#"[{ "2.5": -0.25, "Name": "Ice.Damage", "1": "4" }]"#),
        ("a.json", r#"{ "Name": "Ice.Damage", "1": 4, "2.5": -25e-2 }"#),
    ] {
        assert_eq!(import(&[(name, text)]).0, CURVES, "{text}");
    }
}

#[test]
fn a_missing_value_is_reported() {
    for file in [
        ("a.csv", "---,1,2,2.5\nIce.Damage,4,,-0.25"),
        ("a.json", r#"[{ "Name": "Ice.Damage", "1": 4, "2": null, "2.5": -0.25 }]"#),
    ] {
        let (ron, warnings) = import(&[file]);
        assert!(ron == CURVES && warnings.contains("point at 2 is left out"), "{ron} {warnings}");
    }
}

#[test]
fn a_table_that_could_be_misread_is_refused() {
    refuses("a.csv", "---,1,2\nA,1,NaN\nB,1,2,3", &["`NaN`", "a.csv:2:5", "no level", "a.csv:3:7"]);
    refuses("a.csv", "A,1,2\nB,3,4", &["start it with `---`"]);
    refuses("a.csv", "---;1\nA;1,250", &["no thousands separator"]);
    refuses("a.csv", "---;1;2\nA;0,5;1.250", &["found `1.250`"]);
    refuses("a.csv", "---,1,1.0\nA,1,2\nA,1,2", &["level 1 is given twice", "defined twice"]);
    refuses("a.csv", "---,Price\nSword,5", &["expected a level, found `Price`"]);
    refuses("a.csv", "only\nwords", &["there is no table"]);
    refuses("a.json", "[\n{ \"Name\": \"A\", }]", &["not valid JSON", "a.json:2:16"]);
    refuses("a.json", r#"[5, { "Name": "A", "1": 1, "1": 2 }]"#, &["expected a row", "twice"]);
}

#[test]
fn an_exported_tag_table_imports_and_its_text_stays_text() {
    let (ron, _) = import(&[
        ("a.csv", "---,Tag,DevComment\nRow,Ground.Mud,\"Wet,\n\"\"Extra\"\",\""),
        ("b.json", r#"[{ "Name": "Row", "Tag": "Back\\slash", "DevComment": "" }]"#),
    ]);
    assert_eq!(ron, r#"( tags: [ "Ground.Mud", // Wet, "Extra", "Back\\slash", ], )"#);
}
