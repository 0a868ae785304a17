// The intrinsics of SSE and SSE2 that are no plain operations in LLVM, with NaNs, ties, and values and counts out of range.
// words: 8
#include <emmintrin.h>
#include <stdint.h>
static void mix(uint64_t *h, __m128i v) { *h = (*h * 1000003 ^ v[0]) * 8191 + v[1]; }
static double number(uint64_t x) {
    static const double special[] = {0.0, -0.0, 2.5, -3.5, 2147483647.5, -2147483648.5, 0x1p63, -0x1p63, 1e300, __builtin_nan("")};
    return x % 16 < 10 ? special[x % 16] : (double)(int64_t)x / (1ull << (x >> 4) % 64);
}
// A conversion may change a NaN's payload.
static float single(double x) {
    union { float number; uint32_t bits; } narrow = {x};
    if (x != x) narrow.bits = 0x7fc00000;
    return narrow.number;
}
#define INTEGERS(v) mix(h, (__m128i)(v));
#define NUMBER(n) *h = *h * 33 + (uint64_t)(n);
#define COMPARISONS(form, a, b) \
    INTEGERS(_mm_min_##form(a, b)) INTEGERS(_mm_max_##form(a, b)) INTEGERS(_mm_cmpeq_##form(a, b)) \
    INTEGERS(_mm_cmplt_##form(a, b)) INTEGERS(_mm_cmple_##form(a, b)) INTEGERS(_mm_cmpunord_##form(a, b)) \
    INTEGERS(_mm_cmpneq_##form(a, b)) INTEGERS(_mm_cmpnlt_##form(a, b)) INTEGERS(_mm_cmpnle_##form(a, b)) \
    INTEGERS(_mm_cmpord_##form(a, b))
#define FLAGS(kind, form, a, b) \
    NUMBER(_mm_##kind##eq_##form(a, b)) NUMBER(_mm_##kind##lt_##form(a, b)) NUMBER(_mm_##kind##le_##form(a, b)) \
    NUMBER(_mm_##kind##gt_##form(a, b)) NUMBER(_mm_##kind##ge_##form(a, b)) NUMBER(_mm_##kind##neq_##form(a, b))
#define SHIFTS(kind, lane) INTEGERS(_mm_##kind##_##lane(a, count)) INTEGERS(_mm_##kind##i_##lane(a, (int)(y % 70)))

void kernel(uint64_t i, const uint64_t *in, uint64_t *out) {
    uint64_t x = in[i], y = in[(i + 1) & 255], *h = out + 8 * i;
    __m128i a = {x, i % 8 ? x * y : 0x8000800080008000}, b = {y >> i % 9 & 0x80ff01ff007fffff, i % 8 ? ~x : a[1]};
    __m128i count = {x % 70 | (i % 16 ? 0 : 1ull << 40), y};
    __m128d c = {number(x), number(y)}, d = {number(x >> 8), number(y >> 8)}, finite = {(int64_t)x / 3.0, y * 1e30};
    __m128 e = {single(c[0]), single(c[1]), single(d[1]), 1.5f}, f = {single(d[0]), single(d[1]), e[0], 1.5f};
    COMPARISONS(ps, e, f) COMPARISONS(ss, e, f) h++;
    COMPARISONS(pd, c, d) COMPARISONS(sd, c, d) h++;
    FLAGS(comi, ss, e, f) FLAGS(ucomi, sd, c, d) h++;
    NUMBER(_mm_cvtss_si32(e)) NUMBER(_mm_cvtss_si64(e)) NUMBER(_mm_cvttss_si32(e)) NUMBER(_mm_cvttss_si64(e))
    NUMBER(_mm_cvtsd_si32(c)) NUMBER(_mm_cvtsd_si64(c)) NUMBER(_mm_cvttsd_si32(c)) NUMBER(_mm_cvttsd_si64(c)) h++;
    INTEGERS(_mm_cvtps_epi32(e)) INTEGERS(_mm_cvttps_epi32(e)) INTEGERS(_mm_cvtpd_epi32(c)) INTEGERS(_mm_cvttpd_epi32(c))
    INTEGERS(_mm_cvtpd_ps(finite)) INTEGERS(_mm_cvtsd_ss(f, finite)) h++;
    NUMBER(_mm_movemask_ps((__m128)a)) NUMBER(_mm_movemask_pd((__m128d)a)) NUMBER(_mm_movemask_epi8(a))
    INTEGERS(_mm_packs_epi32(a, _mm_srai_epi32(b, 15))) INTEGERS(_mm_packs_epi16(a, b)) INTEGERS(_mm_packus_epi16(a, b)) h++;
    INTEGERS(_mm_avg_epu8(a, b)) INTEGERS(_mm_avg_epu16(a, b)) INTEGERS(_mm_mulhi_epi16(a, b))
    INTEGERS(_mm_mulhi_epu16(a, b)) INTEGERS(_mm_madd_epi16(a, b)) INTEGERS(_mm_sad_epu8(a, b)) h++;
    _mm_mfence();
    SHIFTS(sll, epi16) SHIFTS(sll, epi32) SHIFTS(sll, epi64) SHIFTS(srl, epi16) SHIFTS(srl, epi32) SHIFTS(srl, epi64)
    SHIFTS(sra, epi16) SHIFTS(sra, epi32)
}
