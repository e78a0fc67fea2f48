typedef struct __attribute__((packed)) { char tag; float4 at; } tight;
#pragma pack(push, 2)
typedef struct { char tag; int count; } snug;
#pragma pack(pop)
typedef union { int word; uchar bytes[4]; } mixed;
typedef struct node { struct { short a, b; } pair; union { int i; float f; }; long tail __attribute__((aligned(16))); } node;
struct cursor { __global const int *at; };
enum kind { ONE = 1, TWO };
__constant mixed table[2] = {{1}, {2}};

__kernel void k(__global const int *in, __global int *out) {
    typedef struct { int x, y, z; } triple;
    int t = get_local_id(0), sum = 0;
    __local struct { int a[2]; } untagged[32];
    sum += ((__global const tight *)in)[t].at.y > 0;  //= global.load.bytes=128
    sum += any(((__global const tight *)in)[t].at > 0.0f);  //= global.load.bytes=512
    tight whole = ((__global const tight *)in)[t];  //= global.load.bytes=544
    snug small = ((__global const snug *)in)[t];  //= global.load.bytes=192
    node node = ((__global const struct node *)in)[t];  //= global.load.bytes=1024
    triple three = ((__global const triple *)in)[t];  //= global.load.bytes=384
    sum += ((__global const struct node *)in)[t].pair.b + ((__global const struct node *)in)->i;  //= global.load.bytes=192
    sum += table[t % TWO].bytes[0] + ((__global const enum kind *)in)[t];  //= constant.load.bytes=32 constant.load.passes=2 global.load.bytes=128
    untagged[t].a[0] = untagged[t].a[1] = t;  //= local.store.bytes=256 local.store.conflicts=2
    untagged[t] = untagged[t];  //= local.load.bytes=256 local.store.bytes=256
    struct cursor cursor = {in + t};
    sum += *cursor.at++ + "abcd"[t % 4];  //= global.load.bytes=128 global.load.sectors=4 constant.load.bytes=32
    out[t] = sum + whole.tag + small.count + node.i + three.z + untagged[t].a[1];
}
