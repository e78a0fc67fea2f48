// Transposes an n x n matrix. Each group of 32 x 8 items moves one 32 x 32 tile.

__kernel void naive(__global const float *in, __global float *out, int n) {
    int x = get_local_id(0), y = get_local_id(1);
    int left = get_group_id(0) * 32, top = get_group_id(1) * 32;

    for (int i = y; i < 32; i += 8)
        out[(left + x) * n + top + i] = in[(top + i) * n + left + x];
}

__kernel void tiled(__global const float *in, __global float *out, int n) {
#if PADDED
    __local float tile[32][33];
#else
    __local float tile[32][32];
#endif
    int x = get_local_id(0), y = get_local_id(1);
    int left = get_group_id(0) * 32, top = get_group_id(1) * 32;

    for (int i = y; i < 32; i += 8)
        tile[i][x] = in[(top + i) * n + left + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = y; i < 32; i += 8)
        out[(left + i) * n + top + x] = tile[x][i];
}
