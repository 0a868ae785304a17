inline real halved(real x) { return x / 2; }
