import { setHandler } from '@temporalio/workflow';
import type { WorkflowHalf } from '../../engine/protocol/workflow-half.js';
import { recordQuery } from '../messages.js';

/** A query's answer is one payload, and a much larger one would reach the Temporal UI as a reference. */
const PAGE_CHARS = 128 * 1024;

/** The inputs of this run, for people in the Temporal UI. Riff itself reads a call's whole journal from its history. */
export function serveRecord({ start, journal }: WorkflowHalf): void {
  setHandler(recordQuery, (page) => {
    const wanted = journal.filter(({ seq }) => seq > (page?.from ?? 0)).slice(0, page?.limit);
    let chars = 0;
    const end = wanted.findIndex((entry, index) => {
      chars += JSON.stringify(entry).length;
      return index > 0 && chars > PAGE_CHARS;
    });
    return { start, journal: end < 0 ? wanted : wanted.slice(0, end) };
  });
}
