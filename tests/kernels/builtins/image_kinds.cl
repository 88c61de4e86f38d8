// Every kind of image. Each pixel holds its own index, and the rows of some are padded.

constant sampler_t smooth = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
constant sampler_t bordered = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;

//> launch read
//>   buffer = image 5 R UNSIGNED_INT8 uchar[5] ramp 0 1
//>   rows = image 4x3 R FLOAT float[12] ramp 0 1
//>   plane = image 3x2 R FLOAT float[8] ramp 0 1
//>   planes = image 2x2x3 R FLOAT float[12] ramp 0 1
//>   volume = image 4x3x2 R FLOAT float[24] ramp 0 1
kernel void read(image1d_buffer_t buffer, image1d_array_t rows, image2d_t plane, image2d_array_t planes, image3d_t volume) {
    CHECK(read_imageui(buffer, 3).x == 3 && get_image_width(buffer) == 5);
    CHECK(get_image_channel_order(buffer) == CLK_R && get_image_channel_data_type(buffer) == CLK_UNSIGNED_INT8);

    CHECK(read_imagef(rows, (int2)(1, 2)).x == 9 && get_image_array_size(rows) == 3);
    // A layer is rounded to nearest even and clamped, never filtered or bordered.
    CHECK(read_imagef(rows, smooth, (float2)(1, 1.5f)).x == 8.5f && read_imagef(rows, bordered, (int2)(1, 7)).x == 9);

    CHECK(read_imagef(plane, smooth, (float2)(1, 0.75f)).x == 1.5f && all(get_image_dim(plane) == (int2)(3, 2)));
    CHECK(read_imagef(plane, smooth, (float2)(9, 9)).x == 6 && get_image_height(plane) == 2);

    CHECK(read_imagef(planes, smooth, (float4)(1, 1, 0.6f, 0)).x == 5.5f && get_image_array_size(planes) == 3);
    CHECK(read_imagef(planes, bordered, (int4)(1, 1, -1, 0)).x == 3 && all(get_image_dim(planes) == 2));

    CHECK(read_imagef(volume, smooth, (float4)(1, 2, 0.75f, 0)).x == 9.5f && get_image_depth(volume) == 2);
    CHECK(read_imagef(volume, (int4)(3, 2, 1, 0)).x == 23 && read_imagef(volume, bordered, (int4)(1, 1, 2, 0)).x == 0);
    CHECK(all(get_image_dim(volume) == (int4)(4, 3, 2, 0)));
    CHECK(read_imagef(volume, (int4)(INT_MAX, INT_MIN, INT_MAX, 0)).w == 1);
}

// The work-items reach one pixel past every side, where their writes are dropped.
//> launch write 4x4x4
//>   line = image 2 R SIGNED_INT32 int[3]
//>   rows = image 2x2 R SIGNED_INT32 int[6]
//>   planes = image 2x2x2 R SIGNED_INT32 int[8]
//>   volume = image 2x2x2 R SIGNED_INT32 int[8]
//>   expect line = int[] 1 2 0
//>   expect rows = int[] 11 12 0 21 22 0
//>   expect planes = int[] 111 112 121 122 211 212 221 222
//>   expect volume = int[] 111 112 121 122 211 212 221 222
kernel void write(write_only image1d_t line, write_only image1d_array_t rows, write_only image2d_array_t planes,
                  write_only image3d_t volume) {
    int4 id = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0), at = id - 1;
    write_imagei(line, at.x, (int4)(id.x));
    write_imagei(rows, at.xy, (int4)(id.x + 10 * id.y));
    write_imagei(planes, at, (int4)(id.x + 10 * id.y + 100 * id.z));
    write_imagei(volume, at, (int4)(id.x + 10 * id.y + 100 * id.z));
}
