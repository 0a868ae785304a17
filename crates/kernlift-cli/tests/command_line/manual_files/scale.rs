fn scale(i: usize, input: &[f32], gain: f32, out: &mut [f32]) {
    out[i] = gain * input[i];
}
