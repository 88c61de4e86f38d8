// The eight largest scores of each row, kept in order.
#define K 8
kernel void top_k(global const float* scores, global int* best, int columns) {
    int row = get_global_id(0), places[K];
    float kept[K];
    for (int k = 0; k < K; k++) kept[k] = -INFINITY;
    for (int column = 0; column < columns; column++) {
        float score = scores[row * columns + column];
        if (score <= kept[K - 1]) continue;
        int k = K - 1;
        for (; k > 0 && kept[k - 1] < score; k--) {
            kept[k] = kept[k - 1];
            places[k] = places[k - 1];
        }
        kept[k] = score;
        places[k] = column;
    }
    for (int k = 0; k < K; k++) best[row * K + k] = places[k];
}
