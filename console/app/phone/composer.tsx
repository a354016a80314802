import { SendHorizontal } from 'lucide-react';
import { MAX_TYPED_CHARS } from './phone.js';

const LABEL = 'Type instead of speaking';

export function Composer({ disabled, onSay }: { disabled: boolean; onSay(text: string): void }) {
  return (
    <form
      className="row grow"
      onSubmit={(event) => {
        event.preventDefault();
        const text = String(new FormData(event.currentTarget).get('text')).trim();
        event.currentTarget.reset();
        if (text) onSay(text);
      }}
    >
      <input
        className="grow"
        name="text"
        aria-label={LABEL}
        placeholder={LABEL}
        autoComplete="off"
        maxLength={MAX_TYPED_CHARS}
        disabled={disabled}
      />
      <button type="submit" disabled={disabled}>
        <SendHorizontal size={15} /> Say
      </button>
    </form>
  );
}
