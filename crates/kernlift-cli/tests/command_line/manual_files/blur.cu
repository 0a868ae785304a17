float weight(float x) { return expf(-x * x); }
double weight(double x) { return exp(-x * x); }
__global__ void blur(float *x) { *x = weight(*x); }
