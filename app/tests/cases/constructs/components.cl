__kernel void k(__global const float4 *in, __global float4 *out) {
    int t = get_local_id(0);
    __global const half *halves = (__global const half *)in;
    __global const float8 *wide = (__global const float8 *)in;
    float2 v = in[t].xz;  //= global.load.bytes=256 global.load.sectors=16
    v += wide[t].hi.odd;  //= global.load.bytes=256 global.load.sectors=32
    v += in[t].yy + in[t][t % 4];  //= global.load.bytes=256 global.load.requests=2
    out[t].wy += v;  //= global.load.bytes=256 global.store.bytes=256
    out[t + 32] = (float4)in[t].x + (float4)(in[t].y);  //= global.load.bytes=256
    ((__global float3 *)out)[t + 64] = ((__global const float3 *)in)[t];  //= global.load.bytes=512 global.store.bytes=512
    float3 h = vloada_half3(t, halves) + vload_half(t, halves);  //= global.load.bytes=256 global.load.sectors=10
    vstore_half2_rtz((float2)(t), t, (__global half *)(out + 96));  //= global.store.bytes=128
    v.x = sincos(v.y, (__global float *)&out[128 + t]) + fract(v.x, &((__global float *)out)[700 + t]);  //= global.store.bytes=256 global.load.bytes=0
    out[200 + t].x = as_float(as_int(in[t].w) ^ 1) + v.x + (h.x != h.x);  //= global.load.bytes=128 global.store.bytes=128
}
