/** A doubt that does not stop the work. The code is stable; the wording is not. */
export interface Warning {
  code: string;
  message: string;
}
