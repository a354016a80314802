import type { ComponentProps, ReactNode } from 'react';
import { Card } from './layout.js';

/** Each heading, which the table capitalises, with what a row shows under it. */
export type Columns<Row> = Record<string, (row: Row, index: number) => ReactNode>;

interface TableProps<Row> {
  rows: readonly Row[];
  idOf(row: Row): string | number;
  columns: Columns<Row>;
  /** By heading. */
  cellClasses?: Record<string, string>;
  isOpen?(row: Row): boolean;
  /** Shown instead when there are no rows. */
  none?: ReactNode;
}

export function Table<Row>({ rows, idOf, columns, cellClasses, isOpen, none }: TableProps<Row>) {
  if (rows.length === 0) return none;
  return (
    <div className="table">
      <table>
        <thead>
          <tr>
            {Object.keys(columns).map((heading) => (
              <th key={heading} scope="col">
                {heading.charAt(0).toUpperCase() + heading.slice(1)}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={idOf(row)} className={isOpen?.(row) ? 'open' : undefined}>
              {Object.entries(columns).map(([heading, cell]) => (
                <td key={heading} className={cellClasses?.[heading]}>
                  {cell(row, index)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** A table in a card of its own, or nothing when there are no rows. */
export function TableCard<Row>(props: TableProps<Row> & Omit<ComponentProps<typeof Card>, 'children'>) {
  if (props.rows.length === 0) return null;
  return (
    <Card {...props}>
      <Table {...props} />
    </Card>
  );
}
