import { Search } from 'lucide-react';
import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from 'react';
import { Link, useLocation, useSearchParams } from 'wouter';
import { query } from '../api.js';
import { LinkButton } from './button.js';
import { type Option, Select } from './forms.js';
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

/** A link that says whether it is where the person is. */
export function NavLink({ href, current, children }: { href: string; current: boolean; children: ReactNode }) {
  return (
    <Link href={href} aria-current={current ? 'page' : undefined}>
      {children}
    </Link>
  );
}

interface TabsProps {
  label: string;
  /** Each tab's name and text. */
  of: Record<string, ReactNode>;
  current: string;
  hrefOf(name: string): string;
}

export function Tabs({ label, of, current, hrefOf }: TabsProps) {
  return (
    <nav className="tabs" aria-label={label}>
      {Object.entries(of).map(([name, text]) => (
        <NavLink key={name} href={hrefOf(name)} current={name === current}>
          {text}
        </NavLink>
      ))}
    </nav>
  );
}

/** Links to the first page of a list and to the next. Either is null where it does not apply. */
export function Pager({ first, next }: { first: string | null; next: string | null }) {
  if (!first && !next) return null;
  return (
    <nav className="row pager" aria-label="Pages">
      {first && <LinkButton href={first} label="Newest" />}
      {next && <LinkButton href={next} label="Older" />}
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
  const { '': any = '', ...rest } = { [value]: value, ...of };
  const options: Option[] = [['', any], ...Object.entries(rest)];
  return (
    <Select aria-label={label} value={value} options={options} onChange={({ target }) => onChoose(target.value)} />
  );
}
