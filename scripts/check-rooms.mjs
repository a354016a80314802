// Usage: node scripts/check-rooms.mjs [FOLDER]. Fails on an import that leaves its room for anywhere not listed here.
import { readFileSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { filesUnder, root } from './build/files.mjs';

const NAMES = 'workflows/names';
const OUTSIDE = ['node:', 'engine', 'adapters'];

/** A room may import its own files, packages, and these folders and files. `node:` is Node's own modules. */
const MAY_IMPORT = {
  engine: [],
  line: ['engine'],
  workflows: ['engine', 'activities/types'],
  adapters: [...OUTSIDE, NAMES, 'line/transport'],
  preflow: [...OUTSIDE, NAMES],
  simulator: [...OUTSIDE, 'line', 'preflow'],
  postflow: [...OUTSIDE, NAMES, 'preflow', 'simulator'],
  activities: [...OUTSIDE, NAMES, 'preflow', 'postflow'],
  gateway: [...OUTSIDE, NAMES, 'workflows/messages', 'line', 'preflow'],
  'console/api': [...OUTSIDE, 'line', 'workflows', 'activities', 'gateway', 'preflow', 'postflow', 'simulator'],
  'console/app': ['engine', 'console/api/types'],
  flows: ['node:'],
};

/** A history must not depend on the compiler or the matcher, so workflows import neither. */
const NOT_IN_WORKFLOWS = /^engine\/(compile\/|(.*\/)?understanding[/.])/;
const IMPORT = /\b(?:from|import)\s*\(?\s*'((?:\.\.?\/|node:)[^']+)'/g;

const isWithin = (path, place) => path.startsWith(place) && /^[/.]|^$/.test(path.slice(place.length));

function isAllowed(room, target) {
  if (target.startsWith('node:')) return MAY_IMPORT[room].includes('node:');
  if (room === 'workflows' && NOT_IN_WORKFLOWS.test(target)) return false;
  return [room, ...MAY_IMPORT[room]].some((place) => isWithin(target, place));
}

const [base = root] = process.argv.slice(2);
for (const room of Object.keys(MAY_IMPORT)) {
  for (const file of filesUnder(room, base).filter((name) => /\.tsx?$/.test(name))) {
    const text = readFileSync(join(base, file), 'utf8');
    for (const { 1: written, index } of text.matchAll(IMPORT)) {
      const target = written.startsWith('.') ? join(dirname(file), written).replaceAll(sep, '/') : written;
      if (isAllowed(room, target)) continue;
      const line = text.slice(0, index).split('\n').length;
      console.error(`${file}:${line}: ${room}/ may not import ${target}. The rules are in scripts/check-rooms.mjs.`);
      process.exitCode = 1;
    }
  }
}
