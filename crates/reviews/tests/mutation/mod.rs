//! A seeded fuzzer. `FUZZ_CASES` makes its run longer.

use fastrand::Rng;

/// Copies of a valid file, each with a few bytes changed, dropped, repeated or cut off.
pub fn damaged(valid: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    let cases = std::env::var("FUZZ_CASES").map_or(500, |cases| cases.parse().unwrap());
    (0..cases).map(move |seed| {
        let mut random = Rng::with_seed(seed);
        let mut bytes = valid.to_vec();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..bytes.len());
            let from = random.usize(..bytes.len());
            let part = from..bytes.len().min(from + random.usize(1..12));
            match random.usize(..12) {
                0 => bytes.truncate(at + 1),
                1 if part.len() < bytes.len() => drop(bytes.drain(part)),
                2 => drop(bytes.splice(at..at, bytes[part].to_vec())),
                3 => bytes[at] = random.u8(..),
                4..8 => bytes[at] = bytes[from],
                _ => bytes[at] = random.choice(*b"0199-\"'\n\t ,;[]<>#BIZ").unwrap(),
            }
        }
        bytes
    })
}
