//! How good the inbetweens are: `cargo bench --bench quality -- [FOLDER]`.
//!
//! Every drawing under the folder is moved by known motions, and every folder named `key-pairs`
//! holds folders of real keys. It fails if a target is missed.

#[path = "../common/mod.rs"]
mod common;
mod filtered;
mod real;
mod trial;

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use common::corpus::drawings_under;
use kurbo::Point;
use multiplane::unstable::animate::inbetween::{MatchPlan, Tween, linear};
use multiplane::unstable::cel::drawing::{Cel, Drawing};
use multiplane::unstable::disk::Reader;
use multiplane::unstable::scene::{Art, ArtSource};
use rayon::prelude::*;
use real::Behaviour;
use trial::{Case, Trial, lines_of};

const SEEDS: u64 = 3;
const CREATURES: u64 = 100;

/// The errors of `auto`, `linear` and a cross-fade.
fn errors(trial: &Trial) -> [f64; 3] {
    let (keys, origins) = (trial.keys.each_ref(), [Point::ZERO; 2]);
    let tolerance = keys[0].page.size().max_side() * 2e-4;
    let middle = |tween: Tween| {
        let mut cel = Cel::default();
        tween.blend(0.5, &mut cel);
        lines_of(&cel, 0.05)
    };
    let auto = MatchPlan::new(keys, origins, &[]).expect("there are no hints").tween(keys, tolerance);
    let both = keys.iter().flat_map(|key| lines_of(&key.cel(Point::ZERO, tolerance), 0.0)).collect();
    [middle(auto), middle(linear(keys, origins, tolerance)), both].map(|lines| trial.error(&lines))
}

/// Prints one row, and says whether nine trials in ten are within `target`.
fn row(name: &str, target: f64, trials: u64, trial: impl Fn(u64) -> (Trial, String) + Sync) -> bool {
    let measure = |seed| {
        let (trial, of) = trial(seed);
        (errors(&trial), of)
    };
    let errors: Vec<_> = (0..trials).into_par_iter().map(measure).collect();
    let [auto, linear, fade] = [0, 1, 2].map(|method| {
        let mut errors: Vec<_> = errors.iter().map(|(errors, _)| errors[method] * 100.0).collect();
        errors.sort_by(f64::total_cmp);
        format!("{:.2} / {:.2}", errors[errors.len() / 2], errors[(errors.len() * 9).div_ceil(10) - 1])
    });
    let misses: Vec<_> = (0..).zip(&errors).filter(|(_, (errors, _))| errors[0] > target).collect();
    let within = 100.0 - 100.0 * misses.len() as f64 / errors.len() as f64;
    println!("{name:16} {:>6.1}% {within:>6.0}% {auto:>13} {linear:>13} {fade:>13}", target * 100.0);
    for (seed, (errors, of)) in misses {
        eprintln!("  {:.2}% for {of} with seed {seed}", errors[0] * 100.0);
    }
    within >= 90.0
}

fn known_answers(drawings: &[(PathBuf, Arc<Drawing>)]) -> bool {
    let count = drawings.len() as u64;
    println!("Error in % of the diagonal, as median / 9 in 10, over {count} drawings with {SEEDS} motions each,");
    println!("and over {CREATURES} generated creatures\n");
    println!("{:16} {:>7} {:>7} {:>13} {:>13} {:>13}", "case", "target", "within", "auto", "linear", "cross-fade");
    let mut is_met = true;
    for (case, target) in [(Case::Turned, 0.005), (Case::Bent, 0.01), (Case::Missing, 0.015)] {
        is_met &= row(&format!("{case:?}"), target, count * SEEDS, |seed| {
            let (path, drawing) = &drawings[(seed / SEEDS) as usize];
            (Trial::new(drawing, case, seed), path.display().to_string())
        });
    }
    for (name, is_missing, target) in [("Jointed", false, 0.01), ("Jointed, missing", true, 0.015)] {
        is_met &= row(name, target, CREATURES, |seed| (Trial::jointed(is_missing, seed), "a creature".into()));
    }
    is_met
}

fn real_pairs(drawings: &[(PathBuf, Arc<Drawing>)]) -> bool {
    println!("\n{:44} {:>6} {:>6} {:>6} {:>8} {:>7}", "real pair, to", "least", "most", "solid", "at keys", "at 1%");
    let is_pair = |pair: &&[(PathBuf, _)]| {
        pair[0].0.parent() == pair[1].0.parent() && pair[0].0.iter().any(|name| name == "key-pairs")
    };
    let verdicts = drawings.windows(2).filter(is_pair).map(|pair| {
        let seen @ Behaviour { lengths: [least, most], solid, key_error, jump } =
            Behaviour::of([&pair[0].1, &pair[1].1]);
        let name: PathBuf = pair[1].0.iter().skip_while(|name| *name != "key-pairs").skip(1).collect();
        let verdict = if seen.is_good() { "" } else { "  missed" };
        println!(
            "{:44} {least:>6.2} {most:>6.2} {solid:>6.2} {:>7.2}% {:>6.2}%{verdict}",
            name.display(),
            key_error * 100.0,
            jump * 100.0
        );
        seen.is_good()
    });
    verdicts.filter(|is_good| !is_good).count() == 0
}

fn budget(drawings: &[(PathBuf, Arc<Drawing>)]) -> bool {
    let moved: Vec<_> =
        drawings.par_iter().filter_map(|(path, drawing)| Some((filtered::moved_px(drawing)?, path))).collect();
    let worst = moved.iter().map(|(px, _)| *px).fold(0.0, f64::max);
    println!("Sampled at 5,000 points and filtered to 2,800, {} drawings move by at most {worst:.2} px\n", moved.len());
    moved.iter().filter(|(px, _)| *px >= 0.5).for_each(|(px, path)| eprintln!("  {px:.2} px for {}", path.display()));
    worst < 0.5
}

fn main() -> multiplane::Result<ExitCode> {
    let folder = common::words().next().unwrap_or("scenes".into());
    let reader = Reader::new(|_| {});
    let read = |path: PathBuf| Ok((path.clone(), reader.drawing(&Art::new(ArtSource::File(path.into())))?));
    let drawings = drawings_under(folder.as_ref()).into_iter().map(read).collect::<multiplane::Result<Vec<_>>>()?;
    assert!(!drawings.is_empty(), "there are no drawings under {folder}");
    Ok(if budget(&drawings) & known_answers(&drawings) & real_pairs(&drawings) {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}
