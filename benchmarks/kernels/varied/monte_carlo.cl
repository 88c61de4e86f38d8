// Prices an Asian option in double, along one random path for each item.
double uniform(ulong* state) {
    *state ^= *state << 13;
    *state ^= *state >> 7;
    *state ^= *state << 17;
    return ((*state >> 11) + 1) * 0x1p-53;
}

kernel void monte_carlo(global double* payoff, int steps, double drift, double volatility) {
    ulong state = (get_global_id(0) + 1) * 0x9E3779B97F4A7C15UL;
    double price = 100, sum = 0;
    for (int step = 0; step < steps; step++) {
        double radius = sqrt(-2 * log(uniform(&state)));
        price *= exp(drift + volatility * radius * cos(2 * M_PI * uniform(&state)));
        sum += price;
    }
    payoff[get_global_id(0)] = fmax(sum / steps - 100, 0);
}
