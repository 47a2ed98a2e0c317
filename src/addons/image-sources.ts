import { existsSync } from 'node:fs';
import { suggest } from '../base/suggestion.js';
import { pathFrom, type Job } from '../job/load.js';
import type { KeyPath } from '../job/yaml-file.js';
import { fullImageName } from '../workload/image/reference.js';
import type { AddonImage } from '../experiment/addon.js';

/** Where the job gets each add-on image from. An archive wins over a mirror, and a longer prefix over a shorter. */
export class ImageSources {
  readonly #job: Job;
  readonly #asked = new Set<string>();

  constructor(job: Job) {
    this.#job = job;
  }

  /** `name` is as `fullImageName` gives it. */
  find(name: string): AddonImage {
    this.#asked.add(name);
    const { spec, file } = this.#job;
    const archive = this.#archives().find((entry) => entry.name === name);
    if (archive) {
      if (existsSync(archive.path)) return { name, source: { kind: 'archive', path: archive.path } };
      throw file.errorAt(archive.key, `${archive.path} does not exist.`, 'Paths are relative to this file.');
    }
    const [mirror] = Object.entries(spec.addonImages?.mirrors ?? {})
      .map(([key, to]) => ({ key, from: key.replace(/\/$/, ''), to: to.replace(/\/$/, '') }))
      .filter(
        ({ from }) =>
          name.startsWith(from) && (from.includes('/') ? /^[/:@]/ : /^\//).test(name.slice(from.length)),
      )
      .sort((a, b) => b.from.length - a.from.length);
    const reference = mirror
      ? this.#nameAt(['addonImages', 'mirrors', mirror.key], mirror.to + name.slice(mirror.from.length))
      : name;
    return { name, source: { kind: 'registry', reference } };
  }

  /** A misspelt name would send the run to a registry for an image that the user has at hand. */
  refuseUnusedArchives(): void {
    const unused = this.#archives().find(({ name }) => !this.#asked.has(name));
    if (!unused) return;
    throw this.#job.file.errorAt(
      unused.key,
      `no add-on uses the image ${unused.name}.`,
      suggest(unused.name, [...this.#asked]),
    );
  }

  #archives(): { key: KeyPath; name: string; path: string }[] {
    const { spec, file } = this.#job;
    return Object.entries(spec.addonImages?.archives ?? {}).map(([image, path]) => {
      const key = ['addonImages', 'archives', image];
      return { key, name: this.#nameAt(key, image), path: pathFrom(file, path) };
    });
  }

  #nameAt(key: KeyPath, text: string): string {
    return fullImageName(text, (message, hint) => this.#job.file.errorAt(key, message, hint));
  }
}
