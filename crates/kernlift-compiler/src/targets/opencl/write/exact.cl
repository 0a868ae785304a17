// A double has so many more bits that rounding its quotient or root again gives the exact float.
#ifdef KERNLIFT_DIVIDE_VIA_DOUBLES
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define KL_EXACT double
#else
#define KL_EXACT float
#endif
