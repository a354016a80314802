import type { Figures, Rates } from '../../api/types.js';
import { percent, span } from '../ui/format.js';
import type { Columns } from '../ui/table.js';

export interface Measure {
  label: string;
  meaning: string;
  show(value: number): string;
}

export const RATES = {
  no_match_rate: { label: 'Not understood', meaning: "Of callers' turns", show: percent },
  no_input_rate: { label: 'Silence', meaning: 'Of turns and silences', show: percent },
  refusal_rate: { label: 'Said no', meaning: 'Of read-backs and guesses', show: percent },
  went_back_rate: { label: 'Went back at once', meaning: 'Of options picked', show: percent },
  delay_ms: { label: 'Reply delay', meaning: 'Mean, to the first audio', show: span },
  turns_per_call: { label: 'Turns', meaning: 'For each call', show: (turns) => turns.toFixed(1) },
  cost_per_1000_calls_usd: { label: 'Model cost', meaning: 'For 1,000 calls', show: (usd) => `$${usd.toFixed(2)}` },
} satisfies Partial<Record<keyof Rates, Measure>>;

export const MEASURES = {
  calls: { label: 'Calls', meaning: 'Finished', show: (calls) => calls.toLocaleString() },
  completion_rate: { label: 'Completed', meaning: 'Of calls', show: percent },
  abandonment_rate: { label: 'Abandoned', meaning: 'Of calls', show: percent },
  ...RATES,
} satisfies Partial<Record<keyof Figures, Measure>>;

export type MeasureName = keyof typeof MEASURES;

export const namesOf = <Table extends object>(table: Table): (keyof Table & string)[] =>
  Object.keys(table).filter((name): name is keyof Table & string => name in table);

export const shown = ({ show }: Measure, value: number | null): string => (value === null ? '–' : show(value));

export const measureColumns = <Name extends MeasureName>(names: Name[]): Columns<Record<Name, number | null>> =>
  Object.fromEntries(names.map((name) => [MEASURES[name].label, (row) => shown(MEASURES[name], row[name])]));
