const EXPONENTS: Record<string, number> = { k: 3, m: 6, b: 9, g: 9 };

/** Reads a whole number as people write it: `1000`, `1_000`, `2e6`, `50k`, `1.5M` or `1B`. */
export function parseCount(text: string): number | undefined {
  const match = /^(\d+(?:_\d+)*(?:\.\d+)?)(?:e\+?(\d+)|\s?([kmbg]))?$/i.exec(text.trim());
  if (!match) return undefined;
  const [, digits, exponent, suffix] = match;
  const count = Number(`${digits.replaceAll('_', '')}e${exponent ?? EXPONENTS[suffix?.toLowerCase()] ?? 0}`);
  return Number.isSafeInteger(count) ? count : undefined;
}

/** Three significant digits, as in 1.23M. */
export function compact(value: number): string {
  return value.toLocaleString('en', { notation: 'compact', maximumSignificantDigits: 3 }).replace('K', 'k');
}
