const DECIMAL_EXPONENTS: Record<string, number> = {
  n: -9,
  u: -6,
  m: -3,
  '': 0,
  k: 3,
  M: 6,
  G: 9,
  T: 12,
  P: 15,
  E: 18,
};
const BINARY_POWERS: Record<string, bigint> = { Ki: 10n, Mi: 20n, Gi: 30n, Ti: 40n, Pi: 50n, Ei: 60n };
const QUANTITY = /^\+?(?=\.?\d)(\d{0,20})(?:\.(\d{0,20}))?(?:([KMGTPE]i)|[eE]([+-]?\d{1,2})|([numkMGTPE]?))$/;

export const MEBIBYTE = 2 ** 20;

/** A Kubernetes CPU quantity, such as `2`, `0.5` or `1500m`. Undefined when the text is not one. */
export function parseMillicores(quantity: string): number | undefined {
  return parseScaled(quantity, 3);
}

/** A Kubernetes memory quantity, such as `256Mi` or `1.5G`. Undefined when the text is not one. */
export function parseBytes(quantity: string): number | undefined {
  return parseScaled(quantity, 0);
}

export function formatCpus(millicores: number): string {
  return millicores % 1000 === 0 ? `${millicores / 1000}` : `${millicores}m`;
}

export function formatMebibytes(bytes: number): string {
  return `${Math.round(bytes / MEBIBYTE)}Mi`;
}

/** One spelling for each amount, so that `1Gi`, `1024Mi` and as many bytes read alike. */
export function respell(resource: 'cpu' | 'memory', quantity: string): string {
  const amount = (resource === 'cpu' ? parseMillicores : parseBytes)(quantity);
  if (!amount) return quantity;
  if (resource === 'cpu') return formatCpus(amount);
  const suffix = ['Gi', 'G', 'Mi', 'M', 'Ki'].find((each) => amount % parseBytes(`1${each}`)! === 0) ?? '';
  return `${amount / parseBytes(`1${suffix}`)!}${suffix}`;
}

// In integers, because whether a pod is pinned depends on its CPUs being exactly whole. Kubernetes rounds up.
function parseScaled(quantity: string, scaleExponent: number): number | undefined {
  const match = QUANTITY.exec(quantity.trim());
  if (!match) return undefined;
  const [, whole = '', fraction = '', binary = '', exponent, decimal = ''] = match;
  const digits = BigInt(whole + fraction) << (BINARY_POWERS[binary] ?? 0n);
  const power = Number(exponent ?? DECIMAL_EXPONENTS[decimal]) + scaleExponent - fraction.length;
  const factor = 10n ** BigInt(Math.abs(power));
  return Number(power >= 0 ? digits * factor : (digits + factor - 1n) / factor);
}
