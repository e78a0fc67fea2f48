// No item takes these ways, so nothing on them may change.
int next(int x) { barrier(CLK_LOCAL_MEM_FENCE); return x + 100; }  //= barrier.executions=1
int bump(int *counter) { return ++*counter; }
__kernel void k(__global const int *in, __global int *out) {
    int t = get_local_id(0), list[2] = {1, 2}, *own = list, count = 0;
    struct { int2 v; } record = {(int2)(3, 4)};
    __global const int *p = in;
    if (in[0]) {
        list[count++] = next(t);
        record.v.y += next(own[1]++);
        int more[2] = {bump(&count), count++};
        next(bump(&count) + more[0]);
        p = out + next(0);
        while ((count = next(count)) < 5) ;
    }
    out[t] = next(list[0] + list[1] + record.v.y + count + p[t]);
}
//== crc32.out=2532060766
