// Pixel formats. An image's format is a constant in compiled code, so the branches on it are folded.

static int get_channel_count(int order) {
    if (order == CLK_RGBA || order == CLK_BGRA || order == CLK_ARGB) return 4;
    return order == CLK_RG || order == CLK_RA ? 2 : 1;
}

// In bytes. A packed type has the order RGB or RGBx, and counts as one channel.
static int get_channel_size(int type) {
    if (type == CLK_SNORM_INT8 || type == CLK_UNORM_INT8) return 1;
    if (type == CLK_SIGNED_INT8 || type == CLK_UNSIGNED_INT8) return 1;
    if (type == CLK_FLOAT || type == CLK_SIGNED_INT32 || type == CLK_UNSIGNED_INT32) return 4;
    return type == CLK_UNORM_INT_101010 ? 4 : 2;
}

static bool is_signed_normalized(int type) { return type == CLK_SNORM_INT8 || type == CLK_SNORM_INT16; }

static bool is_packed(int type) {
    return type == CLK_UNORM_SHORT_565 || type == CLK_UNORM_SHORT_555 || type == CLK_UNORM_INT_101010;
}

static int4 get_packed_shifts(int type) {
    if (type == CLK_UNORM_INT_101010) return (int4)(20, 10, 0, 0);
    return (int4)(type == CLK_UNORM_SHORT_565 ? 11 : 10, 5, 0, 0);
}

// The stored value that represents 1.0.
static int4 get_full_scale(int type) {
    if (type == CLK_UNORM_INT8) return (int4)(UCHAR_MAX);
    if (type == CLK_UNORM_INT16) return (int4)(USHRT_MAX);
    if (type == CLK_SNORM_INT8) return (int4)(CHAR_MAX);
    if (type == CLK_SNORM_INT16) return (int4)(SHRT_MAX);
    if (type == CLK_UNORM_SHORT_565) return (int4)(31, 63, 31, 1);
    if (type == CLK_UNORM_SHORT_555) return (int4)(31, 31, 31, 1);
    if (type == CLK_UNORM_INT_101010) return (int4)(1023, 1023, 1023, 1);
    return (int4)(1);
}

static int get_pixel_size(any_image image) {
    return get_channel_count(image.channel_order) * get_channel_size(image.channel_type);
}

// The row is often uniform across work-items, so its offset is computed separately from the pixel's.
static global uchar* get_pixel_address(any_image image, int3 coord) {
    long size = get_pixel_size(image);
    return image.pixels + (coord.z * image.slice_pitch + coord.y * image.row_pitch) + coord.x * size;
}

#for T in char uchar short ushort int
static int4 load_channels(const global T* pixel, int count) {
    if (count == 4) return convert_int4(vload4(0, pixel));
    if (count == 2) return (int4)(convert_int2(vload2(0, pixel)), 0, 0);
    return (int4)(*pixel, 0, 0, 0);
}

// The stored integers, or the bits of the stored floats, in memory order.
static int4 load_pixel(any_image image, int3 coord) {
    const global uchar* pixel = get_pixel_address(image, coord);
    int type = image.channel_type, count = get_channel_count(image.channel_order);
    bool is_signed = is_signed_normalized(type) || type == CLK_SIGNED_INT8 || type == CLK_SIGNED_INT16;
    int4 channels;
    if (get_channel_size(type) == 1 && is_signed) channels = load_channels((const global char*)pixel, count);
    else if (get_channel_size(type) == 1) channels = load_channels(pixel, count);
    else if (get_channel_size(type) == 4) channels = load_channels((const global int*)pixel, count);
    else if (is_signed) channels = load_channels((const global short*)pixel, count);
    else channels = load_channels((const global ushort*)pixel, count);
    return is_packed(type) ? (int4)(channels.x) >> get_packed_shifts(type) & get_full_scale(type) : channels;
}

// The channels as numbers, still to be divided by the full scale.
static float4 decode_channels(int type, int4 channels) {
    if (type == CLK_FLOAT) return as_float4(channels);
    if (type == CLK_HALF_FLOAT) return convert_float4(as_half4(convert_ushort4(channels)));
    return convert_float4(is_signed_normalized(type) ? __max(channels, -get_full_scale(type)) : channels);
}

// Reorders the channels to red, green, blue and alpha. Outside the image, returns the border color.
#for T in int float
#for N in 4
static TN to_color(int order, TN channels, T opaque, bool is_inside) {
    TN c = __select(is_inside, channels, (TN)(0));
    if (order == CLK_RGBA) return c;
    if (order == CLK_BGRA) return c.zyxw;
    if (order == CLK_ARGB) return c.yzwx;
    if (order == CLK_A) return c.yyyx;
    if (order == CLK_RA) return c.xzzy;
    if (order == CLK_INTENSITY) return c.xxxx;
    if (order == CLK_LUMINANCE) return (TN)(c.xxx, opaque);
    return (TN)(c.xyz, order == CLK_RGBx ? __select(is_inside, opaque, 0) : opaque);
}

static int4 from_color(int order, int4 color) {
    if (order == CLK_BGRA) return color.zyxw;
    if (order == CLK_ARGB) return color.wxyz;
    if (order == CLK_A) return color.wwww;
    return order == CLK_RA ? color.xwww : color;
}

// The stored value of each component of a color.
static int4 encode_color(int type, float4 color) {
    if (type == CLK_FLOAT) return as_int4(color);
    if (type == CLK_HALF_FLOAT) return convert_int4(as_ushort4(convert_half4(color)));
    int4 scale = get_full_scale(type);
    if (is_signed_normalized(type)) return clamp(convert_int4_sat_rte(color * convert_float4(scale)), ~scale, scale);
    return as_int4(clamp(color, 0.0f, 1.0f) * convert_float4(scale) + 0x1p23f) & 0xffff;
}

static int4 encode_color(int type, int4 color) {
    int largest = INT_MAX >> (32 - 8 * get_channel_size(type));
    return clamp(color, ~largest, largest);
}

static int4 encode_color(int type, uint4 color) {
    return as_int4(min(color, UINT_MAX >> (32 - 8 * get_channel_size(type))));
}

#for T in uchar ushort int
#for N in 4
static void store_channels(global T* pixel, int count, int4 channels) {
    TN narrow = convert_TN(channels);
    if (count == 4) vstore4(narrow, 0, pixel);
    else if (count == 2) vstore2(narrow.xy, 0, pixel);
    else *pixel = narrow.x;
}

// A write outside the image is dropped.
#for T in float int uint
#for N in 4
static void write_pixel(any_image image, int3 coord, TN color) {
    int type = image.channel_type, count = get_channel_count(image.channel_order);
    int4 channels = from_color(image.channel_order, encode_color(type, color));
    if (is_packed(type)) {
        channels <<= get_packed_shifts(type);
        channels.x |= channels.y | channels.z;
    }
    if (is_in_bounds(coord.x, image.width) & is_in_bounds(coord.y, image.height)
            & is_in_bounds(coord.z, get_slice_count(image))) {
        global uchar* pixel = get_pixel_address(image, coord);
        if (get_channel_size(type) == 1) store_channels(pixel, count, channels);
        else if (get_channel_size(type) == 2) store_channels((global ushort*)pixel, count, channels);
        else store_channels((global int*)pixel, count, channels);
    }
}
