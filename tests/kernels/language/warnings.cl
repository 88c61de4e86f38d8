// Questionable code with an unambiguous meaning builds, with a warning.

#pragma OPENCL EXTENSION cl_khr_gl_sharing : enable
//> warning the extension 'cl_khr_gl_sharing' is not supported
#define M_PI 3
//> warning the macro 'M_PI' is redefined
const int limit = 2;
//> warning 'limit' has no address space, and defaults to 'constant'
static untyped(int x) { if (x) return; return 4; }
//> warning the type specifier is missing
//> warning the function returns 'int'

kernel void questionable() {
    const int fixed = 1;
    int* loose = &fixed;
    //> warning converting 'const int*' to 'int*' discards qualifiers
    float* punned = loose;
    //> warning converting 'int*' to 'float*' changes the pointee type
    long address = loose;
    //> warning requires a cast
    int pair[limit] = {1, 2, 3};
    //> warning excess elements
    CHECK(as_int(*punned) == 1 && *(int*)address == 1 && pair[1] == 2 && M_PI == 3 && untyped(0) == 4);
}

//> warning invalid printf conversion '%n'
//> warning the format takes 2, not 1
//> warning 'int' is converted to match the format
//> launch formats
//>   prints %n 1.0 0
kernel void formats() { printf("%n %.1f %d\n", 1); }
