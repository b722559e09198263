// The program of the manual's Cargo example.
fn main() {
    let mut state = 1u32;
    for _ in 0..100_000_000 {
        state = state.wrapping_mul(69069) ^ (state >> 7);
    }
    println!("{state}");
}
