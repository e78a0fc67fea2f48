// A private array is checked in the helper that it is passed to, by each index, and in vector loads.
int sum(const int *values, int count) {
  int total = 0;
  for (int j = 0; j < count; j++) total += values[j];  //= @bug finding=out-of-bounds
  return total;
}

kernel void k(global const int *in, global int *out) {
  int i = get_global_id(0), four[4] = {1, 2, 3, 4}, grid[2][3] = {{0}};
  out[i] = sum(four, 4 + BUG);
  grid[in[i] & 1][in[i] % (3 + BUG)] = i;  //= @bug finding=out-of-bounds
  out[i + 128] = grid[1][1];
  out[i + 256] = vload2(in[i] % (2 + BUG), four).y;  //= @bug finding=out-of-bounds
  int *last = four + 3;
  out[i + 384] = last[-(in[i] % (4 + BUG))];  //= @bug finding=out-of-bounds
}
