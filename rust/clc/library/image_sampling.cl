// From coordinates to pixels: addressing and filtering. Every coordinate ends up clamped, so no read can fault.
// A sampler is a constant in compiled code, as is `dimensions`, which does not count an array's layer.

#define ADDRESSING(sampler) ((sampler) & 0xe)

static int get_slice_count(any_image image) { return image.depth * image.layers; }

static bool is_in_bounds(int index, int size) { return (uint)index < (uint)size; }

static int clamp_index(int index, int size) { return __max(__min(index, size - 1), 0); }

// The index to read in one dimension. Clears `is_inside` if the border color is to be used instead.
static int apply_addressing_mode(int sampler, int index, int size, bool* is_inside) {
    if (ADDRESSING(sampler) == CLK_ADDRESS_CLAMP) *is_inside &= is_in_bounds(index, size);
    // A repeated coordinate is at most one pixel outside.
    if (ADDRESSING(sampler) == CLK_ADDRESS_REPEAT) {
        return __select(index < 0, size - 1, __select(index < size, index, 0));
    }
    return clamp_index(index, size);
}

static int3 resolve_coordinates(any_image image, int dimensions, int sampler, int3 coord, bool* is_inside) {
    *is_inside = true;
    int x = apply_addressing_mode(sampler, coord.x, image.width, is_inside);
    int y = dimensions > 1 ? apply_addressing_mode(sampler, coord.y, image.height, is_inside) : 0;
    int z = dimensions > 2 ? apply_addressing_mode(sampler, coord.z, image.depth, is_inside)
                           : clamp_index(coord.z, image.layers);
    return (int3)(x, y, z);
}

// A coordinate in pixels.
static float unnormalize(int sampler, float coord, int size) {
    if (ADDRESSING(sampler) == CLK_ADDRESS_REPEAT) coord -= __floor(coord);
    if (ADDRESSING(sampler) == CLK_ADDRESS_MIRRORED_REPEAT) coord = __fabs(coord - 2 * __rint(0.5f * coord));
    return sampler & CLK_NORMALIZED_COORDS_TRUE ? coord * size : coord;
}

// Rounds to the nearest integer, clamped to a range that extends beyond every image on both sides.
static int to_index(float coord) { return unshift(clamp(coord, -2.0f, 0x1p21f) + 0x1.8p23f); }

// The pixel that contains the point minus `shift` pixels, and the fractional position in that pixel.
static int3 find_pixel(any_image image, int dimensions, int sampler, float3 coord, float shift, float3* fraction) {
    float x = unnormalize(sampler, coord.x, image.width), y = unnormalize(sampler, coord.y, image.height);
    float3 point = (float3)(x, y, unnormalize(sampler, coord.z, image.depth)) - shift;
    float3 corner = __floor(point);
    *fraction = point - corner;
    return (int3)(to_index(corner.x), to_index(corner.y), to_index(dimensions > 2 ? corner.z : coord.z));
}

static int4 read_integers(any_image image, int dimensions, int sampler, int3 coord) {
    bool is_inside;
    int4 channels = load_pixel(image, resolve_coordinates(image, dimensions, sampler, coord, &is_inside));
    return to_color(image.channel_order, channels, 1, is_inside);
}

static int4 read_integers(any_image image, int dimensions, int sampler, float3 coord) {
    float3 fraction;
    return read_integers(image, dimensions, sampler, find_pixel(image, dimensions, sampler, coord, 0.0f, &fraction));
}

// A color times the full scale. Filtering comes first, so that a read scales only once.
static float4 read_unscaled(any_image image, int dimensions, int sampler, int3 coord) {
    bool is_inside;
    int4 channels = load_pixel(image, resolve_coordinates(image, dimensions, sampler, coord, &is_inside));
    float4 values = decode_channels(image.channel_type, channels);
    return to_color(image.channel_order, values, (float)get_full_scale(image.channel_type).w, is_inside);
}

static float4 normalize_color(any_image image, float4 color) {
    return color * (1 / convert_float4(get_full_scale(image.channel_type)));
}

static float4 filter_row(any_image image, int dimensions, int sampler, int3 coord, float3 fraction) {
    float4 first = read_unscaled(image, dimensions, sampler, coord);
    return mix(first, read_unscaled(image, dimensions, sampler, coord + (int3)(1, 0, 0)), fraction.x);
}

static float4 filter_slice(any_image image, int dimensions, int sampler, int3 coord, float3 fraction) {
    float4 first = filter_row(image, dimensions, sampler, coord, fraction);
    if (dimensions < 2) return first;
    return mix(first, filter_row(image, dimensions, sampler, coord + (int3)(0, 1, 0), fraction), fraction.y);
}

static float4 filter_volume(any_image image, int dimensions, int sampler, int3 coord, float3 fraction) {
    float4 first = filter_slice(image, dimensions, sampler, coord, fraction);
    if (dimensions < 3) return first;
    return mix(first, filter_slice(image, dimensions, sampler, coord + (int3)(0, 0, 1), fraction), fraction.z);
}

static float4 read_floats(any_image image, int dimensions, int sampler, int3 coord) {
    return normalize_color(image, read_unscaled(image, dimensions, sampler, coord));
}

static float4 read_floats(any_image image, int dimensions, int sampler, float3 coord) {
    float3 fraction;
    if (!(sampler & CLK_FILTER_LINEAR)) {
        return read_floats(image, dimensions, sampler, find_pixel(image, dimensions, sampler, coord, 0.0f, &fraction));
    }
    int3 corner = find_pixel(image, dimensions, sampler, coord, 0.5f, &fraction);
    return normalize_color(image, filter_volume(image, dimensions, sampler, corner, fraction));
}
