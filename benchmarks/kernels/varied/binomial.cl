// An American put on a binomial tree, one option for each item.
#define STEPS 64
kernel void binomial(global const float* spot, global const float* strike, global float* price, float up, float p) {
    int i = get_global_id(0);
    float values[STEPS + 1];
    for (int j = 0; j <= STEPS; j++) values[j] = fmax(strike[i] - spot[i] * pown(up, 2 * j - STEPS), 0);
    for (int step = STEPS - 1; step >= 0; step--) {
        float s = spot[i] * pown(up, -step);
        for (int j = 0; j <= step; j++, s *= up * up)
            values[j] = fmax(0.999f * (p * values[j + 1] + (1 - p) * values[j]), strike[i] - s);
    }
    price[i] = values[0];
}
