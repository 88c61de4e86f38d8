// Each addressing and filter mode on the row 10 20 30 40, from before its start to past its end.

//> launch sample 7
//>   image = image 4 R FLOAT float[] 10 20 30 40
//>   sampler = sampler clamp_to_edge nearest
//>   at = float[] -1.25 -0.25 0.25 1.75 3.75 4.25 5.25
//>   expect at = float[] 10 10 10 20 40 40 40

//> launch sample 7
//>   image = image 4 R FLOAT float[] 10 20 30 40
//>   sampler = sampler clamp nearest
//>   at = float[] -1.25 -0.25 0.25 1.75 3.75 4.25 5.25
//>   expect at = float[] 0 0 10 20 40 0 0

//> launch sample 7
//>   image = image 4 R FLOAT float[] 10 20 30 40
//>   sampler = sampler clamp_to_edge linear
//>   at = float[] -1.25 -0.25 0.25 1.75 3.75 4.25 5.25
//>   expect at = float[] 10 10 10 22.5 40 40 40

//> launch sample 7
//>   image = image 4 R FLOAT float[] 10 20 30 40
//>   sampler = sampler normalized clamp linear
//>   at = float[] -0.3125 -0.0625 0.0625 0.4375 0.9375 1.0625 1.3125
//>   expect at = float[] 0 2.5 7.5 22.5 30 10 0

//> launch sample 7
//>   image = image 4 R FLOAT float[] 10 20 30 40
//>   sampler = sampler normalized repeat nearest
//>   at = float[] -0.3125 -0.0625 0.0625 0.4375 0.9375 1.0625 1.3125
//>   expect at = float[] 30 40 10 20 40 10 20

//> launch sample 7
//>   image = image 4 R FLOAT float[] 10 20 30 40
//>   sampler = sampler normalized repeat linear
//>   at = float[] -0.3125 -0.0625 0.0625 0.4375 0.9375 1.0625 1.3125
//>   expect at = float[] 32.5 32.5 17.5 22.5 32.5 17.5 17.5

//> launch sample 7
//>   image = image 4 R FLOAT float[] 10 20 30 40
//>   sampler = sampler normalized mirrored_repeat nearest
//>   at = float[] -0.3125 -0.0625 0.0625 0.4375 0.9375 1.0625 1.3125
//>   expect at = float[] 20 10 10 20 40 40 30

//> launch sample 7
//>   image = image 4 R FLOAT float[] 10 20 30 40
//>   sampler = sampler normalized mirrored_repeat linear
//>   at = float[] -0.3125 -0.0625 0.0625 0.4375 0.9375 1.0625 1.3125
//>   expect at = float[] 17.5 10 10 22.5 40 40 32.5

//> launch sample 7
//>   image = image 4 R FLOAT float[] 10 20 30 40
//>   sampler = sampler clamp nearest
//>   at = float[] -inf -1e30 -5e6 5e6 3e9 1e30 inf
//>   expect at = float[] 0 0 0 0 0 0 0

//> launch sample 7
//>   image = image 4 R FLOAT float[] 10 20 30 40
//>   sampler = sampler normalized repeat linear
//>   at = float[] -inf -1e30 nan 5e6 3e9 1e30 inf
//>   expect at = float[] _ 25 _ 25 25 25 _

//> launch sample 7
//>   image = image 4 R FLOAT float[] 10 20 30 40
//>   sampler = sampler none linear
//>   at = float[] -inf -1e30 nan 1.75 3e9 1e30 inf
//>   expect at = float[] _ _ _ 22.5 _ _ _

kernel void sample(read_only image1d_t image, sampler_t sampler, global float* at) {
    at[get_global_id(0)] = read_imagef(image, sampler, at[get_global_id(0)]).x;
}
