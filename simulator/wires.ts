import type { CarrierDefinition } from '../adapters/carriers/carrier.js';
import type { Codec } from '../engine/audio/g711.js';
import { browserTranslator, type ClientMessage, microphoneFrame } from '../line/browser.js';
import type { Wire } from '../line/transport.js';

/** Whose messages cross a simulated socket. */
export type WireKind = 'browser' | Pick<CarrierDefinition, 'name' | 'wire'>;

export const wireName = (kind: WireKind): string => (kind === 'browser' ? kind : kind.name);

function browserWire(call: string): Wire {
  const json = (message: ClientMessage) => JSON.stringify(message);
  return {
    translator: browserTranslator({ call, resume: '' }),
    codec: 'PCMU',
    returnsClearedMarks: false,
    audio: (index, audio) => microphoneFrame(index * audio.length, audio),
    key: (key, id) => json({ type: 'key', key, id }),
    mark: (name) => json({ type: 'mark', name }),
    hangup: () => json({ type: 'hangup' }),
    parse: (data) => (typeof data === 'string' ? JSON.parse(data) : { type: 'audio', audio: data }),
  };
}

export const openWire = (kind: WireKind, call: string, codec: Codec = 'PCMU'): Wire =>
  kind === 'browser' ? browserWire(call) : kind.wire(call, codec);
