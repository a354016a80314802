import LayoutWorker from 'elkjs/lib/elk-worker.min.js?worker';
import { getBlob } from './api.js';
import { mount } from './host.js';
import { App } from './shell/app.js';
import { adoptTokenFromLink } from './shell/token.js';

adoptTokenFromLink();
addEventListener('hashchange', adoptTokenFromLink);

mount({ startLayoutWorker: () => new LayoutWorker(), audio: getBlob, offline: false }, <App />);
