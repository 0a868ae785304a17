fn main() {
    let device = kernlift::Device::default().unwrap();
    println!("measured {:?}", launching::apply(&device, &[1u8, 2], |x| x << 4).unwrap());
}
