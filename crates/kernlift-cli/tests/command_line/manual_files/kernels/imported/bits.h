inline int rotated(int x) { return rotate(x, 7); }
