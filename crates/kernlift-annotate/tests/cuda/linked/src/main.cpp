#include "shapes.h"

int main() { return square(0); }
