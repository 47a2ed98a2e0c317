import { createContext, type VNode } from 'preact';
import { useContext } from 'preact/hooks';
import { plain } from '../blocks.js';
import type { Chart } from './charts/chart.js';
import { fileStem, renderSvgFile } from './svg-file.js';

/** The page's caveats, which a saved chart carries with it. */
export const Caveats = createContext<readonly string[]>([]);

/** Side by side, as many as fit at the width that they were drawn for. */
export function Figures({
  charts,
  subject,
}: {
  charts: readonly Chart[];
  /** What a saved chart's title starts with. */ subject?: string;
}): VNode {
  const width = Math.max(0, ...charts.map(({ drawing }) => drawing.width));
  return (
    <div class="charts" style={{ '--least': `${Math.round(0.9 * width)}px` }}>
      {charts.map((chart) => (
        <Figure chart={chart} subject={subject} />
      ))}
    </div>
  );
}

/** With `narrow`, the screen's width chooses between two drawings. */
function Figure({ chart, subject }: { chart: Chart; subject: string | undefined }): VNode {
  const { title, note, legend, drawing, narrow } = chart;
  const file = renderSvgFile(
    { ...chart, title: subject ? `${subject}: ${title}` : title },
    useContext(Caveats),
  );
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
      <a
        class="save"
        download={`${fileStem(chart)}.svg`}
        href={`data:image/svg+xml;base64,${Buffer.from(file).toString('base64')}`}
      >
        Save as image
      </a>
    </figure>
  );
}
