// Every workflow type. These names are in histories, so none may change.

export { action } from './actions/action.js';
export { afterCall } from './actions/after-call.js';
export { webhook } from './actions/webhook.js';
export { archive, archiveHere, transcript } from './archive.js';
export { call } from './call/call.js';
export { prepare, refreshContent } from './prepare.js';
export { dream, prune, retention } from './scheduled.js';
