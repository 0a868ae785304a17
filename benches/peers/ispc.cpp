// The function NAME of kernels.ispc.
#include "kernels.h"
#include "words.hpp"

EXPORT(ispc::NAME)
