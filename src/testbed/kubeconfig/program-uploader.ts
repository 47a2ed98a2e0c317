import { readFile, stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { digestOf } from '../../base/digest.js';
import { NodebenchError } from '../../base/errors.js';
import { formatMebibytes, MEBIBYTE } from '../../base/quantity.js';
import type { ImageRecipe } from '../../experiment/image-recipe.js';
import type { KubeClient } from '../../kube/client.js';
import { buildProgram, smallProgram } from '../../workload/compile.js';
import { isStatic } from '../../workload/binary.js';
import { prepareImage, prepareProgram, type BuildContext, type PodImage } from '../../workload/prepare.js';
import { fileConfigMap, PROGRAM_FOLDER } from '../../pods/pod-spec.js';

const JOIN = smallProgram('join', 'workloads/uploader', ['join.c']);
// The most that one ConfigMap holds.
const PIECE_BYTES = MEBIBYTE;
// Every piece is stored in the cluster's etcd, and fetched again for each pod.
const MAX_PROGRAM_BYTES = 16 * MEBIBYTE;

/** Brings workloads to nodes on which we cannot load images: a static program travels in ConfigMaps. */
export class ProgramUploader {
  readonly #client: KubeClient;
  readonly #namespace: string;
  readonly #context: BuildContext;
  readonly #sent = new Set<string>();

  constructor(client: KubeClient, namespace: string, context: BuildContext) {
    this.#client = client;
    this.#namespace = namespace;
    this.#context = context;
  }

  /** A program gets no reference: any image that the node has will do. */
  async prepare(recipe: ImageRecipe, needsEntryPoint: boolean): Promise<PodImage> {
    const { source } = recipe;
    if (source.kind === 'image') {
      // The node pulls it. We do too only to learn its entry point.
      const { config = {}, digest = source.reference } = needsEntryPoint
        ? await prepareImage(recipe, this.#context)
        : {};
      return { reference: source.reference, config, digest };
    }
    if (source.kind === 'binary') await refuseUnfit(source.path);
    const { path, config, digest } = await prepareProgram(recipe, this.#context);
    await refuseUnfit(path);
    const joiner = await this.#send(await readFile((await buildProgram(JOIN, this.#context.compiler)).path));
    const program = await readFile(path);
    const pieces: string[] = [];
    for (let start = 0; start < program.length; start += PIECE_BYTES)
      pieces.push(await this.#send(program.subarray(start, start + PIECE_BYTES)));
    const Entrypoint = [`${PROGRAM_FOLDER}/${basename(path)}`];
    return { reference: '', config: { Entrypoint }, digest, upload: { joiner, pieces, ownConfig: config } };
  }

  async #send(content: Buffer): Promise<string> {
    const name = `nodebench-${digestOf(content).slice(-24)}`;
    if (this.#sent.has(name)) return name;
    await this.#client.text(`/api/v1/namespaces/${this.#namespace}/configmaps`, {
      method: 'POST',
      body: fileConfigMap(name, name, content),
      signal: this.#context.signal,
    });
    this.#sent.add(name);
    return name;
  }
}

async function refuseUnfit(path: string): Promise<void> {
  const { size } = await stat(path);
  const problem =
    size > MAX_PROGRAM_BYTES
      ? `is ${formatMebibytes(size)}, and a program for an existing cluster may be ${formatMebibytes(MAX_PROGRAM_BYTES)} at most`
      : !(await isStatic(path)) &&
        'is linked dynamically, and a program for an existing cluster must be static';
  if (!problem) return;
  throw new NodebenchError('input', `${path} ${problem}.`, {
    hint: 'Push it to a registry in an image, and give the workload that `image`.',
  });
}
