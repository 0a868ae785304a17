#include "misc.h"
«inline→INLINE» word spare(void) { return 0; }
