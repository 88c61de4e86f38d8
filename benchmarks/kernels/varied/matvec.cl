// A dense matrix times a vector, one row for each item.
kernel void matvec(global const double* matrix, global const double* x, global double* y, uint columns) {
    size_t row = get_global_id(0);
    double sum = 0;
    for (uint k = 0; k < columns; ++k) sum += matrix[row * columns + k] * x[k];
    y[row] = sum;
}
