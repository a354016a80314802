import { Volume2 } from 'lucide-react';
import { useState } from 'react';
import type { PlanState } from '../../../engine/plan/plan.js';
import type { OptionRow } from '../../api/types.js';
import { KEYS } from '../phone/phone.js';
import { Button } from '../ui/button.js';
import { words } from '../ui/format.js';
import { Card } from '../ui/layout.js';
import { audioState, spokenText, usePreview } from './option-audio.js';

interface CallerViewProps {
  /** The question in force: a menu, or a Collect. */
  asking: PlanState | undefined;
  options: OptionRow[];
  /** The option by which the caller last left this menu. */
  chosen: string | undefined;
  source: string;
  onPoint(option: OptionRow | undefined): void;
  /** In a simulation a click presses the key. Otherwise it plays what the key leads to. */
  onPress?: ((key: string) => void) | undefined;
}

function hintFor(asking: PlanState | undefined, presses: boolean): string {
  if (asking?.kind === 'collect') return `Asks for ${asking.fields.map(({ label }) => label).join(', ') || 'words'}.`;
  if (asking?.kind !== 'choose') return 'Nothing is being asked here.';
  if (asking.list) return 'This menu also lists items found during the call, keyed from 1.';
  return presses ? 'Click a key to press it.' : 'Point at a key to see where it leads, and click to hear it.';
}

export function CallerView({ asking, options, chosen, source, onPoint, onPress }: CallerViewProps) {
  const preview = usePreview(source);
  const [pointed, setPointed] = useState<OptionRow>();
  const menu = options.filter(({ state }) => state === asking?.name);
  const spokenOnly = menu.filter(({ key }) => key === null);
  const shown = menu.find((row) => row === pointed) ?? menu.find(({ option }) => option === chosen);
  function pointing(row: OptionRow | undefined) {
    const point = (at: OptionRow | undefined) => () => {
      setPointed(at);
      onPoint(at);
    };
    return {
      onPointerEnter: point(row),
      onFocus: point(row),
      onPointerLeave: point(undefined),
      onBlur: point(undefined),
    };
  }

  return (
    <Card title="Caller's view" aside={<code className="muted">{asking?.name}</code>} className="caller-view">
      <div className="stack">
        <fieldset className="keypad" aria-label="The menu's keys">
          {KEYS.map((key) => {
            const row = menu.find((option) => option.key === key);
            const audio = row && audioState(row);
            return (
              <button
                key={key}
                type="button"
                className={row && 'offered'}
                disabled={!row && !onPress}
                aria-current={row !== undefined && row.option === chosen}
                onClick={() => (onPress ? onPress(key) : row && preview.toggle(row))}
                {...pointing(row)}
              >
                <b>{row && preview.isPlaying(row) ? <Volume2 size={18} /> : key}</b>{' '}
                {row && <small>{words(row.option)}</small>}{' '}
                {audio && <small className={`readiness ${audio.tone}`}>{audio.label}</small>}
              </button>
            );
          })}
        </fieldset>
        {spokenOnly.length > 0 && (
          <div className="row small">
            <span className="muted">Or say</span>
            {spokenOnly.map((row) => (
              <Button
                key={row.option}
                label={words(row.option)}
                className="chip"
                onClick={() => preview.toggle(row)}
                {...pointing(row)}
              />
            ))}
          </div>
        )}
        {preview.failure}
        {shown ? (
          <p className="small">
            <strong>
              {words(shown.option)} → {shown.destination}
            </strong>{' '}
            <span className="muted">{spokenText(shown)}</span>
          </p>
        ) : (
          <p className="small muted">{hintFor(asking, onPress !== undefined)}</p>
        )}
      </div>
    </Card>
  );
}
