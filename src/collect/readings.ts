/** Metrics as they are gathered. One that could not be read is absent, with a reason, and never zero. */
export class Readings {
  readonly metrics: Record<string, number> = {};
  readonly missing: Record<string, string> = {};
  readonly lowerBounds: string[] = [];

  add(name: string, value: number | null | undefined, reasonIfMissing = 'it could not be read'): void {
    if (typeof value === 'number' && Number.isFinite(value))
      this.metrics[name] = Number(value.toPrecision(12));
    else this.missing[name] = reasonIfMissing;
  }
}
