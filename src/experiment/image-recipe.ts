export const PAUSE_IMAGE = '<sandbox image>';

export interface BuildRecipe {
  sources: string[];
  flags: string[];
  libraries: string[];
}

export type ImageSource =
  | { kind: 'build'; folder: string; recipe: BuildRecipe }
  | { kind: 'image'; reference: string }
  | { kind: 'archive' | 'rootfs' | 'binary'; path: string };

/** How an image is made. Paths are this machine's, and absolute. */
export interface ImageRecipe {
  name: string;
  source: ImageSource;
  /** By their paths in the container. */
  files: Record<string, string>;
  /** Likewise. Their .gz files are unpacked. */
  dataFolders: Record<string, string>;
}
