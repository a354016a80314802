import { type Command, InvalidArgumentError } from 'commander';

export interface StudyOptions {
  models?: string[];
  writer?: string;
  judge?: string;
  maxSpend?: number;
  margin?: number;
  latency?: string;
  runs?: number;
  calls?: number;
  simulated?: boolean;
  json?: boolean;
}

export function parseAmount(text: string): number {
  if (!/^\$?(\d+\.?\d*|\.\d+)$/.test(text)) throw new InvalidArgumentError('It must be a number, such as 2 or 0.5.');
  return Number(text.replace('$', ''));
}

const addModels = (text: string, earlier: string[] = []): string[] => [
  ...earlier,
  ...text.split(',').filter((name) => name.trim()),
];

/** What `dream` and `certify` share. Each has its default under `dreaming` in riff.yaml. */
export const withStudyOptions = (command: Command): Command =>
  command
    .argument('<flow>', "a file, a flow's folder, or a Playbook")
    .option('--models <list>', "models to try in place of each state's own, separated by commas", addModels)
    .option('--max-spend <usd>', 'the most to spend on models in this run (default 1)', parseAmount)
    .option('--margin <share>', 'how much less accurate a cheaper model may be (default 0.05)', parseAmount)
    .option('--latency <duration>', "the budget for a model's 95th percentile (default 1500ms)")
    .option('--runs <count>', 'how often each case is put to each model (default 3)', parseAmount)
    .option('--calls <count>', 'how many of the newest calls to study (default 2000)', parseAmount)
    .option('--simulated', 'study the simulated calls even if there are real ones')
    .option('--json', 'print { flow, version, calls, candidates, certifications, spending, notes }');
