import LayoutWorker from 'elkjs/lib/elk-worker.min.js?worker';
import { createRoot } from 'react-dom/client';
import { getBlob } from './api.js';
import { type Host, HostContext } from './host.js';
import { App } from './shell/app.js';
import { adoptTokenFromLink } from './shell/token.js';
import './styles/index.css';

adoptTokenFromLink();
addEventListener('hashchange', adoptTokenFromLink);

const host: Host = { startLayoutWorker: () => new LayoutWorker(), audio: getBlob, offline: false };

createRoot(document.getElementById('root') ?? document.body).render(
  <HostContext value={host}>
    <App />
  </HostContext>,
);
