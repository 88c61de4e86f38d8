// The image built-ins. The coordinates of each image type map to x, y and z, where z may be an array's layer.

#for I in image1d_t image1d_buffer_t image1d_array_t
static int get_dimension_count(I image) { return 1; }

#for I in image2d_t image2d_array_t
static int get_dimension_count(I image) { return 2; }

static int get_dimension_count(image3d_t image) { return 3; }

#for T in int float
#for N in 3
static TN to_coordinates(any_image image, T coord) { return (TN)(coord, 0, 0); }

#for T in int float
#for M in 2
#for N in 3
static TN to_coordinates(image1d_array_t image, TM coord) { return (TN)(coord.x, 0, coord.y); }

#for T in int float
#for M in 2
#for N in 3
static TN to_coordinates(image2d_t image, TM coord) { return (TN)(coord, 0); }

#for T in int float
#for M in 4
#for N in 3
static TN to_coordinates(any_image image, TM coord) { return coord.xyz; }

#for I in image1d_t
#for T in int float
#for N in 1
float4 read_imagef(read_only I image, sampler_t sampler, TN coord) {
    return read_floats(image, get_dimension_count(image), (int)sampler, to_coordinates(image, coord));
}

#for I in image1d_t image1d_buffer_t
float4 read_imagef(read_only I image, int coord) {
    return read_floats(image, get_dimension_count(image), CLK_ADDRESS_NONE, to_coordinates(image, coord));
}

#for I in image1d_t image1d_buffer_t
void write_imagef(write_only I image, int coord, float4 color) {
    write_pixel(image, to_coordinates(image, coord), color);
}

#for I in image1d_t
#for T in int float
#for N in 1
int4 read_imagei(read_only I image, sampler_t sampler, TN coord) {
    return read_integers(image, get_dimension_count(image), (int)sampler, to_coordinates(image, coord));
}

#for I in image1d_t image1d_buffer_t
int4 read_imagei(read_only I image, int coord) {
    return read_integers(image, get_dimension_count(image), CLK_ADDRESS_NONE, to_coordinates(image, coord));
}

#for I in image1d_t image1d_buffer_t
void write_imagei(write_only I image, int coord, int4 color) {
    write_pixel(image, to_coordinates(image, coord), color);
}

#for I in image1d_t
#for T in int float
#for N in 1
uint4 read_imageui(read_only I image, sampler_t sampler, TN coord) {
    return as_uint4(read_integers(image, get_dimension_count(image), (int)sampler, to_coordinates(image, coord)));
}

#for I in image1d_t image1d_buffer_t
uint4 read_imageui(read_only I image, int coord) {
    return as_uint4(read_integers(image, get_dimension_count(image), CLK_ADDRESS_NONE, to_coordinates(image, coord)));
}

#for I in image1d_t image1d_buffer_t
void write_imageui(write_only I image, int coord, uint4 color) {
    write_pixel(image, to_coordinates(image, coord), color);
}

#for I in image2d_t image1d_array_t
#for T in int float
#for N in 2
float4 read_imagef(read_only I image, sampler_t sampler, TN coord) {
    return read_floats(image, get_dimension_count(image), (int)sampler, to_coordinates(image, coord));
}

#for I in image2d_t image1d_array_t
float4 read_imagef(read_only I image, int2 coord) {
    return read_floats(image, get_dimension_count(image), CLK_ADDRESS_NONE, to_coordinates(image, coord));
}

#for I in image2d_t image1d_array_t
void write_imagef(write_only I image, int2 coord, float4 color) {
    write_pixel(image, to_coordinates(image, coord), color);
}

#for I in image2d_t image1d_array_t
#for T in int float
#for N in 2
int4 read_imagei(read_only I image, sampler_t sampler, TN coord) {
    return read_integers(image, get_dimension_count(image), (int)sampler, to_coordinates(image, coord));
}

#for I in image2d_t image1d_array_t
int4 read_imagei(read_only I image, int2 coord) {
    return read_integers(image, get_dimension_count(image), CLK_ADDRESS_NONE, to_coordinates(image, coord));
}

#for I in image2d_t image1d_array_t
void write_imagei(write_only I image, int2 coord, int4 color) {
    write_pixel(image, to_coordinates(image, coord), color);
}

#for I in image2d_t image1d_array_t
#for T in int float
#for N in 2
uint4 read_imageui(read_only I image, sampler_t sampler, TN coord) {
    return as_uint4(read_integers(image, get_dimension_count(image), (int)sampler, to_coordinates(image, coord)));
}

#for I in image2d_t image1d_array_t
uint4 read_imageui(read_only I image, int2 coord) {
    return as_uint4(read_integers(image, get_dimension_count(image), CLK_ADDRESS_NONE, to_coordinates(image, coord)));
}

#for I in image2d_t image1d_array_t
void write_imageui(write_only I image, int2 coord, uint4 color) {
    write_pixel(image, to_coordinates(image, coord), color);
}

#for I in image3d_t image2d_array_t
#for T in int float
#for N in 4
float4 read_imagef(read_only I image, sampler_t sampler, TN coord) {
    return read_floats(image, get_dimension_count(image), (int)sampler, to_coordinates(image, coord));
}

#for I in image3d_t image2d_array_t
float4 read_imagef(read_only I image, int4 coord) {
    return read_floats(image, get_dimension_count(image), CLK_ADDRESS_NONE, to_coordinates(image, coord));
}

#for I in image3d_t image2d_array_t
void write_imagef(write_only I image, int4 coord, float4 color) {
    write_pixel(image, to_coordinates(image, coord), color);
}

#for I in image3d_t image2d_array_t
#for T in int float
#for N in 4
int4 read_imagei(read_only I image, sampler_t sampler, TN coord) {
    return read_integers(image, get_dimension_count(image), (int)sampler, to_coordinates(image, coord));
}

#for I in image3d_t image2d_array_t
int4 read_imagei(read_only I image, int4 coord) {
    return read_integers(image, get_dimension_count(image), CLK_ADDRESS_NONE, to_coordinates(image, coord));
}

#for I in image3d_t image2d_array_t
void write_imagei(write_only I image, int4 coord, int4 color) {
    write_pixel(image, to_coordinates(image, coord), color);
}

#for I in image3d_t image2d_array_t
#for T in int float
#for N in 4
uint4 read_imageui(read_only I image, sampler_t sampler, TN coord) {
    return as_uint4(read_integers(image, get_dimension_count(image), (int)sampler, to_coordinates(image, coord)));
}

#for I in image3d_t image2d_array_t
uint4 read_imageui(read_only I image, int4 coord) {
    return as_uint4(read_integers(image, get_dimension_count(image), CLK_ADDRESS_NONE, to_coordinates(image, coord)));
}

#for I in image3d_t image2d_array_t
void write_imageui(write_only I image, int4 coord, uint4 color) {
    write_pixel(image, to_coordinates(image, coord), color);
}

int get_image_width(any_image image) { return image.width; }

#for I in image2d_t image2d_array_t image3d_t
int get_image_height(I image) { return image.height; }

int get_image_depth(image3d_t image) { return image.depth; }

#for I in image2d_t image2d_array_t
int2 get_image_dim(I image) { return (int2)(image.width, image.height); }

int4 get_image_dim(image3d_t image) { return (int4)(image.width, image.height, image.depth, 0); }

#for I in image1d_array_t image2d_array_t
size_t get_image_array_size(I image) { return image.layers; }

int get_image_channel_data_type(any_image image) { return image.channel_type; }

int get_image_channel_order(any_image image) { return image.channel_order; }
