import type { VNode } from 'preact';
import { plural } from '../../analysis/wording.js';
import { hasContent, plain, toneOf, type Block, type Table, type Text } from '../blocks.js';

const MOST_ROWS = 1000;
const LONGEST_UNBROKEN_CELL = 40;

/** The blocks that the terminal and Markdown show, as HTML. */
export function Blocks({ blocks }: { blocks: readonly Block[] }): VNode {
  return <>{blocks.filter(hasContent).map(blockView)}</>;
}

function blockView(block: Block): VNode {
  if (block.type === 'table') return <TableView {...block} />;
  if (block.type === 'list') {
    return (
      <ul>
        {block.items.map((item) => (
          <li class={toneOf(item)}>{textView(item)}</li>
        ))}
      </ul>
    );
  }
  if (block.type === 'lines')
    return <Blocks blocks={block.items.map((text) => ({ type: 'paragraph', text }))} />;
  if (block.type === 'paragraph') return <p class={toneOf(block.text)}>{textView(block.text)}</p>;
  return <h3>{plain(block.text)}</h3>;
}

function textView(text: Text): VNode | string {
  return typeof text !== 'string' && text.href ? <a href={text.href}>{plain(text)}</a> : plain(text);
}

function TableView({ columns, rows }: Table): VNode {
  const classOf = (cell: Text, column: number): string | undefined =>
    [
      columns[column]!.role === 'number' && 'number',
      plain(cell).length > LONGEST_UNBROKEN_CELL && 'long',
      toneOf(cell),
    ]
      .filter(Boolean)
      .join(' ') || undefined;
  const continues = (index: number): boolean =>
    index > 0 && columns[0]!.role === 'key' && plain(rows[index]![0]!) === plain(rows[index - 1]![0]!);
  return (
    <>
      <div class="table" tabindex={0}>
        <table>
          <thead>
            <tr>
              {columns.map(({ title }, column) => (
                <th scope="col" class={classOf(title, column)}>
                  {plain(title)}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.slice(0, MOST_ROWS).map((row, index) => (
              <tr class={continues(index) ? 'continued' : undefined}>
                {row.map((cell, column) => (
                  <td
                    class={classOf(cell, column)}
                    data-title={columns[column]!.role === 'key' ? undefined : plain(columns[column]!.title)}
                  >
                    {textView(cell)}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {rows.length > MOST_ROWS && (
        <p class="quiet">Not shown: {plural(rows.length - MOST_ROWS, 'more row')}.</p>
      )}
    </>
  );
}
