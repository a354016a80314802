import { type ReactNode, useEffect, useId, useRef, useState } from 'react';
import { Notice } from './states.js';

/** Something a person sets off, with whether it is running and why it last failed. */
export function useTask() {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<string | null>(null);
  async function run(work: () => Promise<unknown>): Promise<void> {
    setBusy(true);
    setError(null);
    try {
      await work();
    } catch (failure) {
      setError(failure instanceof Error ? failure.message : String(failure));
    } finally {
      setBusy(false);
    }
  }
  return { busy, run, failure: error && <Notice tone="bad">{error}</Notice> };
}

/** Reads a form's field as text. */
export type Fields = (name: string) => string;

interface AskProps {
  title: string;
  confirm: string;
  dangerous?: boolean;
  onConfirm: (field: Fields) => Promise<unknown>;
  children: ReactNode;
}

function Dialog({ title, confirm, dangerous, onConfirm, onClose, children }: AskProps & { onClose: () => void }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  const { busy, run, failure } = useTask();
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} onClose={onClose} aria-labelledby={heading}>
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          const form = new FormData(event.currentTarget);
          run(async () => {
            await onConfirm((name) => String(form.get(name) ?? '').trim());
            dialog.current?.close();
          });
        }}
      >
        <h2 id={heading}>{title}</h2>
        {children}
        {failure}
        <footer className="row">
          <button type="button" onClick={() => dialog.current?.close()}>
            Back
          </button>
          <button type="submit" className={dangerous ? 'danger solid' : 'primary'} disabled={busy}>
            {confirm}
          </button>
        </footer>
      </form>
    </dialog>
  );
}

/** A button that asks before it acts. Its children are the question's fields. */
export function AskButton({ label, className, ...ask }: AskProps & { label: ReactNode; className?: string }) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button type="button" className={className ?? (ask.dangerous ? 'danger' : '')} onClick={() => setOpen(true)}>
        {label}
      </button>
      {open && <Dialog {...ask} onClose={() => setOpen(false)} />}
    </>
  );
}
