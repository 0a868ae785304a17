#include <assert.h>
#include <kernlift.h>
#include <stdio.h>

void scale(long i, float gain, const float *from, float *to) { to[i] = gain * from[i]; }

void locate(long i, const char *bytes, unsigned long *address) { *address = (unsigned long)bytes; }

void echo(long i, _Bool flag, signed char small, unsigned long large, double real, double *out) {
    out[0] = flag, out[1] = small, out[2] = (double)large, out[3] = real;
}

void positive(int i, const int *numbers, int *out) {
    assert(numbers[i] > 0);
    out[i] = numbers[i];
}

void greet(int i) { printf("item %d\n", i); }

void reverse(int *numbers) {
    int *own = kernlift_dynamic_shared(), at = kernlift_thread_index_x();
    own[at] = numbers[kernlift_global_index_x()];
    kernlift_barrier();
    numbers[kernlift_global_index_x()] = own[kernlift_block_dim_x() - 1 - at];
}

void halve(int count, double *values) {
    for (int k = 0; k < count; k++) values[k] /= 2;
}

/* Says that it has started, then waits a bounded time for an answer. */
void await_answer(int i, volatile int *flags) {
    flags[0] = 1;
    for (long spins = 0; !flags[1] && spins < 20000000000; spins++) {}
    flags[2] = flags[1];
}

struct Input { const float *values; int count; };
struct Job { struct Input *input; float gain, *scaled; double total; };

void add_up(struct Job *job) {
    for (int k = 0; k < job->input->count; k++) job->total += job->scaled[k] = job->gain * job->input->values[k];
}

struct Tally { int seen[3]; };

void tally(int i, struct Tally *into) {
    assert(i != 1);
    into->seen[i] = i + 1;
    printf("item %d\n", i);
}
