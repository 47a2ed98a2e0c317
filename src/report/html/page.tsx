import type { ComponentChildren, VNode } from 'preact';
import { render } from 'preact-render-to-string';
import { packageVersion } from '../../base/package.js';
import { plain, toneOf, type Block } from '../blocks.js';
import { TITLE_SUFFIX } from '../own-report.js';
import { Blocks } from './block-view.js';
import { Caveats } from './figure.js';
import { STYLES } from './styles.js';

// A second line of defence behind escaping: the page can run nothing and fetch nothing.
const POLICY =
  "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'";

export interface Section {
  heading: string;
  content: ComponentChildren;
}

interface Page {
  title: string;
  /** Stands first, in a box. */
  answer?: readonly Block[];
  /** What stands between the title and the table of contents. */
  lead: readonly Block[];
  sections: readonly Section[];
  /** Unseen until a link opens them. */
  overlays?: ComponentChildren;
}

export function renderPage(page: Page): string {
  const lead = page.lead.flatMap((block) => ('items' in block ? block.items : []));
  const caveats = lead.filter((item) => toneOf(item) === 'doubt').map(plain);
  return `<!doctype html>\n${render(
    <Caveats.Provider value={caveats}>
      <Document {...page} />
    </Caveats.Provider>,
  )}\n`;
}

/** One section for each heading among the blocks. Blocks before the first heading are dropped. */
export function sectionsOf(blocks: readonly Block[]): Section[] {
  const parts: { heading: string; blocks: Block[] }[] = [];
  for (const block of blocks) {
    if (block.type === 'heading') parts.push({ heading: plain(block.text), blocks: [] });
    else parts.at(-1)?.blocks.push(block);
  }
  return parts.map((part) => ({ heading: part.heading, content: <Blocks blocks={part.blocks} /> }));
}

function Document({ title, answer, lead, sections, overlays }: Page): VNode {
  const anchors = anchorsOf(sections);
  return (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content={POLICY} />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <link rel="icon" href="data:," />
        <title>{plain(title) + TITLE_SUFFIX}</title>
        <style dangerouslySetInnerHTML={{ __html: STYLES }} />
      </head>
      <body>
        <header>
          <h1>{plain(title)}</h1>
          {answer && (
            <div id="answer">
              <Blocks blocks={answer} />
            </div>
          )}
          <Blocks blocks={lead} />
          <nav>
            {sections.map(({ heading }, index) => (
              <a href={`#${anchors[index]}`}>{plain(heading)}</a>
            ))}
          </nav>
        </header>
        <main>
          {sections.map(({ heading, content }, index) => (
            <section id={anchors[index]}>
              <h2>{plain(heading)}</h2>
              {content}
            </section>
          ))}
        </main>
        {overlays}
        <footer>Made by nodebench {packageVersion()}.</footer>
      </body>
    </html>
  );
}

function anchorsOf(sections: readonly Section[]): string[] {
  const slugs = sections.map(
    ({ heading }) =>
      heading
        .toLowerCase()
        .match(/[a-z\d]+/g)
        ?.join('-') ?? 'section',
  );
  return slugs.map((slug, index) => (slugs.indexOf(slug) === index ? slug : `${slug}_${index}`));
}
