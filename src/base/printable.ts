import { stripVTControlCharacters } from 'node:util';

/** Users' text without the escape sequences and control characters that a terminal or XML would act on. */
export function printable(text: string): string {
  return stripVTControlCharacters(text).replace(/(?![\n\t])[\p{Cc}\p{Bidi_Control}\uFFFE\uFFFF]/gu, '');
}
