import { parseCpuList } from '../base/cpuset.js';
import { parseDurationMs } from '../base/duration.js';
import { NodebenchError } from '../base/errors.js';
import { parseMillicores } from '../base/quantity.js';
import { isRecord } from '../base/record.js';
import { hideSecrets } from '../base/secrets.js';
import { KUBELET_FIELDS } from '../job/kubelet-fields.js';
import { withoutPaths } from '../job/kubelet-paths.js';
import type { KubeletSettings } from '../job/kubelet-settings.js';
import { truthOf } from '../job/kubelet-types.js';
import { isZero } from '../job/kubelet-zeros.js';

/** Throws unless the kubelet reports every setting that was asked for. It only warns of ones it does not know. */
export function proveConfig(variant: string, asked: KubeletSettings, effective: KubeletSettings): void {
  if (configMismatches(asked, effective).length === 0) return;
  const mismatches = configMismatches(hideSecrets(asked), hideSecrets(effective));
  throw new NodebenchError(
    'run',
    `The kubelet of variant ${variant} is not configured as asked: ${mismatches.join('; ')}.`,
    {
      hint: "Check each setting's spelling, and that this kubelet version has it.",
    },
  );
}

export function configMismatches(asked: KubeletSettings, effective: KubeletSettings): string[] {
  // Beside a list of reserved CPUs, the kubelet rewrites both CPU budgets to match it.
  const rewritten = asked.reservedSystemCPUs ? ['kubeReserved.cpu', 'systemReserved.cpu'] : [];
  return Object.entries(withoutPaths(asked, ['apiVersion', 'kind', ...rewritten])).flatMap(
    ([field, value]) =>
      field in effective || KUBELET_FIELDS.includes(field)
        ? differences(field, value, effective[field])
        : [`it does not know ${field}`],
  );
}

function differences(path: string, asked: unknown, effective: unknown): string[] {
  const isSameList = Array.isArray(asked) && Array.isArray(effective) && asked.length === effective.length;
  if (isRecord(asked) || isSameList) {
    const reported = new Map<string, unknown>(Object.entries(effective ?? {}));
    return Object.entries(asked).flatMap(([key, value]) =>
      differences(`${path}.${key}`, value, reported.get(key)),
    );
  }
  if (effective === undefined ? isZero(asked) : meanTheSame(asked, effective)) return [];
  return [`${path} should be ${JSON.stringify(asked)}, and is ${JSON.stringify(effective) ?? 'not set'}`];
}

// The kubelet writes values back in its own spelling: 1m as 1m0s, 1024Mi as 1Gi, 0,1 as 0-1.
function meanTheSame(asked: unknown, effective: unknown): boolean {
  if (typeof asked !== 'string' || typeof effective !== 'string') return asked === effective;
  const readings = [
    String,
    truthOf,
    parseDurationMs,
    parseMillicores,
    (text: string) => parseCpuList(text)?.join(),
  ];
  return readings.some((read) => read(asked) !== undefined && read(asked) === read(effective));
}
