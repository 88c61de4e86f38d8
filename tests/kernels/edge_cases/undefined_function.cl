//> error 'missing'
int missing(int x);

kernel void call(global int* out) {
    *out = missing(1);
}
