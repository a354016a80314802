// The script of an exported replay.html, which carries its call in two elements.
import LayoutWorker from 'elkjs/lib/elk-worker.min.js?worker&inline';
import { createRoot } from 'react-dom/client';
import type { Replay } from '../api/types.js';
import { CallFacts } from './call/call-facts.js';
import { CallView } from './call/call-view.js';
import { type Host, HostContext } from './host.js';
import { Page } from './ui/layout.js';
import './styles/index.css';

const carried = (id: string): string => document.getElementById(id)?.textContent ?? '';
const { call, prepared, peaks }: Replay = JSON.parse(carried('replay'));

const fromBase64 = (line: string) => Uint8Array.from(atob(line), (byte) => byte.charCodeAt(0));

const host: Host = {
  startLayoutWorker: () => new LayoutWorker(),
  audio: async () => new Blob(carried('audio').split('\n').map(fromBase64), { type: 'audio/wav' }),
  offline: true,
};

createRoot(document.getElementById('root') ?? document.body).render(
  <HostContext value={host}>
    <Page title={call.call.flow} lead={<CallFacts call={call} />}>
      <CallView call={call} prepared={prepared} peaks={peaks ?? undefined} source="" />
    </Page>
  </HostContext>,
);
