__kernel void scale(__global float *x) { x[get_global_id(0)] *= 2; }
__kernel void smooth(__global float *x) { x[0] = (x[1] + x[2]) / x[3]; }
