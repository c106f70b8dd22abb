//! Every setting in the scene format, in words: the studio's forms and the JSON Schema are made from these lists.
//! A test holds them to `schema.rs`.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SettingKind {
    /// With its least and its greatest.
    Number(f64, f64),
    Whole(f64, f64),
    /// As many as its usual value has, with how fast they are dragged.
    Numbers(f64),
    Flag,
    /// Values as a scene writes them, with spaces between.
    Choice(&'static str),
    Colour,
    /// A colour, or an entry of the palette.
    Pigment,
    File,
    Phosphor,
    Plane,
    Name,
    /// Any value, typed as a scene writes it.
    Typed,
}

/// Its key, its label, its kind, its usual value as a scene writes it, and what it does.
pub type Setting = (&'static str, &'static str, SettingKind, &'static str, &'static str);

use SettingKind::{Choice, Colour, File, Flag, Name, Number, Numbers, Pigment, Typed, Whole};

const FAR: f64 = 1e8;

#[rustfmt::skip]
pub const FILM: &[Setting] = &[
    ("size", "Size", Numbers(2.0), "[1920, 1080]", "The frame's shape and default pixels"),
    ("fps", "Frame rate", Number(0.01, 1000.0), "24", "Frames a second"),
    ("frames", "Frames", Whole(1.0, FAR), "1", "The film's length. Unless it is set, it runs through the last key"),
    ("look", "Look", Choice("'scope' 'colour'"), "'scope'", "How it plays and renders, unless told otherwise"),
    ("background", "Background", Pigment, "'#ffffff'", "Behind all the planes, in colour"),
    ("gravity", "Gravity", Number(-FAR, FAR), "9.81", "For moves whose ease is thrown: units a second squared, downward"),
    ("sound", "Sound", File, "''", "The sound track"),
    ("sound_start", "Sound starts", Number(-FAR, FAR), "0", "The frame at which it starts"),
];

#[rustfmt::skip]
pub const SCOPE: &[Setting] = &[
    ("phosphor", "Phosphor", SettingKind::Phosphor, "'P7'", "The colour and the afterglow of the tube"),
    ("persistence", "Persistence", Number(0.0, 1000.0), "1", "Multiplies the afterglow's length"),
    ("glow", "Glow", Number(0.0, 10.0), "1", "The halo round the beam"),
    ("focus", "Focus", Number(0.5, 6.0), "1", "The spot's width"),
    ("intensity", "Intensity", Number(0.0, 100.0), "1", "The beam's brightness"),
    ("dwell", "Dwell", Number(0.0, 20.0), "1", "The dots at the ends of lines"),
    ("depth_cue", "Depth cue", Number(0.0, 4.0), "0", "Dims far planes"),
    ("graticule", "Graticule", Number(0.0, 10.0), "0", "The grid's brightness"),
    ("writing_speed", "Beam speed", Number(0.0, FAR), "0", "Frame heights a second. At 0 any picture is drawn at once"),
];

#[rustfmt::skip]
pub const COLOUR: &[Setting] = &[
    ("haze_depth", "Haze depth", Number(0.001, FAR), "40", "The distance at which half of a plane's colour is lost. Set it to have haze"),
    ("haze_start", "Haze starts", Number(0.0, FAR), "0", "The distance at which haze begins"),
    ("haze", "Haze colour", Pigment, "'#ffffff'", "Unless it is set, the background's"),
    ("shutter", "Shutter", Number(0.0, 360.0), "0", "Motion blur in the exported film, in degrees"),
    ("samples", "Samples", Whole(2.0, 64.0), "16", "The most instants in a blurred frame"),
    ("blend", "Blend", Choice("'light' 'srgb'"), "'light'", "How planes mix"),
    ("memory", "Memory", Whole(1.0, 1e6), "512", "MiB for the paintings in view"),
];

#[rustfmt::skip]
pub const PHOSPHOR: &[Setting] = &[
    ("colour", "Afterglow", Colour, "'#40ff60'", "The afterglow's colour"),
    ("flash", "Flash", Colour, "'#000000'", "Its colour while the beam is on it"),
    ("decay", "Decay", Number(0.0001, 10.0), "0.1", "Seconds to a tenth"),
    ("exponent", "Exponent", Number(0.5, 8.0), "2", "Set it for a power law's long tail"),
];

#[rustfmt::skip]
pub const PLACE: &[Setting] = &[
    ("depth", "Depth", Number(0.001, FAR), "10", "How far it stands from the observer's rest"),
    ("fit", "Fit", Choice("'contain' 'cover' 'width' 'height'"), "'contain'", "How its first page fits the view at that depth"),
    ("width", "Width", Number(0.001, FAR), "10", "Its width in the world, in place of a fit"),
    ("anchor", "Anchor", Choice("'centre' 'top' 'bottom' 'left' 'right' 'top-left' 'top-right' 'bottom-left' 'bottom-right'"), "'centre'", "The point that its page shares with the view"),
    ("pivot", "Pivot", Numbers(1.0), "[0, 0]", "What it turns and scales about, in the art's units"),
    ("look", "Only in", Choice("'scope' 'colour'"), "'both'", "The one look in which it shows"),
    ("in", "First frame", Whole(-FAR, FAR), "0", "The first frame in which it shows"),
    ("out", "Last frame", Whole(-FAR, FAR), "0", "The last frame in which it shows"),
];

#[rustfmt::skip]
pub const DRAWINGS: &[Setting] = &[
    ("inbetween", "Inbetween", Choice("'auto' 'linear'"), "'auto'", "Linear pairs lines in the order in which they were drawn"),
    ("gap", "Close gaps", Number(0.0, FAR), "0", "The widest gap that holds colour in, in the art's units"),
    ("crop", "Crop to page", Flag, "true", "Cuts away what lies off the page"),
    ("hides", "Hides lines", Choice("false true 'all'"), "true", "On the scope, its paint hides the planes behind it. With all, or by default if it is inbetweened, its fills also hide its own earlier lines"),
    ("glows", "Glows", Flag, "false", "In colour it only adds light, as a lamp's halo does"),
    ("ink", "Ink", Pigment, "'#000000'", "One colour for all its lines"),
    ("beam", "Beam", Pigment, "'#ffffff'", "One colour for all its lines on the P22 phosphor, and for a laser"),
    ("palette", "Use palette", Flag, "true", "Whether its art follows the palette"),
    ("ties", "Ties", Typed, "{ '#203060' = 'sky' }", "Colours of its art, and the palette entries that they follow"),
    ("medium", "Medium", Choice("'keys' 'footage' 'scan'"), "'keys'", "Footage holds each key. A scan is traced into lines"),
];

#[rustfmt::skip]
pub const FOLLOWING: &[Setting] = &[
    ("parent", "Parent", SettingKind::Plane, "'none'", "A plane whose moves carry this one"),
    ("lag", "Lag", Number(0.0, 1000.0), "0", "The frames by which it trails its parent"),
    ("damping", "Damping", Number(0.2, 1.0), "0.5", "At 1 it never swings past"),
    ("stretch", "Stretch", Number(0.0, 10.0), "0", "Along its motion"),
    ("squash", "Squash", Number(0.0, 10.0), "0", "As its motion changes"),
    ("billboard", "Billboard", Choice("false true 'upright'"), "false", "Keeps it facing the observer"),
];

#[rustfmt::skip]
pub const PAINTINGS: &[Setting] = &[
    ("points", "Scope points", Whole(0.0, 100_000.0), "2800", "The most points in its likeness on the scope"),
    ("tile", "Tile", Choice("false true 'x' 'y'"), "false", "Repeats it without end"),
    ("crisp", "Crisp pixels", Flag, "false", "Keeps its pixels square"),
    ("rate", "Footage rate", Number(0.01, 1000.0), "24", "Pictures a second"),
    ("index", "Index", Choice("'palette' 4 8 16 32 64 256"), "'none'", "Reduces it to the palette, or to so many colours"),
    ("cycling", "Cycling", Choice("'stepped' 'smooth' 'off'"), "'stepped'", "How its colours go round"),
    ("cycles", "Cycles", Typed, "[{ from = 16, to = 23, rate = 6 }]", "Ranges of indices whose colours go round"),
];

#[rustfmt::skip]
pub const MODELS: &[Setting] = &[
    ("clip", "Clip", Name, "'1'", "A clip's name, or its number"),
    ("wireframe", "Wireframe", Flag, "false", "Draws every edge"),
    ("follow", "Follow", Flag, "true", "Keeps up with a figure that travels"),
    ("spin", "Spin", Number(-FAR, FAR), "0", "Degrees a second by which its camera goes round"),
];

#[rustfmt::skip]
pub const SIGNALS: &[Setting] = &[
    ("gain", "Gain", Number(0.001, 1000.0), "1", "Multiplies its size"),
    ("swap", "Swap X and Y", Flag, "false", "Left is then Y, and right is X"),
    ("flip", "Flip", Choice("false 'x' 'y' 'xy'"), "false", "Reverses an axis"),
    ("pps", "Laser speed", Number(100.0, 1e6), "30000", "Points a second"),
    ("rate", "Laser rate", Number(0.01, 1000.0), "24", "Pictures a second, in place of a speed"),
];

#[rustfmt::skip]
pub const FOUNTAIN: &[Setting] = &[
    ("rate", "Drops", Number(1.0, 1e6), "1200", "Drops a second"),
    ("life", "Life", Number(0.01, 1000.0), "1.7", "Seconds"),
    ("speed", "Speed", Number(0.0, FAR), "7", "Of the fastest drops"),
    ("spread", "Spread", Number(0.0, 90.0), "11", "Degrees from upright"),
    ("gravity", "Gravity", Number(0.0, FAR), "9.81", "Downward"),
    ("drag", "Drag", Number(0.0, 1000.0), "0.25", "The rate at which speed is lost"),
    ("bounce", "Bounce", Number(0.0, 1.0), "0.3", "The share of speed that a drop keeps"),
    ("height", "Height", Number(0.0, FAR), "0.25", "Of the nozzle"),
    ("seed", "Seed", Whole(0.0, FAR), "0", "Any number gives another fountain"),
];

#[rustfmt::skip]
pub const TIMING: &[Setting] = &[
    ("ease", "Ease", Choice("'smooth' 'linear' 'hold' 'slow-in' 'slow-out' 'slow-in-out' 'anticipate' 'overshoot' 'thrown' 'least-effort'"), "'smooth'", "The way to the next key"),
    ("step", "Step", Whole(0.0, FAR), "0", "The frames that each pose is held: 2 is on twos"),
    ("repeat", "Repeat", Choice("'loop' 'ping-pong' 'advance'"), "'none'", "On a row's last key, makes it a cycle"),
];

#[rustfmt::skip]
pub const ART_KEY: &[Setting] = &[
    ("art", "Art", File, "''", "A drawing, a painting, footage, a model or a signal"),
    ("layer", "Layer", Name, "'all'", "One layer of an SVG file, by its name or number"),
    ("seeds", "Seeds", Typed, "[{ at = [36, 20], colour = 'coat' }]", "As the seed tool drops them"),
    ("hints", "Hints", Typed, "[{ from = [10, 20], to = [30, 20] }]", "As the guide pins them"),
];

#[rustfmt::skip]
pub const STANCE: &[Setting] = &[
    ("position", "Position", Numbers(0.02), "[0, 0, 0]", "Right, up and back"),
    ("rotation", "Rotation", Numbers(0.5), "[0, 0, 0]", "Yaw, pitch and roll, in degrees"),
];

#[rustfmt::skip]
pub const MOVE_KEY: &[Setting] = &[
    ("scale", "Scale", Number(-FAR, FAR), "1", "One number, or typed as [x, y]"),
    ("opacity", "Opacity", Number(0.0, 1.0), "1", "In both looks"),
    ("intensity", "Intensity", Number(0.0, 100.0), "1", "Its brightness on the scope"),
    ("light", "Light", Number(0.0, 100.0), "1", "Its brightness in colour"),
    ("tint", "Tint", Pigment, "'#ffffff'", "The colour of its light"),
];

#[rustfmt::skip]
pub const LENS: &[Setting] = &[
    ("fov", "Field of view", Number(0.1, 175.0), "40", "Vertical, in degrees"),
    ("focus", "Focus", Number(0.001, FAR), "10", "The distance that is sharp. Set it to have depth of field"),
    ("aperture", "Aperture", Number(0.0, FAR), "0.15", "The lens's width"),
];

#[rustfmt::skip]
pub const PATH: &[Setting] = &[
    ("path", "Path", Choice("'spline'"), "'straight'", "On the first key, a smooth curve through all the positions"),
    ("face", "Face along", Flag, "false", "On the first key, turns it along its path"),
    ("via", "Via", Typed, "[[0, 1, 0]]", "Points to pass on the way to the next key"),
    ("turns", "Turns", Numbers(0.05), "[0, 0, 0]", "Whole turns of yaw, pitch and roll on the way"),
    ("slope", "Slope", Typed, "{ position = [0, 0, -0.1] }", "The change per frame as this key is passed"),
];

#[rustfmt::skip]
pub const FIGURE: &[Setting] = &[
    ("hang", "Hangs on", Name, "'none'", "The bone of its parent that carries it"),
    ("skin", "Bends with", Typed, "['arm', 'forearm']", "The bones, its own or its parent's, that bend its drawings"),
    ("facing", "Drawn facing", Choice("'right' 'left' 'front'"), "'right'", "Which way a drawn figure faces, for motion capture"),
];

#[rustfmt::skip]
pub const BONE: &[Setting] = &[
    ("parent", "Parent", Name, "'none'", "The bone that carries it"),
    ("from", "From", Numbers(0.5), "[0, 0]", "Its joint, in the art's units. Unless it is set, its parent's end"),
    ("to", "To", Numbers(0.5), "[0, 0]", "Its other end"),
    ("bend", "Bends", Choice("'clockwise' 'anticlockwise'"), "'as drawn'", "The way that it turns from its parent as they reach, or typed as the way that its joint points"),
    ("plant", "Plant", Flag, "false", "For a shin: its foot stays put on the ground, and level"),
    ("plumb", "Plumb", Flag, "false", "It hangs as it is drawn, however its parent turns"),
    ("lag", "Lag", Number(0.0, 1000.0), "0", "The frames by which it swings behind"),
    ("damping", "Damping", Number(0.2, 1.0), "0.5", "At 1 it never swings past"),
];

#[rustfmt::skip]
pub const CLIP: &[Setting] = &[
    ("file", "File", File, "''", "A BVH or glTF file. Without it, the plane's own model"),
    ("clip", "Clip", Name, "'1'", "Which of the file's clips, by name or number"),
    ("from", "From", Number(0.0, FAR), "0", "Where it starts in the file, in seconds"),
    ("to", "To", Number(0.0, FAR), "1", "Where it ends in the file, in seconds"),
    ("cycle", "Find a cycle", Flag, "false", "Cuts it to the one stride that loops best"),
    ("loop", "Loop", Flag, "true", "Otherwise it holds its last pose"),
    ("travel", "Travel", Flag, "true", "Whether it moves over the ground, or plays in place"),
    ("speed", "Speed", Number(0.001, 1000.0), "1", "Multiplies its pace"),
    ("only", "Only", Typed, "['spine']", "Makes it a layer, on these bones and all that they carry"),
    ("joints", "Joints", Typed, "{ thigh = 'LeftUpLeg' }", "Bones, and the file's joints that they follow, where the guess is wrong"),
];

#[rustfmt::skip]
pub const POSE_KEY: &[Setting] = &[
    ("position", "Position", Numbers(0.5), "[0, 0]", "An offset of the whole figure, in the art's units"),
    ("angles", "Angles", Typed, "{ arm = 30 }", "Bones' turns from rest in degrees: anticlockwise, or as [yaw, pitch, roll]"),
    ("reach", "Reach", Typed, "{ forearm = [40, 20] }", "Targets for the ends of limbs, in the art's units"),
    ("reach_weight", "Reach weight", Typed, "{ forearm = 1 }", "How far each limb heeds its target"),
    ("mix", "Mix", Typed, "{ run = 0.5 }", "The weights of clips that are mixed in, or layered"),
];

#[rustfmt::skip]
pub const PLAY_KEY: &[Setting] = &[
    ("clip", "Clip", Name, "'rest'", "The clip that starts here"),
    ("fade", "Fade", Number(0.0, FAR), "6", "The frames over which it takes over"),
    ("marks", "Marks", Typed, "[{ frame = 30, bone = 'forearm', at = [40, 20] }]", "Where the end of a bone is to be at a frame"),
];

pub const PALETTE_KEY: &[Setting] = &[
    ("file", "File", File, "''", "A GIMP palette, or an indexed image"),
    ("colours", "Colours", Typed, "{ sky = '#a5d3ea' }", "Those that this key sets"),
];
