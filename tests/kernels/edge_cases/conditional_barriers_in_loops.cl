// Barriers under uniform conditions in nested loops, with each condition true and false.
//> launch count 10 local 5
//>   out = int[20]
//>   a = int 0
//>   b = int 0
//>   expect out = int[20] fill 4
//> launch count 10 local 5
//>   out = int[20]
//>   a = int 0
//>   b = int 1
//>   expect out = int[20] fill 4
//> launch count 10 local 5
//>   out = int[20]
//>   a = int 1
//>   b = int 0
//>   expect out = int[20] fill 4
//> launch count 10 local 5
//>   out = int[20]
//>   a = int 1
//>   b = int 2
//>   expect out = int[20] fill 4
kernel void count(global int2* out, int a, int b) {
    int before = 0, after = 0;
    for (int i = 0; i < 2; i++) {
        for (int j = 0; j < 2; j++) {
            before++;
            if (b > a) barrier(CLK_LOCAL_MEM_FENCE);
            if (a > 0) barrier(CLK_LOCAL_MEM_FENCE);
            after++;
        }
    }
    if (b > 0) barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = (int2)(before, after);
}
