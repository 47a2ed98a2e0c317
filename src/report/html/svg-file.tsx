import { render } from 'preact-render-to-string';
import { plain } from '../blocks.js';
import { wrapWithin } from '../wrap.js';
import { CHARACTER_WIDTH, type Chart } from './charts/chart.js';
import { shortenApart } from './charts/labels.js';

const PADDING = 16;
const LINE_HEIGHT = 16;
const BOLD_WIDTH = 8;
const LONGEST_NAME = 100;

/** Without `.svg`, and safe on any system. */
export function fileStem({ subject }: Chart): string {
  return (
    subject
      .join(' ')
      .toLowerCase()
      .match(/[a-z\d]+/g) ?? ['chart']
  )
    .join('-')
    .slice(0, LONGEST_NAME);
}

/** Dark on white whatever the viewer's theme, since slides and documents will not tell it theirs. */
export function renderSvgFile(
  { title, note, legend = [], drawing }: Chart,
  caveats: readonly string[],
): string {
  const columns = Math.floor(drawing.width / CHARACTER_WIDTH);
  const heading = wrapWithin(plain(title), Math.floor(drawing.width / BOLD_WIDTH));
  const footer = [note ?? '', ...caveats].flatMap((text) => wrapWithin(plain(text), columns));
  const top = PADDING + LINE_HEIGHT * heading.length + 4;
  const below = (line: number): number => top + drawing.height + LINE_HEIGHT * (line + 1);
  const [width, height] = [drawing.width + 2 * PADDING, below(legend.length + footer.length)];
  const labels = shortenApart(
    legend.map(({ label }) => label),
    columns - 2,
  );
  // Its links lead into the page, which the file leaves behind.
  const picture = drawing.svg.replace(/<a [^>]*>/g, '<g>').replaceAll('</a>', '</g>');
  const svg = render(
    <svg
      xmlns="http://www.w3.org/2000/svg"
      width={width}
      height={height}
      viewBox={`0 0 ${width} ${height}`}
      style="color:#1c2128"
      fill="#1c2128"
      font-family="system-ui, sans-serif"
      font-size="11"
    >
      <title>{plain(title)}</title>
      <rect width={width} height={height} fill="#fff" />
      {heading.map((text, line) => (
        <text x={PADDING} y={PADDING + 12 + LINE_HEIGHT * line} font-size="13" font-weight="600">
          {text}
        </text>
      ))}
      <g transform={`translate(${PADDING},${top})`} dangerouslySetInnerHTML={{ __html: picture }} />
      {legend.map(({ colour, glyph }, line) => (
        <text x={PADDING} y={below(line)}>
          <tspan fill={colour}>{glyph}</tspan> {labels[line]}
        </text>
      ))}
      {footer.map((text, line) => (
        <text x={PADDING} y={below(legend.length + line)} fill="#59636e">
          {text}
        </text>
      ))}
    </svg>,
  );
  // Preact escapes for HTML, which allows this sequence in text. XML does not.
  return `${svg.replaceAll(']]>', ']]&gt;')}\n`;
}
