// The worst fall and the moving average's crossings, along each price history.
kernel void drawdown(global const float* prices, global float2* results, int days) {
    global const float* history = prices + get_global_id(0) * days;
    float peak = history[0], worst = 0, average = peak;
    int crossings = 0;
    for (int day = 1; day < days; day++) {
        float price = history[day];
        peak = fmax(peak, price);
        worst = fmax(worst, 1 - price / peak);
        if ((price > average) != (history[day - 1] > average)) crossings++;
        average += 0.125f * (price - average);
    }
    results[get_global_id(0)] = (float2)(worst, crossings);
}
