// Multiplies two n x n matrices. An item computes one element.

__kernel void naive(__global const float *a, __global const float *b, __global float *c, int n) {
    int column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int i = 0; i < n; i++)
        sum += a[row * n + i] * b[i * n + column];
    c[row * n + column] = sum;
}

__kernel void tiled(__global const float *a, __global const float *b, __global float *c, int n) {
    __local float left[16][16], right[16][16];
    int x = get_local_id(0), y = get_local_id(1);
    int column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int start = 0; start < n; start += 16) {
        #pragma lanescope phase("load tiles")
        {
            left[y][x] = a[row * n + start + x];
            right[y][x] = b[(start + y) * n + column];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        #pragma lanescope phase("multiply")
        for (int i = 0; i < 16; i++)
            sum += left[y][i] * right[i][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * n + column] = sum;
}
