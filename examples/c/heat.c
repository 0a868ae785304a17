/* Heat flows through a plate whose top and bottom are kept at zero. Under mpirun each process has a band of rows, and
 * a GPU of its own if there are enough. The result is the same for any number of processes. */
#include <kernlift_host.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

enum { WIDTH = 100, HEIGHT = 61, STEPS = 40, ROW_BYTES = WIDTH * sizeof(float) };

static int rank = 0, processes = 1;

static void check(kernlift_status status) {
    if (status == KERNLIFT_OK) return;
    fprintf(stderr, "error: %s\n", kernlift_error());
    exit(1);
}

/* Sends one row of the band to a neighbour, and puts the other neighbour's in the halo. */
static void pass_row(kernlift_buffer *band, int row, int halo, int direction) {
    float sent[WIDTH], received[WIDTH] = {0};
    check(kernlift_read(band, row * ROW_BYTES, sent, ROW_BYTES));
#ifdef WITH_MPI
    int to = rank + direction, from = rank - direction;
    MPI_Sendrecv(sent, WIDTH, MPI_FLOAT, to < 0 || to == processes ? MPI_PROC_NULL : to, 0, received, WIDTH, MPI_FLOAT,
                 from < 0 || from == processes ? MPI_PROC_NULL : from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
#endif
    check(kernlift_write(band, halo * ROW_BYTES, received, ROW_BYTES));
}

int main(void) {
#ifdef WITH_MPI
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &processes);
#endif
    if (processes > HEIGHT) return fprintf(stderr, "error: the plate has only %d rows\n", HEIGHT), 1;
    int first = rank * HEIGHT / processes, rows = (rank + 1) * HEIGHT / processes - first;
    static float plate[HEIGHT][WIDTH];
    for (int y = first; y < first + rows; y++)
        for (int x = 0; x < WIDTH; x++) plate[y][x] = (x / 10 + y / 7) % 3 ? 0 : 100;

    kernlift_device *device;
    kernlift_module *module;
    kernlift_buffer *bands[2];
    check(kernlift_open(NULL, &device));
    fprintf(stderr, "process %d of %d uses %s\n", rank, processes, kernlift_device_name(device));
    check(kernlift_load_file(device, BUNDLE, &module));
    for (int k = 0; k < 2; k++) check(kernlift_allocate(device, (rows + 2) * ROW_BYTES, &bands[k]));
    check(kernlift_write(bands[0], ROW_BYTES, plate[first], rows * ROW_BYTES));
    for (int step = 0; step < STEPS; step++) {
        kernlift_buffer *before = bands[step % 2], *after = bands[1 - step % 2];
        pass_row(before, 1, rows + 1, -1);
        pass_row(before, rows, 0, 1);
        kernlift_arg args[] = {kernlift_signed_arg(WIDTH), kernlift_buffer_arg(before), kernlift_buffer_arg(after)};
        check(kernlift_launch_map(module, "diffuse", rows * WIDTH, args, 3));
    }
    check(kernlift_read(bands[STEPS % 2], ROW_BYTES, plate[first], rows * ROW_BYTES));
    for (int k = 0; k < 2; k++) kernlift_free_buffer(bands[k]);
    kernlift_free_module(module);
    kernlift_free_device(device);

#ifdef WITH_MPI
    /* The rows of the others are zeros, so the sum is exact. */
    MPI_Allreduce(MPI_IN_PLACE, plate, HEIGHT * WIDTH, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Finalize();
#endif
    for (int y = 0; y < HEIGHT && rank == 0; y++) printf("%.9g\n", plate[y][y]);
}
