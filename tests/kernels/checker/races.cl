// Races that barriers prevent or fail to prevent.

#define ID get_global_id(0)
#define LOCAL_ID get_local_id(0)

//> launch two_work_items 2 local 2 offset 10
//>   out = int[12]
//>   fault kernel 'two_work_items' at line 14 of <source>: work-item (11) read index 3 of variable 'tile',
//>   fault which work-item (10) wrote at line 13 of <source>. That is a data race: no barrier with CLK_LOCAL_MEM_FENCE
//>   fault -clove-check-exempt=two_work_items:race
kernel void two_work_items(global int* out) {
    local int tile[4];
    if (LOCAL_ID == 0) tile[3] = 1;
    if (LOCAL_ID == 1) out[ID] = tile[3];
}

//> launch exchange_in_local 64 local 32
//>   out = int[64]
//>   flags = uint 1
//> launch exchange_in_local 64 local 32
//>   out = int[64]
//>   flags = uint 2
//>   fault of variable 'tile'
//>   fault no barrier with CLK_LOCAL_MEM_FENCE
kernel void exchange_in_local(global int* out, uint flags) {
    local int tile[32];
    tile[LOCAL_ID] = ID;
    barrier(flags);
    out[ID] = tile[31 - LOCAL_ID];
}

//> launch exchange_in_global 32 local 32
//>   out = int[32]
//>   data = int[32]
//>   flags = uint 2
//>   expect out = int[32] ramp 31 -1
//> launch exchange_in_global 32 local 32
//>   out = int[32]
//>   data = int[32]
//>   flags = uint 1
//>   fault no barrier with CLK_GLOBAL_MEM_FENCE
//> launch exchange_in_global 32 local 16
//>   out = int[32]
//>   data = int[32]
//>   flags = uint 3
//>   fault of argument 'data'
//>   fault no barrier can order different work-groups
kernel void exchange_in_global(global int* out, global int* data, uint flags) {
    data[ID] = ID;
    barrier(flags);
    out[ID] = data[31 - ID];
}

//> launch write_one_value 64 local 16
//>   out = int[1]
//>   limit = int 64
//>   expect out = int[] 1
//> launch write_one_value 64 local 16
//>   out = int[1]
//>   limit = int 63
//>   fault work-item (63) wrote index 0 of argument 'out'
kernel void write_one_value(global int* out, int limit) { out[0] = ID < limit; }

// One work-item clears the flag and all set it, which is ordered only within one work-group.
//> launch clear_then_set 16 local 16
//>   flag = int[1]
//>   clearing_id = int 0
//>   expect flag = int[] 1
//> launch clear_then_set 32 local 16
//>   flag = int[1]
//>   clearing_id = int 0
//>   fault data race
//> launch clear_then_set 32 local 16
//>   flag = int[1]
//>   clearing_id = int 31
//>   fault data race
kernel void clear_then_set(global int* flag, int clearing_id) {
    if (ID == clearing_id) *flag = 0;
    barrier(CLK_GLOBAL_MEM_FENCE);
    *flag = 1;
}

// The write of the same value does not excuse the read before it.
//> launch read_then_set 2 local 2
//>   out = int[2]
//>   flag = int[1]
//>   fault data race
kernel void read_then_set(global int* out, global int* flag) {
    if (ID == 0) out[0] = *flag;
    *flag = 1;
}

// The write races with only one of many reads.
//> launch write_after_reads 64 local 16
//>   out = int[64]
//>   data = int[1]
//>   fault work-item (48) wrote index 0 of argument 'data'
kernel void write_after_reads(global int* out, global int* data) {
    if (ID == 17 || ID >= 48) out[ID] = *data;
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (ID == 48) *data = 1;
}

//> launch write_bytes 9000 local 100
//>   out = uchar[9001]
//>   size = int 1
//> launch write_bytes 9000 local 100
//>   out = uchar[9001]
//>   size = int 2
//>   fault data race
kernel void write_bytes(global uchar* out, int size) {
    for (int i = 0; i < size; i++) out[ID + i] = ID;
}

// The vectors are unaligned, and one of them crosses a page.
//> launch write_vectors 400
//>   out = uchar[4810]
//>   stride = int 12
//> launch write_vectors 400
//>   out = uchar[4810]
//>   stride = int 11
//>   fault data race
kernel void write_vectors(global uchar* out, int stride) {
    vstore3((int3)(ID * 0x01010101), 0, (global int*)(out + 1 + ID * stride));
}

//> launch shift 8
//>   out = int[9] ramp 0 1
//>   in = int[9] ramp 0 1
//> launch shift 8
//>   out = int[9] ramp 0 1
//>   in = same out
//>   fault data race
kernel void shift(global int* out, const global int* in) { out[ID] = in[ID + 1]; }

//> launch choose_buffer 8
//>   a = int[8]
//>   b = int[8]
//>   choice = int[] 0 1 0 1 0 1 0 1
//> launch choose_buffer 8
//>   a = int[8]
//>   b = int[8]
//>   choice = int[] 0 1 0 1 0 1 1 1
//>   fault index 3 of argument 'b'
kernel void choose_buffer(global int* a, global int* b, const global int* choice) { (choice[ID] ? b : a)[ID / 2] = ID; }

//> launch write_pixels 4x4
//>   image = image 4x4 RGBA FLOAT float[64]
//>   mask = int 3
//> launch write_pixels 4x4
//>   image = image 4x4 RGBA FLOAT float[64]
//>   mask = int 2
//>   fault of argument 'image'
kernel void write_pixels(write_only image2d_t image, int mask) {
    write_imagef(image, (int2)(ID & mask, get_global_id(1)), (float4)ID);
}

//> launch exchange_in_sub_group 32 local 32
//>   out = int[32]
//>   tile = local 128
//>   mask = int 15
//> launch exchange_in_sub_group 32 local 32
//>   out = int[32]
//>   tile = local 128
//>   mask = int 16
//>   fault of argument 'tile'
kernel void exchange_in_sub_group(global int* out, local int* tile, int mask) {
    tile[LOCAL_ID] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    tile[LOCAL_ID] = ID;
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    out[ID] = tile[LOCAL_ID ^ mask];
}

//> launch exchange_around_collective 32 local 32
//>   out = int[32]
//>   fault of variable 'tile'
kernel void exchange_around_collective(global int* out) {
    local int tile[32];
    tile[LOCAL_ID] = ID;
    int sum = work_group_reduce_add(1);
    out[ID] = tile[31 - LOCAL_ID] + sum;
}

//> launch copy_asynchronously 32 local 32
//>   out = int[32]
//>   in = int[32] ramp 0 1
//>   expect out = int[32] ramp 31 -1
kernel void copy_asynchronously(global int* out, const global int* in) {
    local int tile[32];
    event_t event = async_work_group_copy(tile, in, 32, 0);
    wait_group_events(1, &event);
    out[ID] = tile[31 - LOCAL_ID];
}
