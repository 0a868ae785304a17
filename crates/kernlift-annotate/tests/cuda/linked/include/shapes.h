#pragma once

«HD»float area(float side);
«HD»inline float square(float x) { return x * x; }
