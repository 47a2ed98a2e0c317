import { messageOf, NodebenchError } from '../../base/errors.js';
import { isLoopback } from '../../base/http.js';

export const DOCKER_HUB = 'registry-1.docker.io';

// The grammar of github.com/distribution/reference.
const HOST = /^([a-z0-9][a-z0-9.-]*|\[[0-9a-f:]+\])(:\d+)?$/i;
const COMPONENT = /^[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*$/;
const PARTS = /^(?<name>[^@]{1,255}?)(?::(?<tag>\w[\w.-]{0,127}))?(?:@(?<digest>sha256:[0-9a-f]{64}))?$/;

export interface Reference {
  /** The host that serves it, with any port. */
  registry: string;
  repository: string;
  tag: string;
  /** Wins over the tag. */
  digest: string | undefined;
}

/** Reads a name as Docker does: `alpine` is Docker Hub's `library/alpine:latest`. */
export function parseReference(text: string): Reference {
  const { name = '', tag = 'latest', digest } = PARTS.exec(text.trim())?.groups ?? {};
  const path = name.split('/');
  const hasHost = path.length > 1 && /[.:A-Z]|^localhost$/.test(path[0]!);
  const registry = registryOf(hasHost ? path.shift()! : DOCKER_HUB);
  if (
    !HOST.test(registry) ||
    !URL.canParse(`https://${registry}`) ||
    !path.every((part) => COMPONENT.test(part))
  ) {
    throw new NodebenchError('input', `${JSON.stringify(text)} is not an image reference.`, {
      hint: 'Write it like registry.example/team/name:tag, in lower case and without https://. For a file, use archive.',
    });
  }
  if (registry === DOCKER_HUB && path.length === 1) path.unshift('library');
  return { registry, repository: path.join('/'), tag, digest };
}

/** Docker Hub goes by three names. */
export function registryOf(host: string): string {
  return /^(index\.)?docker\.io$/i.test(host) ? DOCKER_HUB : host.toLowerCase();
}

export function registryUrl(registry: string): URL {
  return new URL(`${isLoopback(new URL(`http://${registry}`)) ? 'http' : 'https'}://${registry}`);
}

/** The name that the runtime looks up for a pod's image. With a digest, it ignores the tag. */
export function fullImageName(text: string, refuse: (message: string, hint: string) => Error): string {
  try {
    const { registry, repository, tag, digest } = parseReference(text);
    return `${registry === DOCKER_HUB ? 'docker.io' : registry}/${repository}${digest ? `@${digest}` : `:${tag}`}`;
  } catch (error) {
    throw refuse(
      messageOf(error),
      'Write it like registry.example/team/name:tag, in lower case and without https://.',
    );
  }
}
