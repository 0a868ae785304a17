/* Each item hashes a message of 32 bytes, then its digest, and so on. */
#include "portable.h"

TABLE uint32_t START[8] = {
    0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19,
};

TABLE uint32_t ROUND[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
};

HELPER uint32_t rotated(uint32_t word, int bits) { return word >> bits | word << (32 - bits); }

HELPER void hash_in_place(uint32_t digest[8]) {
    uint32_t w[16] = {0}, s[8];
    for (int k = 0; k < 8; k++) w[k] = digest[k], s[k] = START[k];
    w[8] = 0x80000000;
    w[15] = 256;
#pragma unroll
    for (int round = 0; round < 64; round++) {
        if (round >= 16) {
            uint32_t far = w[(round - 15) & 15], near = w[(round - 2) & 15];
            w[round & 15] += (rotated(far, 7) ^ rotated(far, 18) ^ far >> 3) + w[(round - 7) & 15] +
                             (rotated(near, 17) ^ rotated(near, 19) ^ near >> 10);
        }
        uint32_t a = s[0], e = s[4];
        uint32_t first = s[7] + (rotated(e, 6) ^ rotated(e, 11) ^ rotated(e, 25)) + ((e & s[5]) ^ (~e & s[6])) +
                         ROUND[round] + w[round & 15];
        uint32_t second = (rotated(a, 2) ^ rotated(a, 13) ^ rotated(a, 22)) + ((a & s[1]) ^ (a & s[2]) ^ (s[1] & s[2]));
        for (int k = 7; k > 0; k--) s[k] = s[k - 1];
        s[4] += first;
        s[0] = first + second;
    }
    for (int k = 0; k < 8; k++) digest[k] = START[k] + s[k];
}

MAP(sha256, int times, GLOBAL const uint32_t *restrict messages, GLOBAL uint32_t *restrict out) {
    FIND_ITEM;
    uint32_t digest[8];
    for (int k = 0; k < 8; k++) digest[k] = messages[8 * i + k];
    for (int time = 0; time < times; time++) hash_in_place(digest);
    for (int k = 0; k < 8; k++) out[8 * i + k] = digest[k];
}
