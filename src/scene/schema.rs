//! The tables of a scene file, as Rust types. `docs/scenes.md` says what each key means.
//!
//! This is the format's one description. The parser, the JSON Schema and the studio's forms are all derived from it. A
//! setting is written as `key: Type [serde's options] = "label", widget, "usual value", "what it does";`, within the
//! group of the form that shows it.

use std::collections::BTreeMap;

use super::setting::{FAR, Setting, Spanned, Widget, table};
use super::values::{
    AlignName, Anchor, Angle, BendName, BillboardName, BlendName, BodyName, Brightness, ClipName, Colour, ColourName,
    CyclingName, EaseName, FitName, FlipName, HidesName, IndexName, LayerName, LookName, MediumName, MethodName,
    Number, Pair, PathName, Position, RepeatName, Scale, SideName, TileName, Triple, Turns,
};

/// An optional value, with its place in the file for error messages.
pub type Field<T> = Option<Spanned<T>>;

/// A map from the name of a bone or a clip to a value.
pub type Named<T> = BTreeMap<String, Spanned<T>>;

/// Declares the table of a key, adding the timing fields that keys share. Serde's `flatten` could share these fields
/// too, but it loses their places in the file.
macro_rules! key {
    ($name:ident, $expecting:literal {} $($groups:tt)+) => {
        table! {
            $name, $expecting {
                /// When it falls. Frames count from 0.
                pub frame: Spanned<Number>,
            }
            TIMING {
                ease: Option<EaseName> = "Ease", Widget::Choice("'smooth' 'linear' 'hold' 'slow-in' 'slow-out' 'slow-in-out' 'anticipate' 'overshoot' 'thrown' 'least-effort'"), "'smooth'", "The way to the next key";
                step: Field<Number> = "Step", Widget::Whole(0.0, FAR), "0", "The frames that each pose is held: 2 is on twos";
                repeat: Field<RepeatName> = "Repeat", Widget::Choice("'loop' 'ping-pong' 'advance'"), "'none'", "On a row's last key, makes it a cycle";
            }
            $($groups)+
        }
    };
}

/// Declares the table of a key that moves the observer or a plane, adding the position, rotation and path fields.
macro_rules! travel_key {
    ($name:ident, $expecting:literal {} $($groups:tt)+) => {
        key! {
            $name, $expecting {}
            STANCE {
                position: Option<Triple> = "Position", Widget::Numbers(0.02), "[0, 0, 0]", "Right, up and back";
                rotation: Option<Triple> = "Rotation", Widget::Numbers(0.5), "[0, 0, 0]", "Yaw, pitch and roll, in degrees";
            }
            PATH {
                path: Field<PathName> = "Path", Widget::Choice("'spline'"), "'straight'", "On the first key, a smooth curve through all the positions";
                face: Field<bool> = "Face along", Widget::Flag, "false", "On the first key, turns it along its path";
                via: Field<Vec<Triple>> = "Via", Widget::Typed, "[[0, 1, 0]]", "Points to pass on the way to the next key";
                turns: Field<Turns> = "Turns", Widget::Numbers(0.05), "[0, 0, 0]", "Whole turns of yaw, pitch and roll on the way";
                slope: Field<SlopeTable> = "Slope", Widget::Typed, "{ position = [0, 0, -0.1] }", "The change per frame as this key is passed";
            }
            $($groups)+
        }
    };
}

table! {
    SceneFile, "a scene" {
        /// The format's version.
        #[serde(rename = "version")]
        _version: Option<i64>,
        #[serde(default, alias = "color")]
        pub colour: ColourTable,
        #[serde(default)]
        pub scope: ScopeTable,
        #[serde(default)]
        pub phosphors: BTreeMap<String, PhosphorTable>,
        #[serde(default)]
        pub observer: Vec<ObserverKey>,
        #[serde(default)]
        pub palette: Vec<PaletteKey>,
        #[serde(default)]
        pub plane: Vec<Spanned<PlaneTable>>,
        #[serde(default)]
        pub drive: Vec<DriveTable>,
        #[serde(default)]
        pub control: Vec<ControlTable>,
    }
    MUSIC {
        pitch: Vec<PitchKey> [default] = "Pitch", Widget::Typed, "[{ frame = 0, hz = 220 }]", "Keys for how many times a second XY sound traces the picture";
        notes: Field<String> = "Notes", Widget::File, "''", "A MIDI file, whose notes set the pitch and whose controls can drive numbers";
    }
    FILM {
        size: Field<Pair> = "Size", Widget::Numbers(2.0), "[1920, 1080]", "The frame's shape and default pixels";
        fps: Field<Number> = "Frame rate", Widget::Number(0.01, 1000.0), "24", "Frames a second";
        frames: Field<Number> = "Frames", Widget::Whole(1.0, FAR), "1", "The film's length. Unless it is set, it runs through the last key";
        look: Option<LookName> = "Look", Widget::Choice("'scope' 'colour'"), "'scope'", "How it plays and renders, unless told otherwise";
        background: Field<ColourName> = "Background", Widget::Pigment, "'#ffffff'", "Behind all the planes, in colour";
        gravity: Field<Number> = "Gravity", Widget::Number(-FAR, FAR), "9.81", "For bodies, and moves whose ease is thrown: units a second squared, downward";
        wind: Option<Pair> = "Wind", Widget::Numbers(0.05), "[0, 0]", "For cloth and smoke: units a second, to the right and up";
        sound: Field<String> = "Sound", Widget::File, "''", "The sound track";
        sound_start: Field<Number> = "Sound starts", Widget::Number(-FAR, FAR), "0", "The frame at which it starts";
    }
}

table! {
    #[derive(Default)]
    ScopeTable, "a [scope] table" {}
    SCOPE {
        phosphor: Field<String> = "Phosphor", Widget::Phosphor, "'P7'", "The colour and the afterglow of the tube";
        persistence: Field<Number> = "Persistence", Widget::Number(0.0, 1000.0), "1", "Multiplies the afterglow's length";
        glow: Field<Number> = "Glow", Widget::Number(0.0, 10.0), "1", "The halo round the beam";
        focus: Field<Number> = "Focus", Widget::Number(0.5, 6.0), "1", "The spot's width";
        intensity: Field<Number> = "Intensity", Widget::Number(0.0, 100.0), "1", "The beam's brightness";
        dwell: Field<Number> = "Dwell", Widget::Number(0.0, 20.0), "1", "The dots at the ends of lines";
        depth_cue: Field<Number> = "Depth cue", Widget::Number(0.0, 4.0), "0", "Dims far planes";
        graticule: Field<Number> = "Graticule", Widget::Number(0.0, 10.0), "0", "The grid's brightness";
        writing_speed: Field<Number> = "Beam speed", Widget::Number(0.0, FAR), "0", "Frame heights a second. At 0 any picture is drawn at once";
    }
}

table! {
    #[derive(Default)]
    ColourTable, "a [colour] table" {}
    COLOUR {
        haze_depth: Field<Number> = "Haze depth", Widget::Number(0.001, FAR), "40", "The distance at which half of a plane's colour is lost. Set it to have haze";
        haze_start: Field<Number> = "Haze starts", Widget::Number(0.0, FAR), "0", "The distance at which haze begins";
        haze: Field<ColourName> = "Haze colour", Widget::Pigment, "'#ffffff'", "Unless it is set, the background's";
        shutter: Field<Number> = "Shutter", Widget::Number(0.0, 360.0), "0", "Motion blur in the exported film, in degrees";
        samples: Field<Number> = "Samples", Widget::Whole(2.0, 64.0), "16", "The most instants in a blurred frame";
        blend: Option<BlendName> = "Blend", Widget::Choice("'light' 'srgb'"), "'light'", "How planes mix";
        memory: Field<Number> = "Memory", Widget::Whole(1.0, 1e6), "512", "MiB for the paintings in view";
    }
}

table! {
    PhosphorTable, "a [phosphors.NAME] table" {}
    PHOSPHOR {
        colour: Colour [alias = "color"] = "Afterglow", Widget::Colour, "'#40ff60'", "The afterglow's colour";
        flash: Option<Colour> = "Flash", Widget::Colour, "'#000000'", "Its colour while the beam is on it";
        decay: Spanned<Number> = "Decay", Widget::Number(0.0001, 10.0), "0.1", "Seconds to a tenth";
        exponent: Field<Number> = "Exponent", Widget::Number(0.5, 8.0), "2", "Set it for a power law's long tail";
    }
}

travel_key! {
    ObserverKey, "an [[observer]] table" {}
    LENS {
        fov: Field<Number> = "Field of view", Widget::Number(0.1, 175.0), "40", "Vertical, in degrees";
        focus: Field<Number> = "Focus", Widget::Number(0.001, FAR), "10", "The distance that is sharp. Set it to have depth of field";
        aperture: Field<Number> = "Aperture", Widget::Number(0.0, FAR), "0.15", "The lens's width";
    }
}

table! {
    SlopeTable, "slopes, as { position = [0, 0, 0] }" {
        pub position: Option<Triple>,
        pub rotation: Option<Triple>,
        pub fov: Option<Number>,
        pub scale: Option<Scale>,
    }
}

key! {
    PaletteKey, "a [[palette]] table" {}
    PALETTE_KEY {
        file: Field<String> = "File", Widget::File, "''", "A GIMP palette, or an indexed image";
        colours: BTreeMap<String, Colour> [default, alias = "colors"] = "Colours", Widget::Typed, "{ sky = '#a5d3ea' }", "Those that this key sets";
    }
}

table! {
    PlaneTable, "a [[plane]] table" {
        /// What others call it by.
        pub name: Field<String>,
        pub fountain: Field<FountainTable>,
        #[serde(default)]
        pub bone: Vec<BoneTable>,
        #[serde(default)]
        pub pose: Vec<PoseKey>,
        #[serde(default)]
        pub clips: BTreeMap<Spanned<String>, ClipTable>,
        #[serde(default)]
        pub play: Vec<PlayKey>,
        #[serde(default)]
        pub camera: Vec<ObserverKey>,
        #[serde(default)]
        pub key: Vec<ArtKey>,
        #[serde(default)]
        pub spare: Vec<SpareTable>,
        #[serde(default)]
        pub r#move: Vec<MoveKey>,
        #[serde(default)]
        pub effect: Vec<EffectTable>,
        #[serde(default)]
        pub drive: Vec<DriveTable>,
    }
    PLACE {
        depth: Field<Number> = "Depth", Widget::Number(0.001, FAR), "10", "How far it stands from the observer's rest";
        fit: Option<FitName> = "Fit", Widget::Choice("'contain' 'cover' 'width' 'height'"), "'contain'", "How its first page fits the view at that depth";
        width: Field<Number> = "Width", Widget::Number(0.001, FAR), "10", "Its width in the world, in place of a fit";
        anchor: Option<Anchor> = "Anchor", Widget::Choice("'centre' 'top' 'bottom' 'left' 'right' 'top-left' 'top-right' 'bottom-left' 'bottom-right'"), "'centre'", "The point that its page shares with the view";
        pivot: Option<Pair> = "Pivot", Widget::Numbers(1.0), "[0, 0]", "What it turns and scales about, in the art's units";
        look: Option<LookName> = "Only in", Widget::Choice("'scope' 'colour'"), "'both'", "The one look in which it shows";
        r#in: Option<Number> = "First frame", Widget::Whole(-FAR, FAR), "0", "The first frame in which it shows";
        out: Field<Number> = "Last frame", Widget::Whole(-FAR, FAR), "0", "The last frame in which it shows";
    }
    STUDIO {
        rough: Option<bool> = "Rough", Widget::Flag, "false", "It shows in the studio, and not in the film";
        hidden: Option<bool> = "Hidden", Widget::Flag, "false", "The studio does not show it. It is still in the film";
        solo: Option<bool> = "Solo", Widget::Flag, "false", "The studio shows only the planes that have this set";
        locked: Option<bool> = "Locked", Widget::Flag, "false", "The studio does not change it";
    }
    DRAWINGS {
        inbetween: Option<MethodName> = "Inbetween", Widget::Choice("'auto' 'linear'"), "'auto'", "Linear pairs lines in the order in which they were drawn";
        gap: Field<Number> = "Close gaps", Widget::Number(0.0, FAR), "0", "The widest gap that holds colour in, in the art's units";
        crop: Option<bool> = "Crop to page", Widget::Flag, "true", "Cuts away what lies off the page";
        hides: Option<HidesName> = "Hides lines", Widget::Choice("false true 'all'"), "true", "On the scope, its paint hides the planes behind it. With all, or by default if it is inbetweened, its fills also hide its own earlier lines";
        glows: Option<bool> = "Glows", Widget::Flag, "false", "In colour it only adds light, as a lamp's halo does";
        ink: Field<ColourName> = "Ink", Widget::Pigment, "'#000000'", "One colour for all its lines";
        beam: Field<ColourName> = "Beam", Widget::Pigment, "'#ffffff'", "One colour for all its lines on the P22 phosphor, and for a laser";
        palette: Option<bool> = "Use palette", Widget::Flag, "true", "Whether its art follows the palette";
        ties: BTreeMap<String, Spanned<ColourName>> [default] = "Ties", Widget::Typed, "{ '#203060' = 'sky' }", "Colours of its art, and the palette entries that they follow";
        medium: Option<MediumName> = "Medium", Widget::Choice("'keys' 'footage' 'scan'"), "'keys'", "Footage holds each key. A scan is traced into lines";
    }
    FOLLOWING {
        parent: Field<String> = "Parent", Widget::Plane, "'none'", "A plane whose moves carry this one";
        lag: Field<Number> = "Lag", Widget::Number(0.0, 1000.0), "0", "The frames by which it trails its parent";
        damping: Field<Number> = "Damping", Widget::Number(0.2, 1.0), "0.5", "At 1 it never swings past";
        stretch: Field<Number> = "Stretch", Widget::Number(0.0, 10.0), "0", "Along its motion";
        squash: Field<Number> = "Squash", Widget::Number(0.0, 10.0), "0", "As its motion changes";
        billboard: Option<BillboardName> = "Billboard", Widget::Choice("false true 'upright'"), "false", "Keeps it facing the observer";
    }
    BODY {
        body: Field<BodyName> = "Body", Widget::Choice("'none' 'fixed' 'rigid' 'soft' 'cloth' 'liquid' 'smoke'"), "'none'", "What its drawing is made of. Bodies at one depth collide";
    }
    MATERIAL {
        release: Field<Number> = "Let go at", Widget::Whole(0.0, FAR), "0", "The frame at which it leaves its keys, at the speed that it had";
        velocity: Field<Pair> = "Velocity", Widget::Numbers(0.05), "[0, 0]", "Added as it is let go: units a second, to the right and up";
        weight: Field<Number> = "Weight", Widget::Number(0.01, 100.0), "0.6", "For its size. What is lighter than a liquid floats in it";
        bounce: Field<Number> = "Bounce", Widget::Number(0.0, 1.0), "0.3", "The share of its speed that it keeps, or how long a soft body wobbles";
        friction: Field<Number> = "Friction", Widget::Number(0.0, 10.0), "0.6", "At 0 it slides freely. For a liquid, how thick it is";
        stiffness: Field<Number> = "Stiffness", Widget::Number(0.0, 1.0), "0.5", "How well it keeps its shape";
        pins: Field<Vec<Pair>> = "Pins", Widget::Typed, "[[20, 10], [80, 10]]", "The points that it hangs from, in the art's units";
        drops: Field<Number> = "Drops", Widget::Whole(1.0, 200_000.0), "5000", "More make a finer liquid, and take longer";
        life: Field<Number> = "Life", Widget::Number(0.01, 1000.0), "3", "The seconds that smoke takes to fade";
    }
    PAINTINGS {
        points: Field<Number> = "Scope points", Widget::Whole(0.0, 100_000.0), "2800", "The most points in its likeness on the scope";
        tile: Option<TileName> = "Tile", Widget::Choice("false true 'x' 'y'"), "false", "Repeats it without end";
        crisp: Option<bool> = "Crisp pixels", Widget::Flag, "false", "Keeps its pixels square";
        rate: Field<Number> = "Footage rate", Widget::Number(0.01, 1000.0), "24", "Pictures a second";
        index: Field<IndexName> = "Index", Widget::Choice("'palette' 4 8 16 32 64 256"), "'none'", "Reduces it to the palette, or to so many colours";
        cycling: Option<CyclingName> = "Cycling", Widget::Choice("'stepped' 'smooth' 'off'"), "'stepped'", "How its colours go round";
        cycles: Option<Vec<CycleTable>> = "Cycles", Widget::Typed, "[{ from = 16, to = 23, rate = 6 }]", "Ranges of indices whose colours go round";
    }
    MODELS {
        clip: Field<ClipName> = "Clip", Widget::Name, "'1'", "A clip's name, or its number";
        wireframe: Option<bool> = "Wireframe", Widget::Flag, "false", "Draws every edge";
        follow: Option<bool> = "Follow", Widget::Flag, "true", "Keeps up with a figure that travels";
        spin: Option<Number> = "Spin", Widget::Number(-FAR, FAR), "0", "Degrees a second by which its camera goes round";
    }
    TEXT {
        font: Field<String> = "Font", Widget::Name, "'single stroke'", "An installed outline font's family";
        letter_height: Field<Number> = "Letter height", Widget::Number(0.001, FAR), "135", "Of a capital, in the frame's pixels";
        text_at: Option<Pair> = "Text at", Widget::Numbers(1.0), "[960, 540]", "The middle of the text, or of the side that is aligned, in the frame's pixels";
        align: Option<AlignName> = "Align", Widget::Choice("'left' 'centre' 'right'"), "'centre'", "How its lines are aligned";
    }
    SIGNALS {
        gain: Field<Number> = "Gain", Widget::Number(0.001, 1000.0), "1", "Multiplies its size";
        swap: Option<bool> = "Swap X and Y", Widget::Flag, "false", "Left is then Y, and right is X";
        flip: Option<FlipName> = "Flip", Widget::Choice("false 'x' 'y' 'xy'"), "false", "Reverses an axis";
        pps: Field<Number> = "Laser speed", Widget::Number(100.0, 1e6), "30000", "Points a second";
    }
    FIGURE {
        hang: Field<String> = "Hangs on", Widget::Name, "'none'", "The bone of its parent that carries it";
        skin: Field<Vec<Spanned<String>>> = "Bends with", Widget::Typed, "['arm', 'forearm']", "The bones, its own or its parent's, that bend its drawings";
        facing: Field<SideName> = "Drawn facing", Widget::Choice("'right' 'left' 'front'"), "'right'", "Which way a drawn figure faces, for motion capture";
    }
}

table! {
    EffectTable, "a [[plane.effect]] table" {
        /// Which effect it is, such as "wobble".
        pub kind: Spanned<String>,
        #[serde(default)]
        pub drive: Vec<DriveTable>,
    }
    EFFECT {
        amount: Field<Number> = "Amount", Widget::Number(-1.0, 1.0), "0", "How strong it is";
        count: Field<Number> = "Count", Widget::Number(0.0, 500.0), "1", "The number of its waves, dashes, squares or copies";
        phase: Field<Number> = "Phase", Widget::Number(-1.0, 1.0), "0", "In turns";
        speed: Option<Number> = "Speed", Widget::Number(-FAR, FAR), "0", "Turns a second that are added to its phase";
        centre: Option<Pair> [alias = "center"] = "Centre", Widget::Numbers(1.0), "[0, 0]", "In the art's units. Unless it is set, the middle of the page";
        key: Vec<EffectKey> [default] = "Keys", Widget::Typed, "[{ frame = 0, amount = 0 }, { frame = 24, amount = 1 }]", "Keys for its amount, count and phase";
    }
}

key! {
    EffectKey, "an effect's key, as { frame = 0, amount = 0.5 }" {}
    EFFECT_KEY {
        amount: Field<Number> = "Amount", Widget::Number(-1.0, 1.0), "0", "How strong it is";
        count: Field<Number> = "Count", Widget::Number(0.0, 500.0), "1", "The number of its waves, dashes, squares or copies";
        phase: Field<Number> = "Phase", Widget::Number(-1.0, 1.0), "0", "In turns";
    }
}

table! {
    DriveTable, "a drive, as { number = \"scale\", from = \"sine\" }" {
        /// The name of the number that it adds to.
        pub number: Spanned<String>,
    }
    DRIVE {
        from: Spanned<String> = "From", Widget::Name, "'sine'", "sine, triangle, saw, square, noise, sound, input, note, velocity, or a control such as midi 74, osc /fader or pad lt";
        range: Option<Pair> = "Range", Widget::Numbers(0.01), "[0, 1]", "What it adds at a level of 0, and at a level of 1";
        hz: Field<Number> = "Rate", Widget::Number(-1000.0, 1000.0), "1", "An oscillator's turns a second";
        phase: Field<Number> = "Start", Widget::Number(-1.0, 1.0), "0", "The turn at which an oscillator starts";
        band: Field<Pair> = "Band", Widget::Numbers(2.0), "[20, 20000]", "The frequencies of the sound that it follows, in hertz";
    }
}

key! {
    PitchKey, "a key of the pitch, as { frame = 0, hz = 220 }" {}
    PITCH_KEY {
        hz: Spanned<Number> = "Pitch", Widget::Number(8.0, 20_000.0), "220", "The times a second that the picture is traced";
    }
}

table! {
    ControlTable, "a [[control]] table" {
        /// The control's name, such as "midi 74".
        pub name: Spanned<String>,
        pub key: Vec<ControlKey>,
    }
}

key! {
    ControlKey, "a control's key, as { frame = 0, level = 0.5 }" {}
    CONTROL_KEY {
        level: Number = "Level", Widget::Number(-FAR, FAR), "0", "The control's level, which holds until the next key unless there is an ease";
    }
}

table! {
    FountainTable, "a [plane.fountain] table" {}
    FOUNTAIN {
        rate: Field<Number> = "Drops", Widget::Number(1.0, 1e6), "1200", "Drops a second";
        life: Field<Number> = "Life", Widget::Number(0.01, 1000.0), "1.7", "Seconds";
        speed: Field<Number> = "Speed", Widget::Number(0.0, FAR), "7", "Of the fastest drops";
        spread: Field<Number> = "Spread", Widget::Number(0.0, 90.0), "11", "Degrees from upright";
        gravity: Field<Number> = "Gravity", Widget::Number(0.0, FAR), "9.81", "Downward";
        drag: Field<Number> = "Drag", Widget::Number(0.0, 1000.0), "0.25", "The rate at which speed is lost";
        bounce: Field<Number> = "Bounce", Widget::Number(0.0, 1.0), "0.3", "The share of speed that a drop keeps";
        height: Field<Number> = "Height", Widget::Number(0.0, FAR), "0.25", "Of the nozzle";
        seed: Option<Number> = "Seed", Widget::Whole(0.0, FAR), "0", "Any number gives another fountain";
    }
}

table! {
    CycleTable, "a cycle, as { from = 16, to = 23, rate = 6 }" {
        pub from: Spanned<Number>,
        pub to: Spanned<Number>,
        pub rate: Number,
    }
}

key! {
    ArtKey, "a [[plane.key]] table" {}
    ART_KEY {
        art: Field<String> = "Art", Widget::File, "''", "A drawing, a painting, footage, a model or a signal. It may also be text:Some words, or live:";
        layer: Field<LayerName> = "Layer", Widget::Name, "'all'", "One layer of an SVG file, by its name or number";
    }
    BREAKDOWN {
        between: Field<Number> = "Breakdown", Widget::Number(0.001, 0.999), "0.5", "Makes it a correction of the inbetween at this share of the way between the keys round it";
    }
    ART_KEY_LISTS {
        seeds: Vec<SeedTable> [default] = "Seeds", Widget::Typed, "[{ at = [36, 20], colour = 'coat' }]", "As the seed tool drops them";
        hints: Vec<Spanned<HintTable>> [default] = "Hints", Widget::Typed, "[{ from = [10, 20], to = [30, 20] }]", "As the guide pins them";
        arcs: Vec<Spanned<ArcTable>> [default] = "Arcs", Widget::Typed, "[{ at = [10, 20], bend = [0, -8] }]", "As the arc tool bends them";
    }
}

table! {
    SpareTable, "a [[plane.spare]] table" {
        /// A drawing that no key shows, which the studio keeps at hand.
        pub art: Spanned<String>,
        pub layer: Field<LayerName>,
        #[serde(default, rename = "seeds")]
        _seeds: Vec<SeedTable>,
    }
}

table! {
    ArcTable, "an arc, as { at = [x, y], bend = [x, y], lead = 0.5 }" {
        pub at: Pair,
    }
    ARC {
        bend: Option<Pair> = "Bend", Widget::Numbers(0.5), "[0, 0]", "How far the part is from its path, half way";
        lead: Field<Number> = "Lead", Widget::Number(-1.0, 1.0), "0", "Above 0 the part leads the rest, and below 0 it lags";
        reach: Field<Number> = "Reach", Widget::Number(0.001, FAR), "100", "Set it to move only the lines within this distance";
    }
}

table! {
    HintTable, "a hint, as { from = [x, y], to = [x, y] }" {
        pub from: Pair,
        pub to: Pair,
    }
    HINT {
        layer: Field<Number> = "Layer", Widget::Whole(1.0, 99.0), "1", "Set it to put the line in front of those with a lower number, or none";
    }
}

table! {
    SeedTable, "a seed, as { at = [x, y], colour = \"name\" }" {
        pub at: Pair,
    }
    SEED {
        colour: Spanned<ColourName> [alias = "color"] = "Colour", Widget::Pigment, "'none'", "The colour of its region";
    }
}

travel_key! {
    MoveKey, "a [[plane.move]] table" {}
    MOVE_KEY {
        scale: Option<Scale> = "Scale", Widget::Number(-FAR, FAR), "1", "One number, or typed as [x, y]";
        opacity: Field<Number> = "Opacity", Widget::Number(0.0, 1.0), "1", "In both looks";
        intensity: Option<Brightness> = "Intensity", Widget::Number(0.0, 100.0), "1", "Its brightness on the scope";
        light: Option<Brightness> = "Light", Widget::Number(0.0, 100.0), "1", "Its brightness in colour";
        tint: Field<ColourName> = "Tint", Widget::Pigment, "'#ffffff'", "The colour of its light";
    }
}

table! {
    BoneTable, "a [[plane.bone]] table" {
        /// What others call it by.
        pub name: Spanned<String>,
    }
    BONE {
        parent: Field<String> = "Parent", Widget::Name, "'none'", "The bone that carries it";
        from: Field<Position> = "From", Widget::Numbers(0.5), "[0, 0]", "Its joint, in the art's units. Unless it is set, its parent's end";
        to: Field<Position> = "To", Widget::Numbers(0.5), "[0, 0]", "Its other end";
        bend: Field<BendName> = "Bends", Widget::Choice("'clockwise' 'anticlockwise'"), "'as drawn'", "The way that it turns from its parent as they reach, or typed as the way that its joint points";
        plant: Option<bool> = "Plant", Widget::Flag, "false", "For a shin: its foot stays put on the ground, and level";
        plumb: Option<bool> = "Plumb", Widget::Flag, "false", "It hangs as it is drawn, however its parent turns";
        lag: Field<Number> = "Lag", Widget::Number(0.0, 1000.0), "0", "The frames by which it swings behind";
        damping: Field<Number> = "Damping", Widget::Number(0.2, 1.0), "0.5", "At 1 it never swings past";
    }
}

key! {
    PoseKey, "a [[plane.pose]] table" {}
    POSE_KEY {
        position: Option<Position> = "Position", Widget::Numbers(0.5), "[0, 0]", "An offset of the whole figure, in the art's units";
        angles: Named<Angle> [default] = "Angles", Widget::Typed, "{ arm = 30 }", "Bones' turns from rest in degrees: anticlockwise, or as [yaw, pitch, roll]";
        reach: Named<Position> [default] = "Reach", Widget::Typed, "{ forearm = [40, 20] }", "Targets for the ends of limbs, in the art's units";
        reach_weight: Named<Number> [default] = "Reach weight", Widget::Typed, "{ forearm = 1 }", "How far each limb heeds its target";
        mix: Named<Number> [default] = "Mix", Widget::Typed, "{ run = 0.5 }", "The weights of clips that are mixed in, or layered";
    }
}

table! {
    #[derive(Default)]
    ClipTable, "a [plane.clips.NAME] table" {
        #[serde(default)]
        pub pose: Vec<PoseKey>,
    }
    CLIP {
        file: Field<String> = "File", Widget::File, "''", "A BVH or glTF file. Without it, the plane's own model";
        clip: Field<ClipName> = "Clip", Widget::Name, "'1'", "Which of the file's clips, by name or number";
        from: Field<Number> = "From", Widget::Number(0.0, FAR), "0", "Where it starts in the file, in seconds";
        to: Field<Number> = "To", Widget::Number(0.0, FAR), "1", "Where it ends in the file, in seconds";
        cycle: Option<bool> = "Find a cycle", Widget::Flag, "false", "Cuts it to the one stride that loops best";
        r#loop: Option<bool> = "Loop", Widget::Flag, "true", "Otherwise it holds its last pose";
        travel: Option<bool> = "Travel", Widget::Flag, "true", "Whether it moves over the ground, or plays in place";
        speed: Field<Number> = "Speed", Widget::Number(0.001, 1000.0), "1", "Multiplies its pace";
        only: Vec<Spanned<String>> [default] = "Only", Widget::Typed, "['spine']", "Makes it a layer, on these bones and all that they carry";
        joints: Named<String> [default] = "Joints", Widget::Typed, "{ thigh = 'LeftUpLeg' }", "Bones, and the file's joints that they follow, where the guess is wrong";
    }
}

table! {
    PlayKey, "a [[plane.play]] table" {
        /// When it falls. Frames count from 0.
        pub frame: Spanned<Number>,
    }
    PLAY_KEY {
        clip: Spanned<ClipName> = "Clip", Widget::Name, "'rest'", "The clip that starts here";
        fade: Field<Number> = "Fade", Widget::Number(0.0, FAR), "6", "The frames over which it takes over";
        marks: Vec<MarkTable> [default] = "Marks", Widget::Typed, "[{ frame = 30, bone = 'forearm', at = [40, 20] }]", "Where the end of a bone is to be at a frame";
    }
}

table! {
    MarkTable, "a mark, as { frame = 30, bone = \"hand\", at = [x, y] }" {
        /// When it falls. Frames count from 0.
        pub frame: Spanned<Number>,
        pub bone: Spanned<String>,
        pub at: Position,
    }
}

impl PlaneTable {
    /// For a laser file, `rate` is shown among the settings of a signal.
    pub const LASER_RATE: Setting =
        ("rate", "Laser rate", Widget::Number(0.01, 1000.0), "24", "Pictures a second, in place of a speed");
}
