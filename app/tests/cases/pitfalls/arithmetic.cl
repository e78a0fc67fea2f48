// Results that OpenCL leaves undefined, each beside the nearest one that it defines.
kernel void k(global const int *in, global int *out) {
  int i = get_global_id(0), x = in[i];
  out[i] = 7 % (x + !BUG);  //= @bug finding=undefined-behavior
  int4 v = (int4)(9);
  v /= (int4)(1, 2, x + !BUG, 3);  //= @bug finding=undefined-behavior
  out[i + 128] = v.z;
  out[i + 256] = (uchar)(x * 2.0f + 1.5f + BUG);  //= @bug finding=undefined-behavior
  out[i + 384] = convert_int(x * (BUG ? 1e8f : 1e7f));  //= @bug finding=undefined-behavior
  out[i + 512] = convert_int_sat(x * 1e30f) + (uint)(-0.5f);
  out[i + 640] = mad24(8388480 + BUG + x, 2, 1);  //= @bug finding=undefined-behavior
  out[i + 768] = x ? 100 / x : 0;
}
