let state: u32 = 0;

export function seedDraws(seed: u32): void {
  state = seed;
}

/** A uniform integer in [0, bound), from a Weyl sequence through MurmurHash3's finaliser. */
export function draw(bound: i32): i32 {
  state += 0x9e3779b9;
  let bits = (state ^ (state >> 16)) * 0x85ebca6b;
  bits = (bits ^ (bits >> 13)) * 0xc2b2ae35;
  return <i32>((<u64>(bits ^ (bits >> 16)) * <u64>bound) >> 32);
}
