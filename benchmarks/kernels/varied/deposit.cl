// Spreads charges over a grid, adding floats by compare-and-exchange.
void add(volatile global float* cell, float amount) {
    union { uint bits; float value; } old, new;
    do {
        old.value = *cell;
        new.value = old.value + amount;
    } while (atomic_cmpxchg((volatile global uint*)cell, old.bits, new.bits) != old.bits);
}

kernel void deposit(global const float2* position, global float* grid, int size) {
    float2 p = position[get_global_id(0)] * (size - 1), whole = floor(p), part = p - whole;
    int cell = (int)whole.y * size + (int)whole.x;
    add(&grid[cell], (1 - part.x) * (1 - part.y));
    add(&grid[cell + 1], part.x * (1 - part.y));
    add(&grid[cell + size], (1 - part.x) * part.y);
    add(&grid[cell + size + 1], part.x * part.y);
}
