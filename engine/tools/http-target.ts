import { type Json, type JsonObject, mapValues } from '../json.js';
import type { HttpSpec, Template } from '../plan/plan.js';
import { printAsPython } from '../python/values.js';
import { printPlain } from '../templates/filters.js';
import { inspectTemplate } from '../templates/inspect.js';
import { renderText, type Scope, TemplateError } from '../templates/render.js';

/** What an HTTP tool's templates see. Only `env` and `config` are beyond a caller's reach. */
export type HttpScope = JsonObject & { env: JsonObject; config: JsonObject };

type Rendering = Pick<HttpSpec, 'dialect'> & { timezone: string };

const OPERATOR_ROOTS = ['env', 'config'];
const HOST_IS_FIXED = /^https?:\/\/[^/?#\\]+[/?#]/i;
const HOST_RULE = 'Only env and config may choose the host: put a "/" after it, before any value from the call.';
/** Stands for a value from the call while the shape of a URL or body is checked. A printed value can never hold it unencoded. */
const MARK = '\uE000';

/** Through UTF-8 first, because `encodeURIComponent` throws on half a surrogate pair. */
const percentEncode = (text: string) => encodeURIComponent(text.replace(/\p{Surrogate}/gu, '\uFFFD'));

const unsetVariable = (path: string[]) => new TemplateError(`the environment variable ${path[1]} is not set`);

function printSet(value: Json, path: string[] | undefined): string {
  if (path?.[0] === 'env' && !value) throw unsetVariable(path);
  return printPlain(value);
}

/** What the template prints when it knows nothing of the call, which no caller can have chosen. */
function operatorTexts(template: Template, { env, config }: HttpScope): Set<string> {
  const texts = new Set<string>();
  const note = (text: string) => {
    if (text) texts.add(text);
    return text;
  };
  try {
    renderText(template, { env, config, args: {}, slots: {}, results: {}, call: {} }, { escape: note });
  } catch {
    // It needs the call from here on, so nothing further is the operator's alone.
  }
  return texts;
}

/** Throws `TemplateError` if a value from the call would choose the host, or another path than the author's. */
export function renderUrl(template: Template, scope: HttpScope, { dialect, timezone }: Rendering): URL {
  const operators = operatorTexts(template, scope);
  const printed: { text: string; trusted: boolean; path: string[] | undefined }[] = [];
  const setAside = (text: string, path: string[] | undefined) => {
    printed.push({ text, path, trusted: path ? OPERATOR_ROOTS.includes(path[0] ?? '') : operators.has(text) });
    return `${MARK}${printed.length - 1}${MARK}`;
  };
  const parts = renderText(template, scope, { escape: setAside, timezone }).trim().split(MARK);
  let url = '';
  for (const [index, part] of parts.entries()) {
    const value = index % 2 === 1 ? printed[Number(part)] : undefined;
    const isUnset = value?.path?.[0] === 'env' && value.text === '';
    if (isUnset && !(dialect && url.includes('?'))) throw unsetVariable(value.path ?? []);
    // A base address is often saved with a closing slash.
    if (!value) url += index === 2 && url.endsWith('/') ? part.replace(/^\//, '') : part;
    else if (value.trusted) url += url.includes('?') ? percentEncode(value.text) : value.text;
    else if (HOST_IS_FIXED.test(url)) url += MARK + percentEncode(value.text);
    else throw new TemplateError(HOST_RULE);
  }
  const [path = ''] = url.split(/[?#]/);
  if (path.split('/').some((segment) => segment.includes(MARK) && /^\.{0,2}$/.test(segment.replaceAll(MARK, '')))) {
    throw new TemplateError('A value in the path is empty, "." or "..", which would name another resource.');
  }
  url = url.replaceAll(MARK, '');
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url))
    throw new TemplateError('The url is not an http or https address.');
  return new URL(url);
}

/** Line breaks, and all else that a header cannot carry, are percent-encoded. */
export function renderHeader(template: Template, scope: HttpScope, { dialect, timezone }: Rendering): string {
  const text = renderText(template, scope, { print: dialect ? printAsPython : printSet, timezone });
  return (dialect ? text.trim() : text).replace(/[^\x20-\x7e]+/g, percentEncode);
}

/** Each printed value stays one value, so a caller's quotation marks cannot add fields. */
function renderJson(template: string, scope: Scope): string {
  const printed: string[] = [];
  const print = (value: Json) =>
    `${MARK}${printed.push(typeof value === 'string' ? value : (JSON.stringify(value ?? undefined) ?? '')) - 1}${MARK}`;
  const fill = (text: string, encode: (value: string) => string) =>
    text.replace(/\uE000(\d+)\uE000/g, (_mark, index) => encode(printed[Number(index)] ?? ''));
  const json = renderText(template, scope, { print }).replace(/"(?:[^"\\]|\\.)*"|[^"]+/gs, (part) =>
    part.startsWith('"')
      ? fill(part, (value) => JSON.stringify(value).slice(1, -1))
      : fill(part, (value) => JSON.stringify(JSON.parse(value || 'null'))),
  );
  return JSON.stringify(JSON.parse(json));
}

/** Only top-level strings are templates, and they stay strings. A lone `_template` gives the whole body. */
export function renderBody(body: JsonObject, scope: Scope): string | undefined {
  const { _template: whole } = body;
  const keys = Object.keys(body);
  if (typeof whole === 'string' && keys.length === 1) return renderJson(whole, scope);
  const render = (value: Json) =>
    typeof value === 'string' ? renderText(value, scope, { print: printAsPython }) : value;
  return keys.length === 0 ? undefined : JSON.stringify(mapValues(body, render));
}

/** For `riff check`: why `renderUrl` would refuse this template whatever the call holds. */
export function hostProblem(template: Template): string | undefined {
  let before = '';
  for (const part of template.trim().split(/(\{\{.*?\}\})/s)) {
    if (part.includes('{%')) return undefined;
    const { paths } = inspectTemplate(part);
    if (paths.some(([root = '']) => !OPERATOR_ROOTS.includes(root)))
      return HOST_IS_FIXED.test(before) ? undefined : HOST_RULE;
    before += paths.length === 0 ? part : before === '' ? 'https://host' : 'x';
  }
  return undefined;
}
