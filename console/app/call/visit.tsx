import type { JsonObject } from '../../../engine/json.js';
import type { CallDetail, Fact, VisitView } from '../../api/types.js';
import { clock, showValue, span, words } from '../ui/format.js';
import { Badge, Card } from '../ui/layout.js';
import { Table } from '../ui/table.js';

const GAP_WORDS = { caller_wait: 'The caller took', our_delay: 'Riff took', back_to_back: 'Between prompts' };

function Known<T>({ name, fact, show }: { name: string; fact: Fact<T>; show(value: T): string }) {
  return (
    <div>
      <dt>{name}</dt>
      <dd>
        {fact.basis === 'unavailable' ? fact.reason : show(fact.value)} <Badge>{fact.basis}</Badge>
      </dd>
    </div>
  );
}

const listed = (texts: string[]) => texts.join(' · ');

const exitText = ({ trigger, key, condition, to }: NonNullable<VisitView['legal_exits']['value']>[number]) =>
  `${key ?? words(trigger)}${condition ? ` if ${condition}` : ''} → ${to ?? 'repeat'}`;

const valueIn = (slots: JsonObject | null | undefined) => (name: string) => showValue(slots?.[name] ?? '–');

function slotsAt({ visits, slot_writes }: CallDetail, ms: number): JsonObject {
  const written = slot_writes.filter(({ at_ms }) => at_ms <= ms).map((write) => [write.slot, write.new]);
  return { ...visits[0]?.values.entry.value, ...Object.fromEntries(written) };
}

/** A visit's exits and pauses, and the slots on entry, at the cursor and on exit. */
export function Visit({ call, visit, ms }: { call: CallDetail; visit: VisitView; ms: number }) {
  const moments = { entry: visit.values.entry.value, now: slotsAt(call, ms), exit: visit.values.exit.value };
  const filled = Object.values(moments).flatMap((slots) =>
    Object.keys(slots ?? {}).filter((name) => slots?.[name] !== null),
  );
  const gaps = call.pause_gaps
    .filter(({ visit_id }) => visit_id === visit.visit_id)
    .map(({ kind, duration_ms }) => `${GAP_WORDS[kind]} ${span(duration_ms)}`);
  const late = call.late_events
    .filter(({ observed_visit_id }) => observed_visit_id === visit.visit_id)
    .map(({ type, causal_visit_id }) => `${words(type)} from ${causal_visit_id}`);
  const during = `${clock(visit.entered_ms, true)} to ${visit.left_ms === null ? 'now' : clock(visit.left_ms, true)}`;
  return (
    <Card title={`Visit ${visit.visit_id}`} aside={<span className="muted">{during}</span>}>
      <dl className="values padded">
        <Known name="Entered by" fact={visit.entered_by} show={words} />
        <Known name="Left by" fact={visit.exit} show={({ trigger, to }) => words(trigger) + (to ? `, to ${to}` : '')} />
        <Known name="Legal exits" fact={visit.legal_exits} show={(exits) => listed(exits.map(exitText)) || 'None'} />
        {gaps.length > 0 && <Known name="Pauses" fact={{ basis: 'derived', value: gaps }} show={listed} />}
        {late.length > 0 && <Known name="Came late" fact={{ basis: 'recorded', value: late }} show={listed} />}
      </dl>
      <Table
        rows={[...new Set(filled)]}
        idOf={(name) => name}
        columns={{
          slot: (name) => <code>{name}</code>,
          'on entry': valueIn(moments.entry),
          'at the cursor': valueIn(moments.now),
          'on exit': valueIn(moments.exit),
        }}
      />
    </Card>
  );
}
