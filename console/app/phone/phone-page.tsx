import { Captions as CaptionsIcon } from 'lucide-react';
import { useEffect, useRef } from 'react';
import { Link } from 'wouter';
import type { FlowList } from '../../api/types.js';
import { route, useApi } from '../api.js';
import { NoFlows } from '../flow/notices.js';
import { Card, Page, When } from '../ui/layout.js';
import { Empty, Loaded } from '../ui/states.js';
import { TableCard } from '../ui/table.js';
import { Composer } from './composer.js';
import { Handset } from './handset.js';
import { inCall, type PhoneView, takesInput } from './phone.js';
import { phone, useInbox, usePhone } from './use-phone.js';

function Captions({ view }: { view: PhoneView }) {
  const log = useRef<HTMLDivElement>(null);
  const { captions, call } = view;
  useEffect(() => {
    if (captions.length > 0) log.current?.scrollTo({ top: log.current.scrollHeight });
  }, [captions]);
  const inspect = call && <Link href={route`/calls/${call}`}>{inCall(view) ? 'Watch' : 'Explain'} this call</Link>;
  return (
    <Card title="Captions" aside={inspect}>
      <div className="captions" role="log" aria-label="Captions" ref={log}>
        {captions.length === 0 && (
          <Empty icon={CaptionsIcon} title="Nothing said yet">
            Pick a flow and call. Speak, press keys (your keyboard's digits work too), or type below.
          </Empty>
        )}
        {captions.map(({ id, who, text, final }) => (
          <p key={id} className={`bubble ${who}${final ? '' : ' interim'}`}>
            <span className="unseen">{who === 'riff' ? 'Riff: ' : 'You: '}</span>
            {text}
          </p>
        ))}
      </div>
      <div className="composer">
        <Composer disabled={!takesInput(view)} onSay={(text) => phone.say(text)} onTyping={() => phone.typing()} />
      </div>
    </Card>
  );
}

function Texts() {
  return (
    <TableCard
      title="Texts"
      className="texts"
      aside={<span className="muted">Shown here because no carrier is set up</span>}
      rows={useInbox().texts}
      idOf={({ id }) => id}
      columns={{ sent: ({ sentAt }) => <When at={sentAt} />, to: ({ to }) => to, text: ({ text }) => text }}
    />
  );
}

export function PhonePage() {
  const view = usePhone();
  const list = useApi<FlowList>('/flows', { refreshInterval: 3000 });
  return (
    <Page title="Phone" lead="Call a flow from this browser, as a caller would.">
      <Loaded from={list} what="the flows">
        {({ flows }) => {
          const callable = flows.filter((flow) => flow.needs_caller);
          if (callable.length === 0) return <NoFlows />;
          return (
            <div className="phone">
              <Handset view={view} flows={callable} />
              <Captions view={view} />
              <Texts />
            </div>
          );
        }}
      </Loaded>
    </Page>
  );
}
