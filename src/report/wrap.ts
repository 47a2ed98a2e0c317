/** Breaks one line of text at spaces alone, so that a long path can still be copied. */
export function wrapWords(text: string, columns: number): string[] {
  return wrap(text, columns, String.raw`\S+`);
}

/** No line is longer than `columns`: a long word is broken, after a comma, slash or hyphen if it has one. */
export function wrapWithin(text: string, columns: number): string[] {
  return wrap(text, columns, String.raw`\S{1,${columns - 1}}[,/-]|\S{${columns}}`);
}

function wrap(text: string, columns: number, longWord: string): string[] {
  return text.match(new RegExp(String.raw`\S.{0,${columns - 1}}(?= |$)|${longWord}`, 'gu')) ?? [];
}
