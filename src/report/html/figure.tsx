import type { VNode } from 'preact';
import { plain } from '../blocks.js';
import type { Chart } from './charts/chart.js';

/** Side by side, as many as fit at the width that they were drawn for. */
export function Figures({ charts }: { charts: readonly Chart[] }): VNode {
  const width = Math.max(0, ...charts.map(({ drawing }) => drawing.width));
  return (
    <div class="charts" style={{ '--least': `${Math.round(0.9 * width)}px` }}>
      {charts.map((chart) => (
        <Figure {...chart} />
      ))}
    </div>
  );
}

/** With `narrow`, the screen's width chooses between two drawings. */
function Figure({ title, note, legend, drawing, narrow }: Chart): VNode {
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
