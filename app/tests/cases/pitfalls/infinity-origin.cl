// The infinity is made on one line, becomes a NaN on the next, and is stored by a third.
// One that is written out, or that never reaches memory, is no fault.
kernel void k(global const float *in, global float *out) {
  int i = get_global_id(0);
  float e = exp(in[i] - (BUG ? 0 : 127));  //= @bug finding=non-finite
  float share = e / (e + 1);
  out[i] = share;  //= quiet=non-finite
  out[i + 128] = -INFINITY;  //= quiet=non-finite
  out[i + 256] = fmin(1 / in[i], 2.0f);  //= quiet=non-finite
}
//== @fixed quiet=non-finite
