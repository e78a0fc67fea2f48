// Correct ways to set a variable other than by assigning to its name.
//== global.store.accesses=1024
typedef union { uint whole; uchar parts[4]; } word;
typedef struct { char tag; int value; } padded;

void fill(float *to, int count) {
  while (count--) *to++ = count;
}

kernel void k(global const float *in, global float *out) {
  int i = get_global_id(0), exponent;
  float whole, cosine, row[4], other[4], chosen;
  out[i] = frexp(in[i], &exponent) + exponent;
  float part = fract(in[i], &whole);
  out[i + 128] = part + whole;
  float sine = sincos(0.0f * in[i], &cosine);
  out[i + 256] = sine + cosine;
  vstore4(vload4(i, in), 0, row);
  out[i + 384] = row[i & 3];
  fill(other, 4);
  out[i + 512] = other[i & 3];
  word w;
  w.whole = i;
  out[i + 640] = w.parts[i & 3];
  padded p, q;
  p.tag = 1;
  p.value = i;
  q = p;
  out[i + 768] = q.tag + q.value;
  if (i & 1) chosen = 5;
  out[i + 896] = i & 1 ? chosen : 0;
}
