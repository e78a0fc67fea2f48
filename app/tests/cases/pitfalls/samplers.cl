// Integer coordinates need a sampler that is not normalized, and repeating needs one that is.
constant sampler_t whole = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
constant sampler_t tiled = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_NEAREST;

kernel void k(read_only image2d_t in, global float *out) {
  int x = get_global_id(0), y = get_global_id(1);
#if BUG
  out[y * 16 + x] = read_imagef(in, tiled, (int2)(x, y)).x;  //= @bug finding=undefined-behavior
#else
  out[y * 16 + x] = read_imagef(in, whole, (int2)(x, y)).x;
#endif
  out[128 + y * 16 + x] = read_imagef(in, tiled, (float2)(x, y) / 8).x;
}
