// Halving a coordinate sends two items to one pixel.
kernel void k(write_only image2d_t out) {
  int x = get_global_id(0), y = get_global_id(1);
  write_imagef(out, (int2)(x >> BUG, y), (float4)(x));  //= @bug finding=race
}
