// Every workflow type. These names are in histories, so none may change.
export { refreshContent } from './content.js';
export { prepare } from './prepare.js';
