import { z } from 'zod';
import { groupKindOf, manifestError, type Manifest } from './manifests.js';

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
