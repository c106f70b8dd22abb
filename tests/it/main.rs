//! Every test that uses the crate from outside, in one binary so that it is linked once.

#![expect(clippy::unwrap_used, reason = "a failed unwrap is a failed test")]

mod auto;
mod backdrops;
mod bodies;
mod budget;
mod colour;
mod colour_window;
mod command_line;
mod confinement;
mod desktop;
#[path = "../../benches/trace/distance.rs"]
mod distance;
mod documents;
mod dynamics;
mod editable;
mod effects;
mod encoders;
mod ffmpeg;
mod figures;
mod filming;
#[path = "../../benches/quality/filtered.rs"]
mod filtered;
mod flying;
mod flying_window;
mod follow_through;
mod fountain;
mod governor;
mod hidden_lines;
mod house;
mod images;
mod install;
mod layers;
mod lettering;
mod linear;
mod manual;
mod models;
mod motion;
mod one_version;
mod opaquing;
mod pad;
mod palettes;
mod paths;
#[path = "../../benches/trace/photo.rs"]
mod photo;
mod playback;
mod projection;
mod promises;
mod pulse;
#[path = "../fuzz/read.rs"]
mod read;
#[path = "../../benches/quality/real.rs"]
mod real;
#[path = "../../benches/likeness/reference.rs"]
mod reference;
mod refusals;
mod rostrum;
mod saved;
mod scene;
mod scope_laws;
mod scope_twin;
mod sequences;
mod signals;
mod sound;
mod stand;
mod stress;
mod studio;
mod support;
mod svg;
mod svg_effects;
mod swatches;
mod takes;
mod timing;
mod trace;
#[path = "../../benches/quality/trial.rs"]
mod trial;
mod tube;
mod tunings;
#[path = "../../benches/scope/usual.rs"]
mod usual;
mod wayland;
mod window;
