//! From pixels to strokes.
