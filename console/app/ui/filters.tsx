import { Search } from 'lucide-react';
import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from 'react';
import { Link, useLocation, useSearchParams } from 'wouter';
import { query } from '../api.js';
import { useKeys } from './use-keys.js';

const TYPING_PAUSE_MS = 250;

type Changes = Record<string, string | number | null>;

/** A page's filters live in its address, so that Back works and a view can be shared. */
export function useFilters() {
  const [path, navigate] = useLocation();
  const [params] = useSearchParams();
  const hrefWith = (changes: Changes) => path + query({ ...Object.fromEntries(params), ...changes });
  return {
    get: (name: string) => params.get(name) ?? '',
    hrefWith,
    set: (changes: Changes) => navigate(hrefWith(changes), { replace: true }),
  };
}

export function SearchBox({ label, value, onSearch }: { label: string; value: string; onSearch(text: string): void }) {
  const input = useRef<HTMLInputElement>(null);
  const [typed, setTyped] = useState<string>();
  const search = useEffectEvent(onSearch);
  useEffect(() => {
    if (typed === undefined) return;
    const timer = setTimeout(() => {
      search(typed);
      setTyped(undefined);
    }, TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  useKeys((key) => {
    if (key === '/') input.current?.focus();
    return key === '/';
  });
  return (
    <div className="search">
      <Search size={15} />
      <input
        ref={input}
        type="search"
        maxLength={200}
        aria-label={label}
        placeholder={label}
        value={typed ?? value}
        onChange={(event) => setTyped(event.target.value)}
      />
    </div>
  );
}

export function Tab({ href, current, children }: { href: string; current: boolean; children: ReactNode }) {
  return (
    <Link href={href} aria-current={current ? 'page' : undefined}>
      {children}
    </Link>
  );
}

/** Links to the first page of a list and to the next. Either is null where it does not apply. */
export function Pager({ first, next }: { first: string | null; next: string | null }) {
  if (!first && !next) return null;
  return (
    <nav className="row pager" aria-label="Pages">
      {first && (
        <Link className="button" href={first}>
          Newest
        </Link>
      )}
      {next && (
        <Link className="button" href={next}>
          Older
        </Link>
      )}
    </nav>
  );
}

interface ChoiceProps {
  label: string;
  value: string;
  /** Values and their labels. The empty value is listed first. */
  of: Record<string, string>;
  onChoose(value: string): void;
}

export function Choice({ label, value, of, onChoose }: ChoiceProps) {
  const { '': any, ...rest } = { [value]: value, ...of };
  return (
    <select aria-label={label} value={value} onChange={(event) => onChoose(event.target.value)}>
      <option value="">{any}</option>
      {Object.entries(rest).map(([option, text]) => (
        <option key={option} value={option}>
          {text}
        </option>
      ))}
    </select>
  );
}
