// Of two copies, only the first is awaited before both tiles are read.
kernel void k(global const int *in, global int *out) {
  local int first[64], second[64];
  event_t events[2];
  events[0] = async_work_group_copy(first, in, 64, 0);
  events[1] = async_work_group_copy(second, in + 64, 64, 0);
  wait_group_events(2 - BUG, events);
  int t = get_local_id(0), sum = first[t];
  sum += second[t];  //= @bug finding=race
  if (BUG) wait_group_events(1, events + 1);
  out[get_global_id(0)] = sum;
}
