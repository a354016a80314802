// The script of an exported replay.html, which carries its call in two elements.
import LayoutWorker from 'elkjs/lib/elk-worker.min.js?worker&inline';
import type { Replay } from '../api/types.js';
import { CallFacts } from './call/call-facts.js';
import { CallView } from './call/call-view.js';
import { mount } from './host.js';
import { Page } from './ui/layout.js';

const carried = (id: string): string => document.getElementById(id)?.textContent ?? '';
const { call, prepared, peaks }: Replay = JSON.parse(carried('replay'));

const fromBase64 = (line: string) => Uint8Array.from(atob(line), (byte) => byte.charCodeAt(0));
const audio = async () => new Blob(carried('audio').split('\n').map(fromBase64), { type: 'audio/wav' });

mount(
  { startLayoutWorker: () => new LayoutWorker(), audio, offline: true },
  <Page title={call.call.flow} lead={<CallFacts call={call} />}>
    <CallView call={call} prepared={prepared} peaks={peaks ?? undefined} source="" />
  </Page>,
);
