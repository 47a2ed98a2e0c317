import { z } from 'zod';
import { isRecord, mapValues } from '../base/record.js';
import { secretHider } from '../workload/hide-secrets.js';
import { groupKindOf, manifestError, type KubeObject, type Manifest } from './manifests.js';

const HIDDEN = '(hidden)';
const BLOCKS = {
  data: z
    .string()
    .transform((text) => text.replace(/\s/g, ''))
    .pipe(z.base64()),
  stringData: z.string(),
};

/** The API server's complaint about a malformed Secret would quote its values, so they are checked here. */
export function requireWellFormedSecret(manifest: Manifest): void {
  if (groupKindOf(manifest.object) !== 'Secret') return;
  for (const [block, value] of Object.entries(BLOCKS)) {
    const { error } = z.record(z.string(), value.nullable()).nullish().safeParse(manifest.object[block]);
    if (!error) continue;
    const key = z.core.toDotPath([block, ...error.issues[0]!.path]);
    throw manifestError(
      manifest,
      `has a wrong value at ${key}.`,
      'data maps keys to base64, and stringData to quoted text.',
    );
  }
}

/** The object as it may be printed or hashed. */
export function withoutSecretValues(object: KubeObject): KubeObject {
  if (!isSecret(object)) return object;
  const hidden = (owner: Record<string, unknown>, key: string): object =>
    isRecord(owner[key]) ? { [key]: mapValues(owner[key], () => HIDDEN) } : {};
  const { apiVersion, kind, type, immutable, metadata } = object;
  return {
    apiVersion,
    kind,
    type,
    immutable,
    // kubectl keeps a copy of the whole object in an annotation.
    metadata: { ...metadata, ...hidden(metadata, 'annotations') },
    ...hidden(object, 'data'),
    ...hidden(object, 'stringData'),
  };
}

/** For text that came from the cluster, such as a pod's last words. */
export function maskSecrets(text: string, manifests: readonly Manifest[]): string {
  const valuesOf = (block: unknown): string[] =>
    Object.values(isRecord(block) ? block : {}).filter((value) => typeof value === 'string');
  const forms = manifests
    .filter(({ object }) => isSecret(object))
    .flatMap(({ object }) => [
      ...valuesOf(object.data).map((value) => Buffer.from(value, 'base64')),
      ...valuesOf(object.stringData).map((value) => Buffer.from(value)),
    ])
    .flatMap((bytes) => [bytes, Buffer.from(bytes.toString('base64'))]);
  const values = (): Record<string, Buffer> => Object.fromEntries(forms.entries());
  return secretHider([{ kind: 'Secret', name: 'add-ons', mountPath: undefined, values }])(text);
}

// Loosely, since one with a typo in its kind or apiVersion holds secrets all the same.
function isSecret({ kind }: KubeObject): boolean {
  return /^secrets?$/i.test(kind);
}
