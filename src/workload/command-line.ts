import { basename } from 'node:path';
import type { V1Container } from '@kubernetes/client-node';
import { digestOf } from '../base/digest.js';
import { mapValues } from '../base/record.js';
import type { Workload } from './workload.js';
import { fillIn } from './params.js';
import type { PodImage } from './prepare.js';

type Invocation = Pick<V1Container, 'command' | 'args'>;

/** Kubernetes' own rule: a command replaces the entry point and its default arguments; args replace only those. */
export function commandLine({ command, args }: Invocation, { config }: Pick<PodImage, 'config'>): string[] {
  const fromImage = (words: string[] | null | undefined): string[] => words?.map(literal) ?? [];
  return [...(command ?? fromImage(config.Entrypoint)), ...(args ?? (command ? [] : fromImage(config.Cmd)))];
}

/** The workload's command, arguments and variables with its parameters filled in, as a pod spec spells them. */
export function invocationOf(workload: Workload): Invocation & { env: Record<string, string> } {
  const { command, args, env, params, definition, source } = workload;
  const folders = mapValues(dataFoldersOf(workload), (_, param) => dataPath(param));
  const fill = (template: string): string => literal(fillIn(template, { ...params, ...folders }));
  // A single program's command may name it in any way, such as by its path on the user's machine.
  const program =
    source.kind === 'build' ? definition.name : source.kind === 'binary' && basename(source.path);
  const namesProgram = command && basename(command[0]!) === program;
  return {
    command: namesProgram ? undefined : command?.map(fill),
    args: (namesProgram ? [...command.slice(1), ...(args ?? [])] : args)?.map(fill),
    env: mapValues(env, fill),
  };
}

/** This machine's folders, by the parameter that names each. */
export function dataFoldersOf({ params, definition }: Workload): Record<string, string> {
  return Object.fromEntries(
    Object.entries(params).filter(([name, value]) => definition.params[name]?.type === 'folder' && value),
  );
}

export function dataPath(param: string): string {
  return `/data/${param}`;
}

/** Equal digests mean the same program, data and arguments. */
export function digestOfProgram(workload: Workload, image: PodImage): string {
  const { env, ...invocation } = invocationOf(workload);
  const command = commandLine(invocation, { config: image.upload?.ownConfig ?? image.config }).map(expanded);
  return digestOf(JSON.stringify([image.digest, { command, env: mapValues(env, expanded) }]));
}

// The kubelet expands $(NAME) and turns $$ into $.
export function literal(text: string): string {
  return text.replaceAll('$', () => '$$');
}

export function expanded(text: string): string {
  return text.replaceAll('$$', '$');
}
