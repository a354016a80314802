import { Hourglass, PhoneOff, RotateCcw, Undo2 } from 'lucide-react';
import { useState } from 'react';
import useSWRImmutable from 'swr/immutable';
import type { FlowDetail, PreparedFlow, PretendResult, Simulated } from '../../api/types.js';
import { post } from '../api.js';
import { CallView } from '../call/call-view.js';
import { Composer } from '../phone/composer.js';
import { KEYS } from '../phone/phone.js';
import { Badge, Outcome } from '../ui/layout.js';
import { Loaded } from '../ui/states.js';
import { AskButton, type Fields } from '../ui/task.js';
import { useKeys } from '../ui/use-keys.js';

interface PretendProps {
  tool: string;
  result: PretendResult | undefined;
  onChange(result: PretendResult): void;
}

function PretendTool({ tool, result = { status: 'ok', value: {} }, onChange }: PretendProps) {
  const save = async (field: Fields) =>
    onChange(
      field('status') === 'ok' ? { status: 'ok', value: JSON.parse(field('value') || '{}') } : { status: 'failed' },
    );
  return (
    <AskButton
      label={`${tool}: ${result.status}`}
      className="chip"
      title={`What ${tool} gives`}
      confirm="Run again"
      onConfirm={save}
    >
      <label>
        Outcome
        <select name="status" defaultValue={result.status}>
          <option value="ok">It succeeds</option>
          <option value="failed">It fails</option>
        </select>
      </label>
      <label>
        Its result, as JSON
        <textarea
          name="value"
          rows={5}
          defaultValue={JSON.stringify(result.status === 'ok' ? result.value : {}, null, 2)}
        />
      </label>
    </AskButton>
  );
}

interface ControlsProps {
  steps: string[];
  waiting: boolean;
  onSteps(steps: string[]): void;
}

function Controls({ steps, waiting, onSteps }: ControlsProps) {
  const add = (step: string) => onSteps([...steps, step]);
  useKeys((key) => {
    if (!waiting || !KEYS.includes(key)) return false;
    add(`press:${key}`);
    return true;
  });
  return (
    <div className="row">
      <Composer disabled={!waiting} onSay={(text) => add(`say:${text}`)} />
      <button type="button" disabled={!waiting} onClick={() => add('silence')}>
        <Hourglass size={15} /> Stay silent
      </button>
      <button type="button" disabled={!waiting} onClick={() => add('hangup')}>
        <PhoneOff size={15} /> Hang up
      </button>
      <button type="button" disabled={steps.length === 0} onClick={() => onSteps(steps.slice(0, -1))}>
        <Undo2 size={15} /> Undo
      </button>
      <button type="button" disabled={steps.length === 0} onClick={() => onSteps([])}>
        <RotateCcw size={15} /> Restart
      </button>
    </div>
  );
}

/** A call on the virtual clock, a step at a time. An edit to the flow runs the same steps again. */
export function Simulation({ flow, prepared, source }: { flow: FlowDetail; prepared: PreparedFlow; source: string }) {
  const [steps, setSteps] = useState<string[]>([]);
  const [tools, setTools] = useState<Record<string, PretendResult>>({});
  const [now] = useState(() => new Date().toISOString());
  const run = useSWRImmutable(
    [source, flow.version, now, steps, tools],
    () => post<Simulated>(`${source}/simulate`, { steps, tools, now }),
    { keepPreviousData: true },
  );
  const outcome = run.data?.outcome;
  const waiting = outcome === null;
  return (
    <>
      <div className="card padded simulator">
        <Controls steps={steps} waiting={waiting} onSteps={setSteps} />
        <div className="row small muted">
          {outcome ? <Outcome outcome={outcome} /> : <Badge tone="accent">your turn</Badge>}
          <code className="grow">{steps.join('  ') || 'Press a key, or type what the caller says.'}</code>
          {run.data?.tools.length ? 'Tools are not run here:' : ''}
          {run.data?.tools.map((tool) => (
            <PretendTool
              key={tool}
              tool={tool}
              result={tools[tool]}
              onChange={(result) => setTools({ ...tools, [tool]: result })}
            />
          ))}
        </div>
      </div>
      <Loaded from={run} what="the simulation">
        {(call) => (
          <CallView
            call={call}
            prepared={prepared}
            source={source}
            onPress={waiting ? (key) => setSteps([...steps, `press:${key}`]) : undefined}
          />
        )}
      </Loaded>
    </>
  );
}
