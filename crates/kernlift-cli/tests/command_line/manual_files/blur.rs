fn blur(i: usize, input: &[f32], out: &mut [f32]) {
    out[i] = (input[i] + input[i + 1]) / 2.0;
}
