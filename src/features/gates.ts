import { likelyMeant } from '../base/suggestion.js';
import { minorOf } from '../experiment/versions.js';
import { valueAt } from '../job/kubelet-paths.js';
import { keysOf } from '../job/kubelet-settings.js';
import { FIRST_MINOR, GATE_TABLE, LAST_MINOR } from './gate-table.js';
import type { NodeSketch, Objection } from './objection.js';

const HISTORIES = new Map(
  GATE_TABLE.trim()
    .split('\n')
    .map((line): [string, string] => [line.split(' ')[1]!, line.split(' ')[0]!]),
);

type Gated = Pick<NodeSketch, 'config' | 'release'>;

/** The kubelet's minor version, if the tables cover it. Nothing is concluded about any other. */
export function knownMinor({ release }: Pick<NodeSketch, 'release'>): number | undefined {
  const minor = minorOf(release ?? '');
  return minor >= FIRST_MINOR && minor <= LAST_MINOR ? minor : undefined;
}

export function isGate(name: string): boolean {
  return HISTORIES.has(name);
}

/** Undefined where the tables cannot tell. */
export function isGateOn(node: Gated, gate: string): boolean | undefined {
  const given = givenValue(node, gate);
  if (given !== undefined) return given;
  const code = codeOf(node, gate);
  if (code === 'T' || code === 'F') return code === 'T';
  if ((givenValue(node, 'AllAlpha') ?? givenValue(node, 'AllBeta')) !== undefined) return undefined;
  return code === '0' || code === '1' ? code === '1' : undefined;
}

/** Gates with which the kubelet would not start. */
export function rejectedGates(node: Gated): Objection[] {
  return keysOf(node.config, 'featureGates').flatMap((gate) => {
    const setting = `featureGates.${gate}`;
    const code = codeOf(node, gate);
    const remove = `Leave it out. \`kubelet: { featureGates: { ${gate}: null } }\` takes it out of a file.`;
    if (code === (givenValue(node, gate) ? 'F' : 'T')) {
      const reason = `kubelet ${node.release} has the feature gate ${gate} locked to ${code === 'T'}`;
      const open = minorsWhere(gate, /[01?]/);
      return [{ setting, reason, hint: open ? `It can be switched in ${open}. ${remove}` : remove }];
    }
    if (code !== '.') return [];
    const present = minorsWhere(gate, /[^.]/);
    const meant = present ? undefined : likelyMeant(gate, [...HISTORIES.keys()]);
    const hint = meant ? `Did you mean ${meant}?` : `${present ? `It is in ${present}. ` : ''}${remove}`;
    return [{ setting, reason: `kubelet ${node.release} has no feature gate ${gate}`, hint }];
  });
}

/** Gates that the kubelet accepts for the sake of other components. */
export function unreadGates(node: Gated): Objection[] {
  return gatesCoded(node, /u/).map((gate) => ({
    setting: `featureGates.${gate}`,
    reason: `kubelet ${node.release} accepts this gate, and never reads it`,
    hint: 'Leave it out: it belongs to another component, or to Windows.',
  }));
}

/** Gates set to the only value that they can have. */
export function lockedGates(node: Gated): string[] {
  return gatesCoded(node, /[TF]/);
}

function gatesCoded(node: Gated, codes: RegExp): string[] {
  return keysOf(node.config, 'featureGates').filter((gate) => codes.test(codeOf(node, gate) ?? ''));
}

function givenValue({ config }: Gated, gate: string): boolean | undefined {
  return valueAt(config, `featureGates.${gate}`) as boolean | undefined;
}

function codeOf(node: Gated, gate: string): string | undefined {
  const minor = knownMinor(node);
  return minor === undefined ? undefined : (HISTORIES.get(gate)?.[minor - FIRST_MINOR] ?? '.');
}

/** Such as `1.29 to 1.32`. */
function minorsWhere(gate: string, codes: RegExp): string | undefined {
  const minors = (HISTORIES.get(gate) ?? '')
    .split('')
    .flatMap((code, index) => (codes.test(code) ? [`1.${FIRST_MINOR + index}`] : []));
  return minors.length > 1 ? `${minors[0]} to ${minors.at(-1)}` : minors[0];
}
