// The expected lines are those of C's printf.

//> launch conversions
//>   prints [42] [   42] [42   ] [00042] [+42] [ 42] [042] [] [-7] [4294967295] [100%]
//>   prints [ff] [0XFF] [010] [-1] [65535] [-5000000000] [0x000f] [ a]
//>   prints [1.500000] [  2.35] [-0002.50] [2] [3.] [1.234500e+03] [1.0E-10] [inf] [ -INF] [nan]
//>   prints [100000] [1e+06] [0.0001] [1e-05] [1.5] [1.50000] [0] [1e+01] [0x1.8p+0] [0X1.00P-1] [0x0p+0] [0x2p+0]
//>   prints [text] [te] [ab   ] [no]
//>   prints [1,2,3] [1.0,2.0] [ff,1] [   1,  -1]
kernel void conversions() {
    int zero = 0;
    printf("[%d] [%5d] [%-5i] [%05d] [%+d] [% d] [%.3d] [%.0d] [%d] [%u] [100%%]\n",
           42, 42, 42, 42, 42, 42, 42, 0, (char)-7, -1);
    printf("[%x] [%#X] [%#o] [%hhd] [%hu] [%ld] [%#06x] [%2c]\n", 255, 255, 8, 255, -1, -5000000000, 15, 'a');
    printf("[%f] [%6.2f] [%08.2f] [%.0f] [%#.0f] [%e] [%.1E] [%f] [%05F] [%g]\n",
           1.5f, 2.346, -2.5, 2.5, 3.0, 1234.5, 1e-10, INFINITY, -INFINITY, NAN);
    printf("[%g] [%g] [%g] [%g] [%g] [%#g] [%g] [%.1g] [%a] [%.2A] [%a] [%.0a]\n",
           1e5, 1e6, 1e-4, 1e-5, 1.5, 1.5, 0.0, 9.6, 1.5, 0.5, 0.0, 1.75);
    printf("[%s] [%.2s] [%-5s] [%s]\n", "text", "text", "ab", zero ? "yes" : "no");
    CHECK(printf("[%v3hld] [%.1v2hlf] [%v2hhx] [%4v2ld]\n",
                 (int3)(1, 2, 3), (float2)(1, 2), (char2)(-1, 1), (long2)(1, -1)) == 0);
}
