//! Text as a plane's art.

use glam::DVec2;
use multiplane::unstable::formats::polylines::OutputLine;

use crate::support::{Folder, assert_at, assert_near, assert_says, lines};

fn scene(settings: &str, art: &str) -> String {
    format!("[[plane]]\n{settings}\nkey = [{{ frame = 0, art = \"text:{art}\" }}]")
}

fn set(settings: &str, art: &str) -> Vec<OutputLine> {
    lines(&Folder::new().scene(&scene(settings, art)).unwrap(), 0)
}

fn corners(lines: &[OutputLine]) -> [DVec2; 2] {
    [DVec2::min, DVec2::max].map(|pick| lines.iter().flat_map(|line| &line.points).copied().reduce(pick).unwrap())
}

#[test]
fn single_stroke_text_has_its_stated_height_place_and_alignment() {
    let title = set("letter_height = 210\ntext_at = [500, 300]", "HIH");
    let [low, high] = corners(&title);
    assert_eq!(title.len(), 7);
    assert_at(low.midpoint(high), [500.0, 300.0], 0.1);
    assert_near(high.y - low.y, 210.0, 0.1);
    let [low, high] = corners(&set("letter_height = 100\nalign = 'left'", "H\\nHH"));
    assert!((960.0..990.0).contains(&low.x) && (high.y - low.y - 265.0).abs() < 0.1, "{low} {high}");
    assert!(set("", "Ünï").len() > set("", "Uni").len());
}

#[test]
fn an_outline_font_is_drawn_as_closed_lines_and_the_words_stay_words() {
    let letter = set("font = 'Hack'", "O");
    assert!(
        letter.len() == 2 && letter.iter().all(|line| line.points[0].distance(*line.points.last().unwrap()) < 0.01)
    );
    assert_near(corners(&letter)[1].y - corners(&letter)[0].y, 135.0, 10.0);
    assert_eq!(set("font = 'Hack'", "</text>").len(), 8);
}

#[test]
fn one_word_is_inbetweened_into_another() {
    let keys = "[[plane]]\nkey = [{ frame = 0, art = 'text:I', ease = 'linear' }, { frame = 10, art = 'text:/' }]";
    let scene = Folder::new().scene(keys).unwrap();
    let widths = [0, 5, 10].map(|frame| corners(&lines(&scene, frame))).map(|[low, high]| high.x - low.x);
    assert!(widths[0] < 1.0 && (0.3 * widths[2]..0.7 * widths[2]).contains(&widths[1]), "{widths:?}");
}

#[test]
fn a_font_or_a_letter_that_is_missing_is_named() {
    assert_says(Folder::new().scene(&scene("font = 'Hakc'", "a")).unwrap_err(), &[":2:", "\"Hakc\" is installed"]);
    assert_says(Folder::new().scene(&scene("", "a😀")).unwrap_err(), &[":3:", "😀", "font"]);
}
