// Assertions, aborts and exits of C, with what is printed just before them.
// prebuilt: -O0 -g
#include <assert.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static _Noreturn void die(const char *why) {
    fprintf(stderr, "fatal: %s\n", why);
    // fault 6, item 60: fatal: sixty« (exited with status 1)»
    // fault 7, item 71: fatal: odd« (exited with status 1)»
    exit(EXIT_FAILURE);
}

static _Noreturn void die_with(int status, const char *format, ...) {
    va_list values;
    va_start(values, format);
    fputs("error: ", stderr);
    vfprintf(stderr, format, values);
    va_end(values);
    fputc('\n', stderr);
    exit(status);
}

static __attribute__((noinline)) void count(uint64_t *restrict out, const uint64_t *restrict in, uint64_t steps) {
    for (uint64_t step = 0; step < steps; step++) {
        *out += in[step];
        // fault 9, item 21: void count(uint64_t *restrict, const uint64_t *restrict, uint64_t): Assertion `step < 20' failed.
        assert(step < 20);
        *out ^= step;
    }
}

void kernel(uint64_t i, const uint64_t *in, uint64_t *out) {
    out[i] = in[i] >> 3;
    switch (in[0]) {
    case 1:
        // fault 1, item 10: void kernel(uint64_t, const uint64_t *, uint64_t *): Assertion `i < 10 && "ten"' failed.
        assert(i < 10 && "ten");
        break;
    case 2:
        // fault 2, item 20: «aborted»
        if (i % 21 == 20) abort();
        break;
    case 3:
        // fault 3, item 30: «exited with status -30»
        if (i >= 30) exit(-(int)i);
        break;
    case 4:
        // fault 4, item 40: «trapped»
        if (i >= 40) __builtin_trap();
        break;
    case 5:
        if (i < 50) break;
        fprintf(stderr, "%d %lu %#x [%5d] [%-4s] %03d %c %.2f %f 100%%\n", -(int)i, i << 40, (unsigned)i, (int)i, "ab", (int)i, (int)i, i / 8.0, 0.5);
        fputs("and ", stderr);
        fprintf(stderr, "%.*s\n", (int)(i / 16), "truncated");
        fflush(stdout);
        // fault 5, item 50: -50 54975581388800 0x32 [   50] [ab  ] 050 2 6.25 0.500000 100%\nand tru« (aborted)»
        abort();
    case 6:
        if (i >= 60) die("sixty");
        break;
    case 7:
        if (i > 70) die(i & 1 ? "odd" : "even");
        break;
    case 8:
        if (i < 80) break;
        puts("bye");
        // fault 8, item 80: «exited with status 2»
        _Exit(2);
    case 9:
        count(&out[i], in, i);
        break;
    case 11:
        // fault 11, item 110: error: 110 is over 109« (exited with status 4)»
        if (i >= 110) die_with(4, "%lu is %s %d", i, "over", 109);
        break;
    case 12: {
        void (*volatile handler)(void) = abort;
        // fault 12, item 120: «aborted»
        if (i >= 120) handler();
        break;
    }
    case 10: {
        uint64_t (*const steps[2])(uint64_t) = {0};
        // fault 10, item 100: «called a pointer that is null or is no function of this type»
        if (i >= 100) out[i] = steps[i & 1](i);
    }
    }
    out[i] += i;
}
