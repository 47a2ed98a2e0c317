import type { FleetGate } from '../analysis/fleet.js';
import type { CheckOptions } from '../analysis/gate.js';
import { renderSuite } from './junit.js';

/** One suite for the job. Each case's name starts with its target, so that a dashboard keeps them apart. */
export function renderFleetJunit({ name, targets }: FleetGate, options: CheckOptions): string {
  const checks = targets.flatMap((target) =>
    target.checks.map((check) => ({ ...check, name: `${target.name}: ${check.name}` })),
  );
  const context = targets.flatMap(({ name: target, analysis }) =>
    [...(analysis?.notices ?? []), ...(analysis?.findings ?? [])].map(
      ({ message }) => `${target}: ${message}`,
    ),
  );
  return renderSuite({ name, checks, context }, options);
}
