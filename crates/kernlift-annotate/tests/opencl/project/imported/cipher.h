static inline uint cipher(uint x) { return ~x; }
