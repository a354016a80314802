import { Hourglass, PhoneOff, RotateCcw, Undo2 } from 'lucide-react';
import { useState } from 'react';
import useSWRImmutable from 'swr/immutable';
import type { FlowDetail, PreparedFlow, Simulated, StubResult } from '../../api/types.js';
import { post } from '../api.js';
import { CallView } from '../call/call-view.js';
import { Composer, useKeypad } from '../phone/composer.js';
import { Button } from '../ui/button.js';
import { DialogButton, type Fields, jsonField, SelectField, TextArea } from '../ui/forms.js';
import { Badge, Outcome } from '../ui/layout.js';
import { Loaded } from '../ui/states.js';

const OUTCOMES = { ok: 'It succeeds', failed: 'It fails' };

interface StubProps {
  tool: string;
  result: StubResult | undefined;
  onChange(result: StubResult): void;
}

function StubbedTool({ tool, result = { status: 'ok', value: {} }, onChange }: StubProps) {
  const save = async (field: Fields) =>
    onChange(field('status') === 'ok' ? { status: 'ok', value: jsonField(field, 'result') } : { status: 'failed' });
  const value = JSON.stringify(result.status === 'ok' ? result.value : {}, null, 2);
  return (
    <DialogButton
      label={`${tool}: ${result.status}`}
      className="chip"
      title={`What ${tool} gives`}
      confirm="Run again"
      onConfirm={save}
    >
      <SelectField label="Outcome" name="status" defaultValue={result.status} options={Object.entries(OUTCOMES)} />
      <TextArea label="Its result, as JSON" name="result" rows={5} defaultValue={value} />
    </DialogButton>
  );
}

function Controls({ steps, waiting, onSteps }: { steps: string[]; waiting: boolean; onSteps(steps: string[]): void }) {
  const add = (step: string) => onSteps([...steps, step]);
  useKeypad(waiting, (key) => add(`press:${key}`));
  const atStart = steps.length === 0;
  return (
    <div className="row">
      <Composer disabled={!waiting} onSay={(text) => add(`say:${text}`)} />
      <Button icon={Hourglass} label="Stay silent" disabled={!waiting} onClick={() => add('silence')} />
      <Button icon={PhoneOff} label="Hang up" disabled={!waiting} onClick={() => add('hangup')} />
      <Button icon={Undo2} label="Undo" disabled={atStart} onClick={() => onSteps(steps.slice(0, -1))} />
      <Button icon={RotateCcw} label="Restart" disabled={atStart} onClick={() => onSteps([])} />
    </div>
  );
}

/** A call on the virtual clock, a step at a time. An edit to the flow runs the same steps again. */
export function Simulation({ flow, prepared, source }: { flow: FlowDetail; prepared: PreparedFlow; source: string }) {
  const [steps, setSteps] = useState<string[]>([]);
  const [tools, setTools] = useState<Record<string, StubResult>>({});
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
            <StubbedTool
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
