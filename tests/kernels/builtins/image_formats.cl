// Each channel order and type, written from one color and read back, inside the image and on its border.

//> launch write_floats
//>   image = image 1x1 R FLOAT float[1]
//>   color = float 5 6 7 8
//>   expect image = float[] 5
//> launch read_floats
//>   image = image 1x1 R FLOAT same image
//>   colors = float[8]
//>   expect colors = float[] 5 0 0 1  0 0 0 1

//> launch write_floats
//>   image = image 1x1 A FLOAT float[1]
//>   color = float 5 6 7 8
//>   expect image = float[] 8
//> launch read_floats
//>   image = image 1x1 A FLOAT same image
//>   colors = float[8]
//>   expect colors = float[] 0 0 0 8  0 0 0 0

//> launch write_floats
//>   image = image 1x1 RG FLOAT float[2]
//>   color = float 5 6 7 8
//>   expect image = float[] 5 6
//> launch read_floats
//>   image = image 1x1 RG FLOAT same image
//>   colors = float[8]
//>   expect colors = float[] 5 6 0 1  0 0 0 1

//> launch write_floats
//>   image = image 1x1 RA FLOAT float[2]
//>   color = float 5 6 7 8
//>   expect image = float[] 5 8
//> launch read_floats
//>   image = image 1x1 RA FLOAT same image
//>   colors = float[8]
//>   expect colors = float[] 5 0 0 8  0 0 0 0

//> launch write_floats
//>   image = image 1x1 RGBA FLOAT float[4]
//>   color = float 5 6 7 8
//>   expect image = float[] 5 6 7 8
//> launch read_floats
//>   image = image 1x1 RGBA FLOAT same image
//>   colors = float[8]
//>   expect colors = float[] 5 6 7 8  0 0 0 0

//> launch write_floats
//>   image = image 1x1 INTENSITY FLOAT float[1]
//>   color = float 5 6 7 8
//>   expect image = float[] 5
//> launch read_floats
//>   image = image 1x1 INTENSITY FLOAT same image
//>   colors = float[8]
//>   expect colors = float[] 5 5 5 5  0 0 0 0

//> launch write_floats
//>   image = image 1x1 LUMINANCE FLOAT float[1]
//>   color = float 5 6 7 8
//>   expect image = float[] 5
//> launch read_floats
//>   image = image 1x1 LUMINANCE FLOAT same image
//>   colors = float[8]
//>   expect colors = float[] 5 5 5 1  0 0 0 1

//> launch write_floats
//>   image = image 1x1 RGBA UNORM_INT8 uchar[4]
//>   color = float -1 0.5 2 nan
//>   expect image = uchar[] 0 128 255 0
//> launch read_floats
//>   image = image 1x1 RGBA UNORM_INT8 same image
//>   colors = float[8]
//>   expect colors = float[] 0 0.5019608 1 0  0 0 0 0 within 1 ulp

//> launch write_floats
//>   image = image 1x1 R UNORM_INT16 ushort[1]
//>   color = float 0.2 0 0 0
//>   expect image = ushort[] 13107
//> launch read_floats
//>   image = image 1x1 R UNORM_INT16 same image
//>   colors = float[8]
//>   expect colors = float[] 0.2 0 0 1  0 0 0 1 within 1 ulp

//> launch write_floats
//>   image = image 1x1 RGBA SNORM_INT8 char[4]
//>   color = float -2 0.5 2 nan
//>   expect image = char[] -128 64 127 0
//> launch read_floats
//>   image = image 1x1 RGBA SNORM_INT8 same image
//>   colors = float[8]
//>   expect colors = float[] -1 0.503937 1 0  0 0 0 0 within 1 ulp

//> launch write_floats
//>   image = image 1x1 RG SNORM_INT16 short[2]
//>   color = float -1 1 0 0
//>   expect image = short[] -32767 32767
//> launch read_floats
//>   image = image 1x1 RG SNORM_INT16 same image
//>   colors = float[8]
//>   expect colors = float[] -1 1 0 1  0 0 0 1

//> launch write_floats
//>   image = image 1x1 RG HALF_FLOAT ushort[2]
//>   color = float -2 1e6 0 0
//>   expect image = ushort[] 0xc000 0x7c00
//> launch read_floats
//>   image = image 1x1 RG HALF_FLOAT same image
//>   colors = float[8]
//>   expect colors = float[] -2 inf 0 1  0 0 0 1

//> launch write_floats
//>   image = image 1x1 RGB UNORM_SHORT_565 ushort[1]
//>   color = float 1 0.33333 0 0
//>   expect image = ushort[] 0xfaa0
//> launch read_floats
//>   image = image 1x1 RGB UNORM_SHORT_565 same image
//>   colors = float[8]
//>   expect colors = float[] 1 0.33333333 0 1  0 0 0 1 within 1 ulp

//> launch write_floats
//>   image = image 1x1 RGBx UNORM_SHORT_555 ushort[1]
//>   color = float 1 0 1 0
//>   expect image = ushort[] 0x7c1f
//> launch read_floats
//>   image = image 1x1 RGBx UNORM_SHORT_555 same image
//>   colors = float[8]
//>   expect colors = float[] 1 0 1 1  0 0 0 0

//> launch write_floats
//>   image = image 1x1 RGB UNORM_INT_101010 uint[1]
//>   color = float 1 0.33333 0 0
//>   expect image = uint[] 0x3ff55400
//> launch read_floats
//>   image = image 1x1 RGB UNORM_INT_101010 same image
//>   colors = float[8]
//>   expect colors = float[] 1 0.33333333 0 1  0 0 0 1 within 1 ulp

//> launch write_ints
//>   image = image 1x1 BGRA SIGNED_INT8 char[4]
//>   color = int -200 -2 3 200
//>   expect image = char[] 3 -2 -128 127
//> launch read_ints
//>   image = image 1x1 BGRA SIGNED_INT8 same image
//>   colors = int[8]
//>   expect colors = int[] -128 -2 3 127  0 0 0 0

//> launch write_ints
//>   image = image 1x1 RG SIGNED_INT16 short[2]
//>   color = int -40000 40000 0 0
//>   expect image = short[] -32768 32767
//> launch read_ints
//>   image = image 1x1 RG SIGNED_INT16 same image
//>   colors = int[8]
//>   expect colors = int[] -32768 32767 0 1  0 0 0 1

//> launch write_ints
//>   image = image 1x1 R SIGNED_INT32 int[1]
//>   color = int -2147483648 0 0 0
//>   expect image = int[] -2147483648
//> launch read_ints
//>   image = image 1x1 R SIGNED_INT32 same image
//>   colors = int[8]
//>   expect colors = int[] -2147483648 0 0 1  0 0 0 1

//> launch write_uints
//>   image = image 1x1 ARGB UNSIGNED_INT8 uchar[4]
//>   color = uint 1 2 200 0xffffffff
//>   expect image = uchar[] 255 1 2 200
//> launch read_uints
//>   image = image 1x1 ARGB UNSIGNED_INT8 same image
//>   colors = uint[8]
//>   expect colors = uint[] 1 2 200 255  0 0 0 0

//> launch write_uints
//>   image = image 1x1 RG UNSIGNED_INT16 ushort[2]
//>   color = uint 40000 70000 0 0
//>   expect image = ushort[] 40000 65535
//> launch read_uints
//>   image = image 1x1 RG UNSIGNED_INT16 same image
//>   colors = uint[8]
//>   expect colors = uint[] 40000 65535 0 1  0 0 0 1

//> launch write_uints
//>   image = image 1x1 RGBA UNSIGNED_INT32 uint[4]
//>   color = uint 1 2 3 0xffffffff
//>   expect image = uint[] 1 2 3 0xffffffff
//> launch read_uints
//>   image = image 1x1 RGBA UNSIGNED_INT32 same image
//>   colors = uint[8]
//>   expect colors = uint[] 1 2 3 0xffffffff  0 0 0 0

constant sampler_t bordered = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;

#define KERNELS(name, Color, suffix) \
    kernel void write_##name(write_only image2d_t image, Color color) { \
        write_image##suffix(image, (int2)(0, 0), color); \
    } \
    kernel void read_##name(read_only image2d_t image, global Color* colors) { \
        colors[0] = read_image##suffix(image, (int2)(0, 0)); \
        colors[1] = read_image##suffix(image, bordered, (int2)(0, 1)); \
    }

KERNELS(floats, float4, f)
KERNELS(ints, int4, i)
KERNELS(uints, uint4, ui)
