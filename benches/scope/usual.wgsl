// The usual way to draw a scope. Red holds the flash, and green the afterglow.

struct Settings {
    flash: vec4f,
    afterglow: vec4f,
    size: vec2f,
    halo_shares: vec2f,
    line_energy: f32,
    charge: f32,
}

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var light: texture_2d<f32>;
@group(0) @binding(2) var halo: texture_2d<f32>;
@group(0) @binding(3) var smoothly: sampler;

const REACH = 3.0;

struct Quad {
    @builtin(position) position: vec4f,
    // Along the segment, across it, and its length.
    @location(0) local: vec3f,
}

@vertex
fn segment(@builtin(vertex_index) corner: u32, @location(0) ends: vec4f) -> Quad {
    let travel = ends.zw - ends.xy;
    let length = max(length(travel), 1e-6);
    let along = travel / length;
    let local = vec2f(select(-REACH, length + REACH, (corner & 1u) != 0u), select(-REACH, REACH, corner > 1u));
    let at = ends.xy + along * local.x + vec2f(-along.y, along.x) * local.y;
    return Quad(vec4f(at / settings.size * vec2f(2.0, -2.0), 0.0, 1.0), vec3f(local, length));
}

// Abramowitz and Stegun 7.1.27.
fn erf(x: vec2f) -> vec2f {
    let a = abs(x);
    var d = 1.0 + a * (0.278393 + a * (0.230389 + a * (0.000972 + a * 0.078108)));
    d *= d;
    return sign(x) * (1.0 - 1.0 / (d * d));
}

@fragment
fn beam(quad: Quad) -> @location(0) vec4f {
    let ends = erf(vec2f(quad.local.x, quad.local.z - quad.local.x) * 0.7071068);
    let energy = settings.line_energy * 0.3989423 * exp(-0.5 * quad.local.y * quad.local.y) * 0.5 * (ends.x + ends.y);
    return vec4f(energy, energy * settings.charge, 0.0, 0.0);
}

@vertex
fn screen(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return vec4f(f32(corner & 1u) * 4.0 - 1.0, f32(corner >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}

// The blend constant does the fading.
@fragment
fn fade() -> @location(0) vec4f {
    return vec4f(0.0);
}

// To an eighth of the size.
@fragment
fn shrink(@builtin(position) at: vec4f) -> @location(0) vec4f {
    var sum = vec2f(0.0);
    for (var tap = 0; tap < 16; tap++) {
        sum += textureSampleLevel(light, smoothly, (at.xy * 8.0 + vec2f(vec2i(tap & 3, tap >> 2)) * 2.0 - 3.0) / settings.size, 0.0).rg;
    }
    return sum.rgrg / 16.0;
}

// The near halo in red and green, and the far one in blue and alpha. Far taps take two texels each.
fn blur(at: vec2f, direction: vec2f) -> vec4f {
    let texel = 8.0 / settings.size;
    var sum = vec4f(0.0);
    for (var tap = -2; tap <= 2; tap++) {
        let weight = exp(-0.5 * f32(tap * tap)) / 2.4837;
        sum += vec4f(textureSampleLevel(halo, smoothly, (at + direction * f32(tap)) * texel, 0.0).rg * weight, 0.0, 0.0);
    }
    for (var tap = -5; tap < 5; tap++) {
        let apart = f32(tap) * 2.0 + 1.5;
        let weight = exp(-apart * apart / 23.5) / 4.28;
        sum += vec4f(0.0, 0.0, textureSampleLevel(halo, smoothly, (at + direction * apart) * texel, 0.0).ba * weight);
    }
    return sum;
}

@fragment
fn blur_across(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return blur(at.xy, vec2f(1.0, 0.0));
}

@fragment
fn blur_down(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let halos = blur(at.xy, vec2f(0.0, 1.0));
    return vec4f(halos.rg * settings.halo_shares.x + halos.ba * settings.halo_shares.y, 0.0, 0.0);
}

@fragment
fn tone_map(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let layers = textureLoad(light, vec2i(at.xy), 0).rg + textureSampleLevel(halo, smoothly, at.xy / settings.size, 0.0).rg;
    var colour = layers.x * settings.flash.rgb + layers.y * settings.afterglow.rgb;
    let brightest = max(colour.r, max(colour.g, colour.b));
    colour += 0.24 * brightest * min(brightest * 0.5, 1.0);
    let noise = fract(dot(at.xy, vec2f(0.7548777, 0.5698403))) - 0.5;
    return vec4f(1.1 * colour * inverseSqrt((colour + 0.009) * (colour + 0.8)) + noise / 256.0, 1.0);
}
