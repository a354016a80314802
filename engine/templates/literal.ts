import { type Json, mapStrings } from '../json.js';
import { isTemplate } from './render.js';

/** Templates that give exactly this value, whatever braces its strings hold. */
export const asLiteral = (value: Json): Json =>
  mapStrings(value, (text) => {
    if (!isTemplate(text)) return text;
    // Jinja trims around tags before it reads strings, so none may stand whole in one.
    const quoted = text.replace(/["\\]/g, '\\$&').replace(/\n/g, '\\n').replace(/[{}]/g, '" ~ "$&" ~ "');
    return `{{ "${quoted}" }}`;
  });
