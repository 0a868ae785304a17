#define WORDS 512
#define START                                                   \
    size_t item = get_global_id(0);                             \
    __global ulong *next = out + item * WORDS;                  \
    ulong x = in[item], y = in[item + 64], z = in[item + 128];
#define PUT(value) *next++ = (value)
// The payload of a NaN may differ.
#define PUT_FLOAT(value) { float f = (value); PUT(f != f ? 1 : as_uint(f)); }
#define PUT_DOUBLE(value) { double d = (value); PUT(d != d ? 1 : as_ulong(d)); }
