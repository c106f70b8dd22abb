// A 3-D model's picture, lit from over the camera's left shoulder. Positions and directions are in the camera's space.

// The direction towards the lamp.
const LAMP = vec3f(-0.5, 0.7, 0.51);
const WARM = vec3f(1.04, 1.0, 0.94);
const COOL = vec3f(0.3, 0.3, 0.42);
// A face is shaded smoothly where its normal is within about 30° of the mean normals at its corners.
const SMOOTH_COSINES = vec2f(0.83, 0.89);

@group(0) @binding(0) var<uniform> clip_from_view: mat4x4f;
@group(0) @binding(1) var picture: texture_2d<f32>;
@group(0) @binding(2) var smoothly: sampler;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) point: vec3f,
    @location(1) normal: vec3f,
    @location(2) colour: vec4f,
    // The place on the texture, and the alpha below which the surface is cut away.
    @location(3) place: vec3f,
}

@vertex
fn corner(@location(0) point: vec3f, @location(1) normal: vec3f, @location(2) colour: vec4f, @location(3) place: vec3f) -> Corner {
    return Corner(clip_from_view * vec4f(point, 1.0), point, normal, colour, place);
}

// The lit colour, with premultiplied alpha.
fn shaded(corner: Corner) -> vec4f {
    // This normal points towards the camera, whichever way the triangle winds.
    let face = normalize(cross(normalize(dpdy(corner.point)), normalize(dpdx(corner.point))));
    let cosine = dot(corner.normal, face);
    let mean = corner.normal * (sign(cosine) / max(length(corner.normal), 1e-6));
    let facing = dot(normalize(mix(face, mean, smoothstep(SMOOTH_COSINES.x, SMOOTH_COSINES.y, abs(cosine)))), LAMP);
    // The light steps softly into shadow, as a painter would show it, with a gentle gradient either side.
    let light = mix(COOL, WARM, 0.55 * smoothstep(0.08, 0.32, facing) + 0.45 * (0.5 + 0.5 * facing));
    return vec4f(corner.colour.rgb * light, 1.0) * corner.colour.a * textureSample(picture, smoothly, corner.place.xy);
}

// An adapter can test depths before it shades only if nothing is discarded, so cut-outs have a pipeline of their own. It is
// the one for which `display/colour/model.rs` declares IS_CUT_OUT to be true.
@fragment
fn main(corner: Corner) -> @location(0) vec4f {
    let colour = shaded(corner);
    if IS_CUT_OUT {
        if colour.a < corner.place.z {
            discard;
        }
        return vec4f(colour.rgb / max(colour.a, 1e-6), 1.0);
    }
    return colour;
}
