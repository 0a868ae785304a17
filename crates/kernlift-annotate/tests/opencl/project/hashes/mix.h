«inline→INLINE» word mix(word x) { return x; }
