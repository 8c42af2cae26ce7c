const EXPONENTS: Record<string, number> = { k: 3, m: 6, b: 9, g: 9 };

/** Whether `text` is like `100.000`, which is a hundred in some countries and a hundred thousand in others. */
export function isAmbiguousCount(text: string): boolean {
  return /^[1-9]\d{0,2}\.000$/.test(text);
}

/** Reads a whole number as people write it: `1000`, `1_000`, `2e6`, `50k`, `1.5M` or `1B`. */
export function parseCount(text: string): number | undefined {
  const match = /^(\d+(?:_\d+)*(?:\.\d+)?)(?:e\+?(\d+)|\s?([kmbg]))?$/i.exec(text.trim());
  if (!match || isAmbiguousCount(match[0])) return undefined;
  const [, digits, exponent, suffix] = match;
  const count = Number(`${digits.replaceAll('_', '')}e${exponent ?? EXPONENTS[suffix?.toLowerCase()] ?? 0}`);
  return Number.isSafeInteger(count) ? count : undefined;
}

/** Far enough below 2^53 that `seed + i` stays exact, and far from any round number in binary or decimal. */
const SEED_MODULUS = 8_876_543_210_987_659n;

/**
 * The seed, below 2^53, that a signed or unsigned 64-bit integer stands for. One that is already in that range
 * stands for itself, and neighbours stay neighbours. −1 gives nothing, since in other tools it asks for a random seed.
 */
export function foldSeed(seed: bigint): number | undefined {
  // 2^64 is what the largest seeds become when JSON is read into doubles.
  if (seed === -1n || seed < -(2n ** 63n) || seed > 2n ** 64n) return undefined;
  const unsigned = seed < 0n ? BigInt.asUintN(64, seed) : seed;
  return Number(unsigned > Number.MAX_SAFE_INTEGER ? unsigned % SEED_MODULUS : unsigned);
}

/** Reads a seed: any 64-bit integer, or a count. */
export function parseSeed(text: string): number | undefined {
  const digits = text.trim().replaceAll('_', '');
  return /^-?\d{1,20}$/.test(digits) ? foldSeed(BigInt(digits)) : parseCount(text);
}

/** Three significant digits, as in 1.23M. */
export function compact(value: number): string {
  return value.toLocaleString('en', { notation: 'compact', maximumSignificantDigits: 3 }).replace('K', 'k');
}

/** As in `1 chip` and `2 chips`. */
export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}
