import { WorkflowHalf } from '../../engine/protocol/workflow-half.js';
import { Keypad } from '../../line/line.js';
import { PendingUtterance } from '../../line/listening/utterance.js';
import { Session } from '../../line/session.js';
import { Playout } from '../../line/speaking/playout.js';

/** Each replaces one method of the product, and is handed the real one. */
export const PLANTED_BUGS = [
  {
    fault: 'Carrier buffer not cleared',
    at: [Session, 'send'],
    bug(real, message) {
      if (message.type !== 'clear') real(message);
    },
  },
  {
    fault: '"Sent" taken for "played"',
    at: [Playout, 'conclude'],
    bug(real, speech, now) {
      real(speech, now);
      this.acknowledged(speech.mark, now);
    },
  },
  {
    fault: 'Cleared or stale mark taken for completion',
    at: [Playout, 'acknowledged'],
    bug(real, name, now) {
      if (this.speech) this.speech.mark = name;
      real(name, now);
    },
  },
  {
    fault: 'A lost acknowledgement waited for',
    at: [Playout, 'ackTimesOutAt'],
    bug: () => Infinity,
  },
  {
    fault: 'Wrong identity used to drop duplicates',
    at: [Keypad, 'press'],
    bug: (real, press, now) => real({ ...press, id: press.key }, now),
  },
  {
    fault: "Routing tied to the model's turn end",
    at: [PendingUtterance, 'finalDueAt'],
    bug: () => undefined,
  },
  {
    fault: 'A tool fired twice',
    at: [WorkflowHalf, 'receive'],
    bug(real, batch, now) {
      const repeated = batch.entries.some(({ seq }) => seq <= this.state.seq);
      if (repeated) this.unstarted.push(...this.state.jobs);
      return real(batch, now);
    },
  },
];

export async function withPlanted({ at: [{ prototype }, name], bug }, work) {
  const original = Object.getOwnPropertyDescriptor(prototype, name);
  const part = original.get ? 'get' : 'value';
  function planted(...args) {
    return bug.call(this, original[part].bind(this), ...args);
  }
  Object.defineProperty(prototype, name, { ...original, [part]: planted });
  try {
    return await work();
  } finally {
    Object.defineProperty(prototype, name, original);
  }
}
