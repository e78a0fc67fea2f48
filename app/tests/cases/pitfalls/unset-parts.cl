// What is unset is followed through helpers, structs, vectors and arrays. Copying it is no use.
typedef struct { int low, high; } range;

void find(int x, int *found) {
  if (!BUG || x % 4) *found = x;
}

range span(int x) {
  range r;
  r.low = x;
  if (!BUG) r.high = x + 1;
  return r;
}

int width(range r) {
  return r.high - r.low;  //= @bug finding=uninitialized-read
}

kernel void k(global const int *in, global int *out) {
  int i = get_global_id(0), found;
  find(in[i], &found);
  out[i] = found + 1;  //= @bug finding=uninitialized-read
  out[i + 128] = width(span(i));

  int4 v;
  v.xy = (int2)(i, 1);
  v.z = 2;
  out[i + 256] = v.x + v.z;
  if (!BUG) v.w = 3;
  out[i + 384] = v.w * 2;  //= @bug finding=uninitialized-read

  int bins[4];
  for (int j = BUG; j < 4; j++) bins[j] = 0;
  bins[in[i] & 3] += 1;  //= @bug finding=uninitialized-read
  out[i + 512] = bins[1];

  range half_set, copy;
  half_set.low = i;
  copy = half_set;
  out[i + 640] = copy.low;
}
