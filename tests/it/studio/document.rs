//! Edits and their history, with no widgets.

use kurbo::Point;
use multiplane::unstable::app::studio::{
    Document, Edit, KeyArt, PaintBoard, Row, Sketch, SketchItem, TablePath, UndoHistory, UnsavedArt,
};
use proptest::prelude::*;
use toml_edit::Value;

use crate::support::{Folder, assert_says, page, quiet_reader, seeded};

const TABLES: &str = r##"# The opening shot.
version = 1
fps = 12   # on twos

[[palette]] # night
frame = 0
colors = { coat = "#802020" }

# She walks in.
[[plane]]
name = "girl"

# Standing.
[[plane.key]]
frame = 0 # at once
art = "a.svg"
seeds = [{ at = [50, 50], color = "coat" }]
hints = [{ from = [20, 20], to = [30, 30] }]

[scope]
glow = 2.0 # dreamy

# Striding.
[[plane.key]]
frame = 12
art = "b.svg"
repeat = "ping-pong"

[[plane]]
name = "hat"
parent = "girl"
lag = 2
key = [ # on her head
  { frame = 0, art = "a.svg" }, # tilted
  { frame = 6, art = "b.svg" }, # straight
]
"##;
const INLINE: &str = "plane = [{ key = [{ frame = 0, art = 'a.svg' }] }] # all in a line\r\nscope.glow = 0\r\n";

fn history(folder: &Folder, text: &str) -> UndoHistory {
    folder.write("a.svg", page("<path d='M20 20H80V80H20Z'/>"));
    folder.write("b.svg", page("<path d='M30 30H70V70H30Z'/>"));
    UndoHistory::new(Document::new(&folder.path("film.toml"), text, Default::default()).unwrap(), quiet_reader())
        .unwrap()
}

fn value(text: &str) -> Value {
    text.parse().unwrap()
}

fn line(y: f64) -> UnsavedArt {
    UnsavedArt::Sketch(
        Sketch::blank([100; 2]).with([SketchItem::line([Point::new(5.0, y), Point::new(95.0, y)], 1.0, [0; 3])]).into(),
    )
}

/// Some of them name what is not there, or would spoil the scene.
fn any_edit() -> impl Strategy<Value = Edit> {
    (0..17, 0..3_usize, 0..3_usize, 0..5_usize, 0..20_u8).prop_map(|(kind, plane, key, row, number)| {
        let (row, frame) =
            ([Row::Observer, Row::Palette, Row::Art(plane), Row::Art(0), Row::Move(plane)][row], f64::from(number));
        match kind {
            0 => Edit::set(TablePath::plane(plane), "depth", i64::from(number)),
            1 => Edit::unset(TablePath::FILM.table("scope"), "glow"),
            2 => Edit::Key { row, frame, name: "position", value: value("[1, 2, 3]") },
            3 => Edit::MoveKey { row, key, frame },
            4 => Edit::CopyKey { row, key, frame },
            5 => Edit::DeleteKey { row, key },
            6 => Edit::SetArt { plane, frame, art: KeyArt::Own(line(frame)) },
            7 => Edit::Redraw { plane, key, art: line(frame) },
            8 => Edit::AddPlane {
                name: "new".into(),
                depth: 5.0,
                art: (key > 0).then(|| KeyArt::Own(UnsavedArt::Board(PaintBoard::blank([9, 9]).into()))),
            },
            9 => Edit::CopyPlane(plane),
            10 => Edit::DeletePlane(plane),
            11 => Edit::RenamePlane { plane, name: format!("it's \"{key}\"") },
            12 => Edit::RenameColour { old: "coat".into(), new: ["cloak", "#123456", "a b"][key].into() },
            13 => Edit::Append {
                place: Row::Art(plane).key(key),
                list: "seeds",
                fields: vec![("at", value("[9, 9]")), ("colour", "#ff0000".into())],
            },
            14 => Edit::Remove { place: Row::Art(plane).key(0), list: "seeds", index: key },
            15 => Edit::set(TablePath::plane(plane).table("ties"), "#000000", "#ffffff"),
            _ => Edit::SetArt { plane, frame, art: KeyArt::File("b.svg".into()) },
        }
    })
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn random_edits_undo_to_the_identical_document_and_redo_again(is_inline: bool, edits in prop::collection::vec((any_edit(), 0..4_u64), 1..40)) {
        let folder = Folder::new();
        let mut history = history(&folder, if is_inline { INLINE } else { TABLES });
        let mut states = vec![history.document().clone()];
        for (edit, more) in &edits {
            // Some are drags, of which each is one step however many edits it makes.
            let outcomes: Vec<_> = (0..=*more).map(|_| if *more == 0 { history.apply(edit) } else { history.amend(7, edit) }).collect();
            history.seal();
            let now = history.document().clone();
            prop_assert!(outcomes[0].is_ok() || states.last() == Some(&now), "{edit:?} was refused, and changed {}", now.text);
            prop_assert!(now.scene().is_ok());
            prop_assert!(!is_inline || !now.text.replace("\r\n", "").contains('\n'));
            states.extend((states.last() != Some(&now)).then_some(now));
        }
        for state in states.iter().rev().skip(1) {
            history.undo().unwrap();
            prop_assert_eq!(history.document(), state);
        }
        prop_assert_eq!((history.can_go()[0], &*history.document().text), (false, if is_inline { INLINE } else { TABLES }));
        for state in &states[1..] {
            history.redo().unwrap();
            prop_assert_eq!((history.document(), history.scene().text.as_ref()), (state, Some(&state.text)));
        }
    }
}

#[test]
fn every_comment_outlasts_edits_round_it() {
    let folder = Folder::new();
    let mut history = history(&folder, TABLES);
    for edit in [
        Edit::set(TablePath::FILM, "fps", 24),
        Edit::set(TablePath::FILM.table("scope"), "glow", 3),
        Edit::set(Row::Palette.key(0).table("colours"), "coat", "#ffffff"),
        Edit::MoveKey { row: Row::Art(0), key: 0, frame: 30.0 },
        Edit::SetArt { plane: 1, frame: 3.0, art: KeyArt::File("a.svg".into()) },
        Edit::DeleteKey { row: Row::Art(1), key: 0 },
        Edit::DeleteKey { row: Row::Art(1), key: 1 },
        Edit::Key { row: Row::Move(0), frame: 4.0, name: "scale", value: 2.into() },
        Edit::Key { row: Row::Observer, frame: 4.0, name: "fov", value: 30.into() },
        Edit::CopyPlane(1),
    ] {
        history.apply(&edit).unwrap();
    }
    let text = &history.document().text;
    let comments = TABLES.lines().filter_map(|line| Some(&line[line.find("# ")?..]));
    assert_says(
        text,
        &Vec::from_iter(comments.chain([
            "fps = 24   # on twos",
            "glow = 3 # dreamy",
            "colors = { coat = \"#ffffff\" }",
        ])),
    );
    assert_says(text, &["# Standing.\n[[plane.key]]\nframe = 30 # at once"]);
    assert_eq!(
        Vec::from_iter(history.scene().planes.iter().map(|plane| (&*plane.name, plane.keys.len()))),
        [("girl", 2), ("hat", 1), ("hat 2", 1)]
    );
}

#[test]
fn keys_stay_lawful_as_they_come_and_go() {
    let folder = Folder::new();
    let mut history = history(&folder, TABLES);
    let repeats = |history: &UndoHistory| {
        Vec::from_iter(history.document().keys(Row::Art(0)).iter().map(|key| key.contains_key("repeat")))
    };
    history.apply(&Edit::CopyKey { row: Row::Art(0), key: 0, frame: 24.0 }).unwrap();
    assert_eq!((repeats(&history), history.scene().planes[0].hints.len()), (vec![false, false, true], 1));
    // A hint belongs to its pair of drawings, and to the lines that it points at.
    for edit in [
        Edit::SetArt { plane: 0, frame: 5.0, art: KeyArt::Own(line(30.0)) },
        Edit::Redraw { plane: 0, key: 1, art: line(90.0) },
    ] {
        history.apply(&edit).unwrap();
        assert!(history.scene().planes[0].hints.is_empty());
        history.undo().unwrap();
    }
    history.apply(&Edit::Redraw { plane: 0, key: 0, art: line(20.0) }).unwrap();
    assert_eq!(
        (history.scene().planes[0].hints.len(), history.document().art_name(0, 2), history.document().art_name(1, 0)),
        (1, Some(":1"), Some("a.svg"))
    );
    assert_says(history.apply(&Edit::MoveKey { row: Row::Art(0), key: 1, frame: 0.0 }).unwrap_err(), &["two keys"]);
    history.apply(&Edit::RenamePlane { plane: 0, name: "woman".into() }).unwrap();
    assert_eq!(history.scene().planes[1].parent, Some(0));
    history.apply(&Edit::RenameColour { old: "coat".into(), new: "#802020".into() }).unwrap();
    assert_says(&history.document().text, &["color = \"#802020\""]);
    history.apply(&Edit::DeletePlane(0)).unwrap();
    assert!(history.scene().planes[0].parent.is_none() && history.document().own.is_empty());
}

/// A setting whose usual value did not parse would have no row in its form.
#[test]
fn every_setting_has_a_usual_value_that_parses() {
    use multiplane::unstable::scene::schema::*;
    let groups = [
        SceneFile::FILM,
        ScopeTable::SCOPE,
        ColourTable::COLOUR,
        PhosphorTable::PHOSPHOR,
        ObserverKey::LENS,
        PaletteKey::PALETTE_KEY,
        PlaneTable::PLACE,
        PlaneTable::DRAWINGS,
        PlaneTable::FOLLOWING,
        PlaneTable::PAINTINGS,
        PlaneTable::MODELS,
        PlaneTable::SIGNALS,
        PlaneTable::FIGURE,
        FountainTable::FOUNTAIN,
        ArtKey::ART_KEY,
        MoveKey::MOVE_KEY,
        BoneTable::BONE,
        PoseKey::POSE_KEY,
        ClipTable::CLIP,
        PlayKey::PLAY_KEY,
        ArtKey::TIMING,
        MoveKey::STANCE,
        MoveKey::PATH,
    ];
    for (key, _, _, usual, _) in groups.concat() {
        assert!(!key.contains('#') && usual.parse::<Value>().is_ok(), "{key} = {usual}");
    }
}
