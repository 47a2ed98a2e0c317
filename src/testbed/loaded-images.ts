import { pauseImage } from '../cluster/node-files.js';
import type { Experiment } from '../experiment/experiment.js';
import { PAUSE_IMAGE } from '../experiment/image-recipe.js';
import { prepareImage, prepareImages, type BuildContext, type PodImages } from '../workload/prepare.js';

/** Every image of the experiment as an archive, for a node that can load them. */
export async function prepareLoadedImages(experiment: Experiment, context: BuildContext): Promise<PodImages> {
  const images = await prepareImages(experiment, (recipe) => prepareImage(recipe, context));
  const pause = await pauseImage(context.architecture, context.compiler);
  return { ...images, [PAUSE_IMAGE]: { ...pause, config: {}, digest: pause.archive.digest } };
}
