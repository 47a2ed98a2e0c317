import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { textValue } from '../job/values.js';
import { YamlFile } from '../job/yaml-file.js';

const people = z.array(textValue).nullish();
const ownersSchema = z.object({ approvers: people, reviewers: people }).nullable();

/** The approvers in a Kubernetes-style OWNERS file, or else its reviewers. */
export async function readOwners(folder: string): Promise<string[]> {
  const path = join(folder, 'OWNERS');
  if (!existsSync(path)) return [];
  const owners = (await YamlFile.read(path)).parse(ownersSchema);
  return owners?.approvers ?? owners?.reviewers ?? [];
}
