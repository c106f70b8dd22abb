//! GIMP's palette files.

use multiplane::unstable::formats::gpl;

use crate::support::{Folder, assert_says};

fn palette(bytes: impl AsRef<[u8]>) -> multiplane::Result<Vec<([u8; 3], Option<String>)>> {
    let swatches = gpl::read(&Folder::new().write("a.gpl", bytes))?;
    Ok(swatches.into_iter().map(|swatch| (swatch.srgb, swatch.name)).collect())
}

#[test]
fn palettes_are_read_as_people_save_them() {
    let text = "GIMP Palette\r\nName: A\r\nColumns: 2\r\n# a\r\n\r\n  1\t2   3\tCafé: 2 \r\n4 5 6 Untitled\r\n7 8 9";
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1 = Vec::from_iter(text.chars().map(|letter| letter as u8));
    assert_eq!(palette(latin1).unwrap()[0], ([1, 2, 3], Some("Caf\u{fffd}: 2".into())));
    for bytes in [text.into(), format!("\u{feff}{text}").into_bytes(), utf16] {
        assert_eq!(
            palette(bytes).unwrap(),
            [([1, 2, 3], Some("Café: 2".into())), ([4, 5, 6], None), ([7, 8, 9], None)]
        );
    }
    assert_eq!(palette("GIMP Palette\nChannels: RGBA\n1 2 3 255 ink").unwrap(), [([1, 2, 3], Some("ink".into()))]);
}

#[test]
fn a_wrong_palette_is_refused_with_its_line() {
    assert_says(palette("JASC-PAL\n").unwrap_err(), &["a.gpl:1", "GIMP Palette"]);
    assert_says(palette("GIMP Palette\n\n1 256 3").unwrap_err(), &["a.gpl:3", "green", "256"]);
    assert_says(palette("GIMP Palette\n1 2").unwrap_err(), &["a.gpl:2", "no blue"]);
    assert_says(palette("GIMP Palette\n").unwrap_err(), &["no colours"]);
    assert_says(palette(format!("GIMP Palette\n{}", "1 2 3\n".repeat(4097))).unwrap_err(), &["a.gpl:4098", "4096"]);
}
