import { Link } from 'wouter';
import type { CanaryComparison, Estimate, Trial, Verdict } from '../../api/types.js';
import { route } from '../api.js';
import { clock, count, shortVersion, words } from '../ui/format.js';
import { Badge, Card, Values } from '../ui/layout.js';
import { Table } from '../ui/table.js';
import { measureColumns } from './measures.js';

const VERDICT_TONES = { better: 'good', worse: 'bad', not_enough_evidence: 'plain' } as const;
const BASES = { replay: 'replay of recorded calls', simulated_callers: 'simulated callers', model_runs: 'model runs' };
const SIGNED = new Intl.NumberFormat(undefined, { maximumSignificantDigits: 2, signDisplay: 'exceptZero' });

export function VerdictBadge({ verdict }: { verdict: Verdict }) {
  return <Badge tone={VERDICT_TONES[verdict]}>{words(verdict)}</Badge>;
}

/** An estimate and its interval, drawn about zero. */
export function Gain({ gain, unit, verdict }: { gain: Estimate; unit: string; verdict: Verdict }) {
  const { mean, low, high } = gain;
  const reach = Math.max(Math.abs(low), Math.abs(high)) || 1;
  const x = (value: number) => 45 + (41 * value) / reach;
  return (
    <span className="gain">
      <svg className={VERDICT_TONES[verdict]} width={90} height={18} aria-hidden>
        <path className="zero" d="M45,0V18" />
        <path d={`M${x(low)},9H${x(high)}`} />
        <circle cx={x(mean)} cy={9} r={3.5} />
      </svg>
      <span>
        <strong>{SIGNED.format(mean)}</strong> {unit}{' '}
        <span className="muted nowrap">
          ({SIGNED.format(low)} to {SIGNED.format(high)})
        </span>
      </span>
    </span>
  );
}

export function RestsOn({ evidence }: { evidence: Trial }) {
  return (
    <span className="row">
      <Badge tone={evidence.rests_on === 'simulated_callers' ? 'warn' : 'plain'}>{BASES[evidence.rests_on]}</Badge>
      {evidence.simulated_calls && <Badge tone="warn">the calls were simulated</Badge>}
    </span>
  );
}

export function Evidence({ evidence }: { evidence: Trial }) {
  const { verdict, calls, tried, notes, behind } = evidence;
  return (
    <Card title="Evidence" aside={<VerdictBadge verdict={verdict} />}>
      <div className="stack padded">
        <Gain {...evidence} />
        <RestsOn evidence={evidence} />
        <Values
          of={{
            'Tested on': count(calls.tested, 'call'),
            Changed: `${calls.changed}, of which ${calls.better} went better and ${calls.worse} worse`,
            Interval: `Allows for ${count(tried, 'candidate')} having been tried`,
          }}
        />
        {notes.map((note) => (
          <p key={note} className="muted">
            {note}
          </p>
        ))}
      </div>
      <Table
        rows={behind}
        idOf={({ id }) => id}
        columns={{
          'call behind it': ({ id }) => <Link href={route`/calls/${id}`}>{id}</Link>,
          gain: ({ gain }) => (gain === null ? 'unknown' : SIGNED.format(gain)),
          'replay is evidence up to': ({ departs }) =>
            departs ? `${departs.visit_id || 'the start'}, at ${clock(departs.at_ms)}` : 'the end',
        }}
      />
    </Card>
  );
}

export function Canary({ comparison }: { comparison: CanaryComparison }) {
  return (
    <Card title="The two versions, with callers" aside={<VerdictBadge verdict={comparison.verdict} />}>
      <div className="padded">
        <Gain {...comparison} unit="in the share of calls completed" />
      </div>
      <Table
        rows={(['baseline', 'canary'] as const).map((arm) => ({ arm, ...comparison[arm] }))}
        idOf={({ arm }) => arm}
        columns={{
          version: ({ arm, version }) => (
            <>
              {arm} <code>{shortVersion(version)}</code>
            </>
          ),
          ...measureColumns(['calls', 'completion_rate', 'turns_per_call', 'cost_per_1000_calls_usd']),
        }}
      />
    </Card>
  );
}
