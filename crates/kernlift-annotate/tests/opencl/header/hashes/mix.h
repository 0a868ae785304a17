// A licence.

«#include "../macros.h"
»«inline→INLINE» uint mix(uint x) { return x; }
