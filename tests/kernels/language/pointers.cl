// Pointer arithmetic, comparisons and declarators.

int corner(int rows[][3], int count) { return rows[count - 1][2]; }

void redirect(int** pointer, int* to) { *pointer = to; }

kernel void arithmetic() {
    int values[] = {1, 2, 3, 4}, *p = values, *end = values + 4, one = 1;
    CHECK(end - p == 4 && p - end == -4 && p < end && p - 1 < p && p != NULL && p && !(p == 0) && *(2 + p) == 3);
    CHECK(*p++ == 1 && *++p == 3 && p[-one] == 2 && one[p] == 4 && *(p - 2u) == 1 && (p -= one, *p == 2));
    CHECK(*(int*)((char*)p + 4) == 3 && *(int*)((void*)p + 8) == 4 && *(int*)((size_t)p - 4) == 1);
    CHECK((one ? p : NULL) == &values[1] && &*p == p && (size_t)p % 4 == 0);
    redirect(&p, &one);
    CHECK(*p == 1);
}

kernel void declarators() {
    int grid[2][3] = {{1, 2, 3}, {4, 5, 6}}, (*row)[3] = grid, *cells[2] = {*grid, grid[1] + 1}, ((plain)) = 3;
    CHECK(row[1][0] == 4 && *cells[1] == 5 && sizeof *row == 12 && sizeof cells == 16 && corner(grid, 2) == 2 * plain);
    CHECK((int*)(&grid + 1) - *grid == 6 && (*(int (*)[2])grid)[1] == 2);
}

void fill(local int* restrict to, global const int* from) { to[get_local_id(0)] = from[get_global_id(0)]; }

//> launch spaces 2 local 2
//>   a = int[] 1 2
//>   b = int[] 30 40
//>   expect a = int[] 32 41
kernel void spaces(global int* a, constant int b[]) {
    local int shared[2];
    local int* private mirror = shared + 1 - get_local_id(0);
    fill(shared, a);
    barrier(CLK_LOCAL_MEM_FENCE);
    a[get_global_id(0)] = *mirror + b[get_global_id(0)];
}
