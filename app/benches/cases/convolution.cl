// Fully unrolled, which is slow to build.
__kernel void k(__global const float *image, __global const float *weights, __global float *out, int n) {
    int x = get_global_id(0), y = get_global_id(1);
    float sum = 0;
    #pragma unroll
    for (int j = 0; j < 9; j++) {
        #pragma unroll
        for (int i = 0; i < 9; i++)
            sum += weights[j * 9 + i] * image[clamp(y + j - 4, 0, n - 1) * n + clamp(x + i - 4, 0, n - 1)];
    }
    out[y * n + x] = sum;  //= global.store.accesses=65536
}
