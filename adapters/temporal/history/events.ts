import { defaultPayloadConverter, type Payload, type PayloadCodec } from '@temporalio/common';
import { type History, historyFromJSON } from '@temporalio/common/proto-utils';
import proto, { type temporal } from '@temporalio/proto';
import { z } from 'zod';
import { messageOf, UsageError } from '../../user-error.js';

type RawEvent = temporal.api.history.v1.IHistoryEvent;

/** Why an activity did not return. `type` is an application failure's own, or `not_started` if no worker took it. */
export interface ActivityFault {
  message: string;
  type?: string;
  detail?: unknown;
}

export type EventBody =
  | { kind: 'start'; type: string; argument: unknown; memo: Record<string, unknown> }
  | { kind: 'signal'; name: string; value: unknown }
  | { kind: 'update'; name: string; reply: unknown }
  | { kind: 'memo'; fields: Record<string, unknown> }
  | { kind: 'activity_scheduled'; name: string; argument: unknown }
  | { kind: 'activity_closed'; name: string; argument: unknown; result?: unknown; fault?: ActivityFault }
  | { kind: 'timer_started' | 'timer_fired' | 'timer_cancelled'; summary: unknown }
  | { kind: 'child_requested'; type: string; workflowId: string; argument: unknown }
  | { kind: 'child_started'; workflowId: string }
  | { kind: 'cancel_requested' }
  /** A workflow task that completed, at the time that the workflow's own clock showed in it. */
  | { kind: 'task' };

/** A history event with its payloads opened, and joined to the event that began it. */
export type HistoryEvent = EventBody & { at: number };

export type EventOf<Kind> = Extract<HistoryEvent, { kind: Kind }>;

const withValues = z.looseObject({ values: z.record(z.string(), z.string()).default({}) });

/** A history as the Temporal UI and an archive give it: JSON text, or that text parsed. */
export function parseHistory(history: unknown): { parsed: History; values: Record<string, string> } {
  try {
    const { values, ...runs } = withValues.parse(typeof history === 'string' ? JSON.parse(history) : history);
    const parsed = historyFromJSON(runs);
    if (!parsed.events?.[0]?.workflowExecutionStartedEventAttributes)
      throw new Error('its first event is not the start of a workflow');
    return { parsed, values };
  } catch (error) {
    throw new UsageError(`That is not a Temporal history: ${messageOf(error)}`);
  }
}

const timeOf = ({ eventTime }: RawEvent): number =>
  Number(eventTime?.seconds ?? 0) * 1000 + Math.floor((eventTime?.nanos ?? 0) / 1e6);

const NOT_STARTED = proto.temporal.api.enums.v1.TimeoutType.TIMEOUT_TYPE_SCHEDULE_TO_START;

/** The events that say something about a call, in the history's order. It may hold several runs, one after another. */
export async function readEvents(history: History, codecs: readonly PayloadCodec[]): Promise<HistoryEvent[]> {
  // Each run numbers its events from 1, and they refer only to earlier ones of the same run.
  const byId = new Map<string, RawEvent>();
  const earlier = (id: unknown): RawEvent => byId.get(String(id)) ?? {};

  async function open(payload: Payload | null | undefined): Promise<unknown> {
    let plain = payload ? [payload] : [];
    for (const codec of codecs.toReversed()) plain = await codec.decode(plain);
    return plain[0] && defaultPayloadConverter.fromPayload(plain[0]);
  }
  const first = (list?: { payloads?: Payload[] | null } | null) => open(list?.payloads?.[0]);
  const fieldsOf = async (memo?: temporal.api.common.v1.IMemo | null) =>
    Object.fromEntries(
      await Promise.all(Object.entries(memo?.fields ?? {}).map(async ([key, value]) => [key, await open(value)])),
    );

  async function faultOf(failure?: temporal.api.failure.v1.IFailure | null): Promise<ActivityFault> {
    if (failure?.cause) return faultOf(failure.cause);
    const hidden = (await open(failure?.encodedAttributes)) as { message?: string } | undefined;
    const { applicationFailureInfo: info, timeoutFailureInfo: timeout } = failure ?? {};
    const type = timeout?.timeoutType === NOT_STARTED ? 'not_started' : info?.type || undefined;
    return { message: hidden?.message ?? failure?.message ?? '', type, detail: await first(info?.details) };
  }

  async function activity(scheduled: RawEvent) {
    const { activityType, input } = scheduled.activityTaskScheduledEventAttributes ?? {};
    return { name: activityType?.name ?? '', argument: await first(input) };
  }

  async function ofActivity(event: RawEvent): Promise<EventBody | undefined> {
    if (event.activityTaskScheduledEventAttributes) return { kind: 'activity_scheduled', ...(await activity(event)) };
    const done = event.activityTaskCompletedEventAttributes;
    const broken = event.activityTaskFailedEventAttributes ?? event.activityTaskTimedOutEventAttributes;
    const closed = done ?? broken;
    if (!closed) return undefined;
    const ending = done ? { result: await first(done.result) } : { fault: await faultOf(broken?.failure) };
    return { kind: 'activity_closed', ...(await activity(earlier(closed.scheduledEventId))), ...ending };
  }

  async function ofTimer(event: RawEvent): Promise<EventBody | undefined> {
    const fired = event.timerFiredEventAttributes;
    const closed = fired ?? event.timerCanceledEventAttributes;
    if (!closed && !event.timerStartedEventAttributes) return undefined;
    const summary = await open((closed ? earlier(closed.startedEventId) : event).userMetadata?.summary);
    return { kind: fired ? 'timer_fired' : closed ? 'timer_cancelled' : 'timer_started', summary };
  }

  async function ofMessage(event: RawEvent): Promise<EventBody | undefined> {
    const signal = event.workflowExecutionSignaledEventAttributes;
    if (signal) return { kind: 'signal', name: signal.signalName ?? '', value: await first(signal.input) };
    if (event.workflowExecutionCancelRequestedEventAttributes) return { kind: 'cancel_requested' };
    const update = event.workflowExecutionUpdateCompletedEventAttributes;
    if (!update?.outcome?.success) return undefined;
    const accepted = earlier(update.acceptedEventId).workflowExecutionUpdateAcceptedEventAttributes?.acceptedRequest;
    return { kind: 'update', name: accepted?.input?.name ?? '', reply: await first(update.outcome.success) };
  }

  async function ofWorkflow(event: RawEvent): Promise<EventBody | undefined> {
    if (event.workflowTaskCompletedEventAttributes) return { kind: 'task' };
    const start = event.workflowExecutionStartedEventAttributes;
    if (start) {
      const type = start.workflowType?.name ?? '';
      return { kind: 'start', type, argument: await first(start.input), memo: await fieldsOf(start.memo) };
    }
    const changed = event.workflowPropertiesModifiedEventAttributes;
    if (changed) return { kind: 'memo', fields: await fieldsOf(changed.upsertedMemo) };
    const child = event.startChildWorkflowExecutionInitiatedEventAttributes;
    if (child) {
      const named = { type: child.workflowType?.name ?? '', workflowId: child.workflowId ?? '' };
      return { kind: 'child_requested', ...named, argument: await first(child.input) };
    }
    const workflowId = event.childWorkflowExecutionStartedEventAttributes?.workflowExecution?.workflowId;
    return workflowId ? { kind: 'child_started', workflowId } : undefined;
  }

  const events: HistoryEvent[] = [];
  for (const event of history.events ?? []) {
    byId.set(String(event.eventId), event);
    const body =
      (await ofWorkflow(event)) ?? (await ofMessage(event)) ?? (await ofTimer(event)) ?? (await ofActivity(event));
    const task = event.workflowTaskCompletedEventAttributes;
    if (body) events.push({ ...body, at: timeOf(task ? earlier(task.startedEventId) : event) });
  }
  return events;
}
