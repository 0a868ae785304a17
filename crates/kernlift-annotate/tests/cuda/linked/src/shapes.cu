#include "shapes.h"

static float offset() { return 0; }

«HD»float area(float side) { return square(side); }
float padded(float side) { return side + offset(); }
