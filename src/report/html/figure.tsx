import type { VNode } from 'preact';
import { plain } from '../blocks.js';
import type { Chart, Drawing } from './charts/chart.js';

export function Figures({ charts }: { charts: readonly Chart[] }): VNode {
  return (
    <div class="charts">
      {charts.map((chart) => (
        <Figure {...chart} />
      ))}
    </div>
  );
}

/** With `narrow`, the screen's width chooses between two drawings. */
export function Figure({ title, note, legend, drawing, narrow }: Chart & { narrow?: Drawing }): VNode {
  return (
    <figure>
      <figcaption>{plain(title)}</figcaption>
      <div class={narrow && 'wide'} dangerouslySetInnerHTML={{ __html: drawing.svg }} />
      {narrow && <div class="narrow" dangerouslySetInnerHTML={{ __html: narrow.svg }} />}
      {legend && (
        <div class="legend">
          {legend.map(({ label, colour, glyph }) => (
            <span>
              <span style={{ color: colour }}>{glyph}</span> {plain(label)}
            </span>
          ))}
        </div>
      )}
      {note && <p class="quiet">{plain(note)}</p>}
    </figure>
  );
}
