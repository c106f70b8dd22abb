//! Fonts for SVG text: the system's, and a built-in one so that text is never lost.

use std::collections::BTreeSet;
use std::sync::{LazyLock, Mutex};

use usvg::fontdb::{Database, Family, Query};
use usvg::roxmltree::Document;
use usvg::{Font, FontData, FontKey, FontResolver, FontdbResolver};

use super::paths::points;

/// The installed fonts, which are loaded when the first text is met.
static INSTALLED: LazyLock<FontdbResolver> = LazyLock::new(|| FontdbResolver::new(database));

/// The family that fontconfig gives for a generic name, as a browser asks it to. Windows and macOS have no fontconfig.
fn configured(generic: &str) -> Option<String> {
    let output = std::process::Command::new("fc-match").args(["--format=%{family[0]}", generic]).output().ok()?;
    String::from_utf8(output.stdout).ok()
}

fn database() -> Database {
    let mut fonts = Database::new();
    fonts.load_system_fonts();
    fonts.load_font_data(epaint_default_fonts::UBUNTU_LIGHT.to_vec());
    fonts.load_font_data(epaint_default_fonts::HACK_REGULAR.to_vec());
    let choose = |generic: Family, name: &str, built_in: &str| {
        let is_installed =
            |name: &String| fonts.query(&Query { families: &[Family::Name(name)], ..Query::default() }).is_some();
        let mut choices = configured(name).into_iter().chain([fonts.family_name(&generic).to_owned()]);
        choices.find(is_installed).unwrap_or(built_in.into())
    };
    let serif = choose(Family::Serif, "serif", "Ubuntu");
    let sans_serif = choose(Family::SansSerif, "sans-serif", "Ubuntu");
    let monospace = choose(Family::Monospace, "monospace", "Hack");
    let cursive = choose(Family::Cursive, "cursive", &serif);
    let fantasy = choose(Family::Fantasy, "fantasy", &serif);
    fonts.set_cursive_family(cursive);
    fonts.set_fantasy_family(fantasy);
    // usvg falls back on the serif family for any that is missing.
    fonts.set_serif_family(serif);
    fonts.set_sans_serif_family(sans_serif);
    fonts.set_monospace_family(monospace);
    fonts
}

/// The names of the families that text can be set in.
pub fn font_families() -> &'static BTreeSet<String> {
    static NAMES: LazyLock<BTreeSet<String>> =
        LazyLock::new(|| database().faces().flat_map(|face| &face.families).map(|(name, _)| name.clone()).collect());
    &NAMES
}

/// The font resolver for one file. It records the letters that no font has.
#[derive(Default)]
pub struct Fonts {
    missing: Mutex<BTreeSet<char>>,
}

impl Fonts {
    pub fn warning(&self) -> Option<String> {
        let missing: String = self.missing.lock().ok()?.iter().take(20).collect();
        (!missing.is_empty())
            .then(|| format!("no font here has the letters \"{missing}\"; install one, or convert the text to paths"))
    }
}

/// Estimates the mean number of points in a letter's outline, from a sample of the document's text in the default font.
pub fn points_a_letter(xml: &Document) -> f64 {
    const SAMPLES: usize = 1000;
    let runs = xml.descendants().filter(|node| node.has_tag_name("text")).flat_map(|text| text.descendants());
    let letters = runs.filter(|node| node.is_text()).filter_map(|node| node.text()).flat_map(str::chars);
    let stride = letters.clone().count().div_ceil(SAMPLES).max(1);
    // Sample at random, since even steps could land on the same letter of every line.
    let mut random = fastrand::Rng::with_seed(1977);
    let sample: Vec<_> =
        letters.filter(|_| random.usize(..stride) == 0).map(|letter| format!("&#{};", u32::from(letter))).collect();
    let page = format!("<svg xmlns='http://www.w3.org/2000/svg'><text>{}</text></svg>", sample.concat());
    let resolvers = usvg::Resolvers { image_href: Default::default(), font: &Fonts::default() };
    let tree = usvg::Tree::from_str(&page, &usvg::Options::default(), &resolvers);
    tree.map_or(0, |tree| points(tree.root(), 1.0)) as f64 / sample.len().max(1) as f64
}

impl FontResolver for Fonts {
    fn select_font(&self, font: &Font) -> Option<FontKey> {
        INSTALLED.select_font(font)
    }

    fn select_fallback(&self, letter: char, font: &Font, used: &[FontKey]) -> Option<FontKey> {
        let fallback = INSTALLED.select_fallback(letter, font, used);
        if let (None, Ok(mut missing)) = (fallback, self.missing.lock()) {
            missing.insert(letter);
        }
        fallback
    }

    fn load(&self, key: FontKey) -> Option<FontData> {
        INSTALLED.load(key)
    }
}
