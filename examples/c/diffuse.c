/* One step of heat flow in a band of rows, above and below which lies a row of halo. The sides are insulated. */
void diffuse(int i, int width, const float *before, float *after) {
    int x = i % width, at = width + i;
    float centre = before[at];
    float sides = (x > 0 ? before[at - 1] : centre) + (x < width - 1 ? before[at + 1] : centre);
    after[at] = centre + 0.2f * (sides + before[at - width] + before[at + width] - 4 * centre);
}
