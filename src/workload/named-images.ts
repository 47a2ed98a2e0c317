import { suggest } from '../base/suggestion.js';
import type { ImageRecipe, ImageSource } from '../experiment/image-recipe.js';
import type { Job } from '../job/load.js';
import { fullImageName } from './image/reference.js';
import { filesIn, sourceIn } from './source.js';

/** What the job's `images` stands behind each name. `nginx` and `docker.io/library/nginx:latest` are one. */
export class NamedImages {
  readonly #job: Job;
  readonly #entries = new Map<string, { key: string; recipe: ImageRecipe }>();
  readonly #asked = new Set<string>();

  static async read(job: Job): Promise<NamedImages> {
    const { spec, file } = job;
    const images = new NamedImages(job);
    for (const [key, entry] of Object.entries(spec.images ?? {})) {
      const path = ['images', key];
      const name = fullImageName(key, (...problem) => file.errorAt(path, ...problem));
      const source = ((await sourceIn(entry, file, path)) as ImageSource | undefined) ?? {
        kind: 'image',
        reference: key,
      };
      images.#entries.set(name, {
        key,
        recipe: { name: 'image', source, files: filesIn(entry, file, path), dataFolders: {} },
      });
    }
    return images;
  }

  private constructor(job: Job) {
    this.#job = job;
  }

  get listed(): { key: string; recipe: ImageRecipe }[] {
    return [...this.#entries.values()];
  }

  /** For a valid name. One that the job does not list is pulled. */
  recipeOf(image: string): ImageRecipe {
    const name = fullImageName(image, (message) => new TypeError(message));
    this.#asked.add(name);
    return (
      this.#entries.get(name)?.recipe ?? {
        name: 'image',
        source: { kind: 'image', reference: image },
        files: {},
        dataFolders: {},
      }
    );
  }

  /** A misspelt name would send the run to a registry for an image that the user has at hand. */
  refuseUnused(): void {
    for (const [name, { key }] of this.#entries) {
      if (this.#asked.has(name)) continue;
      const hint = this.#asked.size > 0 ? suggest(name, [...this.#asked]) : 'Remove it.';
      throw this.#job.file.errorAt(['images', key], `no pod uses the image ${name}.`, hint);
    }
  }
}
