import type { Warning } from './warning.js';

export interface Reporter {
  signal: AbortSignal;
  onProgress: (message: string) => void;
  onWarning: (warning: Warning) => void;
}
