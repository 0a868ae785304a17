struct Timer {
    static void start();
};
void log_line(const char *text);

void step(long i, double *x) {
    Timer::start();
    log_line("step");
    x[i] /= 2;
}
